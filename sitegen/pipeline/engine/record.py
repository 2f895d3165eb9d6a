"""Passing each result to the journal and the caller as its node finishes."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from sitegen.manifest.dbt_shapes import compiled_path
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result, Run
from sitegen.pipeline.options import DocsRequest
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.requests import RunRequest, note_begun
from sitegen.runner.evidence import Evidence
from sitegen.runner.journal_file import Opening
from sitegen.runner.runner import Runner
from sitegen.runner.scheduling.schedule import Results
from sitegen.secrecy import mask_secrets


def new_run(parsed: ParsedProject, command: str, trial_id: str = "", is_save: bool = False) -> Run:
    return Run(
        run_id=parsed.invocation.id,
        command=command,
        started_at=time.time(),
        trial_id=trial_id,
        is_save=is_save,
    )


@contextmanager
def recording(
    parsed: ParsedProject,
    runner: Runner,
    run: Run,
    planned: Sequence[Node],
    docs: DocsRequest | None = None,
) -> Iterator[Callable[[Results], Results]]:
    """Gives the function that passes a stream of results on, recording each and adding it to `run`."""
    request = RunRequest(command=run.command, options=parsed.options, docs=docs)
    opening = Opening(
        run_id=run.run_id,
        command=run.command,
        started_at=run.started_at,
        options=request.as_flags(),
        planned=[node.unique_id for node in planned],
        trial_id=run.trial_id,
        is_save=run.is_save,
    )
    evidence = Evidence(runner.compiler)
    with parsed.journal.recording(opening) as recorder:
        note_begun(parsed.paths.root, parsed.options)
        nodes = parsed.manifest.nodes
        runner.runtime.database.commit_log = lambda key, may_have: recorder.note_commit(nodes[key], may_have)

        def recorded(results: Results) -> Results:
            # Closing the generator stops its threads before the database closes, whatever ends the loop.
            with closing(results):
                for result in results:
                    node = complete(parsed, result)
                    result.trial_id = run.trial_id
                    evidence.add_to(result)
                    run.results.append(result)
                    recorder.add(result)
                    parsed.progress.finished(node, result)
                    yield result

        yield recorded
    run.finished_at = recorder.finished_at


def complete(parsed: ParsedProject, result: Result) -> Node:
    """Fills in what the runner does not know of a result, and masks its secrets."""
    node = parsed.manifest.nodes[result.unique_id]
    result.started_at = result.started_at or time.time()
    if result.message and node.resource_type == "test" and result.status in ("fail", "warn"):
        result.message += f"\nIts SQL is in {parsed.paths.shown_target}/{compiled_path(node)}"
    if result.message:
        result.message = mask_secrets(result.message, parsed.secrets)
    return node
