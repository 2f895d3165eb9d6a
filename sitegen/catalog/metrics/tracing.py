"""Lineage for the semantic layer, in the same form as a model's.

A semantic model's columns are its fields. A metric has one column, of its own name. A saved query has none.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from sitegen.catalog.known_columns import columns_of
from sitegen.catalog.metrics.definitions import Definition, Filter, Measure, Reference
from sitegen.catalog.metrics.filters import read_filters, read_reference
from sitegen.catalog.metrics.formulas import measure_formula, metric_formula
from sitegen.catalog.metrics.layer import Field, SemanticLayer
from sitegen.catalog.privacy.masking import VALUE_MASK
from sitegen.catalog.readers.names import KEYWORDS, names_in
from sitegen.lineage.edges import ColumnLineage, ColumnRef, IndirectEdge, Kind, NodeLineage, Role
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Table
from sitegen.phrases import phrase

_METRIC_TIME = "metric_time"
_IDENTIFYING = ("primary", "unique", "natural")
_UNKNOWN_PART = phrase("unknown_semantic_part")
_UNKNOWN_COLUMN = phrase("unknown_semantic_column")


def trace_semantic_layer(
    layer: SemanticLayer, tables: Mapping[str, Table] | None, lineage: Mapping[str, NodeLineage]
) -> dict[str, NodeLineage]:
    traced = {key: _trace_semantic_model(node, layer, tables, lineage) for key, node in layer.models.items()}
    tracer = _MetricTracer(layer, traced)
    traced |= {key: tracer.metric(definition) for key, definition in layer.definitions.items()}
    return traced | {
        node.unique_id: tracer.saved_query(node) for node in layer.manifest.of_type("saved_query")
    }


def _trace_semantic_model(
    node: Node, layer: SemanticLayer, tables: Mapping[str, Table] | None, lineage: Mapping[str, NodeLineage]
) -> NodeLineage:
    """A field that names only columns that do not exist is left out: its inputs are unknown."""
    table = layer.table_of(node)
    if table is None:
        return NodeLineage(status="untraced", reason=phrase("model_not_found"))
    names, is_complete = columns_of(table.unique_id, tables, lineage)
    spelled = {name.lower(): name for name in names}
    columns = {}
    for field in layer.fields[node.unique_id].values():
        expression = field.expression or field.name
        words = [
            word
            for word in names_in(expression, layer.manifest.adapter_type)
            if word in spelled or word not in (*KEYWORDS, VALUE_MASK)
        ]
        inputs = [
            ColumnRef(table.unique_id, spelled.get(w, w)) for w in words if w in spelled or not is_complete
        ]
        is_copy = words == [expression.strip('"`').lower()]
        if inputs or not words:
            formula = measure_formula(field.measure) if field.measure else expression
            columns[field.name] = ColumnLineage(_kind(field, inputs, is_copy), formula, inputs)
    return NodeLineage(
        status="traced",
        columns=columns,
        reads=sorted({source for column in columns.values() for source in column.inputs}),
        tables=[table.unique_id],
        all_columns=len(columns) == len(layer.fields[node.unique_id]),
    )


def _kind(field: Field, inputs: list[ColumnRef], is_copy: bool) -> Kind:
    if field.measure:
        return "aggregate"
    if is_copy:
        return "passthrough" if inputs[0].column.lower() == field.name.lower() else "rename"
    return "transform" if inputs else "constant"


class _MetricTracer:
    """An edge of None stands for something that was named and not found."""

    def __init__(self, layer: SemanticLayer, models: Mapping[str, NodeLineage]) -> None:
        self._layer, self._models = layer, models
        self._spines = [edge for node in layer.manifest.of_type("model") if (edge := _time_spine(node))]
        self._measures: dict[str, list[Measure]] = {}  # by metric, at any depth
        for key, definition in layer.definitions.items():
            own = [each.measure for each in definition.inputs if each.measure]
            below = [
                found for each in definition.inputs for found in self._measures.get(each.metric or "", ())
            ]
            self._measures[key] = list(dict.fromkeys([*own, *below]))
        self._identified_by: dict[str, list[str]] = defaultdict(list)  # semantic models, by entity
        for key, fields in layer.fields.items():
            entities = [name for name, field in fields.items() if field.type in _IDENTIFYING]
            for name in dict.fromkeys([*entities, layer.models[key].details.primary_entity.lower()]):
                self._identified_by[name].append(key)

    def metric(self, metric: Definition) -> NodeLineage:
        inputs: list[ColumnRef | None] = []
        edges = list(self._filter_edges(metric.filters, self._measures[metric.id]))
        for index, each in enumerate(metric.inputs):
            measures = [each.measure] if each.measure else self._measures.get(each.metric or "", [])
            edges += self._filter_edges(each.filters, measures)
            if each.measure:
                inputs.append(ColumnRef(each.measure.semantic_model, each.measure.name))
                edges += self._measure_edges(each.measure)
            else:
                inputs.append(ColumnRef(each.metric, each.name) if each.metric else None)
            if metric.type == "conversion":
                shared = [metric.entity, *(pair[min(index, 1)] for pair in metric.constant_properties)]
                edges += [self._edge(m.semantic_model, name, "join") for m in measures for name in shared]
        edges += self._spines if _needs_time_spine(metric) else []
        kind: Kind = "aggregate" if any(each.measure for each in metric.inputs) else "transform"
        column = ColumnLineage(kind, metric_formula(metric), list(dict.fromkeys(filter(None, inputs))))
        traced = self._lineage(inputs or [None], edges)
        traced.columns = {metric.name: column}
        return traced

    def saved_query(self, node: Node) -> NodeLineage:
        params = node.details.query_params
        metrics = [self._layer.metrics.get(name) for name in params.get("metrics") or ()]
        measures = [each for metric in metrics if metric for each in self._measures[metric.unique_id]]
        edges = list(self._filter_edges(read_filters(params.get("where")), measures))
        for group in params.get("group_by") or ():
            reference = read_reference(group) or Reference("dimension", tuple(group.lower().split("__")))
            edges += self._reference_edges(reference, measures, "group")
        return self._lineage(
            [ColumnRef(each.unique_id, each.name) if each else None for each in metrics], edges
        )

    def _lineage(self, inputs: list[ColumnRef | None], edges: Iterable[IndirectEdge | None]) -> NodeLineage:
        edges = set(edges)
        indirect = sorted(filter(None, edges))
        reads = sorted({*filter(None, inputs), *(ColumnRef(edge.node, edge.column) for edge in indirect)})
        reason = _UNKNOWN_PART if None in inputs or None in edges else None
        if any(
            ref.node in self._models and ref.column not in self._models[ref.node].columns for ref in reads
        ):
            reason = reason or _UNKNOWN_COLUMN
        return NodeLineage(
            status="partial" if reason else "traced",
            reason=reason,
            indirect=indirect,
            reads=reads,
            tables=sorted({source.node for source in reads}),
            all_columns=True,
        )

    def _measure_edges(self, measure: Measure) -> Iterator[IndirectEdge | None]:
        home = measure.semantic_model
        if measure.time_dimension:
            yield self._edge(home, measure.time_dimension, "group")
        if snapshot := measure.non_additive:
            yield self._edge(home, snapshot.dimension, "filter")
            yield from (self._edge(home, entity, "group") for entity in snapshot.groups)

    def _filter_edges(self, filters: list[Filter], measures: list[Measure]) -> Iterator[IndirectEdge | None]:
        for each in filters:
            if not each.references:  # plain SQL, over the fields of the measures' own semantic models
                names = names_in(each.sql, self._layer.manifest.adapter_type)
                found = (self._edge(m.semantic_model, name, "filter") for m in measures for name in names)
                yield from _or_unknown(list(filter(None, found)))
            for reference in each.references:
                yield from self._reference_edges(reference, measures, "filter")

    def _reference_edges(
        self, reference: Reference, measures: list[Measure], role: Role
    ) -> Iterator[IndirectEdge | None]:
        homes = list(dict.fromkeys(measure.semantic_model for measure in measures))
        if reference.kind == "metric":
            metric = self._layer.metrics.get(reference.path[0])
            yield IndirectEdge(metric.unique_id, metric.name, role) if metric else None
            homes += [each.semantic_model for each in self._measures[metric.unique_id]] if metric else []
            entities = [name for group in reference.group_by for name in group.split("__")]
            yield from filter(None, (self._edge(home, name, "join") for home in homes for name in entities))
        elif reference.path[0] == _METRIC_TIME:
            yield from (
                self._edge(m.semantic_model, m.time_dimension, role) for m in measures if m.time_dimension
            )
        else:
            for home in homes:
                found = self._follow(home, reference.path, role)
                yield from _or_unknown(found or self._less_its_grain(home, reference.path, role))

    def _less_its_grain(self, home: str, path: tuple[str, ...], role: Role) -> list[IndirectEdge]:
        found = self._follow(home, path[:-1], role)
        return (
            found
            if found and self._layer.fields[found[0].node][found[0].column.lower()].type == "time"
            else []
        )

    def _follow(self, home: str, path: tuple[str, ...], role: Role) -> list[IndirectEdge]:
        """Return the field at the end of `entity__…__name` and the keys that join to it, or nothing."""
        is_local = len(path) == 1 or (len(path) == 2 and self._has(home, path[0], or_is_identified=True))
        if is_local and (own := self._edge(home, path[-1], role)):
            return [own]
        edges: list[IndirectEdge | None] = []
        starts = [home]
        for entity, following in pairwise(path):
            edges += [self._edge(start, entity, "join") for start in starts]
            starts = [other for other in self._identified_by.get(entity, ()) if self._has(other, following)]
            edges += [self._edge(start, entity, "join") for start in starts]
        ends = [self._edge(start, path[-1], role) for start in starts] if len(path) > 1 else []
        return list(filter(None, [*ends, *edges])) if ends else []

    def _has(self, semantic_model: str, name: str, or_is_identified: bool = False) -> bool:
        is_identified = or_is_identified and semantic_model in self._identified_by.get(name, ())
        return is_identified or name in self._layer.fields[semantic_model]

    def _edge(self, semantic_model: str, name: str, role: Role) -> IndirectEdge | None:
        field = self._layer.fields[semantic_model].get(name.lower())
        return IndirectEdge(semantic_model, field.name, role) if field else None


def _or_unknown(edges: list[IndirectEdge]) -> list[IndirectEdge | None]:
    return [*edges] or [None]


def _time_spine(node: Node) -> IndirectEdge | None:
    """Before dbt 1.9, the spine was the model of this name."""
    usual = "date_day" if node.name == "metricflow_time_spine" else None
    column = (node.details.time_spine or {}).get("standard_granularity_column") or usual
    return IndirectEdge(node.unique_id, column, "join") if column else None


def _needs_time_spine(metric: Definition) -> bool:
    return metric.type in ("cumulative", "conversion") or any(
        each.offset or each.offset_to_grain or each.has_every_period for each in metric.inputs
    )
