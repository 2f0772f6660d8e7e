"""Other cores analyse models ahead of time, and pass them on through the cache."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Self

from smelt.workspace.order import BATCH

_WORTH_A_PROCESS = 40
_MOST_HELPERS = 3


class Helpers:
    """While the caller goes through `names` from the first, each helper starts from the last.

    Nothing waits for a helper, or is different without one.
    """

    def __init__(self, names: Sequence[str], derive: Callable[[Sequence[str]], object]) -> None:
        self._shares = _shares(list(names))
        self._derive = derive
        self._processes: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._shares.clear()
        while self._processes:
            os.kill(process := self._processes.pop(), signal.SIGKILL)
            os.waitpid(process, 0)

    def start(self) -> None:
        """For when the cache proves to lack something. Only the first call does anything."""
        shares, self._shares = self._shares, []
        for share in shares:
            try:
                self._processes.append(os.fork())
            except OSError:
                return
            if not self._processes[-1]:
                self._work(share)

    def _work(self, share: list[str]) -> None:
        try:
            os.nice(10)  # On a busy machine the caller comes first.
            gc.freeze()  # Or a collection would copy every page that it shares with the caller.
            for start in range(0, len(share), BATCH):
                self._derive(share[start : start + BATCH])
        finally:
            os._exit(0)


def _shares(names: list[str]) -> list[list[str]]:
    if sys.platform != "linux":  # Elsewhere a fork is unsafe, and a fresh process too slow.
        return []
    count = min(len(os.sched_getaffinity(0)) - 1, _MOST_HELPERS, len(names) // _WORTH_A_PROCESS)
    return [names[::-1][start::count] for start in range(count)]
