"""Time whole processes, and lay the figures out as Markdown."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from statistics import median
from typing import IO

ENVIRONMENT = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
MAXRSS_PER_MIB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float
    stdout: str

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.mib, other.mib), other.stdout)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mib:.0f} MiB"


def measure(
    command: Sequence[str | Path],
    cwd: Path,
    repeats: int,
    reset: Callable[[], object] | None = None,
) -> Cost:
    """The median wall time and peak memory of a command. `reset` runs, untimed, before each."""
    runs = []
    for _ in range(repeats):
        if reset:
            reset()
        runs.append(run(command, cwd))
    return typical(runs)


def cold(command: Sequence[str | Path], cwd: Path, repeats: int, cache: Path | None = None) -> Cost:
    """With this cache, or else smelt's, deleted before each run."""
    return measure(
        command, cwd, repeats, lambda: rmtree(cache or cache_of(cwd), ignore_errors=True)
    )


def typical(runs: Sequence[Cost]) -> Cost:
    return Cost(median(r.seconds for r in runs), median(r.mib for r in runs), runs[-1].stdout)


def run(command: Sequence[str | Path], cwd: Path) -> Cost:
    """Run a command once. If it fails, the benchmark ends with what it printed."""
    with _scratch_file() as stdout, _scratch_file() as stderr:
        environment = os.environ | ENVIRONMENT | {"SMELT_CACHE_DIR": str(cache_of(cwd))}
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        printed, complaints = map(_written_to, (stdout, stderr))
    if process.returncode:
        sys.exit(f"{printed}{complaints}{' '.join(map(str, command))}: exit {process.returncode}")
    return Cost(seconds, usage.ru_maxrss / MAXRSS_PER_MIB, printed)


def _scratch_file() -> IO[str]:
    return tempfile.TemporaryFile("w+", encoding="utf-8")


def _written_to(file: IO[str]) -> str:
    file.seek(0)
    return file.read()


def cache_of(project: Path) -> Path:
    """Where smelt keeps its analysis of a project: not among the user's own."""
    return project.with_name(f"{project.name}-cache")


def ratio(cost: Cost, base: Cost) -> str:
    return f"{cost.seconds / base.seconds:.1f}×"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
