"""Which tests read each node, and which of its columns."""

from collections import defaultdict
from typing import NamedTuple

from sitegen.catalog.entries import Catalog, Entry, Test
from sitegen.catalog.tested_columns import BUILT_IN_TESTS


class Check(NamedTuple):
    test: Test
    home: str  # the node whose page lists it
    columns: list[str] | None  # of the node that is read; None when it may read any
    nodes: list[str]  # all that it reads: dbt's `@` selects from one to the others


def checks_by_node(catalog: Catalog) -> defaultdict[str, list[Check]]:
    """Map each node to its own tests, and to other nodes' `relationships` tests that point at it."""
    targets = {(key.child, *key.child_columns): key for key in catalog.relationships if key.status}
    checks: defaultdict[str, list[Check]] = defaultdict(list)
    for entry in catalog.entries.values():
        for test in entry.tests:
            key = targets.get((entry.id, test.column)) if "relationships" in test.kind else None
            nodes = [*test.nodes, key.parent] if key else test.nodes
            checks[entry.id].append(Check(test, entry.id, _columns_read(test, entry), nodes))
            if key:
                checks[key.parent].append(Check(test, entry.id, list(key.parent_columns), nodes))
    return checks


def _columns_read(test: Test, entry: Entry) -> list[str] | None:
    """Estimate the columns that a test reads: any whose name is in its SQL. None means any column."""
    is_on_column = any(column.name == test.column for column in entry.columns)
    if is_on_column and test.kind in BUILT_IN_TESTS and "where" not in test.arguments:
        return [test.column]
    if not (is_on_column and test.sql):
        return None
    sql = test.sql.casefold()
    return [c.name for c in entry.columns if c.name == test.column or c.name.casefold() in sql]
