"""The changes found so far, and what each is seen to break as the walk goes on."""

import re
from collections import defaultdict

from sitegen.catalog.diff.baseline import Baseline, ColumnState, key_of
from sitegen.catalog.diff.consequences import Consequences, touch_of
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.judging import Finding, Judge
from sitegen.catalog.diff.pair import ColumnMoves, Pair
from sitegen.catalog.diff.report import WORST_FIRST, Change
from sitegen.catalog.impact import Touch
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.nodes import TESTS

_NAMES_COLUMNS = ("unique_key", "updated_at", "check_cols", "event_time", "merge_update_columns")


class Findings:
    """Feed it parents before children."""

    def __init__(self, base: Baseline, head: Head) -> None:
        self._base, self._head = base, head
        self._findings: list[Finding] = []
        # By node and column key.
        self._gone: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        self._arrived: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        self._probed: dict[str, NodeLineage] = {}

    def add(self, pair: Pair, change: Change, column: ColumnState | None = None) -> Finding:
        self._findings.append(Finding(pair, change, column))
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
        self._check_settings(pair)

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
        """Whether their new columns stop an unedited node from resolving, as a UNION of stars may."""
        if not pair.old.is_traced or pair.new.is_traced or self._head.resolves(pair.node_id) is not False:
            return False
        moved = [finding for p in parents for finding in (self._arrived[p] | self._gone[p]).values()]
        for finding in moved:
            finding.misfits[pair.node_id] = f"no longer fits. {pair.new.reason}"
        return bool(moved)

    def _check_settings(self, pair: Pair) -> None:
        node = self._head.nodes[pair.node_id]
        for setting in _NAMES_COLUMNS:
            for word in _words(node.config.get(setting)):
                if finding := self._gone[pair.node_id].get(key_of(word)):
                    finding.misfits[pair.node_id] = f"names it in its {setting}"
        if pair.new.promise == "contract":
            for key in self._arrived[pair.node_id].keys() - set(map(key_of, node.columns)):
                self._arrived[pair.node_id][key].misfits[pair.node_id] = "has a contract that lacks it"

    def judged(self) -> list[Change]:
        if not self._findings:
            return []
        # The walk passes over tests, and can come to a node before a table that it names without `ref`.
        for node_id, node in self._head.nodes.items():
            if (
                node.resource_type in TESTS
                or self._head.parents(node_id) != self._head.graph.parents[node_id]
            ):
                self.check_reader(node_id)
        consequences = Consequences(self._head, self._probed)
        for pair, column in (holder for finding in self._findings for holder in finding.holders):
            if not pair.is_hidden:
                consequences.publish_name(pair.node_id, column.name)
        judge = Judge(self._base, self._head, consequences)
        for finding in self._findings:
            judge.judge(finding)
        changes = [finding.change for finding in self._findings]
        return sorted(changes, key=lambda change: WORST_FIRST.index(change.severity))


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
