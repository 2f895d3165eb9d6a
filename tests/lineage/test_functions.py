"""What we assume of the parser, checked against every function that DuckDB has."""

import duckdb
import pytest

from tests.lineage.support import label, traced

TABLES = {"t": {f"c{number}": "int" for number in range(9)}}


@pytest.fixture(scope="module")
def calls():
    """A call of each function with each number of arguments, all of them columns."""
    rows = (
        duckdb.connect()
        .execute("""
        select distinct function_name, function_type, len(parameters) + (varargs is not null)::int
        from duckdb_functions()
        where function_type in ('scalar', 'aggregate', 'macro')
            and regexp_full_match(function_name, '[a-z][a-z_0-9]*')
            and function_name not in (
                select keyword_name from duckdb_keywords() where keyword_category <> 'unreserved'
            )
    """)
        .fetchall()
    )
    found = []
    for name, kind, count in rows:
        arguments = list(TABLES["t"])[:count]
        lineage = traced(f"select {name}({', '.join(arguments)}) as z from t", tables=TABLES)
        found.append((name, kind, arguments, lineage.columns.get("z")))
    assert len(found) > 500
    return found


def test_no_argument_is_lost(calls):
    lost = [
        (name, len(arguments))
        for name, _, arguments, column in calls
        if column is None or list(map(label, column.inputs)) != [f"t.{argument}" for argument in arguments]
    ]
    assert not lost


def test_aggregates_are_told_from_other_functions(calls):
    wrong = [
        name
        for name, kind, _, column in calls
        if kind != "macro" and column and (column.kind == "aggregate") != (kind == "aggregate")
    ]
    assert not wrong
