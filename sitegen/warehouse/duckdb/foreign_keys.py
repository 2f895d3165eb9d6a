"""Replacing a table that foreign keys point to.

DuckDB refuses to drop such a table, and cannot drop or add a foreign key. So the tables that depend on it
are copied, dropped and created again, all in one transaction. A table that is not the project's comes back
exactly as it was, or the transaction fails.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter

from sitegen.manifest.graph import reachable
from sitegen.warehouse.base import OwnViews
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.duckdb.profile import literal
from sitegen.warehouse.duckdb.table_copy import TableCopy
from sitegen.warehouse.duckdb.table_definitions import (
    IS_FOREIGN_KEY,
    in_schema,
    read_definitions,
)
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

References = Collection[tuple[str, ...]]  # the stored names of the tables that a foreign key points to

# Two models with a dependent table in common would conflict if their transactions overlapped.
_ONE_AT_A_TIME = threading.RLock()


def references(session: Session) -> References:
    names = "lower(database_name), lower(schema_name), lower(referenced_table)"
    return set(session.rows(f"select {names} from duckdb_constraints() where {IS_FOREIGN_KEY}"))


@contextmanager
def dependents_set_aside(
    session: Session, table: Relation, referenced: References, own: OwnViews
) -> Iterator[None]:
    """Drop the tables that depend on `table` before the block, and restore them after it."""
    if session.warehouse.stored_name(table) not in referenced:
        yield
        return
    with session.transaction():
        session.transaction_scope.enter_context(_ONE_AT_A_TIME)
        names = _dependents(session, table)
        copies = [TableCopy(session, table, each) for each in read_definitions(session, table, names)]
        outside = [copy for copy in copies if copy.table not in own]
        for copy in outside:
            copy.check_can_be_dropped()
        for copy in copies:
            copy.drop_triggers()  # first, because a trigger depends on every table that it names
        for copy in reversed(copies):
            copy.save_and_drop()
        yield
        with _using_schema(session, table):
            for copy in copies:
                copy.restore(may_lose_keys=copy.table in own)
            for copy in copies:
                copy.restore_triggers()
        _check_unchanged(session, table, outside)


def _dependents(session: Session, table: Relation) -> list[str]:
    """The names of the tables that point to `table`, directly or not, each after those it points to."""
    children: defaultdict[str, list[str]] = defaultdict(list)
    spelling = {}
    for parent, child, name in session.rows(
        "select distinct lower(referenced_table), lower(table_name), table_name from duckdb_constraints()\n"
        f"where {IS_FOREIGN_KEY} and {in_schema(session, table)} order by all"
    ):
        if child != parent:
            children[parent].append(child)
            spelling[child] = name
    found = reachable(children, [session.warehouse.stored_name(table)[2]])
    children_first = TopologicalSorter({name: children[name] for name in sorted(found)}).static_order()
    return [spelling[name] for name in children_first][::-1]


@contextmanager
def _using_schema(session: Session, table: Relation) -> Iterator[None]:
    search_path = session.rows("select current_setting('search_path')")[0][0]
    session.execute(f"use {table.without_identifier()}")
    try:
        yield
    except DatabaseError:
        session.rollback()  # a failed transaction would refuse the `set`
        raise
    finally:
        session.execute(f"set search_path = {literal(search_path)}")


def _check_unchanged(session: Session, table: Relation, copies: list[TableCopy]) -> None:
    """DuckDB's own SQL for a table does not always give that table back, so compare."""
    names = [str(copy.table.identifier) for copy in copies]
    for copy, restored in zip(copies, read_definitions(session, table, names), strict=True):
        if restored.normal_form != copy.definition.normal_form:
            raise copy.refusal("DuckDB would create it with a different definition.")
