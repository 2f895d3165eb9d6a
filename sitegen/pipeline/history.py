"""The history of one `docs generate`: what came before it, and what it adds."""

import time

import msgspec
from msgspec.structs import replace

from sitegen.cache import digest
from sitegen.catalog.entries import Catalog
from sitegen.catalog.past.news import public_columns
from sitegen.catalog.past.published import is_same_database, taken_in
from sitegen.errors import SitegenError
from sitegen.manifest.facts import Facts
from sitegen.manifest.history.adding import with_columns, with_row_counts, with_run_changed, with_runs
from sitegen.manifest.history.expiry import DAY, without_expired
from sitegen.manifest.history.merging import merged
from sitegen.manifest.history.records import History
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Run
from sitegen.pipeline.paths import Paths
from sitegen.progress import Progress
from sitegen.runner.journal import Journal

_DETAILED_RUNS = 3


def with_published(
    own: History, published: History | None, manifest: Manifest, is_local: bool, progress: Progress
) -> History:
    """Continues from the history of a published site, for `--history`."""
    if published is None:
        return own
    if published.project != manifest.project_name:
        cause = (
            f"--history names the site of the project '{published.project}', not '{manifest.project_name}'."
        )
        raise SitegenError(cause, hint="To begin a new history, leave out --history for one run.")
    if not published.runs:  # as of a site that was made offline
        return own
    if not is_same_database(published, own):
        progress.warn("The published history is of another database. Its past is kept, but no result stands.")
    return merged(own, taken_in(published, own, manifest, is_local), time.time())


def journal_for_artifacts(paths: Paths, facts: Facts) -> Journal:
    return Journal(paths.state_root, f"artifacts+{facts.manifest.project_name}", facts.history.database)


def with_earlier_runs(facts: Facts, earlier: History) -> Facts:
    """Adds the runs in dbt's artifacts to the history that came before them."""
    from sitegen.manifest.dbt_reader.artifacts import with_history

    known, detailed = earlier.numbers, {run.run_id: run for run in facts.runs}
    runs = [
        detailed.get(run.id)
        or Run(run_id=run.id, command=run.command, started_at=run.started_at, finished_at=run.finished_at)
        for run in facts.history.runs
        if run.id not in known
    ]
    if all(run.started_at >= max((each.started_at for each in earlier.runs), default=0) for run in runs):
        history = with_runs(earlier, runs)
    else:  # an old folder, or a clock that was set back: a failure in either must stand
        later = {run.run_id for run in facts.runs if run.started_at > runs[-1].started_at}
        history = merged(with_runs(History(database=earlier.database), runs), earlier, time.time(), later)
    # A published history withholds some digests, which the run's own folder has.
    at_hand = {(result.unique_id, result.run_id): result for result in facts.history.evidence}
    evidence = [
        replace(whole, scope=each.scope)
        if each.is_published and (whole := at_hand.get((each.unique_id, each.run_id)))
        else each
        for each in history.evidence
    ]
    return replace(
        with_history(facts, replace(history, evidence=evidence)), runs=facts.runs[-_DETAILED_RUNS:]
    )


def with_this_look(facts: Facts, run: Run, days: int) -> Facts:
    """Adds the row counts, and notes that a site is made. A second look at the same tables adds no run."""
    history, run_id = facts.history, facts.run_id
    if run.is_save:
        return replace(facts, history=without_expired(history, days, facts.manifest.nodes))
    tables = digest(msgspec.json.encode(facts.tables)) if facts.tables is not None else ""
    real = [each for each in history.runs if not each.is_save]
    if run_id and run_id not in history.numbers:
        last = real[-1] if real else None
        if last and last.tables == tables and last.started_at // DAY == run.started_at // DAY:
            run_id = last.id
        else:
            history = with_runs(history, [replace(run, finished_at=time.time(), trial_id=facts.trial_id)])
    if run_id and history.runs[history.numbers[run_id]].tables != tables:
        counts = {key: t.row_count for key, t in (facts.tables or {}).items() if t.row_count is not None}
        history = with_run_changed(with_row_counts(history, run_id, counts), run_id, tables=tables)
    if last_real := next((each for each in reversed(history.runs) if not each.is_save), None):
        history = with_run_changed(history, last_real.id, made_site=True)
    history = without_expired(history, days, facts.manifest.nodes)
    return replace(facts, history=history, run_id=run_id)


def with_shown_columns(facts: Facts, catalog: Catalog) -> Facts:
    """The columns are added last, as a history keeps only those that the site shows."""
    shown = public_columns(facts, catalog.entries)
    return replace(facts, history=with_columns(facts.history, facts.run_id, shown))


def save_history(journal: Journal | None, before: History, history: History) -> None:
    """`before` is what the journal gave."""
    if journal and (history != before or journal.has_unsaved_runs):
        journal.save(history)
