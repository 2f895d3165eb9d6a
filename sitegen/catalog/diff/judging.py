"""Following one change downstream, to find what it affects and decide its severity."""

from dataclasses import dataclass, field

from sitegen.catalog.diff.baseline import NO_DIGESTS, Baseline, ColumnState, key_of
from sitegen.catalog.diff.downstream import DownstreamFinder
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.pair import NodePair
from sitegen.catalog.diff.report import Affected, Change
from sitegen.catalog.diff.semantic import OUTSIDE_READERS
from sitegen.catalog.impact import Impact, Touch
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES
from sitegen.catalog.readers.uses import OTHER_BRANCH, OWN_QUERY, ConfigUse
from sitegen.lineage.edges import OUTSIDE, ColumnRef
from sitegen.manifest.nodes import REFABLE
from sitegen.phrases import phrase

_KEPT_BY_OLD_ROWS = (
    "formula_changed",
    "column_retyped",
    "filter_changed",
    "join_changed",
    "group_changed",
    "sort_changed",
    "rows_changed",
)


@dataclass
class Finding:
    pair: NodePair
    change: Change
    column: ColumnState | None = None
    holders: list[tuple[NodePair, ColumnState]] = field(default_factory=list)  # it and its copies through `*`
    readers: dict[str, Touch] = field(default_factory=dict)  # what still names a column that is gone
    misfits: dict[str, str] = field(default_factory=dict)  # what no longer fits the new columns, and why
    altered: list[str] = field(default_factory=list)  # what still fits them, but computes something else
    possible_readers: list[ConfigUse] = field(default_factory=list)  # hooks and configs that may name it


