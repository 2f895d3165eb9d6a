import json

import pytest

from sitegen.catalog.clock import Clock
from sitegen.catalog.doubts import Judge
from sitegen.errors import SitegenError
from sitegen.manifest.dbt_reader import read_artifacts, read_artifacts_with_notes, read_manifest
from sitegen.manifest.graph import Graph
from tests.gitsupport import contents
from tests.support import Project

ORDERS = "model.shop.orders"


def statuses(facts):
    """Those that are not in doubt."""
    judge = Judge(facts, Graph(facts.manifest).in_order(), Clock(facts.judged_at))
    nodes, results = facts.manifest.nodes, facts.results.items()
    return {nodes[key].name: result.status for key, result in results if not judge.doubt(nodes[key], result)}


def marked(facts, mark):
    return {
        facts.manifest.nodes[key].name for key, compiled in facts.compiled.items() if getattr(compiled, mark)
    }


def test_a_full_set(artifacts):
    facts, notes = read_artifacts_with_notes(artifacts.root)
    assert notes == []
    assert statuses(facts)["source_relationships_app_orders_id__id__source_app_empty_"] == "fail"
    assert [column.name for column in facts.tables["source.shop.app.orders"].columns] == [
        "id",
        "status",
        "loaded_at",
    ]
    assert facts.results["source.shop.app.orders"].freshness.age == pytest.approx(3 * 86400, abs=4000)
    assert facts.results["source.shop.app.empty"].freshness.age is None
    attached = {test.name[:14]: test.attached_node for test in facts.manifest.of_type("test", "unit_test")}
    assert attached["source_relatio"] == "source.shop.app.orders"
    assert attached["passes_through"] == "model.shop.by_parent"
    disabled = [node.name for node in read_manifest(artifacts.root / "manifest.json").disabled]
    assert sorted(disabled) == ["not_null_gone_a", "not_null_off_a", "off"]


@pytest.mark.parametrize("arguments", [{"which": "generate"}, {"which": "retry"}, {}])
def test_results_left_by_a_compile_mean_not_run(dbt_project, artifacts, arguments):
    artifacts.write({"run_results.json": (dbt_project.root / "after/generate/run_results.json").read_bytes()})
    artifacts.change("run_results.json", lambda content: content.update(args=arguments))
    facts, (note,) = read_artifacts_with_notes(artifacts.root)
    assert statuses(facts) == {"orders": "warn", "empty": "warn"}  # the sources' freshness
    assert "`dbt build`" in note


def test_tests_that_passed_on_no_rows_did_not_run(artifacts):
    artifacts.change("run_results.json", lambda content: content["args"].update(empty=True))
    passed = {name for name, status in statuses(read_artifacts(artifacts.root)).items() if status == "pass"}
    assert passed == {"passes_through"}  # a unit test reads no rows


def test_a_result_from_before_an_edit_no_longer_counts(artifacts):
    def edit(manifest):
        manifest["nodes"]["model.shop.by_var"]["compiled_code"] += ", 2 as b"
        manifest["sources"]["source.shop.app.empty"]["freshness"]["warn_after"]["count"] = 9

    before = statuses(read_artifacts(artifacts.root))
    after = statuses(read_artifacts(artifacts.change("manifest.json", edit).root))
    assert before.keys() - after.keys() == {"by_var", "unique_by_var_a", "empty"}


def test_notes_name_the_command_that_makes_what_is_missing(dbt_project, artifacts):
    uncompiled = (dbt_project.root / "after/freshness/manifest.json").read_bytes()
    artifacts.write({"manifest.json": uncompiled})
    assert "model.shop.by_var" in read_artifacts(artifacts.root).compiled  # from the build's results
    artifacts.write(
        dict.fromkeys(["catalog.json", "run_results.json", "sources.json", "partial_parse.msgpack"])
    )
    facts, notes = read_artifacts_with_notes(artifacts.root)
    assert (facts.tables, facts.compiled, ORDERS in facts.not_compiled) == (None, {}, True)
    for note, command in zip(
        notes,
        [
            "docs generate --target-path target-docs",
            "docs generate --no-compile",
            "build",
            "source freshness",
            "parse",
        ],
        strict=True,
    ):
        assert f"`dbt {command}`" in note


def test_values_are_followed_through_vars_macros_and_ephemeral_parents(dbt_project, artifacts):
    sure = {"by_var", "by_macro", "by_parent", "by_config", "not_null_orders_id"}
    sure |= {"by_alias", "by_context", "by_flag"}
    beside_project = read_artifacts(dbt_project.root / "target")
    assert (marked(beside_project, "read_environment"), marked(beside_project, "read_rows")) == (
        sure,
        {"by_query"},
    )
    nodes = beside_project.manifest.nodes
    assert nodes["model.shop.by_var"].environment_keys == [
        "columns.a.meta.team",
        "config.meta.team",
        "meta.team",
    ]
    assert nodes[ORDERS].environment_keys == ["columns.id.description", "description"]
    # With no dbt_project.yml to look in, any var may hold such a value.
    assert marked(read_artifacts(artifacts.root), "read_environment") == sure | {"orders"}


