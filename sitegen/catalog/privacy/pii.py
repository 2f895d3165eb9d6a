"""Which columns hold personal data: those that are marked, and those that their values reach."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from sitegen.catalog.known_columns import columns_of
from sitegen.catalog.privacy.pii_markers import Markers
from sitegen.catalog.privacy.unread_marks import meta_of
from sitegen.catalog.vanished import with_columns_restored
from sitegen.lineage.edges import ColumnRef, NodeLineage, column_key
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import reachable
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Table

Edges = defaultdict[ColumnRef, list[ColumnRef]]  # from a column's key to the keys of those that it feeds


def pii_columns(
    facts: Facts,
    lineage: Mapping[str, NodeLineage],
    own_markers: Iterable[str] = (),
    is_up_to_date: Callable[[Node], bool] = lambda node: False,
) -> dict[ColumnRef, list[ColumnRef]]:
    """Map the key of each column that holds personal data to the marked columns that it has it from.

    `is_up_to_date` says whether a node's table was built from its SQL and its parents as they are now.
    """
    marks = _Marks(facts, lineage, Markers(own_markers))
    starts: defaultdict[ColumnRef, list[ColumnRef]] = defaultdict(list)
    for key, origin in [*marks.marked.items(), *marks.remembered(is_up_to_date)]:
        starts[origin].append(key)
    if not starts:
        return {}
    fed: Edges = defaultdict(list)
    _add_traced(fed, lineage)
    _add_namesakes(fed, facts, lineage)
    for origin in filter(marks.has_vanished, marks.marked.values()):
        restored = with_columns_restored(facts, lineage, {origin.node: [origin.column]}).lineage
        _add_traced(fed, {key: each for key, each in restored.items() if each is not lineage.get(key)})
    found: defaultdict[ColumnRef, list[ColumnRef]] = defaultdict(list)
    for origin, keys in sorted(starts.items()):
        # Edges name whole structs, so a marked field marks its struct.
        keys += [ColumnRef(key.node, key.column.partition(".")[0]) for key in keys if "." in key.column]
        for key in {*keys, *reachable(fed, keys)}:
            found[key].append(origin)
    return dict(found)


class _Marks:
    def __init__(self, facts: Facts, lineage: Mapping[str, NodeLineage], markers: Markers) -> None:
        self._facts, self._lineage, self._nodes = facts, lineage, facts.manifest.nodes
        self._tables = facts.known_tables
        self.marked: dict[ColumnRef, ColumnRef] = {}  # from its key to its own spelling
        self._denied: set[ColumnRef] = set()
        for node_id, node in self._nodes.items():
            said = {each.name: markers.say(each.tags, meta_of(node, each)) for each in node.columns.values()}
            self._denied.update(column_key(node_id, name) for name, mark in said.items() if mark is False)
            names = [name for name, mark in said.items() if mark]
            # A mark on a node covers all its columns, unless some of them have marks of their own.
            if not names and node.resource_type != "test" and markers.say(node.tags, meta_of(node)):
                names = [*said, *self._recorded_names(node_id), *self._all_names(node_id)]
            self.marked |= {column_key(node_id, name): ColumnRef(node_id, name) for name in names}

    def has_vanished(self, column: ColumnRef) -> bool:
        is_known, is_complete = self._has(column)
        return is_complete and not is_known

    def _has(self, column: ColumnRef) -> tuple[bool, bool]:
        """Whether its node is known to have it, and whether all of the node's columns are known."""
        known, is_complete = columns_of(column.node, self._tables, self._lineage)
        known += (self._facts.used_columns or {}).get(column.node, ())
        name = column_key(column.node, column.column).column
        return not {name, name.partition(".")[0]}.isdisjoint(map(str.lower, known)), is_complete

    def remembered(self, is_up_to_date: Callable[[Node], bool]) -> Iterator[tuple[ColumnRef, ColumnRef]]:
        """Yield (key, origin) where an earlier site found personal data in a table that may still hold it."""
        marked_nodes = {key.node for key in self.marked}
        for node_id, series in self._facts.history.series.items():
            columns = [each for each in next(reversed(series.columns.values()), ()) if each.pii_origins]
            if not columns or (node := self._nodes.get(node_id)) is None or node.resource_type == "source":
                continue
            is_explained = node_id in (self._facts.tables or {}) and is_up_to_date(node)
            if is_explained and node.materialized not in ("incremental", "snapshot"):
                continue
            for column in columns:
                key = column_key(node_id, column.name)
                for origin in (ColumnRef(*each) for each in column.pii_origins):
                    if key not in self._denied and not self._was_unmarked(origin, marked_nodes):
                        yield key, self.marked.get(column_key(origin.node, origin.column), origin)

    def _was_unmarked(self, origin: ColumnRef, marked_nodes: set[str]) -> bool:
        """A mark that was taken off a column which is still there was a mistake."""
        if origin.node not in self._nodes:
            return False
        if not origin.column:  # its name was not published
            return origin.node not in marked_nodes
        return column_key(origin.node, origin.column) not in self.marked and self._has(origin)[0]

    def _recorded_names(self, node_id: str) -> list[str]:
        series = self._facts.history.series.get(node_id)
        return [column.name for columns in series.columns.values() for column in columns] if series else []

    def _all_names(self, node_id: str) -> list[str]:
        """Those that only its children's SQL names too, since its table may not have been read."""
        children = self._lineage.values() if node_id not in (self._facts.tables or {}) else ()
        read = (ref.column for traced in children for ref in traced.reads if ref.node == node_id)
        traced = self._lineage.get(node_id)
        return [*read, *(traced.columns if traced else ()), *_names(self._tables.get(node_id))]


def _names(table: Table | None) -> list[str]:
    return [column.name for column in table.columns] if table else []


def _add_traced(fed: Edges, lineage: Mapping[str, NodeLineage]) -> None:
    for node_id, traced in lineage.items():
        for name, column in traced.columns.items():
            for source in column.inputs:
                fed[column_key(source.node, source.column)].append(column_key(node_id, name))


def _add_namesakes(fed: Edges, facts: Facts, lineage: Mapping[str, NodeLineage]) -> None:
    """A table's column that its SQL does not explain is taken to hold its parents' column of that name."""
    tables, used = facts.known_tables, facts.used_columns or {}
    for node_id, traced in lineage.items():
        explained = {name.lower() for name in traced.columns}
        for name in (*_names(tables.get(node_id)), *used.get(node_id, ())):
            if name.lower() not in explained:
                for parent in facts.manifest.nodes[node_id].depends_on.nodes:
                    fed[column_key(parent, name)].append(column_key(node_id, name))
