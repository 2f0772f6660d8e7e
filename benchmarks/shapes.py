"""Projects unlike the usual one, each at two sizes, to show that cost follows size.

Every shape hangs from one view, and its edit makes that view repeat rows.
"""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from benchmarks.dag import CONTACTS, OWNERS, Dag, Kind, Model, Regression, generate
from benchmarks.flavours import Files, smelt_model, smelt_project, write
from benchmarks.measure import Cost, cold, ratio, table
from benchmarks.review import commit_project
from benchmarks.tools import Tools

_TOP = "top"
_COLUMNS = "event_id, account_id, day, calls"
_LOOKUP = "LEFT JOIN $owners AS o ON o.account_id = e.account_id"
_PASSED_ON = "SELECT e.event_id, e.account_id, e.day, e.calls + 1 AS calls FROM $main AS e"


def benchmark(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    sizes = [len(dag.models) // 10, len(dag.models)]
    rows = []
    for index, (title, case) in enumerate(CASES.items()):
        small, large = (_time(*case(n), tools, scratch / f"{index}-{n}", repeats) for n in sizes)
        for work in small:
            seconds = (f"{costs[work].seconds:.2f} s" for costs in (small, large))
            rows.append([title, work, *seconds, ratio(large[work], small[work])])
    return table(["Shape", "Work", *(f"n = {size}" for size in sizes), "Ratio"], rows)


def _time(dag: Dag, edit: Files, tools: Tools, root: Path, repeats: int) -> dict[str, Cost]:
    commit_project(dag, root)
    write(root, edit)
    diff = cold([tools.smelt, "explain", "--json", "--diff"], root, repeats)
    if not json.loads(diff.stdout)["models"]:
        sys.exit(f"{root}: the edit shifted nothing")
    return {"diff": diff, "whole": cold([tools.smelt, "explain", "--json"], root, repeats)}


def _chain(size: int) -> Iterator[Model]:
    for n, (above, name) in enumerate(pairwise([_TOP, *_names(size)])):
        sql = f"{_PASSED_ON} {_LOOKUP}" if n % 10 == 5 else _PASSED_ON
        kind: Kind = "view" if n % 4 else "partition"
        yield Model(name, kind, sql, {"main": above, "owners": OWNERS})


def _lattice(size: int) -> Iterator[Model]:
    """Ten models wide. Each joins two of the layer above, so the routes double at each layer."""
    sql = f"{_PASSED_ON} JOIN $other AS x ON x.event_id = e.event_id AND x.day = e.day"
    names = [*[_TOP] * 11, *_names(size)]
    for n, name in enumerate(names[11:]):
        yield Model(
            name, "view" if n % 3 else "table", sql, {"main": names[n], "other": names[n + 1]}
        )


def _fan_in(size: int) -> Iterator[Model]:
    """Half of the models are arms of one UNION ALL, and the other half are joined 50 at a time."""
    names = _names(size)
    yield from (Model(name, "view", _PASSED_ON, {"main": _TOP}) for name in names)
    arms, joined = names[: size // 2], names[size // 2 :]
    selects = (f"SELECT {n} AS arm, {_COLUMNS} FROM smelt.{name}" for n, name in enumerate(arms))
    yield Model("stacked", "partition", "\nUNION ALL\n".join(selects), {})
    for start in range(0, len(joined), 50):
        group = list(enumerate(joined[start : start + 50]))
        columns = ", ".join(f"t{n}.calls AS calls_{n}" for n, _ in group)
        joins = (f"LEFT JOIN smelt.{name} AS t{n} USING (event_id, day)" for n, name in group)
        sql = "\n".join([f"SELECT event_id, day, {columns} FROM smelt.{_TOP}", *joins])
        yield Model(f"wide_{start}", "partition", sql, {})


def _long_selects(lines: int) -> Iterator[Model]:
    sums = (f"SUM(CASE WHEN calls > {n} THEN calls END) AS above_{n}" for n in range(lines))
    sql = "SELECT day, account_id,\n" + ",\n".join(sums) + "\nFROM $main GROUP BY 1, 2"
    for name in _names(5):
        yield Model(name, "partition", sql.replace("above", name), {"main": _TOP})
        yield Model(
            f"{name}_read",
            "table",
            f"SELECT * FROM $main AS e {_LOOKUP}",
            {"main": name, "owners": OWNERS},
        )


def _long_pipelines(lines: int) -> Iterator[Model]:
    """Ten lines to a CTE, which by turns looks up, ranks and filters."""
    bodies = [
        f"{_PASSED_ON} {_LOOKUP}",
        f"{_PASSED_ON} QUALIFY ROW_NUMBER() OVER (PARTITION BY day, calls ORDER BY event_id) < 9",
        f"{_PASSED_ON} WHERE calls <> 7",
    ]
    steps = ["$main", *(f"step_{n}" for n in range(lines // 10))]
    ctes = ",\n".join(
        f"{name} AS ({bodies[n % 3].replace('$main', above)})"
        for n, (above, name) in enumerate(pairwise(steps))
    )
    for name in _names(10):
        sql = f"WITH {ctes}\nSELECT *, '{name}' AS name FROM {steps[-1]}"
        yield Model(name, "partition", sql, {"main": _TOP, "owners": OWNERS})


def _names(size: int) -> list[str]:
    return [f"m{n:05}" for n in range(size)]


def _below_top(models: Callable[[int], Iterator[Model]]) -> Callable[[int], tuple[Dag, Files]]:
    def case(size: int) -> tuple[Dag, Files]:
        usual = generate(25, seed=1)
        top = Model(_TOP, "view", _PASSED_ON, {"main": usual.sources[1].name})
        joined = f"{top.sql} {_LOOKUP}"
        edited = replace(top, sql=joined, inputs={**top.inputs, "owners": CONTACTS})
        regressions = {"root": Regression(edited, "rows_may_duplicate", _TOP)}
        dag = Dag(usual.sources, [usual.models[0], top, *models(size)], regressions)
        return dag, smelt_model(edited)

    return case


def _setting_edited(size: int) -> tuple[Dag, Files]:
    dag = generate(size, seed=2)
    config = smelt_project(dag)["smelt.yml"]
    return dag, {"smelt.yml": f"{config}state: {{warehouse_tables: none}}\n"}


def _many_files_edited(size: int) -> tuple[Dag, Files]:
    dag, edits = generate(size, seed=3), Files()
    for model in dag.models[1:][::6][: size * 15 // 100]:
        sql = model.sql.replace("SELECT\n", "SELECT\n    1 AS version,\n")
        edits |= smelt_model(replace(model, sql=sql))
    return dag, edits


CASES: dict[str, Callable[[int], tuple[Dag, Files]]] = {
    "A chain of n models": _below_top(_chain),
    "A lattice of n joins": _below_top(_lattice),
    "n models read by a few": _below_top(_fan_in),
    "Select lists of n lines": _below_top(_long_selects),
    "n lines of CTEs": _below_top(_long_pipelines),
    "A setting for all n models": _setting_edited,
    "15% of n models edited": _many_files_edited,
}
