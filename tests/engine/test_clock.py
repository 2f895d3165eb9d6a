"""A render that only prints the run's time or id is reused, and still shows this run's."""

import json
import shutil
from datetime import UTC, datetime
from functools import partial
from uuid import UUID

import pytest

import sitegen
from sitegen.lineage import trace
from sitegen.project.nodes.declarations import FamilyParser
from sitegen.runner.compiler import Compiler
from sitegen.templating.command import Command

SETTINGS = """
name: shop
profile: shop
vars:
  now: '{{ run_started_at.astimezone(modules.pytz.timezone("Asia/Seoul")) }}'
  year: '{{ run_started_at.strftime("%Y") }}'
  parent: "{{ ref('a') if run_started_at.day == 30 else ref('b') }}"
"""
MACROS = """
{% macro day(text) %}{{ (text or caller())[8:10] }}{% endmacro %}
{% macro rewind() %}
{% do context.update({'run_started_at': run_started_at.replace(year=2020)}) %}
{% endmacro %}
"""
PRINTED = {
    "plain": "select '{{ run_started_at }}' as v, '{{ invocation_id }}' as id; -- '{{ var('now') }}'",
    "by_var": "{% set n = 2 %}select {% for i in range(n) %}"
    "'{{- var(\"now\", 'no')\n-}}' as v{{ i }}, {% endfor %}",
    "shifted": "select 1 as v where "
    "'{{ (run_started_at - modules.datetime.timedelta(1)).isoformat() }}' > ''",
    "unnamed": "select '{{ run_started_at }}'",
    "skipped": "select 1 as v {% if false %}{{ run_started_at }}{% endif %}"
    "{% raw %} -- {{ invocation_id }}{% endraw %}",
}
SAME_ALL_YEAR = {"yearly": "{{ config(alias='y' ~ var('year')) }} select {{ var('year') | int + 1 }} as v"}
LOOKED_AT = {
    "branch": "select '{{ run_started_at }}' as {% if run_started_at.day == 30 %}one{% else %}two{% endif %}",
    "assigned": "{% set now = var('now') %} select '{{ now }}' as v, {{ now[8:10] }} as day",
    "captured": "{% set now %}{{ var('now') }}{% endset %} select {{ now[8:10] }} as v",
    "filtered": "select '{% filter replace('-', '/') %}{{ run_started_at }}{% endfilter %}' as v",
    "called": "select {% call day('') %}{{ run_started_at }}{% endcall %} as v",
    "in_macro": "{% macro own() %}{{ run_started_at }}{% endmacro %} select {{ day(own()) }} as v",
    "shadowed": "{% for invocation_id in [run_started_at.day] %}select {{ invocation_id }} as v{% endfor %}",
    "redefined": "{% macro invocation_id() %}{% endmacro %} -- {{ invocation_id.name }} {{ var('now') }}",
    "replaced": "{{ rewind() }} select '{{ var('now') }}' as v",
    "chosen": "from {{ var('parent') }}",
    "configured": "{{ config(tags=var('now')) }} select '{{ var('now') }}' as v",
}
MODELS = PRINTED | SAME_ALL_YEAR | LOOKED_AT | {"a": "select 1 as a", "b": "select 1 as b"}
DAYS = [datetime(2030, 12, day, 3, 4, day, 1000 + day, UTC) for day in (30, 31)]
NEW_YEAR = datetime(2031, 1, 1, 3, 4, 5, 6, UTC)


@pytest.fixture
def describe_at(project, monkeypatch):
    def describe(moment):
        command = partial(Command, id=str(UUID(int=moment.day)), started_at=moment)
        monkeypatch.setattr("sitegen.pipeline.parse.Command", command)
        facts = sitegen.generate(sitegen.Options(project_dir=project.root, offline=True)).facts
        lineage = json.loads((project.root / "target/lineage.json").read_bytes())["nodes"]
        return facts.manifest.nodes, facts.compiled, facts.not_compiled, lineage

    project.write({"dbt_project.yml": SETTINGS, "macros/day.sql": MACROS})
    project.write({f"models/{name}.sql": code for name, code in MODELS.items()})
    return describe


def test_a_warm_run_equals_a_cold_one_at_the_same_time(project, describe_at):
    describe_at(DAYS[0])
    for moment in (DAYS[1], NEW_YEAR):
        warm = describe_at(moment)
        shutil.rmtree(project.root / "target")
        assert warm == describe_at(moment)
    _, compiled, not_compiled, lineage = warm
    assert not not_compiled
    assert compiled["model.shop.plain"].sql == (
        f"select '{NEW_YEAR}' as v, '{UUID(int=1)}' as id -- '2031-01-01 12:04:05.000006+09:00'"
    )
    assert lineage["model.shop.plain"]["columns"]["v"]["expression"] == f"'{NEW_YEAR}'"
    assert "2001-" not in json.dumps(lineage)


def test_stamps_give_the_sql_that_jinja_alone_gives(project, describe_at, monkeypatch):
    stamped = describe_at(DAYS[0])
    shutil.rmtree(project.root / "target")
    monkeypatch.setattr("sitegen.templating.context.Context.has_real_clock", False)
    assert stamped == describe_at(DAYS[0])


def test_only_what_looked_at_the_clock_is_done_again(describe_at, monkeypatch):
    def spy(owner, name, what):
        seen, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (seen.append(what(*given)), real(*given))[1])
        return seen

    describe_at(DAYS[0])
    parsed = spy(FamilyParser, "parse", lambda _, family: family.nodes[0].name)
    rendered = spy(Compiler, "render", lambda _, node, *rest: node.name)
    traced = spy(trace, "_trace_sql", lambda request: request.own_name[2])
    describe_at(DAYS[1])
    assert set(parsed) == set(rendered) == set(LOOKED_AT)
    assert "branch" in traced and not PRINTED.keys() & traced


def test_an_edit_to_how_the_time_is_shifted_changes_the_fingerprint(project, describe_at):
    before = describe_at(DAYS[0])[3]["model.shop.shifted"]["fingerprints"]
    assert describe_at(DAYS[1])[3]["model.shop.shifted"]["fingerprints"] == before
    project.write({"models/shifted.sql": PRINTED["shifted"].replace("timedelta(1)", "timedelta(2)")})
    assert describe_at(DAYS[1])[3]["model.shop.shifted"]["fingerprints"] != before
