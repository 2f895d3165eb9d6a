"""The conditions that choose a model's rows."""

import pytest

from tests.lineage.support import label, traced

# Each condition is written as `clause: text`, then `[its only columns]`, then `?` if on some rows only.
CASES = [
    ("select a from t where b != 1 and id is not null", ["where: b != 1", "where: id is not null"]),
    ("select a from t where 1 = 1 and true and b > 1 order by a", ["where: b > 1"]),
    ("select a from t where 1 = 0", ["where: 1 = 0"]),
    ("select a from t where a = b", ["where: a = b"]),
    ("select a from t where t.a = b", ["where: a = b"]),
    ("select a from t where t.a = T.b", ["where: a = b"]),
    ("select a from t where a > 1 and b > 1 or id = 2 limit 3", ["where: a > 1 and b > 1 or id = 2"]),
    (
        "select a from t where a between 1 and 2 and case when a > 1 and b > 1 then true end",
        ["where: a between 1 and 2", "where: case when a > 1 and b > 1 then true end"],
    ),
    ("select a from t where not (t.a = 1 -- why\n or b = 2)", ["where: not (a = 1 or b = 2)"]),
    ("with x as (select a + b as z from t) from x where z * 2 > 1", ["where: (a + b) * 2 > 1"]),
    ("with x as (from t where a > 1), unused as (from u where c > 1) from x", ["where: a > 1"]),
    ("from (select 1 as n union all select 2) where n < 2", ["where: n < 2"]),
    ("select a from t group by a having count(*) > 1", ["having: count(*) > 1"]),
    (
        "select a, row_number() over (order by b) as n from t qualify n = 1",
        ["qualify: row_number() over (order by b) = 1"],
    ),
    ("select b from t join u on t.id = u.id and u.c > 1 left join v using (id)", ["join: c > 1"]),
    ("select b from t, u where t.id = u.id", []),
    ("select b, c from t left join u on t.id = u.id and u.a > 1", ["join: a > 1 [c]"]),
    (
        "select b, c + 1 as z from (from t where b > 1) left join (from u where c > 2) using (id)",
        ["where: b > 1", "where: c > 2 [z]"],
    ),
    (
        "select b, c from (from t where b > 1) right join (from u where c > 2) using (id)",
        ["where: b > 1 [b]", "where: c > 2"],
    ),
    (
        "select b, c from (from t where b > 1) full join (from u where c > 2) using (id)",
        ["where: b > 1 [b]", "where: c > 2 [c]"],
    ),
    ("select b from t left join (from u where c > 2) using (id)", []),
    ("select b from t anti join (from u where c > 2) using (id)", []),
    ("select b, (select max(c) from u where u.id = t.id and c < 9) as m from t", ["where: c < 9 [m]"]),
    (
        "select b from t where not exists (select 1 from u where c = b)",
        ["where: not exists (select 1 from u where c = b)"],
    ),
    ("select a from t where b > 1 union all select a from u", ["where: b > 1 ?"]),
    ("with x as (from t where b > 1) select a from x union all select b from x", ["where: b > 1"]),
    ("select a from t where b > 1 except select a from u where c > 1 order by 1", ["where: b > 1"]),
    ("from (from p where y > 1) pivot (sum(x) for k in ('a'))", ["where: y > 1"]),
]


def described(lineage):
    return [
        f"{each.clause}: {each.expression}"
        + (f" [{' '.join(each.columns)}]" if each.columns else "")
        + " ?" * each.some_rows
        for each in lineage.conditions
    ]


@pytest.mark.parametrize(("sql", "expected"), CASES)
def test_conditions(sql, expected):
    assert described(traced(sql)) == expected


def test_a_condition_has_its_line_and_the_parent_columns_that_it_reads():
    (condition,) = traced("with x as (select a + b as z from t)\nselect 1 from x\nwhere z > 1").conditions
    assert (condition.line, list(map(label, condition.inputs))) == (3, ["t.a", "t.b"])


def test_a_condition_of_one_incremental_form_is_on_some_rows():
    lineage = traced("select a from t where b > 1", other_sql="select a from t\nwhere b > 1 and id > 5")
    assert described(lineage) == ["where: b > 1", "where: id > 5 ?"]
    assert [each.line for each in lineage.conditions] == [1, None]


def test_a_long_condition_is_cut_between_tokens():
    values = ", ".join(f"'value {number}'" for number in range(500))
    (condition,) = traced(f"select g from p where k in ({values}) or x > 1").conditions
    assert condition.expression.endswith("'value 38' …")
    assert list(map(label, condition.inputs)) == ["p.k", "p.x"]
