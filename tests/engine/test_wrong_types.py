"""Whatever is put in the place of a setting, the answer is a result or an explained error."""

import copy
import random
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

import sitegen
from sitegen.errors import SitegenError
from sitegen.pipeline.options import Options

pytestmark = pytest.mark.slow

VALUES = [None, True, 3, -1.5, "x y", "", [], [1], [[1]], [{"a": 1}], {"a": 1}, {1: [None]}, {"a": {"b": 1}}]
RESOURCES = yaml.safe_load((Path(__file__).parent / "differential/resources.yml").read_text("utf-8"))["files"]
TARGET = dict.fromkeys(("schema", "database", "threads", "attach", "settings", "config_options", "secrets"))
PROFILES = {"shop": {"target": "dev", "outputs": {"dev": TARGET | {"type": "duckdb"}}}}
BUILT_FILES = {
    "seeds/s.csv": "a\n1",
    "models/merged.sql": "select 1 as id",
    "models/filed.sql": "select 1 as id",
    "tests/t.sql": "select 1",
    "snapshots/h.sql": "{% snapshot h %}select 1 as id{% endsnapshot %}",
}
BUILT = yaml.safe_load("""
name: shop
profile: shop
flags: {warn_error_options: {}}
on-run-start: create table merged as select 1 as id
seeds: {+column_types: {}, +delimiter: ",", +grants: {}, +materialized: seed}
data_tests: {+severity: warn, +limit: 1, +fail_calc: count(*), +group: null}
snapshots: {+strategy: check, +check_cols: all, +unique_key: id, +hard_deletes: ignore}
models:
  shop:
    filed: {+materialized: external, +location: f.parquet, +options: {}, +parquet_read_options: {}}
    merged:
      +materialized: incremental
      +incremental_strategy: merge
      +unique_key: id
      +indexes: []
      +merge_clauses: {when_matched: [{action: update, update: {set_expressions: {}}}]}
""")


def places(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def replaced(document, path, value):
    document = holder = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return document


@pytest.mark.parametrize(
    ("command", "files", "count"),
    [
        (sitegen.parse, RESOURCES, 250),
        (sitegen.build, BUILT_FILES | {"dbt_project.yml": yaml.dump(BUILT)}, 60),
    ],
    ids=["parse", "build"],
)
def test_a_wrong_type_is_never_a_crash(project, monkeypatch, command, files, count):
    files = files | {"profiles.yml": yaml.dump(PROFILES)}
    monkeypatch.chdir(project.write(files).root)
    command(Options())
    documents = {name: yaml.safe_load(text) for name, text in files.items() if name.endswith(".yml")}
    edits = [
        (name, path, value) for name in documents for path in places(documents[name]) for value in VALUES
    ]
    for name, path, value in random.Random(0).sample(edits, count):
        print(name, path, value)
        project.write({name: yaml.dump(replaced(documents[name], path, value))})
        with suppress(SitegenError):
            command(Options())
        project.write({name: files[name]})
