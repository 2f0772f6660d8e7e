"""The one thread that analyses. It answers questions first, and catches up in between."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

T = TypeVar("T")

_log = logging.getLogger(__name__)


class Interrupted(BaseException):
    """There is newer work. Like a cancellation, it passes through `except Exception`."""


class Worker:
    def __init__(self, catch_up: Callable[[], None], every: float) -> None:
        """`catch_up` runs whenever no job is waiting: after jobs, and `every` so many seconds."""
        self.is_catching_up = False
        self._catch_up = catch_up
        self._every = every
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name="analysis")
        self._thread.start()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put(partial(fulfil, future, job))
        return future

    def give_way(self) -> None:
        """For `catch_up` to call often. It will be started again after the jobs."""
        if self.is_catching_up and not self._jobs.empty():
            raise Interrupted

    def stop(self) -> None:
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        while True:
            with suppress(Empty):
                job = self._jobs.get(timeout=self._every)
                if job is None:
                    return
                job()
            if self._jobs.empty():
                self.is_catching_up = True
                with suppress(Interrupted):
                    fulfil(Future(), self._catch_up)
                self.is_catching_up = False


def fulfil(future: Future[T], job: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except Exception as fault:
            _log.exception("smelt failed")
            future.set_exception(fault)
