"""Reading a BigQuery dataset's catalog in bulk."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sitegen.manifest.results import Table, TableColumn
from sitegen.warehouse.connection import ConnectionLost, DatabaseError, NotFound
from sitegen.warehouse.session import Session

_KINDS = {"BASE TABLE": "table", "CLONE": "table"}
_STRUCT = re.compile(r"(?:ARRAY<STRUCT<(.*)>>|STRUCT<(.*)>)", re.S | re.I)
_PIECE = re.compile(r"`[^`]*`|.", re.S)
_FIELD = re.compile(r"\s*(?:`([^`]*)`|(\S+))\s+(.*?)(?: NOT NULL)?", re.S)


def describe_dataset(session: Session, dataset: str) -> dict[str, Table]:
    """Describe every table of a dataset, given as its quoted name with the project."""
    views = f"{dataset}.INFORMATION_SCHEMA"
    try:
        kinds = session.rows(f"select table_name, table_type from {views}.TABLES")
    except NotFound:
        return {}
    tables = {name: Table(kind=_KINDS.get(kind, kind.lower()), columns=[]) for name, kind in kinds}
    paths = f"select table_name, field_path, description from {views}.COLUMN_FIELD_PATHS"
    comments = {
        (name, path): text for name, path, text in _optional_rows(session, f"{paths} where description <> ''")
    }
    for name, column, data_type in session.rows(
        f"select table_name, column_name, data_type from {views}.COLUMNS\n"
        "where ordinal_position is not null order by ordinal_position"  # pseudo-columns have none
    ):
        if name in tables:
            fields = with_nested(column, data_type)
            tables[name].columns += [TableColumn(*field, comments.get((name, field[0]))) for field in fields]
    options = f"select table_name, option_value from {views}.TABLE_OPTIONS where option_name = 'description'"
    for name, quoted in _optional_rows(session, options):
        with suppress(KeyError, ValueError, SyntaxError):
            tables[name].comment = str(ast.literal_eval(quoted)) or None  # quoted like a Python string
    for name, rows, size in _optional_rows(
        session, f"select table_id, row_count, size_bytes from {dataset}.__TABLES__"
    ):
        if name in tables and tables[name].kind not in ("view", "external"):
            tables[name].row_count, tables[name].size_bytes = rows, size
    return tables


def _optional_rows(session: Session, sql: str) -> Sequence[tuple[Any, ...]]:
    """The rows of a query that the role may not be allowed to run. Empty if it is refused."""
    try:
        return session.rows(sql)
    except ConnectionLost:
        raise
    except DatabaseError:
        return ()


def with_nested(path: str, data_type: str) -> Iterator[tuple[str, str]]:
    """A column, and then each field within it as `address.zip`."""
    yield path, data_type
    if struct := _STRUCT.fullmatch(data_type):
        for field in filter(None, map(_FIELD.fullmatch, _split(struct[1] or struct[2] or ""))):
            yield from with_nested(f"{path}.{field[1] or field[2]}", field[3])


def _split(fields: str) -> Iterator[str]:
    depth = start = 0
    for piece in _PIECE.finditer(fields):
        depth += (piece[0] in ("<", "(")) - (piece[0] in (">", ")"))
        if piece[0] == "," and not depth:
            yield fields[start : piece.start()]
            start = piece.end()
    yield fields[start:]


def look_up(tables: Mapping[str, Table], name: str) -> Table | None:
    """Find a table by name. A wildcard such as `events_*` gives the columns of its newest shard."""
    if not name.endswith("*"):
        return tables.get(name)
    newest = max((each for each in tables if each.startswith(name[:-1])), default=None)
    return Table(kind="table", columns=tables[newest].columns) if newest else None
