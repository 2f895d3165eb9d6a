"""Reading run_results.json and sources.json into Runs, without the nodes that were only compiled."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple, cast, get_args

from msgspec import Struct

from sitegen.manifest.dbt_reader.decoding import Metadata, decode_artifact, unix_time
from sitegen.manifest.results import Freshness, Result, Run, RunStatus
from sitegen.manifest.typed_mapping import JsonObject

# These commands run nothing, yet report "success" for every node, even a test that would fail.
_RUN_NOTHING = {
    "compile": "compile",
    "generate": "docs generate",
    "show": "show",
    "clone": "clone",
    "run-operation": "run-operation",
}


class _Timing(Struct, gc=False):
    started_at: datetime | None = None


class _Response(Struct, gc=False):
    rows_affected: object = None


class _Entry(Struct, gc=False):
    unique_id: str
    status: str
    timing: list[_Timing] = []
    thread_id: str | None = None
    execution_time: float | None = None
    adapter_response: _Response | None = None
    message: str | int | float | None = None
    failures: int | None = None
    compiled_code: str | None = None
    error: str | int | None = None
    max_loaded_at: datetime | None = None
    snapshotted_at: datetime | None = None
    criteria: JsonObject | None = None


class _Arguments(Struct):
    which: str | None = None
    empty: object = None
    trial: object = None  # sitegen writes true after a run on a copy of the database


class _ResultsFile(Struct):
    metadata: Metadata
    results: list[_Entry]
    elapsed_time: float | None = None
    args: _Arguments | None = None


class RecordedRun(NamedTuple):
    run: Run
    finished_at: float
    dry_command: str | None  # set when the command tested and built nothing
    compiled_code: dict[str, str]
    criteria: dict[str, JsonObject]  # the thresholds that each source was checked against


def read_run_results(path: Path) -> RecordedRun:
    file = decode_artifact(path, "run-results", _ResultsFile)
    arguments = file.args or _Arguments()
    command = arguments.which or "run"
    dry_command = f"{command} --empty" if arguments.empty is True else _RUN_NOTHING.get(command)
    recorded = _recorded(file, command, dry_command)
    recorded.run.trial = arguments.trial is True
    return recorded


def read_freshness(path: Path) -> RecordedRun:
    return _recorded(decode_artifact(path, "sources", _ResultsFile), "source freshness", None)


def _recorded(file: _ResultsFile, command: str, dry_command: str | None) -> RecordedRun:
    finished_at = unix_time(file.metadata.generated_at)
    run = Run(
        run_id=file.metadata.invocation_id or command,
        command=command,
        started_at=finished_at - (file.elapsed_time or 0.0),
        finished_at=finished_at,
    )
    if dry_command is None:
        run.results = [_result(entry, run) for entry in file.results if not _was_only_compiled(entry)]
    compiled_code = {entry.unique_id: entry.compiled_code for entry in file.results if entry.compiled_code}
    criteria = {entry.unique_id: entry.criteria for entry in file.results if entry.criteria}
    return RecordedRun(run, finished_at, dry_command, compiled_code, criteria)


def _was_only_compiled(entry: _Entry) -> bool:
    """Detect this without knowing the command: a test that ran says "pass", and a build has a message."""
    is_test = entry.unique_id.startswith(("test.", "unit_test."))
    return entry.status == "success" and (is_test or entry.message is None)


def _result(entry: _Entry, run: Run) -> Result:
    starts = [unix_time(step.started_at) for step in entry.timing if step.started_at]
    rows = entry.adapter_response.rows_affected if entry.adapter_response else None
    message = entry.error if entry.message is None else entry.message
    return Result(
        unique_id=entry.unique_id,
        status=cast(RunStatus, entry.status if entry.status in get_args(RunStatus) else "no-op"),
        started_at=min(starts, default=run.finished_at or run.started_at),
        seconds=entry.execution_time or 0.0,
        thread=entry.thread_id or "",
        message=None if message is None else str(message),
        failures=entry.failures,
        rows_affected=rows if isinstance(rows, int) and rows >= 0 else None,
        freshness=_freshness(entry),
        run_id=run.run_id,
    )


def _freshness(entry: _Entry) -> Freshness | None:
    if entry.snapshotted_at is None:
        return None
    loaded = entry.max_loaded_at  # dbt writes the year 1 for a table with no rows
    return Freshness(
        max_loaded_at=unix_time(loaded) if loaded and loaded.year > 1 else None,
        checked_at=unix_time(entry.snapshotted_at),
    )
