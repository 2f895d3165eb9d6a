"""Worker processes for pure, per-node work.

They are fresh interpreters that import only what they are asked to run. Unlike `multiprocessing`, this never
imports the caller's script again, so the Python API needs no `__main__` guard.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Generic, Self, TypeVar

import msgspec

from sitegen.manifest.dbt_writer import encode

Item = TypeVar("Item")
Made = TypeVar("Made")

MAX_PROCESSES = 7
WORTH_A_PROCESS = 120  # items: starting a worker costs about as much as this many nodes
LARGEST_COPY = 5_000  # tables: for a bigger project, a copy in a worker costs too much memory
_SMALLEST_BATCH, _LARGEST_BATCH = 8, 64
_PIPE_BYTES = 2**20  # room for a batch, and the most that Linux gives by default
_LENGTH_BYTES = 8
_SET_UP_SECONDS = 0.15
_IN_FLIGHT = 2  # batches a worker is given, so that it never waits for a caller that is busy with its own


@dataclass(frozen=True)
class Job(Generic[Item, Made]):
    """`make(*setup)` gives the function to apply. Each process makes it once and keeps it."""

    make: Callable[..., Callable[[Item], Made]]
    setup: tuple[object, ...] = ()


class Parcel(msgspec.Struct):
    """An item that crosses the pipe as JSON, several times faster than a pickle of many small objects."""

    def __reduce__(self) -> tuple[object, ...]:
        return _unpacked, (type(self), encode(self))


def _unpacked(kind: type[Parcel], encoded: bytes) -> Parcel:
    return msgspec.json.decode(encoded, type=kind)


@dataclass
class _Batch:
    job: Job[Any, Any]
    items: Sequence[Any]
    future: Future[list[Any]] = field(default_factory=Future)


class _Bench:
    """Where one process does its batches."""

    def __init__(self) -> None:
        self.made: dict[Any, tuple[Job[Any, Any], Callable[[Any], Any]]] = {}

    def run(self, job: Job[Any, Any], items: Sequence[Any]) -> list[Any]:
        made = self.made.get(job.make)
        if made is None or made[0] != job:
            made = self.made[job.make] = job, job.make(*job.setup)
        return list(map(made[1], items))


class _Line:
    """The pipes to one worker. It replies in the order in which it was asked."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self._sending, self._receiving = threading.Lock(), threading.Lock()

    def ask(self, batch: _Batch) -> list[Any]:
        assert self.process.stdin and self.process.stdout
        request = pickle.dumps((batch.job, batch.items))
        with self._sending:
            self.process.stdin.writelines([len(request).to_bytes(_LENGTH_BYTES), request])
            self.process.stdin.flush()
            self._receiving.acquire()
        try:
            results: list[Any] | None = pickle.load(self.process.stdout)
        finally:
            self._receiving.release()
        if results is None:
            raise ChildProcessError
        return results


