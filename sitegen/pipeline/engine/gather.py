"""Carrying out a plan, and finding out everything that the catalog shows."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from msgspec.structs import replace

from sitegen.manifest.results import Facts, Run
from sitegen.pipeline.engine.compile import compile_the_rest
from sitegen.pipeline.engine.connect import connect
from sitegen.pipeline.engine.record import new_run, recording
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.plan import Plan
from sitegen.pipeline.requests import DOCS_GENERATE
from sitegen.runner import inspection
from sitegen.runner.runner import Runner
from sitegen.warehouse.base import Trial
from sitegen.warehouse.connection import Access


@contextmanager
def gather_facts(parsed: ParsedProject, plan: Plan) -> Iterator[tuple[Facts, Run]]:
    """The facts, and what was run to get them. The database closes on a thread while the block runs."""
    run = new_run(parsed, DOCS_GENERATE)
    if plan.unchanged:
        yield replace(plan.unchanged, manifest=parsed.manifest), run
        return
    trial = _trial_for(parsed, plan)
    access = Access.WRITE if plan.mode in ("build", "trial") else Access.READ
    with ExitStack() as database, ThreadPoolExecutor(1) as closer:
        runtime = database.enter_context(connect(parsed, access, plan.nodes + plan.sources, trial))
        runner = Runner(runtime, both_renders=True)
        if plan.nodes or plan.sources:
            _run(parsed, plan, runner, run, trial)
        facts = _read_facts(parsed, plan, runner, run, trial)
        if trial and plan.mode == "trial" and trial.is_first_build:
            database.close()
            if trial.move_into_place():
                parsed.journal.adopt(trial.id)
                results, runs = parsed.journal.read()
                facts = replace(facts, results=results, runs=runs, trial_id="")
        run.trial = facts.from_trial
        closed = closer.submit(database.pop_all().close)
        yield facts, run
        closed.result()


def _trial_for(parsed: ParsedProject, plan: Plan) -> Trial | None:
    warehouse, trial = parsed.project.warehouse, plan.trial
    if plan.mode == "build":
        warehouse.discard_trial(parsed.trial_folder)
    elif plan.mode == "trial":
        if trial is None:
            parsed.progress.stage("copy the database")
            trial = warehouse.begin_trial(parsed.trial_folder, parsed.paths.root)
        trial.runs_python = any(node.language == "python" for node in plan.nodes)
    return trial


def _run(parsed: ParsedProject, plan: Plan, runner: Runner, run: Run, trial: Trial | None) -> None:
    planned, trial_id = plan.nodes + plan.sources, trial.id if trial else ""
    with recording(parsed, runner, run, planned, plan.request, trial_id) as record:
        if plan.nodes:
            parsed.progress.stage("build", len(plan.nodes) + len(parsed.manifest.of_type("operation")))
            record(runner.build(plan.nodes, tests_block=plan.mode == "build"))
        if plan.sources:
            parsed.progress.stage("source freshness", len(plan.sources))
            record(runner.build(plan.sources, tests_block=False, with_hooks=False))


def _read_facts(parsed: ParsedProject, plan: Plan, runner: Runner, run: Run, trial: Trial | None) -> Facts:
    parsed.progress.stage("compile")
    manifest, trial_id = parsed.manifest, trial.id if trial else ""
    compiled, not_compiled = compile_the_rest(parsed, runner)
    results, runs = parsed.journal.read(trial_id)
    with runner.runtime.database.session() as session, session.reading():
        tables = inspection.read_tables(
            session, manifest, inspection.built_row_counts(manifest, run.results, compiled)
        )
        samples = (
            inspection.sample_failures(session, manifest, results, compiled) if plan.request.samples else {}
        )
        profiles = inspection.profile_columns(session, manifest, tables) if plan.request.column_stats else {}
    return Facts(
        manifest=manifest,
        generated_at=time.time(),
        compiled=compiled,
        not_compiled=not_compiled,
        tables=tables,
        results=results,
        runs=runs,
        samples=samples,
        profiles=profiles,
        trial_id=trial_id,
    )
