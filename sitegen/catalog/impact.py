"""Where a column comes from, and all that a change to it would touch."""

from collections import defaultdict
from collections.abc import Container, Mapping
from typing import Literal

from msgspec import Struct

from sitegen.catalog.details import owner_of
from sitegen.catalog.inheritance import column_key
from sitegen.catalog.tested_columns import columns_tested, semantic_names
from sitegen.lineage.edges import ColumnLineage, ColumnRef, NodeLineage
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import TESTS, Manifest

# How a column affects a node. value: columns are computed from it. filter, join, group, sort: rows depend on
# it. reads: it is named for no output, or merges or multiplies rows. unknown: the node is not fully traced.
# rows: the node is downstream of one affected in any way but `value`.
How = Literal["value", "filter", "join", "group", "sort", "reads", "unknown", "rows"]
_ENDS = TESTS | {"exposure"}


class Step(Struct, frozen=True, gc=False):
    """A line of the tree of a column's inputs."""

    column: ColumnRef
    depth: int
    lineage: ColumnLineage | None  # None at a source or seed, and where the inputs are unknown
    is_repeat: bool = False  # its inputs are listed under an earlier step


class Touch(Struct, frozen=True, gc=False):
    how: How
    via: str  # the parent through which the change arrives
    column: str | None = None  # that parent's column, where one is known to be the cause


class Owner(Struct, gc=False):
    name: str
    email: str
    nodes: list[str]


class Impact(Struct, kw_only=True):
    """What a change affects, nearest first."""

    columns: list[ColumnRef] = []  # those whose values are computed from it, at any distance
    nodes: dict[str, Touch] = {}  # `how` prefers a clause to "value", and "value" to "rows"
    tests: list[str] = []
    exposures: list[str] = []
    owners: list[Owner] = []


