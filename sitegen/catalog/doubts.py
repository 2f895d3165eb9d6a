"""Whether a result still holds: the one place that judges, for our engine and for dbt's artifacts alike."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from sitegen.catalog.clock import Clock
from sitegen.catalog.entries import Reason
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.history.records import PastRun
from sitegen.manifest.history.standing import (
    failure_of_other_query,
    last_change,
    last_in_trials,
    results_by_node,
    standing,
)
from sitegen.manifest.inputs import Inputs
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result, threshold_seconds

_CLOCK_SLACK = 1.0  # seconds, between a result's times and those of files


class Doubt(NamedTuple):
    reason: Reason
    about: str = ""  # the node that gives the reason, where it is another


class _Change(NamedTuple):
    """Results from before the place `until` in the sequence do not know of it."""

    until: float
    node: str


class _Rows(NamedTuple):
    """What has happened to the rows of a relation. A view's are those of its inputs too."""

    rebuilt: _Change
    recounted: _Change  # it had another number of rows than it has now
    narrowed: _Change  # it had a column that it has no longer
    missing: str  # the relation that is not in the warehouse
    limited: str  # the relation that was built with only some of its rows


class Judge:
    def __init__(self, facts: Facts, order: Iterable[str], clock: Clock) -> None:
        """`order` has parents before children."""
        self._facts, self._nodes, self._clock = facts, facts.manifest.nodes, clock
        self._inputs = Inputs(facts.manifest)
        self._results = results_by_node(facts.history, facts.trial_id)
        self._standing = {key: standing(results) for key, results in self._results.items()}
        self.numbers = facts.history.numbers
        # A result's place in the sequence is its run's number, and a fraction for its place within the run.
        evidence = facts.history.evidence
        self._places = {
            (result.unique_id, result.run_id): self.numbers[result.run_id] + index / len(evidence)
            for index, result in enumerate(evidence)
        }
        self._looked_at = self.numbers.get(facts.run_id, len(self.numbers))  # the run that saw the tables
        self._damaged_at = max((n for n, run in enumerate(facts.history.runs) if run.is_damaged), default=-1)
        self._oldest = min((self.numbers[result.run_id] for result in self._standing.values()), default=0)
        self._last_in_trials = last_in_trials(evidence)
        self._own_rows = cache(self._find_own_rows)
        self._rows: dict[str, _Rows] = {}
        for key in order if self._standing else ():
            if self._nodes[key].is_stored:
                self._rows[key] = self._rows_through_views(key)

    def result_of(self, node: Node) -> Result | None:
        result = self._standing.get(node.unique_id)
        if result and not result.is_trouble and self._changed_definition(node, result):
            failure = failure_of_other_query(self._results[node.unique_id])
            return failure if failure and not self._changed_definition(node, failure) else result
        return None if result and self._is_superseded(result) else result

    def _is_superseded(self, result: Result) -> bool:
        """Whether something else has since filled the table that it built, and tests have read that."""
        if not result.is_build or result.status != "success":
            return False
        changed_at = self._own_rows(result.unique_id).recounted.until
        return self._place(result) < changed_at <= self._queried_at.get(result.unique_id, -1)

    def doubt(self, node: Node, result: Result) -> Doubt | None:
        """Why the result may no longer be true. It voids a pass, and only qualifies a failure."""
        doubt = self._changed_definition(node, result)
        if result.scope and (doubt is None or doubt.reason == "other_sql"):  # a mode changes the SQL too
            return Doubt(result.scope)
        if doubt:
            return doubt
        if self.numbers[result.run_id] <= self._damaged_at:
            return Doubt("damaged")
        if doubt := self._lost_since(node.unique_id, result) or self._failed_in_trial(result):
            return doubt
        if result.is_build:
            return self._doubt_of_build(node, result)
        if node.resource_type == "source":
            return self._doubt_of_freshness(node, result)
        return self._doubt_of_test(node, result)

    def exists(self, node_id: str) -> bool | None:
        """None where that is not known. dbt's catalog may predate a build, and never lists files."""
        tables, node = self._facts.tables, self._nodes.get(node_id)
        if tables is None or node is None or not node.has_relation or not node.has_known_place:
            return None
        if node_id in tables or node_id in self._facts.unreadable:
            return node_id in tables or None
        build = last_change(self._results.get(node_id, ()))
        is_newer = build and self.numbers[build.run_id] > self._looked_at
        return None if is_newer or node_id in self._facts.unlisted else False

    def expires_at(self, source: Node, result: Result) -> float | None:
        """When the newest row that the check saw passes the next threshold."""
        age = result.freshness.age if result.freshness else None
        if age is None:
            return None
        limits = (
            threshold_seconds((source.freshness or {}).get(key)) for key in ("warn_after", "error_after")
        )
        return min(
            (result.started_at + at - age for at in limits if at is not None and at >= age), default=None
        )

    def _changed_definition(self, node: Node, result: Result) -> Doubt | None:
        if not result.fingerprint or node.fault:
            return Doubt("unverified")
        if result.fingerprint != node.fingerprint:
            return Doubt("edited")
        return None if result.query in self._facts.queries.get(result.unique_id, ()) else Doubt("other_sql")

    def _lost_since(self, node_id: str, result: Result) -> Doubt | None:
        """dbt ran the node after this result, and its artifacts no longer say how that ended."""
        absence = self._facts.absences.get(node_id)
        is_later = absence and absence.at > result.started_at + result.seconds + _CLOCK_SLACK
        return Doubt(absence.reason) if absence and is_later else None

    def _failed_in_trial(self, result: Result) -> Doubt | None:
        """A later trial, which is no longer shown, found the same test or check in trouble."""
        later = self._last_in_trials.get(result.unique_id)
        if later and later.is_trouble and not later.is_build and later.fingerprint == result.fingerprint:
            return Doubt("failed_in_trial") if self._place(later) > self._place(result) else None
        return None

    def _place(self, result: Result) -> float:
        return self._places[result.unique_id, result.run_id]

    def _has_lost_input(self, rows: _Rows, result: Result) -> bool:
        """A result that is as new as the list of tables shows that it could read whatever the list lacks."""
        return bool(rows.missing) and self.numbers[result.run_id] < self._looked_at

    def _inputs_of(self, result: Result) -> list[str]:
        return result.inputs if result.query or result.inputs else self._inputs[result.unique_id]

    def _doubt_of_build(self, node: Node, result: Result) -> Doubt | None:
        key, place = node.unique_id, self._place(result)
        if key not in self._rows:
            return None
        if self._is_missing(key):
            return Doubt("missing")
        rows = self._rows[key]
        if self._has_lost_input(rows, result):
            return Doubt("missing", rows.missing)
        if rows.limited:
            return Doubt("inherited")
        changes = (self._rows[each].rebuilt for each in self._inputs_of(result) if each in self._rows)
        for rebuilt in sorted((change for change in changes if change.until > place), reverse=True):
            if not self._is_harmless(node, rebuilt):
                return Doubt("behind", rebuilt.node)
        if self._replaced_at(key) > place:
            return Doubt("replaced")
        own = self._own_rows(key)
        if own.narrowed.until > place:
            return Doubt("columns_changed")
        return Doubt("rows_changed") if own.recounted.until > place else None

    def _is_harmless(self, node: Node, rebuilt: _Change) -> bool:
        """A view that has been queried since still works. A model may read, as a source, what it feeds."""
        if node.materialized == "view" and self._queried_at.get(node.unique_id, -1) > rebuilt.until:
            return True
        return rebuilt.node in self._inputs.builders and rebuilt.node in self._graph.descendants(
            [node.unique_id]
        )

    @cached_property
    def _queried_at(self) -> dict[str, float]:
        """The place of the last test that read each relation with no error."""
        tests = (r for r in self._standing.values() if r.reads_rows and r.status in ("pass", "warn", "fail"))
        return {key: self._place(test) for test in sorted(tests, key=self._place) for key in test.inputs}

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._facts.manifest)

    def _doubt_of_test(self, test: Node, result: Result) -> Doubt | None:
        place = self._place(result)
        for key in self._inputs[test.unique_id]:
            build = self._standing.get(key)
            is_built = build and build.is_build and build.status == "success" and build.fingerprint
            if build and is_built and self._changed_definition(self._nodes[key], build):
                return Doubt("edited", key)
            if test.resource_type != "test" or key not in self._inputs_of(
                result
            ):  # a unit test reads no rows
                continue
            rows = self._rows[key]
            if rows.rebuilt.until > place:
                return Doubt("rebuilt", rows.rebuilt.node)
            if self._has_lost_input(rows, result):
                return Doubt("missing", rows.missing)
            if rows.recounted.until > place:
                return Doubt("rows_changed", rows.recounted.node)
            if rows.narrowed.until > place:
                return Doubt("columns_changed", rows.narrowed.node)
            if lost := self._lost_since(key, result) if self._nodes[key].resource_type != "source" else None:
                return lost
            if rows.limited:
                return Doubt("inherited")
        return None

    def _doubt_of_freshness(self, source: Node, result: Result) -> Doubt | None:
        rows = self._rows[source.unique_id]
        if self._has_lost_input(rows, result):
            return Doubt("missing")
        if rows.rebuilt.until > self._place(result):
            return Doubt("rebuilt", rows.rebuilt.node)
        expires_at = self.expires_at(source, result)
        return Doubt("aged") if expires_at is not None and self._clock.has_passed(expires_at) else None

    def _rows_through_views(self, node_id: str) -> _Rows:
        """A view in the warehouse reads what it read when it was built, whatever its file says now."""
        node, build = self._nodes[node_id], last_change(self._results.get(node_id, ()))
        if build and (build.query or build.inputs):
            inputs = build.inputs if build.is_view else []
        else:
            inputs = (
                self._inputs[node_id] if node.materialized == "view" or node.resource_type == "source" else []
            )
        own = self._own_rows(node_id)
        if not inputs:
            return own
        each = [own, *(self._rows.get(key) or self._own_rows(key) for key in inputs)]
        return _Rows(
            rebuilt=max(rows.rebuilt for rows in each),
            recounted=max(rows.recounted for rows in each),
            narrowed=max(rows.narrowed for rows in each),
            missing=next((rows.missing for rows in each if rows.missing), ""),
            limited=next((rows.limited for rows in each if rows.limited), ""),
        )

    def _find_own_rows(self, node_id: str) -> _Rows:
        build = last_change(self._results.get(node_id, ()))
        return _Rows(
            rebuilt=_Change(max(self._place(build) if build else -1, self._replaced_at(node_id)), node_id),
            recounted=self._recounted(node_id),
            narrowed=self._narrowed(node_id),
            missing=node_id if self._is_missing(node_id) else "",
            limited=node_id if build and build.has_fewer_rows else "",
        )

    def _is_missing(self, node_id: str) -> bool:
        return self.exists(node_id) is False

    def _recounted(self, node_id: str) -> _Change:
        table, history = (self._facts.tables or {}).get(node_id), self._facts.history
        if table and table.row_count is not None and (series := history.series.get(node_id)):
            for number, count in reversed(series.rows.items()):
                if number < self._oldest:
                    break
                if count != table.row_count and self._saw_these_tables(history.runs[number]):
                    return _Change(number + 1, node_id)
        return _Change(-1, node_id)

    def _narrowed(self, node_id: str) -> _Change:
        """A list of columns is recorded when it changes, and held at each look until the next change."""
        table, history = (self._facts.tables or {}).get(node_id), self._facts.history
        if table and table.columns and (series := history.series.get(node_id)):
            names, end = {column.name.lower() for column in table.columns}, self._looked_at
            for start, listed in reversed(series.columns.items()):
                if end <= self._oldest:
                    break
                if not names.issuperset(column.name.lower() for column in listed):
                    for number in reversed(range(start, end)):
                        if history.runs[number].tables and self._saw_these_tables(history.runs[number]):
                            return _Change(number + 1, node_id)
                end = start
        return _Change(-1, node_id)

    def _saw_these_tables(self, run: PastRun) -> bool:
        return not run.is_foreign and run.trial_id in ("", self._facts.trial_id)

    def _replaced_at(self, node_id: str) -> float:
        """The place at which a node that has since left the project last built this node's relation."""
        node = self._nodes.get(node_id)  # a view may have been built on one that has left too
        return self._built_by_others.get((node.relation_name or "").lower(), -1) if node else -1

    @cached_property
    def _built_by_others(self) -> dict[str, float]:
        builds = (last_change(results) for key, results in self._results.items() if key not in self._nodes)
        in_order = sorted((build for build in builds if build and build.relation), key=self._place)
        return {build.relation.lower(): self._place(build) for build in in_order}
