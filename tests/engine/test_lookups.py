"""A render that inspects a relation or reads `graph` is reused only while it would come out the same."""

import random

import pytest

import sitegen
from sitegen.cache import Cache
from sitegen.runner.compiler import Compiler
from tests.stages import read_facts

LISTED = "{%% for c in adapter.get_columns_in_relation(%s) %%}'{{ c.name }} {{ c.dtype }}', {%% endfor %%}"
FILES = {
    "models/all.yml": "sources: [{name: raw, schema: main, tables: [{name: t}]}]",
    "models/parent.sql": "select 1 as declared",
    "models/of_source.sql": "select " + LISTED % "source('raw', 't')",
    "models/of_model.sql": "select " + LISTED % "ref('parent')",
    "models/of_other.sql": "select " + LISTED % "api.Relation.create('db', 'main', 'other')",
    "models/kind.sql": "{% set r = adapter.get_relation('db', 'main', 't') %}select '{{ r and r.type }}'",
    "models/g1_writes.sql": "{% do graph.update(left=load_relation(source('raw', 't')).type) %} select 1",
    "models/g2_sometimes.sql": "select {% if execute and run_query('from switch')[0][0] %}"
    "'{{ context.graph.left }}' {% do context.graph.update(left='taken') %} {% endif %}",
    "models/g3_reads.sql": "select '{{ graph.left }}', "
    "{% if execute %}'{{ graph.nodes['model.shop.parent'].alias }}'{% endif %}",
}
TABLES = """
    create table t as select 1 a; create table other as select 1 a;
    create table parent as select 1 a; create table switch as select false is_on
"""
KIND_OF_T = "select table_type from information_schema.tables where table_name = 't'"
CHANGES = [
    "create or replace table other as select 1 a, 2 b",
    "create or replace table other as select 'text' a",
    "drop table if exists t",
    "create or replace table t as select 1 a",
    "create or replace table t as select 1.5 a",
    "create or replace view t as from other",
    "drop table if exists parent",
    "create or replace table parent as select 1 a, 2 b",
    "create or replace table switch as select true",
    "create or replace table switch as select false",
    {"models/parent.sql": "select 2 as renamed"},
    {"models/parent.sql": "{{ config(alias='other') }} select 1 as declared"},
    {"models/parent.sql": FILES["models/parent.sql"]},
]


@pytest.fixture
def compile_all(project):
    def compiled(**options):
        facts = read_facts(sitegen.Options(project_dir=project.root, **options), sitegen.Progress())
        return facts.compiled, facts.not_compiled

    project.write(FILES).rows(TABLES)
    return compiled


@pytest.mark.slow
def test_after_any_change_to_the_database_warm_equals_cold(project, compile_all, monkeypatch):
    chance = random.Random(3)
    compile_all()
    for change in [*CHANGES, *chance.choices(CHANGES, k=25)]:
        if isinstance(change, dict):
            project.write(change)
        elif " t " in f"{change} ":  # it may be a table or a view
            for (kind,) in project.rows(KIND_OF_T):
                project.rows(f"drop {kind.split()[-1]} t")
            project.rows(change)
        else:
            project.rows(change)
        offline = chance.random() < 0.15
        warm = compile_all(offline=offline)
        with monkeypatch.context() as patch:
            patch.setattr(Cache, "get", lambda *_: None)
            patch.setattr(Cache, "save", lambda *_: None)
            assert warm == compile_all(offline=offline), change


def test_only_renders_whose_answers_changed_are_done_again(project, compile_all, monkeypatch):
    def spy(compiler, node, *rest):
        rendered.add(node.name)
        return render(compiler, node, *rest)

    compile_all()
    rendered, render, always = set(), Compiler.render, {"of_other", "g2_sometimes"}
    monkeypatch.setattr(Compiler, "render", spy)
    for sql, expected in [
        ("insert into t select 2", set()),
        ("alter table t add column b int", {"of_source"}),
        (
            "update switch set is_on = true",
            {"g1_writes", "g3_reads", "parent", "of_source", "of_model", "kind"},
        ),
    ]:
        rendered.clear()
        project.rows(sql)
        compiled, _ = compile_all()
        assert rendered == always | expected
    assert "'table'" in compiled["model.shop.g2_sometimes"].sql
    assert "'taken'" in compiled["model.shop.g3_reads"].sql
