"""The same promises for a site that is made from dbt's own artifacts."""

import re
import shutil

import pytest

from tests.pages.support import Site, generate
from tests.support import PROFILES, PROJECT_FILE, Project

ENVIRONMENT = {"VENDOR_API_TOKEN": "LEAKtoken", "PLACE": "LEAKplace"}
FILES = {
    "dbt_project.yml": PROJECT_FILE + "vars: {written: plain_value, given: unused}\n",
    "profiles.yml": """
        shop: {target: dev, outputs: {dev: {type: duckdb, path: "{{ env_var('PLACE') }}/db.duckdb"}}}
    """,
    "LEAKplace/keep": "",
    "macros/a.sql": "{% macro a() %}{% endmacro %}",
    "models/copied.sql": "select '{{ target.copy().path }}' as x",
    "models/given.sql": "select '{{ var('given') }}' as x, 1 as {{ var('given') }}_fee",
    "models/written.sql": "select '{{ var('written') }}' as x",
    "models/from_graph.sql": """
        select '{{ graph.nodes['model.shop.written'].description if execute }}' as x
    """,
    "models/all.yml": """
        models:
          - name: written
            description: "Key {{ env_var('VENDOR_API_TOKEN') }}."
            config: {meta: {kept: in plain sight, calls: ["?key={{ env_var('VENDOR_API_TOKEN') }}"]}}
            columns: [{name: x, description: "{{ env_var('VENDOR_API_TOKEN') }}"}]
        macros:
          - {name: a, description: "{{ env_var('VENDOR_API_TOKEN') }}"}
    """,
}


@pytest.fixture(scope="module")
def built(dbt, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("artifacts") / "shop").write(FILES)
    project.run("build", "--vars", "{given: LEAKgiven}", command=dbt, env=ENVIRONMENT)
    assert all(Site(project.root / "target").holding(f"LEAK{each}") for each in ("token", "place", "given"))
    return project


def test_with_the_projects_files_only_what_is_not_in_them_is_masked(built):
    site = generate(built, "--from-artifacts", "target")
    assert site.holding("LEAK") == []
    assert "plain_value" in site.node("models/written")["code"]["compiled"]


def test_with_the_json_alone_a_known_secret_is_withheld(built, tmp_path):
    (tmp_path / "json").mkdir()
    for name in ("manifest.json", "run_results.json"):
        shutil.copy(built.root / "target" / name, tmp_path / "json")
    site = generate(Project(tmp_path), "--from-artifacts", "json", env=ENVIRONMENT)
    assert site.holding("LEAK") == []
    assert site.node("models/written")["meta"] == {"kept": "in plain sight"}


@pytest.mark.parametrize("keeps_copies", [True, False])
def test_files_that_were_edited_after_dbt_ran_clear_nothing(dbt, tmp_path, keeps_copies):
    token = "{{ env_var('VENDOR_API_TOKEN') }}"
    files = FILES | {
        "dbt_project.yml": PROJECT_FILE + f'vars: {{written: "{token}", given: unused}}',
        "models/more.yml": f"""
            groups: [{{name: team, owner: {{name: "{token}"}}}}]
            exposures: [{{name: board, type: dashboard, url: "https://{token}", owner: {{name: "{token}"}}}}]
            models: [{{name: given, description: Typed., config: {{group: team}}}}]
        """,
    }
    project = Project(tmp_path / "shop").write(files)
    project.run("build", command=dbt, env=ENVIRONMENT)
    project.write({path: text.replace(token, "plain") for path, text in files.items()})
    if not keeps_copies:
        (project.root / "target/partial_parse.msgpack").unlink()
    site = generate(project, "--from-artifacts", "target")
    assert site.holding("LEAK") == []
    assert site.node("models/written")["meta"] == {"kept": "in plain sight"}
    assert site.node("models/given")["description"] == "Typed."


# Each @name stands for a variable of the environment.
COPIED_FIELDS = """
    models:
      - name: spine
        time_spine: {standard_granularity_column: placed}
        columns: [{name: placed, granularity: day}]
      - name: rates
        versions:
          - {v: 1, description: @version, columns: [{name: id, description: @version_column}]}
      - name: orders
        description: @model
        semantic_model: true
        agg_time_dimension: placed
        derived_semantics:
          dimensions: [{name: band, type: categorical, expr: @derived, description: Written out.}]
        columns:
          - {name: id, entity: {type: primary, name: order, description: @entity}}
          - {name: placed, granularity: day, dimension: {type: time}, description: "{{ doc('day') }}"}
          - {name: kind, dimension: categorical, description: @column}
        metrics: [{name: total, type: simple, agg: sum, expr: @expr, label: @label, description: @metric}]
    semantic_models:
      - name: older
        model: ref('spine')
        defaults: {agg_time_dimension: placed}
        entities: [{name: older, type: primary, expr: @key}]
        dimensions:
          - {name: placed, type: time, type_params: {time_granularity: day}, description: @dimension}
        measures: [{name: days, agg: sum, expr: @measure, label: @measure_label, create_metric: true}]
    metrics: [{name: twice, type: derived, label: Twice, type_params: {expr: @formula, metrics: [total]}}]
    saved_queries: [{name: totals, description: @query, query_params: {metrics: [total]}}]
    functions:
      - name: same
        arguments: [{name: x, data_type: int, description: @argument, default_value: @default}]
        returns: {data_type: int}
    data_tests: [{name: nothing, description: @singular}]
    sources: [{name: raw, tables: [{name: things, columns: [{name: @column_name}]}]}]
"""


def test_a_value_is_left_out_wherever_dbt_puts_it(dbt, tmp_path):
    environment = {name.upper(): f"leak_{name}" for name in re.findall(r"@(\w+)", COPIED_FIELDS)}
    files = {
        **{
            f"models/{name}.sql": "select 1 as id, current_date as placed"
            for name in ("spine", "orders", "rates_v1")
        },
        "models/day.md": "{% docs day %}From a doc block.{% enddocs %}",
        "models/all.yml": re.sub(
            r"@(\w+)", lambda at: f'''"{{{{ env_var('{at[1].upper()}') }}}}"''', COPIED_FIELDS
        ),
        "dbt_project.yml": PROJECT_FILE,
        "profiles.yml": PROFILES,
        "functions/same.sql": "x",
        "tests/nothing.sql": "select 1 where false",
    }
    project = Project(tmp_path / "shop").write(files)
    project.run("compile", command=dbt, env=environment)
    assert all(map(Site(project.root / "target").holding, environment.values()))
    site = generate(project, "--from-artifacts", "target")
    assert site.holding("leak_") == []
    fields = str(site.node("semantic-models/orders"))
    assert "Written out." in fields
    assert "From a doc block." in fields
