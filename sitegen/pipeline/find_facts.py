"""The first half of `docs generate`: the facts and their history, from a project or from dbt's artifacts."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.manifest.facts import Facts
from sitegen.manifest.history.records import History
from sitegen.manifest.results import Run
from sitegen.parallel import Workers
from sitegen.pipeline.artifacts import read_dbt_artifacts, writing_artifacts, writing_manifest
from sitegen.pipeline.engine.docs_run import DocsRun, prefetch_catalog, prepare_trial
from sitegen.pipeline.engine.record import new_run
from sitegen.pipeline.history import journal_for_artifacts, with_earlier_runs, with_published
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.parse import ParsedProject, open_to_describe, parse_project
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.plan import Earlier, LastSave, current_trial, make_plan
from sitegen.pipeline.requests import DOCS_GENERATE
from sitegen.pipeline.trace import Tracer
from sitegen.pipeline.warm_up import warm_up
from sitegen.progress import Progress
from sitegen.runner.journal import Journal
from sitegen.site.settings import Settings


class Found(NamedTuple):
    facts: Facts
    run: Run  # what this command ran
    parsed: ParsedProject | None
    journal: Journal | None  # where the history is saved
    recorded: History  # as the journal had it
    writing_artifacts: AbstractContextManager[None]  # they are written by the end of its block


def from_artifacts(
    paths: Paths, folders: Sequence[Path], published: History | None, progress: Progress
) -> Found:
    facts, run = read_dbt_artifacts(folders, progress)
    journal = journal_for_artifacts(paths, facts)
    recorded = journal.read(progress)
    earlier = with_published(recorded, published, facts.manifest, False, progress)
    return Found(with_earlier_runs(facts, earlier), run, None, journal, recorded, nullcontext())


@contextmanager
def from_project(
    paths: Paths,
    options: Options,
    request: DocsRequest,
    settings: Settings,
    published: History | None,
    earlier: Earlier | None,
    tracer: Tracer,
    progress: Progress,
    workers: Workers,
) -> Iterator[Found]:
    """The database closes during the block."""
    last = earlier.parsed if isinstance(earlier, LastSave) else None
    project = open_to_describe(paths, options, last.project.templates if last else None)
    if not last:
        warm_up(workers, project, paths, settings)
    trial = current_trial(project, paths)
    with ExitStack() as finishing:
        finishing.enter_context(prefetch_catalog(project, options, request, trial))
        parsed = parse_project(
            project, paths, options, "generate", progress, workers, is_save=request.is_save, last=last
        )
        plan = make_plan(parsed, request, trial, earlier)
        if plan.reused_facts:
            facts = replace(plan.reused_facts, manifest=parsed.manifest, judged_at=time.time())
            run = new_run(parsed, DOCS_GENERATE, facts.trial_id, is_save=True)
            journal = None if parsed.is_offline else parsed.journal
            yield Found(facts, run, parsed, journal, facts.history, writing_manifest(parsed, facts))
            return
        # Offline, published passes are shown as they are. So they are not saved as this database's own.
        is_offline, recorded = plan.mode == "offline", parsed.journal.read(progress)
        is_local = project.warehouse.is_local and not is_offline
        history = with_published(recorded, published, parsed.manifest, is_local, progress)
        engine = DocsRun(parsed, plan, prepare_trial(parsed, plan), history, tracer.trace_all)
        finishing.enter_context(engine)
        if tracer.can_begin_early:
            tracer.begin(engine.build_models())  # the workers trace while the tests run
        facts = engine.finish()
        artifacts = writing_artifacts(parsed, plan, facts, engine.run, workers)
        yield Found(facts, engine.run, parsed, None if is_offline else parsed.journal, recorded, artifacts)
