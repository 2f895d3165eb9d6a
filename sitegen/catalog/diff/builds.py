"""Judging the changes again by what the same command built."""

from collections.abc import Mapping
from typing import NamedTuple

from sitegen.catalog.diff.baseline import Baseline
from sitegen.catalog.diff.bindings import Bindings
from sitegen.catalog.diff.downstream import DownstreamFinder
from sitegen.catalog.diff.report import NODE_RENAMES, Change
from sitegen.catalog.diff.states import errors_in
from sitegen.catalog.entries import Catalog, ResultEntry
from sitegen.manifest.binding import Binding
from sitegen.manifest.graph import Graph
from sitegen.phrases import phrase

_CHANGE_NO_SQL = ("description_lost", "test_lost", "test_weakened", "freshness_lost", "freshness_weakened")


class Built(NamedTuple):
    """What the same command built."""

    catalog: Catalog
    errors_at_base: Mapping[str, bool] = {}  # of a commit: for what was run there, whether it failed


class FailedBuilds:
    def __init__(
        self, built: Built, base: Baseline, bindings: Bindings, graph: Graph, consequences: DownstreamFinder
    ) -> None:
        self._built, self._base, self._bindings = built, base, bindings
        self._graph, self._consequences = graph, consequences

    def added_to(self, changes: list[Change]) -> list[Change]:
        """Add each build or test that ended in an error at or below a change, unless it did so without it."""
        causes = [
            each for each in changes if each.kind not in _CHANGE_NO_SQL and not each.kind.startswith("pii_")
        ]
        explained = {each.node for each in changes if each.kind == "sql_broken"}
        explained.update(reader.id for each in changes for reader in each.breaks)
        renamed = {each.node for each in changes if each.kind in NODE_RENAMES}
        added = []
        for node_id, result in errors_in(self._built.catalog).items():
            if node_id not in self._graph.parents or node_id in explained:
                continue
            above = {node_id, *self._graph.ancestors([node_id])}
            suspects, is_edited = (
                [each for each in causes if each.node in above],
                node_id in self._bindings.edited,
            )
            is_reported = self._is_test(node_id) and self._bindings.after.get(node_id, Binding()).refusal
            if is_reported or not (suspects or is_edited):
                continue
            change = self._failure(node_id, result)
            failed_before = None if change.node in renamed else self._failed_at_base(node_id, change.node)
            if failed_before and not any(each.node == node_id for each in suspects):
                continue
            if failed_before is not False:
                change.severity = "unknown"
                change.notes.append(phrase("base_fails_too") if failed_before else phrase("base_not_proven"))
            added.append(change)
            for suspect in () if failed_before else suspects:
                if suspect.severity == "safe":
                    suspect.cannot_be_safe(phrase("may_be_the_cause", name=change.name))
        return [*changes, *added]

    def _is_test(self, node_id: str) -> bool:
        return node_id not in self._built.catalog.entries

    def _failure(self, node_id: str, result: ResultEntry) -> Change:
        is_test = self._is_test(node_id)
        change = Change(
            kind="test_broken" if is_test else "build_failed",
            severity="breaking",
            rests_on="data",
            node=self._consequences.subject_of(node_id),
            name=self._consequences.affected(node_id).name,
            summary=phrase("test_errored") if is_test else phrase("build_failed"),
            notes=[result.note] if result.note else [],
        )
        self._consequences.add_all_below(change, node_id)
        return change

    def _failed_at_base(self, node_id: str, subject: str) -> bool | None:
        """None if nothing shows it. `subject` is the node itself, or what it tests."""
        base, bindings = self._base, self._bindings
        if node_id in self._built.errors_at_base:
            return self._built.errors_at_base[node_id]
        if node_id in base.errors or bindings.before.get(node_id, Binding()).refusal:
            return True
        old = base.nodes.get(subject)
        if old is None or (
            self._is_test(node_id) and node_id in bindings.edited and node_id not in bindings.before
        ):
            return False  # it is new
        was_built = base.origin == "artifacts" or (base.origin == "warehouse" and old.is_built)
        return False if was_built and not old.has_failed else None
