"""Run tasks side by side, each after those that it needs, and report them in one fixed order."""

import heapq
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import NamedTuple, Protocol

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.runner.results import Node, Outcome, Result, failed

_SECONDS_BETWEEN_INTERRUPTS = 0.05

_current: ContextVar[Node | None] = ContextVar("task", default=None)


class Task(NamedTuple):
    node: Node
    location: Location
    work: Callable[[], Result]
    needs: Collection[Node] = ()


class Watcher(Protocol):
    """`executing` is called on a task's thread, and the rest on the scheduler's."""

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
    place = {task.node: index for index, task in enumerate(tasks)}
    sorter = TopologicalSorter({t.node: [n for n in t.needs if n in place] for t in tasks})
    sorter.prepare()
    ready: list[int] = []
    running: dict[Future[Result], Node] = {}
    unreported: dict[int, Result] = {}
    reported = 0

    def record(result: Result) -> None:
        nonlocal reported
        results[result.node] = unreported[place[result.node]] = result
        sorter.done(result.node)
        while reported in unreported:
            watcher.finished(unreported.pop(reported))
            reported += 1

    with ThreadPoolExecutor(jobs) as pool:
        try:
            while sorter.is_active():
                for node in sorter.get_ready():
                    heapq.heappush(ready, place[node])
                if ready and len(running) < jobs:
                    task = tasks[heapq.heappop(ready)]
                    if skipped := _held_back(task.node, task.needs, results):
                        record(skipped)
                    else:
                        running[pool.submit(_attempt, task)] = task.node
                    continue
                watcher.running(running.values())
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    del running[future]
                    record(future.result())
        except BaseException:
            interrupt()
            while wait(running, _SECONDS_BETWEEN_INTERRUPTS).not_done:
                interrupt()
            for result in (future.result() for future in running):
                if result.outcome is Outcome.SUCCESS:
                    results[result.node] = unreported[place[result.node]] = result
            for index in sorted(unreported):
                watcher.finished(unreported[index])
            raise
        finally:
            watcher.running(())


def _held_back(
    node: Node, needs: Collection[Node], results: Mapping[Node, Result]
) -> Result | None:
    if causes := [results[need].cause for need in needs if results[need].cause]:
        return Result(node, Outcome.SKIPPED, note=f"{min(causes)} failed", cause=min(causes))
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
