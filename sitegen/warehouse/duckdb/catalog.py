"""Reading DuckDB's catalog in bulk."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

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

Stored = dict[tuple[str, ...], Table]  # by stored name
Key = TypeVar("Key")


def relations_in(session: Session, schema: Sequence[str]) -> Sequence[tuple[Any, ...]]:
    where = f"[lower(database_name), lower(schema_name)] = {literal(schema)}"
    return session.rows(f"select table_name, kind from {_RELATIONS} where {where}")


def stored_tables(session: Session) -> Stored:
    stored: Stored = {
        tuple(name): Table(kind=kind, columns=[], comment=comment)
        for *name, kind, comment in session.rows(f"select {_NAME}, kind, comment from {_RELATIONS}")
    }
    for *name, names, types, comments in session.rows(
        f"select {_NAME}, list(column_name order by column_index), list(data_type order by column_index),"
        " list(comment order by column_index) from duckdb_columns() where not internal group by all"
    ):
        if table := stored.get(tuple(name)):
            table.columns = list(map(TableColumn, names, types, comments))
    return stored


def describe(session: Session, relations: Mapping[str, Relation], stored: Stored) -> dict[str, Table]:
    tables = {}
    for key, relation in relations.items():
        if relation.external:
            with suppress(DatabaseError):  # a file that is not there is a source that is not loaded
                columns = session.warehouse.columns(session, relation)
                tables[key] = Table(kind="external", columns=[TableColumn(c.name, c.dtype) for c in columns])
        elif table := stored.get(session.warehouse.stored_name(relation)):
            tables[key] = table
    return tables


def small_tables(session: Session) -> set[tuple[str, ...]]:
    sql = f"select {_NAME} from duckdb_tables() where estimated_size <= {SMALL_TABLE_ROWS}"
    return set(session.rows(sql))


def count_rows(session: Session, tables: Mapping[Key, Relation]) -> dict[Key, int]:
    keys = list(tables)
    counts = [f"select {number}, count(*) from {tables[key].render()}" for number, key in enumerate(keys)]
    return {
        keys[number]: count
        for start in range(0, len(counts), _COUNTS_PER_QUERY)
        for number, count in session.rows(" union all ".join(counts[start : start + _COUNTS_PER_QUERY]))
    }
