"""Everything that a template can name is classified. A new name fails here until it is."""

import json

import pytest

from sitegen.manifest.private_names import names_private_value, vars_named
from sitegen.templating.guarded import Guarded
from sitegen.templating.jinja.basics import BASICS
from sitegen.templating.jinja.templates import Templates
from sitegen.templating.members.adapter import Adapter
from sitegen.templating.members.registry import MEMBERS, PUBLIC_MEMBERS, RECORDING_MEMBERS
from tests.pages.support import Site, generate

# Before adding a name here, make it call `Context.note_private` or set `read_rows` wherever it gives anything
# from outside the project's files, and add that route to test_routes.py.
PUBLIC = """
    api database defer_relation exceptions execute function invocation_id load_agate_table log metric print
    project_name run_started_at schema sql_now store_raw_result store_result this thread_id
    try_or_compiler_error validation write
"""
RECORDING = """
    adapter builtins config context dbt_metadata_envs env_var flags graph invocation_args_dict load_result
    model post_hooks pre_hooks ref render selected_resources source target var
"""
PURE = """
    cycler dbt_version dict diff_of_two_dicts fromjson fromyaml joiner lipsum local_md5 modules namespace
    otel_span_id otel_trace_id range return set set_strict tojson toyaml zip zip_strict
"""
# These give nothing, their own arguments, or the names and types of relations that the template named.
PUBLIC_ON_ADAPTER = """
    add_query already_exists behavior cache_added cache_dropped check_schema_exists commit convert_type
    create_schema dispatch drop_relation drop_schema expand_target_column_types get_binding_char
    get_hard_deletes_behavior get_incremental_strategy_macro get_relation quote quote_as_configured
    quote_seed_column rename_relation truncate_relation type valid_incremental_strategies
"""
RECORDING_ON_ADAPTER = """
    config execute get_column_schema_from_query get_columns_in_relation get_columns_in_table
    get_missing_columns list_relations list_relations_without_caching list_schemas
"""


def test_every_name_is_classified():
    assert sorted(PUBLIC_MEMBERS) == PUBLIC.split()
    assert sorted(RECORDING_MEMBERS) == RECORDING.split()
    assert sorted([*BASICS, *Templates().globals]) == PURE.split()
    assert len(MEMBERS) == len(PUBLIC_MEMBERS) + len(RECORDING_MEMBERS)
    on_adapter = {name for name in dir(Adapter) if not name.startswith("_")}
    assert on_adapter == {*PUBLIC_ON_ADAPTER.split(), *RECORDING_ON_ADAPTER.split()}


def test_printing_a_member_leaks_nothing_and_a_public_one_masks_nothing(project):
    profile = "shop: {target: dev, outputs: {dev: {type: duckdb, path: LEAKplace/db.duckdb}}}"
    project.write({"profiles.yml": profile, "LEAKplace/keep": ""})
    for name in MEMBERS:
        project.write(
            {f"models/of_{name}.sql": f"select 1 as x /* {{{{ {name} }}}} {{{{ tojson({name}) }}}} */"}
        )
    flags = ("--vars", "{given: LEAKgiven}")
    site = generate(project, *flags, env={"DBT_ENV_CUSTOM_ENV_x": "LEAKenvironment"})
    assert all(Site(project.root / "target").holding(f"LEAK{x}") for x in ("place", "given", "environment"))
    assert site.holding("LEAK") == []
    assert [name for name in PUBLIC_MEMBERS if site.node(f"models/of_{name}")["code"]["note"]] == []


@pytest.mark.parametrize("method", dir(dict))
def test_no_method_of_dict_gives_a_private_value_unnoticed(method):
    for arguments in ([], ["host"], [{}]):
        for bound in (True, False):
            reads = []
            guarded = Guarded({"name": "dev", "host": "LEAK"}, ["name"], lambda reads=reads: reads.append(1))
            try:
                function = getattr(guarded if bound else dict, method)
                given = repr(function(*arguments) if bound else function(guarded, *arguments))
            except (TypeError, KeyError, AttributeError, ValueError):
                continue
            # Templates cannot reach the object's own attributes, which these give.
            assert reads or "LEAK" not in given or "reduce" in method or method == "__getstate__"


def test_a_guarded_dict_is_whole_when_read_whole():
    def guarded():
        return Guarded({"name": "dev", "host": "h"}, ["name"], lambda: None)

    whole = {"name": "dev", "host": "h"}
    assert [guarded().copy(), dict(guarded()), json.loads(json.dumps(guarded()))] == [whole] * 3


@pytest.mark.parametrize(
    ("code", "is_private"),
    [
        ("{{ target.copy().path }}", True),
        ("{{ tojson(target) }}", True),
        ("{{ target.values() }}", True),
        ("{{ target.query_tag }}", True),
        ("{% set t = target %}", True),
        ("{% set target = target.copy() %}", True),
        ("{{ config(post_hook='{{ target.user }}') }}", True),
        ("{{ flags.VARS }}", True),
        ("{{ builtins.target.host }}", True),
        ("{{ adapter.config.credentials }}", True),
        ("{{ target.name }} {{ target['type'] }} {{ target.get('schema') }}", False),
        ("{% if flags.FULL_REFRESH or flags.WHICH == 'run' %}", False),
        ("select target, flags from context {# {{ target }} #}", False),
        ("{% macro merge(target, source) %}{{ target }}{% endmacro %}", False),
        ("{% set target = this %}{{ target }}", False),
        ("{{ log('the target is set') }} {{ f(target=this) }} {{ builtins.ref('a') }}", False),
    ],
)
def test_unrendered_jinja_is_private_unless_known_not_to_be(code, is_private):
    assert names_private_value(code) is is_private


def test_a_var_that_cannot_be_named_is_any_var():
    assert vars_named("{{ var('a') }} {{ var.has_var('b') }}") == ["a"]
    assert "" in vars_named("{{ var(name) }}") and "" in vars_named("{{ apply(var) }}")
