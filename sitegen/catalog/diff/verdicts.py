"""Following each change downstream, to find what it breaks and how far it can be trusted."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from sitegen.catalog.diff.baseline import Baseline, ColumnState, key_of
from sitegen.catalog.diff.consequences import Consequences, touch_of
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.pair import ColumnMoves, Pair
from sitegen.catalog.diff.report import WORST_FIRST, Affected, Change
from sitegen.catalog.impact import Impact, Touch
from sitegen.lineage.edges import OUTSIDE, ColumnRef, NodeLineage
from sitegen.manifest.nodes import REFABLE, TESTS

_NAMES_COLUMNS = ("unique_key", "updated_at", "check_cols", "event_time", "merge_update_columns")
_HARMLESS = ("description_lost", "test_lost", "test_weakened", "materialization_changed")


@dataclass
class _Finding:
    pair: Pair
    change: Change
    column: ColumnState | None = None
    holders: list[tuple[Pair, ColumnState]] = field(default_factory=list)  # it, and its copies through `*`
    readers: dict[str, Touch] = field(default_factory=dict)  # what still names a column that is gone
    misfits: dict[str, str] = field(default_factory=dict)  # what no longer fits the new columns, and why


class Verdicts:
    """Feed it parents before children."""

    def __init__(self, base: Baseline, head: Head) -> None:
        self._base, self._head = base, head
        self._findings: list[_Finding] = []
        # By node and column key.
        self._gone: defaultdict[str, dict[str, _Finding]] = defaultdict(dict)
        self._arrived: defaultdict[str, dict[str, _Finding]] = defaultdict(dict)
        self._probed: dict[str, NodeLineage] = {}

    def add(self, pair: Pair, change: Change, column: ColumnState | None = None) -> _Finding:
        self._findings.append(_Finding(pair, change, column))
        return self._findings[-1]

    def add_moves(self, pair: Pair, moves: ColumnMoves, is_inherited: bool) -> None:
        """With `is_inherited` the node was not edited, so a move that a parent also made is the parent's."""
        parents = self._head.parents(pair.node_id) if is_inherited else []
        found = [(self._arrived, new, "column_added", "was added") for new in moves.added]
        found += [(self._gone, old, "column_removed", "was removed") for old in moves.removed]
        for old, new in moves.renamed:
            new_name = f" to {new.name}" if new.name and not pair.is_hidden else ""
            found.append((self._gone, old, "column_renamed", f"was renamed{new_name}"))
        for index, column, kind, summary in found:
            finding = next((index[p][column.key] for p in parents if column.key in index.get(p, ())), None)
            finding = finding or self.add(pair, pair.change(kind, "safe", summary, column), column)
            finding.holders.append((pair, column))
            index[pair.node_id][column.key] = finding
        for old, new in moves.renamed:
            self._arrived[pair.node_id][new.key] = self._gone[pair.node_id][old.key]
        self._check_settings(pair.node_id)

    def moved_in(self, node_ids: list[str]) -> set[str]:
        return {key for node_id in node_ids for key in self._gone[node_id] | self._arrived[node_id]}

    def check_reader(self, node_id: str) -> bool:
        """Whether it names a column that one of its parents has lost."""
        gone = {
            parent: set(self._gone[parent])
            for parent in self._head.parents(node_id)
            if self._gone.get(parent)
        }
        if not gone:
            return False
        traced, named = self._head.probe(node_id, gone)
        if traced:
            self._probed[node_id] = traced
        elif self._head.nodes[node_id].resource_type in ("semantic_model", "unit_test"):
            words = _words(self._head.nodes[node_id].details)
            named = [
                ColumnRef(parent, word) for parent in gone for word in words if key_of(word) in gone[parent]
            ]
        for ref in named:
            touch = touch_of(traced, ref) if traced else Touch("reads", ref.node, ref.column)
            self._gone[ref.node][key_of(ref.column)].readers.setdefault(node_id, touch)
        return bool(named)

    def blame(self, pair: Pair, parents: list[str]) -> bool:
        """An unedited node that no longer resolves, as when a UNION's branches stop matching."""
        if not pair.old.is_traced or pair.new.is_traced or self._head.resolves(pair.node_id) is not False:
            return False
        moved = [
            *(f for p in parents for f in self._arrived[p].values()),
            *(f for p in parents for f in self._gone[p].values()),
        ]
        for finding in moved:
            finding.misfits[pair.node_id] = "" if pair.is_hidden else pair.new.reason
        return bool(moved)

    def _check_settings(self, node_id: str) -> None:
        config = self._head.nodes[node_id].config
        for setting in _NAMES_COLUMNS:
            for word in _words(config.get(setting)):
                if finding := self._gone[node_id].get(key_of(word)):
                    finding.misfits[node_id] = f"Its {setting} names the column."

    def changes(self) -> list[Change]:
        head = self._head
        children = (
            child
            for node_id, gone in list(self._gone.items())
            if gone
            for child in head.graph.children[node_id]
        )
        for test_id in dict.fromkeys(child for child in children if head.nodes[child].resource_type in TESTS):
            self.check_reader(test_id)
        if self._findings:
            consequences = Consequences(head, self._probed)
            for finding in self._findings:
                for pair, column in finding.holders:
                    consequences.publish_names(pair.node_id, [column.name] if not pair.is_hidden else [])
            for finding in self._findings:
                _Judge(self._base, head, consequences, finding).judge()
        changes = [finding.change for finding in self._findings]
        return sorted(changes, key=lambda change: WORST_FIRST.index(change.severity))


