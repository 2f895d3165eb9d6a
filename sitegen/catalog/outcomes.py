"""Turning recorded results into statuses, marking those that no longer apply as outdated."""

from msgspec import structs

from sitegen.catalog.entries import FreshnessEntry, ResultEntry, Status
from sitegen.catalog.privacy.safe_errors import NO_SUCH_TABLE, safe_error
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import TESTS, Node
from sitegen.manifest.results import Facts, Result, RunStatus, threshold_seconds

NOT_RUN = ResultEntry(status="not_run")
_STATUSES: dict[RunStatus, Status] = {
    "success": "pass",
    "pass": "pass",
    "warn": "warn",
    "fail": "fail",
    "error": "error",
    "runtime error": "error",
    "partial success": "error",
    "skipped": "skipped",
}
_PAST = {"pass": "passed", "warn": "warned", "fail": "failed", "error": "errored", "skipped": "was skipped"}


def status_of(result: Result) -> Status:
    if result.status == "error" and result.unique_id.startswith("source."):
        return "fail"  # dbt's word for a source past `error_after`
    return _STATUSES.get(result.status, "not_run")


class Outcomes:
    def __init__(self, facts: Facts, graph: Graph, order: list[str]) -> None:
        self._facts = facts
        self._parents = graph.parents
        # When each relation's rows last changed, and which node's build changed them.
        self._rebuilt: dict[str, tuple[float, str]] = {}
        for node_id in order:
            self._rebuilt[node_id] = self._last_rebuild(facts.manifest.nodes[node_id])

    def of_build(self, node: Node) -> ResultEntry | None:
        if node.resource_type == "source" or not node.has_relation:
            return None
        outcome = self._recorded(node)
        tables = self._facts.tables
        if outcome.status == "pass" and tables is not None and node.unique_id not in tables:
            return _outdated(outcome, "It was built, but is no longer in the warehouse.")
        return outcome

    def of_test(self, test: Node) -> ResultEntry:
        outcome = self._recorded(test)
        if outcome.status not in _PAST:
            return outcome
        nodes, past = self._facts.manifest.nodes, _PAST[outcome.status]
        for parent in self._parents[test.unique_id]:
            # An edit outdates only a pass. A failure stands until the rows are rebuilt.
            if outcome.status == "pass" and self._was_edited(nodes[parent]):
                return _outdated(outcome, f"It {past}, but {nodes[parent].display_name} has been edited.")
            when, rebuilt = self._rebuilt[parent]
            # A unit test runs before its model is built, and reads none of its rows.
            if test.resource_type == "test" and outcome.at and when > outcome.at:
                return _outdated(outcome, f"It {past} before {nodes[rebuilt].display_name} was rebuilt.")
        return outcome

    def of_freshness(self, node: Node) -> FreshnessEntry | None:
        if node.resource_type != "source":
            return None
        thresholds = node.freshness or {}
        warn_after = threshold_seconds(thresholds.get("warn_after"))
        error_after = threshold_seconds(thresholds.get("error_after"))
        result = self._facts.current_result(node.unique_id)
        if warn_after is None and error_after is None and result is None:
            return None
        age = result.freshness.age if result and result.freshness else None
        outcome, tables = self._recorded(node), self._facts.tables
        if outcome.note == NO_SUCH_TABLE and tables is not None and node.unique_id not in tables:
            outcome = structs.replace(outcome, note="The warehouse has no such table.")
        return FreshnessEntry(outcome=outcome, age=age, warn_after=warn_after, error_after=error_after)

    def _recorded(self, node: Node) -> ResultEntry:
        result = self._facts.results.get(node.unique_id)
        if result is None or (status := status_of(result)) == "not_run":
            return NOT_RUN
        at = result.freshness.checked_at if result.freshness else result.started_at or None
        if self._facts.current_result(node.unique_id) is None:
            past = "was built" if result.status == "success" else _PAST[status]
            edited = "it, or what it tests," if node.resource_type in TESTS else "it"
            return ResultEntry(status="outdated", at=at, note=f"It {past} before {edited} was last edited.")
        note = safe_error(result.message or "", node.raw_code) if status == "error" else ""
        if status == "skipped":
            return ResultEntry(status=status, at=at)
        return ResultEntry(status=status, at=at, seconds=result.seconds, failures=result.failures, note=note)

    def _was_edited(self, node: Node) -> bool:
        recorded = node.resource_type != "source" and node.unique_id in self._facts.results
        return recorded and self._facts.current_result(node.unique_id) is None

    def _last_rebuild(self, node: Node) -> tuple[float, str]:
        result = self._facts.results.get(node.unique_id)
        built = result.started_at if result and result.status in ("success", "partial success") else 0.0
        own = (built, node.unique_id)
        if node.materialized not in ("view", "ephemeral"):
            return own
        return max([own, *(self._rebuilt[parent] for parent in self._parents[node.unique_id])])


def _outdated(outcome: ResultEntry, note: str) -> ResultEntry:
    return ResultEntry(status="outdated", at=outcome.at, note=note)
