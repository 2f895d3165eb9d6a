"""One thread's use of a connection: logging, the access guard and transactions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from sitegen.warehouse.connection import Access, Connection, ConnectionLost, DatabaseError, NotAQuery, Reply

if TYPE_CHECKING:
    from sitegen.warehouse.base import Warehouse

SqlLog = Callable[[str, str], None]  # (who sent it, the statement)
T = TypeVar("T")


class Session:
    """Connects when it is first used, and again after a connection is lost."""

    def __init__(self, warehouse: "Warehouse", access: Access, log: SqlLog) -> None:
        self.warehouse = warehouse
        self.access = self._opens_with = access
        self.label = "sitegen"
        self.in_transaction = False
        self.cancelled = False
        self._log = log
        self._connection: Connection | None = None

    @property
    def connection(self) -> Connection:
        if self.access is Access.NONE:
            raise DatabaseError("This needs the database, which this command does not open.")
        if self.cancelled:
            raise DatabaseError("Cancelled.")
        if self._connection is None:
            self._connection = self.warehouse.connect(self._opens_with)
        return self._connection

    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        self.connection  # noqa: B018 (having no database comes before any refusal)
        if self.access is not Access.WRITE:
            self.warehouse.check_allowed(sql, self.access)
        self.log(sql)
        if self.access is Access.READ:
            return self._repeatable(lambda connection: connection.read(sql, bindings))
        return self._attempt(lambda connection: connection.execute(sql, bindings))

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
            self._attempt(lambda connection: connection.commit())
            self.in_transaction = False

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