@dataclass
class _Judge:
    base: Baseline
    head: Head
    consequences: Consequences
    finding: _Finding

    def judge(self) -> None:
        change, pair = self.finding.change, self.finding.pair
        if self.finding.holders:
            self._judge_move()
        elif self.finding.column:
            self._judge_column(self.finding.column)
        elif change.node not in self.head.catalog.entries:
            self._judge_departure(None)
        elif change.kind == "relation_moved" or change.kind.endswith("_renamed"):
            self._judge_departure(self.consequences.graph.impact_of_rows(change.node))
        elif change.kind not in _HARMLESS or change.severity != "safe":
            change.downstream = self.consequences.downstream(
                [self.consequences.graph.impact_of_rows(change.node)]
            )
        untraced = next((state for state in (pair.new, pair.old) if not state.is_traced), None)
        if untraced and change.severity in ("safe", "unknown"):
            change.cannot_be_safe(
                f"It is not fully traced. {'' if pair.is_hidden else untraced.reason}".strip()
            )

    def _impact(self, node_id: str, column: ColumnState) -> Impact:
        """A withheld column's name is in the lineage, or in the SQL of what still reads it."""
        known = self.head.lineage[node_id].columns if node_id in self.head.lineage else ()
        named = [touch.column or "" for touch in self.finding.readers.values()]
        name = column.name or next((name for name in [*known, *named] if key_of(name) == column.key), "")
        return self.consequences.graph.impact(ColumnRef(node_id, name))

    def _judge_column(self, column: ColumnState) -> None:
        change = self.finding.change
        impact = self._impact(change.node, column)
        change.downstream = self.consequences.downstream([impact])
        if change.severity == "breaking" and not (
            impact.nodes or impact.exposures or self.finding.pair.old.promise
        ):
            change.severity = "values"  # a new kind of type, which nothing reads

    def _judge_move(self) -> None:
        finding, change, consequences = self.finding, self.finding.change, self.consequences
        impacts = [self._impact(pair.node_id, column) for pair, column in finding.holders]
        broken = [
            node_id
            for node_id in [*finding.readers, *finding.misfits]
            if node_id in self.head.catalog.entries
        ]
        failures = Impact(
            nodes={key: finding.readers.get(key) or Touch("rows", change.node) for key in broken}
        )
        carriers = [ColumnRef(pair.node_id, column.name) for pair, column in finding.holders[1:]]
        carrying = Impact(nodes={ref.node: Touch("value", change.node, change.column) for ref in carriers})
        below = [consequences.graph.impact_of_rows(node_id) for node_id in broken]
        change.downstream = consequences.downstream([failures, carrying, *impacts, *below], carriers)
        change.breaks = [consequences.affected(key, touch) for key, touch in finding.readers.items()]
        for node_id, why in finding.misfits.items():
            change.breaks.append(
                Affected(node_id, self.head.catalog.entries[node_id].name, f"no longer fits. {why}".strip())
            )
        if change.breaks:
            change.severity = "breaking"
            return
        if change.kind != "column_added":
            exposed = [pair.node_id for pair, _ in finding.holders if self._exposures_of(pair.node_id)]
            if any(self._keeps_old_columns(pair.node_id) for pair, _ in finding.holders):
                change.cannot_be_safe("An incremental table that has the column needs a full refresh.")
            self._weigh_outsiders({pair.old.promise for pair, _ in finding.holders}, is_exposed=bool(exposed))
        if any(touch.how == "unknown" for impact in impacts for touch in impact.nodes.values()):
            change.cannot_be_safe("Something downstream is not fully traced, and may depend on it.")

    def _keeps_old_columns(self, node_id: str) -> bool:
        node = self.head.nodes[node_id]
        return node.materialized == "incremental" and node.config.get("on_schema_change") in (
            None,
            "ignore",
            "fail",
        )

    def _exposures_of(self, node_id: str) -> list[str]:
        entries = self.head.catalog.entries
        return [child for child in entries[node_id].children if entries[child].type == "exposure"]

    def _judge_departure(self, impact: Impact | None) -> None:
        """A relation is no longer kept up under its old name. Only `ref` follows it."""
        change, old, new = self.finding.change, self.finding.pair.old, self.finding.pair.new
        entries = self.head.catalog.entries
        if impact is None:
            children = [
                key
                for key, state in self.base.nodes.items()
                if change.node in state.parents and key in entries
            ]
            exposures = [key for key in children if entries[key].type == "exposure"]
            readers = {key: Touch("rows", change.node) for key in children if key not in exposures}
            impacts = [
                Impact(nodes=readers, exposures=exposures),
                *map(self.consequences.graph.impact_of_rows, readers),
            ]
        else:
            exposures, impacts = self._exposures_of(change.node), [impact]
        change.downstream = self.consequences.downstream(impacts)
        if (
            old.type not in REFABLE
            or not old.table
            or (change.kind.endswith("_renamed") and old.table == new.table)
        ):
            return
        change.breaks = [
            Affected(key, entries[key].name, "names it without ref") for key in self._naming(old.table)
        ]
        if change.breaks or (exposures and impact is not None):
            change.severity = "breaking"
            change.breaks += [Affected(key, entries[key].name, "reads it by name") for key in exposures]
        else:
            self._weigh_outsiders({old.promise}, is_exposed=bool(exposures))

    def _naming(self, table: str) -> list[str]:
        return [
            node_id
            for node_id, traced in self.head.lineage.items()
            if any(
                name.startswith(OUTSIDE) and key_of(name.rpartition(".")[2]) == table
                for name in traced.tables
            )
        ]

    def _weigh_outsiders(self, promises: set[str], is_exposed: bool) -> None:
        change = self.finding.change
        if "contract" in promises:
            change.severity = "breaking"
            change.notes.append("An enforced contract promised it.")
        elif is_exposed:
            change.cannot_be_safe("An exposure reads the table, and what it takes from there is not known.")
        elif "public" in promises:
            change.cannot_be_safe("The model is public, so other projects may read it.")


def _words(value: object) -> list[str]:
    """Of a setting or a definition, leaving out its prose."""
    if isinstance(value, dict):
        if "rows" in value and isinstance(value["rows"], list):  # a unit test's fixture
            return [str(name) for row in value["rows"] if isinstance(row, dict) for name in row]
        if "name" in value and "expr" in value:
            return _words(value["expr"] or value["name"])
        return _words([item for item in value.values() if isinstance(item, dict | list)])
    if isinstance(value, list):
        return list(dict.fromkeys(word for item in value for word in _words(item)))
    return re.findall(r"\w+", value) if isinstance(value, str) else []
