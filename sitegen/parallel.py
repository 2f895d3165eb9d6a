"""Worker processes for pure work on many items, and every threshold for using them.

Workers are fresh interpreters that import only what they are asked to run. Unlike `multiprocessing`, they
never import the caller's script, so the Python API needs no `__main__` guard.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import repeat
from queue import SimpleQueue
from typing import Generic, Literal, NamedTuple, Self, TypeVar

import msgspec

from sitegen.interrupting import interruptible

Item = TypeVar("Item")
Made = TypeVar("Made")

Work = Literal["parse", "compile", "trace", "render", "first run", "artifacts", "whole project"]
# How many items repay starting one process.
ITEMS_PER_PROCESS: dict[Work, int] = {
    "parse": 300,  # families; a worker must first read the project itself
    "compile": 360,  # files of a commit
    "trace": 120,  # models
    "render": 120,  # pages
    "first run": 40,  # models and macro files; the worker imports its libraries during the build
    "artifacts": 2_000_000,  # bytes of manifest; the worker imports its libraries while that is read
    "whole project": sys.maxsize,  # one task with a copy of everything, for a worker that is running
}
FEWEST_SHARED: dict[Work, int] = {"parse": 300}  # with fewer, even a running worker would finish last
# With few items, the caller waits this long for the workers before it imports the libraries itself.
PATIENCE_SECONDS: dict[Work, float] = {"trace": 0.3}
LARGEST_COPY = 5_000  # tables: a worker's copy of a bigger project would cost too much memory
MAX_PROCESSES = 7

_SMALLEST_BATCH, _LARGEST_BATCH = 8, 32
_BATCHES_IN_FLIGHT = 2  # for each worker, so that it never waits for a caller that is busy
_PIPE_BYTES = 2**20  # room for a batch, and the most that Linux gives by default
_LENGTH_BYTES = 8
_SECONDS_WAITED = 0.05  # at a time, so that the wait can be interrupted


class _Batch(NamedTuple, Generic[Item, Made]):
    function: Callable[[Item], Made]
    items: Sequence[Item]
    future: Future[list[Made] | None]  # None when the worker failed


class AsJson(Generic[Item]):
    """An item that goes to a worker as JSON, several times faster than a pickle of many small objects."""

    def __init__(self, value: Item, encode: Callable[[Item], bytes] = msgspec.json.encode) -> None:
        self.value, self._encode = value, encode

    def __reduce__(self) -> tuple[object, ...]:
        return _decoded, (type(self.value), self._encode(self.value))


def _decoded(kind: type[Item], encoded: bytes) -> AsJson[Item]:
    return AsJson(msgspec.json.decode(encoded, type=kind))


class Workers:
    """A pool that starts processes only for work that repays them. The caller works beside them."""

    def __init__(self, most: int | None = None) -> None:
        self._most = min(_cores() - 1, MAX_PROCESSES) if most is None else most
        self._processes: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._waiting: SimpleQueue[_Batch[object, object] | None] = SimpleQueue()
        self._preloads: list[Callable[[], object]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def running(self) -> int:
        return len(self._processes)

    def start_for(self, work: Work, count: int) -> None:
        """Start as many processes as this many items repay."""
        with suppress(OSError):  # where no process can be started, the caller does all the work
            while self.running < min(self._most, count // ITEMS_PER_PROCESS[work]):
                self._start_process()

    def shares(self, work: Work, count: int) -> bool:
        """Whether `map` would give the running workers any of this many items."""
        return bool(self._processes) and count >= FEWEST_SHARED.get(work, 0)

    def for_copy_of(self, tables: int) -> "Workers":
        """These workers, or none if they are busy or a project of that size is too big to copy to one."""
        return self if tables <= LARGEST_COPY and self._waiting.empty() else Workers(0)

    def map(
        self,
        work: Work,
        function: Callable[[Item], Made],
        items: Sequence[Item],
        here: Callable[[Item], Made] | None = None,
    ) -> Iterator[Made]:
        """The results in order. Workers begin at once, from the last item; the caller begins by iterating.

        The caller uses `here`, if given, for its own share. It also repeats any batch that a worker failed
        at, and so raises the error itself; `function` must be safe to repeat.
        """
        self.start_for(work, len(items))
        size = min(max(len(items) // (8 * (self.running + 1)), _SMALLEST_BATCH), _LARGEST_BATCH)
        batches = [_Batch(function, items[at : at + size], Future()) for at in range(0, len(items), size)]
        for batch in reversed(batches if self.shares(work, len(items)) else []):
            self._waiting.put(batch)  # type: ignore[arg-type]
        self.preload([])
        is_few = self.shares(work, len(items)) and len(items) < ITEMS_PER_PROCESS[work]
        return _results(batches, here or function, PATIENCE_SECONDS.get(work, 0) if is_few else 0)

    def preload(self, functions: Sequence[Callable[[], object]], after_next_map: bool = False) -> None:
        """Have the running workers call these, so that a later `map` finds its libraries imported."""
        self._preloads += functions
        if self._preloads and not after_next_map:
            for _ in self._threads:
                self._waiting.put(_Batch(_call, self._preloads, Future()))  # type: ignore[arg-type]
            self._preloads = []

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        for _ in self._threads:
            self._waiting.put(None)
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
        pipes = _Pipes(process)
        for _ in range(_BATCHES_IN_FLIGHT):
            self._threads.append(threading.Thread(target=self._feed, args=(pipes,), daemon=True))
            self._threads[-1].start()

    def _feed(self, pipes: "_Pipes") -> None:
        while pipes.process.poll() is None and (batch := self._waiting.get()):
            if batch.future.set_running_or_notify_cancel():
                try:
                    batch.future.set_result(pipes.ask(batch))
                except Exception:
                    batch.future.set_result(None)


def _call(function: Callable[[], object]) -> None:
    function()


def _results(
    batches: list[_Batch[Item, Made]], here: Callable[[Item], Made], patience: float
) -> Iterator[Made]:
    wait([batch.future for batch in batches], timeout=patience)
    for batch in interruptible(batches):
        # Cancelling succeeds only if no worker has taken the batch, and so claims it for the caller.
        made = None if batch.future.cancel() else _awaited(batch.future)
        yield from map(here, batch.items) if made is None else made


def _awaited(future: Future[Made]) -> Made:
    for _ in interruptible(repeat(None)):
        if wait([future], _SECONDS_WAITED).done:
            break
    return future.result()


class _Pipes:
    """To and from one worker, which replies in the order in which it was asked."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self._sending, self._receiving = threading.Lock(), threading.Lock()

    def ask(self, batch: _Batch[Item, Made]) -> list[Made] | None:
        assert self.process.stdin and self.process.stdout
        request = pickle.dumps((batch.function, batch.items))
        with self._sending:
            self.process.stdin.writelines([len(request).to_bytes(_LENGTH_BYTES), request])
            self.process.stdin.flush()
            self._receiving.acquire()
        try:
            reply: list[Made] | None = pickle.load(self.process.stdout)
        finally:
            self._receiving.release()
        return reply


def serve() -> None:
    """A worker's main loop. It ends when its parent closes the pipe or dies."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the replies
    gc.set_threshold(50_000, 20, 20)
    with suppress(KeyboardInterrupt):
        while length := int.from_bytes(sys.stdin.buffer.read(_LENGTH_BYTES)):
            request = sys.stdin.buffer.read(length)
            try:
                function, items = pickle.loads(request)
                reply = pickle.dumps(list(map(function, items)))
            except Exception:
                reply = pickle.dumps(None)
            replies.write(reply)
            replies.flush()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
