"""What is unknown never reads as a pass, and trouble travels."""

import json

import pytest

from sitegen.catalog.column_types import types_disagree
from tests.pages.support import Site, generate

SHOP = {
    "models/base.sql": "{{ config(materialized='table') }} select 1 as id",
    "models/orders.sql": "select id from {{ ref('base') }}",
    "models/schema.yml": "models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]",
}


def outcome(site):
    return site.test("models/orders", "unique")["outcome"]


@pytest.mark.slow
def test_results_count_only_while_they_speak_for_what_is_there(project):
    project.write(SHOP)
    site = generate(project, "--no-build")
    assert outcome(site)["status"] == "not_run"
    assert "The data has not been checked" in site.text("index.html")
    assert "Not built" in site.text("models/orders.html")

    project.run("build")
    site = generate(project, "--no-build")
    assert outcome(site)["status"] == "pass"
    assert "Every check passed" in site.text("index.html")
    assert site.node("models/base")["health"]["status"] == "untested"

    project.run("run", "--select", "base")  # `orders` is a view of it
    site = generate(project, "--no-build")
    assert (outcome(site)["status"], outcome(site)["note"]) == (
        "outdated",
        "It passed before base was rebuilt.",
    )
    assert "1 check has no current result" in site.text("index.html")
    assert "1 test: It passed before base was rebuilt." in site.text("models/orders.html")

    project.run("test")
    project.write({"models/orders.sql": "select id from {{ ref('base') }}, range(2)"})
    site = generate(project, "--no-build")
    assert outcome(site)["status"] == site.node("models/orders")["build"]["status"] == "outdated"
    assert "is-pass" not in site.html("models/orders.html")


def test_an_edit_does_not_hide_a_failure_that_is_still_in_the_warehouse(project):
    project.write(SHOP | {"models/orders.sql": "select id from {{ ref('base') }}, range(2)"}).run("run")
    project.write(SHOP).run("test", code=1)
    assert outcome(generate(project, "--no-build"))["status"] == "fail"


def test_a_relation_that_was_dropped_is_not_shown_as_built(project):
    project.write(SHOP).run("build")
    project.rows("drop view orders")
    site = generate(project, "--no-build")
    assert site.node("models/orders")["health"]["status"] == "outdated"
    assert "1 check has no current result" in site.text("index.html")


def test_home_leads_with_the_trouble_that_reaches_furthest(library):
    text = library.text("index.html")
    assert "9 problems need attention, with 1 warning" in text
    order = [
        "Source is stale",
        "Affects 2 models, 1 analysis and 1 exposure",
        "Fines report",
        "Build failed",
        "state warns",
    ]
    assert sorted(order, key=text.index) == order


def test_trouble_travels_to_models_and_exposures(library):
    for name in ("models/fines", "exposures/fines_report"):
        causes = [
            (cause["node"].split(".")[-1], cause["kind"])
            for cause in library.node(name)["health"]["upstream"]
        ]
        assert causes == [("loans", "freshness"), ("stg_loans", "test"), ("stg_loans", "test")]
        assert 'href="../sources/desk.loans.html#freshness"' in library.html(f"{name}.html")
    assert library.node("models/stg_members")["health"]["upstream"] == []


def test_a_skipped_test_is_not_a_pass(library):
    assert library.test("models/after_broken", "not_null")["outcome"]["status"] == "skipped"
    assert "is-pass" not in library.html("models/after_broken.html")


def test_a_source_is_drawn_against_its_thresholds(library):
    text = library.text("sources/desk.loans.html")
    assert all(
        part in text
        for part in ("Stale", "days old when it was checked", "Warns after 1 day", "Fails after 7 days")
    )
    assert "Its freshness is not checked" in library.text("sources/desk.members.html")


def test_a_column_joins_the_warehouse_the_sql_and_the_yaml(library):
    total, member_id = library.column("models/fines", "total"), library.column("models/fines", "member_id")
    assert (total["type"], total["declared_type"], total["formula"]) == ("DOUBLE", "date", "sum(fine)")
    assert member_id["declared_type"] == ""
    assert library.test("models/fines", "not_null")["column"] == "member_id"
    assert library.column("models/fines", "waived")["missing"]
    assert library.column("models/stg_loans", "fine")["outputs"] == [
        {"node": "model.library.fines", "column": "total"}
    ]
    assert library.column("models/stg_loans", "state")["shapes"] == [["model.library.fines", "filter"]]
    assert library.column("models/tenant_members", "member_id")["description"] == "The number on the card."


