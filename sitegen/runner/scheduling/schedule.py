"""Running tasks on threads, each as soon as its dependencies have finished."""

import heapq
import threading
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from sitegen.interpreter import on_roomy_stack
from sitegen.manifest.results import Result

Task = tuple[str, ...]  # the ids of nodes that run together and have the same dependencies
Results = Generator[Result, None, None]
Work = Callable[[Task], Sequence[Result]]

_MAX_JOINED_TASKS = 16


class Schedule:
    """One run of the tasks, in dependency order. The nodes that wait for a failed node are skipped.

    Light (cheap) tasks that are ready at the same time are passed to `work` as one, to save queries.
    """

    def __init__(
        self,
        waits_for: Mapping[str, Sequence[str]],
        tasks: Sequence[Task],
        work: Work,
        threads: int,
        is_light: Callable[[Task], bool] = lambda task: False,
        blocks_nothing: Collection[str] = (),  # by its own failure
    ) -> None:
        self._is_light, self._blocks_nothing = is_light, blocks_nothing
        self._tasks, self._work, self._thread_count = tasks, work, threads
        self._task_of = {key: number for number, task in enumerate(tasks) for key in task}
        self._parents_left = {key: len(parents) for key, parents in waits_for.items()}
        self._children: dict[str, list[str]] = {key: [] for key in waits_for}
        for key, parents in waits_for.items():
            for parent in parents:
                self._children[parent].append(key)
        self._blocked_by: dict[str, str] = {}  # a node, and the failed node that it is skipped for
        self._ready: list[int] = []  # a heap of task numbers, so that earlier tasks go first
        self._tasks_left = len(tasks)
        self._stopped = False
        self._changed = threading.Condition()
        # What the threads report: results, a crash, or None when a thread ends.
        self._finished: SimpleQueue[Sequence[Result] | BaseException | None] = SimpleQueue()

    def results(self, cancel: Callable[[], None], fail_fast: bool) -> Results:
        """Yield each result as it arrives. Stopping early calls `cancel` to interrupt running queries."""
        with self._changed:
            self._release([key for key, count in self._parents_left.items() if count == 0])
        threads = [
            threading.Thread(target=on_roomy_stack, args=(self._run_tasks,), name=f"Thread-{number + 1}")
            for number in range(min(self._thread_count, len(self._tasks)))
        ]
        for thread in threads:
            thread.start()
        unreported = dict.fromkeys(self._task_of)
        try:
            running = len(threads)
            while running:
                batch = self._next_finished()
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

    def _next_finished(self) -> Sequence[Result] | BaseException | None:
        """Wakes now and then, since a signal that another thread receives would not end the wait."""
        while True:
            with suppress(Empty):
                return self._finished.get(timeout=0.2)

    def _stop(self, cancel: Callable[[], None]) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        cancel()

    def _run_tasks(self) -> None:
        try:
            while tasks := self._take_tasks():
                task = tuple(key for each in tasks for key in each)
                results = self._work(task)
                self._finished.put(results)
                with self._changed:
                    self._tasks_left -= len(tasks)
                    self._blocked_by |= {
                        result.unique_id: result.unique_id
                        for result in results
                        if result.failed and result.unique_id not in self._blocks_nothing
                    }
                    self._release([ready for key in task for ready in self._finish(key)])
        except BaseException as error:
            self._finished.put(error)
        finally:
            self._finished.put(None)

    def _take_tasks(self) -> list[Task]:
        """Wait for the next task, or for several light ones. Empty when the run is over."""
        with self._changed:
            self._changed.wait_for(lambda: self._ready or self._stopped or not self._tasks_left)
            if self._stopped or not self._ready:
                return []
            tasks = [self._tasks[heapq.heappop(self._ready)]]
            room = _MAX_JOINED_TASKS if self._is_light(tasks[0]) else 1
            while len(tasks) < room and self._ready and self._is_light(self._tasks[self._ready[0]]):
                tasks.append(self._tasks[heapq.heappop(self._ready)])
            return tasks

    def _finish(self, key: str) -> Iterator[str]:
        """Mark a node as done, and yield the children that now wait for nothing."""
        for child in self._children[key]:
            # A failed seed does not block the source that it loads, because the old table is still there.
            if key in self._blocked_by and not child.startswith("source."):
                self._blocked_by.setdefault(child, self._blocked_by[key])
            self._parents_left[child] -= 1
            if not self._parents_left[child]:
                yield child

    def _release(self, keys: list[str]) -> None:
        """Queue nodes whose dependencies are done. Blocked and unselected ones finish without running."""
        while keys:
            key = keys.pop()
            number = self._task_of.get(key)
            leads_task = number is not None and self._tasks[number][0] == key
            if number is not None and key not in self._blocked_by:
                if leads_task:
                    heapq.heappush(self._ready, number)
                continue
            if number is not None:
                self._tasks_left -= leads_task
                message = f"{self._blocked_by[key].split('.')[2]} failed."
                self._finished.put([Result(unique_id=key, status="skipped", message=message)])
            keys += self._finish(key)
        self._changed.notify(len(self._ready) if self._tasks_left else self._thread_count)
