"""The project's problems, one for each build, test, source or hook in trouble, and whom they reach."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.catalog.entries import TROUBLE, Entry, HookEntry, Owner, Problem, ResultEntry, Test
from sitegen.catalog.past.entries import CheckKind
from sitegen.catalog.reach import NAMED, Dag, bits
from sitegen.phrases import phrase

_HIDDEN_TEST = phrase("hidden_test_trouble")


class Tested(NamedTuple):
    test: Test
    subjects: list[str]  # hidden ones too


def find_problems(
    entries: Mapping[str, Entry], tests: Iterable[Tested], hooks: list[HookEntry], dag: Dag
) -> list[Problem]:
    """Failures before warnings, then hooks, which may affect anything, then by how much is downstream."""

    def rank(problem: Problem) -> tuple[bool, bool, int, int]:
        reach = dag.reach(*problem.nodes)
        return problem.status == "warn", problem.kind != "hook", -reach.exposures, -reach.total

    problems = [problem for entry in entries.values() for problem in _of_entry(entry)]
    problems += [_of_test(*each) for each in tests if each.test.outcome.status in TROUBLE]
    problems += [
        replace(_problem("hook", hook.outcome, phrase("hook_error", name=hook.name), [], []), hook=hook.name)
        for hook in hooks
        if hook.outcome.status in TROUBLE
    ]
    return sorted(problems, key=rank)


def assign_problems(entries: Mapping[str, Entry], problems: list[Problem], dag: Dag) -> None:
    """Fill in each entry's own problems and those upstream. None is counted as both."""
    own = dict.fromkeys(entries, 0)
    for number, problem in enumerate(problems):
        for key in problem.nodes:
            own[key] |= 1 << number

    def seen_from_below(problem: Problem, entry: Entry) -> Problem:
        if len(problem.nodes) == 1:
            return problem
        return _at(problem, entries[next(k for k in problem.nodes if dag.above[entry.id] & dag.mask([k]))])

    passed_on: dict[str, int] = {}
    for key, entry in entries.items():
        above = 0
        for parent in entry.parents:
            above |= passed_on[parent]
        passed_on[key] = above | own[key]
        if not passed_on[key]:
            continue
        health, above = entry.health, above & ~own[key]
        health.problems = [_at(problems[number], entry) for number in bits(own[key])]
        health.problems.sort(key=lambda problem: (problem.status == "warn", problem.kind == "test"))
        health.since = min((problem.since for problem in health.problems if problem.since), default=None)
        health.upstream_count = above.bit_count()
        health.upstream = [seen_from_below(problems[n], entry) for n in islice(bits(above), NAMED)]


def _at(problem: Problem, entry: Entry) -> Problem:
    """The problem as one of its nodes has it."""
    if entry.id == problem.node:
        return problem
    if entry.hidden:
        return replace(problem, node=entry.id, summary=_HIDDEN_TEST, test="", owners=[])
    return replace(problem, node=entry.id)


def _of_entry(entry: Entry) -> Iterator[Problem]:
    if entry.build and entry.build.status in TROUBLE:
        yield _problem("build", entry.build, phrase("build_error"), [entry.id], entry.owners)
    if entry.freshness and (outcome := entry.freshness.outcome).status in TROUBLE:
        yield _problem("freshness", outcome, phrase(f"freshness_{outcome.status}"), [entry.id], entry.owners)


def _of_test(test: Test, subjects: list[str]) -> Problem:
    if subjects and not test.nodes:
        return _problem("test", test.outcome, _HIDDEN_TEST, subjects, [])
    kind = "unit_test" if test.kind == "unit" else "test"
    summary = phrase(f"{kind}_{test.outcome.status}", test=test.title_phrase)
    shown_first = list(dict.fromkeys([*test.nodes, *subjects]))
    return replace(_problem("test", test.outcome, summary, shown_first, test.owners), test=test.id)


def _problem(
    kind: CheckKind, outcome: ResultEntry, summary: str, nodes: list[str], owners: list[Owner]
) -> Problem:
    node = nodes[0] if nodes else ""
    return Problem(node, kind, outcome.status, summary, "", nodes, outcome.since, outcome.last_good, owners)
