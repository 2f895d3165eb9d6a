"""The figures that may be published, under the rules that the rest of a site follows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from sitegen.catalog.data_diff.causes import Causes, Edit
from sitegen.catalog.data_diff.measured import Measured
from sitegen.catalog.data_diff.report import Cause, ColumnFigures, ModelData, RowFigures
from sitegen.catalog.privacy.pii import pii_columns
from sitegen.catalog.privacy.row_values import RowValues
from sitegen.catalog.privacy.safe_errors import safe_error
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.row_diff import ColumnDiff, RowDiff, RowSample

CAUSES_KEPT = 20


class Privacy:
    """What may be said of one side's columns."""

    def __init__(self, facts: Facts, lineage: Mapping[str, NodeLineage], pii_markers: Iterable[str]) -> None:
        graph = Graph(facts.manifest)
        order = graph.in_order()
        self.nodes = facts.manifest.nodes
        self.guard = SqlGuard(facts, lineage, graph, order)
        self.values = RowValues(facts, lineage, order, pii_columns(facts, lineage, pii_markers), self.guard)


class _Side(NamedTuple):
    privacy: Privacy
    node_id: str

    def name(self, column: str) -> str:
        return "" if column in self.privacy.guard.withheld_columns.get(self.node_id, ()) else column

    def type(self, type_name: str) -> str:
        return self.privacy.guard.column_type(self.node_id, type_name)

    def shows_values(self, column: str) -> bool:
        return self.privacy.values.may_show(self.node_id, column)


class Publisher:
    def __init__(
        self,
        old: Privacy,
        new: Privacy,
        former_ids: Mapping[str, str],
        cause: Callable[[Edit], Cause],
        order: Sequence[str],
    ) -> None:
        """`order` has parents first."""
        self._old, self._new, self._former_ids, self._cause = old, new, former_ids, cache(cause)
        self._places = {key: place for place, key in enumerate(order)}

    def model(self, node_id: str, measured: Measured, causes: Causes) -> ModelData:
        old, new = _Side(self._old, self._former_ids.get(node_id, node_id)), _Side(self._new, node_id)
        node, former, diff = self._new.nodes[node_id], self._old.nodes.get(old.node_id), measured.diff
        model = ModelData(
            id=node_id, name=node.display_name, status=measured.status, obstacle=measured.obstacle
        )
        if node.is_hidden or (former and former.is_hidden):
            return model
        model.error = measured.error and safe_error(measured.error, node.raw_code)
        model.unstable_columns = list(map(new.name, measured.unstable_columns))
        if diff:
            model.rows = _row_figures(diff, new)
            model.added_columns = list(map(new.name, diff.added_columns))
            model.removed_columns = list(map(old.name, diff.removed_columns))
            model.renamed_columns = [
                (old.name(each.old_name), new.name(each.name))
                for each in diff.columns
                if each.old_name != each.name
            ]
            moved = [each for each in diff.columns if _has_moved(each, diff)]
            model.columns = [self._column(each, diff, old, new, causes) for each in moved]
            model.samples = _samples(diff, old, new)
        if measured.status == "changed":
            model.causes, model.more_causes = self._causes(causes.blamed)
        return model

    def _column(
        self, column: ColumnDiff, diff: RowDiff, old: _Side, new: _Side, causes: Causes
    ) -> ColumnFigures:
        is_by_key = bool(diff.key and not diff.repeated_keys)
        matched = diff.matched if is_by_key else min(diff.old_rows, diff.new_rows)
        figures = ColumnFigures(
            name=new.name(column.name),
            changed=column.changed,
            is_least=not is_by_key and 0 < column.changed < matched,
            share=column.changed / max(matched, 1),
            nulls_before=column.old_nulls,
            nulls_after=column.new_nulls,
            sum_change=_sum_change(column, diff),
        )
        edits = causes.columns[column.name.lower()] if column.differs else causes.rows
        figures.causes, figures.more_causes = self._causes(edits)
        if column.old_type != column.new_type:
            figures.type_before, figures.type_after = old.type(column.old_type), new.type(column.new_type)
        return figures

    def _causes(self, edits: Iterable[Edit]) -> tuple[list[Cause], int]:
        """The nearest, and how many more. A macro can change every model of a chain."""
        found = set(map(self._cause, edits))
        nearest = nlargest(
            CAUSES_KEPT, found, key=lambda each: (self._places.get(each.node, -1), each.subject, each.kind)
        )
        return sorted(nearest, key=lambda each: (each.subject, each.kind)), len(found) - len(nearest)


def _has_moved(column: ColumnDiff, diff: RowDiff) -> bool:
    """Rows that come or go move the sums of columns that did not change. A key's sum means nothing."""
    by_rows = column.name not in diff.key and _sum_change(column, diff)
    return (
        column.differs
        or column.old_type != column.new_type
        or column.old_nulls != column.new_nulls
        or bool(by_rows)
    )


def _sum_change(column: ColumnDiff, diff: RowDiff) -> float | None:
    """The sums of equal values can differ by the order that they were added in, and that is left out."""
    if not column.old_sum or column.is_other_kind or not (column.changed or diff.has_other_rows):
        return None
    return round(((column.new_sum or 0) - column.old_sum) / abs(column.old_sum), 10)


def _row_figures(diff: RowDiff, new: _Side) -> RowFigures:
    return RowFigures(
        before=diff.old_rows,
        after=diff.new_rows,
        added=diff.added,
        removed=diff.removed,
        changed=diff.changed,
        noise=diff.noise,
        key=list(map(new.name, diff.key)),
        repeated_keys=diff.repeated_keys,
    )


def _samples(diff: RowDiff, old: _Side, new: _Side) -> list[RowSample]:
    """A column must be fit to show on both sides, since the edit may be what makes it so."""
    columns = diff.columns if diff.samples else []
    shown = {each.name for each in columns if old.shows_values(each.old_name) and new.shows_values(each.name)}
    samples = [
        RowSample(
            row.change, *({k: v for k, v in cells.items() if k in shown} for cells in (row.before, row.after))
        )
        for row in diff.samples
    ]
    return [row for row in samples if row.before != row.after]
