"""The lineage and impact reports as plain values. They are also the JSON that the commands print."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from sitegen.catalog.conditions import Condition, conditions_behind, own_conditions
from sitegen.catalog.impact import AffectedOwner, ColumnGraph, How, TouchedConfig
from sitegen.catalog.known_columns import columns_of
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES, Definition
from sitegen.catalog.metrics.layer import SemanticLayer
from sitegen.catalog.metrics.withheld import WITHHELD, public_semantic_lineage
from sitegen.catalog.owners import owners_of
from sitegen.catalog.privacy.declarations import publishable
from sitegen.catalog.privacy.masking import VALUE_MASK
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.catalog.upstream import Step
from sitegen.catalog.vanished import former_columns, gone_columns, with_columns_restored
from sitegen.lineage.edges import OUTSIDE, ColumnRef, IndirectEdge, Kind, NodeLineage, Status
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph


class NodeSummary(Struct, omit_defaults=True):
    name: str
    type: str  # its resource type, or "outside"
    status: Status | None = None
    reason: str | None = None
    owner: str | None = None
    url: str | None = None
    is_withheld: bool = False  # part of a definition in the semantic layer came from the environment


class ColumnSummary(Struct, kw_only=True):
    node: str
    column: str
    kind: Kind | None = None  # None at a source or seed, and where it is not known
    expression: str | None = None
    line: int | None = None
    inputs: list[ColumnRef] = []

    @property
    def ref(self) -> ColumnRef:
        return ColumnRef(self.node, self.column)


class TreeLine(ColumnSummary, kw_only=True):
    depth: int
    is_repeat: bool  # its inputs are listed under an earlier line


class LineageReport(Struct, kw_only=True):
    node: str
    column: str | None
    columns: list[TreeLine]  # in reading order
    indirect: dict[str, list[IndirectEdge]]  # what chooses the rows of each node on the way
    filter_fields: list[TreeLine] = []  # the trees of the fields that metrics on the way filter on
    conditions: list[Condition] = []  # that chose those rows, nearest first
    metric: Definition | None = None  # when the node is one
    nodes: dict[str, NodeSummary]


class TouchedNode(Struct):
    node: str
    how: How
    via: str
    column: str | None


class TouchedConsumer(Struct):
    """A test or an exposure, with the touched nodes that it depends on."""

    node: str
    via: list[str]


class ImpactReport(Struct, kw_only=True):
    node: str
    column: str | None
    is_gone: bool = False  # the column has vanished, and this is what relied on it
    is_known: bool = True  # false where the node's columns are not all known, and nothing names this one
    columns: list[ColumnSummary]  # their `inputs` are only the touched ones
    fields: list[ColumnSummary] = []  # likewise, the fields of semantic models, and metrics
    models: list[TouchedNode]
    configs: list[TouchedConfig] = []
    tests: list[TouchedConsumer]
    exposures: list[TouchedConsumer]
    owners: list[AffectedOwner]
    nodes: dict[str, NodeSummary]


class Reporter:
    """Builds the reports. Formulas are masked as on the site, because reports get pasted into tickets."""

    def __init__(
        self, facts: Facts, lineage: Mapping[str, NodeLineage], tests: Mapping[str, NodeLineage] | None = None
    ) -> None:
        """`tests` holds the traces of data tests, which only `impact` needs."""
        self.facts, self.lineage, self._tests = facts, lineage, tests or {}
        dag = Graph(facts.manifest)
        self.guard = SqlGuard(facts, lineage, dag, dag.in_order())
        self.graph = ColumnGraph(facts.manifest, lineage, tests, facts.known_tables, facts.compiled)

    def with_gone_columns(self, asked: ColumnRef) -> "Reporter":
        """All of them are put back, as for the explorer, since one model may name several."""
        gone = gone_columns(self.facts, self.lineage)
        gone.setdefault(asked.node, [asked.column])  # of a hidden node
        _, facts, traced = with_columns_restored(self.facts, {**self.lineage, **self._tests}, gone)
        return Reporter(
            facts, {key: traced[key] for key in self.lineage}, {k: traced[k] for k in self._tests}
        )

    def upstream(self, node_id: str, column: str | None) -> LineageReport:
        """Report where one column comes from, or every column of the node."""
        lineage = self.graph.lineage
        names = [column] if column else columns_of(node_id, self.facts.known_tables, lineage)[0]
        starts = [ColumnRef(node_id, name) for name in names]
        if node_id.startswith("saved_query."):
            starts = [ref for ref in lineage[node_id].reads if ref.node.startswith("metric.")]
        lines = list(map(self._line, self.graph.upstream(*starts)))
        on_the_way = list(dict.fromkeys([node_id, *[line.node for line in lines]]))
        indirect = {
            key: lineage[key].indirect for key in on_the_way if key in lineage and lineage[key].indirect
        }
        conditions = conditions_behind(node_id, [line.ref for line in lines], lineage, self._conditions)
        filtered_on = [
            ColumnRef(edge.node, edge.column)
            for key, edges in indirect.items()
            for edge in edges
            if edge.role == "filter" and key not in self.lineage
        ]
        filter_fields = list(map(self._line, self.graph.upstream(*dict.fromkeys(filtered_on))))
        shaping = [edge.node for edges in indirect.values() for edge in edges]
        shaping += [line.node for line in filter_fields] + [each.node for each in conditions]
        return LineageReport(
            node=node_id,
            column=column,
            columns=lines,
            indirect=indirect,
            filter_fields=filter_fields,
            conditions=conditions,
            metric=self._public_layer.definitions.get(node_id) if node_id.startswith("metric.") else None,
            nodes=self._nodes([*on_the_way, *shaping]),
        )

    def impact(self, node_id: str, column: str | None, is_gone: bool = False) -> ImpactReport:
        """Report what a change to one column, or to the whole node, would affect."""
        start = ColumnRef(node_id, column or "")
        is_known = not column or self._is_known(start)
        found = self.graph.impact(start, True, is_known) if column else self.graph.impact_of_rows(node_id)
        touched = {node_id, *found.nodes}
        changed = {(ref.node, ref.column.lower()) for ref in [start, *found.columns, *found.fields]}
        configured = [config.node for config in found.configs]
        return ImpactReport(
            node=node_id,
            column=column,
            is_gone=is_gone,
            is_known=is_known,
            columns=[self._column(ref, changed) for ref in found.columns],
            fields=[self._column(ref, changed) for ref in found.fields],
            models=[
                TouchedNode(key, touch.how, touch.via, touch.column) for key, touch in found.nodes.items()
            ],
            configs=found.configs,
            tests=[self._consumer(key, touched) for key in found.tests],
            exposures=[self._consumer(key, touched) for key in found.exposures],
            owners=found.owners,
            nodes=self._nodes([node_id, *found.nodes, *configured, *found.tests, *found.exposures]),
        )

    def _is_known(self, ref: ColumnRef) -> bool:
        names, is_complete = columns_of(ref.node, self.facts.known_tables, self.graph.lineage)
        listed = map(str.lower, [*names, *former_columns(ref.node, self.facts)])
        return is_complete or self.graph.is_read(ref) or ref.column.lower() in listed

    @cached_property
    def _public_layer(self) -> SemanticLayer:
        return SemanticLayer(publishable(self.facts.manifest))

    @cached_property
    def _public_fields(self) -> dict[str, NodeLineage]:
        facts = self.facts
        return public_semantic_lineage(self._public_layer, facts.manifest, facts.known_tables, self.lineage)

    def _formula(self, ref: ColumnRef, expression: str) -> str:
        """The semantic layer's are written again, from definitions without the environment's values."""
        if self.facts.manifest.nodes[ref.node].resource_type not in SEMANTIC_TYPES:
            return self.guard.text(ref.node, expression)
        public = self._public_fields[ref.node].columns.get(ref.column)
        return public.expression if public else VALUE_MASK

    def _conditions(self, node_id: str) -> list[Condition]:
        return own_conditions(node_id, self.lineage[node_id], self.guard) if node_id in self.lineage else []

    def _column(self, ref: ColumnRef, changed: set[tuple[str, str]]) -> ColumnSummary:
        traced = self.graph.lineage[ref.node].columns[ref.column]
        return ColumnSummary(
            node=ref.node,
            column=ref.column,
            kind=traced.kind,
            expression=self._formula(ref, traced.expression),
            line=traced.line,
            inputs=[source for source in traced.inputs if (source.node, source.column.lower()) in changed],
        )

    def _line(self, step: Step) -> TreeLine:
        line = TreeLine(
            node=step.column.node, column=step.column.column, depth=step.depth, is_repeat=step.is_repeat
        )
        if traced := step.lineage:
            line.kind, line.line, line.inputs = traced.kind, traced.line, traced.inputs
            line.expression = self._formula(step.column, traced.expression)
        return line

    def _consumer(self, node_id: str, touched: set[str]) -> TouchedConsumer:
        named = self._tests[node_id].tables if node_id in self._tests else []
        parents = dict.fromkeys([*self.facts.manifest.nodes[node_id].depends_on.nodes, *named])
        return TouchedConsumer(node_id, [parent for parent in parents if parent in touched])

    def _nodes(self, node_ids: list[str]) -> dict[str, NodeSummary]:
        return {node_id: self._node(node_id) for node_id in dict.fromkeys(node_ids)}

    def _node(self, node_id: str) -> NodeSummary:
        node = self.facts.manifest.nodes.get(node_id)
        if node is None:
            return NodeSummary(node_id.removeprefix(OUTSIDE), "outside")
        summary = NodeSummary(node.display_name, node.resource_type, url=node.url)
        summary.owner = ", ".join(owner.name for owner in owners_of(node, self.facts.manifest)) or None
        if traced := self.graph.lineage.get(node_id):
            summary.status, summary.reason = (
                traced.status,
                traced.reason and self.guard.reason(node_id, traced.reason),
            )
        if node.resource_type in SEMANTIC_TYPES:
            summary.is_withheld = self._public_fields[node_id].reason == WITHHELD
        return summary
