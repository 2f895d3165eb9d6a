"""Recorded results: one file a run, to which a line is added as each node finishes.

The first line says what the run set out to do, and the last that it ended. A run that was killed
lacks the last, and may end in half a line.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import Any, BinaryIO
from urllib.parse import quote

import msgspec

from sitegen.errors import SitegenError
from sitegen.files import write_atomically
from sitegen.manifest.results import Result, Run

STATE_FOLDER = ".sitegen"
FORMAT_VERSION = 1
RUNS_KEPT = 10
_EARLIER = "0-earlier.jsonl"  # each node's last result from the runs that are no longer kept


class Opening(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    run_id: str = ""
    command: str = ""
    started_at: float = 0.0
    options: dict[str, Any] = {}
    planned: list[str] = []


class _Closing(msgspec.Struct):
    finished_at: float


def state_folder(root: Path) -> Path:
    folder = root / STATE_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
    return folder


class Journal:
    def __init__(self, root: Path, profile: str, target: str) -> None:
        self._root = root
        self._folder = root / STATE_FOLDER / "results" / quote(f"{profile}+{target}", safe="+")

    @contextmanager
    def recording(self, run: Run, options: dict[str, Any], planned: list[str]) -> Iterator["Recorder"]:
        state_folder(self._root)
        self._fold_old_runs()
        files = self._files()
        number = int(files[-1].name.partition("-")[0]) + 1 if files else 1
        path = self._folder / f"{number:08}-{run.run_id}.jsonl"
        opening = Opening(
            run_id=run.run_id,
            command=run.command,
            started_at=run.started_at,
            options=options,
            planned=planned,
        )
        write_atomically(path, _line(opening))
        with path.open("ab", buffering=0) as file:
            yield Recorder(run, file)
            run.finished_at = time()
            file.write(_line(_Closing(run.finished_at)))

    def read(self) -> tuple[dict[str, Result], list[Run]]:
        """Each node's latest result, and the runs that are kept, oldest first."""
        runs = [_read(path)[1] for path in self._files()]
        earlier = [_read(self._folder / _EARLIER)[1]] if (self._folder / _EARLIER).exists() else []
        return {result.unique_id: result for run in earlier + runs for result in run.results}, runs

    def last_run(self) -> tuple[Opening, Run] | None:
        files = self._files()
        return _read(files[-1]) if files else None

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 8 + "-*.jsonl"))

    def _fold_old_runs(self) -> None:
        if old := self._files()[: 1 - RUNS_KEPT]:
            earlier = self._folder / _EARLIER
            runs = [_read(path)[1] for path in [earlier] * earlier.exists() + old]
            latest = {result.unique_id: result for run in runs for result in run.results}
            write_atomically(earlier, b"".join(map(_line, [Opening(), *latest.values()])))
            for path in old:
                path.unlink()


class Recorder:
    def __init__(self, run: Run, file: BinaryIO) -> None:
        self._run, self._file = run, file

    def add(self, result: Result) -> None:
        self._run.results.append(result)
        self._file.write(_line(result))


def _line(record: msgspec.Struct) -> bytes:
    return msgspec.json.encode(record, enc_hook=str) + b"\n"


_RESULTS = msgspec.json.Decoder(Result)


def _read(path: Path) -> tuple[Opening, Run]:
    first, *lines = path.read_bytes().splitlines() or [b""]
    opening = Opening()
    with suppress(msgspec.DecodeError):
        opening = msgspec.json.decode(first, type=Opening)
    if opening.version > FORMAT_VERSION:
        cause = "These results were recorded by a newer sitegen."
        raise SitegenError(cause, str(path), hint=f"Upgrade sitegen, or delete {STATE_FOLDER}/.")
    run = Run(run_id=opening.run_id, command=opening.command, started_at=opening.started_at)
    for line in lines:
        try:
            run.results.append(_RESULTS.decode(line))
        except (msgspec.DecodeError, UnicodeDecodeError):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                run.finished_at = msgspec.json.decode(line, type=_Closing).finished_at
    return opening, run
