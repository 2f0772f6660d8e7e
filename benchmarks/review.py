"""How long a reviewer waits to learn what a pull request changed, with no cache on either side.

dbt parses the baseline, then lists `state:modified+`. smelt runs `explain --diff`.
"""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.dag import Dag, Model, Regression
from benchmarks.flavours import Files, dbt_model, dbt_project, smelt_model, smelt_project, write
from benchmarks.measure import Cost, measure, run, table
from benchmarks.tools import Tools

GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
GIT += ["-c", "commit.gpgsign=false", "-c", "maintenance.auto=false"]


def benchmark(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    by_smelt = _time_smelt(dag, tools, scratch / "smelt", repeats)
    by_dbt = _time_dbt(dag, tools, scratch / "dbt", repeats)
    rows = [
        [
            edit,
            len(by_dbt[edit].stdout.split()),
            len(json.loads(cost.stdout)["models"]),
            by_dbt[edit],
            cost,
            f"{by_dbt[edit].seconds / cost.seconds:.1f}×",
        ]
        for edit, cost in by_smelt.items()
    ]
    return table(["Edit", "dbt lists", "smelt reports", "dbt", "smelt", "Faster by"], rows)


def is_named(regression: Regression, report: str) -> bool:
    """Whether a JSON report raises the alarm that the regression calls for."""
    return any(
        story["kind"] == regression.story and story["severity"] in ("risk", "cost")
        for entry in json.loads(report)["models"]
        if entry["model"] == regression.victim
        for story in entry["stories"]
    )


def commit_project(dag: Dag, root: Path) -> None:
    write(root, smelt_project(dag))
    for step in ("init --quiet --initial-branch=main", "add .", "commit --quiet -m baseline"):
        run([*GIT, *step.split()], root)


def _time_smelt(dag: Dag, tools: Tools, root: Path, repeats: int) -> dict[str, Cost]:
    commit_project(dag, root)
    costs = {}
    for edit, regression in dag.regressions.items():
        with _edited(root, dag, regression, smelt_model):
            command = [str(tools.smelt), "explain", "--diff", "--json"]
            costs[edit] = measure(command, root, repeats, _forget(root / ".smelt"))
        if not is_named(regression, costs[edit].stdout):
            sys.exit(f"{edit}: smelt told no {regression.story} story about {regression.victim}")
    return costs


def _time_dbt(dag: Dag, tools: Tools, root: Path, repeats: int) -> dict[str, Cost]:
    write(root, dbt_project(dag))
    dbt = [str(tools.dbt), "--quiet"]
    parse = [*dbt, "parse", "--target-path", "baseline"]
    modified = [*dbt, "ls", "--select", "state:modified+", "--state", "baseline"]
    baseline = measure(parse, root, repeats, _forget(root / "baseline"))
    costs = {}
    for edit, regression in dag.regressions.items():
        with _edited(root, dag, regression, dbt_model):
            costs[edit] = baseline.then(measure(modified, root, repeats, _forget(root / "target")))
    return costs


@contextmanager
def _edited(
    root: Path, dag: Dag, regression: Regression, spell: Callable[[Model], Files]
) -> Iterator[None]:
    write(root, spell(regression.edited))
    yield
    write(root, spell(next(m for m in dag.models if m.name == regression.edited.name)))


def _forget(cache: Path) -> Callable[[], None]:
    return partial(shutil.rmtree, cache, ignore_errors=True)
