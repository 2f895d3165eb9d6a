"""Connecting to PostgreSQL, and running statements on it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from sitegen.warehouse.base import Config
from sitegen.warehouse.connection import Connection, ConnectionLost, DatabaseError, NotAQuery, Reply
from sitegen.warehouse.server import first_line, whole_number

_PASSED_ON = ("host", "user", "password", "sslmode", "sslcert", "sslkey", "sslrootcert", "application_name")
_CANCEL_SECONDS = 5


def connect(profile: Config) -> "PostgresConnection":
    settings: dict[str, Any] = {
        "application_name": "sitegen",
        **{key: str(profile[key]) for key in _PASSED_ON if key in profile},
        "dbname": str(profile["database"]),
        "port": whole_number(profile, "port"),
        "connect_timeout": whole_number(profile, "connect_timeout", 10),
        "keepalives_idle": whole_number(profile, "keepalives_idle") or None,
        "client_encoding": "utf8",
    }
    if path := profile.get("search_path"):
        settings["options"] = "-c search_path=" + str(path).replace("\\", "\\\\").replace(" ", "\\ ")
    connection = PostgresConnection(_open(settings, whole_number(profile, "retries", 1) or 0))
    if role := profile.get("role"):
        connection.execute(f"set role {role}")
    return connection


def _open(settings: dict[str, Any], retries: int) -> psycopg.Connection[Any]:
    attempt = 0
    while True:
        try:
            # Bind values in the client, as dbt does, so that any statement of a script can have them.
            return psycopg.connect(autocommit=True, cursor_factory=psycopg.ClientCursor, **settings)
        except psycopg.Error as error:
            # Retrying a refused password cannot help, and could lock the account.
            if attempt == retries or "authentication" in str(error):
                hint = "Check the target in profiles.yml; `sitegen debug` shows what was read."
                raise DatabaseError(f"PostgreSQL cannot be reached: {first_line(error)}", hint=hint) from None
        time.sleep(attempt**2)
        attempt += 1


class PostgresConnection(Connection):
    def __init__(self, client: psycopg.Connection[Any]) -> None:
        self._client = client

    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        with self._explained(sql), self._client.cursor() as cursor:
            cursor.execute(sql, bindings)
            while cursor.nextset():
                pass
            return _reply(cursor)

    def read(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        """Run the query in a read-only transaction, and roll back the few changes that one allows."""
        start, end = "begin read only", "rollback"
        if self.is_in_transaction():
            start = "savepoint sitegen_read; set transaction read only"
            end = "rollback to sitegen_read; release sitegen_read"
        self.execute(start)
        try:
            with self._explained(sql), self._client.cursor() as cursor:
                try:
                    # A pipeline uses the extended protocol, in which the server takes only one statement.
                    with self._client.pipeline():
                        cursor.execute(sql, bindings)
                except psycopg.errors.ReadOnlySqlTransaction:
                    raise NotAQuery from None
                return _reply(cursor)
        finally:
            if not self._client.closed:
                self.execute(end)

    def copy(self, sql: str, rows: Iterator[Sequence[str | None]]) -> None:
        with self._explained(sql), self._client.cursor() as cursor, cursor.copy(sql) as stream:
            for row in rows:
                stream.write_row(row)

    def is_in_transaction(self) -> bool | None:
        status = self._client.info.transaction_status
        return None if status is TransactionStatus.UNKNOWN else status is not TransactionStatus.IDLE

    def cancel(self) -> None:
        with suppress(psycopg.Error):
            self._client.cancel_safe(timeout=_CANCEL_SECONDS)

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _explained(self, sql: str) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            said = error.diag
            if self._client.closed:
                raise ConnectionLost(said.message_primary or first_line(error), sql) from None
            cause = "\n".join(filter(None, [said.message_primary or str(error), said.message_detail]))
            position = int(said.statement_position or 0)
            line = sql.count("\n", 0, position - 1) + 1 if position else None
            # Leave out the server's hint to use CASCADE, which would drop other people's views.
            is_in_use = isinstance(error, psycopg.errors.DependentObjectsStillExist)
            raise DatabaseError(cause, sql, line, None if is_in_use else said.message_hint) from None


def _reply(cursor: psycopg.Cursor[Any]) -> Reply:
    count = cursor.rowcount if cursor.rowcount >= 0 else None
    result, columns = cursor.pgresult, cursor.description
    if result is None or columns is None:
        return Reply(rows_affected=count)
    types = [(result.ftype(index), result.fmod(index)) for index in range(len(columns))]
    return Reply([column.name for column in columns], cursor.fetchall(), count, types)
