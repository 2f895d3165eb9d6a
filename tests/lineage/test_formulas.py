"""Kinds, formulas, lines and fingerprints."""

import pytest

from tests.lineage.support import traced

FORMULAS = [
    ("select a from t", "passthrough", "a"),
    ("select a as z from t", "rename", "a"),
    ("select z as a from (select a as z from t)", "passthrough", "a"),
    ("select a from t union all select a from u", "passthrough", "a"),
    ("select a from t union all select c from u union all select null", "rename", "a union c"),
    ("select a from t union all select 0", "transform", "a union 0"),
    ("select 'x' || 1 as z", "constant", "'x' || 1"),
    ("select count(*) as z from t", "aggregate", "count(*)"),
    ("select row_number() over () as z from t", "transform", "row_number() over ()"),
    ("select sum(a) over (order by id) as z from t", "transform", "sum(a) over (order by id)"),
    ("with x as (select sum(a) as z from t) select * from x", "aggregate", "sum(a)"),
    ("with x as (select sum(a) as s from t) select s / 2 as z from x", "aggregate", "sum(a) / 2"),
    ("select y * 2 as z from (select a + b as y from t)", "transform", "(a + b) * 2"),
    ("select abs(y) + y::int as z from (select a + b as y from t)", "transform", "abs(a + b) + (a + b)::int"),
    ("select cast(y as int) as z from (select a + b as y from t)", "transform", "cast(a + b as int)"),
    ("select y * 2 from (select a + b as y from t)", "transform", "(a + b) * 2"),
    ("select z: y * 2 from (select a + b as y from t)", "transform", "(a + b) * 2"),
    ("select distinct on (id) a + 1 as z from t", "transform", "a + 1"),
    ("select distinct a is distinct from b z from t", "transform", "a is distinct from b"),
    (
        "select COALESCE(\n  t.a, -- first\n  /* else */ b\n) IS NOT NULL as z from t",
        "transform",
        "COALESCE(a, b) IS NOT NULL",
    ),
    ("select x.a - y.a as z from t x, t y", "transform", "x.a - y.a"),
    ("select id from t full join v using (id)", "transform", "coalesce(id, id)"),
    ("select max(columns('^a')) + 1 from t", "aggregate", "max(a) + 1"),
    ("select * exclude (id, b) replace (a * b as a) from t", "transform", "a * b"),
    ("select s.y.p from n", "transform", "s.y.p"),
    ("select item + 1 as z from n, unnest(l) as x(item)", "transform", "unnest(l) + 1"),
    ("select a from (pivot p on k in ('a') using sum(x))", "aggregate", "sum(x) filter (where k = 'a')"),
    ("select (select max(d) from v) + a as z from t", "aggregate", "(select max(d) from v) + a"),
    (
        "with recursive r(z) as (select a from t union select z + 1 from r) from r",
        "transform",
        "a union z + 1",
    ),
]


@pytest.mark.parametrize(("sql", "kind", "formula"), FORMULAS)
def test_kind_and_formula(sql, kind, formula):
    (column,) = traced(sql).columns.values()
    assert (column.kind, column.expression) == (kind, formula)


def test_a_name_that_needs_quotes_keeps_them():
    lineage = traced(
        'select "가입 연도" + 이름 as z from m', tables={"m": {"가입 연도": "int", "이름": "int"}}
    )
    assert lineage.columns["z"].expression == '"가입 연도" + 이름'


@pytest.mark.parametrize(
    ("dialect", "item"),
    [
        ("duckdb", "upper($$secret$$)"),
        ("duckdb", "upper(e'secret')"),
        ("duckdb", "{'secret': id}"),
        ("postgres", "id || N'secret'"),
        ("trino", "upper(U&'secret')"),
        ("bigquery", "upper(r'secret')"),
        ("spark", "id + 0x5ec"),
    ],
)
def test_a_made_up_name_holds_no_literal(dialect, item):
    (name,) = traced(f"select {item} from t", dialect, tables={"t": {"id": "int"}}).columns
    assert name.startswith("_line_")


def test_the_line_is_where_the_value_is_computed():
    sql = """with first as (
        select *,
            case
                when a > 1 then b
            end as picked,
            a as renamed
        from t
    )
    select *,
        picked as again,
        picked + 1 as next
    from first"""
    lines = {name: column.line for name, column in traced(sql).columns.items()}
    assert lines == {"id": 9, "a": 9, "b": 9, "picked": 3, "renamed": 6, "again": 3, "next": 11}


