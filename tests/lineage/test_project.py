"""Tracing across nodes: what is built and what is not, and what is said when something is not known."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from sitegen.lineage.project import trace_each, trace_project, trace_tests
from sitegen.lineage.request import Request
from sitegen.site.text.phrase_words import said
from tests.lineage.facts import Shop, column
from tests.lineage.support import label, labels_of
from tests.support import Project

TRUTH = Path(__file__).parent / "truth"


@pytest.fixture
def shop():
    shop = Shop()
    shop.add("seed", "orders", built="id amount status")
    return shop


def lineage_of(shop, name):
    return trace_project(shop.facts)[shop.ids[name]]


def labels(shop, name):
    return labels_of(lineage_of(shop, name))


@pytest.mark.parametrize("is_built", [True, False], ids=["built", "only seeded"])
def test_the_truth_set(tmp_path, is_built):
    project = Project(shutil.copytree(TRUTH, tmp_path / "truth"))
    project.run("build" if is_built else "seed")
    project.run("docs", "generate", "--no-build")
    nodes = {key.rpartition(".")[2]: node for key, node in project.artifact("lineage.json")["nodes"].items()}
    expected = json.loads((TRUTH / "expected.json").read_bytes())

    def names(edges):
        return {f"{edge['node'].rpartition('.')[2]}.{edge['column']}".lower() for edge in edges}

    for name, truth in expected.items():
        columns = {key.lower(): names(column["inputs"]) for key, column in nodes[name]["columns"].items()}
        if name == "customer_history":
            columns = {key: inputs for key, inputs in columns.items() if not key.startswith("dbt_")}
        assert nodes[name]["status"] == "traced", (name, nodes[name]["reason"])
        assert columns == {key: set(inputs) for key, inputs in truth["columns"].items()}, name
        assert names(nodes[name]["indirect"]) == set(truth["indirect"]), name
    assert len(expected) == 64


def test_columns_and_struct_fields_are_inferred_down_a_chain_that_was_never_built(shop):
    shop.model("packed", "select id, [{'net': amount, 'state': status}] as lines from @orders")
    shop.model("passed", "select * from @packed")
    shop.model("spread", "select id, unnest(lines, recursive := true) from @passed")
    assert labels(shop, "spread") == {"id": "passed.id", "net": "passed.lines", "state": "passed.lines"}


def test_a_built_project_is_one_batch_of_requests_that_survive_encoding(shop):
    shop.model("first", "select id from @orders", built="id")
    shop.model("second", "select id from @first", built="id")
    batches = []

    def through_bytes(requests):
        batches.append(len(requests))
        return trace_each(msgspec.msgpack.decode(msgspec.msgpack.encode(requests), type=list[Request]))

    assert trace_project(shop.facts, through_bytes) == trace_project(shop.facts)
    assert batches == [2]


def test_requests_impact_and_masking_do_not_load_the_parser():
    modules = "lineage.project catalog.privacy.masking catalog.impact catalog.inheritance".replace(
        " ", ", sitegen."
    )
    code = f"import sys, sitegen.{modules}; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_relation_that_differs_from_its_sql_is_partial(shop):
    shop.model("stale", "select id, amount as net from @orders", built="id amount")
    lineage = lineage_of(shop, "stale")
    assert lineage.status == "partial"
    assert "does not give (amount) and lacks 1" in said(lineage.reason)
    assert list(lineage.columns) == ["id", "net"]


def test_a_relation_in_another_order_is_not(shop):
    shop.model("old", "select status, id from @orders", built="ID status")
    assert labels(shop, "old") == {"ID": "orders.id", "status": "orders.status"}


def test_a_star_over_an_unknown_parent_takes_the_columns_of_the_relation(shop):
    shop.add("source", "raw")
    shop.model("copy", "select *, 1 as one from @raw", built="x y one")
    assert labels(shop, "copy") == {"x": "raw.x", "y": "raw.y", "one": ""}


def test_what_cannot_be_traced_says_why_and_stops_nothing(shop):
    shop.model("snake", "def model(): ...", language="python", parents=["orders"], built="score")
    shop.model("broken", "select 'SECRET' from from (", parents=["orders"])
    shop.facts.not_compiled[shop.model("failed", "")] = "Cannot read SECRET"
    shop.facts.compiled[shop.model("guess", "select null as id")].guessed = "SECRET is missing"
    shop.model("odd", "select SECRET, 'SECRET' from @orders")
    shop.model("child", "select score, x from @snake, @broken")
    lineage = {key.rpartition(".")[2]: node for key, node in trace_project(shop.facts).items()}
    assert {name: node.status for name, node in lineage.items()} == {
        **dict.fromkeys(["snake", "broken", "failed"], "untraced"),
        **dict.fromkeys(["guess", "odd"], "partial"),
        "child": "traced",
    }
    assert all("SECRET" not in node.reason for name, node in lineage.items() if name != "child")
    assert lineage["snake"].columns == {}
    assert labels_of(lineage["child"]) == {"score": "snake.score", "x": "broken.x"}


def test_an_ephemeral_model_is_a_node_of_its_own(shop):
    body = "select id, amount * 2 as twice from @orders where status = 1"
    shop.model("inner", body, alias="short", config={"materialized": "ephemeral"})
    shop.model("outer", f"with @inner as ({body.replace('@', 'db.main.')}) select * from @inner")
    assert labels(shop, "outer") == {"id": "inner.id", "twice": "inner.twice"}


def test_an_ephemeral_grandparent_is_not_read(shop):
    ephemeral = {"materialized": "ephemeral"}
    shop.model("first", "select id from @orders", config=ephemeral)
    shop.model("second", "select id from @first", config=ephemeral)
    inlined = "__dbt__cte__first as (select id from db.main.orders), @second as (from __dbt__cte__first)"
    shop.model("third", f"with {inlined} select id from @second")
    assert labels(shop, "third") == {"id": "second.id"}
    assert lineage_of(shop, "third").tables == [shop.ids["second"]]


def test_a_star_over_an_unknown_parent_shows_what_is_documented_but_stays_partial(shop):
    shop.add("source", "raw", columns=[column("x"), column("y"), column("z")])
    shop.model("copy", "select * exclude (y) replace (z + x as z) from @raw")
    assert labels(shop, "copy") == {
        "x": "raw.x",
        "z": "raw.x raw.z",
        "(reads)": "raw.y",
        "(status)": "partial",
    }
    assert not lineage_of(shop, "copy").all_columns


@pytest.mark.parametrize("built", [None, "id peak"])
def test_both_renders_of_an_incremental_model_count(shop, built):
    node_id = shop.model("peaks", "select id, amount as peak from @orders", built=built)
    compiled = shop.facts.compiled[node_id]
    compiled.other_sql = """
        select id, greatest(amount, (select max(peak) from db.main.peaks)) as peak from db.main.orders
        where status > (select max(id) from db.main.peaks)
    """
    first = lineage_of(shop, "peaks")
    assert labels_of(first) == {"id": "orders.id", "peak": "orders.amount", "(filter)": "orders.status"}
    assert first.tables == [shop.ids["orders"]]
    compiled.sql, compiled.other_sql = compiled.other_sql, compiled.sql
    second = lineage_of(shop, "peaks")
    assert second.fingerprints == first.fingerprints
    assert second.columns["peak"].fingerprint == first.columns["peak"].fingerprint


@pytest.mark.parametrize(("named", "status"), [("status", "partial"), ("id", "traced")])
def test_one_render_is_enough_unless_the_other_names_another_column(shop, named, status):
    code = f"select id from x {{% if is_incremental() %}} where {named} > 0 {{% endif %}}"
    shop.model("late", "select id from @orders", raw_code=code, config={"materialized": "incremental"})
    assert lineage_of(shop, "late").status == status


def test_a_snapshot_adds_columns_from_its_key_and_time(shop):
    config = {"materialized": "snapshot", "unique_key": ["id"], "updated_at": "seen"}
    config["snapshot_meta_column_names"] = {"dbt_valid_to": "until"}
    shop.add("snapshot", "history", "select id, status as seen, amount from @orders", config=config)
    lineage = lineage_of(shop, "history")
    assert labels_of(lineage)["dbt_scd_id"] == "orders.id orders.status"
    assert list(lineage.columns)[3:] == ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "until"]
    assert list(map(label, lineage.reshapes)) == ["orders.id", "orders.status"]


def test_a_table_named_without_ref_is_the_node_that_it_is_or_an_outside_one(shop):
    shop.add("seed", "rates", built="rate", schema="finance", alias="Exchange Rates")
    shop.model("loose", 'select amount, rate, l.id from orders, finance."exchange rates", legacy.orders as l')
    lineage = lineage_of(shop, "loose")
    assert [column.inputs[0].node for column in lineage.columns.values()] == [
        "seed.shop.orders",
        "seed.shop.rates",
        "outside.legacy.orders",
    ]
    assert lineage.tables == ["outside.legacy.orders", "seed.shop.orders", "seed.shop.rates"]


@pytest.mark.parametrize("location", ["read_csv('data/a.csv', header = true)", "'data/a.parquet'"])
def test_an_external_source_is_found_by_its_location(shop, location):
    shop.add("source", "files", relation_name=location)
    shop.model("loaded", f"select x from {location}", parents=["files"])
    assert lineage_of(shop, "loaded").tables == ["source.shop.files"]


def test_bigquery_lists_nested_fields_as_columns():
    shop = Shop("bigquery")
    shop.add("source", "events", built={"geo": "STRUCT<`city` STRING>", "geo.city": "STRING"})
    shop.model("copy", "select * from @events", built={"geo": "STRUCT<`city` STRING>", "geo.city": "STRING"})
    assert labels(shop, "copy") == {"geo": "events.geo"}


def test_a_test_is_traced_on_demand_and_reads_only_what_it_names(shop):
    test_id = shop.add("test", "positive", "select * rename (status as state) from @orders where amount < 0")
    assert test_id not in trace_project(shop.facts)
    lineage = trace_tests(shop.facts, {}, [test_id])[test_id]
    assert list(map(label, lineage.reads)) == ["orders.amount", "orders.status"]
    assert list(map(label, lineage.columns["state"].inputs)) == ["orders.status"]
