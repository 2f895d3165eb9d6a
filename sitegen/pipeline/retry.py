"""`sitegen retry`: working out what is left of the last command, and running it."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from sitegen.errors import SitegenError
from sitegen.manifest.results import Result
from sitegen.parallel import Workers
from sitegen.pipeline.engine.operation import run_operation
from sitegen.pipeline.engine.record import new_run
from sitegen.pipeline.engine.run import TYPES_RUN, run_nodes, run_selected
from sitegen.pipeline.job import generate_site
from sitegen.pipeline.options import Options
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.parse import ParsedProject, journal_of, open_project, parse_for
from sitegen.pipeline.paths import Paths, place_folders
from sitegen.pipeline.plan import UnfinishedRun, check_request
from sitegen.pipeline.requests import (
    DOCS_GENERATE,
    RUN_OPERATION,
    LastCommand,
    RunRequest,
    read_last_commands,
)
from sitegen.progress import Progress
from sitegen.project.settings.project import Project
from sitegen.runner.journal import STATE_FOLDER, DamagedRecord
from sitegen.runner.journal_file import RunFile
from sitegen.runner.repeating import is_idempotent
from sitegen.secrecy import MASK

InDoubt = Literal["skip", "repeat"]

_NOT_REPEATED = ("project_dir", "version_check")
_READ_FROM_RESULTS = (  # not the folders of the machine that ran it
    *("profile", "target", "vars", "threads", "state", "defer", "defer_state", "favor_state", "full_refresh"),
    *("store_failures", "fail_fast", "empty", "sample", "warn_error", "warn_error_options"),
    *("event_time_start", "event_time_end", "macro", "args", "sql"),
)


@dataclass(frozen=True, kw_only=True)
class RetryRequest:
    request: RunRequest  # the last command, with the flags that are given now laid over its own
    left: list[str] | None = None  # None when it stopped before running anything
    in_doubt: list[str] = field(default_factory=list)  # those of `left` that may have committed
    batches: dict[str, list[str]] = field(default_factory=dict)  # the failed ones of microbatch models
    trial_id: str = ""
    # Those that failed in a run with no journal. One with a post-hook may have committed.
    failed: list[str] = field(default_factory=list)


def read_retry_request(paths: Paths, options: Options) -> RetryRequest:
    project = open_project(paths, options)
    notes = (
        note for note in reversed(read_last_commands(paths.root)) if _is_about(note, project, paths, options)
    )
    if (note := next(notes, None)) and note.command:
        return RetryRequest(request=_as_before(options, note.command, note.flags))
    last = journal_of(project).last_run()
    if last is None:
        raise SitegenError(f"No run is recorded for the target '{project.profile.target_name}'.")
    return _left_by(last, options)


def read_retry_request_from(folder: Path, paths: Paths, options: Options) -> RetryRequest:
    """For `--state`: what the run_results.json in that folder leaves, whichever tool wrote it."""
    from sitegen.manifest.dbt_reader.runs import read_run_results

    path = paths.root / folder / "run_results.json"
    run = read_run_results(path).run
    content = msgspec.json.decode(path.read_bytes())
    arguments = content.get("args") or {}
    command = arguments.get("which")
    if run.trial or command not in (*TYPES_RUN, RUN_OPERATION):
        what = "a trial" if run.trial else f"`{command}`"
        raise SitegenError(f"These results are from {what}, which --state cannot retry.", str(path))
    flags = {name: arguments[name] for name in _READ_FROM_RESULTS if arguments.get(name)}
    if isinstance(flags.get("sample"), dict):  # dbt records the window that it worked out
        flags["sample"] = msgspec.json.encode(flags["sample"]).decode()
    request = _as_before(options, command, flags, str(path))
    if MASK in request.options.vars.values():
        raise SitegenError(
            "A secret variable of that run is masked here.", str(path), hint="Give --vars again."
        )
    if request.operation:
        statuses = {entry["status"] for entry in content["results"]}
        return RetryRequest(request=request, left=[] if statuses <= {"success"} else None)
    last = journal_of(open_project(paths, request.options)).last_run()
    if last and last.opening.run_id == run.run_id:
        return _left_by(last, options)
    return RetryRequest(
        request=request,
        left=[result.unique_id for result in run.results if not _is_done(result, options)],
        batches={result.unique_id: result.failed_batches for result in run.results},
        failed=[result.unique_id for result in run.results if result.failed and not result.failed_batches],
    )


def _left_by(last: RunFile, options: Options) -> RetryRequest:
    done = {result.unique_id for result in last.run.results if _is_done(result, options)}
    batches = {result.unique_id: result.failed_batches for result in last.run.results}
    left = [key for key in last.opening.planned if key not in done]
    return RetryRequest(
        request=_as_before(options, last.opening.command, last.opening.options),
        left=left,
        in_doubt=[key for key in left if key in last.committing and not batches.get(key)],
        batches=batches,
        trial_id=last.opening.trial_id,
    )


def _is_done(result: Result, given: Options) -> bool:
    return not (result.failed or result.status == "skipped" or (result.status == "warn" and given.warn_error))


def run_again(retry: RetryRequest, paths: Paths, progress: Progress, in_doubt: InDoubt | None) -> Outcome:
    command, options, docs = retry.request.command, retry.request.options, retry.request.docs
    if retry.left == []:
        progress.note(f"The last command, `{command}`, left nothing to retry.")
    paths = place_folders(paths.root, paths.project_file, options, docs.output if docs else None)
    if docs is None:
        parsed = parse_for(command, paths, options, progress)
        if operation := retry.request.operation:
            if retry.left is None:
                progress.note(f"Running {operation.macro or 'the SQL'} again.")
                run_operation(parsed, operation)
            return Outcome(parsed.manifest, new_run(parsed, command))
        if retry.left is None:
            return run_selected(parsed, command)
        nodes = [parsed.manifest.nodes[key] for key in _safe_to_run(parsed, retry, in_doubt)]
        return run_nodes(parsed, command, nodes, retry.batches)
    check_request(options, docs)
    left = retry.left
    if retry.in_doubt and docs.build:
        left = _safe_to_run(parse_for("generate", paths, options, None), retry, in_doubt)
    elif retry.in_doubt:
        left = None  # a trial can simply begin again
    earlier = None if left is None else UnfinishedRun(retry.trial_id, left)
    with Workers() as workers:
        return generate_site(paths, options, docs, progress, workers, earlier).outcome


def _safe_to_run(parsed: ParsedProject, retry: RetryRequest, in_doubt: InDoubt | None) -> list[str]:
    """What is left. A build that may have committed is repeated only if that is harmless, or on request."""
    nodes = parsed.manifest.nodes
    doubted = [
        *retry.in_doubt,
        *(key for key in retry.failed if key in nodes and nodes[key].config.post_hooks),
    ]
    risky = [key for key in doubted if key in nodes and not is_idempotent(nodes[key], parsed.invocation)]
    if risky and in_doubt is None:
        names = ", ".join(nodes[key].display_name for key in risky)
        raise SitegenError(
            f"The last run may have committed {names} before it stopped. "
            "Building again could repeat rows or hooks.",
            hint="Look at the data. Then run `sitegen retry --in-doubt skip` if the rows are there, "
            "or `--in-doubt repeat` if they are not.",
        )
    hooks = (hook.unique_id for hook in parsed.manifest.of_type("operation"))  # they run in any case
    skipped = {*(risky if in_doubt == "skip" else ()), *hooks}
    return [key for key in retry.left or () if key in nodes and key not in skipped]


def _is_about(note: LastCommand, project: Project, paths: Paths, options: Options) -> bool:
    """Whether the note's `--profile` and `--target` mean this project's target."""
    if (note.profile, note.target) == (options.profile, options.target):
        return True
    try:
        other = open_project(paths, replace(options, profile=note.profile, target=note.target), offline=True)
    except SitegenError:
        return False
    return (other.profile.name, other.profile.target_name) == (
        project.profile.name,
        project.profile.target_name,
    )


def _as_before(given: Options, command: str, flags: dict[str, Any], record: str = STATE_FOLDER) -> RunRequest:
    """The recorded command. A flag that is given now beats the recorded one."""
    try:
        recorded = RunRequest.of_flags(command, flags)
    except (msgspec.ValidationError, TypeError):
        raise DamagedRecord(record) from None
    if command not in ([*TYPES_RUN, RUN_OPERATION] if recorded.docs is None else [DOCS_GENERATE]):
        raise DamagedRecord(record)
    kept = {
        each.name: value
        for each in fields(Options)
        if each.name not in _NOT_REPEATED and not getattr(given, each.name)
        if (value := getattr(recorded.options, each.name))
    }
    return msgspec.structs.replace(recorded, options=replace(given, **kept))
