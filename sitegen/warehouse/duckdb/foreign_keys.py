"""DuckDB will not drop a table that a foreign key points to, so the tables that point step aside."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from sitegen.warehouse.base import OwnViews
from sitegen.warehouse.duckdb.profile import literal
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

_FOREIGN_KEY = re.compile(r", (?:CONSTRAINT \S+ )?FOREIGN KEY \((.+?)\) REFERENCES (.+?)\((.+?)\)")

Name = tuple[str, ...]
References = Mapping[Name, set[str]]  # a table, and the tables of its schema that point to it


def references(session: Session) -> References:
    found: dict[Name, set[str]] = {}
    for database, schema, parent, child in session.rows(
        "select lower(database_name), lower(schema_name), lower(referenced_table), lower(table_name)"
        " from duckdb_constraints() where constraint_type = 'FOREIGN KEY'"
    ):
        if child != parent:
            found.setdefault((database, schema, parent), set()).add(child)
    return found


@contextmanager
def dependents_set_aside(
    session: Session, table: Relation, pointing: References, own: OwnViews
) -> Iterator[None]:
    """They come back, with their rows, in the same transaction."""
    dependents = _deepest_first(session.warehouse.stored_name(table), pointing)
    if not dependents:
        yield
        return
    session.begin()
    saved = [_set_aside(session, table.replace_path(identifier=name)) for name in dependents]
    yield
    for dependent, copy, definition in reversed(saved):
        session.execute(f"use {dependent.without_identifier()}")
        definition = _FOREIGN_KEY.sub(partial(_key_if_met, session, copy), definition)
        session.execute(f"{definition}\ninsert into {dependent} select * from {copy}; drop table {copy}")
    session.execute(f"use {session.warehouse.quote(session.warehouse.database)}")


def _key_if_met(session: Session, rows: Relation, key: re.Match[str]) -> str:
    """Rows that have lost their parent are kept without the key, until their own model is built again."""
    columns, parent, parent_columns = key.groups()
    matched = f"({columns}) in (select {parent_columns} from {parent})"
    known = " and ".join(f"{column} is not null" for column in columns.split(", "))
    return "" if session.rows(f"select 1 from {rows} where {known} and not {matched} limit 1") else key[0]


def _deepest_first(name: Name, pointing: References) -> list[str]:
    ordered: list[str] = []
    for child in sorted(pointing.get(name, ())):
        ordered += [*_deepest_first((*name[:2], child), pointing), child]
    return list(dict.fromkeys(ordered))


def _set_aside(session: Session, table: Relation) -> tuple[Relation, Relation, str]:
    name = literal(session.warehouse.stored_name(table))
    where = f"[lower(database_name), lower(schema_name), lower(table_name)] = {name}"
    definition = session.rows(f"select sql from duckdb_tables() where {where}")[0][0]
    copy = session.warehouse.temporary(table, "__set_aside")
    session.execute(f"create or replace temporary table {copy} as select * from {table}; drop table {table}")
    return table, copy, definition
