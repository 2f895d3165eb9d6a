"""The record of one run: a file to which a line is added as each node finishes.

The first line says what the run set out to do, and the last that it ended. The file's name then gains a
checksum. A run that was killed has neither, and may end in half a line.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from time import time
from typing import Any, BinaryIO, NamedTuple

import msgspec

from sitegen.errors import SitegenError
from sitegen.files import write_atomically
from sitegen.manifest.history.records import FORMAT_VERSION
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result, Run, mode_of

RUN_FILES = "[0-9]" * 8 + "-*.jsonl"


class Opening(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    run_id: str = ""
    command: str = ""
    started_at: float = 0.0
    options: dict[str, Any] = {}
    planned: list[str] = []
    trial_id: str = ""
    is_save: bool = False


class _Commit(msgspec.Struct):
    """Written before a node's build may commit, and again, with False, once it is known to have failed."""

    node: str
    may_have_committed: bool
    at: float = 0.0
    fingerprint: str = ""


class _Closing(msgspec.Struct):
    finished_at: float


class RunFile(NamedTuple):
    opening: Opening
    run: Run
    committing: set[str]  # the nodes whose builds may have committed
    damaged_line: int | None  # the first that is unreadable or lost, unless it is a killed run's half line


class Recorder:
    """Each line is one write to a file opened for appending, so any thread may add one."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.finished_at: float | None = None

    def add(self, result: Result) -> None:
        self._file.write(_line(result))

    def note_commit(self, node: Node, may_have_committed: bool) -> None:
        self._file.write(_line(_Commit(node.unique_id, may_have_committed, time(), node.fingerprint)))


def number_of(path: Path) -> int:
    return int(path.name[:8])


def run_id_of(path: Path) -> str:
    return path.name[9:].partition(".")[0]


@contextmanager
def writing(folder: Path, number: int, opening: Opening) -> Iterator[Recorder]:
    path = folder / f"{number:08}-{opening.run_id}.jsonl"
    write_atomically(path, _line(opening))
    with path.open("ab", buffering=0) as file:
        yield (recorder := Recorder(file))
        recorder.finished_at = time()
        file.write(_line(_Closing(recorder.finished_at)))
    path.rename(path.with_suffix(f".{_checksum(path.read_bytes())}.jsonl"))


def read_run(path: Path) -> RunFile:
    content = path.read_bytes()
    first, *lines = content.split(b"\n")
    opening, damaged = Opening(), []
    with suppress(ValueError):
        opening = msgspec.json.decode(first, type=Opening)
    if opening.version > FORMAT_VERSION:
        cause = "These results were recorded by a newer sitegen."
        raise SitegenError(cause, str(path), hint="Upgrade sitegen.")
    if not (opening.command and opening.planned):
        damaged.append(1)
    run = Run(
        run_id=run_id_of(path),
        command=opening.command,
        started_at=opening.started_at or path.stat().st_mtime,
        trial_id=opening.trial_id,
        mode="deferred"
        if opening.version == 1 and opening.options.get("defer")
        else mode_of(opening.options),
        is_save=opening.is_save,
    )
    commits: dict[str, _Commit] = {}
    for number, line in enumerate(lines, 2):
        try:
            if line.startswith(b'{"node"'):
                commit = _COMMITS.decode(line)
                commits[commit.node] = commit
            elif line.startswith(b'{"finished_at"'):
                run.finished_at = _CLOSINGS.decode(line).finished_at
            else:
                run.results.append(_RESULTS.decode(line))
        except ValueError:
            if line.strip() and number <= len(lines):
                damaged.append(number)
    finished = {result.unique_id for result in run.results}
    is_altered = path.suffixes[-2:-1] not in ([], [f".{_checksum(content)}"])
    if is_altered and not finished.issuperset(opening.planned):
        damaged.append(len(lines) + 1)
    run.is_damaged = is_altered or bool(damaged)
    committing = {key for key, commit in commits.items() if commit.may_have_committed}
    for result in run.results:
        result.may_have_committed = result.failed and result.unique_id in committing
    run.results += [_in_doubt(commits[key]) for key in sorted(committing - finished)]
    return RunFile(opening, run, committing, min(damaged, default=None))


def read_folded_runs(path: Path) -> list[Run]:
    """Format 1 kept each node's last result from its older runs in one file, with no first line for them."""
    results = read_run(path).run.results
    runs: dict[str, Run] = {}
    for run_id, group in groupby(results, key=lambda result: result.run_id):
        some = list(group)
        first, last = some[0], some[-1]
        run = Run(run_id=run_id, command="run", started_at=first.started_at, trial_id=first.trial_id)
        run = runs.setdefault(run_id, run)
        run.results, run.finished_at = run.results + some, last.started_at + last.seconds
    for run in runs.values():  # the flags were not kept, but what `--empty` builds has no rows
        counts = [result.rows_affected for result in run.results if result.rows_affected is not None]
        run.mode = "empty" if counts and 2 * counts.count(0) >= len(counts) else ""
    return list(runs.values())


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"


def _line(record: msgspec.Struct) -> bytes:
    return msgspec.json.encode(record, enc_hook=str) + b"\n"


_RESULTS = msgspec.json.Decoder(Result)
_COMMITS = msgspec.json.Decoder(_Commit)
_CLOSINGS = msgspec.json.Decoder(_Closing)


def _in_doubt(commit: _Commit) -> Result:
    """The relation may have changed, so no earlier pass of it or of its tests may stand."""
    return Result(
        unique_id=commit.node,
        status="partial success",
        started_at=commit.at,
        message="The run was interrupted, and this build may or may not have committed.",
        fingerprint=commit.fingerprint,
    )
