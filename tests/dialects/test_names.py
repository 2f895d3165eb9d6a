"""Relations' names and parents, against what each warehouse's own dbt adapter gave."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import sitegen
from sitegen.errors import SitegenError
from sitegen.sqltext import scan
from sitegen.warehouse.registry import DIALECTS, warehouse_class

PROJECTS, FROM_DBT = (
    yaml.safe_load(Path(__file__).with_name(name).read_text()) for name in ("projects.yml", "dbt_parse.yml")
)


def parsed(project, title, files):
    profiles = {"shop": {"target": "dev", "outputs": {"dev": PROJECTS["cases"][title]["target"]}}}
    project.write({"profiles.yml": yaml.dump(profiles), **files})
    return sitegen.parse(sitegen.Options(project_dir=project.root, profiles_dir=project.root)).nodes


@pytest.mark.parametrize("title", PROJECTS["cases"])
def test_names_and_parents_are_dbts(project, title):
    nodes = parsed(project, title, PROJECTS["project"] | PROJECTS["cases"][title].get("files", {}))
    found = {key: [node.relation_name, *sorted(node.depends_on.nodes)] for key, node in nodes.items()}
    assert found == FROM_DBT[title]


@pytest.mark.parametrize(
    ("title", "settings", "config", "name"),
    [
        ("bigquery", "quoting: {project: false}", "", "home-1.`Dev`.`a`"),
        (
            "sqlserver",
            "flags: {dbt_sqlserver_use_default_schema_concat: true}",
            "schema='x'",
            '"Main"."Dev_x"."a"',
        ),
        (
            "sqlserver",
            "vars: {dbt_sqlserver_use_default_schema_concat: true}",
            "schema='x'",
            '"Main"."Dev_x"."a"',
        ),
        ("snowflake", "", "project='mine', dataset='mine'", "Main.Dev.a"),
    ],
)
def test_settings_that_one_warehouse_reads(project, title, settings, config, name):
    files = {
        "dbt_project.yml": f"name: shop\nprofile: shop\n{settings}",
        "models/a.sql": f"{{{{ config({config}) }}}} select 1",
    }
    assert parsed(project, title, files)["model.shop.a"].relation_name == name


def test_two_spellings_of_a_config_must_agree(project):
    with pytest.raises(SitegenError, match="`project` must agree with `database`"):
        parsed(project, "bigquery", {"models/a.sql": "{{ config(project='x', database='y') }} select 1"})


def test_templates_have_what_the_adapter_adds(project):
    hook = "optimize {{ this.render_pure() }}; alter table {{ this.render_hive() }}"
    alias = "(this.render_pure() ~ '+' ~ this.render_hive() ~ adapter.is_list([]))"
    sql = f"{{{{ config(alias={alias}, post_hook='{hook}') }}}} {{{{ adapter.get_glue_table_type(this) }}}}"
    node = parsed(project, "athena", {"models/a.sql": sql})["model.shop.a"]
    assert node.alias == "AwsDataCatalog.Dev.a+`Dev`.`a`True"


@pytest.mark.parametrize("kind", [*DIALECTS, "vertica"])
@given(text=st.text("'\"`[]\\;$-/*#\n a한", min_size=1))
@pytest.mark.slow
def test_any_text_stays_one_literal_or_one_name(kind, text):
    dialect = warehouse_class(kind)({"database": "d", "schema": "s"}, Path(), {}, {})
    relation = dialect.relation(identifier=text).quote(identifier=True)
    sql = f"{dialect.literal(text)} {dialect.quote(text)} {relation} x"
    assert [token.kind for token in scan(sql, kind)] == ["string", "quoted_name", "quoted_name", "word"]
