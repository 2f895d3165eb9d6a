"""A report, once the data has been compared."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from sitegen.catalog.data_diff import report as data
from sitegen.catalog.data_diff.causes import Causes, Edit, Spread, edits_of
from sitegen.catalog.data_diff.measured import Measurements
from sitegen.catalog.data_diff.published import Privacy, Publisher
from sitegen.catalog.data_diff.verdicts import Verdicts
from sitegen.catalog.diff.compare import NO_WAREHOUSE
from sitegen.catalog.diff.downstream import DownstreamFinder
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.report import Affected, Change, Report, in_order
from sitegen.manifest.results import Result
from sitegen.phrases import phrase

_UNEXPLAINED = "data_changed", phrase("data_changed")


class Settling:
    def __init__(
        self, report: Report, head: Head, measurements: Measurements, former_ids: Mapping[str, str]
    ) -> None:
        self._report, self._head, self._measurements = report, head, measurements
        self._former_ids, self._below = former_ids, DownstreamFinder(head, {}, set())

    def report(self, spread: Spread, privacy: tuple[Privacy, Privacy], summary: data.DataReport) -> Report:
        """`summary` is filled in, and becomes the report's `data`."""
        models, edits = self._measurements.models, edits_of(self._report.changes)
        actual = spread.actual(edits, self._measurements.diffs)
        verdicts = Verdicts(self._measurements, self._former_ids, spread.possible(edits), actual)
        publisher = Publisher(*privacy, self._former_ids, self._cause, spread.order)
        published = [
            publisher.model(k, models[k], actual.get(k, Causes())) for k in spread.order if k in models
        ]
        summary.models = sorted(published, key=lambda model: data.WORST_FIRST.index(model.status))
        summary.failing_tests = [self._test(*each) for each in self._measurements.failing_tests]
        changes = [replace(change) for change in self._report.changes]
        for place, change in enumerate(changes):
            verdicts.settle(place, change)
        unexplained = {edit.node for edit in verdicts.guilty if edit.finding is None}
        changes += self._own_findings(summary, unexplained)
        summary.is_all_the_same = summary.counts.keys() - {"added"} == {"same"} and all(
            change.severity in ("same", "safe") for change in changes
        )
        settled = {key for key, each in models.items() if each.status in ("same", "changed", "failed")}
        return replace(
            self._report,
            changes=in_order(changes),
            not_compared=[node for node in self._report.not_compared if node.id not in settled],
            notes=[note for note in self._report.notes if note != NO_WAREHOUSE],
            data=summary,
        )

    def _cause(self, edit: Edit) -> data.Cause:
        if edit.finding is None:
            return data.Cause(edit.node, self._below.affected(edit.node).name, *_UNEXPLAINED)
        change = self._report.changes[edit.finding]
        return data.Cause(change.node, change.subject, change.kind, change.summary)

    def _test(self, result: Result, is_new: bool) -> data.FailingTest:
        named, subject = self._below.affected(result.unique_id), self._below.subject_of(result.unique_id)
        # A test of two models is listed under the one whose rows changed.
        models, test = self._measurements.models, self._measurements.new.manifest.nodes[result.unique_id]
        changed = [key for key in test.depends_on.nodes if key in models and models[key].status == "changed"]
        if named.id and changed and subject not in changed:
            subject = changed[0]
        failures = result.failures if named.id else None
        return data.FailingTest(
            id=named.id, name=named.name, node=subject, status=result.status, failures=failures, is_new=is_new
        )

    def _own_findings(self, summary: data.DataReport, unexplained: set[str]) -> Iterator[Change]:
        breaking = [change for change in self._report.changes if change.severity == "breaking"]
        known = {change.node for change in breaking if change.kind in ("sql_broken", "build_failed")}
        known |= {affected.id for change in breaking for affected in change.breaks}
        named = {change.name for change in breaking}
        for model in summary.models:
            if model.status == "failed" and model.id not in known:
                change = self._finding(model.id, "build_failed", phrase("fails_to_build"))
                yield replace(change, severity="breaking", notes=list(filter(None, [model.error])))
            elif model.id in unexplained:
                yield self._finding(model.id, *_UNEXPLAINED)
        if self._measurements.hook_newly_fails:
            project = self._head.catalog.project
            yield Change(
                kind="hook_failing",
                severity="breaking",
                rests_on="data",
                node=project,
                name=project,
                summary=phrase("hook_newly_fails"),
            )
        tested: dict[str, list[data.FailingTest]] = {}
        for test in summary.failing_tests:
            if not (test.id and test.id in known) and test.name not in named:
                tested.setdefault(test.node, []).append(test)
        for node_id, tests in tested.items():
            entry = self._head.catalog.entries.get(node_id)
            yield Change(
                kind="test_failing",
                severity="values" if all(test.status == "warn" for test in tests) else "breaking",
                rests_on="data",
                node=node_id,
                name=entry.name if entry else node_id,
                summary=phrase("test_newly_fails") if len(tests) == 1 else phrase("tests_newly_fail"),
                breaks=[Affected(test.id, test.name) for test in tests],
            )

    def _finding(self, node_id: str, kind: str, summary: str) -> Change:
        return Change(
            kind=kind,
            severity="values",
            rests_on="data",
            node=node_id,
            name=self._below.affected(node_id).name,
            summary=summary,
            downstream=self._below.downstream([self._below.impact_of_rows(node_id)]),
        )
