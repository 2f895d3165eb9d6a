"""Each node's own health, and the problems that it inherits from upstream."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sitegen.catalog.entries import TROUBLE, WORST_FIRST, Entry, Health, Problem, Reach, Status, Test

CAUSES_KEPT = 5
_FRESHNESS_PROBLEMS = {
    "error": "Freshness check errored",
    "fail": "Source is stale",
    "warn": "Source is going stale",
}


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=WORST_FIRST.index, default="untested")


def own_health(entry: Entry) -> Health:
    """Return the node's health.

    A successful build is not "pass": only a test or freshness check gives that.
    """
    statuses = [test.outcome.status for test in entry.tests]
    problems = [problem_of_test(test, entry.id) for test in entry.tests if test.outcome.status in TROUBLE]
    if entry.freshness:
        status = entry.freshness.outcome.status
        statuses.append(status)
        if status in TROUBLE:
            summary = _FRESHNESS_PROBLEMS[status]
            problems.insert(0, Problem(entry.id, "freshness", status, summary))
    if entry.build and entry.build.status != "pass":
        built_elsewhere = entry.build.status == "not_run" and entry.exists and statuses
        if not built_elsewhere:
            statuses.append(entry.build.status)
        if entry.build.status in TROUBLE:
            problems.insert(0, Problem(entry.id, "build", entry.build.status, "Build failed"))
    return Health(status=worst(statuses), problems=problems)


def problem_of_test(test: Test, node_id: str) -> Problem:
    verb = {"error": "errored", "fail": "fails", "warn": "warns"}[test.outcome.status]
    return Problem(node_id, "test", test.outcome.status, f"Test {test.title} {verb}", test.id)


def ranked_problems(entries: dict[str, Entry], tests: list[Test]) -> list[Problem]:
    """Return all problems: failures before warnings, then by how much is downstream."""

    def rank(problem: Problem) -> tuple[bool, int, int]:
        reach = entries[problem.node].reach if problem.node else Reach()
        return problem.status == "warn", -reach.exposures, -reach.models

    problems = [problem for entry in entries.values() for problem in entry.health.problems]
    problems += [problem_of_test(t, "") for t in tests if not t.nodes and t.outcome.status in TROUBLE]
    return sorted(problems, key=rank)


def propagate_problems(entries: dict[str, Entry], problems: list[Problem]) -> None:
    """Fill in each entry's upstream problems. Sets are bit masks, so the DAG takes one pass."""
    own = dict.fromkeys(entries, 0)
    for number, problem in enumerate(problems):
        if problem.node:
            own[problem.node] |= 1 << number
    passed_on: dict[str, int] = {}
    for entry in entries.values():
        above = 0
        for parent in entry.parents:
            above |= passed_on[parent]
        passed_on[entry.id] = above | own[entry.id]
        entry.health.upstream_count = above.bit_count()
        entry.health.upstream = [problems[number] for number in islice(_bits(above), CAUSES_KEPT)]


def measure_reach(entries: dict[str, Entry]) -> None:
    """Count the models and exposures downstream of every entry, in one pass over bit masks."""
    ordered = list(reversed(entries.values()))
    models = sum(1 << n for n, entry in enumerate(ordered) if entry.type in ("model", "snapshot"))
    exposures = sum(1 << n for n, entry in enumerate(ordered) if entry.type == "exposure")
    from_here: dict[str, int] = {}
    for number, entry in enumerate(ordered):
        below = 0
        for child in entry.children:
            below |= from_here[child]
        from_here[entry.id] = below | 1 << number
        named = tuple(ordered[n].id for n in islice(_bits(below & exposures), CAUSES_KEPT))
        entry.reach = Reach((below & models).bit_count(), (below & exposures).bit_count(), named)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
