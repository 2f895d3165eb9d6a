"""Which nodes a comparison of data looks at, and how its two sides correspond."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from sitegen.catalog.data_diff.causes import Edit, Spread, edits_of
from sitegen.catalog.data_diff.matching import Keys, column_moves, former_ids, former_test
from sitegen.catalog.diff.compare import Sides
from sitegen.catalog.diff.report import COLUMN_MOVES, Report
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.graph import Graph, reachable
from sitegen.manifest.nodes import REFABLE, TESTS, Manifest, Node
from sitegen.runner.row_diff.compare import Matching
from sitegen.runner.scheduling.ordering import Edges, waits_for


def holds_rows(node: Node) -> bool:
    return node.resource_type in REFABLE and node.has_relation and node.materialized != "table_function"


def edges_of(manifest: Manifest) -> Edges:
    """The parents of all but tests. A source that a seed loads has that seed."""
    return waits_for(manifest, set(), tests_block=False)


class Scope:
    """`are_alike` means that both manifests are of one target, so that any difference is an edit."""

    def __init__(self, sides: Sides, report: Report, old: Manifest, new: Manifest, are_alike: bool) -> None:
        self._report, self.old, self.new = report, old, new
        self._are_alike, self._has_base = are_alike, sides.older is not sides.head
        self._states, self._head = sides.base.nodes, sides.head
        _link_named_tables(old, sides.older.lineage if sides.older else {})
        _link_named_tables(new, sides.head.lineage)
        self.former_ids = former_ids(report, sides.base, sides.head)
        self.parents = edges_of(new)
        self.spread = Spread(self.parents, sides.head.lineage)
        self.edits = edits_of(report.changes)
        self._keys = Keys(new), Keys(old)

    def former(self, node_id: str) -> str | None:
        former = self.former_ids.get(node_id, node_id)
        return former if former in self.old.nodes else None

    @cached_property
    def edited(self) -> set[str]:
        """Of either side, tests included. What reads an edited node that holds no rows counts too."""
        found = {key for key in self.old.nodes.keys() | self.new.nodes.keys() if self._is_edited(key)}
        found |= {edit.node for edit in self.edits if edit.finding is not None} & self.new.nodes.keys()
        for key in self.spread.order:
            if any(p in found and not holds_rows(self.new.nodes[p]) for p in self.parents[key]):
                found.add(key)
        return found

    def _is_edited(self, node_id: str) -> bool:
        old, new = self.old.nodes.get(node_id), self.new.nodes.get(node_id)
        if not (old and new):
            return True
        if self._are_alike and new.resource_type != "source" and old.fingerprint != new.fingerprint:
            return True
        if node_id not in self._states or not holds_rows(new):
            return False
        before, after = self._states[node_id], self._head.state(node_id)
        return before.code != after.code or (self._are_alike and before.renders != after.renders)

    def suspects(self, more: Iterable[Edit] = ()) -> set[str]:
        """The models that may hold other data. `more` are differences that no finding foretold."""
        changes = self._report.changes
        if not self._has_base or any(change.kind == "hooks_changed" for change in changes):
            found = set(self.new.nodes)
        else:
            found = self.edited | self.spread.possible([*self.edits, *more, *self._reordered]).keys()
            found |= {node.id for node in self._report.not_compared}
            found |= {
                m.id for change in changes if change.kind in COLUMN_MOVES for m in change.downstream.models
            }
        return self._with_rows(found)

    @cached_property
    def _reordered(self) -> list[Edit]:
        """Lineage ignores the order of rows, but a `limit` or a `string_agg` below does not."""
        both = self.edited & self.old.nodes.keys() & self.new.nodes.keys()
        return [
            Edit(key) for key in both if _last_order(self.old.nodes[key]) != _last_order(self.new.nodes[key])
        ]

    def below_edits(self) -> set[str]:
        return self._with_rows(Graph(self.new).descendants(self.edited & self.new.nodes.keys()))

    def _with_rows(self, node_ids: set[str]) -> set[str]:
        return {key for key, node in self.new.nodes.items() if key in node_ids and holds_rows(node)}

    def tests(self, models: set[str]) -> set[str]:
        """Those of the models, and any that was edited."""
        return {
            test.unique_id
            for test in self.new.of_type(*TESTS)
            if test.unique_id in self.edited or not models.isdisjoint(test.depends_on.nodes)
        }

    def former_test(self, test_id: str) -> str | None:
        test = self.new.nodes[test_id]
        subject = test.attached_node if test.attached_node in self.parents else None
        if subject is None:
            return self.former(test_id)
        return former_test(
            test, self.old, self.former_ids.get(subject, subject), self.matching(subject).former_names
        )

    def matching(self, node_id: str) -> Matching:
        moves = column_moves(self._report, node_id, reachable(self.parents, [node_id]))
        former_names = {each.renamed_to.lower(): each.column.lower() for each in moves if each.renamed_to}
        new_names = {old: new for new, old in former_names.items()}
        old_keys = self._keys[1].of(former) if (former := self.former(node_id)) else []
        keys = self._keys[0].of(node_id) + [[new_names.get(name, name) for name in key] for key in old_keys]
        moved = {*former_names, *(each.column.lower() for each in moves)}
        return Matching(keys=keys, former_names=former_names, moved=moved)

    @cached_property
    def rewired(self) -> set[str]:
        """Where an edit trades one input for another, both with all above them.

        A stored table may be older than its sources, and that difference would be taken for the edit's.
        """
        found: set[str] = set()
        sides = edges_of(self.old), self.parents
        for key in self.edited & self.parents.keys():
            if former := self.former(key):
                old, new = self._unedited_inputs(sides[0], former), self._unedited_inputs(sides[1], key)
                for edges, own in zip(sides, (old - new, new - old), strict=True):
                    found |= own | reachable(edges, own) if old - new and new - old else set()
        return found

    def _unedited_inputs(self, parents: Edges, node_id: str) -> set[str]:
        found, waiting = set(), [node_id]
        while waiting:
            new = [parent for parent in parents[waiting.pop()] if parent not in found]
            found.update(new)
            waiting += [parent for parent in new if parent in self.edited and parents[parent]]
        return {key for key in found if key not in self.edited or not parents[key]}


def _last_order(node: Node) -> str:
    _, found, rest = " ".join(node.raw_code.lower().split()).rpartition("order by")
    return rest if found and rest.count(")") <= rest.count("(") else ""


def _link_named_tables(manifest: Manifest, lineage: Mapping[str, NodeLineage]) -> None:
    """Makes a model wait for the tables that its SQL names without `ref`, unless they wait for it."""
    parents = Graph(manifest).parents
    for key in lineage.keys() & parents.keys():
        for table in lineage[key].tables:
            is_unlinked = table in parents and table != key and table not in parents[key]
            if is_unlinked and key not in reachable(parents, [table]):
                parents[key].append(table)
                manifest.nodes[key].depends_on.nodes.append(table)
