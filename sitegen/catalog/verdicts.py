"""Whether the data can be trusted: each exposure's verdict, and the totals behind the project's.

Both are found before hidden nodes lose their results, so those count like any other.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from math import inf

from sitegen.catalog.clock import Clock
from sitegen.catalog.entries import TROUBLE, Entry, Problem, Status, Test, Totals, Verdict
from sitegen.catalog.health import NO_CURRENT_RESULT, SHELF_LIFE, checks_of, lacks_build
from sitegen.catalog.reach import Dag

_ABSENCES = ("overwritten", "not_checked")


def count_totals(entries: Mapping[str, Entry], tests: list[Test]) -> Totals:
    sources = [entry.freshness for entry in entries.values() if entry.type == "source"]
    checks = [test.outcome for test in tests] + [each.outcome for each in sources if each]
    builds = [entry.build for entry in entries.values() if entry.build]
    passes = [outcome for outcome in checks if outcome.status == "pass"]
    oldest_pass = _earliest(outcome.at for outcome in passes)
    row_expiries = [each.expires_at for each in sources if each and each.outcome.status == "pass"]
    return Totals(
        builds=dict(Counter(outcome.status for outcome in builds)),
        tests=dict(Counter(test.outcome.status for test in tests)),
        sources=dict(Counter(each.outcome.status if each else "untested" for each in sources)),
        checks=len(checks),
        passed=len(passes),
        unknown=sum(outcome.status in NO_CURRENT_RESULT for outcome in checks),
        unbuilt=sum(map(lacks_build, entries.values())),
        absences=dict(Counter(o.reason for o in (*checks, *builds) if o.reason in _ABSENCES)),
        oldest_pass=oldest_pass,
        newest_result=max((outcome.at for outcome in (*checks, *builds) if outcome.at), default=None),
        expires_at=_earliest([oldest_pass and oldest_pass + SHELF_LIFE, *row_expiries]),
        sources_expire_at=sorted(filter(None, row_expiries)),
    )


def judge_exposures(
    entries: Mapping[str, Entry], problems: list[Problem], dag: Dag, clock: Clock
) -> dict[str, Verdict]:
    exposures = [entry for entry in entries.values() if entry.type == "exposure"]
    if not exposures:
        return {}
    upstream = _Upstream(entries, problems, dag)
    return {entry.id: upstream.verdict(entry, clock) for entry in exposures}


class _Upstream:
    """What holds for everything above each entry. Each time is the earliest there, and `inf` for none."""

    def __init__(self, entries: Mapping[str, Entry], problems: list[Problem], dag: Dag) -> None:
        self._entries, self._dag = entries, dag
        self._hooks = [problem for problem in problems if problem.kind == "hook"]
        self._failing = dag.mask(key for p in problems if p.status != "warn" for key in p.nodes)
        self._unknown = self._where(_is_unknown)
        self._checked = self._where(lambda entry: bool(entry.tests or entry.freshness))
        self._built = self._where(lambda entry: entry.build is not None)
        self._relations = self._where(lambda entry: entry.build is not None or entry.type == "source")
        self._undated = self._where(lambda entry: entry.build is not None and not _built_at(entry))
        self._since = self._earliest(lambda entry: entry.health.since)
        self._built_at = self._earliest(_built_at)
        self._checked_at = self._earliest(lambda entry: _earliest(each.at for each in checks_of(entry)))
        self._rows_expire_at = self._earliest(lambda e: e.freshness.expires_at if e.freshness else None)
        self._loaded_at = self._earliest(lambda e: e.freshness.loaded_at if e.freshness else None)
        # A table holds no row that arrived after it was built.
        self._copies = self._where(self._is_copy)
        self._copied_at = self._earliest(lambda entry: _built_at(entry) if self._is_copy(entry) else None)

    def verdict(self, exposure: Entry, clock: Clock) -> Verdict:
        key, above = exposure.id, self._dag.above[exposure.id]
        verdict = Verdict(
            status=self._status(exposure, above),
            problems=exposure.health.upstream_count + len(self._hooks),
            hooks=self._hooks,
            unknown=(above & self._unknown).bit_count(),
            first_unknown=self._dag.first(above & self._unknown),
            unchecked=(above & self._relations & ~self._checked).bit_count(),
            since=_earliest([self._since[key], *(hook.since for hook in self._hooks)]),
            checked_at=_earliest([self._checked_at[key]]) or _earliest([self._built_at[key]]),
        )
        if (loaded_at := self._loaded_at[key]) < inf:
            if not above & self._copies & self._undated:
                verdict.data_as_of = min(loaded_at, self._copied_at[key])
                verdict.as_of_basis = "rows" if verdict.data_as_of == loaded_at else "build"
        elif self._built_at[key] < inf and not above & self._undated:
            verdict.data_as_of, verdict.as_of_basis = self._built_at[key], "build"
        if verdict.checked_at and verdict.status in ("pass", "untested", "warn"):
            verdict.expires_at = min(verdict.checked_at + SHELF_LIFE, self._rows_expire_at[key])
            if clock.has_passed(verdict.expires_at) and verdict.status != "warn":
                verdict.status = "outdated"
        return verdict

    def _status(self, exposure: Entry, above: int) -> Status:
        if self._hooks or above & self._failing:
            return "fail"
        if exposure.health.upstream:
            return "warn"
        if exposure.fault or above & self._unknown or not above & (self._checked | self._built):
            return "not_run"
        return "pass" if above & self._checked else "untested"

    def _is_copy(self, entry: Entry) -> bool:
        """Whether it stores rows from a source whose newest row is known."""
        return entry.build is not None and not entry.is_view and self._loaded_at[entry.id] < inf

    def _where(self, holds: Callable[[Entry], bool]) -> int:
        return self._dag.mask(key for key, entry in self._entries.items() if holds(entry))

    def _earliest(self, time_of: Callable[[Entry], float | None]) -> dict[str, float]:
        found: dict[str, float] = {}
        for key, entry in self._entries.items():
            found[key] = min([time_of(entry) or inf, *map(found.__getitem__, entry.parents)])
        return found


def _is_unknown(entry: Entry) -> bool:
    if entry.build and entry.build.status in TROUBLE:
        return False
    # A unit test reads no data, and `--test` does not run it.
    tests = (test for test in entry.tests if (test.kind, test.outcome.status) != ("unit", "not_run"))
    checks = [each.outcome for each in (*tests, entry.freshness) if each]
    return bool(entry.fault) or lacks_build(entry) or any(c.status in NO_CURRENT_RESULT for c in checks)


def _built_at(entry: Entry) -> float | None:
    """When what is in the warehouse was built. A build that failed or was skipped left an earlier one."""
    if entry.build is None or entry.exists is False:
        return None
    return entry.build.at if entry.build.status in ("pass", "outdated") else entry.build.last_good


def _earliest(times: Iterable[float | None]) -> float | None:
    return min((at for at in times if at and at < inf), default=None)
