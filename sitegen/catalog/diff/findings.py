"""Collecting changes during the comparison, and what each one breaks."""

from collections import defaultdict

from sitegen.catalog.diff.accepted import Accepted
from sitegen.catalog.diff.baseline import Baseline, ColumnState, key_of
from sitegen.catalog.diff.bindings import Bindings
from sitegen.catalog.diff.builds import Built, FailedBuilds
from sitegen.catalog.diff.column_readers import ColumnReaders
from sitegen.catalog.diff.downstream import DownstreamFinder, touch_of
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.judging import Finding, Judge
from sitegen.catalog.diff.pair import ColumnMoves, NodePair
from sitegen.catalog.diff.refusals import Refusals
from sitegen.catalog.diff.report import Change, in_order
from sitegen.catalog.impact import Touch
from sitegen.lineage.edges import NodeLineage
from sitegen.phrases import phrase


class Findings:
    """The changes found so far. Nodes must be added parents first."""

    def __init__(self, base: Baseline, head: Head) -> None:
        self._base, self._head = base, head
        self._findings: list[Finding] = []
        self._readers = ColumnReaders(head)
        # By node and column key.
        self._gone: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        self._arrived: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
        self._probed: dict[str, NodeLineage] = {}
        self.is_abridged = False  # known once they are judged

    def add(self, pair: NodePair, change: Change, column: ColumnState | None = None) -> Finding:
        self._findings.append(Finding(pair, change, column))
        return self._findings[-1]

    def add_moves(self, pair: NodePair, moves: ColumnMoves, is_inherited: bool) -> None:
        """Record added, removed and renamed columns.

        `is_inherited` means that the node was not edited, so a change that a parent also has is attributed to
        the parent.
        """
        parents = self._head.parents(pair.node_id) if is_inherited else []
        found = [(self._arrived, new, "column_added", phrase("added")) for new in moves.added]
        found += [(self._gone, old, "column_removed", phrase("removed")) for old in moves.removed]
        for old, new in moves.renamed:
            renamed = (
                phrase("renamed_to", name=new.name) if new.name and not pair.is_hidden else phrase("renamed")
            )
            found.append((self._gone, old, "column_renamed", renamed))
        for index, column, kind, summary in found:
            finding = next((index[p][column.key] for p in parents if column.key in index.get(p, ())), None)
            finding = finding or self.add(pair, pair.change(kind, "safe", summary, column), column)
            finding.holders.append((pair, column))
            index[pair.node_id][column.key] = finding
        for old, new in moves.renamed:
            finding = self._arrived[pair.node_id][new.key] = self._gone[pair.node_id][old.key]
            if finding.change.kind == "column_renamed" and finding.change.column:
                finding.change.renamed_to = finding.change.renamed_to or new.name
        self._check_other_readers(pair)

    def moved_in(self, node_ids: list[str]) -> set[str]:
        return {key for node_id in node_ids for key in self._gone[node_id] | self._arrived[node_id]}

    def check_reader(self, node_id: str) -> bool:
        """Record any removed parent columns that the node still names, and return whether there are any."""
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
        for ref in named:
            touch = touch_of(traced, ref) if traced else Touch("reads", ref.node, ref.column)
            self._gone[ref.node][key_of(ref.column)].readers.setdefault(node_id, touch)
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
                self._gone[parent][key].misfits[node_id] = phrase("joins_by_name")

    def _moves_of(self, node_ids: list[str]) -> list[Finding]:
        return [each for key in node_ids for each in (self._arrived[key] | self._gone[key]).values()]

    def _check_other_readers(self, pair: NodePair) -> None:
        node_id, gone = pair.node_id, self._gone[pair.node_id]
        for key, finding in gone.items():
            for use in self._readers.configs_naming(node_id, key):
                if use.is_certain:
                    finding.misfits.setdefault(use.node, phrase("named_in_setting", setting=use.setting))
                else:
                    finding.possible_readers.append(use)
        for reader, ref in self._readers.without_sql(node_id, gone) if gone else ():
            gone[key_of(ref.column)].readers.setdefault(reader, Touch("reads", node_id, ref.column))
        node = self._head.nodes[node_id]
        if pair.new.promise == "contract":
            for key in self._arrived[pair.node_id].keys() - set(map(key_of, node.columns)):
                self._arrived[pair.node_id][key].misfits[pair.node_id] = phrase("contract_lacks_it")

    def judged(self, bindings: Bindings, moved_steps: set[str], built: Built | None) -> list[Change]:
        if not (self._findings or bindings.edited):
            return []
        # The comparison skips tests, and may visit a node before a table that it names without `ref`.
        for node_id, node in self._head.nodes.items():
            if (
                node.resource_type == "test"
                or self._head.parents(node_id) != self._head.graph.parents[node_id]
            ):
                self.check_reader(node_id)
        consequences = DownstreamFinder(
            self._head, self._probed, {each.change.node for each in self._findings if each.column}
        )
        for pair, column in (holder for finding in self._findings for holder in finding.holders):
            if not pair.is_hidden:
                consequences.publish_name(pair.node_id, column.name)
        judge = Judge(self._base, self._head, consequences)
        for finding in self._findings:
            judge.judge(finding)
        changes = [finding.change for finding in self._findings]
        accepted = Accepted(self._head, bindings, moved_steps)
        for change in changes:
            accepted.settle(change)
        changes = Refusals(self._head, bindings, consequences).applied_to(changes)
        if built:
            changes = FailedBuilds(built, self._base, bindings, self._head.graph, consequences).added_to(
                changes
            )
        self.is_abridged = consequences.is_abridged
        return in_order(changes)
