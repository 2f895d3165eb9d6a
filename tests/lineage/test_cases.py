import pytest

from sitegen.lineage.edges import ColumnRef
from tests.lineage.support import CASES, labels_of, read_cases, traced

ALL = list(read_cases())


def cases(is_duckdb):
    chosen = [case for case in ALL if (case.group == "duckdb") == is_duckdb]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: f"{case.group}: {case.title}")


def test_every_case_is_read():
    assert len(ALL) == sum(path.read_text("utf-8").count("-- # ") for path in CASES.glob("*.sql"))


@cases(is_duckdb=True)
@pytest.mark.slow
def test_duckdb_agrees(case, oracle):
    result = oracle.run(case.sql)
    lineage = traced(case.sql, own_columns=list(result))
    assert labels_of(lineage) == case.labels, lineage.reason
    assert list(result) == case.columns
    assert not list(oracle.unexplained(case.sql, lineage, result))


@cases(is_duckdb=True)
def test_a_model_that_was_never_built_is_right_or_says_so(case):
    lineage = traced(case.sql)
    if lineage.status == "traced" and not any("(" in name for name in case.columns):
        assert labels_of(lineage) == case.labels
        assert list(lineage.columns) == case.columns
    else:
        assert lineage.status == "traced" or not lineage.all_columns or "not known" in lineage.reason


@cases(is_duckdb=True)
def test_the_same_inside_a_cte_a_subquery_and_a_union(case):
    for form in (
        "with wrapped as (\n{}\n), again as (select * from wrapped) select * from again",
        "select x.* from (\n{}\n) as x",
        "with wrapped as (\n{}\n) from wrapped union all by name from wrapped",
    ):
        lineage = traced(form.format(case.sql), own_columns=case.columns)
        is_unsure = "union" in form and "depend on the data" in (lineage.reason or "")
        assert labels_of(lineage) == case.labels | ({"(status)": "partial"} if is_unsure else {}), form


@cases(is_duckdb=False)
def test_other_dialects_and_unknown_tables(case):
    lineage = traced(case.sql, case.group)
    assert labels_of(lineage) == case.labels, lineage.reason
    assert list(lineage.columns) == case.columns


def test_the_oracle_notices_a_missing_edge(oracle):
    sql = "select a + b as total from t where id > 2"
    lineage = traced(sql)
    lineage.columns["total"].inputs.pop()
    lineage.indirect.clear()
    lineage.reads.remove(ColumnRef("model.shop.t", "id"))
    assert list(oracle.unexplained(sql, lineage, oracle.run(sql))) == [
        "dropping t.id matters, but it is not read",
        "changing t.id changes one of ['total']",
        "changing t.b changes one of ['total']",
    ]
