"""Run tasks side by side, each after those that it needs, and report them in one fixed order."""

import heapq
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextvars import ContextVar
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import NamedTuple, Protocol

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.runner.results import Node, Outcome, Result, failed

_PAUSE_SECONDS = 0.05

_current: ContextVar[Node | None] = ContextVar("task", default=None)


class Task(NamedTuple):
    node: Node
    location: Location
    work: Callable[[], Result]
    needs: Collection[Node] = ()


class Watcher(Protocol):
    """`executing` may be called by several threads at once, and the rest by one at a time."""

    def running(self, nodes: Collection[Node]) -> None: ...

    def finished(self, result: Result) -> None: ...

    def executing(self, node: Node, sql: str) -> None: ...


def traced_for(watcher: Watcher) -> Callable[[str], None]:
    """An engine's `trace`, which credits each statement to the task that issued it."""
    return lambda sql: watcher.executing(node, sql) if (node := _current.get()) else None


def schedule(
    tasks: Sequence[Task],
    results: dict[Node, Result],
    watcher: Watcher,
    jobs: int = 1,
    interrupt: Callable[[], None] = lambda: None,
) -> None:
    """Add each task's result to `results`, which holds those of any other tasks that it needs.

    A failure skips the tasks below it, and no others. On Ctrl-C, `interrupt` is called until the
    running tasks have ended, and what they did is recorded before the interrupt goes on.
    """
    board = _Board(tasks, results, watcher)
    workers = []
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for _ in range(min(jobs, len(tasks))):
                workers.append(pool.submit(board.work))
            # A signal that another thread receives is handled only when this one wakes.
            while workers and not wait(workers, _PAUSE_SECONDS, FIRST_COMPLETED).done:
                pass
        finally:
            if board.close():
                interrupt()
            while wait(workers, _PAUSE_SECONDS).not_done:
                interrupt()
            board.report_the_rest()
    for worker in workers:
        worker.result()


class _Board:
    """Each worker takes its next task itself, so that none waits for another thread to wake."""

    def __init__(
        self, tasks: Sequence[Task], results: dict[Node, Result], watcher: Watcher
    ) -> None:
        self._tasks, self._results, self._watcher = tasks, results, watcher
        self._place = place = {task.node: index for index, task in enumerate(tasks)}
        self._sorter = TopologicalSorter({t.node: place.keys() & t.needs for t in tasks})
        self._sorter.prepare()
        self._ready: list[int] = []
        self._running: dict[Node, None] = {}
        self._unreported: dict[int, Result] = {}
        self._reported = 0
        self._open = True
        self._changed = threading.Condition()

    def work(self) -> None:
        """Returns when no task is left, or the board is closed."""
        result = None
        while task := self._exchange(result):
            result = _attempt(task)

    def close(self) -> bool:
        """Says whether any task is still running."""
        with self._changed:
            self._open = False
            self._changed.notify_all()
            return bool(self._running)

    def report_the_rest(self) -> None:
        for index in sorted(self._unreported):
            self._watcher.finished(self._unreported[index])
        self._watcher.running(())

    def _exchange(self, result: Result | None) -> Task | None:
        with self._changed:
            if result:
                del self._running[result.node]
                # What fails once the board is closed was interrupted.
                if self._open or result.outcome is Outcome.SUCCESS:
                    self._record(result)
            task = self._next()
            if task:
                self._running[task.node] = None
                self._watcher.running(self._running)
            return task

    def _next(self) -> Task | None:
        while self._open and self._sorter.is_active():
            for node in self._sorter.get_ready():
                heapq.heappush(self._ready, self._place[node])
            if not self._ready:
                self._watcher.running(self._running)
                self._changed.wait()
                continue
            task = self._tasks[heapq.heappop(self._ready)]
            self._changed.notify(len(self._ready))
            if not (skipped := _held_back(task, self._results)):
                return task
            self._record(skipped)
        return None

    def _record(self, result: Result) -> None:
        self._results[result.node] = self._unreported[self._place[result.node]] = result
        self._sorter.done(result.node)
        while self._reported in self._unreported:
            self._watcher.finished(self._unreported.pop(self._reported))
            self._reported += 1


def _held_back(task: Task, results: Mapping[Node, Result]) -> Result | None:
    if causes := [results[need].cause for need in task.needs if results[need].cause]:
        return Result(task.node, Outcome.SKIPPED, note=f"{min(causes)} failed", cause=min(causes))
    return None


def _attempt(task: Task) -> Result:
    _current.set(task.node)
    started = time.perf_counter()
    try:
        result = task.work()
    except SmeltError as error:
        result = failed(task.node, *(_placed(problem, task) for problem in error.diagnostics))
    except Exception as error:  # A fault in smelt must not cost the other models their run.
        remedy = "this is a fault in smelt, so please report it"
        problem = Diagnostic("InternalError", f"{type(error).__name__}: {error}", remedy=remedy)
        result = failed(task.node, _placed(problem, task))
    return replace(result, seconds=time.perf_counter() - started)


def _placed(problem: Diagnostic, task: Task) -> Diagnostic:
    """An engine's error does not say whose statement it refused."""
    if problem.location:
        return problem
    return replace(problem, location=task.location, message=f"{task.node.name}: {problem.message}")
