"""One thread's use of a connection: logging, the access guard and transactions."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from sitegen.errors import NEEDS_THE_DATABASE, SitegenError
from sitegen.sqltext import is_one_statement
from sitegen.warehouse.connection import Access, Connection, ConnectionLost, DatabaseError, NotAQuery, Reply

if TYPE_CHECKING:
    from sitegen.warehouse.base import Warehouse

SqlLog = Callable[[str, str], None]  # (who sent it, the statement)
Commenter = Callable[[str, str], str]  # (who sends it, the statement) -> with the project's `query-comment`
CommitLog = Callable[[str, bool], None]  # (who is building, whether that build may have committed)
_BuildState = Literal["none", "uncommitted", "committing", "committed"]
T = TypeVar("T")

_NO_LASTING_CHANGE = re.compile(r"\s*(select|describe|show|create\s+(or\s+replace\s+)?temp(orary)?)\b", re.I)


class Session:
    """Connects when it is first used, and again after a connection is lost."""

    def __init__(
        self, warehouse: "Warehouse", access: Access, log: SqlLog, commenter: Commenter | None = None
    ) -> None:
        self.warehouse = warehouse
        self.access = self._opens_with = access
        self.label = "sitegen"
        self.in_transaction = False
        self.cancelled = False
        self.transaction_scope = ExitStack()  # closed when the transaction ends
        self._log, self._commenter = log, commenter
        self._commit_log: CommitLog = lambda label, may_have_committed: None
        self._build: _BuildState = "none"
        self._connection: Connection | None = None

    def reset(self, label: str, commit_log: CommitLog) -> None:
        """Before the session is used for another node."""
        self.label, self._commit_log = label, commit_log
        self.cancelled, self._build = False, "none"

    @property
    def connection(self) -> Connection:
        if self.access is Access.NONE:
            raise DatabaseError(NEEDS_THE_DATABASE)
        if self.cancelled:
            raise DatabaseError("Cancelled.")
        if self._connection is None:
            self._connection = self.warehouse.connect(self._opens_with)
        return self._connection

    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        self.connection  # noqa: B018 (having no database comes before any refusal)
        if self.access is Access.READ:
            self.warehouse.check_allowed(sql, self.access)
        # With bindings, a client would take a `%` or `?` in the comment for a placeholder.
        sent = self._commenter(self.label, sql) if self._commenter and bindings is None else sql
        self.log(sent)
        if self.access is Access.READ:
            return self._repeatable(lambda connection: connection.read(sent, bindings))
        with self._committing() if self._build != "none" and self._could_commit(sql) else nullcontext():
            return self._attempt(lambda connection: connection.execute(sent, bindings))

    def configure(self, sql: str) -> Reply:
        """Send one statement of sitegen's own that sets up the session. It is allowed while reading."""
        self.log(sql)
        return self._attempt(lambda connection: connection.execute(sql))

    @contextmanager
    def cleaning_up(self) -> Iterator[None]:
        """After a failure, whose error matters more than any that follows."""
        self.rollback()
        with suppress(DatabaseError):
            yield

    def _attempt(self, action: Callable[[Connection], T]) -> T:
        connection = self.connection
        try:
            return action(connection)
        except KeyboardInterrupt:
            connection.cancel()
            raise
        except ConnectionLost:
            # The rest of a transaction must fail too, so its connection stays until the rollback.
            if not self.in_transaction:
                self._disconnect()
            raise
        finally:
            if self._connection and (state := connection.is_in_transaction()) is not None:
                self.in_transaction = state

    def _repeatable(self, action: Callable[[Connection], T]) -> T:
        """For what changes nothing, and so can be tried again on a new connection."""
        try:
            return self._attempt(action)
        except ConnectionLost:
            if self.in_transaction:
                raise
        return self._attempt(action)

    def rows(self, sql: str) -> Sequence[tuple[Any, ...]]:
        return self.execute(sql).rows

    def log(self, sql: str) -> None:
        self._log(self.label, sql)

    def announce_change(self, what: str) -> None:
        """Before a change that is made through the client's own means, and not through `execute`."""
        if self.access is not Access.WRITE:
            raise NotAQuery
        self.log(what)
        if not self.in_transaction:
            with self._committing():
                pass

    def begin(self) -> None:
        if not self.in_transaction and self.access is not Access.READ and self.warehouse.has_transactions:
            self.log("begin")
            self._repeatable(lambda connection: connection.begin())
            self.in_transaction = True

    def begin_for_ddl(self) -> None:
        """Begin only where CREATE, ALTER and DROP would be part of the transaction, and not end it."""
        if self.warehouse.has_transactional_ddl:
            self.begin()

    def commit(self) -> None:
        if self.in_transaction:
            self.log("commit")
            with self._committing():
                self._attempt(lambda connection: connection.commit())
            self.in_transaction = False
        self.transaction_scope.close()

    def rollback(self) -> None:
        if self.in_transaction and self._connection:
            self.in_transaction = False
            self.log("rollback")
            try:
                self._connection.rollback()
            except ConnectionLost:
                self._disconnect()
            except DatabaseError:
                pass  # the error that led here matters more
        self.transaction_scope.close()

    @contextmanager
    def building(self, all_or_nothing: bool = True) -> Iterator[None]:
        """Around a build, so that `retry` can tell whether it may have committed.

        From here on, the commit log is told just before the first statement that could commit. It is told
        again if the build is then known to have left nothing.
        """
        if self._build == "none":
            self._build = "uncommitted"
        committed_before = self._build == "committed"
        try:
            yield
        except SitegenError as error:
            has_committed = committed_before if all_or_nothing else self._build == "committed"
            raced_with_cancel = self.cancelled and not self.warehouse.has_transactional_ddl
            if isinstance(error, ConnectionLost) or raced_with_cancel:
                self._build = "committed"  # for all that is known
            elif self._build != "uncommitted" and not has_committed:
                self._build = "uncommitted"
                self._commit_log(self.label, False)
            raise

    def _could_commit(self, sql: str) -> bool:
        if self.in_transaction and self.warehouse.has_transactional_ddl:
            return "commit" in sql.lower()
        return not (_NO_LASTING_CHANGE.match(sql) and is_one_statement(sql, self.warehouse.type))

    @contextmanager
    def _committing(self) -> Iterator[None]:
        if self._build == "uncommitted":
            self._build = "committing"
            self._commit_log(self.label, True)
        yield
        if self._build == "committing":
            self._build = "committed"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        if self.in_transaction:
            yield
            return
        self.begin()
        try:
            yield
            self.commit()
        finally:
            self.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Allow only queries for a while, whatever the command may do otherwise."""
        access = self.access
        self.access = access if access is Access.NONE else Access.READ
        try:
            yield
        finally:
            self.access = access

    def release(self) -> None:
        """Rolls back what a node left uncommitted."""
        self.rollback()
        if self._connection:
            self._connection.release()

    def cancel(self) -> None:
        self.cancelled = True
        if connection := self._connection:
            connection.cancel()

    def close(self) -> None:
        self.rollback()
        self._disconnect()

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()
