"""Running a Python model in this process, on the session's own connection."""

import ast
import sys
import traceback
from functools import partial
from typing import Any, cast

import duckdb

from sitegen.errors import SitegenError
from sitegen.warehouse.duckdb.connection import DuckDBConnection
from sitegen.warehouse.duckdb.trial.readers import redirect_python
from sitegen.warehouse.session import Session

_FILE_NAME = "<python model>"
_RESULT = "sitegen_python_result"


def run_python(session: Session, code: str, dbt: Any, create: str, module_folders: list[str]) -> None:
    connection = cast(DuckDBConnection, session.connection)
    sys.path += [folder for folder in module_folders if folder not in sys.path]
    try:
        connection.call(partial(_register_result, connection, code, dbt))
    except SitegenError as error:
        if connection.is_confined and "Permission denied" in error.cause:
            error.hint = "In a trial, Python code may write only temporary files. --build lets it write any."
        raise
    session.execute(f"{create} as select * from {_RESULT}")
    connection.cursor.unregister(_RESULT)


def _register_result(connection: DuckDBConnection, code: str, dbt: Any) -> None:
    cursor = connection.cursor
    names: dict[str, Any] = {"__name__": "model"}
    try:
        tree = ast.parse(code, _FILE_NAME)
        if connection.trial:
            redirect_python(tree, connection.trial)
        exec(compile(tree, _FILE_NAME, "exec"), names)
        frame = names["model"](dbt(lambda relation: cursor.sql(f"select * from {relation}")), cursor)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [entry.lineno for entry in frames if entry.filename == _FILE_NAME]
        raise SitegenError(f"{type(error).__name__}: {error}", line=lines[-1] if lines else None) from None
    try:
        cursor.register(_RESULT, frame)
    except duckdb.Error as error:
        if "replacement scan" not in str(error):
            raise SitegenError(str(error)) from None
        raise SitegenError(
            f"`model` must return a data frame or a relation, not {type(frame).__name__}."
        ) from None
