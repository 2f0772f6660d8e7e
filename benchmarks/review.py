"""How long a reviewer waits to learn what a pull request changed, with empty caches and full ones.

dbt parses the baseline, then lists `state:modified+`. smelt runs `explain --diff`.
"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.dag import Dag, Model, Regression
from benchmarks.flavours import Files, dbt_model, dbt_project, smelt_model, smelt_project, write
from benchmarks.measure import Cost, cache_of, cold, measure, ratio, run, table
from benchmarks.tools import Tools

GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
GIT += ["-c", "commit.gpgsign=false", "-c", "maintenance.auto=false"]
WHOLE = "Every model"


class _Timing(NamedTuple):
    cold: Cost
    warm: Cost


def benchmark(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    by_smelt = _time_smelt(dag, tools, scratch / "smelt", repeats)
    by_dbt = _time_dbt(dag, tools, scratch / "dbt", repeats)
    rows = [
        [work, len(json.loads(ours.stdout)["models"]), cache, peer, ours, ratio(peer, ours)]
        for work in by_smelt
        for cache, peer, ours in zip(_Timing._fields, by_dbt[work], by_smelt[work], strict=True)
    ]
    # Nothing in dbt derives what `explain` does, so it also stands beside dbt's whole review.
    review, ours = by_dbt["root"].cold, by_smelt[WHOLE].cold
    rows.append([f"{WHOLE}, against a review", "", "cold", review, ours, ratio(review, ours)])
    return table(["Work", "Models reported", "Caches", "dbt", "smelt", "Faster by"], rows)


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


def _time_smelt(dag: Dag, tools: Tools, root: Path, repeats: int) -> dict[str, _Timing]:
    commit_project(dag, root)
    explain = [str(tools.smelt), "explain", "--json"]
    timings = {}
    for edit, regression in dag.regressions.items():
        with _edited(root, dag, regression, smelt_model):
            timings[edit] = _time([*explain, "--diff"], root, cache_of(root), repeats)
        if not all(is_named(regression, cost.stdout) for cost in timings[edit]):
            sys.exit(f"{edit}: smelt told no {regression.story} story about {regression.victim}")
    return timings | {WHOLE: _time(explain, root, cache_of(root), repeats)}


def _time_dbt(dag: Dag, tools: Tools, root: Path, repeats: int) -> dict[str, _Timing]:
    write(root, dbt_project(dag))
    dbt = [str(tools.dbt), "--quiet"]
    parse = [*dbt, "parse", "--target-path", "baseline"]
    modified = [*dbt, "ls", "--select", "state:modified+", "--state", "baseline"]
    baseline = _time(parse, root, root / "baseline", repeats)
    timings = {}
    for edit, regression in dag.regressions.items():
        with _edited(root, dag, regression, dbt_model):
            listing = _time(modified, root, root / "target", repeats)
        # A warm dbt keeps the baseline's manifest, so it does not parse the baseline again.
        timings[edit] = _Timing(baseline.cold.then(listing.cold), listing.warm)
    return timings | {WHOLE: baseline}


def _time(command: list[str], root: Path, cache: Path, repeats: int) -> _Timing:
    return _Timing(cold(command, root, repeats, cache), measure(command, root, repeats))


@contextmanager
def _edited(
    root: Path, dag: Dag, regression: Regression, spell: Callable[[Model], Files]
) -> Iterator[None]:
    write(root, spell(regression.edited))
    yield
    write(root, spell(next(m for m in dag.models if m.name == regression.edited.name)))