class ColumnGraph:
    """The project's column edges, indexed in both directions.

    `tests` holds traced data tests. An untraced test whose YAML does not give its columns counts as affected
    whenever its table is.
    """

    def __init__(
        self,
        manifest: Manifest,
        lineage: Mapping[str, NodeLineage],
        tests: Mapping[str, NodeLineage] | None = None,
    ) -> None:
        self._manifest, self._lineage, self._tests = manifest, lineage, tests or {}
        self._children: dict[str, list[str]] = defaultdict(list, Graph(manifest).children)
        self._columns: dict[ColumnRef, ColumnLineage] = {}
        self._consumers: dict[ColumnRef, list[ColumnRef]] = defaultdict(list)
        self._row_readers: dict[ColumnRef, dict[str, How]] = defaultdict(dict)
        for node_id, traced in lineage.items():
            self._index(node_id, traced)
        for node_id, traced in {**lineage, **self._tests}.items():
            declared = manifest.nodes[node_id].depends_on.nodes if node_id in manifest.nodes else []
            for table in set(traced.tables).difference(declared):
                self._children[table].append(node_id)

    def _index(self, node_id: str, traced: NodeLineage) -> None:
        feeding = set()
        for name, column in traced.columns.items():
            self._columns[column_key(node_id, name)] = column
            for source in column.inputs:
                feeding.add(source)
                self._consumers[column_key(source.node, source.column)].append(ColumnRef(node_id, name))
        for edge in traced.indirect:
            self._row_readers[column_key(edge.node, edge.column)].setdefault(node_id, edge.role)
        for source in [*traced.reshapes, *[source for source in traced.reads if source not in feeding]]:
            self._row_readers[column_key(source.node, source.column)].setdefault(node_id, "reads")

    def consumers(self, column: ColumnRef) -> list[ColumnRef]:
        """The columns computed directly from this one."""
        return self._consumers.get(column_key(column.node, column.column), [])

    def upstream(self, *columns: ColumnRef) -> list[Step]:
        """List each column and then the tree of its inputs, in reading order. No branch is expanded twice."""
        steps: list[Step] = []
        expanded: set[ColumnRef] = set()
        waiting = [(column, 0) for column in reversed(columns)]
        while waiting:
            current, depth = waiting.pop()
            key = column_key(current.node, current.column)
            found = self._columns.get(key)
            steps.append(Step(current, depth, found, is_repeat=key in expanded))
            if found and found.inputs and key not in expanded:
                expanded.add(key)
                waiting += [(source, depth + 1) for source in reversed(found.inputs)]
        return steps

    def impact(self, column: ColumnRef) -> Impact:
        """Return what changing or dropping the column would affect."""
        changed = {column_key(column.node, column.column)}
        by_value: dict[str, Touch] = {}
        by_rows: dict[str, Touch] = {}
        reached = [column]
        for source in reached:
            for node_id, how in self._row_readers.get(column_key(source.node, source.column), {}).items():
                by_rows.setdefault(node_id, Touch(how, source.node, source.column))
            for consumer in self.consumers(source):
                by_value.setdefault(consumer.node, Touch("value", source.node, source.column))
                if (key := column_key(consumer.node, consumer.column)) not in changed:
                    changed.add(key)
                    reached.append(consumer)
        for parent in [column.node, *by_value]:
            for child in self._dependants(parent):
                if touch := self._touch_of_untraced(parent, child, changed):
                    by_rows.setdefault(child, touch)
        self._add_all_below(by_rows, list(by_rows))
        nodes = by_value | {
            node_id: touch
            for node_id, touch in by_rows.items()
            if touch.how != "rows" or node_id not in by_value
        }
        return self._with_consumers(column.node, reached[1:], nodes, set(by_rows), changed)

    def _touch_of_untraced(self, parent: str, child: str, changed: set[ColumnRef]) -> Touch | None:
        """Return how a child that is not fully traced may be affected."""
        if child in self._lineage:
            return None if self._lineage[child].status == "traced" else Touch("unknown", parent)
        names = semantic_names(self._manifest.nodes[child])
        if not names:
            return Touch("unknown", parent)
        named = next((name for name in names if ColumnRef(parent, name) in changed), None)
        return Touch("reads", parent, named) if named else None

    def impact_of_rows(self, node_id: str) -> Impact:
        """Return what a change to the node's rows, or its removal, would affect."""
        nodes: dict[str, Touch] = {}
        self._add_all_below(nodes, [node_id])
        return self._with_consumers(node_id, [], nodes, {node_id, *nodes}, set())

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

    def _add_all_below(self, nodes: dict[str, Touch], starts: list[str]) -> None:
        for parent in starts:
            for child in self._dependants(parent):
                if child not in nodes:
                    nodes[child] = Touch("rows", parent)
                    starts.append(child)

    def _with_consumers(
        self,
        start: str,
        columns: list[ColumnRef],
        nodes: dict[str, Touch],
        whole: set[str],
        changed: set[ColumnRef],
    ) -> Impact:
        """Add tests, exposures and owners.

        Any column of a node in `whole` may change; elsewhere only `changed`.
        """
        nodes.pop(start, None)
        touched = [start, *nodes]
        tests = {
            test_id: None
            for node_id in touched
            for test_id in self._children_of_type(node_id, TESTS)
            if node_id in whole or self._tests_any(test_id, changed)
        }
        exposures = {
            child: None for node_id in touched for child in self._children_of_type(node_id, ["exposure"])
        }
        owners = self._owners([*nodes, *exposures])
        return Impact(
            columns=columns, nodes=nodes, tests=list(tests), exposures=list(exposures), owners=owners
        )

    def _tests_any(self, test_id: str, changed: set[ColumnRef]) -> bool:
        tested = columns_tested(self._manifest.nodes[test_id], self._tests.get(test_id))
        return tested is None or not changed.isdisjoint(tested)

    def _owners(self, node_ids: list[str]) -> list[Owner]:
        owners: dict[tuple[str, str], Owner] = {}
        for node in filter(None, map(self._manifest.nodes.get, node_ids)):
            name, email = owner_of(node, self._manifest)
            if name:
                owners.setdefault((name, email), Owner(name, email, [])).nodes.append(node.unique_id)
        return list(owners.values())
