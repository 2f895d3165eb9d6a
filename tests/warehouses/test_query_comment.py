"""`query-comment` reaches the server, and changes nothing else."""

import pytest
import yaml

SEEN = "{{ config(materialized='table', meta={'team': 'a */ drop /* 100%'}) }} select current_query() as sent"


def with_comment(project, setting, files=None):
    settings = yaml.safe_dump({"name": "shop", "profile": "shop", "query-comment": setting})
    return project.write({"dbt_project.yml": settings, "models/m.sql": SEEN} | (files or {}))


@pytest.mark.parametrize(
    ("setting", "start", "end"),
    [
        ("{{ node.name }}{{ node.absent.upper() }}\non {{ target.name }}", "/* m on prod */", ""),
        ({"comment": "{{ return(label(node)) }}", "append": True}, "create", "/* a * / drop / * 100% */"),
        ({"append": False}, '/* {"node_id": "model.shop.m", "app": "sitegen",', ""),
        (None, "create", ""),
    ],
)
def test_the_server_sees_it(postgres, setting, start, end):
    label = "{% macro label(node) %}{{ node.config.meta.team if node }}{% endmacro %}"
    with_comment(postgres, setting, {"macros/label.sql": label, "seeds/s.csv": "id\n1\n"}).run("build")
    ((sent,),) = postgres.rows("select sent from @.m")
    assert sent.strip().startswith(start) and sent.endswith(end)


def test_errors_keep_their_lines(postgres):
    with_comment(postgres, "one\ntwo\nthree", {"models/m.sql": "select\n1,\nnope,\n2,\n3"})
    assert "models/m.sql, line 3" in postgres.run("run", code=1).output


def test_one_that_does_not_render_is_left_out(postgres):
    said = with_comment(postgres, "{{ nope() }}").run("run").output
    assert said.count("The query comment is left out") == 1


def test_each_warehouse_builds_and_reads_with_it(shop):
    model = "{{ config(materialized='incremental', unique_key='id') }} select 1 as id -- last"
    described = "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"
    with_comment(shop, "by {{ connection_name }}", {"models/m.sql": model, "models/m.yml": described})
    for command in ("build", "build", "docs generate --test"):
        shop.run(*command.split())
    assert shop.statuses() == {"unique_m_id": "pass"}
