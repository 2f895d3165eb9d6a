"""Tracing as if the columns that have vanished were still there, to find what still relies on them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.catalog.known_columns import columns_of
from sitegen.lineage.edges import ColumnLineage, NodeLineage
from sitegen.lineage.project import TraceAll, trace_batch, trace_each
from sitegen.lineage.request import RequestBuilder
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import RELATIONS
from sitegen.manifest.results import TableColumn
from sitegen.phrases import phrase

Gone = Mapping[str, list[str]]  # columns, by node
_LISTS_COLUMNS = phrase("lists_columns")


class Restored(NamedTuple):
    gone: Gone
    facts: Facts
    lineage: dict[str, NodeLineage]  # of models and tests; what did not change is the same object


def former_columns(node_id: str, facts: Facts) -> list[str]:
    """Return the columns that YAML documents, less the fields of structs, and those that a run recorded."""
    node, series = facts.manifest.nodes.get(node_id), facts.history.series.get(node_id)
    documented = [each.name.strip('"') for each in node.public_columns.values()] if node else []
    recorded = [column.name for columns in series.columns.values() for column in columns] if series else []
    return [name for name in dict.fromkeys([*documented, *recorded]) if "." not in name or name in recorded]


def gone_columns(facts: Facts, lineage: Mapping[str, NodeLineage]) -> dict[str, list[str]]:
    """Return those of the nodes that are not hidden."""
    gone, tables = {}, facts.known_tables
    for node in facts.manifest.of_type(*RELATIONS):
        known, is_complete = columns_of(node.unique_id, tables, lineage)
        if is_complete and not node.is_hidden:
            former = {name.lower(): name for name in former_columns(node.unique_id, facts)}
            present = set(map(str.lower, known))
            if names := [name for key, name in former.items() if key not in present]:
                gone[node.unique_id] = names
    return gone


def with_columns_restored(
    facts: Facts, lineage: Mapping[str, NodeLineage], gone: Gone, trace_all: TraceAll = trace_each
) -> Restored:
    """Trace again the models and tests in `lineage` that read a table which gains a column.

    The models below take their columns from their SQL, since `*` may have rebuilt them without it.
    """
    restored, tables = dict(lineage), dict(facts.known_tables)
    if not gone:
        return Restored(gone, facts, restored)
    graph = Graph(facts.manifest)
    for node_id, names in gone.items():
        if table := tables.get(node_id):
            tables[node_id] = replace(table, columns=[*table.columns, *(TableColumn(n, "") for n in names)])
    for node_id in graph.descendants(gone):
        if node_id in lineage and lineage[node_id].all_columns:
            tables.pop(node_id, None)
    facts = replace(facts, tables=tables, inferred={})
    builder, widened = RequestBuilder(facts), set(gone)
    for level in _levels(graph, lineage):
        readers = [
            key
            for key in level
            if lineage[key].status != "untraced"
            and not widened.isdisjoint([*lineage[key].tables, *graph.parents[key]])
        ]
        for key, traced in trace_batch(facts, builder, readers, restored, trace_all).items():
            if facts.compiled[key].listed_columns and traced.status == "traced":
                traced = replace(traced, status="partial", reason=_LISTS_COLUMNS)
            if traced != lineage[key]:
                restored[key] = traced
            if traced.columns.keys() != lineage[key].columns.keys():
                widened.add(key)
        restored |= {key: _with_columns(restored[key], gone[key]) for key in level if key in gone}
    return Restored(gone, facts, restored)


def _levels(graph: Graph, node_ids: Iterable[str]) -> list[list[str]]:
    """Group the nodes so that each group can be traced at once, parents first."""
    depths: dict[str, int] = {}
    for key in graph.in_order():
        depths[key] = 1 + max((depths.get(parent, 0) for parent in graph.parents[key]), default=0)
    levels = defaultdict(list)
    for key in node_ids:
        levels[depths[key]].append(key)
    return [levels[depth] for depth in sorted(levels)]


def _with_columns(traced: NodeLineage, names: list[str]) -> NodeLineage:
    """Add those that its SQL no longer gives, with no inputs."""
    present = set(map(str.lower, traced.columns))
    added = {name: ColumnLineage("constant", "", []) for name in names if name.lower() not in present}
    return replace(traced, columns=traced.columns | added)
