"""Turning results into statuses. A pass that is in doubt is outdated, and a failure stands."""

from msgspec.structs import replace

from sitegen.catalog.clock import Clock
from sitegen.catalog.doubts import Doubt, Judge
from sitegen.catalog.entries import FreshnessEntry, Reason, ResultEntry, Status
from sitegen.catalog.past.timelines import Timelines
from sitegen.catalog.privacy.safe_errors import NO_SUCH_TABLE, public_error
from sitegen.manifest.facts import Facts
from sitegen.manifest.history.records import letter_of
from sitegen.manifest.nodes import TESTS, Node
from sitegen.manifest.results import Result, threshold_seconds
from sitegen.phrases import phrase

STATUSES: dict[str, Status] = {
    "p": "pass",
    "o": "pass",
    "w": "warn",
    "f": "fail",
    "e": "error",
    "s": "skipped",
}


def status_of(result: Result) -> Status:
    return "not_run" if result.status == "no-op" else STATUSES[letter_of(result)]


class Outcomes:
    def __init__(self, facts: Facts, order: list[str], timelines: Timelines, clock: Clock) -> None:
        self._facts, self._judge, self._timelines = facts, Judge(facts, order, clock), timelines

    def exists(self, node: Node) -> bool | None:
        return self._judge.exists(node.unique_id)

    def is_in_trouble(self, node: Node) -> bool:
        result = self._judge.result_of(node)
        return result is not None and result.is_trouble

    def of_build(self, node: Node) -> ResultEntry | None:
        return None if node.resource_type == "source" or not node.is_stored else self.of(node)

    def of_freshness(self, node: Node) -> FreshnessEntry | None:
        if node.resource_type != "source":
            return None
        warn_after, error_after = (
            threshold_seconds((node.freshness or {}).get(key)) for key in ("warn_after", "error_after")
        )
        if warn_after is None and error_after is None:
            return None
        result, outcome, tables = self._judge.result_of(node), self.of(node), self._facts.tables
        is_missing = tables is not None and node.unique_id not in tables
        if outcome.note == NO_SUCH_TABLE and is_missing and node.unique_id not in self._facts.unreadable:
            outcome = replace(outcome, note=phrase("source_missing"))
        entry = FreshnessEntry(outcome=outcome, warn_after=warn_after, error_after=error_after)
        if result and result.freshness:
            entry.age, entry.loaded_at = result.freshness.age, result.freshness.max_loaded_at
            entry.expires_at = self._judge.expires_at(node, result)
        return entry

    def of(self, node: Node) -> ResultEntry:
        """The outcome of a build, a test, a freshness check or a hook."""
        key, result = node.unique_id, self._judge.result_of(node)
        timeline, is_flaky = self._timelines.of(key)
        flaky = is_flaky and node.resource_type in TESTS
        if result is None:
            reason: Reason = self._facts.absences[key].reason if key in self._facts.absences else ""
            note = phrase(reason, result="none") if reason else ""
            return ResultEntry(status="not_run", reason=reason, note=note, timeline=timeline, flaky=flaky)
        status = status_of(result)
        at = result.freshness.checked_at if result.freshness else result.started_at or None
        doubt = None if status == "skipped" else self._judge.doubt(node, result)
        if doubt is None and result.is_reused:
            doubt = Doubt("reused")
        elif doubt and status == "pass":
            status = "outdated"
        since, last_good = self._timelines.streak(result, self._judge.numbers[result.run_id])
        has_run = status not in ("skipped", "outdated")
        return ResultEntry(
            status=status,
            at=at,
            seconds=result.seconds if has_run else None,
            failures=result.failures if has_run else None,
            note=self._note(node, result, status, doubt),
            reason=doubt.reason if doubt else "",
            about=doubt.about if doubt else "",
            since=since,
            last_good=last_good,
            flaky=flaky,
            timeline=timeline,
        )

    def _note(self, node: Node, result: Result, status: Status, doubt: Doubt | None) -> str:
        error = public_error(result, node) if status == "error" else ""
        if doubt is None:
            return error
        if other := self._facts.manifest.nodes.get(doubt.about):
            subject = other.display_name
        elif doubt.about:
            subject = phrase("an_input")
        else:
            subject = phrase("itself_or_tested" if node.resource_type in TESTS else "itself")
        kind = "build" if result.is_build else "freshness" if result.freshness else "test"
        return error + phrase(doubt.reason, result="trouble" if result.is_trouble else kind, subject=subject)
