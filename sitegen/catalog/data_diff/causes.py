"""Following each edit down the lineage: to what it can change, and then to what it did change."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import NamedTuple

from sitegen.catalog.diff.report import COLUMN_MOVES, Change
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.row_diff import RowDiff

# The findings whose whole effect a build shows, so that equal data settles them.
SHOWN_BY_A_BUILD = frozenset(
    {
        *("formula_changed", "column_retyped", "sql_changed", "seed_changed", "source_moved"),
        *("filter_changed", "join_changed", "group_changed", "sort_changed", "rows_changed"),
    }
)
_MAY_CHANGE_DATA = (
    SHOWN_BY_A_BUILD | COLUMN_MOVES | {"config_changed", "materialization_changed", "sql_broken"}
)


class Edit(NamedTuple):
    node: str
    column: str = ""  # in lower case; empty for one that may change any of the node's rows
    finding: int | None = None  # its place in the report; None for a difference that no finding explains


@dataclass
class Causes:
    """The edits that reach one node."""

    rows: set[Edit] = field(default_factory=set)
    columns: dict[str, set[Edit]] = field(default_factory=dict)
    blamed: set[Edit] = field(default_factory=set)  # those that made it differ; others only pass through

    def of(self, column: str) -> set[Edit]:
        return self.rows | self.columns.get(column.lower(), set())

    @property
    def all(self) -> set[Edit]:
        return self.rows.union(*self.columns.values())


def edits_of(changes: Sequence[Change]) -> list[Edit]:
    edits = []
    for place, change in enumerate(changes):
        if change.kind in _MAY_CHANGE_DATA and (change.severity != "safe" or change.kind == "column_retyped"):
            edits.append(Edit(change.node, change.column.lower(), place))
            # The head's lineage has no edge from a column that is gone.
            below = [*change.breaks, *change.downstream.models] if change.kind in COLUMN_MOVES else []
            edits += [Edit(affected.id, "", place) for affected in below]
    return edits


class Spread:
    def __init__(self, parents: Mapping[str, Sequence[str]], lineage: Mapping[str, NodeLineage]) -> None:
        self._parents, self._lineage = parents, lineage
        self.order = list(TopologicalSorter(parents).static_order())

    def possible(self, edits: Iterable[Edit]) -> dict[str, Causes]:
        """By node, the edits that could change it. A node that none reaches is left out."""
        found, own = dict[str, Causes](), _by_node(edits)
        for node_id in self.order:
            if (causes := self._reaching(node_id, own, found)).all:
                found[node_id] = causes
        return found

    def actual(self, edits: Sequence[Edit], diffs: Mapping[str, RowDiff]) -> dict[str, Causes]:
        """The same for what did differ: an edit goes no further than the data carries it."""
        found, own, possible = dict[str, Causes](), _by_node(edits), self.possible(edits)
        for node_id in self.order:
            causes = self._reaching(node_id, own, found)
            if diff := diffs.get(node_id):
                causes = _confirmed(node_id, diff, causes, possible.get(node_id, Causes()))
            if causes.all:
                found[node_id] = causes
        return found

    def _reaching(self, node_id: str, own: Mapping[str, list[Edit]], found: Mapping[str, Causes]) -> Causes:
        above = {parent: found[parent] for parent in self._parents[node_id] if parent in found}
        traced, causes = self._lineage.get(node_id), Causes()

        def through(refs: Iterable[ColumnRef]) -> set[Edit]:
            reached = (
                above[ref.node].columns.get(ref.column.lower(), ()) for ref in refs if ref.node in above
            )
            return set().union(*reached)

        if above and traced and traced.status == "traced" and traced.all_columns:
            feeding = {ref for column in traced.columns.values() for ref in column.inputs}
            choosing = [*traced.reshapes, *(ColumnRef(edge.node, edge.column) for edge in traced.indirect)]
            causes.rows = through([*choosing, *(ref for ref in traced.reads if ref not in feeding)])
            for parent, each in above.items():
                causes.rows |= each.rows if parent in traced.tables else each.all
            for name, column in traced.columns.items():
                causes.columns.setdefault(name.lower(), set()).update(through(column.inputs))
        else:
            causes.rows = set().union(*(each.all for each in above.values()))
        for edit in own.get(node_id, ()):
            (causes.columns.setdefault(edit.column, set()) if edit.column else causes.rows).add(edit)
        return causes


def _confirmed(node_id: str, diff: RowDiff, reaching: Causes, possible: Causes) -> Causes:
    """Equal rows in another order, or with noise, can still change a child. So `possible` is the fallback."""
    causes = Causes()
    if diff.has_other_rows:
        by_key = set().union(*map(reaching.of, diff.key)) if diff.key else reaching.rows or reaching.all
        causes.rows = by_key or possible.rows or {Edit(node_id)}
    elif diff.is_reshaped:
        causes.rows = reaching.all or possible.all or {Edit(node_id)}
    causes.blamed |= causes.rows
    for column in diff.columns:
        name = column.name.lower()
        if column.differs:
            causes.columns[name] = (
                reaching.of(name) or causes.rows or possible.of(name) or {Edit(node_id, name)}
            )
            causes.blamed |= causes.columns[name]
        elif column.old_type != column.new_type:
            causes.columns[name] = reaching.of(name) or {Edit(node_id, name)}
        elif causes.rows:  # nothing is known of its values in the added rows
            causes.columns[name] = reaching.columns.get(name, set())
    return causes


def _by_node(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    found: dict[str, list[Edit]] = {}
    for edit in edits:
        found.setdefault(edit.node, []).append(edit)
    return found
