"""Work is counted in calls, which a busy machine does not change."""

import cProfile
import pstats

import pytest

from tests.lineage.support import traced


def wide(size):
    columns = [f"c{number}" for number in range(size)]
    positions = ", ".join(str(number + 1) for number in range(size))
    items = ", ".join(f"{name} + 1 as x{name}, {name}" for name in columns[::2])
    sql = f"""
        with imported as (select * exclude ({", ".join(columns[1::2])}) from wide),
        computed as (select {items} from imported)
        select * from computed group by {positions} order by {", ".join(columns[::2])} limit 1
    """
    return sql, {"wide": dict.fromkeys(columns, "int")}


def chain(size):
    """Written out in full, the last formula would double in length at every step."""
    steps = [
        f"s{number + 1} as (select a + a * b as a, b from s{number} where a > 0)" for number in range(size)
    ]
    return f"with s0 as (from t), {', '.join(steps)} select * from s{size}", None


def unions(size):
    return " union all ".join(f"select a + {number} as z, b from t" for number in range(size)), None


def long_sum(size):
    return f"select {' + '.join(['a', 'b'] * size)} as z, count(*) as n from t group by all", None


def aliases(size):
    items = [f"x{number} + x{number} as x{number + 1}" for number in range(size)]
    return f"select a as x0, {', '.join(items)} from t", None


def joins(size):
    joined = " ".join(f"left join v as v{number} on v{number}.id = t.id" for number in range(size))
    return f"select {', '.join(f'v{number}.d as d{number}' for number in range(size))} from t {joined}", None


def nested_structs(size):
    return "select " + "({'x': " * size + "a" + "}).x" * size + " as z from t", None


def calls(sql, tables):
    profile = cProfile.Profile()
    lineage = profile.runcall(traced, sql, tables=tables)
    assert lineage.status == "traced", lineage.reason
    assert max(len(column.expression) for column in lineage.columns.values()) < 1000 + len(sql)
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        (wide, 2000),
        (chain, 300),
        (unions, 1200),
        (long_sum, 1200),
        (aliases, 1000),
        (joins, 200),
        (nested_structs, 24),
    ],
)
@pytest.mark.slow
def test_work_is_linear(shape, size):
    traced("select 1")
    assert calls(*shape(size)) < 4.4 * calls(*shape(size // 4))


def test_a_long_chain_keeps_its_edges():
    lineage = traced(chain(300)[0])
    assert [source.column for source in lineage.columns["a"].inputs] == ["a", "b"]
    assert [edge.column for edge in lineage.indirect] == ["a", "b"]


@pytest.mark.parametrize(
    "sql",
    [
        "select * from (" * 20_000 + "select 1" + ")" * 20_000,
        "select 1 from " + "t join " * 20_000 + "t" + " on true" * 20_000,
        "select " + "not " * 20_000 + "true",
    ],
    ids=["subqueries", "joins", "operators"],
)
def test_endless_nesting_is_refused(sql):
    assert traced(sql).reason == "Its SQL is nested too deeply."
