"""Column lineage as OpenLineage dataset events, each with a `columnLineage` facet."""

from collections import defaultdict
from datetime import UTC, datetime

from msgspec.structs import replace

from sitegen.catalog.column_reports.reports import Reporter
from sitegen.catalog.privacy.masking import VALUE_MASK
from sitegen.lineage.edges import (
    OUTSIDE,
    ColumnLineage,
    ColumnRef,
    IndirectEdge,
    Kind,
    NodeLineage,
    column_key,
)
from sitegen.manifest.graph import Graph
from sitegen.phrases import phrase
from sitegen.version import VERSION

Json = dict[str, object]

_PRODUCER = f"urn:sitegen:{VERSION}"
_EVENT_SCHEMA = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/DatasetEvent"
_FACET_SCHEMA = (
    "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet"
)
_DIRECT = {"passthrough": "IDENTITY", "rename": "IDENTITY", "aggregate": "AGGREGATION"}
_STRENGTH: tuple[Kind, ...] = ("passthrough", "rename", "constant", "transform", "aggregate")
_UNKNOWN_EPHEMERAL = phrase("ephemeral_untraced")
_INDIRECT = {"filter": "FILTER", "join": "JOIN", "group": "GROUP_BY", "sort": "SORT"}


class OpenLineageExport:
    def __init__(self, reporter: Reporter, namespace: str) -> None:
        self._reporter, self._namespace = reporter, namespace
        self._nodes = reporter.facts.manifest.nodes
        self._inlined: dict[str, NodeLineage] = {}

    def events(self, node_ids: list[str]) -> list[Json]:
        """Return one event for each traced node, without what the site withholds.

        An untraced node gets none, because an empty facet would claim that it has no inputs.
        An ephemeral model is no dataset, so its inputs count as those of the models that read it.
        """
        lineage = self._reporter.lineage
        for key in filter(self._is_ephemeral, Graph(self._reporter.facts.manifest).in_order()):
            self._published(key)  # parents first, so that a long chain of them never nests deeply
        time = datetime.fromtimestamp(self._reporter.facts.generated_at, UTC).isoformat()
        return [
            {
                "eventTime": time,
                "producer": _PRODUCER,
                "schemaURL": _EVENT_SCHEMA,
                "dataset": self._dataset(key) | {"facets": {"columnLineage": self._facet(key)}},
            }
            for key in node_ids
            if key in lineage and lineage[key].status != "untraced"
            if not (self._nodes[key].is_hidden or self._nodes[key].is_ephemeral)
        ]

    def _dataset(self, node_id: str) -> Json:
        node = self._nodes.get(node_id)
        outside = self._reporter.guard.masked_tables.get(node_id, node_id).removeprefix(OUTSIDE)
        parts = [node.database, node.schema, node.alias or node.name] if node else [outside]
        return {"namespace": self._namespace, "name": ".".join(filter(None, parts))}

    def _input(self, source: ColumnRef, transformations: list[Json]) -> Json:
        is_private = column_key(source.node, source.column) in self._reporter.guard.withheld_reads
        field = VALUE_MASK if is_private else source.column
        return self._dataset(source.node) | {"field": field, "transformations": transformations}

    def _is_ephemeral(self, node_id: str) -> bool:
        return node_id in self._nodes and self._nodes[node_id].is_ephemeral

    def _without_ephemerals(self, node_id: str) -> NodeLineage:
        """The node's lineage, carried through each ephemeral model to the tables behind it."""
        if node_id in self._inlined:
            return self._inlined[node_id]
        traced = self._reporter.lineage[node_id]
        parents = {key: self._published(key) for key in traced.tables if self._is_ephemeral(key)}
        reason = traced.reason

        def behind(ref: ColumnRef) -> ColumnLineage:
            nonlocal reason
            if ref.node not in parents:
                return ColumnLineage("passthrough", "", [ref])
            if ref.column not in parents[ref.node].columns:
                reason = reason or _UNKNOWN_EPHEMERAL
            return parents[ref.node].columns.get(ref.column) or ColumnLineage("passthrough", "", [])

        columns = {}
        for name, column in traced.columns.items():
            steps = [behind(ref) for ref in column.inputs]
            kind = max(column.kind, *(step.kind for step in steps), "passthrough", key=_STRENGTH.index)
            inputs = sorted({ref for step in steps for ref in step.inputs}) if parents else column.inputs
            columns[name] = replace(column, kind=kind, inputs=inputs)
        indirect = [
            IndirectEdge(ref.node, ref.column, edge.role)
            for edge in traced.indirect
            for ref in behind(ColumnRef(edge.node, edge.column)).inputs
        ]
        for parent in parents.values():
            indirect += parent.indirect
            reason = reason or (parent.reason and _UNKNOWN_EPHEMERAL)
        found = replace(traced, columns=columns, indirect=list(dict.fromkeys(indirect)), reason=reason)
        return self._inlined.setdefault(node_id, found)

    def _published(self, node_id: str) -> NodeLineage:
        """What may be told of a node: no column that the site withholds, and nothing of a hidden one."""
        if self._nodes[node_id].is_hidden or node_id not in self._reporter.lineage:
            return NodeLineage(status="untraced", reason=_UNKNOWN_EPHEMERAL)
        traced, own = self._without_ephemerals(node_id), self._reporter.lineage[node_id].columns
        withheld = self._reporter.guard.withheld_columns.get(node_id, set())
        columns = {
            name: column
            for name, column in traced.columns.items()
            if withheld.isdisjoint([name, *(ref.column for ref in (*own[name].inputs, *column.inputs))])
        }
        return replace(
            traced, columns=columns, indirect=[e for e in traced.indirect if e.column not in withheld]
        )

    def _facet(self, node_id: str) -> Json:
        traced = self._published(node_id)
        roles: dict[ColumnRef, list[Json]] = defaultdict(list)
        for edge in traced.indirect:
            roles[ColumnRef(edge.node, edge.column)].append(
                {"type": "INDIRECT", "subtype": _INDIRECT[edge.role]}
            )
        facet = {
            "_producer": _PRODUCER,
            "_schemaURL": _FACET_SCHEMA,
            "fields": {name: self._field(node_id, column) for name, column in traced.columns.items()},
            "dataset": [self._input(source, how) for source, how in roles.items()],
        }
        return facet | (
            {"partial": self._reporter.guard.reason(node_id, traced.reason)} if traced.reason else {}
        )

    def _field(self, node_id: str, column: ColumnLineage) -> Json:
        transformation: Json = {
            "type": "DIRECT",
            "subtype": _DIRECT.get(column.kind, "TRANSFORMATION"),
            "description": self._reporter.guard.text(node_id, column.expression),
        }
        return {"inputFields": [self._input(source, [transformation]) for source in column.inputs]}
