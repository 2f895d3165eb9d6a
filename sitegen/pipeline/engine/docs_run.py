"""Carrying out the plan of `docs generate`, and finding out everything that the catalog shows."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from functools import cached_property
from typing import Self

from msgspec.structs import replace

from sitegen.errors import SitegenError
from sitegen.lineage.project import TraceAll
from sitegen.manifest.facts import BuiltModels, Facts, RunClock
from sitegen.manifest.history.adding import with_trial_adopted
from sitegen.manifest.history.records import History
from sitegen.manifest.results import Table
from sitegen.pipeline.engine.compile import compile_the_rest
from sitegen.pipeline.engine.connect import connect
from sitegen.pipeline.engine.record import new_run, recording
from sitegen.pipeline.inferred_columns import with_known_columns
from sitegen.pipeline.last_seen import last_seen_tables
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.parse import ParsedProject, with_offline_hint
from sitegen.pipeline.plan import Plan, trial_folder
from sitegen.pipeline.requests import DOCS_GENERATE
from sitegen.project.settings.project import Project
from sitegen.runner import inspection
from sitegen.runner.evidence import Evidence
from sitegen.runner.runner import Runner
from sitegen.runner.scheduling.schedule import Results
from sitegen.warehouse.base import Trial
from sitegen.warehouse.connection import Access, DatabaseError

_ACCESS = {"build": Access.WRITE, "trial": Access.WRITE, "offline": Access.NONE}


def prefetch_catalog(
    project: Project, options: Options, request: DocsRequest, trial: Trial | None
) -> AbstractContextManager[None]:
    """Where nothing will be built, the warehouse can read its catalog while the project is parsed."""
    return (
        project.warehouse.prefetching(trial)
        if request.build is False and not options.offline
        else nullcontext()
    )


def prepare_trial(parsed: ParsedProject, plan: Plan) -> Trial | None:
    """Copies the database if the plan needs a new trial. `--build` deletes the old one."""
    warehouse, folder = parsed.project.warehouse, trial_folder(parsed.project, parsed.paths)
    if plan.mode == "build":
        warehouse.discard_trial(folder)
    elif plan.mode == "trial" and plan.trial is None:
        parsed.progress.stage("copy the database")
        return warehouse.begin_trial(folder, parsed.paths.root)
    return plan.trial


def _lacks_its_sources(facts: Facts) -> bool:
    """Offline, on a database that nothing has loaded yet, or where some may not be read."""
    sources = [node.unique_id for node in facts.manifest.of_type("source")]
    if not facts.tables or facts.unreadable:
        return True
    return bool(sources) and facts.known_tables.keys().isdisjoint(sources)


class DocsRun:
    """A context manager. The database opens when first needed, and closes on a thread after `finish`."""

    def __init__(
        self, parsed: ParsedProject, plan: Plan, trial: Trial | None, history: History, trace_all: TraceAll
    ) -> None:
        """`history` is all that came before."""
        self.run = new_run(parsed, DOCS_GENERATE, trial.id if trial else "", plan.request.is_save)
        self._parsed, self._plan, self._trial, self._history = parsed, plan, trial, history
        self._trace_all = trace_all
        self._clock = RunClock(parsed.invocation.started_at, parsed.invocation.id)
        self._database = ExitStack()
        self._closed: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._closed:
            self._closed.result()
        self._database.close()

    def build_models(self) -> BuiltModels | None:
        """Returns once the last relation is built, while tests go on.

        None if nothing is built, or with `threads: 1`, where hooks can count on a single connection.
        """
        left = {node.unique_id for node in self._plan.nodes if node.has_relation}
        if not left or self._runner.threads == 1:
            return None
        for result in self._results:
            left.discard(result.unique_id)
            if not left:
                break
        manifest, compiled = self._parsed.manifest, self._runner.compiler.compiled.copy()
        with self._runner.runtime.database.session() as session, suppress(DatabaseError):
            return BuiltModels(manifest, compiled, inspection.describe_tables(session, manifest), self._clock)
        return None

    def finish(self) -> Facts:
        """Runs the rest of the plan, compiles the other nodes, and reads the tables and results."""
        list(self._results)
        facts = self._read_facts()
        trial = self._trial if self._plan.mode == "trial" else None
        if trial and self._runner.runtime.database.has_side_effects:
            trial.note_side_effects()
        elif trial and trial is not self._plan.trial:
            trial.allow_unmerged_log()  # a new trial, in which only our own kinds of change were made
        first_build = trial if trial and trial.is_first_build else None
        closer = ThreadPoolExecutor(1)
        self._closed = closer.submit(self._close, first_build)
        closer.shutdown(wait=False)
        if first_build:
            self.run.trial_id = ""
            return replace(facts, history=with_trial_adopted(facts.history, first_build.id), trial_id="")
        return facts

    @cached_property
    def _runner(self) -> Runner:
        plan = self._plan
        access = _ACCESS.get(plan.mode, Access.READ)
        connection = connect(self._parsed, access, plan.nodes + plan.sources, self._trial, plan.runs_python)
        runtime = self._database.enter_context(connection)
        if access is Access.READ:
            with runtime.database.session() as session:
                try:
                    session.connection  # noqa: B018
                except SitegenError as error:
                    raise with_offline_hint(error) from None
        return Runner(runtime, both_renders=True)

    @cached_property
    def _results(self) -> Results:
        """Closed before the database is, so that its threads have stopped by then."""
        return self._database.enter_context(closing(self._run_plan(self._runner)))

    def _run_plan(self, runner: Runner) -> Results:
        parsed, plan = self._parsed, self._plan
        if not (planned := plan.nodes + plan.sources):
            return
        with recording(parsed, runner, self.run, planned, plan.request) as recorded:
            if plan.nodes and plan.mode == "check":
                parsed.progress.stage("test", len(plan.nodes))
                yield from recorded(runner.build(plan.nodes, tests_block=False, with_hooks=False))
            elif plan.nodes:
                parsed.progress.stage("build", len(plan.nodes) + len(parsed.manifest.of_type("operation")))
                yield from recorded(runner.build(plan.nodes, tests_block=plan.mode == "build"))
            if plan.sources:
                parsed.progress.stage("source freshness", len(plan.sources))
                yield from recorded(runner.build(plan.sources, tests_block=False, with_hooks=False))

    def _read_facts(self) -> Facts:
        parsed, request, manifest = self._parsed, self._plan.request, self._parsed.manifest
        parsed.progress.stage("compile")
        history = parsed.journal.continued(self._history, parsed.progress)
        tables, unreadable = (None, set()) if self._plan.mode == "offline" else self._read_tables()
        facts = Facts(
            manifest=manifest,
            generated_at=time.time(),
            clock=self._clock,
            tables=tables,
            unreadable=unreadable,
            history=history,
            runs=parsed.journal.detailed_runs(history, self.run),
            run_id="" if self._plan.mode == "offline" else self.run.run_id,
            trial_id=self.run.trial_id,
        )
        facts = with_known_columns(facts, parsed, {})
        last_seen = last_seen_tables(parsed.paths, manifest, history) if _lacks_its_sources(facts) else None
        facts = compile_the_rest(parsed, self._runner, facts, self._trace_all, last_seen)
        facts.queries = Evidence(self._runner.compiler).current_queries(history.evidence, facts.compiled)
        with self._runner.runtime.database.session() as session, session.reading():
            if request.samples:
                facts.samples = inspection.sample_failures(session, manifest, facts.results, facts.compiled)
            if request.column_stats:
                facts.profiles = inspection.profile_columns(session, manifest, facts.tables or {})
        return facts

    def _read_tables(self) -> tuple[dict[str, Table], set[str]]:
        manifest = self._parsed.manifest
        known_counts = inspection.built_row_counts(manifest, self.run.results, self._runner.compiler.compiled)
        with self._runner.runtime.database.session() as session, session.reading():
            return inspection.read_tables(session, manifest, known_counts, self._parsed.progress.warn)

    def _close(self, first_build: Trial | None) -> None:
        self._database.close()
        if first_build:
            if not first_build.move_into_place():
                raise SitegenError(
                    "Another program created the database during this run.", hint="Run it again."
                )
            self._parsed.journal.adopt(first_build.id)
