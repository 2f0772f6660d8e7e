"""Every command, from a hundredth of the given size to ten times it. Cost must follow size."""

import time
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain
from pathlib import Path

import duckdb

from benchmarks.dag import SMALLEST, Dag, generate
from benchmarks.editor import keystrokes
from benchmarks.flavours import DATABASE, FIRST_DAY, load_sql, smelt_model, write
from benchmarks.lsp_client import Editor
from benchmarks.measure import cold, run, table
from benchmarks.review import commit_project
from benchmarks.tools import Tools

_DAYS = 3
_ROWS_A_DAY = 100
_TOO_LONG_TO_REPEAT = 10


def benchmark(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    usual = len(dag.models)
    sizes = [max(size, SMALLEST) for size in (usual // 100, usual // 10, usual, usual * 10)]
    seconds: dict[str, list[float]] = {}
    for index, size in enumerate(sizes):
        root, sized = scratch / str(index), generate(size, seed=4)
        commit_project(sized, root)
        for work, taken in chain(
            _editing(sized, root, repeats),
            _reading(sized, tools, root, repeats),
            _running(sized, tools, root),
        ):
            seconds.setdefault(work, []).append(taken)
    rows = [
        [work, *(f"{one:.2f}" for one in taken), f"{taken[-1] / taken[-2]:.1f}×"]
        for work, taken in seconds.items()
    ]
    return table(["Seconds", *(f"{size:,} models" for size in sizes), "Last ratio"], rows)


def _editing(dag: Dag, root: Path, repeats: int) -> Iterator[tuple[str, float]]:
    ((path, risky),) = smelt_model(dag.regressions["leaf"].edited).items()
    safe, started = (root / path).read_text(), time.perf_counter()
    with Editor(root) as editor:
        editor.type(path, safe)
        yield "`lsp`, to the first diagnostics", time.perf_counter() - started
        yield "`lsp`, after a keystroke", keystrokes(editor, path, safe, risky, repeats)[0]


def _reading(dag: Dag, tools: Tools, root: Path, repeats: int) -> Iterator[tuple[str, float]]:
    leaf = dag.regressions["leaf"].edited
    write(root, smelt_model(leaf))
    commands = [
        "explain --diff",
        "explain --diff --impact --witness",
        "explain MODEL",
        "table MODEL",
        "list",
        "explain --json",
        "type",
        "ui --diff -o page.html",
    ]
    for command in commands:
        words = command.replace("MODEL", leaf.name).split()
        cost = cold([tools.smelt, *words], root, 1)
        if cost.seconds < _TOO_LONG_TO_REPEAT:
            cost = cold([tools.smelt, *words], root, repeats)
        yield f"`{command}`", cost.seconds


def _running(dag: Dag, tools: Tools, root: Path) -> Iterator[tuple[str, float]]:
    """Once each and in this order, over so few rows that the time is nearly all smelt's."""
    with duckdb.connect(root / DATABASE) as db:
        db.execute(load_sql(dag, FIRST_DAY, FIRST_DAY + timedelta(_DAYS), _ROWS_A_DAY))
    for command in ("build", "run", "status", "check", "verify", "history"):
        yield f"`{command}`", run([tools.smelt, command], root).seconds
