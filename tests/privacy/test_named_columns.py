"""A column that rows name is shown once the project's files spell it."""

import json

import pytest

from tests.pages.support import generate
from tests.support import PROJECT_FILE

PIVOT = """
    select id {% for kind in (run_query('select kind from raw order by 1').columns[0] if execute else []) %}
    , sum(case when kind = '{{ kind }}' then 1 end) as {{ kind }}_count{% endfor %}
    from {{ source('app', 'raw') }} group by id
"""


def test_yaml_a_reader_or_an_accepted_value_spells_a_column(project):
    project.rows("create table raw as select 1 id, unnest(['card', 'cash', 'gift', 'LEAKkind']) kind")
    project.write(
        {
            "models/wide.sql": PIVOT,
            "models/copy.sql": "select * from {{ ref('wide') }}",
            "models/reader.sql": "select cash_count from {{ ref('copy') }} where id = 1",
            "models/all.yml": """
                sources:
                  - name: app
                    schema: main
                    tables:
                      - name: raw
                        columns: [{name: kind, data_tests: [accepted_values: {arguments: {values: [gift]}}]}]
                models: [{name: wide, columns: [name: card_count]}]
            """,
        }
    )
    site = generate(project)
    assert site.holding("LEAK") == []
    for name in ("wide", "copy"):
        shown = [column["name"] for column in site.node(f"models/{name}")["columns"]]
        assert shown == ["id", "card_count", "cash_count", "gift_count"]
    assert "where id = 1" in site.node("models/reader")["code"]["compiled"]
    report = json.loads(project.run("docs", "diff", "--base=target/site", "--format=json").stdout)
    assert (report["changes"], [node["name"] for node in report["not_compared"]]) == ([], ["wide", "copy"])


def test_a_table_whose_model_no_longer_compiles_keeps_its_secret(project):
    project.write({"models/named.sql": "select 1 as id, 2 as {{ var('tenant') }}_fee"})
    project.run("run", "--vars", "{tenant: LEAKtenant}")
    site = generate(project, "--no-build", code=None)
    assert site.holding("LEAK") == []
    assert [column["name"] for column in site.node("models/named")["columns"]] == ["id"]


def test_a_hook_cannot_copy_a_row_into_a_comment_or_a_name(project):
    hook = (
        "alter table {{ this }} add column {{ kind() }} int; alter table {{ this }} add column loaded int; "
        "comment on table {{ this }} is '{{ kind() }}'; comment on column {{ this }}.id is '{{ kind() }}'"
    )
    plain = "comment on table {{ this }} is 'Plain'"
    project.rows("create table raw as select 'LEAKkind' kind")
    project.write(
        {
            "macros/kind.sql": "{% macro kind() %}{{ run_query('from raw')[0][0] if execute }}{% endmacro %}",
            "models/a.sql": f'{{{{ config(materialized="table", post_hook="{hook}") }}}} select 1 as id',
            "models/b.sql": f'{{{{ config(materialized="table", post_hook="{plain}") }}}} select 1 as id',
            "models/copy.sql": "select * from {{ ref('a') }}",
        }
    )
    for flags in ((), ("--no-build",)):
        site = generate(project, *flags)
        assert site.holding("LEAK") == []
        assert [column["name"] for column in site.node("models/copy")["columns"]] == ["id", "loaded"]
        assert site.node("models/b")["description"] == "Plain"


