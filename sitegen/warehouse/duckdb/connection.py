"""Opening a DuckDB database, and running statements on it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from sitegen.errors import SitegenError
from sitegen.warehouse.connection import Access, Connection, DatabaseError, Reply
from sitegen.warehouse.duckdb.profile import MEMORY, DuckDBProfile, is_remote
from sitegen.warehouse.relation import quote

_POSITION = re.compile(r"\n+LINE (\d+): .*", re.S)
_ELSEWHERE = re.compile(r"'[a-z][a-z0-9_]+:(//|(?<=md:))|\btype\s+'?(postgres|mysql)", re.I)
_OUTWARD = re.compile(r"\b(to|attach|export\s+database)\b[^;]*", re.I)
# Table functions that change something although they stand in a SELECT.
_ACTING = re.compile(r"\b(\w+_execute|(force_)?checkpoint|ducklake_\w+)\"?\s*\(", re.I)
_CHECKPOINT_SETTINGS = ("checkpoint_threshold", "wal_autocheckpoint")
_CHECKPOINT_THRESHOLD = "1GB"  # a checkpoint holds up every thread, so it is best left until closing


def open_database(profile: DuckDBProfile, access: Access) -> duckdb.DuckDBPyConnection:
    path, read_only = profile.path, access is Access.READ
    is_file = path != MEMORY and not is_remote(path)
    try:
        if is_file and read_only and not Path(path).exists():
            # Nothing has been built, and reading must not create the file.
            database = duckdb.connect(MEMORY, config=profile.config)
            database.execute(f"attach if not exists ':memory:' as {quote(profile.catalog)}")
        else:
            if is_file:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            database = duckdb.connect(path, read_only=read_only and path != MEMORY, config=profile.config)
            if is_file and not read_only and profile.config.keys().isdisjoint(_CHECKPOINT_SETTINGS):
                with suppress(duckdb.InvalidInputException):  # under `lock_configuration`
                    database.execute(f"set checkpoint_threshold = '{_CHECKPOINT_THRESHOLD}'")
        for statement in profile.database_statements(read_only):
            database.execute(statement)
    except duckdb.Error as error:
        raise _cannot_open(error, path) from None
    return database


def _cannot_open(error: duckdb.Error, path: str) -> SitegenError:
    if "Conflicting lock" in str(error) or "used by another process" in str(error):
        holder = re.search(r"PID \d+", str(error))
        who = f"another program ({holder[0]})" if holder else "another program"
        return DatabaseError(f"{Path(path).name} is in use by {who}. Close it there and try again.")
    return DatabaseError(f"DuckDB cannot be opened: {_POSITION.sub('', str(error))}")


def check_allowed(sql: str, access: Access) -> None:
    if access is Access.LOCAL:
        if ":" in sql or "attach" in sql.lower():
            _check_stays_local(sql)
        return
    kinds = {statement.type for statement in _statements(sql)}
    if kinds - {duckdb.StatementType.SELECT} or _ACTING.search(sql):
        raise DatabaseError("Only queries may run here, and this statement could change the database.")


def _check_stays_local(sql: str) -> None:
    if not _ELSEWHERE.search(sql):
        return
    types = duckdb.StatementType
    for statement in _statements(sql):
        destinations = [match[0] for match in _OUTWARD.finditer(statement.query)]
        if statement.type in (types.COPY, types.EXPORT, types.ATTACH) and any(
            map(_ELSEWHERE.search, destinations)
        ):
            hint = "Use `docs generate --build` to allow it."
            raise DatabaseError("This statement could write beyond this machine.", hint=hint)


def _statements(sql: str) -> list[Any]:
    try:
        with duckdb.cursor() as parser:
            return parser.extract_statements(sql)
    except duckdb.Error as error:
        raise as_database_error(error, sql) from None


def as_database_error(error: Exception, sql: str) -> DatabaseError:
    position = _POSITION.search(str(error))
    return DatabaseError(_POSITION.sub("", str(error)).strip(), sql, int(position[1]) if position else None)


class DuckDBConnection(Connection):
    def __init__(self, database: duckdb.DuckDBPyConnection, profile: DuckDBProfile) -> None:
        self.cursor = database.cursor()
        for statement in profile.session_statements():
            self.execute(statement)

    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        try:
            self.cursor.execute(sql, bindings)
            columns = [column[0] for column in self.cursor.description or ()]
            rows = self.cursor.fetchall() if columns else []
        except (duckdb.Error, RuntimeError) as error:
            raise as_database_error(error, sql) from None
        return Reply(columns, rows, rows[0][0] if rows and columns == ["Count"] else None)

    def commit(self) -> None:
        try:
            super().commit()
        except DatabaseError as error:
            if "no transaction is active" not in error.cause:  # a hook may have committed already
                raise

    def cancel(self) -> None:
        self.cursor.interrupt()

    def close(self) -> None:
        self.cursor.close()
