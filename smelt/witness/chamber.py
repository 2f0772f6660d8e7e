"""The locked-down DuckDB, in a process of its own.

A review runs a stranger's SQL. DuckDB's memory limit and interrupt do not reach inside a function
such as `repeat`, but the operating system's do. The process has no environment to give away.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

Row = tuple[str | None, ...]

_LONGEST_REPLY = 1 << 20
_LONGEST_START = 10
# Isolated, so that no file of the project under review can stand in for a module.
_START = "import sys; sys.path[:] = sys.argv[1:]; from smelt.witness.worker import serve; serve()"


class Refused(Exception):
    """DuckDB could not run a statement, or its result was too large."""


class Closed(Exception):
    """The time is up, or the process ran out of memory."""


class Chamber:
    def __init__(self, seconds: float) -> None:
        home = Path(__file__).parents[2]
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _START, *filter(None, sys.path), home],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={},
        )
        self._deadline = self._kill_after(_LONGEST_START)
        with suppress(Closed, Refused):
            self.rows("SELECT ''")
        # A busy machine is slow to start a process, and that should not cost a witness.
        self._deadline.cancel()
        self._deadline = self._kill_after(seconds)

    def rows(self, sql: str) -> list[Row]:
        """Of the last statement, whose columns must all be text."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(json.dumps(sql).encode() + b"\n")
            requests.flush()
            reply = json.loads(replies.readline(_LONGEST_REPLY))
        except (OSError, ValueError):
            raise Closed from None
        if reply is None:
            raise Refused
        return list(map(tuple, reply))

    def _kill_after(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(seconds, self._process.kill)
        timer.daemon = True
        timer.start()
        return timer

    def close(self) -> None:
        self._deadline.cancel()
        self._process.kill()
        with suppress(OSError), self._process:
            pass
