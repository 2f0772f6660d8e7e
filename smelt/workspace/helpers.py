"""Other cores analyse models ahead of time, and pass them on through the cache."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

_WORTH_A_PROCESS = 40
_MOST_HELPERS = 3


@contextmanager
def working_ahead(names: Sequence[str], derive: Callable[[str], object]) -> Iterator[None]:
    """While the caller goes through `names` from the first, each helper starts somewhere later.

    Nothing waits for a helper, or is different without one.
    """
    helpers = []
    for share in _shares(list(names)):
        try:
            process = os.fork()
        except OSError:
            break
        if not process:
            try:
                os.nice(10)  # On a busy machine the caller comes first.
                for name in share:
                    derive(name)
            finally:
                os._exit(0)
        helpers.append(process)
    try:
        yield
    finally:
        for process in helpers:
            os.kill(process, signal.SIGKILL)
            os.waitpid(process, 0)


def _shares(names: list[str]) -> list[list[str]]:
    if sys.platform != "linux":  # Elsewhere a fork is unsafe, and a fresh process too slow.
        return []
    count = min(len(os.sched_getaffinity(0)) - 1, _MOST_HELPERS, len(names) // _WORTH_A_PROCESS)
    return [names[::-1][start::count] for start in range(count)]
