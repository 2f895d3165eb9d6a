import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.catalog.privacy.masking import mask_literals

CASES = [
    ("duckdb", "select 'a''b', 12, 1.5e-3, .5, 0xFF, 1_000, true", "select '…', …, …, …, …, …, …"),
    (
        "duckdb",
        "select t1.c2, \"a 'b' 1\", 이름2, true_x, $1",
        "select t1.c2, \"a 'b' 1\", 이름2, true_x, $…",
    ),
    ("duckdb", "a -- it's\nb /* one /* two */ three\n*/ c", "a \nb  \n c"),
    ("duckdb", "$$it's$$, $x$ $$ $x$, e'a\\'b', 'c\\', d", "'…', '…', '…', '…', d"),
    ("duckdb", "'a -- b', c, 'two\nlines'", "'…', c, '…'\n"),
    ("duckdb", 'from "/srv/private/a.csv", "b.parquet"', 'from "…", "…"'),
    ("duckdb", "a = 'O'Brien' and b = 'O'Neil'\nand c", "a = '…'\n"),
    ("duckdb", "a = 'x ' y' and b", "a = '…'"),
    ("duckdb", "a /* never closed", "a  "),
    ("duckdb", "case when a then 'x'else'y'end", "case when a then '…'else'…'end"),
    ("snowflake", "'a\\'b', c // note", "'…', c "),
    ("bigquery", 'select "a", r"b", """c"d""", `p-1.d.t` # note', "select '…', r'…', '…', `p-1.d.t` "),
    ("databricks", 'select "a", 10L, 1.0BD', "select '…', …, …"),
    ("postgres", "a #> '{b}', U&'c', x'ff'", "a #> '…', U&'…', x'…'"),
]


@pytest.mark.parametrize(("adapter", "sql", "masked"), CASES)
def test_masking(adapter, sql, masked):
    assert mask_literals(sql, adapter) == masked


NOISE = st.text("'\"`\\$-/*#\n ae1", max_size=12)


@given(NOISE, NOISE, st.sampled_from(["duckdb", "postgres", "snowflake", "bigquery"]))
def test_no_value_in_a_string_or_comment_survives(before, after, adapter):
    value = f"{before}SECRET{after}"
    escaped = value.replace("'", "''")
    if adapter in ("snowflake", "bigquery"):
        escaped = value.replace("\\", "\\\\").replace("'", "\\'")
    sql = f"select '{escaped}' as a, b -- {value.replace(chr(10), ' ')}\nfrom t"
    masked = mask_literals(sql, adapter)
    assert "SECRET" not in masked
    assert masked.endswith("from t")


@given(st.text("'\"`\\$-/*#\n ae1", max_size=30), st.sampled_from(["duckdb", "snowflake", "bigquery"]))
def test_any_text_keeps_its_lines(sql, adapter):
    assert mask_literals(sql, adapter).count("\n") == sql.count("\n")
