"""The far side of the chamber: a line of JSON in with SQL, and a line out with its rows or null."""

import json
import sys
from contextlib import suppress

import duckdb

from smelt.analysis.sandbox import sandbox

_MOST_BYTES = 1 << 30
_MOST_CPU_SECONDS = 60  # In case the review itself is killed first.
_MOST_ROWS = 200
_MOST_CHARACTERS = 100_000


def serve() -> None:
    database = sandbox()
    _limit_this_process()
    for request in sys.stdin:
        reply = "null"
        with suppress(duckdb.Error, MemoryError):
            rows = database.execute(json.loads(request)).fetchmany(_MOST_ROWS + 1)
            text = json.dumps(rows)
            reply = text if len(rows) <= _MOST_ROWS and len(text) <= _MOST_CHARACTERS else reply
        print(reply, flush=True)


def _limit_this_process() -> None:
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_DATA: _MOST_BYTES,
            resource.RLIMIT_CPU: _MOST_CPU_SECONDS,
            resource.RLIMIT_FSIZE: 0,
            resource.RLIMIT_CORE: 0,
        }
        for kind, most in limits.items():
            with suppress(ValueError):  # It is lower already.
                resource.setrlimit(kind, (most, most))
