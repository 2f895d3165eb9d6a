"""Recent runs, as timelines."""

import re
from collections import Counter
from collections.abc import Mapping

from sitegen.catalog.entries import WORST_FIRST, Entry, RunEntry, RunStep, Test
from sitegen.catalog.outcomes import status_of
from sitegen.manifest.results import Run

RUNS_KEPT = 10
# Only the command's name is published, because its arguments may hold secrets.
_COMMAND = re.compile(r"(?:sitegen |dbt )?(source freshness|docs generate|[a-z-]+)")


def run_entries(runs: list[Run], entries: Mapping[str, Entry], tests: Mapping[str, Test]) -> list[RunEntry]:
    """Return recent runs, newest first, without hidden or deleted nodes. `tests` is keyed by node id."""
    ordered = sorted(runs, key=lambda run: run.started_at, reverse=True)
    made = [_run(run, entries, tests) for run in ordered[:RUNS_KEPT]]
    return [run for run in made if run.steps or run.seconds is None]


def _run(run: Run, entries: Mapping[str, Entry], tests: Mapping[str, Test]) -> RunEntry:
    threads: dict[str, int] = {}
    steps = []
    for result in run.results:
        test, entry = tests.get(result.unique_id), entries.get(result.unique_id)
        if status_of(result) != "not_run" and (test or (entry and not entry.hidden)):
            node = next(iter(test.nodes), "") if test else result.unique_id
            thread = threads.setdefault(result.thread, len(threads))
            start = max(0.0, result.started_at - run.started_at)
            steps.append(
                RunStep(node, test.title if test else "", status_of(result), thread, start, result.seconds)
            )
    counts = Counter(step.status for step in steps)
    command = _COMMAND.match(run.command)
    return RunEntry(
        command=command[1] if command else "run",
        started_at=run.started_at,
        seconds=None if run.finished_at is None else run.finished_at - run.started_at,
        counts={status: counts[status] for status in WORST_FIRST if counts[status]},
        steps=steps,
        trial=run.trial,
    )
