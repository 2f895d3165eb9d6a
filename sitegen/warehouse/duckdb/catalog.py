"""Reading DuckDB's catalog in bulk."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from sitegen.manifest.results import Table, TableColumn
from sitegen.warehouse.base import SMALL_TABLE_ROWS
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.duckdb.profile import literal
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

_RELATIONS = """(
    select database_name, schema_name, table_name, 'table' as kind, comment from duckdb_tables()
    union all
    select database_name, schema_name, view_name, 'view', comment from duckdb_views() where not internal
)"""
_NAME = "lower(database_name), lower(schema_name), lower(table_name)"
_COUNTS_PER_QUERY = 100


def relations_in(session: Session, schema: Sequence[str]) -> Sequence[tuple[Any, ...]]:
    where = f"[lower(database_name), lower(schema_name)] = {literal(schema)}"
    return session.rows(f"select table_name, kind from {_RELATIONS} where {where}")


def describe(session: Session, relations: Mapping[str, Relation]) -> dict[str, Table]:
    stored = {
        (database, schema, name): Table(kind=kind, columns=[], comment=comment)
        for database, schema, name, kind, comment in session.rows(
            f"select {_NAME}, kind, comment from {_RELATIONS}"
        )
    }
    for database, schema, name, names, types, comments in session.rows(
        f"select {_NAME}, list(column_name order by column_index), list(data_type order by column_index),"
        " list(comment order by column_index) from duckdb_columns() where not internal group by all"
    ):
        if table := stored.get((database, schema, name)):
            table.columns = list(map(TableColumn, names, types, comments))
    tables = {}
    for key, relation in relations.items():
        if relation.external:
            with suppress(DatabaseError):  # a file that is not there is a source that is not loaded
                columns = session.warehouse.columns(session, relation)
                tables[key] = Table(kind="external", columns=[TableColumn(c.name, c.dtype) for c in columns])
        elif table := stored.get(session.warehouse.stored_name(relation)):  # type: ignore[arg-type]
            tables[key] = table
    return tables


def small_tables(session: Session) -> set[tuple[str, ...]]:
    sql = f"select {_NAME} from duckdb_tables() where estimated_size <= {SMALL_TABLE_ROWS}"
    return set(session.rows(sql))


def count_rows(session: Session, tables: Mapping[str, Relation]) -> dict[str, int]:
    keys = list(tables)
    counts = [f"select {number}, count(*) from {tables[key].render()}" for number, key in enumerate(keys)]
    return {
        keys[number]: count
        for start in range(0, len(counts), _COUNTS_PER_QUERY)
        for number, count in session.rows(" union all ".join(counts[start : start + _COUNTS_PER_QUERY]))
    }
