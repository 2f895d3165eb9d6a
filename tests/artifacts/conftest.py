import json
import shutil

import pytest

from tests.support import PROFILES, PROJECT_FILE, Project

FILES = {
    "dbt_project.yml": PROJECT_FILE
    + """
vars:
  region: "{{ env_var('PLANTED') }}"
  least: 1
models:
  shop:
    by_var: {+meta: {team: "{{ env_var('PLANTED') }}", tier: gold}}
""",
    "profiles.yml": PROFILES,
    "macros/all.sql": """
        {% macro outer() %}{{ adapter.dispatch('inner')() }}{% endmacro %}
        {% macro default__inner() %}{{ env_var('PLANTED') }}{% endmacro %}
        {% macro top_status() %}
            {%- if execute %}{{ run_query('select status from main.raw_orders')[0][0] }}{% endif -%}
        {% endmacro %}
    """,
    "seeds/codes.csv": "id\n1\n",
    "models/orders.sql": "select * from {{ source('app', 'orders') }} where id >= {{ var('least') }}",
    "models/by_var.sql": "select '{{ var('region') }}' as a",
    "models/by_macro.sql": "{{ config(materialized='ephemeral') }} select '{{ outer() }}' as a",
    "models/by_parent.sql": "select * from {{ ref('by_macro') }}",
    "models/by_config.sql": "{{ config(tags=[env_var('PLANTED')], materialized='table') }} select 1 as a",
    "models/by_query.sql": "select '{{ top_status() }}' as a",
    "models/by_alias.sql": "{% set read = var %} select '{{ read('region') }}' as a",
    "models/by_context.sql": "select '{{ context['env' ~ '_var']('PLANTED') }}' as a",
    "models/by_flag.sql": "select 'in {{ flags.LOG_PATH }}' as a",
    "models/off.sql": "{{ config(enabled=false) }} select 1 as a",
    "models/shop.yml": """
        sources:
          - name: app
            schema: main
            config: {loaded_at_field: loaded_at, freshness: {warn_after: {count: 1, period: day}}}
            tables:
              - name: orders
                identifier: raw_orders
                columns:
                  - name: id
                    data_tests:
                      - relationships: {arguments: {to: "source('app', 'empty')", field: id}}
              - name: empty
        models:
          - name: orders
            description: "In {{ env_var('PLANTED') }}."
            columns:
              - name: id
                description: "{{ env_var('PLANTED') }}"
                data_tests:
                  - not_null: {config: {where: "status <> '{{ env_var('PLANTED') }}'"}}
          - name: "off"
            columns: [{name: a, data_tests: [not_null]}]
          - name: gone
            columns: [{name: a, data_tests: [not_null]}]
          - name: by_var
            config: {group: sales}
            columns: [{name: a, data_tests: [{unique: {description: "{{ env_var('PLANTED') }}"}}]}]
        groups: [{name: sales, owner: {name: "{{ env_var('PLANTED') }}"}}]
        macros: [{name: outer, description: "{{ env_var('PLANTED') }}"}]
        unit_tests:
          - name: passes_through
            model: by_parent
            given: [{input: "ref('by_macro')", format: sql, rows: "select 'x' as a"}]
            expect: {rows: [{a: x}]}
    """,
}
RAW_TABLES = """
    create table raw_orders as select 1 as id, 'MARKER-row' as status, now() - interval 3 day as loaded_at;
    create table empty as from raw_orders limit 0
"""


class Artifacts(Project):
    """A target folder, with no project beside it."""

    def change(self, name, edit):
        content = json.loads((self.root / name).read_bytes())
        edit(content)
        (self.root / name).write_text(json.dumps(content))
        return self


@pytest.fixture(scope="session")
def dbt_project(tmp_path_factory, dbt):
    """After build, source freshness and docs generate. Each command's own files are kept under `after/`."""
    project = Project(tmp_path_factory.mktemp("artifacts") / "shop").write(FILES)
    project.rows(RAW_TABLES)
    for command in (["build"], ["source", "freshness"], ["docs", "generate"]):
        project.run(*command, command=dbt, env={"PLANTED": "MARKER-env"}, code=None)
        shutil.copytree(project.root / "target", project.root / "after" / command[-1])
    shutil.copy(project.root / "after/build/run_results.json", project.root / "target")
    return project


@pytest.fixture
def artifacts(dbt_project, tmp_path):
    return Artifacts(shutil.copytree(dbt_project.root / "target", tmp_path / "artifacts"))