BASE = """
select t.id, sum(t.a + 1) as z from t left join v on t.id = v.id where b <> 2 and 'x' < 'y' group by t.id
"""
SAME = [
    "SELECT T.ID,\n  SUM( (a) + 1 ) z -- note\nFROM t LEFT OUTER JOIN v ON (t.id=v.id)"
    " WHERE (b != 2) AND 'x' < 'y' GROUP BY 1",
    "select x.id, sum(x.a + 1) as z from t as x left join v as y on x.id = y.id"
    " where ('x' < 'y' and (x.b) <> 2) group by all order by 2",
    "with imported as (select *, a as renamed from t), unused as (from u where c > 1), final as ("
    " select imported.id, sum(renamed + 1) as z from imported left join v on imported.id = v.id"
    " where b <> 2 and 'x' < 'y' group by 1) select * from final",
]
CHANGES = [
    ("t.a + 1", "t.a + 2", {"z"}),
    ("t.a + 1", "t.b + 1", {"z"}),
    ("sum(", "sum(distinct ", {"z"}),
    ("sum(", "max(", {"z"}),
    ("b <> 2", "b = 2", {"rows", "filter"}),
    ("'x'", "'X'", {"rows", "filter"}),
    ("left join", "join", {"rows", "join"}),
    ("t.id = v.id", "t.id = v.d", {"rows", "join"}),
    ("group by t.id", "group by t.id, b", {"rows", "group"}),
    ("group by t.id", "group by rollup (t.id)", {"rows", "group"}),
    ("group by t.id", "group by t.id order by z limit 1", {"rows", "sort", "filter"}),
    ("select", "select distinct", {"rows"}),
]


def fingerprints(sql):
    lineage = traced(sql)
    assert lineage.status == "traced"
    return lineage.fingerprints | {name: column.fingerprint for name, column in lineage.columns.items()}


def differences(before, after):
    return {name for name, _ in fingerprints(before).items() ^ fingerprints(after).items()}


@pytest.mark.parametrize("sql", SAME)
def test_rewriting_changes_no_fingerprint(sql):
    assert not differences(BASE, sql)


@pytest.mark.parametrize(("old", "new", "changed"), CHANGES)
def test_a_change_shows_in_its_own_fingerprints(old, new, changed):
    assert differences(BASE, BASE.replace(old, new)) == changed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select x.a as z from t x, t y", "select y.a as z from t x, t y"),
        ("select (a + b) * id as z from t", "select a + b * id as z from t"),
        ("select a - b as z from t", "select b - a as z from t"),
        ("select a::decimal(9, 2) as z from t", "select a::decimal(9, 3) as z from t"),
        ("select j ->> 'a' as z from n", "select j ->> 'A' as z from n"),
        ("select s.y.p as z from n", "select s.y.q as z from n"),
        ("select l[1] as z from n", "select l[2] as z from n"),
        ("select [x - y for x, y in l] as z from n", "select [y - x for x, y in l] as z from n"),
        ("select (select max(d) from v) as z", "select (select max(d) from v where id > 1) as z"),
        (
            "select lag(a) over w as z from t window w as (order by id)",
            "select lag(a) over w as z from t window w as (order by id desc)",
        ),
        ("select i as z from range(3) as r(i)", "select i as z from range(4) as r(i)"),
        ("select value as z from (unpivot t on a, b)", "select value as z from (unpivot t on a)"),
        ("select name as z from (unpivot t on a, b)", "select name as z from (unpivot t on a, id)"),
    ],
)
def test_a_subtle_change_to_a_formula_shows(before, after):
    assert "z" in differences(before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select a from t union all select a from u", "select a from t union select a from u"),
        ("select a from t order by b limit 1", "select a from t order by b desc limit 1"),
        ("select a from t order by b limit 1", "select a from t order by b limit 2"),
        ("select a from t left join v using (id)", "select a from v left join t using (id)"),
        ("select id from n", "select id from n, unnest(l)"),
        ("select id from n", "select id from (select id, unnest(l) from n)"),
        ("select a from t", "select a from t using sample 3"),
        ("select 1 as z from t", "select 1 as z from (select count(*) from t)"),
    ],
)
def test_a_subtle_change_to_the_rows_shows(before, after):
    assert "rows" in differences(before, after)
