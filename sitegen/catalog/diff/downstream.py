"""What is downstream of a change, using only names that the Catalog publishes."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.report import Affected, Change, Downstream
from sitegen.catalog.impact import ColumnGraph, Ends, Impact, Touch
from sitegen.catalog.readers.tests import tests_to_trace
from sitegen.lineage.edges import ColumnRef, NodeLineage, column_key
from sitegen.lineage.project import trace_tests
from sitegen.phrases import phrase

LISTED_IN_FULL = 20_000  # columns and models, over all the changes of a report
T = TypeVar("T")
_SEMANTIC = ("semantic_model", "metric", "saved_query")


class Followed:
    """The columns and rows whose consequences have been listed.

    A macro can change every model of a chain. Were each to list all below it, a report would grow with the
    square of the project.
    """

    def __init__(self, after: int) -> None:
        self._room = after
        self._followed: set[ColumnRef | str] = set()
        self.was_used = False

    def ends(self) -> Ends:
        self.was_used = self._room < 0
        return self._followed if self.was_used else ()

    def add(self, impact: Impact) -> Impact:
        self._room -= len(impact.columns) + len(impact.nodes)
        self._followed.update(column_key(ref.node, ref.column) for ref in impact.columns)
        self._followed.update(
            key
            for key, touch in impact.nodes.items()
            if touch.how != "value" and not key.startswith("semantic_model.")
        )
        return impact


class DownstreamFinder:
    """Lists what a change affects. `probed` holds the lineage of nodes that still name a removed column."""

    def __init__(self, head: Head, probed: Mapping[str, NodeLineage], changed: set[str]) -> None:
        """Tests are traced at and below the nodes in `changed`, to tell which columns they read."""
        self._head, self._entries = head, head.catalog.entries
        self._tests = {test.id: test for test in head.catalog.tests}
        self._public = {
            node_id: {column.name.lower() for column in entry.columns}
            for node_id, entry in self._entries.items()
        }
        models = {node_id: traced for node_id, traced in probed.items() if node_id in self._entries}
        self._followed = Followed(LISTED_IN_FULL)
        self._graph = ColumnGraph(
            head.facts.manifest,
            {**head.lineage, **models},
            _traced_tests(head, changed),
            compiled=head.facts.compiled,
        )

    @property
    def is_abridged(self) -> bool:
        """Whether some change leaves out what another one lists."""
        return self._followed.was_used

    def impact(self, column: ColumnRef) -> Impact:
        """For a listing. It may end early, so it cannot show that a change is safe."""
        return self._followed.add(self._graph.impact(column, ends=self._followed.ends()))

    def impact_of_rows(self, node_id: str) -> Impact:
        return self._followed.add(self._graph.impact_of_rows(node_id, self._followed.ends()))

    def impacts(self, columns: Iterable[ColumnRef]) -> list[Impact]:
        """Together they are complete, but each ends where an earlier one has gone on."""
        followed = Followed(after=0)
        return [followed.add(self._graph.impact(column, ends=followed.ends())) for column in columns]

    def publish_name(self, node_id: str, column: str) -> None:
        """Allow a removed column's name in the report, because the base published it."""
        self._public[node_id].add(column.lower())

    def downstream(self, impacts: list[Impact], carriers: Iterable[ColumnRef] = ()) -> Downstream:
        """Merge the impacts into one listing.

        `carriers` are more columns that the change reaches through `*`.
        """
        touches: dict[str, Touch] = {}
        for impact in impacts:
            touches |= {key: touch for key, touch in impact.nodes.items() if key not in touches}
        nodes = [self.affected(key, touch) for key, touch in touches.items() if key in self._entries]
        exposures = [self.affected(key) for key in _once(impact.exposures for impact in impacts)]
        columns = _once([carriers, *(impact.columns for impact in impacts)])
        owners = (self._owner(affected.id) for affected in nodes + exposures)
        return Downstream(
            columns=[
                self._column(ref.node, ref.column) for ref in columns if self._is_public(ref.node, ref.column)
            ],
            models=[node for node in nodes if self._entries[node.id].type not in _SEMANTIC],
            metrics=[node for node in nodes if self._entries[node.id].type in _SEMANTIC],
            tests=[self.affected(key).name for key in _once(impact.tests for impact in impacts)],
            exposures=exposures,
            owners=[owner for owner in dict.fromkeys(owners) if owner],
        )

    def add_all_below(self, change: Change, node_id: str) -> None:
        """Add to the change all that lies below a node which it makes fail."""
        more = self.downstream([self.impact_of_rows(node_id)])
        listed = change.downstream
        for name in ("models", "metrics", "exposures"):
            known = {each.id for each in getattr(listed, name)}
            getattr(listed, name).extend(each for each in getattr(more, name) if each.id not in known)
        listed.tests, listed.owners = _once([listed.tests, more.tests]), _once([listed.owners, more.owners])

    def subject_of(self, node_id: str) -> str:
        """Return the entry under which a change is listed: for a test, what it tests."""
        if node_id in self._entries:
            return node_id
        test = self._tests.get(node_id)
        return next(
            iter(test.nodes if test else self._head.graph.parents[node_id]), self._head.catalog.project
        )

    def affected(self, node_id: str, touch: Touch | None = None) -> Affected:
        how = self._how(touch) if touch else ""
        if entry := self._entries.get(node_id):
            return Affected(
                node_id, entry.name, "" if entry.hidden else how, bool(touch and touch.how == "value")
            )
        if test := self._tests.get(node_id):
            subjects = ", ".join(self._entries[subject].name for subject in test.nodes)
            return Affected(
                node_id,
                phrase("test_of", test=test.title_phrase, names=subjects) if subjects else test.title_phrase,
            )
        # A test's own name and id can spell out what the catalog withholds.
        return Affected("", phrase("unnamed_test"))

    def _how(self, touch: Touch) -> str:
        if touch.how == "unknown":
            return phrase("is_untraced")
        if touch.how == "rows" or touch.via not in self._entries:
            return ""
        if self._entries[touch.via].type == "metric":
            return phrase(f"{touch.how}_column", column=self._entries[touch.via].name)
        if touch.column and self._is_public(touch.via, touch.column):
            return phrase(f"{touch.how}_column", column=self._column(touch.via, touch.column))
        return phrase(f"{touch.how}_withheld", name=self._entries[touch.via].name)

    def _is_public(self, node_id: str, column: str) -> bool:
        return column.lower() in self._public.get(node_id, ())

    def _column(self, node_id: str, column: str) -> str:
        return f"{self._entries[node_id].name}.{column}"

    def _owner(self, node_id: str) -> str:
        entry = self._entries[node_id]
        has_both = entry.owner_email and entry.owner_email != entry.owner
        return f"{entry.owner} <{entry.owner_email}>" if has_both else entry.owner


def _traced_tests(head: Head, changed: set[str]) -> dict[str, NodeLineage]:
    below = head.graph.descendants(changed)
    test_ids = [key for key in tests_to_trace(head.facts.manifest) if key in below] if below else []
    return trace_tests(head.facts, head.lineage, test_ids) if test_ids else {}


def touch_of(traced: NodeLineage, column: ColumnRef) -> Touch:
    """Return how a node uses a column that it names."""
    role = next(
        (edge.role for edge in traced.indirect if (edge.node, edge.column) == (column.node, column.column)),
        None,
    )
    feeds = any(column in output.inputs for output in traced.columns.values())
    return Touch(role or ("value" if feeds else "reads"), column.node, column.column)


def _once(groups: Iterable[Iterable[T]]) -> list[T]:
    return list(dict.fromkeys(item for group in groups for item in group))
