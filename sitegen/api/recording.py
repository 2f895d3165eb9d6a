"""Passing results to the journal and the caller as they come."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from sitegen.api.parsing import options_as_flags
from sitegen.api.workspace import Workspace
from sitegen.manifest.dbt_shapes import compiled_path
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result, Run
from sitegen.runner.scheduling.schedule import Results
from sitegen.secrecy import mask_secrets

Record = Callable[[Results], None]


def new_run(workspace: Workspace, command: str) -> Run:
    return Run(run_id=workspace.invocation.id, command=command, started_at=time.time())


@contextmanager
def recording(workspace: Workspace, run: Run, planned: Sequence[Node], **details: object) -> Iterator[Record]:
    options = options_as_flags(workspace.options) | details
    with workspace.journal.recording(run, options, [node.unique_id for node in planned]) as recorder:

        def record(results: Results) -> None:
            # Closing the generator stops its threads before the database goes, whatever ends the loop.
            with closing(results):
                for result in results:
                    node = complete(workspace, result)
                    recorder.add(result)
                    workspace.progress.finished(node, result)

        yield record


def complete(workspace: Workspace, result: Result) -> Node:
    node = workspace.manifest.nodes[result.unique_id]
    result.fingerprint, result.run_id = node.fingerprint, workspace.invocation.id
    result.started_at = result.started_at or time.time()
    if result.message and node.resource_type == "test" and result.status in ("fail", "warn"):
        result.message += f"\nIts SQL is in {workspace.artifacts.shown_folder}/{compiled_path(node)}"
    if result.message:
        result.message = mask_secrets(result.message, workspace.secrets)
    return node
