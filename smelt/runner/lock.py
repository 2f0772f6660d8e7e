"""One writer at a time. The system frees the lock of a process that dies, so none goes stale."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from smelt.diagnostics import Diagnostic, SmeltError


@contextmanager
def sole_writer(database: Path) -> Iterator[None]:
    """DuckDB's own lock lapses while a step runs. This one lies beside it, and lasts the run."""
    path = Path(f"{database.resolve()}.smelt-lock")
    lock = FileLock(path, blocking=False, on_acquired=_sign)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        message = f"{database.name} is locked by another run{_holder(path)}"
        raise SmeltError(Diagnostic("StateLocked", message, remedy="wait for it to end")) from None
    except OSError as error:
        message = f"cannot write beside {database.name}: {error.strerror}"
        remedy = "check the target's database: and its folder's permissions"
        raise SmeltError(Diagnostic("CannotConnect", message, remedy=remedy)) from None
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()


def _sign(descriptor: int) -> None:
    os.ftruncate(descriptor, 0)
    os.write(descriptor, str(os.getpid()).encode())


def _holder(path: Path) -> str:
    with suppress(OSError, ValueError):
        return f" (PID {int(path.read_bytes())})"
    return ""
