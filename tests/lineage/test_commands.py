import json
import re

import pygraphviz
import pytest

from tests.support import PROFILES, PROJECT_FILE, Project

ODD = '<b>"x"]\\N & `y`'
FILES = {
    "dbt_project.yml": PROJECT_FILE,
    "profiles.yml": PROFILES,
    "seeds/payments.csv": "id,cents,status,가격.원\n1,100,paid,5\n",
    "models/stg.sql": """\
        select id, cents / 100 as amount, cents * "가격.원" as won, status
        from {{ ref('payments') }}""",
    "models/totals.sql": """\
        with paid as (select * from {{ ref('stg') }} where status = 'paid')
        select id,
            sum(amount + won) as total
        from paid group by id""",
    "models/big.sql": "select id from {{ ref('totals') }} where total > 1",
    "models/counted.sql": "select count(*) as n from {{ ref('big') }}",
    "models/keyed.sql": "select status || '{{ env_var(\"SALT\") }}' as salted from {{ ref('stg') }}",
    "models/odd.sql": "select id || '\x1b[2J' as \"" + ODD.replace('"', '""') + "\" from {{ ref('stg') }}",
    "tests/no_debts.sql": "select * from {{ ref('stg') }} where amount < 0",
    "tests/no_voids.sql": "select * from {{ ref('stg') }} where status = 'void'",
    "models/schema.yml": """
        models:
          - name: totals
            config: {meta: {owner: Billing}}
            columns: [{name: total, data_tests: [not_null]}, {name: id, data_tests: [unique]}]
        exposures:
          - name: board
            type: dashboard
            owner: {name: Finance, email: finance@example.com}
            depends_on: [ref('counted')]
    """,
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop")).write(FILES)

    def run(*args, **kwargs):
        return project.run(*args, env={"SALT": "PEPPER"}, **kwargs)

    run("docs", "generate")
    return run


def test_lineage_is_a_tree_with_formulas(run):
    assert run("lineage", "totals.TOTAL").stdout.splitlines() == [
        "totals.total = sum(amount + won)  aggregate, line 3",
        "├─ stg.amount = cents / 100  transform, line 1",
        "│  └─ payments.cents  seed",
        '└─ stg.won = cents * "가격.원"  transform, line 1',
        "   ├─ payments.cents  seed",
        "   └─ payments.가격.원  seed",
        "",
        "Rows",
        "  totals filters on stg.status",
        "  totals groups by stg.id",
        "",
        "Conditions",
        "  totals where status = 'paid'  line 1",
    ]


def test_impact_lists_all_that_is_touched(run):
    assert run("impact", "stg.amount").stdout.splitlines() == [
        "A change to stg.amount touches 1 column, 3 nodes, 2 tests, 1 exposure.",
        "",
        "Columns computed from it",
        "  totals.total = sum(amount + won)  aggregate, line 3",
        "",
        "Rows chosen by it",
        "  big filters on totals.total",
        "",
        "Below those",
        "  counted  via big",
        "",
        "Tests",
        "  no_debts",
        "  not_null_totals_total",
        "",
        "Exposures",
        "  board  Finance",
        "",
        "Owners",
        "  Billing  totals",
        "  Finance <finance@example.com>  board",
    ]


def test_json_is_the_same_from_artifacts(run):
    report = json.loads(run("impact", "payments.가격.원", "--format", "json").stdout)
    assert [(column["node"], column["column"]) for column in report["columns"]] == [
        ("model.shop.stg", "won"),
        ("model.shop.totals", "total"),
    ]
    assert report["exposures"] == [{"node": "exposure.shop.board", "via": ["model.shop.counted"]}]
    again = run("impact", "payments.가격.원", "--format", "json", "--from-artifacts", "target")
    assert json.loads(again.stdout) == report


def test_a_project_that_was_never_built_is_traced_from_its_seeds_files(project):
    project.write(
        {"seeds/people.csv": "id,name\n1,a\n", "models/copy.sql": "select * from {{ ref('people') }}"}
    )
    assert project.run("lineage", "copy.name").stdout == "copy.name  passthrough\n└─ people.name  seed\n"
    assert not (project.root / "db.duckdb").exists()


def test_without_a_column_the_whole_model_is_meant(run):
    assert "big.id  passthrough\n└─ totals.id" in run("lineage", "big").stdout
    assert "touches 1 node, 1 exposure." in run("impact", "big").stdout
    assert run("impact", "keyed.salted").stdout == "Nothing in the project depends on keyed.salted.\n"


def test_names_stay_text_in_diagrams_and_terminals(run):
    graph = pygraphviz.AGraph(string=run("impact", "stg.id", "--format", "dot").stdout)
    assert "&lt;b&gt;&quot;x&quot;]\\N &amp; `y`" in graph.draw(format="svg", prog="dot").decode()
    mermaid = run("lineage", f"odd.{ODD}", "--format", "mermaid").stdout
    assert '["#60;b#62;#34;x#34;#93;#92;N #38; #96;y#96;"]' in mermaid
    assert re.search(r'n1 -->\|"id #124;#124; .*"\| n0', mermaid)
    assert "id || ' [2J'" in run("lineage", "odd").stdout


def test_openlineage(run):
    output = run("lineage", "--format", "openlineage", "--namespace", "duckdb://shop").stdout
    datasets = {event["dataset"]["name"]: event["dataset"] for event in json.loads(output)}
    facet = datasets["db.main.totals"]["facets"]["columnLineage"]
    stg = {"namespace": "duckdb://shop", "name": "db.main.stg"}
    direct = {"type": "DIRECT", "subtype": "AGGREGATION", "description": "sum(amount + won)"}
    assert facet["fields"]["total"]["inputFields"] == [
        stg | {"field": name, "transformations": [direct]} for name in ("amount", "won")
    ]
    assert facet["dataset"] == [
        stg | {"field": name, "transformations": [{"type": "INDIRECT", "subtype": subtype}]}
        for name, subtype in (("id", "GROUP_BY"), ("status", "FILTER"))
    ]
    assert len(datasets) == 6
    assert "PEPPER" not in output


def test_openlineage_goes_through_ephemeral_models(tmp_path):
    ephemeral = "{{ config(materialized='ephemeral') }}"
    project = Project(tmp_path).write(
        {
            **{name: FILES[name] for name in ("dbt_project.yml", "profiles.yml", "seeds/payments.csv")},
            "models/paid.sql": ephemeral
            + "select id, cents from {{ ref('payments') }} where status = 'paid'",
            "models/sums.sql": ephemeral
            + "select id as k, sum(cents) as n from {{ ref('paid') }} group by 1",
            "models/top.sql": "select k, n from {{ ref('sums') }} where n > 1",
        }
    )
    output = project.run("lineage", "--format", "openlineage").stdout
    assert "main.paid" not in output
    assert "main.sums" not in output
    (facet,) = (
        e["dataset"]["facets"]["columnLineage"] for e in json.loads(output) if "top" in e["dataset"]["name"]
    )

    def inputs(fields):
        return {
            (each["name"], each["field"], how["subtype"])
            for each in fields
            for how in each["transformations"]
        }

    seed = "db.main.payments"
    assert inputs(facet["fields"]["k"]["inputFields"]) == {(seed, "id", "IDENTITY")}
    assert inputs(facet["fields"]["n"]["inputFields"]) == {(seed, "cents", "AGGREGATION")}
    assert inputs(facet["dataset"]) == {
        (seed, "cents", "FILTER"),
        (seed, "status", "FILTER"),
        (seed, "id", "GROUP_BY"),
    }


def test_a_value_from_the_environment_is_masked(run):
    assert run("lineage", "keyed.salted").stdout.startswith("keyed.salted = status || '…'")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (
            ["lineage", "total.total"],
            "No model, seed, snapshot or source is called 'total'.\nDid you mean 'totals'?",
        ),
        (["impact", "stg.amont"], "stg has no column 'amont'.\nDid you mean 'amount'?"),
        (["lineage"], "Name a column"),
        (["lineage", "stg.id", "--format", "openlineage"], "Leave out the column."),
    ],
)
def test_mistakes_are_explained(run, args, message):
    assert message in run(*args, code=2).stderr


def test_openlineage_masks_the_names_that_the_site_masks(project):
    project.write({"models/a.sql": "select {{ env_var('COLUMN') }} as id from raw.{{ env_var('TABLE') }}"})
    private = {"COLUMN": "hunter", "TABLE": "gatherer"}
    output = project.run("lineage", "--format", "openlineage", env=private).stdout
    [source] = json.loads(output)[0]["dataset"]["facets"]["columnLineage"]["fields"]["id"]["inputFields"]
    assert (source["name"], source["field"]) == ("raw.…", "…")
    assert not any(word in output for word in private.values())
