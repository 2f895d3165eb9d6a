"""Finding out everything that the catalog shows, and by default changing only what can be rebuilt."""

import time
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from sitegen.api.commands import BUILT, COMPILED, runnable
from sitegen.api.compile_cache import CompileCache
from sitegen.api.looking import Preview, previewing, reading_tables
from sitegen.api.options import Options
from sitegen.api.parsing import open_project
from sitegen.api.recording import new_run, recording
from sitegen.api.workers import Workers
from sitegen.api.workspace import Workspace
from sitegen.errors import SitegenError
from sitegen.manifest.nodes import REFABLE, Node
from sitegen.manifest.results import Facts, Run
from sitegen.progress import Progress
from sitegen.project.settings.project import Project
from sitegen.runner import inspection
from sitegen.runner.history import keeps_history
from sitegen.runner.runner import Runner
from sitegen.secrecy import mask_secrets
from sitegen.warehouse.connection import Access

COMMAND = "docs generate"


@dataclass(frozen=True, kw_only=True)
class Gathering:
    """`build` is None for the safe default, True for `--build` and False for `--no-build`."""

    build: bool | None = None
    samples: bool = False
    column_stats: bool = False
    only: Collection[str] | None = None  # run nothing but these
    # For `retry`, which finishes the whole command:
    output: str | None = None
    base: str | None = None


def gather_facts(options: Options, build: bool | None = None, progress: Progress | None = None) -> Facts:
    how = Gathering(build=build)
    with Workers() as workers:
        workspace = parsed_for(how, open_project(options), options, progress, workers)
    with gathered(workspace, how) as (facts, _):
        return facts


def parsed_for(
    how: Gathering, project: Project, options: Options, progress: Progress | None, workers: Workers
) -> Workspace:
    if not how.build and (options.full_refresh or options.empty or options.sample):
        flags = "--full-refresh, --empty and --sample"
        raise SitegenError(f"{flags} discard data, so `docs generate` takes them only with --build.")
    with project.warehouse.opening_to_read() if how.build is False else nullcontext():
        return Workspace.parse(project, options, "generate", progress, workers)


@contextmanager
def gathered(
    workspace: Workspace, how: Gathering, preview: Preview | None = None
) -> Iterator[tuple[Facts, Run]]:
    """The facts, and what was run to get them. The database, which can be slow to close, closes meanwhile."""
    is_local = workspace.project.warehouse.is_local
    access = Access.WRITE if how.build else Access.LOCAL if how.build is None and is_local else Access.READ
    selected = [] if how.build is False else runnable(workspace.select(*BUILT, "source"))
    if how.only is not None:
        only = set(how.only)
        selected = [node for node in selected if node.unique_id in only]
    run = new_run(workspace, COMMAND)
    with ExitStack() as connected, ThreadPoolExecutor(1) as closer:
        runner = Runner(connected.enter_context(workspace.connect(access, selected)), both_renders=True)
        if selected:
            _run(workspace, runner, run, selected, how, preview)
        facts = _look(workspace, runner, run, how)
        closed = closer.submit(connected.pop_all().close)
        yield facts, run
        closed.result()


def _look(workspace: Workspace, runner: Runner, run: Run, how: Gathering) -> Facts:
    workspace.progress.stage("compile")
    facts = Facts(manifest=workspace.manifest, generated_at=0)
    with reading_tables(runner, run) as tables:
        _compile_the_rest(workspace, runner, facts)
        facts.results, facts.runs = workspace.journal.read()
        facts.tables = tables()
    with runner.runtime.database.session() as session, session.reading():
        if how.samples:
            facts.samples = inspection.sample_failures(session, facts)
        if how.column_stats:
            facts.profiles = inspection.profile_columns(session, workspace.manifest, facts.tables)
    facts.generated_at = time.time()
    return facts


def _run(
    workspace: Workspace,
    runner: Runner,
    run: Run,
    selected: list[Node],
    how: Gathering,
    preview: Preview | None,
) -> None:
    access = runner.runtime.database.access
    sources = [node for node in selected if node.resource_type == "source"]
    nodes = [] if access is Access.READ else [node for node in selected if node.resource_type != "source"]
    if access is Access.LOCAL:
        nodes = _without_history(workspace, runner, nodes)
    if not nodes and not sources:
        return
    with recording(workspace, run, nodes + sources, gathering=asdict(replace(how, only=None))) as record:
        if nodes:
            workspace.progress.stage("build", len(nodes) + len(workspace.manifest.of_type("operation")))
            results = runner.build(nodes, tests_block=access is Access.WRITE)
            record(previewing(results, runner, nodes, preview) if preview else results)
        if sources:
            workspace.progress.stage("source freshness", len(sources))
            record(runner.build(sources, tests_block=False, with_hooks=False))


def _without_history(workspace: Workspace, runner: Runner, nodes: list[Node]) -> list[Node]:
    with runner.runtime.database.session() as session:
        relations = (node for node in nodes if node.resource_type in REFABLE)
        kept = {
            node.unique_id: node.name
            for node in relations
            if keeps_history(runner.compiler.context(node, session))
        }
    if kept:
        names = ", ".join(list(kept.values())[:5]) + (f" and {len(kept) - 5} more" if len(kept) > 5 else "")
        workspace.progress.note(
            f"Left as they stand, since they cannot be rebuilt (--build runs them): {names}"
        )
    return [node for node in nodes if node.unique_id not in kept]


def _compile_the_rest(workspace: Workspace, runner: Runner, facts: Facts, keeps: bool = True) -> None:
    compiled, cache = runner.compiler.compiled, CompileCache(workspace)
    rest = [node for node in workspace.manifest.of_type(*COMPILED) if node.unique_id not in compiled]
    recalled = cache.recall(rest)
    for result in runner.compile([node for node in rest if node.unique_id not in recalled], may_write=False):
        if result.failed:
            facts.not_compiled[result.unique_id] = mask_secrets(result.message or "", workspace.secrets)
    facts.compiled = recalled | compiled
    if keeps:
        cache.save(runner.compiler.repeatable)


def compile_offline(options: Options) -> Facts:
    """The same project gives the same facts: no database, no clock, and nothing is written."""
    workspace = Workspace.open(options, "compile", None, offline=True)
    workspace.invocation.id = "00000000-0000-0000-0000-000000000000"
    workspace.invocation.started_at = datetime(2000, 1, 1, tzinfo=UTC)
    facts = Facts(manifest=workspace.manifest, generated_at=time.time())
    with workspace.connect(Access.NONE, []) as runtime:
        _compile_the_rest(workspace, Runner(runtime, both_renders=True), facts, keeps=False)
    return facts
