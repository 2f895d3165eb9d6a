"""dbt's commands that run nodes. Each raises a SitegenError where dbt would exit with 2."""

import time
from collections.abc import Mapping, Sequence

from sitegen.api.lock import project_lock
from sitegen.api.options import Options
from sitegen.api.outcome import Outcome
from sitegen.api.recording import complete, new_run, recording
from sitegen.api.workspace import Workspace
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.manifest.nodes import Manifest, Node
from sitegen.progress import Progress
from sitegen.runner.checks.freshness import has_thresholds
from sitegen.runner.runner import Runner
from sitegen.warehouse.connection import Access

FRESHNESS = "source freshness"
BUILT = ("model", "seed", "snapshot", "test", "unit_test")
COMPILED = ("model", "snapshot", "test", "analysis")
_TYPES = {
    "build": (*BUILT, "exposure", "saved_query"),
    "run": ("model",),
    "test": ("test", "unit_test"),
    "seed": ("seed",),
    "snapshot": ("snapshot",),
    FRESHNESS: ("source",),
}


def build(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    """Seeds, models, snapshots and tests in DAG order. A failing test skips what lies below it."""
    return run_command("build", options, progress)


def run(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return run_command("run", options, progress)


def test(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return run_command("test", options, progress)


def seed(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return run_command("seed", options, progress)


def snapshot(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return run_command("snapshot", options, progress)


def source_freshness(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return run_command(FRESHNESS, options, progress)


def runnable(nodes: Sequence[Node]) -> list[Node]:
    """Leaves out ephemeral models, empty files and sources that set no thresholds."""
    return [
        node
        for node in nodes
        if not node.is_ephemeral
        and (node.raw_code or node.resource_type not in COMPILED)
        and (node.resource_type != "source" or has_thresholds(node))
    ]


@tuned()
def run_command(command: str, options: Options, progress: Progress | None) -> Outcome:
    with project_lock(options):
        workspace = Workspace.open(options, command, progress)
        return run_nodes(workspace, command, runnable(workspace.select(*_TYPES[command])), {})


def run_nodes(
    workspace: Workspace, command: str, nodes: list[Node], batches: Mapping[str, Sequence[str]]
) -> Outcome:
    run = new_run(workspace, command)
    if not nodes:
        workspace.invocation.warnings.warn(
            "NothingToDo", SitegenError("Nothing is selected, so nothing ran.")
        )
    with workspace.connect(Access.WRITE, nodes) as runtime:
        runner = Runner(runtime, batches=batches)
        if nodes:
            with_hooks = command != FRESHNESS or workspace.invocation.flags.get(
                "source_freshness_run_project_hooks", True
            )
            workspace.progress.stage(
                command, len(nodes) + with_hooks * len(workspace.manifest.of_type("operation"))
            )
            with recording(workspace, run, nodes) as record:
                record(runner.build(nodes, tests_block=command == "build", with_hooks=with_hooks))
    workspace.artifacts.write_manifest(runner.compiler.compiled)
    if command == FRESHNESS:
        workspace.artifacts.write_freshness(run)
    else:
        workspace.artifacts.write_results(run, runner.compiler.compiled, command)
    return Outcome(workspace.manifest, run)


@tuned()
def parse(options: Options = Options(), progress: Progress | None = None) -> Manifest:
    """Reads the project and writes manifest.json, with no connection."""
    workspace = Workspace.open(options, "parse", progress)
    workspace.artifacts.write_manifest({})
    return workspace.manifest


@tuned()
def compile(options: Options = Options(), progress: Progress | None = None) -> tuple[Outcome, dict[str, str]]:
    """Writes the selected nodes' SQL under target/compiled, and gives it by unique id."""
    with project_lock(options):
        workspace = Workspace.open(options, "compile", progress)
        run, nodes = new_run(workspace, "compile"), workspace.select(*COMPILED)
        with workspace.connect(Access.WRITE, nodes) as runtime:
            runner = Runner(runtime)
            run.results = list(runner.compile(nodes, may_write=True))
        for result in run.results:
            complete(workspace, result)
        run.finished_at, compiled = time.time(), runner.compiler.compiled
        workspace.artifacts.write_manifest(compiled)
        workspace.artifacts.write_results(run, compiled, "compile")
    return Outcome(workspace.manifest, run), {
        key: compiled[key].sql for key in runtime.selected if key in compiled
    }


@tuned()
def ls(options: Options = Options(), progress: Progress | None = None) -> list[Node]:
    types = [*_TYPES["build"], "source", "metric", "semantic_model"]
    if {"analysis", "all"} & set(options.resource_types):
        types.append("analysis")
    return sorted(Workspace.open(options, "list", progress).select(*types), key=lambda node: node.unique_id)
