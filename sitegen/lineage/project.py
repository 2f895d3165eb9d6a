"""The lineage of a whole project."""

from collections.abc import Callable, Iterable, Mapping
from graphlib import TopologicalSorter

from sitegen.errors import NEEDS_THE_DATABASE
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.request import Request, RequestBuilder
from sitegen.lineage.run_clock import without_stand_ins
from sitegen.manifest.facts import Facts
from sitegen.phrases import phrase

TraceAll = Callable[[list[Request]], Iterable[NodeLineage]]


def trace_each(requests: list[Request]) -> list[NodeLineage]:
    from sitegen.lineage.trace import trace  # so that a fully cached run never loads sqlglot

    return [trace(request) for request in requests]


def trace_project(facts: Facts, trace_all: TraceAll = trace_each) -> dict[str, NodeLineage]:
    """Trace every model and snapshot.

    `trace_all` answers a batch of independent requests in order, and may use a cache or a process pool. A
    fully built project is one batch. Otherwise children wait until their parents' columns are known.
    """
    builder = RequestBuilder(facts)
    node_ids = [node.unique_id for node in facts.manifest.of_type("model", "snapshot") if not node.is_outside]
    order = TopologicalSorter({node_id: builder.waits_for(node_id) for node_id in node_ids})
    order.prepare()
    traced: dict[str, NodeLineage] = {}
    while ready := order.get_ready():
        traced |= trace_batch(facts, builder, ready, traced, trace_all)
        order.done(*ready)
    return {node_id: traced[node_id] for node_id in node_ids}


def trace_tests(
    facts: Facts,
    lineage: Mapping[str, NodeLineage],
    test_ids: Iterable[str],
    trace_all: TraceAll = trace_each,
) -> dict[str, NodeLineage]:
    """Trace data tests, whose columns are those of their failing rows. `lineage` is the project's."""
    return trace_batch(facts, RequestBuilder(facts), test_ids, lineage, trace_all)


def trace_batch(
    facts: Facts,
    builder: RequestBuilder,
    node_ids: Iterable[str],
    known: Mapping[str, NodeLineage],
    trace_all: TraceAll,
) -> dict[str, NodeLineage]:
    found: dict[str, NodeLineage] = {}
    requests: dict[str, Request] = {}
    for node_id in node_ids:
        if reason := _why_untraceable(facts, node_id):
            found[node_id] = NodeLineage(status="untraced", reason=reason)
        else:
            requests[node_id] = builder.build(node_id, known)
    if requests:
        for node_id, lineage in zip(requests, trace_all(list(requests.values())), strict=True):
            found[node_id] = without_stand_ins(lineage, builder.stand_ins(node_id))
    return found


def _why_untraceable(facts: Facts, node_id: str) -> str | None:
    if facts.manifest.nodes[node_id].language != "sql":
        return phrase("python_model")
    if NEEDS_THE_DATABASE in facts.not_compiled.get(node_id, ""):
        return phrase("needs_rows")
    if node_id in facts.not_compiled or node_id not in facts.compiled:
        return phrase("uncompiled")
    return None
