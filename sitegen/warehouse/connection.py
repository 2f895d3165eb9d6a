"""The little that sitegen needs from a database's client library."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from sitegen.errors import SitegenError


class Access(Enum):
    """What a command may do to the warehouse."""

    NONE = auto()  # no connection at all
    READ = auto()  # queries only
    LOCAL = auto()  # anything that stays on this machine
    WRITE = auto()


class Reply(NamedTuple):
    """What the last statement of a script gave."""

    columns: Sequence[str] = ()
    rows: Sequence[tuple[Any, ...]] = ()
    rows_affected: int | None = None


class DatabaseError(SitegenError):
    """The database refused. `sql_line` counts within `sql`, where the database says."""

    def __init__(self, cause: str, sql: str = "", sql_line: int | None = None, hint: str | None = None):
        super().__init__(cause, hint=hint)
        self.sql = sql
        self.sql_line = sql_line


class Connection(ABC):
    """One connection, in autocommit until `begin`. Every failure is a DatabaseError."""

    @abstractmethod
    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        """Run one statement or several."""

    def begin(self) -> None:
        self.execute("begin")

    def commit(self) -> None:
        self.execute("commit")

    def rollback(self) -> None:
        self.execute("rollback")

    @abstractmethod
    def cancel(self) -> None:
        """Stop the running statement. Called from another thread."""

    @abstractmethod
    def close(self) -> None: ...
