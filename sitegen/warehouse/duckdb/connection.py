"""Opening a DuckDB database, and running statements on it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from sitegen.confinement import can_confine, confined_thread
from sitegen.warehouse.connection import Access, Connection, DatabaseError, Reply
from sitegen.warehouse.duckdb.errors import as_database_error, cannot_open
from sitegen.warehouse.duckdb.profile import MEMORY, DuckDBProfile
from sitegen.warehouse.duckdb.side_effects import WRITTEN_SETTINGS
from sitegen.warehouse.duckdb.trial.clock import stopped_clock
from sitegen.warehouse.duckdb.trial.folder import DuckDBTrial
from sitegen.warehouse.duckdb.trial.readers import redirect_views
from sitegen.warehouse.duckdb.trial.statements import confine
from sitegen.warehouse.relation import quote

T = TypeVar("T")

_SHARED_MEMORY = Path("/dev/shm")
_CHECKPOINT_SETTINGS = ("checkpoint_threshold", "wal_autocheckpoint")
_CHECKPOINT_THRESHOLD = "1GB"  # a checkpoint holds up every thread, so it is best left until closing


def open_database(
    profile: DuckDBProfile, access: Access, trial: DuckDBTrial | None
) -> duckdb.DuckDBPyConnection:
    if thread := _thread_for(trial):
        with thread:  # DuckDB's own threads start here, and inherit the restriction
            return thread.submit(_open, profile, access, trial).result()
    return _open(profile, access, trial)


def _open(profile: DuckDBProfile, access: Access, trial: DuckDBTrial | None) -> duckdb.DuckDBPyConnection:
    path, read_only = trial.database(profile.path) if trial else profile.path, access is Access.READ
    left_out = _settings_left_out(access, trial)
    config = {name: value for name, value in profile.config.items() if name.lower() not in left_out}
    if trial and trial.runs_python:
        config["temp_directory"] = str(trial.scratch / "spill")
    try:
        if profile.is_file and read_only and not Path(path).exists():
            # Nothing has been built, and reading must not create the file.
            database = duckdb.connect(MEMORY, config=config)
            database.execute(f"attach if not exists ':memory:' as {quote(profile.catalog)}")
        else:
            if profile.is_file:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            database = duckdb.connect(path, read_only=read_only and path != MEMORY, config=config)
            if profile.is_file and not read_only and config.keys().isdisjoint(_CHECKPOINT_SETTINGS):
                with suppress(duckdb.InvalidInputException):  # under `lock_configuration`
                    database.execute(f"set checkpoint_threshold = '{_CHECKPOINT_THRESHOLD}'")
        if trial and not (read_only or trial.is_first_build):
            # Flushing a fresh copy takes as long as making it, and it need not outlive a power cut.
            with suppress(duckdb.Error):  # before DuckDB 2, or under `lock_configuration`
                database.execute("set fsync_mode = 'none'")
        for statement in profile.database_statements(read_only, trial.database if trial else None):
            database.execute(statement)
    except duckdb.Error as error:
        problem = cannot_open(error, path)
        if trial and read_only and path in str(error) and "lock" not in str(error):
            problem.hint = "This is a trial's copy. `sitegen docs generate` makes a new one."
        raise problem from None
    return database


def close_database(database: duckdb.DuckDBPyConnection, trial: DuckDBTrial | None) -> None:
    if trial and trial.skips_checkpoint:
        with suppress(duckdb.Error):  # under `lock_configuration`
            database.execute("pragma disable_checkpoint_on_shutdown")
    database.close()


def _settings_left_out(access: Access, trial: DuckDBTrial | None) -> frozenset[str]:
    """Documenting writes none of a profile's logs. Its spill folder is used, unless Python is confined."""
    if access is Access.WRITE and trial is None:
        return frozenset()
    logs = WRITTEN_SETTINGS | {"enable_profiling"}
    return logs if trial and trial.runs_python else logs - {"temp_directory"}


def _thread_for(trial: DuckDBTrial | None) -> ThreadPoolExecutor | None:
    """Python cannot be checked as SQL is, so the system confines it, and the connection that it is given."""
    if not (trial and trial.runs_python and can_confine()):
        return None
    extensions = Path.home() / ".duckdb/extensions"
    with suppress(OSError):
        extensions.mkdir(parents=True, exist_ok=True)
    # Python's process pools keep their locks in shared memory.
    shared_memory = [] if trial.folder.is_relative_to(_SHARED_MEMORY) else [_SHARED_MEMORY]
    return confined_thread([trial.folder, *filter(Path.is_dir, [extensions, *shared_memory])])


class DuckDBConnection(Connection):
    def __init__(
        self,
        database: duckdb.DuckDBPyConnection,
        profile: DuckDBProfile,
        access: Access,
        trial: DuckDBTrial | None,
    ) -> None:
        self.cursor = database.cursor()
        self.trial, self._thread = trial, _thread_for(trial)
        self._has_redirected = False  # a file, since `release`
        clock = stopped_clock(trial.clock) if trial and trial.clock else []
        for statement in (*profile.session_statements(_settings_left_out(access, trial)), *clock):
            self.call(partial(self._send, statement, statement, None))

    @property
    def is_confined(self) -> bool:
        return self._thread is not None

    def call(self, function: Callable[[], T]) -> T:
        """On this connection's confined thread, if it has one."""
        return self._thread.submit(function).result() if self._thread else function()

    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        sent = sql
        if self.trial:
            before, sent = self.trial.redirected_count, confine(sql, self.trial)
            self._has_redirected |= self.trial.redirected_count > before
        return self.call(partial(self._send, sql, sent, bindings))

    def _send(self, sql: str, sent: str, bindings: Sequence[Any] | None) -> Reply:
        try:
            self.cursor.execute(sent, bindings)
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

    def release(self) -> None:
        if self.trial and self._has_redirected:
            self._has_redirected = False
            with suppress(duckdb.InterruptException):
                self.call(partial(redirect_views, self.cursor, self.trial))

    def cancel(self) -> None:
        self.cursor.interrupt()

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown()
        self.cursor.close()
