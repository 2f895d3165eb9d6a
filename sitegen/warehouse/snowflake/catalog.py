"""Reading Snowflake's catalog in bulk."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sitegen.manifest.results import Table, TableColumn
from sitegen.warehouse.connection import NotFound
from sitegen.warehouse.relation import quote
from sitegen.warehouse.session import Session

PAGE = 10_000  # the most that SHOW gives at once
_KINDS = {"BASE TABLE": "table", "EXTERNAL TABLE": "external"}


def records(session: Session, sql: str) -> list[dict[str, Any]]:
    """A statement's rows by column name, since SHOW gains columns over time. Empty for a missing object."""
    try:
        reply = session.execute(sql)
    except NotFound:
        return []
    names = [name.lower() for name in reply.columns]
    return [dict(zip(names, row, strict=True)) for row in reply.rows]


def show_all(session: Session, what: str) -> Iterator[dict[str, Any]]:
    """Every row of a SHOW, page by page. Unlike the information schema, it needs no running warehouse."""
    after = ""
    while page := records(session, f"show {what} limit {PAGE}{after}"):
        yield from page
        if len(page) < PAGE:
            return
        after = f" from {session.warehouse.literal(page[-1]['name'])}"


def describe_schema(session: Session, database: str, schema: str) -> dict[str, Table]:
    views, where = (
        f"{quote(database)}.information_schema",
        f"table_schema = {session.warehouse.literal(schema)}",
    )
    tables: dict[str, Table] = {}
    with suppress(NotFound):
        for name, kind, comment, rows, size in session.rows(
            f"select table_name, table_type, comment, row_count, bytes from {views}.tables where {where}"
        ):
            kind = _KINDS.get(kind, kind.lower())
            tables[name] = Table(
                kind=kind, columns=[], comment=comment or None, row_count=rows, size_bytes=size
            )
        for name, column, data_type, precision, scale, comment in session.rows(
            "select table_name, column_name, data_type, numeric_precision, numeric_scale, comment\n"
            f"from {views}.columns where {where} order by ordinal_position"
        ):
            size = f"({precision},{scale})" if data_type == "NUMBER" and precision else ""
            table = tables.setdefault(name, Table(kind="view", columns=[]))
            table.columns.append(TableColumn(column, data_type + size, comment or None))
    return tables
