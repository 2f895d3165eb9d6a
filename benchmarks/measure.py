"""Running a command, and taking its time and the peak memory of all its processes."""

import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

QUIET = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_DISABLE_VERSION_CHECK": "true",
    "DISABLE_COLIBRI_TELEMETRY": "1",
    "DBT_COLIBRI_NO_VERSION_CHECK": "1",
    "PYTHONDONTWRITEBYTECODE": "",
}
_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    megabytes: float = 0.0
    printed_bytes: int = 0

    def __add__(self, later: "Cost") -> "Cost":
        peak = max(self.megabytes, later.megabytes)
        return Cost(self.seconds + later.seconds, self.cpu_seconds + later.cpu_seconds, peak)


@dataclass(frozen=True)
class Tool:
    command: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)

    def start(self, folder: Path, *args: str | Path, **streams: object) -> subprocess.Popen[bytes]:
        env = {**os.environ, **QUIET, **self.env}
        return subprocess.Popen([*self.command, *args], cwd=folder, env=env, **streams)

    def run(self, folder: Path, *args: str | Path, worst_exit: int | None = 0) -> Cost:
        with tempfile.TemporaryFile() as output:
            cpu, began, peaks = _children_cpu(), time.perf_counter(), [0]
            process = self.start(folder, *args, stdout=output, stderr=output)
            done = threading.Event()
            sampler = threading.Thread(target=_sample, args=(process.pid, done, peaks))
            sampler.start()
            code = process.wait()
            seconds = time.perf_counter() - began
            done.set()
            sampler.join()
            if worst_exit is not None and not 0 <= code <= worst_exit:
                output.seek(0)
                raise SystemExit(f"{process.args} exited with {code}:\n{output.read().decode()[-3000:]}")
            return Cost(seconds, _children_cpu() - cpu, max(peaks) / 2**20, output.seek(0, os.SEEK_END))


def commit_all(project: Path) -> None:
    """Its code, in a repository that is made if there is none."""
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    (project / ".gitignore").write_text("target/\nlogs/\n.sitegen/\n*.duckdb\n")
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Base"]):
        subprocess.run(["git", *author, *command], cwd=project, check=True, capture_output=True)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _sample(pid: int, done: threading.Event, peaks: list[int]) -> None:
    while not done.wait(_SAMPLE_SECONDS):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            peaks.append(sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