class Workers:
    """A pool that starts processes only for work that repays them. The caller works beside them.

    A batch that a worker could not do, for whatever reason, is done by the caller, where any error is raised.
    """

    def __init__(self, processes: int | None = None) -> None:
        self._limit = min(_cores() - 1, MAX_PROCESSES) if processes is None else processes
        self._processes: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._waiting: deque[_Batch] = deque()
        self._unfinished: set[Future[list[Any]]] = set()
        self._prepared: set[object] = set()
        self._changed = threading.Condition()
        self._closed = False
        self._bench = _Bench()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        self.close()

    @property
    def running(self) -> int:
        return len(self._processes)

    @property
    def has_spare_time(self) -> bool:
        return bool(self._processes) and not self._unfinished

    def expect(self, items: int) -> None:
        """Start as many processes as this many items repay."""
        with suppress(OSError):  # where no process can be started, the caller does all the work
            while self.running < min(self._limit, items // WORTH_A_PROCESS):
                self._start_process()

    def begin(self, job: Job[Item, Made], items: Sequence[Item]) -> Callable[[], list[Made]]:
        """Start on the items, and return the function that finishes them and gives the results in order."""
        self.expect(len(items))
        batches = [_Batch(job, part) for part in _split(items, self.running + 1)]
        self._offer(batches)
        self._unfinished.update(batch.future for batch in batches)
        return lambda: self._finish(batches)

    def ahead(self, job: Job[Item, Made], items: Sequence[Item]) -> Iterator[Made | None]:
        """Workers start at the end, and the caller at the start. It gets None for what it must do itself."""
        size = 2 * _SMALLEST_BATCH
        batches = [_Batch(job, items[start : start + size]) for start in range(0, len(items), size)]
        self._offer(batches[::-1])
        for batch in batches:
            is_left = batch.future.cancel() or batch.future.exception()
            yield from [None] * len(batch.items) if is_left else batch.future.result()

    def here(self, job: Job[Item, Made], items: Sequence[Item]) -> list[Made]:
        """Do the items in this process."""
        return self._bench.run(job, items) if items else []

    def prepare(self, job: Job[Any, Any]) -> None:
        """Have idle workers pay for a job's imports and set-up now."""
        self._offer([_Batch(job, []) for _ in self._threads])
        if self._processes:
            self._prepared.add(job.make)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for process in self._processes:
            process.kill()
        for thread in self._threads:
            thread.join()
        for process in self._processes:
            with suppress(OSError), process:  # closes its pipes and waits for it
                pass

    def _start_process(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            pipesize=_PIPE_BYTES,
            start_new_session=True,  # Ctrl-C is the caller's to handle
        )
        self._processes.append(process)
        line = _Line(process)
        for _ in range(_IN_FLIGHT):
            self._threads.append(threading.Thread(target=self._feed, args=(line,), daemon=True))
            self._threads[-1].start()

    def _offer(self, batches: list[_Batch]) -> None:
        if self._processes:
            with self._changed:
                self._waiting += batches
                self._changed.notify_all()

    def _finish(self, batches: list[_Batch]) -> list[Any]:
        """Cancelling a batch succeeds only if no worker has taken it, and so claims it for the caller."""
        self._unfinished.difference_update(batch.future for batch in batches)
        if batches and self._is_best_left(batches):
            wait([batch.future for batch in batches], timeout=_SET_UP_SECONDS)
        own = {
            number: self._bench.run(batch.job, batch.items)
            for number, batch in enumerate(batches)
            if batch.future.cancel()
        }
        results: list[Any] = []
        for number, batch in enumerate(batches):
            if number in own:
                results += own[number]
            elif batch.future.exception():
                results += self._bench.run(batch.job, batch.items)
            else:
                results += batch.future.result()
        return results

    def _is_best_left(self, batches: list[_Batch]) -> bool:
        """A few items take less time than setting their job up here, which the workers have already done."""
        make = batches[0].job.make
        is_few = sum(len(batch.items) for batch in batches) < WORTH_A_PROCESS
        return is_few and make in self._prepared and make not in self._bench.made

    def _next(self) -> _Batch | None:
        with self._changed:
            while self._changed.wait_for(lambda: self._waiting or self._closed) and not self._closed:
                batch = self._waiting.popleft()
                if batch.future.set_running_or_notify_cancel():
                    return batch
        return None

    def _feed(self, line: _Line) -> None:
        while line.process.poll() is None and (batch := self._next()):
            try:
                batch.future.set_result(line.ask(batch))
            except Exception as error:
                batch.future.set_exception(error)


def _split(items: Sequence[Item], hands: int) -> Iterator[Sequence[Item]]:
    """Big batches first, since each costs a hand-over, then small ones, so that all finish together."""
    start = 0
    while start < len(items):
        size = min(max((len(items) - start) // (3 * hands), _SMALLEST_BATCH), _LARGEST_BATCH)
        yield items[start : start + size]
        start += size


def serve() -> None:
    """A worker's life: batches in, results out, until its parent closes the pipe or dies."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the replies
    gc.set_threshold(50_000, 20, 20)
    bench = _Bench()
    with suppress(KeyboardInterrupt):
        while length := int.from_bytes(sys.stdin.buffer.read(_LENGTH_BYTES)):
            request = sys.stdin.buffer.read(length)
            try:
                reply = pickle.dumps(bench.run(*pickle.loads(request)))
            except Exception:  # the caller repeats the batch, and so raises the error itself
                reply = pickle.dumps(None)
            replies.write(reply)
            replies.flush()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
