"""The little that sitegen needs from a database's client library."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from sitegen.errors import SitegenError
from sitegen.manifest.results import Table

REFUSED_IN_A_TRIAL = "A trial does not run this"  # how such an error begins


class Access(Enum):
    """What a command may do to the warehouse."""

    NONE = auto()  # no connection at all
    READ = auto()  # queries only
    WRITE = auto()


class Reply(NamedTuple):
    """What the last statement of a script gave."""

    columns: Sequence[str] = ()
    rows: Sequence[tuple[Any, ...]] = ()
    rows_affected: int | None = None
    types: Sequence[Any] = ()  # of the columns, in the client library's own terms


class DatabaseError(SitegenError):
    """The database refused. `sql_line` counts within `sql`, where the database says."""

    def __init__(self, cause: str, sql: str = "", sql_line: int | None = None, hint: str | None = None):
        super().__init__(cause, hint=hint)
        self.sql = sql
        self.sql_line = sql_line


class NotFound(DatabaseError):
    """What the statement names does not exist, as far as the role can see."""


class NotAQuery(DatabaseError):
    def __init__(self) -> None:
        super().__init__("Only queries may run here, and this statement could change the database.")


class NotSignedIn(DatabaseError):
    """The credentials were refused, so no other statement would fare better."""


class PartlyDescribed(DatabaseError):
    """The catalog of some schemas could not be read. Their relations may or may not exist."""

    def __init__(self, causes: Sequence[str], tables: dict[str, Table], unknown: set[str]) -> None:
        super().__init__("\n".join(causes))
        self.tables, self.unknown = tables, unknown


class ConnectionLost(DatabaseError):
    def __init__(self, reason: str, sql: str = "") -> None:
        hint = "The statement may or may not have taken effect. `sitegen retry` runs what failed again."
        super().__init__(f"The connection to the database was lost: {reason}", sql, hint=hint)
        self.reason = reason


class Connection(ABC):
    """One connection, in autocommit until `begin`. Every failure is a DatabaseError."""

    @abstractmethod
    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        """Run one statement or several."""

    def read(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        """Run one query, with whatever means the database has to refuse anything more."""
        return self.execute(sql, bindings)

    def is_in_transaction(self) -> bool | None:
        """A script may begin or end one by itself. None where the client cannot tell."""
        return None

    def begin(self) -> None:
        self.execute("begin")

    def commit(self) -> None:
        self.execute("commit")

    def rollback(self) -> None:
        self.execute("rollback")

    def release(self) -> None:  # noqa: B027
        """A node has finished with the connection, and no transaction is open."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the running statement. Called from another thread."""

    @abstractmethod
    def close(self) -> None: ...
