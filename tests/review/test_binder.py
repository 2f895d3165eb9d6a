"""What the cases of diff_cases.yml cannot show: other dialects, what binding may touch, and real builds."""

import json
import shutil

import pytest

from sitegen.lineage.validity import check_query
from sitegen.site.text.phrase_words import said
from tests.gitsupport import commit, contents
from tests.review.conftest import edit
from tests.review.test_diff import changes, compared


def reported(project, *args, **run):
    output = project.run("docs", "diff", "--format=json", "--base", *args, **run).stdout
    return json.loads(output)["changes"]


def changes_page(project):
    return (project.root / "target/site/changes.html").read_text()


@pytest.mark.parametrize(
    ("sql", "refusal"),
    [
        ("select a, b, sum(c) from t group by 1", 'column "b" on line 1 is neither grouped nor aggregated'),
        ("select a, sum(c) from t", '"a"'),
        ("select a + b from t group by a", '"b"'),
        ("with x as (select a, b from t group by a) select * from x", '"b"'),
        ("select a, sum(b) over () from t group by a", '"b"'),
        ("select a from t order by 2", "ORDER BY on line 1 has a position out of range"),
        ("select a from t group by 0", "GROUP BY"),
        ("select a, from t", "a comma comes before FROM"),
        ("select a from t where a > 0 and", "could not be parsed"),
        ("select t.a, upper(a), count(*) filter (where b > 1), 1 from t group by a", ""),
        ("select lower(a) as k, (lower(t.a)) || 'x', max(b) from t group by k", ""),
        (
            "select date_trunc('day', a), sum(sum(b)) over (order by date_trunc('day', a)) from t group by 1",
            "",
        ),
        ("select a, b, grouping(a), my_aggregate(c) from t group by rollup (a, b)", ""),
        ("select sum(a) as total, total * 2 from t", ""),
        ("select percentile_cont(0.5) within group (order by a) from t", ""),
        ("select a, (select max(c) + a from u) from t", ""),
        ("select a, max(b) over (partition by c) from t", ""),
        ("select *, 1 from t order by 9", ""),
    ],
)
def test_what_sqlglot_refuses(sql, refusal):
    found = said(check_query(sql, "postgres").refusal)
    assert refusal in found and bool(found) == bool(refusal)


def test_a_dialect_with_no_binder_rests_on_text(shop):
    profile = "shop: {target: dev, outputs: {dev: {type: snowflake, database: shop, schema: main}}}"
    commit(
        shop.write(
            {
                "profiles.yml": profile,
                "models/old.sql": "select ours(1) as a",
                "models/sized.sql": "select 1::int as a",
                "models/reader.sql": "select a from {{ ref('sized') }}",
            }
        ).root
    )
    edits = {
        "models/sized.sql": ["int", "decimal(9, 2)"],
        "models/revenue.sql": ["select customer_id,", "select customer_id, note,"],
        "models/top.sql": [", total", ", total, theirs(total) as near"],
        "models/stg_orders.sql": [" note,", " note, ours(note) as shout,"],
    }
    report = compared(edit(shop, edits))
    assert changes(report) == [
        "breaking sql_broken revenue",
        "safe column_added stg_orders.SHOUT",
        "unknown column_added top.NEAR",
        "unknown sql_changed top",
        "values column_retyped sized.A",
    ]
    assert {change.rests_on for change in report.changes} == {"text"}


def test_binding_reads_and_writes_no_file_and_no_database(shop):
    shop.run("build")
    shop.write({"secret.csv": "MARKER\n1\n"})
    models = {
        "reads": "select nope from read_csv('secret.csv')",
        "scans": "select nope from 'secret.csv'",
        "writes": "copy (select 1) to 'written.csv'",
        "nests": "with saved as (copy (select 1) to 'written.csv') select 1 as a",
        "attaches": "select 1 as a; attach 'written.duckdb'",
        "drops": "drop table main.raw_events",
    }
    before = contents(shop.write({f"models/{name}.sql": sql for name, sql in models.items()}).root)
    found = reported(shop, "HEAD")
    kept = {path: each for path, each in contents(shop.root).items() if path.parent.name != "sitegen-cache"}
    assert kept == {path: each for path, each in before.items() if path.parent.name != "sitegen-cache"}
    assert "MARKER" not in str(found)
    assert {change["name"] for change in found if change["severity"] != "safe"} == set(models)
    assert not [
        change
        for change in found
        if change["name"] in ("reads", "scans") and change["severity"] == "breaking"
    ]


def test_the_binders_words_hold_nothing_private(shop):
    hidden = "{{ config(docs={'show': false}) }} select 1 as marker_a, {'marker_b': 1} as parts"
    commit(shop.write({"models/hidden.sql": hidden}).root)
    models = {
        "models/named.sql": "select {{ env_var('NAME') }}, count(*) as n from {{ ref('top') }}",
        "models/called.sql": "select {{ env_var('NAME') }}(1) as n",
        "models/cut.sql": "select 1 as n where 1 '{{ var('word') }}'",
        "models/starred.sql": "select *, count(*) as n from {{ ref('hidden') }}",
        "models/summed.sql": "select sum(parts) as n from {{ ref('hidden') }}",
    }
    found = reported(shop.write(models), "HEAD", "--vars={word: marker_c}", env={"NAME": "marker_d"})
    assert [change["severity"] for change in found] == ["breaking"] * len(models)
    assert "marker" not in str(found).lower()


def test_the_changes_page_uses_what_the_same_command_built(shop):
    edits = {
        "models/stg_orders.sql": [" note,", " note, case when id = 1 then error('no') end as risky,"],
        "models/orders.sql": ["select", "{{ config(materialized='table') }} select"],
    }
    assert {change["severity"] for change in reported(edit(shop, edits), "HEAD")} == {"safe"}
    shop.run("docs", "generate", "--base", "HEAD", code=1)
    page = changes_page(shop)
    assert "failed to build" in page and "Rests on the data" in page
    assert "No warehouse was read" not in page and page.count(">Safe<") == 1  # the count of none


def test_a_source_column_that_vanished_since_the_base_site(shop, site_base):
    edit(shop, {"dbt_project.yml": [", 'view' as kind", ""]})
    shop.run("docs", "generate", "--base", site_base, code=1)
    page = changes_page(shop)
    assert "<code>kind</code> was removed" in page and "failed to build" not in page
    # `docs diff` opens no database, but knows what a later run saw.
    found = [(each["severity"], each["name"], each["column"]) for each in reported(shop, site_base)]
    assert ("breaking", "app.events", "kind") in found


def test_a_relative_state_goes_with_a_base(shop):
    shop.run("build")
    shutil.copytree(shop.root / "target", shop.root / "before")
    edit(shop, {"models/top.sql": [", total", ", total, most"]})
    shop.run("docs", "generate", "--base=HEAD", "--state=before", "--defer", "--select=state:modified")
    assert "<code>most</code> was added" in changes_page(shop)


def test_sql_that_holds_the_time_is_not_compared(shop):
    commit(shop.write({"models/clock.sql": "select '{{ modules.datetime.datetime.now() }}' as h"}).root)
    report = compared(shop)
    assert (report.changes, [node.name for node in report.not_compared]) == ([], ["clock"])
