"""Compiling the nodes that did not run, and working out the columns that their templates ask for."""

from collections.abc import Mapping

from msgspec.structs import replace

from sitegen.errors import NEEDS_THE_DATABASE
from sitegen.lineage.project import TraceAll, trace_each, trace_project
from sitegen.lineage.usage import find_usage, gives_unchanged
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Table
from sitegen.pipeline.engine.compile_cache import CompileCache
from sitegen.pipeline.inferred_columns import (
    ColumnInference,
    private_reads,
    with_known_columns,
    with_usage_wanted,
    with_used_columns,
)
from sitegen.pipeline.last_seen import last_seen_tables
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.select import COMPILED
from sitegen.runner.runner import Runner
from sitegen.secrecy import mask_secrets


def compile_the_rest(
    parsed: ParsedProject,
    runner: Runner,
    known: Facts,
    trace_all: TraceAll,
    last_seen: Mapping[str, Table] | None = None,
    saves_cache: bool = True,
) -> Facts:
    """Adds the SQL of every node to what is `known`, or the reason why it has none. Templates may only query.

    A template that asks about a model which is not built is answered by inference. So is one that asks about
    a source, if `last_seen` is given to say that the sources are out of reach, and not gone.
    """
    runtime, compiled = runner.runtime, runner.compiler.compiled
    cache = CompileCache(parsed, runtime)
    rest = [node for node in parsed.manifest.of_type(*COMPILED) if node.unique_id not in compiled]
    facts = replace(known, compiled=compiled, not_compiled={})
    with runtime.database.unchanging():
        compiled |= cache.find(rest)
        if last_seen is not None:
            facts = with_usage_wanted(facts, last_seen)
            _compile(parsed, runner, facts, rest, trace_all, from_usage=False)
            facts = _with_usage(parsed, runner, facts, last_seen, trace_all)
        elif runtime.graph_readers:
            _compile(parsed, runner, facts, rest, trace_all, from_usage=False)
        else:
            _compile_on_unread_graph(parsed, runner, facts, rest, trace_all, cache)
    if saves_cache:
        cache.save(runner.compiler.repeatable)
    return facts


def _compile_on_unread_graph(
    parsed: ParsedProject,
    runner: Runner,
    facts: Facts,
    nodes: list[Node],
    trace_all: TraceAll,
    cache: CompileCache,
) -> None:
    """The renders that read `graph` are reused, unless another template turns out to read it too."""
    runtime, reused = runner.runtime, cache.find_graph_readers(nodes)
    facts.compiled |= reused
    _compile(parsed, runner, facts, nodes, trace_all, from_usage=False)
    if reused and runtime.graph_readers:
        for node in nodes:
            runner.compiler.forget(node)
        facts.not_compiled.clear()
        runtime.forget_graph()
        _compile(parsed, runner, facts, nodes, trace_all, from_usage=False)
    if runtime.graph_readers:
        cache.keep_graph_readers(runner.compiler.repeatable)


def _with_usage(
    parsed: ParsedProject, runner: Runner, facts: Facts, last_seen: Mapping[str, Table], trace_all: TraceAll
) -> Facts:
    """Works out the unknown tables' columns, and compiles again the nodes that had to do without them."""
    lineage, manifest, built = trace_project(facts, trace_all), facts.manifest, facts.tables or {}
    need_rows = {key: why for key, why in facts.not_compiled.items() if NEEDS_THE_DATABASE in why}
    lacked_columns = facts.not_compiled.keys() - need_rows.keys()
    lacked_columns |= {key for key, sql in facts.compiled.items() if sql.guessed and key not in built}
    untraced = [key for key, each in lineage.items() if each.status == "untraced" and key not in built]
    last_seen = {key: table for key, table in last_seen.items() if key not in lacked_columns}
    stale = lacked_columns | _inferring_below(facts, {*lacked_columns, *untraced})
    again = [node for node in manifest.of_type(*COMPILED) if node.unique_id in stale]

    def compile_again(used: Mapping[str, list[str]]) -> Facts:
        unknown = {key: used.get(key, []) for key in (*(facts.used_columns or ()), *untraced)}
        found = replace(with_used_columns(facts, unknown, last_seen), not_compiled=dict(need_rows))
        for node in again:
            runner.compiler.forget(node)
        _compile(parsed, runner, found, again, trace_all, from_usage=True)
        return found

    private = private_reads(facts, lineage)
    usage = find_usage(manifest, lineage, private)
    found = compile_again(usage.columns)
    # A macro that had no columns wrote `*`, but may rename them once it has some.
    if unsure := [name for name in usage.passed_up if name.node in lacked_columns]:
        after = trace_project(found, trace_all)
        refuted = {name for name in unsure if not gives_unchanged(after[name.node], name.column)}
        if refuted:
            found = compile_again(find_usage(manifest, lineage, private | refuted).columns)
    return found


def _inferring_below(facts: Facts, node_ids: set[str]) -> set[str]:
    """The unbuilt descendants whose templates were given inferred columns, which may now change."""
    below = Graph(facts.manifest).descendants(node_ids).difference(facts.tables or {})
    return {key for key, sql in facts.compiled.items() if sql.inferred and key in below}


def infer_for_templates(parsed: ParsedProject, runner: Runner) -> None:
    """For `compile --offline`, which compiles only the selected nodes and those that they ask about."""
    facts = Facts(manifest=parsed.manifest, generated_at=0, compiled=runner.compiler.compiled)
    last_seen = last_seen_tables(parsed.paths, parsed.manifest, parsed.journal.read(parsed.progress))
    facts = with_usage_wanted(with_known_columns(facts, parsed, {}), {})
    facts = with_used_columns(facts, facts.used_columns or {}, last_seen)
    _compile(parsed, runner, facts, [], trace_each, from_usage=True)


def _compile(
    parsed: ParsedProject,
    runner: Runner,
    facts: Facts,
    nodes: list[Node],
    trace_all: TraceAll,
    from_usage: bool,
) -> None:
    """`facts.compiled` is the compiler's own, and `facts.not_compiled` is filled in."""

    def compile_nodes(some: list[Node]) -> None:
        left = [
            n for n in some if n.unique_id not in facts.compiled and n.unique_id not in facts.not_compiled
        ]
        for result in runner.compile(left, may_write=False):
            if result.failed:
                facts.not_compiled[result.unique_id] = mask_secrets(result.message or "", parsed.secrets)

    runner.runtime.infer = ColumnInference(facts, lambda node: compile_nodes([node]), trace_all, from_usage)
    compile_nodes(nodes)
