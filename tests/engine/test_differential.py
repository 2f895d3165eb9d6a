"""The same projects under dbt-core and sitegen must give the same results and the same relations.

A case with `alternate` also runs with the two tools taking turns on one database.
"""

import shlex
import sys
from itertools import cycle
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.support import PROFILES, PROJECT_FILE, Project

SITEGEN = (sys.executable, "-m", "sitegen")
CASES = {
    path.stem: yaml.safe_load(path.read_text("utf-8"))
    for path in Path(__file__).parent.glob("differential/*.yml")
}
SCHEMAS = """
import json
from dbt.artifacts.schemas import catalog, freshness, manifest, run
kinds = manifest.WritableManifest, run.RunResultsArtifact, catalog.CatalogArtifact
print(json.dumps([kind.json_schema() for kind in (*kinds, freshness.FreshnessExecutionResultArtifact)]))
"""


def new_project(folder, case):
    return Project(folder).write({"dbt_project.yml": PROJECT_FILE, "profiles.yml": PROFILES} | case["files"])


def relations(project, clocked):
    """Of columns that hold the time of the run, only whether they are null is compared."""
    found = {}
    for schema, name, kind in project.rows(
        "select table_schema, table_name, table_type from information_schema.tables"
    ):
        columns = project.rows(f'select column_name, column_type from (describe "{schema}"."{name}")')
        is_clocked = set(clocked.get(name, ()))
        values = ", ".join(f'"{c}" is null' if c in is_clocked else f'"{c}"::varchar' for c, _ in columns)
        found[f"{schema}.{name}"] = (
            kind,
            columns,
            project.rows(f'select {values} from "{schema}"."{name}" order by all'),
        )
    comments = (
        "select table_name, column_name, comment from duckdb_columns() where comment <> '' order by all"
    )
    return found | {"comments": project.rows(comments)}


def observe(folder, case, tools):
    project, seen = new_project(folder, case), {}
    for number, (step, tool) in enumerate(zip(case["steps"], cycle(tools), strict=False), 1):
        project.write(step.get("files", {}))
        if "before" in step:
            project.rows(step["before"])
        done = project.run(*shlex.split(step["run"]), code=step.get("exit", 0), command=tool)
        results = project.artifact("run_results.json")["results"]
        seen[f"results of step {number}"] = {
            r["unique_id"]: (r["status"], r["failures"] if r["unique_id"].startswith("test.") else None)
            for r in results
        }
        assert seen[f"results of step {number}"], done.output
        seen |= {
            f"{name} after step {number}": facts
            for name, facts in relations(project, case.get("clocked", {})).items()
        }
    manifest = project.artifact("manifest.json")
    # dbt leaves the tests of a disabled model among its nodes, marked as disabled.
    off = {key for key, node in manifest["nodes"].items() if not node["config"]["enabled"]}
    return seen | {"parents": {k: sorted(v) for k, v in manifest["parent_map"].items() if k not in off}}


@pytest.mark.parametrize("name", sorted(CASES))
def test_same_as_dbt(name, tmp_path, dbt):
    case = CASES[name]
    expected = observe(tmp_path / "dbt", case, [dbt])
    turns = [[SITEGEN], [SITEGEN, dbt], [dbt, SITEGEN]] if case.get("alternate") else [[SITEGEN]]
    for number, tools in enumerate(turns):
        found = observe(tmp_path / str(number), case, tools)
        for key in sorted(expected.keys() | found.keys()):
            assert found.get(key) == expected.get(key), f"{key}, run by {tools}"


def test_selectors_choose_what_dbt_chooses(tmp_path, dbt):
    case = CASES["resources"]
    project = new_project(tmp_path, case)
    script = (
        "import json, shlex, sys; from dbt.cli.main import dbtRunner\n"
        "runner = dbtRunner(manifest=dbtRunner().invoke(['parse', '-q']).result)\n"
        "found = [runner.invoke(['ls', '-q', *shlex.split(flags)]).result for flags in sys.argv[1:]]\n"
        "open('chosen.json', 'w').write(json.dumps(found))"
    )
    project.run("-c", script, *case["selections"], command=[Path(dbt[0]).with_name("python")])
    expected = dict(
        zip(
            case["selections"],
            map(sorted, yaml.safe_load((tmp_path / "chosen.json").read_text())),
            strict=True,
        )
    )
    assert all(expected.values())
    assert {
        flags: sorted(project.run("ls", *shlex.split(flags)).stdout.split()) for flags in expected
    } == expected


def test_artifacts_fit_dbts_schemas_and_serve_as_its_state(tmp_path, dbt):
    project = new_project(tmp_path, CASES["resources"])
    project.run("docs", "generate", "--target-path", "ours")
    schemas = yaml.safe_load(project.run("-c", SCHEMAS, command=[Path(dbt[0]).with_name("python")]).stdout)
    for name, schema in zip(("manifest", "run_results", "catalog", "sources"), schemas, strict=True):
        jsonschema.validate(
            yaml.load((tmp_path / f"ours/{name}.json").read_bytes(), yaml.CSafeLoader), schema
        )

    modified = (
        "ls",
        "--quiet",
        "--select",
        "state:modified",
        "--resource-type",
        "model",
        "--output",
        "name",
        "--state",
    )
    project.write({"models/marts/people_v1.sql": "select 2 as id"})
    assert project.run(*modified, "ours", command=dbt).stdout.split() == ["people.v1"]
    assert (
        project.run("ls", "--select", "state:modified", "--state", "target", "--target-path", "ours").stdout
        == ""
    )
