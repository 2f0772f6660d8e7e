"""The command line in a process of its own, which meets with an accident at a chosen statement."""

import multiprocessing
import os
import resource
import signal
import sys
from itertools import count

from smelt import engines
from smelt.cli import cli

# A fork of a process that has smelt loaded, and no database open, starts in milliseconds.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__, "smelt.cli.running", "sqlglot.dialects.duckdb"])


def start(project, *args, accident=None, at=0):
    """`accident` is a signal or `full disk`, and `at` a statement's number or its first words.

    Output goes to `output.txt` in the project.
    """
    process = _PROCESSES.Process(target=_main, args=(project, args, accident, at))
    process.start()
    return process


def finish(process):
    """Its exit code, or minus the signal that killed it."""
    process.join(60)
    assert process.exitcode is not None, "the run hangs"
    return process.exitcode


def _main(project, args, accident, at):
    connect, numbers = engines.connect, count(1)

    def trace(statement):
        nonlocal at
        if at != next(numbers) and not (isinstance(at, str) and statement.startswith(at)):
            return
        at = 0
        if accident == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        else:
            os.kill(os.getpid(), accident)

    engines.connect = lambda *args, **options: connect(*args, **options | {"trace": trace})
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdout = sys.stderr = (project / "output.txt").open("w")
    try:
        cli([*args, "--project-dir", str(project), "--jobs", "1"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        sys.stdout.flush()
