"""Recorded results: one file a run, to which a line is added as each node finishes.

The first line says what the run set out to do, and the last that it ended. A run that was killed
lacks the last, and may end in half a line.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import msgspec

from sitegen.errors import SitegenError
from sitegen.files import write_atomically
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result, Run

STATE_FOLDER = ".sitegen"
FORMAT_VERSION = 1
RUNS_KEPT = 10
_EARLIER = "0-earlier.jsonl"  # each node's last result from the runs that are no longer kept


class DamagedRecord(SitegenError):
    def __init__(self, path: str, line: int | None = None) -> None:
        cause = "The record of the last run is damaged, so what is left to do is not known."
        super().__init__(cause, path, line, hint="Run the command itself again.")


class Opening(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    run_id: str = ""
    command: str = ""
    started_at: float = 0.0
    options: dict[str, Any] = {}
    planned: list[str] = []
    trial_id: str = ""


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
    damaged_line: int | None  # the first that cannot be read, unless it is a killed run's half line


def state_folder(root: Path) -> Path:
    folder = root / STATE_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
    return folder


class Journal:
    """The runs on one target."""

    def __init__(self, root: Path, profile: str, target: str) -> None:
        self.name = quote(f"{profile}+{target}", safe="+")
        self._root = root
        self._folder = root / STATE_FOLDER / "results" / self.name

    @contextmanager
    def recording(self, opening: Opening) -> Iterator["Recorder"]:
        state_folder(self._root)
        self._fold_old_runs(opening.trial_id)
        files = self._files()
        number = int(files[-1].name.partition("-")[0]) + 1 if files else 1
        path = self._folder / f"{number:08}-{opening.run_id}.jsonl"
        write_atomically(path, _line(opening))
        with path.open("ab", buffering=0) as file:
            yield Recorder(file)
            file.write(_line(_Closing(time())))

    def read(self, trial_id: str = "") -> tuple[dict[str, Result], list[Run]]:
        """Each node's latest result in the database, or in that trial; and the kept runs, oldest first."""
        runs = [_read(path).run for path in self._files()]
        earlier = [_read(self._folder / _EARLIER).run] if (self._folder / _EARLIER).exists() else []
        return _latest((result for run in earlier + runs for result in run.results), trial_id), runs

    def last_run(self) -> RunFile | None:
        """Raises DamagedRecord, since a lost line could hide a node that has run."""
        if not (files := self._files()):
            return None
        if (last := _read(files[-1])).damaged_line:
            raise DamagedRecord(files[-1].relative_to(self._root).as_posix(), last.damaged_line)
        return last

    def last_run_id(self) -> str | None:
        return next((path.stem.partition("-")[2] for path in self._files()[-1:]), None)

    def adopt(self, trial_id: str) -> None:
        """Makes a trial's results the database's own, once its copy has become the database."""
        mark = b'"trial_id":' + msgspec.json.encode(trial_id)
        for path in self._folder.glob("*.jsonl"):
            if mark in (content := path.read_bytes()):
                write_atomically(path, content.replace(mark, b'"trial_id":""'))

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 8 + "-*.jsonl"))

    def _fold_old_runs(self, trial_id: str) -> None:
        if not (old := self._files()[: 1 - RUNS_KEPT]):
            return
        earlier = self._folder / _EARLIER
        results = [
            result for path in [earlier] * earlier.exists() + old for result in _read(path).run.results
        ]
        # Only the newest trial can still be read.
        newest = trial_id or next((result.trial_id for result in reversed(results) if result.trial_id), "")
        latest = {
            (r.unique_id, r.trial_id): number
            for number, r in enumerate(results)
            if r.trial_id in ("", newest)
        }
        kept = (results[number] for number in sorted(latest.values()))
        write_atomically(earlier, b"".join(map(_line, [Opening(), *kept])))
        for path in old:
            path.unlink()


class Recorder:
    """Each line is one write to a file opened for appending, so any thread may add one."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def add(self, result: Result) -> None:
        self._file.write(_line(result))

    def note_commit(self, node: Node, may_have_committed: bool) -> None:
        self._file.write(_line(_Commit(node.unique_id, may_have_committed, time(), node.fingerprint)))


def _latest(results: Iterable[Result], trial_id: str) -> dict[str, Result]:
    """A trial starts from the database's results. A later pass in the database says nothing of the copy."""
    latest, is_copied = {}, False
    for result in results:
        if result.trial_id:
            counts = result.trial_id == trial_id
            is_copied |= counts
        else:
            counts = not is_copied or result.failed or result.freshness is not None
        if counts:
            latest[result.unique_id] = result
    return latest


def _line(record: msgspec.Struct) -> bytes:
    return msgspec.json.encode(record, enc_hook=str) + b"\n"


_RESULTS = msgspec.json.Decoder(Result)
_COMMITS = msgspec.json.Decoder(_Commit)
_CLOSINGS = msgspec.json.Decoder(_Closing)


def _read(path: Path) -> RunFile:
    first, *lines = path.read_bytes().split(b"\n")
    opening, damaged = Opening(), []
    with suppress(ValueError):
        opening = msgspec.json.decode(first, type=Opening)
    if opening.version > FORMAT_VERSION:
        cause = "These results were recorded by a newer sitegen."
        raise SitegenError(cause, str(path), hint=f"Upgrade sitegen, or delete {STATE_FOLDER}/.")
    if not (opening.command and opening.planned):
        damaged.append(1)
    run = Run(
        run_id=opening.run_id,
        command=opening.command,
        started_at=opening.started_at,
        trial=bool(opening.trial_id),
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
    committing = {key for key, commit in commits.items() if commit.may_have_committed}
    unfinished = committing - {result.unique_id for result in run.results}
    run.results += [_in_doubt(commits[key], opening) for key in sorted(unfinished)]
    return RunFile(opening, run, committing, min(damaged, default=None))


def _in_doubt(commit: _Commit, opening: Opening) -> Result:
    """The relation may have changed, so no earlier pass of it or of its tests may stand."""
    return Result(
        unique_id=commit.node,
        status="partial success",
        started_at=commit.at,
        message="The run was interrupted, and this build may or may not have committed.",
        fingerprint=commit.fingerprint,
        run_id=opening.run_id,
        trial_id=opening.trial_id,
    )
