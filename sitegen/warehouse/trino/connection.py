"""Running statements on Trino. A session is only headers that the client keeps, so nothing is opened."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import requests
from trino import dbapi, exceptions
from urllib3.exceptions import InsecureRequestWarning

from sitegen.sqltext import is_one_statement, split_statements, without_final_semicolon
from sitegen.warehouse.base import Config
from sitegen.warehouse.connection import (
    Connection,
    ConnectionLost,
    DatabaseError,
    NotFound,
    NotSignedIn,
    Reply,
)
from sitegen.warehouse.server import first_line, is_on
from sitegen.warehouse.trino import sign_in

_MISSING = ("CATALOG_NOT_FOUND", "SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND")
_BYTES = re.compile(r"""\bb(['"])(.*)\1$""")  # how the client shows the body of a refusal
_POSITION = re.compile(r"^line \d+:\d+: ")
# The client raises ValueError for a reserved header, and RuntimeError for a missing Kerberos library.
_CLIENT_ERRORS = (exceptions.Error, exceptions.HttpError, OSError, ValueError, RuntimeError)
_PROFILE_HINT = "Check the target in profiles.yml; `sitegen debug` shows what was read."


class TrinoConnection(Connection):
    def __init__(self, profile: Config, base_dir: Path, arguments: Config) -> None:
        self._profile, self._arguments = profile, arguments
        self._http = requests.Session()
        # For each request, since REQUESTS_CA_BUNDLE would win over the session's own setting.
        self._http.request = partial(self._http.request, verify=sign_in.trusted(profile, base_dir))  # type: ignore[method-assign]
        if is_on(profile, "suppress_cert_warning"):
            warnings.simplefilter("ignore", InsecureRequestWarning)
        self._running: set[Any] = set()  # the cursors that may be cancelled
        self.release()

    def check_reachable(self) -> None:
        """A wrong address or password should end the command, and not fail each node."""
        try:
            self.execute("reset session query_priority")  # the coordinator answers it without planning
            self.start_session({})
        except DatabaseError as error:
            hint = error.hint if isinstance(error, NotSignedIn) else _PROFILE_HINT
            if "unable to import" in error.cause:
                hint = f"Run: pip install 'trino[{self._profile['method']}]'"
            address = "{http_scheme}://{host}:{port}".format_map(self._arguments)
            cause = error.reason if isinstance(error, ConnectionLost) else error.cause
            raise DatabaseError(f"Trino cannot be reached at {address}: {cause}", hint=hint) from None

    def start_session(self, config: Config) -> None:
        """Forget what SET SESSION and USE have set, and route statements as the node's config says."""
        self._http.headers = requests.utils.default_headers()
        routing = sign_in.routing(self._profile, config)
        self._client = dbapi.Connection(**self._arguments, **routing, http_session=self._http)

    def release(self) -> None:
        self._is_cancelled = False
        self.start_session({})

    def execute(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        """The server takes one statement at a time."""
        if is_one_statement(sql, "trino"):
            return self.read(sql, bindings)
        reply = Reply()
        for statement in split_statements(sql, "trino"):
            try:
                reply = self._send(statement.text, bindings)
            except DatabaseError as error:
                lines_before = sql.count("\n", 0, statement.tokens[0].start)
                error.sql, error.sql_line = sql, error.sql_line and error.sql_line + lines_before
                raise
        return reply

    def read(self, sql: str, bindings: Sequence[Any] | None = None) -> Reply:
        return self._send(without_final_semicolon(sql, "trino"), bindings)

    def execute_to_the_end(self, sql: str) -> None:
        """One statement that Ctrl-C does not cancel."""
        self._send(sql, None, may_cancel=False)

    def _send(self, sql: str, bindings: Sequence[Any] | None, may_cancel: bool = True) -> Reply:
        def stop_if_cancelled(stats: Config) -> None:
            """Called at each poll. A query has nothing to cancel it by until the server's first answer."""
            if may_cancel and self._is_cancelled and stats.get("state") != "FINISHED":
                raise DatabaseError("Cancelled.", sql)

        cursor = None
        try:
            cursor = self._client.cursor(stats_callback=stop_if_cancelled)
            self._running |= {cursor} if may_cancel else set()
            rows = list(map(tuple, cursor.execute(sql, bindings).fetchall()))
            stop_if_cancelled(cursor.stats)  # the client takes a cancelled query for a finished one
        except BaseException as error:
            if may_cancel and not isinstance(error, exceptions.TrinoQueryError):
                _cancel(cursor)
            if isinstance(error, _CLIENT_ERRORS):
                raise _explained(error, sql) from None
            raise
        finally:
            self._running.discard(cursor)
        described = cursor.description or ()
        count = cursor.rowcount if cursor.rowcount >= 0 else None
        return Reply([each.name for each in described], rows, count, [each.type_code for each in described])

    def cancel(self) -> None:
        self._is_cancelled = True
        for cursor in list(self._running):
            _cancel(cursor)

    def close(self) -> None:
        self._http.close()


def _cancel(cursor: Any) -> None:
    if cursor:
        with suppress(*_CLIENT_ERRORS):
            cursor.cancel()


def _explained(error: BaseException, sql: str) -> DatabaseError:
    if isinstance(error, exceptions.TrinoQueryError):
        cause, place = _POSITION.sub("", error.message), error._error.get("errorLocation") or {}
        if error.error_type == "USER_ERROR":
            kind = NotFound if error.error_name in _MISSING else DatabaseError
            return kind(cause, sql, place.get("lineNumber"))
        hint = f"The cluster failed in the query {error.query_id}. `sitegen retry` runs what failed again."
        if "non-empty location" in cause:
            hint = "A table with its own `location` needs `on_table_exists: replace`, or `drop`."
        return DatabaseError(cause, sql, hint=hint)
    said = _BYTES.sub(r"\2", first_line(error))
    if "CERTIFICATE_VERIFY_FAILED" in said:
        hint = "Set the target's `cert` to the file of the authority that signed it."
        return NotSignedIn("The server's certificate is not trusted.", hint=hint)
    if isinstance(error, exceptions.TrinoAuthError) or said.startswith(("error 401", "error 403")):
        return NotSignedIn(f"The sign-in was refused: {said}", hint=_PROFILE_HINT)
    if isinstance(error, exceptions.TrinoConnectionError | exceptions.HttpError):
        return ConnectionLost(_system_reason(error) or said, sql)
    return DatabaseError(said, sql)


def _system_reason(error: BaseException | None) -> str | None:
    """Such as `Connection refused`, from under the three libraries that each wrap it."""
    while error and not (isinstance(error, OSError) and isinstance(error.strerror, str)):
        error = error.__context__
    return error.strerror if isinstance(error, OSError) else None
