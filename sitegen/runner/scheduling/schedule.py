"""Running tasks on threads as soon as what they wait for has finished."""

import heapq
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from queue import SimpleQueue

from sitegen.manifest.results import Result

Task = tuple[str, ...]  # nodes that run together and wait for the same things
Results = Generator[Result, None, None]
Work = Callable[[Task], Sequence[Result]]

_MOST_JOINED = 16


class Schedule:
    """Yields results as they come. Whatever waits for a failed node is skipped.

    Light tasks that are ready at the same time are joined, and go to `work` as one.
    """

    def __init__(
        self,
        waits_for: Mapping[str, Sequence[str]],
        tasks: Sequence[Task],
        work: Work,
        threads: int,
        is_light: Callable[[Task], bool] = lambda task: False,
    ) -> None:
        self._is_light = is_light
        self._tasks, self._work, self._thread_count = tasks, work, threads
        self._task_of = {key: number for number, task in enumerate(tasks) for key in task}
        self._unfinished = {key: len(parents) for key, parents in waits_for.items()}
        self._waiting: dict[str, list[str]] = {key: [] for key in waits_for}
        for key, parents in waits_for.items():
            for parent in parents:
                self._waiting[parent].append(key)
        self._blamed: dict[str, str] = {}  # a node, and the failure that holds it back
        self._ready: list[int] = []  # earlier tasks go first
        self._left = len(tasks)
        self._stopped = False
        self._changed = threading.Condition()
        self._finished: SimpleQueue[Sequence[Result] | BaseException | None] = SimpleQueue()

    def results(self, cancel: Callable[[], None], fail_fast: bool) -> Results:
        with self._changed:
            self._release([key for key, count in self._unfinished.items() if count == 0])
        threads = [
            threading.Thread(target=self._serve, name=f"Thread-{number + 1}")
            for number in range(min(self._thread_count, len(self._tasks)))
        ]
        for thread in threads:
            thread.start()
        unreported = dict.fromkeys(self._task_of)
        try:
            running = len(threads)
            while running:
                batch = self._finished.get()
                if isinstance(batch, BaseException):
                    raise batch
                running -= batch is None
                for result in batch or ():
                    del unreported[result.unique_id]
                    if fail_fast and result.failed and not self._stopped:
                        self._stop(cancel)
                    yield result
            for key in unreported:
                yield Result(
                    unique_id=key, status="skipped", message="An earlier node failed, under --fail-fast."
                )
        finally:
            while alive := [thread for thread in threads if thread.is_alive()]:
                self._stop(cancel)
                alive[0].join(0.2)

    def _stop(self, cancel: Callable[[], None]) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        cancel()

    def _serve(self) -> None:
        try:
            while tasks := self._next():
                task = tuple(key for each in tasks for key in each)
                results = self._work(task)
                self._finished.put(results)
                with self._changed:
                    self._left -= len(tasks)
                    self._blamed |= {
                        result.unique_id: result.unique_id for result in results if result.failed
                    }
                    self._release([ready for key in task for ready in self._finish(key)])
        except BaseException as error:
            self._finished.put(error)
        finally:
            self._finished.put(None)

    def _next(self) -> list[Task]:
        with self._changed:
            self._changed.wait_for(lambda: self._ready or self._stopped or not self._left)
            if self._stopped or not self._ready:
                return []
            tasks = [self._tasks[heapq.heappop(self._ready)]]
            room = _MOST_JOINED if self._is_light(tasks[0]) else 1
            while len(tasks) < room and self._ready and self._is_light(self._tasks[self._ready[0]]):
                tasks.append(self._tasks[heapq.heappop(self._ready)])
            return tasks

    def _finish(self, key: str) -> Iterator[str]:
        for child in self._waiting[key]:
            # A source only waits for the seed that loads it: after a failure the old table still stands.
            if key in self._blamed and not child.startswith("source."):
                self._blamed.setdefault(child, self._blamed[key])
            self._unfinished[child] -= 1
            if not self._unfinished[child]:
                yield child

    def _release(self, keys: list[str]) -> None:
        """These wait for nothing more: queue them, skip them, or pass through those that do not run."""
        while keys:
            key = keys.pop()
            number = self._task_of.get(key)
            leads_task = number is not None and self._tasks[number][0] == key
            if number is not None and key not in self._blamed:
                if leads_task:
                    heapq.heappush(self._ready, number)
                continue
            if number is not None:
                self._left -= leads_task
                message = f"{self._blamed[key].split('.')[2]} failed."
                self._finished.put([Result(unique_id=key, status="skipped", message=message)])
            keys += self._finish(key)
        self._changed.notify(len(self._ready) if self._left else self._thread_count)