class Judge:
    def __init__(self, base: Baseline, head: Head, consequences: DownstreamFinder) -> None:
        self._base, self._head, self._entries = base, head, head.catalog.entries
        self._consequences = consequences
        self._former_children: dict[str, list[str]] = {}
        for node_id, state in base.nodes.items():
            for parent in state.parents:
                self._former_children.setdefault(parent, []).append(node_id)

    def judge(self, finding: Finding) -> None:
        """Fill in the change's `downstream` and `breaks`, and decide its severity."""
        change, pair = finding.change, finding.pair
        if finding.holders:
            self._judge_move(finding)
        elif change.kind in ("hooks_changed", "macros_changed"):
            pass
        elif finding.column:
            self._judge_column(finding, finding.column)
        elif change.node not in self._entries:
            self._judge_removal(finding)
        elif change.kind == "relation_moved" or change.kind.endswith("_renamed"):
            self._judge_new_name(finding)
        elif change.severity != "safe":
            change.downstream = self._consequences.downstream(
                [self._consequences.impact_of_rows(change.node)]
            )
        if change.kind in _KEPT_BY_OLD_ROWS:
            self._note_incremental_tables(change)
        untraced = next((state for state in (pair.new, pair.old) if not state.is_traced), None)
        if untraced and change.severity in ("safe", "unknown"):
            reason = "" if pair.is_hidden else untraced.reason or (NO_DIGESTS if untraced.is_withheld else "")
            change.cannot_be_safe(phrase("untraced", reason=reason))

    def _note_incremental_tables(self, change: Change) -> None:
        reached = [change.node, *(model.id for model in change.downstream.models)]
        kept = [
            self._entries[key].name for key in reached if self._entries[key].materialized == "incremental"
        ]
        if kept:
            code = (
                "old_rows_keep_formula"
                if change.kind in ("formula_changed", "column_retyped")
                else "old_rows_stay"
            )
            change.notes.append(phrase(code, names=", ".join(kept)))

    def _ref(self, finding: Finding, node_id: str, column: ColumnState) -> ColumnRef:
        """A withheld name is recovered from the lineage or from SQL that reads it."""
        known = self._head.lineage[node_id].columns if node_id in self._head.lineage else ()
        named = [touch.column or "" for touch in finding.readers.values()]
        name = column.name or next((name for name in [*known, *named] if key_of(name) == column.key), "")
        return ColumnRef(node_id, name)

    def _judge_column(self, finding: Finding, column: ColumnState) -> None:
        change = finding.change
        impact = self._consequences.impact(self._ref(finding, change.node, column))
        change.downstream = self._consequences.downstream([impact])
        is_read = impact.nodes or impact.exposures or finding.pair.old.promise
        if change.kind == "column_retyped" and finding.pair.old.promise == "contract":
            change.severity = "breaking"
            change.notes.append(phrase("contract_promised_type"))
        elif change.severity == "breaking" and not is_read:
            change.severity = "values"
        self._add_unlinked(finding)

    def _judge_move(self, finding: Finding) -> None:
        """Judge an added, removed or renamed column."""
        change = finding.change
        impacts = self._consequences.impacts(
            self._ref(finding, pair.node_id, column) for pair, column in finding.holders
        )
        self._add_breakage(finding, impacts)
        if change.breaks:
            change.severity = "breaking"
            return
        if finding.altered:
            change.severity = "values"
            change.notes.append(phrase("star_computes_otherwise"))
        if change.kind == "column_added":
            self._judge_added_column(finding, impacts)
        else:
            self._judge_lost_column(finding)
        if any(touch.how == "unknown" for impact in impacts for touch in impact.nodes.values()):
            change.cannot_be_safe(phrase("untraced_below"))

    def _judge_added_column(self, finding: Finding, impacts: list[Impact]) -> None:
        if any(self._head.nodes[pair.node_id].config.check_cols == "all" for pair, _ in finding.holders):
            finding.change.severity = "values"
            finding.change.notes.append(phrase("snapshot_checks_all"))
        for (pair, _), impact in zip(finding.holders, impacts, strict=True):
            policy = self._on_schema_change(pair.node_id)
            if policy == "fail" or (policy == "ignore" and impact.nodes):
                finding.change.cannot_be_safe(phrase("incremental_lacks_column"))
                return

    def _judge_lost_column(self, finding: Finding) -> None:
        change, pairs = finding.change, [pair for pair, _ in finding.holders]
        if any(self._on_schema_change(pair.node_id) in ("ignore", "fail") for pair in pairs):
            change.cannot_be_safe(phrase("incremental_has_column"))
        if any(pair.new.type == "snapshot" for pair in pairs):
            change.cannot_be_safe(phrase("snapshot_keeps_column"))
        for use in finding.possible_readers[:1]:
            reader = self._affected(use.node, use.setting)
            code = {OWN_QUERY: "may_be_queried", OTHER_BRANCH: "named_in_branch"}.get(
                use.setting, "may_be_named"
            )
            change.cannot_be_safe(phrase(code, setting=reader.how or "config", name=reader.name))
        is_exposed = any(self._exposures_of(pair.node_id) for pair in pairs)
        _judge_outside_readers(change, {pair.old.promise for pair in pairs}, is_exposed)

    def _add_breakage(self, finding: Finding, impacts: list[Impact]) -> None:
        """Record what breaks.

        A failing model affects everything downstream, whichever columns are read there.
        """
        change = finding.change
        broken = [
            node_id
            for node_id in [*finding.readers, *finding.misfits, *finding.altered]
            if node_id in self._entries
        ]
        carriers = [ColumnRef(pair.node_id, column.name) for pair, column in finding.holders[1:]]
        nearest = {ref.node: Touch("value", change.node, change.column) for ref in carriers}
        nearest |= {node_id: finding.readers.get(node_id, Touch("rows", change.node)) for node_id in broken}
        below = map(self._consequences.impact_of_rows, broken)
        change.downstream = self._consequences.downstream([Impact(nodes=nearest), *impacts, *below], carriers)
        change.breaks = [self._consequences.affected(key, touch) for key, touch in finding.readers.items()]
        change.breaks += [self._affected(node_id, why) for node_id, why in finding.misfits.items()]

    def _judge_removal(self, finding: Finding) -> None:
        change, old = finding.change, finding.pair.old
        children = self._former_children.get(change.node, [])
        exposures = [child for child in children if self._base.nodes[child].type == "exposure"]
        readers = [child for child in children if child in self._entries and child not in exposures]
        nearest = Impact(
            nodes=dict.fromkeys(readers, Touch("rows", change.node)),
            exposures=[exposure for exposure in exposures if exposure in self._entries],
        )
        change.downstream = self._consequences.downstream(
            [nearest, *map(self._consequences.impact_of_rows, readers)]
        )
        if old.type in REFABLE and old.table:
            self._judge_lost_table(finding, [], is_exposed=bool(exposures))
        elif old.type in SEMANTIC_TYPES:
            change.cannot_be_safe(OUTSIDE_READERS)
        self._add_unlinked(finding)

    def _add_unlinked(self, finding: Finding) -> None:
        if finding.misfits:
            change = finding.change
            change.severity = "breaking"
            change.breaks += [self._affected(node_id, why) for node_id, why in finding.misfits.items()]

    def _judge_new_name(self, finding: Finding) -> None:
        change, old, new = finding.change, finding.pair.old, finding.pair.new
        below = map(self._consequences.impact_of_rows, [change.node, *finding.misfits])
        change.downstream = self._consequences.downstream(list(below))
        if old.table and (change.kind == "relation_moved" or old.table != new.table):
            self._judge_lost_table(finding, self._exposures_of(change.node), is_exposed=False)
        self._add_unlinked(finding)

    def _judge_lost_table(self, finding: Finding, exposures: list[str], is_exposed: bool) -> None:
        """Judge a table that is no longer built under its old name, which breaks readers that do not use
        `ref`.
        """
        change, old = finding.change, finding.pair.old
        change.breaks = [
            self._affected(node_id, phrase("names_without_ref")) for node_id in self._naming(old.table)
        ]
        change.breaks += [self._affected(node_id, phrase("reads_by_name")) for node_id in exposures]
        if change.breaks:
            change.severity = "breaking"
        else:
            _judge_outside_readers(change, {old.promise}, is_exposed)

    def _naming(self, table: str) -> list[str]:
        """Return the nodes that named the table without `ref` in the base, and now match no node."""
        spelled = (key for key, state in self._base.nodes.items() if table in state.tables_spelled_out)
        return [
            node_id
            for node_id in filter(self._head.lineage.__contains__, spelled)
            for name in self._head.lineage[node_id].tables
            if name.startswith(OUTSIDE) and key_of(name.rpartition(".")[2]) == table
        ]

    def _on_schema_change(self, node_id: str) -> str:
        """Return an incremental model's `on_schema_change`, or "" for any other node."""
        node = self._head.nodes[node_id]
        return node.config.on_schema_change if node.materialized == "incremental" else ""

    def _exposures_of(self, node_id: str) -> list[str]:
        return [child for child in self._entries[node_id].children if self._entries[child].type == "exposure"]

    def _affected(self, node_id: str, how: str) -> Affected:
        entry = self._entries.get(node_id)
        if entry is None:  # a hook of the project
            return Affected("", self._head.catalog.project, how)
        return Affected(node_id, entry.name, "" if entry.hidden else how)


def _judge_outside_readers(change: Change, promises: set[str], is_exposed: bool) -> None:
    if "contract" in promises:
        change.severity = "breaking"
        change.notes.append(phrase("contract_promised_it"))
    elif is_exposed:
        change.cannot_be_safe(phrase("exposure_reads_table"))
    elif "public" in promises:
        change.cannot_be_safe(phrase("model_is_public"))
