"""Collecting changes during the comparison, and what each one breaks."""

import re
from collections import defaultdict

from sitegen.catalog.diff.baseline import Baseline, ColumnState, key_of
from sitegen.catalog.diff.downstream import DownstreamFinder, touch_of
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.jinja_source import contains_word, hooks_of
from sitegen.catalog.diff.judging import Finding, Judge
from sitegen.catalog.diff.pair import ColumnMoves, NodePair
from sitegen.catalog.diff.report import WORST_FIRST, Change
from sitegen.catalog.impact import Touch
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.details import Fixture
from sitegen.manifest.nodes import TESTS, Node

_NAMES_COLUMNS = (
    *("unique_key", "updated_at", "check_cols", "event_time", "merge_update_columns"),
    *("incremental_predicates", "partition_by", "cluster_by", "indexes"),
)


class Findings:
    """The changes found so far. Nodes must be added parents first."""

    def __init__(self, base: Baseline, head: Head) -> None:
        self._base, self._head = base, head
        self._findings: list[Finding] = []
        # By node and column key.
        self._gone: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        self._arrived: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        self._probed: dict[str, NodeLineage] = {}

    def add(self, pair: NodePair, change: Change, column: ColumnState | None = None) -> Finding:
        self._findings.append(Finding(pair, change, column))
        return self._findings[-1]

    def add_moves(self, pair: NodePair, moves: ColumnMoves, is_inherited: bool) -> None:
        """Record added, removed and renamed columns.

        `is_inherited` means that the node was not edited, so a change that a parent also has is attributed to
        the parent.
        """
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
        """Record any removed parent columns that the node still names, and return whether there are any."""
        node = self._head.nodes[node_id]
        if node.resource_type == "unit_test":
            return self._check_fixtures(node)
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
        elif node.resource_type == "semantic_model":
            words = _words(node.details)
            named = [
                ColumnRef(parent, word) for parent in gone for word in words if key_of(word) in gone[parent]
            ]
        for ref in named:
            touch = touch_of(traced, ref) if traced else Touch("reads", ref.node, ref.column)
            self._gone[ref.node][key_of(ref.column)].readers.setdefault(node_id, touch)
        return bool(named)

    def _check_fixtures(self, test: Node) -> bool:
        """Do the same for a unit test: `expect` names the model's columns, and `given` its parents'."""
        fixtures = []
        for model in self._head.graph.parents[test.unique_id]:
            fixtures.append((model, test.details.expect))
            for parent in self._head.graph.parents[model]:
                name, given = self._head.nodes[parent].name, test.details.given
                fixtures += [(parent, each) for each in given if contains_word(str(each.get("input")), name)]
        named = [
            (finding, Touch("reads", table, column))
            for table, fixture in fixtures
            for column in _header(fixture)
            if (finding := self._gone[table].get(key_of(column)))
        ]
        for finding, touch in named:
            finding.readers.setdefault(test.unique_id, touch)
        return bool(named)

    def blame(self, node_id: str, parents: list[str], why: str) -> bool:
        """Attribute the node's failure to its parents' added or removed columns.

        Return whether there are any.
        """
        moved = self._moves_of(parents)
        for finding in moved:
            finding.misfits[node_id] = why
        return bool(moved)

    def blame_for_values(self, node_id: str, parents: list[str], joins_differently: bool) -> None:
        """Attribute an unedited node's new values to its parents' added or removed columns, as under `select
        distinct *`.
        """
        for finding in self._moves_of(parents):
            finding.altered.append(node_id)
        for parent in parents if joins_differently else ():
            others = (
                self._head.column_keys(other) for other in self._head.parents(node_id) if other != parent
            )
            for key in self._gone[parent].keys() & set().union(*others):
                self._gone[parent][key].misfits[node_id] = "joins on it by name"

    def _moves_of(self, node_ids: list[str]) -> list[Finding]:
        return [each for key in node_ids for each in (self._arrived[key] | self._gone[key]).values()]

    def _check_settings(self, pair: NodePair) -> None:
        node = self._head.nodes[pair.node_id]
        settings = {key: node.config.get(key) for key in _NAMES_COLUMNS} | hooks_of(node)
        for setting, value in settings.items():
            for word in _words(value):
                if finding := self._gone[pair.node_id].get(key_of(word)):
                    finding.misfits[pair.node_id] = f"names it in its {setting}"
        if pair.new.promise == "contract":
            for key in self._arrived[pair.node_id].keys() - set(map(key_of, node.columns)):
                self._arrived[pair.node_id][key].misfits[pair.node_id] = "has a contract that lacks it"

    def judged(self) -> list[Change]:
        if not self._findings:
            return []
        # The comparison skips tests, and may visit a node before a table that it names without `ref`.
        for node_id, node in self._head.nodes.items():
            if (
                node.resource_type in TESTS
                or self._head.parents(node_id) != self._head.graph.parents[node_id]
            ):
                self.check_reader(node_id)
        consequences = DownstreamFinder(self._head, self._probed)
        for pair, column in (holder for finding in self._findings for holder in finding.holders):
            if not pair.is_hidden:
                consequences.publish_name(pair.node_id, column.name)
        judge = Judge(self._base, self._head, consequences)
        for finding in self._findings:
            judge.judge(finding)
        changes = [finding.change for finding in self._findings]
        return sorted(changes, key=lambda change: WORST_FIRST.index(change.severity))


def _header(fixture: Fixture) -> list[str]:
    rows = fixture.get("rows")
    return [str(name) for row in rows for name in row] if isinstance(rows, list) else []


def _words(value: object) -> list[str]:
    """Return the words in a setting or definition that may be column names, skipping descriptions."""
    if isinstance(value, dict):
        if "field" in value:  # BigQuery's `partition_by`
            return _words(value["field"])
        if "name" in value and "expr" in value:
            return _words(value["expr"] or value["name"])
        return _words([item for item in value.values() if isinstance(item, dict | list)])
    if isinstance(value, list):
        return list(dict.fromkeys(word for item in value for word in _words(item)))
    return re.findall(r"\w+", value) if isinstance(value, str) else []