def test_the_site_needs_no_project_and_leaks_nothing(artifacts, tmp_path):
    elsewhere = Project(tmp_path / "elsewhere").write({"keep": ""})
    elsewhere.run("docs", "generate", "--from-artifacts", artifacts.root)
    assert elsewhere.artifact("lineage.json")["nodes"][ORDERS]["status"] == "traced"
    files = contents(elsewhere.root / "target/site")
    assert [path for path, content in files.items() if b"MARKER" in content] == []


def test_a_resource_type_from_a_later_dbt_still_opens(artifacts, tmp_path):
    def edit(manifest):
        added = {"unique_id": "check.shop.later", "resource_type": "check", "name": "later"}
        manifest["nodes"]["check.shop.later"] = manifest["nodes"][ORDERS] | added

    folder = artifacts.change("manifest.json", edit).root
    assert read_manifest(folder / "manifest.json").nodes["check.shop.later"].resource_type == "check"
    elsewhere = Project(tmp_path / "elsewhere").write({"keep": ""})
    assert "orders" in elsewhere.run("lineage", "orders.id", "--from-artifacts", folder).stdout
    elsewhere.run("docs", "generate", "--from-artifacts", folder)


def test_what_other_versions_and_systems_write(artifacts):
    def edit(manifest):
        del manifest["metadata"]["project_name"], manifest["unit_tests"]  # dbt 1.5
        manifest["metadata"]["generated_at"] = "2025-01-01T00:00:00.123456789Z"  # dbt 2
        source = manifest["sources"]["source.shop.app.orders"]
        source |= {"source_meta": {"owner": "Platform"}, "patch_path": "models/shop.yml", "config": None}
        node = manifest["nodes"][ORDERS]
        node |= {
            "patch_path": "shop://models\\shop.yml",
            "docs": {"show": False},
            "meta": {"most": float("inf")},
        }
        node["columns"]["id"] |= {"tags": None, "config": {"tags": ["pii"]}}

    facts = read_artifacts(artifacts.change("manifest.json", edit).root)
    source, node = facts.manifest.nodes["source.shop.app.orders"], facts.manifest.nodes[ORDERS]
    assert (facts.manifest.project_name, int(facts.generated_at)) == ("shop", 1735689600)
    assert (source.meta, source.properties_path, node.properties_path) == (
        {"owner": "Platform"},
        *["models/shop.yml"] * 2,
    )
    assert node.is_hidden and node.columns["id"].tags == ["pii"]


@pytest.mark.parametrize(
    ("rows", "size"), [("row_count", "bytes"), ("num_rows", "num_bytes"), ("rows", "size")]
)
def test_each_warehouses_statistics(artifacts, rows, size):
    stats = {rows: {"value": 935.0}, size: {"value": 2048}, "has_stats": {"value": True}}
    artifacts.change("catalog.json", lambda catalog: catalog["nodes"]["seed.shop.codes"].update(stats=stats))
    table = read_artifacts(artifacts.root).tables["seed.shop.codes"]
    assert (table.kind, table.row_count, table.size_bytes) == ("table", 935, 2048)


def _with_cycle(text):
    manifest = json.loads(text)
    manifest["nodes"][ORDERS]["depends_on"]["nodes"].append(ORDERS)
    return json.dumps(manifest)


BAD_FILES = [
    ("manifest.json", lambda text: None, "no manifest.json in this folder"),
    ("manifest.json", lambda text: "", "line 1: This is not valid JSON"),
    ("manifest.json", lambda text: text[:5000], "not valid JSON"),
    ("manifest.json", lambda text: "[" * 100_000, "not a manifest artifact"),
    (
        "manifest.json",
        lambda text: b'{"metadata": {"dbt_schema_version": "\xff"}}',
        "not a manifest artifact",
    ),
    ("manifest.json", lambda text: text.replace("manifest/v12", "manifest/v7"), "dbt 1.5 or later"),
    ("manifest.json", lambda text: text.replace("manifest/v12", "catalog/v1"), "its schema is"),
    (
        "manifest.json",
        lambda text: text.replace('"name": "orders"', '"name": []'),
        "is not as dbt writes a node",
    ),
    ("manifest.json", _with_cycle, "form a cycle"),
    ("catalog.json", lambda text: "{}", "again with `dbt docs generate`"),
    ("sources.json", lambda text: "<html>", "again with `dbt source freshness`"),
]


@pytest.mark.parametrize(("name", "damage", "expected"), BAD_FILES)
def test_bad_files_are_explained(artifacts, name, damage, expected):
    artifacts.write({name: damage((artifacts.root / name).read_text())})
    with pytest.raises(SitegenError, match=expected) as raised:
        read_artifacts(artifacts.root)
    assert name in str(raised.value)


@pytest.mark.parametrize(("flags", "is_trial"), [([], True), (["--build"], False)])
def test_our_own_artifacts_say_whether_they_are_from_a_trial(project, flags, is_trial):
    project.write({"models/a.sql": "select 1 as id"}).rows("create table kept as select 1")
    project.run("docs", "generate", *flags)
    facts = read_artifacts(project.root / "target")
    assert (facts.from_trial, [run.trial for run in facts.runs]) == (is_trial, [is_trial])
