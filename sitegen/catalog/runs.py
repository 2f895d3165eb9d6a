"""Recent runs, a few of them with every step."""

import re
from collections import Counter
from collections.abc import Mapping

from sitegen.catalog.entries import WORST_FIRST, Entry, RunEntry, RunStep, Status, Test
from sitegen.catalog.outcomes import STATUSES, status_of
from sitegen.manifest.facts import Facts
from sitegen.manifest.history.records import PastRun
from sitegen.manifest.results import Run

RUNS_SHOWN = 30
# Only the command's name is published, because its arguments may hold secrets.
_COMMAND = re.compile(r"(?:sitegen |dbt )?(source freshness|docs generate|[a-z-]+)")


def command_name(command: str) -> str:
    found = _COMMAND.match(command)
    return found[1] if found else "run"


def run_entries(facts: Facts, entries: Mapping[str, Entry], tests: Mapping[str, Test]) -> list[RunEntry]:
    """Return recent runs, newest first. Steps leave out hidden and deleted nodes. `tests` is by node id."""
    detailed = {run.run_id: run for run in facts.runs}
    shown = [
        run
        for run in facts.history.runs
        if (run.letters or run.finished_at is None) and (not run.is_save or run.id in detailed)
    ]
    return [
        _run(run, _steps(detailed[run.id], entries, tests) if run.id in detailed else [])
        for run in shown[: -RUNS_SHOWN - 1 : -1]
    ]


def _run(run: PastRun, steps: list[RunStep]) -> RunEntry:
    counts: Counter[Status] = Counter()
    for letter, count in run.letters.items():
        counts[STATUSES[letter]] += count
    return RunEntry(
        command=command_name(run.command),
        started_at=run.started_at,
        seconds=None if run.finished_at is None else run.finished_at - run.started_at,
        counts={status: counts[status] for status in WORST_FIRST if counts[status]},
        steps=steps,
        trial=bool(run.trial_id),
        damaged=run.is_damaged,
    )


def _steps(run: Run, entries: Mapping[str, Entry], tests: Mapping[str, Test]) -> list[RunStep]:
    threads: dict[str, int] = {}
    steps = []
    for result in run.results:
        test, entry = tests.get(result.unique_id), entries.get(result.unique_id)
        if (status := status_of(result)) != "not_run" and (test or (entry and not entry.hidden)):
            node = next(iter(test.nodes), "") if test else result.unique_id
            thread = threads.setdefault(result.thread, len(threads))
            start = max(0.0, result.started_at - run.started_at)
            steps.append(
                RunStep(node, test.title_phrase if test else "", status, thread, start, result.seconds)
            )
    return steps
