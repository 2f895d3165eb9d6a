"""`retry --state` on the run_results.json of a real dbt run does what `dbt retry` does."""

import shutil

import pytest

from tests.support import Project

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\non-run-end: [select 1]\n",
    "models/events.sql": """
        {{ config(materialized='table', event_time='day') }}
        select timestamp '2024-01-01' + to_days(n::int) as day, n from range(4) as t(n)
    """,
    "models/daily.sql": """
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='day',
                  batch_size='day', begin='2024-01-01') }}
        select day, if(n = 2 and env = 'broken', error('no'), env) as env
        from {{ ref('events') }}, (select '{{ env_var("STAGE") }}' as env)
    """,
    "models/broken.sql": "select {{ var('n') }} as n {{ 'from nope' if env_var('STAGE') == 'broken' }}",
    "models/child.sql": "from {{ ref('broken') }}",
    "models/unselected.sql": "select 1",
    "tests/failing.sql": "from {{ ref('events') }} where {{ env_var('STAGE') == 'broken' }}",
    "tests/warning.sql": "{{ config(severity='warn') }} from {{ ref('events') }}",
    "macros/note.sql": """
        {% macro note(text) %}
        {% set ending = '(' if env_var('STAGE') == 'broken' else '' %}
        {% do run_query("create table notes as select '" ~ text ~ "'" ~ ending) %}
        {% endmacro %}
    """,
}
WINDOW = ("--event-time-start", "2024-01-01", "--event-time-end", "2024-01-05")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "tables"),
    [
        (("build", "--vars", "n: 7", "--exclude", "unselected", "failing", *WINDOW), ("daily", "child")),
        (("build", "--select", "events", "--store-failures"), ("main_dbt_test__audit.failing",)),
        (("run-operation", "note", "--args", "text: hello"), ("notes",)),
    ],
)
def test_the_same_is_left_and_done(project, tmp_path, dbt, command, tables):
    project.write(FILES).run(*command, command=dbt, env={"STAGE": "broken"}, code=1)
    ours = Project(shutil.copytree(project.root, tmp_path / "ours"))
    project.run("retry", command=dbt, env={"STAGE": "mended"})
    ours.run("retry", "--state", "target", env={"STAGE": "mended"})
    assert ours.statuses() == project.statuses()
    for table in tables:
        assert ours.rows(f"from {table} order by all") == project.rows(f"from {table} order by all")
