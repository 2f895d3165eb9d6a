"""Comparing a project with an earlier state of it: `docs diff`, and a site's Changes page."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from sitegen.api.options import Options
from sitegen.api.render import Extend
from sitegen.api.tracing import Tracer
from sitegen.api.workers import Workers
from sitegen.catalog.assemble import make_catalog
from sitegen.catalog.diff.baseline import BASELINE_FILE, Baseline, Origin, StateMaker, decode_baseline
from sitegen.catalog.diff.compare import compare
from sitegen.catalog.diff.head import with_what_the_base_knows
from sitegen.catalog.diff.report import Report
from sitegen.catalog.entries import Catalog
from sitegen.errors import SitegenError, did_you_mean
from sitegen.git import Git
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.manifest.results import Facts
from sitegen.progress import Progress
from sitegen.project.locate import find_project_root
from sitegen.site.changes import change_additions
from sitegen.site.output import LEDGER
from sitegen.site.pages.page import Additions

_KINDS_OF_BASE = "BASE is a git ref, a folder with dbt's manifest.json, or a generated site."


@dataclass(frozen=True)
class _Base:
    """Exactly one of the last three is set."""

    label: str
    stored: Baseline | None = None
    artifacts: Path | None = None
    commit: str | None = None


class _Compared(NamedTuple):
    report: Report
    base: Baseline
    head: StateMaker


def diff(
    options: Options, base: str, progress: Progress | None = None, *, from_artifacts: Path | None = None
) -> Report:
    """Writes nothing and opens no database. `from_artifacts` takes the place of the working tree."""
    found = _find_base(base, options)
    if from_artifacts is None:
        return _compare_working_tree(found, options, progress or Progress()).report
    return _compare_facts(
        found, read_artifacts(from_artifacts), "artifacts", options, progress or Progress()
    ).report


def site_additions(options: Options, base: str | None, from_artifacts: bool = False) -> Extend:
    """What a site keeps for later comparisons, and with `base` its Changes page.

    Call it before building: the base is read at once, since it may be the site or target that is replaced.
    """
    origin: Origin = "artifacts" if from_artifacts else "warehouse"
    found = _find_base(base, options) if base else None
    # Only the same offline compile of both sides tells an edit from a different warehouse or hour.
    ready = (
        _compare_working_tree(found, options, Progress())
        if found and found.commit and not from_artifacts
        else None
    )
    if found and not ready:
        with tracing() as tracer:
            found = _Base(found.label, stored=_baseline_of(found, options, tracer, Progress()))

    def extend(facts: Facts, lineage: dict[str, NodeLineage], catalog: Catalog) -> Additions:
        head = StateMaker(facts, lineage, catalog, origin)
        additions = Additions()
        if ready:
            additions = change_additions(ready.report, ready.base, ready.head.catalog, catalog)
        elif found and found.stored:
            additions = change_additions(
                compare(found.stored, head, found.label), found.stored, catalog, catalog
            )
        additions.files[BASELINE_FILE] = lambda: msgspec.json.encode(head.baseline(options.target))
        return additions

    return extend


def _compare_working_tree(base: _Base, options: Options, progress: Progress) -> _Compared:
    from sitegen.api.offline import offline_facts, with_packages

    if base.stored and base.stored.target and not options.target:
        options = _under_target(options, base.stored.target)
    with with_packages(options, progress) as options:
        compared = _compare_facts(base, offline_facts(options), "offline", options, progress)
    git = Git(find_project_root(options.project_dir))
    if base.commit and git.attempt("merge-base", "HEAD", base.commit) not in (None, base.commit):
        compared.report.notes.append(
            f"The base has commits that this branch lacks, and they show here as undone. "
            f"To leave them out, use --base {base.label}..."
        )
    return compared


def _under_target(options: Options, target: str) -> Options:
    """The target that the base was made with, if the profile here has it."""
    from sitegen.api.workspace import open_project

    try:
        open_project(replace(options, target=target), offline=True)
    except SitegenError:
        return options
    return replace(options, target=target)


def _compare_facts(
    base: _Base, facts: Facts, origin: Origin, options: Options, progress: Progress
) -> _Compared:
    with tracing() as tracer:
        old = _baseline_of(base, options, tracer, progress)
        if origin == "offline" or facts.tables is None:
            facts = with_what_the_base_knows(facts, old)
        head = _state_maker(facts, origin, tracer)
    return _Compared(compare(old, head, base.label), old, head)


@contextmanager
def tracing() -> Iterator[Tracer]:
    """One tracer for both states, so that what they share is traced once."""
    with tempfile.TemporaryDirectory(prefix="sitegen-") as scratch, Workers() as workers:
        yield Tracer(Path(scratch), workers)


def _state_maker(facts: Facts, origin: Origin, tracer: Tracer) -> StateMaker:
    lineage = tracer.trace(facts)
    return StateMaker(facts, lineage, make_catalog(facts, lineage), origin)


def _baseline_of(base: _Base, options: Options, tracer: Tracer, progress: Progress) -> Baseline:
    if base.stored:
        return base.stored
    if base.artifacts:
        return _state_maker(read_artifacts(base.artifacts), "artifacts", tracer).baseline()
    from sitegen.api.offline import facts_at

    try:
        facts = facts_at(str(base.commit), options, progress)
    except SitegenError as error:
        raise SitegenError(f"The project cannot be read as it was at {base.label}:\n{error}") from None
    return (
        _state_maker(facts, "offline", tracer).baseline() if facts else Baseline(project="", origin="offline")
    )


def _find_base(base: str, options: Options) -> _Base:
    """A folder is named in reports only by its last part, since the rest is this machine's."""
    folder = Path(base)
    if (stored := folder / BASELINE_FILE).is_file():
        return _Base(folder.resolve().name, stored=decode_baseline(stored.read_bytes(), str(stored)))
    if (folder / "manifest.json").is_file():
        return _Base(folder.resolve().name, artifacts=folder)
    git = Git(find_project_root(options.project_dir) if options.project_dir else Path.cwd())
    commit = git.commit_of(base.removesuffix("..."))
    if commit and base.endswith("..."):
        commit = git.attempt("merge-base", "HEAD", commit)
    if commit is None:
        raise _no_such_base(base, git)
    if git.attempt("cat-file", "-e", f"{commit}:{LEDGER}") is None:
        return _Base(base, commit=commit)
    content = git.attempt("cat-file", "blob", f"{commit}:{BASELINE_FILE}") or ""
    return _Base(
        base, stored=decode_baseline(content.encode(errors="surrogateescape"), f"{base}:{BASELINE_FILE}")
    )


def _no_such_base(base: str, git: Git) -> SitegenError:
    if Path(base).exists():
        inner = [Path(base, "target"), Path(base).parent]
        near = next((folder for folder in inner if (folder / "manifest.json").is_file()), None)
        cause = f"This is no folder with a manifest.json or a site's {BASELINE_FILE}."
        return SitegenError(cause, base, hint=f"Did you mean '{near}'?" if near else _KINDS_OF_BASE)
    refs = (git.attempt("for-each-ref", "--format=%(refname:short)") or "").split()
    hint = f"Did you mean 'origin/{base}'?" if f"origin/{base}" in refs else did_you_mean(base, refs)
    if git.attempt("rev-parse", "--is-shallow-repository") == "true":
        hint = hint or "This clone is shallow. Fetch the base first (in GitHub Actions: `fetch-depth: 0`)."
    return SitegenError(f"The base '{base}' was not found.", hint=hint or _KINDS_OF_BASE)