def test_a_column_that_is_only_named_downstream_does_not_look_unused(project):
    child = "with c as (select id, note from {{ ref('base') }}) select id from c"
    site = generate(
        project.write({"models/base.sql": "select 1 as id, 2 as note", "models/child.sql": child})
    )
    assert "read by child" in site.text("models/base.html")


def test_coverage_ranks_gaps_by_reach_and_finds_wrong_documentation(library):
    text = library.text("coverage.html")
    undocumented = text[text.index("Models with no description") :]
    assert undocumented.index("stg_members") < undocumented.index("broken") < undocumented.index("misspelt")
    assert "fines waived models/marts/marts.yml" in text
    assert "date in YAML, DOUBLE in the warehouse" in text


def test_the_erd_has_tested_and_declared_keys(project):
    project.write(
        {
            "models/people.sql": "select 1 as id, 1 as boss_id",
            "models/pets.sql": "select 1 as owner_id, 1 as vet_id",
            "models/schema.yml": """
                models:
                  - name: people
                    columns:
                      - name: boss_id
                        data_tests: [relationships: {arguments: {to: "ref('people')", field: id}}]
                  - name: pets
                    constraints: [{type: foreign_key, columns: [vet_id], expression: "main.people (id)"}]
                    columns:
                      - name: owner_id
                        constraints: [{type: foreign_key, to: "ref('people')", to_columns: [ID]}]
            """,
        }
    )
    assert project.run("docs", "generate").stderr == ""  # Graphviz has no fonts to complain of
    text = Site(project.root / "target/site").text("erd.html")
    assert "people boss_id people id Passing" in text
    assert "pets owner_id people id Constraint" in text
    assert "pets vet_id people id Constraint" in text


@pytest.mark.parametrize(
    ("declared", "actual", "disagree"),
    [
        ("int", "BIGINT", False),
        ("integer", "NUMBER(38,0)", False),
        ("string", "character varying(256)", False),
        ("timestamp", "TIMESTAMP_NTZ", False),
        ("array<int64>", "INTEGER[]", False),
        ("geography", "VARCHAR", False),
        ("integer", "VARCHAR", True),
        ("integer", "INTEGER[]", True),
        ("date", "TIMESTAMP WITH TIME ZONE", True),
        ("numeric(10, 2)", "DOUBLE", True),
    ],
)
def test_types_disagree_only_in_kind(declared, actual, disagree):
    assert types_disagree(declared, actual) is disagree


@pytest.mark.parametrize(("flags", "is_trial"), [([], True), (["--build"], False)])
def test_pages_say_when_results_come_from_a_trial(project, flags, is_trial):
    project.write(SHOP).run("build")
    site = generate(project, *flags)
    assert ("The database itself was not changed." in site.text("index.html")) == is_trial
    for page in ("models/orders.html", "tests.html", "problems.html", "runs.html"):
        # Of the two runs, only the later can be a trial.
        assert site.text(page).count("on a copy of the database") == is_trial, page
    assert site.node("models/orders")["from_trial"] is is_trial
    assert site.broken_links() == []


def test_a_resource_type_from_a_later_dbt_is_left_out(project):
    project.write(SHOP).run("build")
    manifest = project.artifact("manifest.json")
    nodes = manifest["nodes"]
    nodes["check.shop.later"] = nodes["model.shop.base"] | {
        "unique_id": "check.shop.later",
        "resource_type": "check",
        "name": "later",
    }
    nodes["model.shop.orders"]["depends_on"]["nodes"].append("check.shop.later")
    project.write({"theirs/manifest.json": json.dumps(manifest).encode()})
    site = generate(project, "--from-artifacts", "theirs", "--output", "target/site")
    assert site.node("models/orders")["parents"] == ["model.shop.base"]
    assert site.broken_links() == []
