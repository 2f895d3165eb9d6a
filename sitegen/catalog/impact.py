"""All that a change to a column would touch. `static/js/explorer/trace.js` walks the same edges."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from sitegen.catalog.metrics.layer import SemanticLayer
from sitegen.catalog.metrics.tracing import trace_semantic_layer
from sitegen.catalog.owners import owners_of
from sitegen.catalog.readers.project import ProjectReaders
from sitegen.catalog.readers.uses import ANY_TABLE, ConfigUse
from sitegen.catalog.upstream import Step, upstream
from sitegen.lineage.edges import ColumnRef, NodeLineage, column_key
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import TESTS, Manifest
from sitegen.manifest.results import Compiled, Table

# How a column affects a node. value: columns are computed from it. filter, join, group, sort: rows depend on
# it. reads: it is named for no output, or merges or multiplies rows. unknown: the node is not fully traced,
# or its template or a hook may read the column. rows: the node is downstream of one affected in any way but
# `value`, or inlines an affected ephemeral one.
How = Literal["value", "filter", "join", "group", "sort", "reads", "unknown", "rows"]
_ENDS = TESTS | {"exposure", "operation"}
# Columns' keys, and nodes for their rows, that are listed if they are reached but not followed further.
Ends = Container[ColumnRef | str]
_Changed = Mapping[str, list[str]]  # columns, by node


class Touch(Struct, frozen=True, gc=False):
    how: How
    via: str  # the parent through which the change arrives
    column: str | None = None  # that parent's column, where one is known to be the cause


class TouchedConfig(Struct, frozen=True, gc=False):
    """A config or hook of `node` that names a touched column of `via`, or may."""

    node: str
    setting: str
    via: str
    column: str | None
    is_certain: bool


class AffectedOwner(Struct, gc=False):
    name: str
    email: str
    nodes: list[str]


class Impact(Struct, kw_only=True):
    """What a change affects, nearest first."""

    columns: list[ColumnRef] = []  # those whose values are computed from it, at any distance
    fields: list[ColumnRef] = []  # likewise, the fields of semantic models, and metrics
    nodes: dict[str, Touch] = {}  # `how` prefers a clause to "value", and "value" to "rows"
    configs: list[TouchedConfig] = []
    tests: list[str] = []
    exposures: list[str] = []
    owners: list[AffectedOwner] = []


class ColumnGraph:
    """The project's column edges, with those of the semantic layer, indexed in both directions.

    `tests` holds traced data tests. An untraced test whose YAML does not give its columns counts as affected
    whenever its table is.
    """

    def __init__(
        self,
        manifest: Manifest,
        lineage: Mapping[str, NodeLineage],
        tests: Mapping[str, NodeLineage] | None = None,
        tables: Mapping[str, Table] | None = None,
        compiled: Mapping[str, Compiled] | None = None,
    ) -> None:
        self._manifest, self._tests, self._compiled = manifest, tests or {}, compiled or {}
        self._semantic = trace_semantic_layer(SemanticLayer(manifest), tables, lineage)
        self.lineage = {**lineage, **self._semantic}
        self._children: dict[str, list[str]] = defaultdict(list, Graph(manifest).children)
        self._consumers: dict[ColumnRef, list[ColumnRef]] = defaultdict(list)
        self._row_readers: dict[ColumnRef, dict[str, How]] = defaultdict(dict)
        for node_id, traced in self.lineage.items():
            self._index(node_id, traced)

    def _index(self, node_id: str, traced: NodeLineage) -> None:
        feeding = set()
        for name, column in traced.columns.items():
            for source in column.inputs:
                feeding.add(source)
                self._consumers[column_key(source.node, source.column)].append(ColumnRef(node_id, name))
        for edge in traced.indirect:
            self._row_readers[column_key(edge.node, edge.column)].setdefault(node_id, edge.role)
        for source in [*traced.reshapes, *[source for source in traced.reads if source not in feeding]]:
            self._row_readers[column_key(source.node, source.column)].setdefault(node_id, "reads")
        declared = self._manifest.nodes[node_id].depends_on.nodes if node_id in self._manifest.nodes else []
        for table in set(traced.tables).difference(declared):
            self._children[table].append(node_id)

    @cached_property
    def _readers(self) -> ProjectReaders:
        return ProjectReaders(self._manifest, {**self.lineage, **self._tests}, self._compiled)

    def consumers(self, column: ColumnRef) -> list[ColumnRef]:
        """The columns computed directly from this one."""
        return self._consumers.get(column_key(column.node, column.column), [])

    def is_read(self, column: ColumnRef) -> bool:
        key = column_key(column.node, column.column)
        return bool(self._consumers.get(key) or self._row_readers.get(key))

    def upstream(self, *columns: ColumnRef) -> list[Step]:
        return upstream(self.lineage, *columns)

    def impact(
        self, column: ColumnRef, if_dropped: bool = False, is_known: bool = True, ends: Ends = ()
    ) -> Impact:
        """Return what changing the column would affect and, `if_dropped`, all that would then fail.

        Tracing did not allow for a column that was not known, so any child may use such a one.
        """
        reached, by_value, by_rows = self._follow(column, ends)
        changed: dict[str, list[str]] = defaultdict(list)
        for ref in reached:
            changed[ref.node].append(ref.column)
        for parent in changed:
            for child in self._dependants(parent):
                if not is_known or child not in self.lineage or self.lineage[child].status != "traced":
                    by_rows.setdefault(child, Touch("unknown", parent))
        configs: dict[tuple[str, str], TouchedConfig] = {}
        for use, touched in sorted(self._configs_naming(changed), key=lambda pair: not pair[0].is_certain):
            configs.setdefault((use.node, use.setting), touched)
            if use.reshapes:
                how: How = "reads" if use.is_certain else "unknown"
                by_rows.setdefault(use.reshapes, Touch(how, touched.via, touched.column))
        self._add_all_below(by_rows, list(by_rows), ends)
        nodes = by_value | {
            node_id: touch
            for node_id, touch in by_rows.items()
            if touch.how != "rows" or node_id not in by_value
        }
        broken = self._add_inliners(nodes, list(by_value)) if if_dropped else []
        impact = Impact(
            columns=[ref for ref in reached[1:] if ref.node not in self._semantic],
            fields=[ref for ref in reached[1:] if ref.node in self._semantic],
            nodes=nodes,
            configs=list(configs.values()),
        )
        return self._with_consumers(column.node, impact, {*by_rows, *broken}, changed)

    def _follow(
        self, column: ColumnRef, ends: Ends
    ) -> tuple[list[ColumnRef], dict[str, Touch], dict[str, Touch]]:
        """Return the column with all computed from it, their nodes, and the nodes whose rows they decide."""
        reached, seen = [column], {column_key(column.node, column.column)}
        by_value: dict[str, Touch] = {}
        by_rows: dict[str, Touch] = {}
        for source in reached:
            if source is not column and column_key(source.node, source.column) in ends:
                continue
            for node_id, how in self._row_readers.get(column_key(source.node, source.column), {}).items():
                by_rows.setdefault(node_id, Touch(how, source.node, source.column))
            for consumer in self.consumers(source):
                how = "reads" if consumer.node.startswith("semantic_model.") else "value"
                by_value.setdefault(consumer.node, Touch(how, source.node, source.column))
                if (key := column_key(consumer.node, consumer.column)) not in seen:
                    seen.add(key)
                    reached.append(consumer)
        return reached, by_value, by_rows

    def _add_inliners(self, nodes: dict[str, Touch], computing: list[str]) -> list[str]:
        """An ephemeral model's SQL fails inside each model and test that reads it, whichever column they use.

        Add those models, and return the ephemeral ones.
        """
        broken = [key for key in computing if self._manifest.nodes[key].is_ephemeral]
        seen = set(broken)
        for parent in broken:
            for child in self._children_of_type(parent, ("model", "snapshot")):
                nodes.setdefault(child, Touch("rows", parent))
                if self._manifest.nodes[child].is_ephemeral and child not in seen:
                    seen.add(child)
                    broken.append(child)
        return broken

    def _configs_naming(self, changed: _Changed) -> Iterator[tuple[ConfigUse, TouchedConfig]]:
        for number, (table, columns) in enumerate(changed.items()):
            anywhere = [] if number or table in self._semantic else self._readers.configs.get(ANY_TABLE, [])
            for use in [*self._readers.configs.get(table, ()), *anywhere]:
                if named := next((name for name in columns if use.names(name.lower())), None):
                    yield use, TouchedConfig(use.node, use.setting, table, named, use.is_certain)

    def impact_of_rows(self, node_id: str, ends: Ends = ()) -> Impact:
        """Return what a change to the node's rows, or its removal, would affect."""
        impact = Impact()
        impact.nodes = dict.fromkeys(self._dependants(node_id), Touch("rows", node_id))
        self._add_all_below(impact.nodes, list(impact.nodes), ends)
        tables = [] if node_id in self._semantic else [node_id, ANY_TABLE]
        uses = [use for key in tables for use in self._readers.configs.get(key, ()) if use.node != node_id]
        # A template adds nothing to a model that is already below.
        uses = [use for use in uses if not (use.is_of_template and use.node in impact.nodes)]
        chosen = list(dict.fromkeys(use.node for use in uses if use.is_of_template))
        impact.nodes |= dict.fromkeys(chosen, Touch("unknown", node_id))
        self._add_all_below(impact.nodes, chosen, ends)
        configs = {
            (use.node, use.setting): TouchedConfig(use.node, use.setting, node_id, None, use.is_certain)
            for use in sorted(uses, key=lambda use: use.is_certain)
        }
        impact.configs = list(configs.values())
        return self._with_consumers(node_id, impact, {node_id, *impact.nodes}, {})

    def _children_of_type(self, node_id: str, types: Container[str]) -> list[str]:
        nodes = self._manifest.nodes
        return [
            child
            for child in self._children.get(node_id, [])
            if child in nodes and nodes[child].resource_type in types
        ]

    def _dependants(self, node_id: str) -> list[str]:
        ends = set(self._children_of_type(node_id, _ENDS))
        return [child for child in self._children.get(node_id, []) if child not in ends]

    def _add_all_below(self, nodes: dict[str, Touch], starts: list[str], ends: Ends) -> None:
        for parent in starts:
            for child in () if parent in ends else self._dependants(parent):
                if child not in nodes:
                    nodes[child] = Touch("rows", parent)
                    starts.append(child)

    def _with_consumers(self, start: str, impact: Impact, whole: set[str], changed: _Changed) -> Impact:
        """Add tests, exposures and owners.

        Any column of a node in `whole` may change; elsewhere only `changed`.
        """
        impact.nodes.pop(start, None)
        touched = [start, *impact.nodes]
        tests = {
            test_id: None
            for node_id in touched
            for test_id, columns in self._readers.tests.get(node_id, {}).items()
            if node_id in whole
            or columns is None
            or not columns.isdisjoint(map(str.lower, changed.get(node_id, ())))
        }
        exposures = {
            child: None for node_id in touched for child in self._children_of_type(node_id, ["exposure"])
        }
        impact.tests, impact.exposures = list(tests), list(exposures)
        configured = [config.node for config in impact.configs if config.node != start]
        impact.owners = self._owners(list(dict.fromkeys([*impact.nodes, *configured, *exposures])))
        return impact

    def _owners(self, node_ids: list[str]) -> list[AffectedOwner]:
        owners: dict[tuple[str, str], AffectedOwner] = {}
        for node in filter(None, map(self._manifest.nodes.get, node_ids)):
            for owner in owners_of(node, self._manifest):
                name, email = owner.name, ", ".join(owner.emails)
                owners.setdefault((name, email), AffectedOwner(name, email, [])).nodes.append(node.unique_id)
        return list(owners.values())
