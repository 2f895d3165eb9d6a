"""A small trial is closed without a checkpoint, so later commands read it through its write-ahead log."""

import pytest

from tests.support import PROJECT_FILE, TRIAL_DATABASE

FILES = {
    "dbt_project.yml": PROJECT_FILE + "models: {+persist_docs: {relation: true, columns: true}}\n",
    "seeds/people.csv": "id,name,city\n1,가,서울\n2,나,부산\n",
    "models/parent.sql": "{{ config(materialized='table') }} select id::int as id from {{ ref('people') }}",
    "models/child.sql": "{{ config(materialized='table') }} select id from {{ ref('parent') }}",
    "models/merged.sql": """
        {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
        select * from {{ ref('people') }}
    """,
    "models/viewed.sql": "select * from {{ ref('merged') }}",
    "models/properties.yml": """
        models:
          - name: parent
            description: Everyone
            config: {contract: {enforced: true}}
            columns: [{name: id, data_type: int, description: Key, constraints: [{type: primary_key}]}]
          - name: child
            config: {contract: {enforced: true}}
            columns:
              - name: id
                data_type: int
                constraints: [{type: foreign_key, to: ref('parent'), to_columns: [id]}]
    """,
    "snapshots/past.yml": """
        snapshots:
          - {name: past, relation: ref('people'), config: {strategy: check, check_cols: all, unique_key: id}}
    """,
}


def tables(project):
    return {
        key: (node["columns"], node["stats"])
        for key, node in project.artifact("catalog.json")["nodes"].items()
    }


@pytest.mark.slow
def test_every_kind_of_change_is_read_back_from_the_log(project):
    project.write(FILES).run("build")
    project.write({"seeds/people.csv": "id,city\n1,서울\n2,東京\n3,大阪\n"}).run("docs", "generate")
    built = tables(project)
    assert list(built["model.shop.viewed"][0]) == ["id", "city"]
    assert (project.root / f"{TRIAL_DATABASE}.wal").stat().st_size
    project.run("docs", "generate", "--no-build")
    assert tables(project) == built
    assert project.rows("select count(*) from child", TRIAL_DATABASE) == [(3,)]


def test_a_trial_that_a_hook_changed_is_checkpointed(project):
    hook = "alter table {{ this }} add column noted timestamp default now()"
    model = f'{{{{ config(materialized="table", post_hook="{hook}") }}}} select 1 as id'
    project.write({"models/m.sql": model}).rows("create table raw as from range(3)")
    project.run("docs", "generate")
    assert (project.root / TRIAL_DATABASE).exists()
    assert not (project.root / f"{TRIAL_DATABASE}.wal").exists()
