"""How long an author waits for diagnostics after a keystroke, against running the diff afresh."""

import os
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.dag import Dag
from benchmarks.flavours import smelt_model, write
from benchmarks.lsp_client import Editor
from benchmarks.measure import measure, table
from benchmarks.review import commit_project
from benchmarks.tools import Tools

_KEYSTROKES_A_REPEAT = 10
_BETWEEN_KEYSTROKES = 0.1


def benchmark(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    commit_project(dag, scratch)
    rows = []
    for edit in ("leaf", "mid"):
        edited = dag.regressions[edit].edited
        original = smelt_model(next(model for model in dag.models if model.name == edited.name))
        ((path, risky),) = smelt_model(edited).items()
        with Editor(scratch) as editor:
            wall, cpu = keystrokes(editor, path, original[path], risky, repeats)
        write(scratch, {path: risky})
        diff = measure([tools.smelt, "explain", "--diff"], scratch, repeats)
        write(scratch, original)
        figures = f"{wall * 1000:.0f} ms", f"{cpu * 1000:.0f} ms", f"{diff.seconds:.2f} s"
        rows.append([edit, *figures, f"{diff.seconds / wall:.0f}×", f"{os.getloadavg()[0]:.1f}"])
    return table(["Edit", "Diagnostics", "Server CPU", "explain --diff", "Faster by", "Load"], rows)


def keystrokes(
    editor: Editor, path: str, safe: str, risky: str, repeats: int
) -> tuple[float, float]:
    """Median wall and CPU seconds. Each edit adds or removes a risk, in a text not seen before."""
    editor.type(path, safe)
    walls, cpus = [], []
    for count in range(1, repeats * _KEYSTROKES_A_REPEAT + 1):
        time.sleep(_BETWEEN_KEYSTROKES)
        is_risky = count % 2 == 1
        started, spent = time.perf_counter(), _cpu_seconds(editor.process.pid)
        editor.type(path, (risky if is_risky else safe).replace("SELECT", f"SELECT /*{count}*/", 1))
        walls.append(time.perf_counter() - started)
        cpus.append(_cpu_seconds(editor.process.pid) - spent)
        if any(found.code == "PropertyDowngrade" for found in editor.diagnostics(path)) != is_risky:
            sys.exit(f"{path}: the warnings did not follow edit {count}")
    return median(walls), median(cpus)


def _cpu_seconds(process: int) -> float:
    """Of all its threads. Only Linux tells."""
    threads = list(Path(f"/proc/{process}/task").glob("*/schedstat"))
    return (
        sum(int(one.read_text().split()[0]) for one in threads) / 1e9 if threads else float("nan")
    )
