"""One thread's use of a connection: logging, the access guard and transactions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sitegen.warehouse.connection import Access, Connection, DatabaseError, Reply

if TYPE_CHECKING:
    from sitegen.warehouse.base import Warehouse

SqlLog = Callable[[str, str], None]  # (who sent it, the statement)


class Session:
    """Connects when it is first used."""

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
        connection = self.connection
        if self.access is not Access.WRITE:
            self.warehouse.check_allowed(sql, self.access)
        self._log(self.label, sql)
        return connection.execute(sql, bindings)

    def rows(self, sql: str) -> Sequence[tuple[Any, ...]]:
        return self.execute(sql).rows

    def log(self, sql: str) -> None:
        """Record a statement that a warehouse sends through its client's own means."""
        self._log(self.label, sql)

    def begin(self) -> None:
        if not self.in_transaction and self.access is not Access.READ:
            self.log("begin")
            self.connection.begin()
            self.in_transaction = True

    def commit(self) -> None:
        if self.in_transaction:
            self.log("commit")
            self.connection.commit()
            self.in_transaction = False

    def rollback(self) -> None:
        if self.in_transaction and self._connection:
            self.in_transaction = False
            self.log("rollback")
            # The error that led here matters more, and a broken connection has rolled back anyway.
            with suppress(DatabaseError):
                self._connection.rollback()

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
        if self._connection:
            self._connection.cancel()

    def close(self) -> None:
        if self._connection:
            self.rollback()
            self._connection.close()
            self._connection = None
