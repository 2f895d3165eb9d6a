"""Comparing a project with an earlier state of it: `docs diff`, and a site's Changes page."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from sitegen.api.bases import Base, find_base
from sitegen.api.options import Options
from sitegen.api.tracing import Tracer
from sitegen.api.workers import Workers
from sitegen.catalog.assemble import make_catalog
from sitegen.catalog.diff.baseline import Baseline, Origin
from sitegen.catalog.diff.compare import compare
from sitegen.catalog.diff.head import with_what_the_base_knows
from sitegen.catalog.diff.report import Report
from sitegen.catalog.diff.scope import worth_tracing
from sitegen.catalog.diff.states import StateMaker
from sitegen.errors import SitegenError
from sitegen.git import Git
from sitegen.interpreter import tuned
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.manifest.results import Facts
from sitegen.progress import Progress
from sitegen.project.settings.locate import find_project_root
from sitegen.site.changes import change_additions
from sitegen.site.pages.page import Additions

_NO_PROJECT = Baseline(project="", origin="offline")


class _Compared(NamedTuple):
    report: Report
    base: Baseline
    head: StateMaker


@tuned()
def diff(
    options: Options, base: str, progress: Progress | None = None, *, from_artifacts: Path | None = None
) -> Report:
    """Writes nothing and opens no database. `from_artifacts` takes the place of the working tree."""
    found, progress = find_base(base, options), progress or Progress()
    if from_artifacts is None:
        return _compare_working_tree(found, options, progress).report
    with tracing() as (tracer, _):
        old = _baseline_of(found, options, tracer, progress)
        return _compare(old, read_artifacts(from_artifacts), "artifacts", tracer, found.label).report


def changes_since(base: str, options: Options, from_artifacts: bool) -> Callable[[StateMaker], Additions]:
    """Reads the base now, and gives what makes the Changes page of a later state."""
    found = find_base(base, options)
    if found.commit and not from_artifacts:
        # Only the same offline compile of both sides tells an edit from a different warehouse or hour.
        ready = _compare_working_tree(found, options, Progress())
        return lambda head: change_additions(ready.report, ready.base, ready.head.catalog, head.catalog)
    with tracing() as (tracer, _):
        old = _baseline_of(found, options, tracer, Progress())
    return lambda head: change_additions(compare(old, head, found.label), old, head.catalog, head.catalog)


@contextmanager
def tracing() -> Iterator[tuple[Tracer, Workers]]:
    """One tracer for both states, so that what they share is traced once. It keeps no cache."""
    with tempfile.TemporaryDirectory(prefix="sitegen-") as scratch, Workers() as workers:
        yield Tracer(Path(scratch), workers), workers


def _compare_working_tree(base: Base, options: Options, progress: Progress) -> _Compared:
    from sitegen.api.offline import offline_facts, with_packages

    if base.stored and base.stored.target and not options.target:
        options = _under_target(options, base.stored.target)
    with with_packages(replace(options, keep_unlinked=True), progress) as options, tracing() as tools:
        if base.commit:
            return _compare_with_commit(base, options, progress, *tools)
        tracer, _ = tools
        tracer.get_ready(len(base.stored.nodes) if base.stored else 0)
        facts = offline_facts(options)
        return _compare(_baseline_of(base, options, tracer, progress), facts, "offline", tracer, base.label)


def _compare_with_commit(
    base: Base, options: Options, progress: Progress, tracer: Tracer, workers: Workers
) -> _Compared:
    from sitegen.api.offline import compiling_at, offline_facts

    with compiling_at(base, options, progress, workers) as finish:
        facts = offline_facts(options)
        then = finish()
    scope = worth_tracing(then, facts) if then else None
    old = _state_maker(then, "offline", tracer, scope).baseline() if then else _NO_PROJECT
    head = _state_maker(facts, "offline", tracer, scope)
    report = compare(old, head, base.label)
    git = Git(find_project_root(options.project_dir))
    if git.attempt("merge-base", "HEAD", str(base.commit)) not in (None, base.commit):
        report.notes.append(
            f"The base has commits that this branch lacks, and they show here as undone. "
            f"To leave them out, use --base {base.label}..."
        )
    return _Compared(report, old, head)


def _under_target(options: Options, target: str) -> Options:
    """The target that the base was made with, if the profile here has it."""
    from sitegen.api.parsing import open_project

    try:
        open_project(replace(options, target=target), offline=True)
    except SitegenError:
        return options
    return replace(options, target=target)


def _compare(old: Baseline, facts: Facts, origin: Origin, tracer: Tracer, label: str) -> _Compared:
    if origin == "offline" or facts.tables is None:
        facts = with_what_the_base_knows(facts, old)
    head = _state_maker(facts, origin, tracer)
    return _Compared(compare(old, head, label), old, head)


def _state_maker(facts: Facts, origin: Origin, tracer: Tracer, scope: set[str] | None = None) -> StateMaker:
    """With `scope`, only those nodes are traced."""
    if scope is None:
        lineage = tracer.trace(facts)
    else:
        compiled = {key: sql for key, sql in facts.compiled.items() if key in scope}
        traced = tracer.trace(msgspec.structs.replace(facts, compiled=compiled))
        lineage = {key: traced[key] for key in traced if key in scope}
    return StateMaker(facts, lineage, make_catalog(facts, lineage), origin)


def _baseline_of(base: Base, options: Options, tracer: Tracer, progress: Progress) -> Baseline:
    if base.stored:
        return base.stored
    if base.artifacts:
        return _state_maker(read_artifacts(base.artifacts), "artifacts", tracer).baseline()
    from sitegen.api.offline import compiling_at

    with compiling_at(base, options, progress, Workers(0)) as finish:
        facts = finish()
    return _state_maker(facts, "offline", tracer).baseline() if facts else _NO_PROJECT
