"""What needs no connection: the check of a statement's text, profiles, and missing client libraries."""

import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitegen.errors import SitegenError
from sitegen.warehouse.duckdb.profile import DuckDBProfile
from sitegen.warehouse.read_only import outline
from sitegen.warehouse.registry import warehouse_class
from tests.warehouses import targets
from tests.warehouses.targets import WarehouseProject

TARGETS = {
    "p": targets.postgres_target(9),
    "s": targets.snowflake_target(9),
    "b": targets.bigquery_target(9),
    "t": targets.trino_target(9),
}
LINES = Path(__file__).with_name("read_only_cases.txt").read_text().splitlines()[1:]
CASES = [
    (key, verdict, sql) for keys, verdict, sql in (line.split(None, 2) for line in LINES) for key in keys
]
WITHOUT_CLIENTS = (
    "import sys; sys.modules.update(psycopg=None, snowflake=None, google=None, cryptography=None);"
    "sys.modules.update(trino=None); from sitegen.cli.main import main; main()"
)


def warehouse(key, **fields):
    return warehouse_class(TARGETS[key]["type"])(TARGETS[key] | {"schema": "s"} | fields, Path(), {}, {})


@pytest.mark.parametrize(("key", "verdict", "sql"), CASES)
def test_what_counts_as_a_query(key, verdict, sql):
    assert warehouse(key).query_rules.allows(sql) is (verdict == "yes")


@pytest.mark.parametrize("key", TARGETS)
@given(text=st.text("'\"`\\;$-/*#\n a한", min_size=1))
def test_any_text_stays_one_literal_or_one_name(key, text):
    each = warehouse(key)
    words = outline(f"select {each.literal(text)} as {each.quote(text)} ; x", each.type).split(" ")
    assert [*words[:3], words[3][0], *words[4:]] == ["select", "'", "as", '"', ";", "x"]


@pytest.mark.parametrize("key", TARGETS)
def test_a_missing_client_library_matters_only_on_connecting(key, tmp_path):
    project = WarehouseProject(tmp_path, TARGETS[key]).write({"models/a.sql": "select {{ dbt.type_int() }}"})
    command = (sys.executable, "-c", WITHOUT_CLIENTS)
    assert "shop.a" in project.run("ls", command=command).output
    assert f"pip install '.[{project.type}]'" in project.run("run", command=command, code=2).output


@pytest.mark.parametrize(
    ("key", "field", "message"),
    [("p", "dbname", "`database` or `dbname`"), ("s", "account", "`account`"), ("b", "method", "`method`")],
)
def test_a_missing_field_is_named(key, field, message):
    with pytest.raises(SitegenError, match=f"target needs {message}"):
        warehouse(key, **{field: None})


def test_templates_see_both_spellings_of_a_field():
    assert warehouse("p").target_fields()["dbname"] == "postgres"
    assert [warehouse("b").target_fields()[key] for key in ("project", "dataset")] == ["analytics", "s"]


def test_a_plugin_adds_a_warehouse_and_an_unknown_one_points_to_artifacts(tmp_path):
    project = WarehouseProject(tmp_path, TARGETS["p"] | {"type": "redshift"}).write(
        {
            "models/a.sql": "{{ config(alias=adapter.type()) }}select 1",
            "plugins/red-1.dist-info/METADATA": "Name: red\nVersion: 1\n",
            "plugins/red-1.dist-info/entry_points.txt": "[sitegen.warehouses]\nredshift = red:Redshift\n",
            "plugins/red.py": """
                from sitegen.warehouse.postgres.warehouse import Postgres
                class Redshift(Postgres):
                    type = "redshift"
                """,
        }
    )
    assert "--from-artifacts" in project.run("run", code=2).output
    project.run("parse", env={"PYTHONPATH": str(tmp_path / "plugins")})
    assert project.artifact("manifest.json")["nodes"]["model.shop.a"]["alias"] == "redshift"


def test_duckdb_leaves_out_null_options_and_quotes_the_others_once():
    options = {"data_path": "'it''s/'", "schema": "s", "unset": None}
    fields = {
        "attach": [{"path": "ducklake:x", "options": options}],
        "secrets": [{"type": "s3", "region": None}],
    }
    assert list(DuckDBProfile(fields, Path()).database_statements(False, None)) == [
        "create or replace secret sitegen_secret_1 (type s3)",
        "attach if not exists 'ducklake:x' (data_path 'it''s/', schema 's')",
    ]


def test_duckdbs_table_properties_are_for_the_models_own_table():
    duckdb = warehouse_class("duckdb")({}, Path(), {}, {})
    table, config = duckdb.relation(identifier="a", type="table"), {"table_properties": "with (x = 1)"}
    assert [duckdb.create_sql(table, config, temporary) for temporary in (False, True)] == [
        'create or replace table "a" with (x = 1)',
        'create or replace temporary table "a"',
    ]


def test_attach_options_are_checked_read_in_any_case_and_masked():
    def profile(options):
        return DuckDBProfile({"attach": [{"path": "dbname=shop", "options": options}]}, Path())

    remote = profile({"TYPE": "postgres", "secret": "its_name", "ENCRYPTION_KEY": "'hunter2'"})
    assert (remote.is_local, remote.credentials()) == (False, ["hunter2"])
    with pytest.raises(SitegenError, match="`key: value` pairs"):
        profile(["read_only"])
