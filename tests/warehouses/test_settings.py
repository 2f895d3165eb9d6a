"""Each setting of a dbt adapter is honoured, refused, or documented as having no effect."""

import re
from pathlib import Path
from unittest import mock

import psycopg
import pytest
import yaml

from sitegen.errors import SitegenError
from sitegen.warehouse.connection import Access
from sitegen.warehouse.registry import ENGINES, warehouse_class
from tests.support import PROFILES, REPOSITORY
from tests.warehouses import dbt_adapters, targets
from tests.warehouses.setting_effects import EXAMPLES, configs_without_effect, handed_to_client

SETTINGS = yaml.safe_load(Path(__file__).with_name("settings.yml").read_bytes())
TARGETS = {
    "duckdb": {},
    "postgres": targets.postgres_target(9),
    "snowflake": targets.snowflake_target(9),
    "bigquery": targets.bigquery_target(9),
    "trino": targets.trino_target(9),
}
each_engine = pytest.mark.parametrize("engine", ENGINES)


def listed(engine, verdict, kinds=("profile", "configs")):
    return [name for kind in kinds for name in SETTINGS[engine][kind].get(verdict, "").split()]


def warehouse(engine, **fields):
    return warehouse_class(engine)(TARGETS[engine] | {"schema": "s"} | fields, Path(), {}, {})


@each_engine
def test_every_setting_of_the_dbt_adapter_has_one_verdict(engine):
    known = {"profile": dbt_adapters.profile_fields(engine), "configs": dbt_adapters.model_configs(engine)}
    for kind, names in known.items():
        assert sorted(" ".join(SETTINGS[engine][kind].values()).split()) == sorted(names)


@each_engine
def test_what_is_honoured_has_an_example_or_a_test_that_sets_it(engine):
    tests = EXAMPLES[engine]["tested by"]
    for kind in ("profile", "configs"):
        tried = {name for group in EXAMPLES[engine][kind] for name in group["try"]}
        assert set(listed(engine, "honoured", [kind])) - tried - tests.keys() == set()
    code = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    for name, test in tests.items():
        source = next(part for part in code.split("\n\n\n") if f"def {test}(" in part)
        assert re.search(rf"\b{name}\b", source), f"{test} does not set {name}"


@each_engine
def test_each_honoured_field_changes_what_the_client_is_handed(engine):
    for group in EXAMPLES[engine]["profile"]:
        given = group.get("given", {})
        usual = handed_to_client(warehouse(engine, **given))
        assert handed_to_client(warehouse(engine, **given)) == usual
        for name, value in group["try"].items():
            assert handed_to_client(warehouse(engine, **given | {name: value})) != usual, name


def test_each_honoured_config_changes_what_duckdb_is_sent(project):
    """The contract suite does the same for each server."""
    assert configs_without_effect(project, "duckdb", must_succeed=True) == []


def test_duckdbs_names_folders_and_grants(project):
    fields = "schema: own, database: db, external_root: files, module_paths: [library], threads"
    files = {
        "profiles.yml": PROFILES.replace("threads", fields),
        "files/.keep": "",
        "library/numbers_of_ours.py": "ANSWER = 42",
        "models/a.py": "def model(dbt, session):\n    from numbers_of_ours import ANSWER\n"
        "    return session.sql(f'select {ANSWER} as n')",
        "models/b.sql": "{{ config(materialized='external', grants={'select': ['x']}) }}from {{ ref('a') }}",
    }
    assert "grants" in project.write(files).run("run").output
    assert project.rows("from db.own.a, 'files/b.parquet'") == [(42, 42)]


def test_duckdbs_new_rows_go_by_event_time_and_may_add_columns(project):
    config = "incremental_strategy='microbatch', event_time='day', batch_size='day', begin='2024-01-31'"
    text = f"{{{{ config(materialized='incremental', on_schema_change='append_new_columns', {config}) }}}}"
    for columns in ("", ", 1 as n"):
        project.write({"models/a.sql": f"{text}select date '2024-01-31' as day{columns}"})
        project.run("run", "--event-time-start", "2024-01-31", "--event-time-end", "2024-02-01")
    assert project.rows("select n from a") == [(1,)]


def test_trinos_table_format_is_the_property_type():
    """Only Starburst's catalogs have it."""
    trino = warehouse("trino")
    sql = trino.create_sql(trino.relation("d", "s", "a", "table"), {"table_format": "iceberg"}, False)
    assert sql.endswith("with (type = 'iceberg')")


def test_connecting_is_tried_again_retries_times():
    refused = mock.patch("psycopg.connect", side_effect=psycopg.OperationalError("refused"))
    with refused as connect, mock.patch("time.sleep"), pytest.raises(SitegenError, match="cannot be reached"):
        warehouse("postgres", retries=3).connect(Access.READ)
    assert connect.call_count == 4


@each_engine
def test_what_is_refused_is_named(engine):
    for name in listed(engine, "refused", ["profile"]):
        with pytest.raises(SitegenError, match=f"`{name}` is not supported"):
            warehouse(engine, **{name: "x"}).check_can_connect()
    plain = warehouse(engine)
    for name in set(listed(engine, "refused", ["configs"])) - set(plain.unsupported_configs):
        with pytest.raises(SitegenError, match=f"`{name}(: iceberg)?` is not supported"):
            plain.create_sql(plain.relation("d", "s", "a", "table"), {name: "iceberg"}, False)


@each_engine
def test_what_has_no_effect_gives_a_warning(engine):
    kind = warehouse_class(engine)
    assert list(kind.idle_fields) == listed(engine, "no effect", ["profile"])
    never_a_config = {"snapshot_table_column_names"}  # a slip in dbt's macros
    assert set(kind.idle_configs) == set(listed(engine, "no effect", ["configs"])) - never_a_config


@each_engine
def test_the_manual_lists_what_is_refused_or_has_no_effect(engine):
    manual = (REPOSITORY / "docs/warehouses.md").read_text("utf-8")
    section = re.search(rf"^## {engine}\w*\n(.*?)(?=^## |\Z)", manual, re.I | re.S | re.M)[1]
    for verdict, label in (("refused", "Refused"), ("no effect", "No effect")):
        row = "".join(re.findall(rf"^\| {label} \|.*", section, re.M))
        assert set(listed(engine, verdict)) <= set(re.findall(r"`(\w+)", row))
