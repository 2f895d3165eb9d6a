"""No key or file of dbt's is dropped silently: a release that adds one fails here until it has a verdict."""

import json
import re
from pathlib import Path

import pytest
import yaml

from sitegen.project.checks import unused
from tests.support import REPOSITORY, Project

VERDICTS = yaml.safe_load(Path(__file__).with_name("dbt_keys.yml").read_bytes())
ASK_DBT = """
import dataclasses, json
from dbt import constants
from dbt.artifacts import resources
from dbt.context.base import BaseContext
from dbt.contracts.project import Project, ProjectFlags
from dbt.jsonschemas.jsonschemas import project_schema, resources_schema

fields = lambda *kinds: [f.name for kind in kinds for f in dataclasses.fields(kind) if f.name[0] != "_"]
schema = resources_schema()
configs = [getattr(resources, f"{each}Config") for each in "Model Seed Snapshot Test Source Function".split()]
places = {"file": schema, **schema["definitions"]}
print(json.dumps({
    "project": [*project_schema()["properties"], *Project.json_schema()["properties"]],
    "flags": fields(ProjectFlags),
    "files": [value for name, value in vars(constants).items() if name.endswith("_FILE_NAME")],
    "configs": fields(*configs),
    "properties": {k: list(v.get("properties", ())) for k, v in places.items() if v is not True},
    "context": list(BaseContext._context_members_),
}))
"""


@pytest.fixture(scope="module")
def of_dbt(dbt, tmp_path_factory):
    python = [Path(dbt[0]).with_name("python")]
    return json.loads(Project(tmp_path_factory.mktemp("keys")).run("-c", ASK_DBT, command=python).stdout)


def keys(verdicts, *kinds):
    return {key for kind, text in verdicts.items() if kind in kinds or not kinds for key in text.split()}


def test_every_key_and_file_has_a_verdict(of_dbt):
    flags = keys(VERDICTS["flags"]) | unused.FLAGS.keys() | unused.INNER_FLAGS
    assert set(of_dbt["flags"]) == flags
    for place in ("project", "files", "configs"):
        assert set(of_dbt[place]) - keys(VERDICTS[place]) == set(), place
    for place, verdicts in VERDICTS["properties"].items():
        assert set(of_dbt["properties"][place]) == keys(verdicts), place
    assert {name for name in of_dbt["properties"] if name.endswith("Properties")} - set(
        VERDICTS["properties"]
    ) == {
        "VersionColumnProperties"  # a column's keys, or `include` and `exclude`
    }


def test_what_is_said_to_be_read_is_in_the_code():
    """What each does is tested elsewhere. This fails when the code stops reading one."""
    files = (
        path for path in (REPOSITORY / "sitegen").rglob("*.py") if path.stem not in ("unused", "spelling")
    )
    code = "".join(path.read_text("utf-8") for path in files)
    found = set(re.findall(r"""(?:"|config\.|flags\.)([\w.-]+?)(?=["\s,():])""", code))
    places = [
        *(VERDICTS[each] for each in ("project", "flags", "files", "configs")),
        *VERDICTS["properties"].values(),
    ]
    composed = re.compile(r"\w+-paths|target_(database|schema)")  # the code builds these names
    assert [
        key for place in places for key in keys(place, "read") - found if not composed.fullmatch(key)
    ] == []


def test_what_is_not_acted_on_is_named_every_time(project):
    settings = {
        "name": "shop",
        "profile": "shop",
        "query-comment": {"job-label": True},
        "osi-paths": ["open"],
    }
    settings["flags"] = {name: not same for name, same in unused.FLAGS.items()}
    settings["models"] = {"+concurrent_batches": True, "+on_configuration_change": "fail", "+sorted_by": "a"}
    project.write(
        {
            "dbt_project.yml": yaml.safe_dump(settings),
            "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, keep_open: true}}}",
            "vars.yml": "rate: 21",
            "catalogs.yml": "catalogs: []",
            "open/sales.json": "{}",
            "home/.dbt/user_settings.yml": "flags: {fail_fast: true}",
            "models/m.sql": "select 1",
            "models/other.sql.j2": "select 1",
            "models/g.yml": "groups: [{name: g, owner: {name: G}, config: {meta: {a: 1}}}]",
            "functions/f.sql": "1",
            "functions/f.yml": """
                functions:
                  - {name: f, returns: {data_type: int}, data_tests: [a], config: {grants: {execute: b}}}
            """,
        }
    )
    named = [*unused.FLAGS, *keys(VERDICTS["configs"], "warned"), *keys(VERDICTS["files"], "warned")]
    named += ["job-label", "open/sales.json", "sorted_by", "keep_open", "`rate`", "other.sql.j2"]
    named += ["g.yml, line 1", "`data_tests`", "`grants`"]
    for _ in ("parsed", "cached"):
        said = project.run("parse", "--warn-error", env={"HOME": str(project.root / "home")}).stderr
        assert [name for name in named if name not in said] == []


def test_yaml_sees_all_that_dbt_gives_every_template(of_dbt, project):
    names = set(of_dbt["context"]) - {"debug"}  # which only a developer's shell turns on
    meta = {name: f"{{{{ {name} is defined }}}}" for name in names}
    settings = {"name": "shop", "profile": "shop", "models": {"+meta": meta}}
    project.write({"dbt_project.yml": yaml.safe_dump(settings), "models/m.sql": "select 1"}).run("parse")
    assert project.artifact("manifest.json")["nodes"]["model.shop.m"]["meta"] == dict.fromkeys(names, True)
