"""dbt's commands that run nodes. Each raises a SitegenError where dbt would exit with 2."""

from sitegen.interpreter import tuned
from sitegen.pipeline.engine.run import FRESHNESS, run_selected
from sitegen.pipeline.options import Options
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.parse import parse_for
from sitegen.pipeline.requests import RunRequest, lock_and_note
from sitegen.progress import Progress


def build(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    """Seeds, models, snapshots and tests in DAG order. A failing test skips what lies below it."""
    return _run_command("build", options, progress)


def run(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return _run_command("run", options, progress)


def test(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return _run_command("test", options, progress)


def seed(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return _run_command("seed", options, progress)


def snapshot(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return _run_command("snapshot", options, progress)


def source_freshness(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    return _run_command(FRESHNESS, options, progress)


@tuned()
def _run_command(command: str, options: Options, progress: Progress | None) -> Outcome:
    with lock_and_note(RunRequest(command=command, options=options)) as paths:
        return run_selected(parse_for(command, paths, options, progress), command)