@pytest.mark.parametrize(
    ("place", "hook", "shown"),
    [
        ("on-run-end", "comment on table a is '{{ kind() }}'", ""),
        ("on-run-start", "comment on column raw.kind is '{{ env_var('KIND') }}'", ""),
        ("on-run-end", "comment on table a is '{{ var('kind', '') }}'", ""),
        ("on-run-end", "{{ alter_relation_comment(ref('a'), kind()) }}", ""),
        ("post-hook", "comment on table {{ ref('a') }} is '{{ kind() }}'", ""),
        ("post-hook", "comment on table {{ this }} is '{{ var('kind', '') }}'", "Plain"),
        ("on-run-end", "select '{{ kind() }}' as comment", "Plain"),
        ("on-run-end", "comment on table a is 'Typed'", "Plain"),
    ],
)
def test_a_hook_cannot_copy_a_private_value_into_another_comment(project, place, hook, shown):
    project.rows("create table raw as select 'LEAKkind' kind; comment on table raw is 'Plain'")
    setting = f"{place}: {json.dumps(hook)}"
    project.write(
        {
            "dbt_project.yml": PROJECT_FILE + setting * place.startswith("on-run"),
            "macros/kind.sql": "{% macro kind() %}{{ run_query('from raw')[0][0] if execute }}{% endmacro %}",
            "models/a.sql": "{{ config(materialized='table') }} select 1 as id",
            "models/b.sql": "{{ config(materialized='table') }} select * from {{ ref('a') }}",
            "models/all.yml": "sources: [{name: app, schema: main, tables: [name: raw]}]\n"
            + f"models: [{{name: b, config: {{{setting}}}}}]" * (place == "post-hook"),
        }
    )
    for flags in (("--build", "--vars", "kind: LEAKvar"), ("--no-build",)):
        site = generate(project, *flags, env={"KIND": "LEAKenv"})
        assert site.holding("LEAK") == []
        assert site.node("sources/app.raw")["description"] == shown


COMMENT = "comment on table {{ this }} is"
WRITTEN_BY_AN_EARLIER_RUN = {
    "joined_var": f"""post_hook="{COMMENT} '" ~ var('kind', '') ~ "'" """,
    "joined_env": f"""post_hook="{COMMENT} '" ~ env_var('KIND', '') ~ "'" """,
    "joined_name": """post_hook="alter table {{ this }} add " ~ env_var('NAME') ~ " int" """,
    "metadata": f"""post_hook="{COMMENT} '{{{{ dbt_metadata_envs.get('kind') }}}}'" """,
    "flags": f"""post_hook="{COMMENT} '{{{{ invocation_args_dict.get('vars', {{}}).get('kind') }}}}'" """,
    "pivoted": """post_hook="create or replace table {{ this }} as pivot raw on kind using count(*)" """,
    "persisted": "persist_docs={'relation': true}",
    "stamped": "materialized='stamped'",
}


def test_what_an_earlier_run_wrote_around_a_model_is_left_out(project):
    project.rows("create table raw as select 'LEAKkind' kind")
    project.write(
        {
            "dbt_project.yml": PROJECT_FILE + "models: {+materialized: table}",
            "macros/stamped.sql": """
                {% materialization stamped, default %}{% call statement('main') %}
                create or replace table {{ this }} as {{ sql }};
                comment on table {{ this }} is '{{ env_var("KIND") }}'
                {% endcall %}{{ adapter.commit() }}{{ return({'relations': [this]}) }}{% endmaterialization %}
            """,
            "models/all.yml": """models: [{name: persisted, description: "{{ env_var('KIND', '') }}"}]""",
            "models/plain.sql": f"""{{{{ config(post_hook="{COMMENT} 'Typed'") }}}} select 1 as id""",
            **{
                f"models/{name}.sql": f"{{{{ config({config}) }}}} select 1 as id"
                for name, config in WRITTEN_BY_AN_EARLIER_RUN.items()
            },
        }
    )
    private = {"KIND": "LEAKenv", "DBT_ENV_CUSTOM_ENV_kind": "LEAKmetadata", "NAME": "LEAKname"}
    project.run("run", "--vars", "kind: LEAKvar", env=private)
    assert project.rows("select count(*) from duckdb_tables() where comment like 'LEAK%'") == [(6,)]
    site = generate(project, "--no-build", env={"NAME": "LEAKname"})
    assert site.holding("LEAK") == []
    assert site.node("models/plain")["description"] == "Typed"


def test_a_hook_of_the_project_cannot_name_a_column_after_a_private_value(project):
    hooks = [
        "alter table a add {{ env_var('NAME') }} int",
        "alter table a add loaded {{ var('x', 'int') }}",
    ]
    project.write(
        {
            "dbt_project.yml": f"{PROJECT_FILE}on-run-end: {json.dumps(hooks)}",
            "models/a.sql": "{{ config(materialized='table') }} select 1 as id",
            "models/b.sql": "select * from {{ ref('a') }}",
        }
    )
    site = generate(project, env={"NAME": "LEAKname"})
    assert site.holding("LEAK") == []
    assert [column["name"] for column in site.node("models/a")["columns"]] == ["id", "loaded"]
