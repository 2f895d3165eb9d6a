"""`sitegen retry`."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from sitegen.api.commands import run_nodes
from sitegen.api.facts import COMMAND, Gathering
from sitegen.api.lock import project_lock
from sitegen.api.options import Options
from sitegen.api.outcome import Outcome
from sitegen.api.parsing import open_project
from sitegen.api.workspace import Workspace
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.progress import Progress
from sitegen.runner.journal import Journal

_NOT_REPEATED = ("project_dir", "version_check")


@tuned()
def retry(options: Options = Options(), progress: Progress | None = None) -> Outcome:
    """Run again whatever the last run on this target failed, skipped or never reached, with its options."""
    with project_lock(options):
        project = open_project(options)
        last = Journal(project.root, project.profile.name, project.profile.target_name).last_run()
        if last is None:
            raise SitegenError(f"No run is recorded for the target '{project.profile.target_name}'.")
        opening, earlier = last
        done = {
            result.unique_id for result in earlier.results if not result.failed and result.status != "skipped"
        }
        left = [key for key in opening.planned if key not in done]
        options = _as_before(options, opening.options)
        if opening.command == COMMAND:
            from sitegen.api.generate import generate_while_locked

            how = Gathering(**opening.options["gathering"] | {"only": left})
            return generate_while_locked(options, progress, how).outcome
        workspace = Workspace.open(options, opening.command, progress)
        nodes = [workspace.manifest.nodes[key] for key in left if key in workspace.manifest.nodes]
        batches = {result.unique_id: result.failed_batches for result in earlier.results}
        return run_nodes(workspace, opening.command, nodes, batches)


def _as_before(options: Options, recorded: Mapping[str, Any]) -> Options:
    """What is given now wins."""
    changes: dict[str, Any] = {
        field.name: Path(value) if "Path" in str(field.type) else value
        for field in fields(Options)
        if (value := recorded.get(field.name))
        and not getattr(options, field.name)
        and field.name not in _NOT_REPEATED
    }
    return replace(options, **changes)
