"""How long a build, a day's run and an idle run take, and whether history slows a day's run.

The floor is the SQL that any tool must execute, sent to DuckDB in one call. Every timed run
starts from a copy of the same file, and afterwards its tables must equal the floor's.
"""

import json
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import duckdb

from benchmarks import flavours
from benchmarks.dag import Dag
from benchmarks.flavours import DATABASE, FIRST_DAY, Files
from benchmarks.measure import Cost, ratio, run, table, typical
from benchmarks.tools import Tools

DAYS = 30
ROWS_A_DAY = 1_000
"""In each feed."""

Command = Sequence[str | Path]


def against_peers(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    start, end = _day_after(DAYS)
    floor = _Site.create(scratch / "duckdb", flavours.duckdb_scripts(dag, start, end), dag, DAYS)
    dbt = _Site.create(scratch / "dbt", flavours.dbt_project(dag), dag, DAYS)
    smelt = _Site.create(scratch / "smelt", flavours.smelt_project(dag), dag, DAYS)
    window = json.dumps({"start": str(start), "end": str(end)})
    dbt_run: Command = [tools.dbt, "--quiet", "run", "--vars", window]
    smelt_run: Command = [tools.smelt, "run"]

    def compare(by_floor: Command, by_smelt: Command) -> list[object]:
        least, peer, ours = _race(repeats, {floor: by_floor, dbt: dbt_run, smelt: by_smelt})
        for site in (dbt, smelt):
            site.require_same_tables(floor, dag)
        return [least, peer, ours, ratio(ours, least), ratio(peer, ours)]

    rows = [["Build", *compare(_script("build.sql"), smelt_run)]]
    for site in (floor, dbt, smelt):
        site.load(dag, start, end)
    rows.append(["One day", *compare(_script("update.sql"), [*smelt_run, *_window(start, end)])])

    # dbt cannot tell that no row is new, so its idle run only asks which models were edited.
    shutil.copytree(dbt.root / "target", dbt.root / "last")
    modified = [*dbt_run, "--select", "state:modified+", "--state", "last"]
    peer, ours = _race(repeats, {dbt: modified, smelt: smelt_run})
    rows.append(["Nothing new", "", peer, ours, "", ratio(peer, ours)])
    return table(["Run", "Floor", "dbt", "smelt", "smelt / floor", "Faster than dbt by"], rows)


def against_history(dag: Dag, tools: Tools, scratch: Path, repeats: int) -> str:
    """Only the views and the models that are rewritten by partition."""
    dag = replace(dag, models=[m for m in dag.models if m.kind in ("view", "partition")])
    histories, commands = (DAYS, 10 * DAYS), dict[_Site, Command]()
    for days in histories:
        site = _Site.create(scratch / str(days), flavours.smelt_project(dag), dag, days)
        run([tools.smelt, "run"], site.root)
        site.load(dag, *_day_after(days))
        commands[site] = [tools.smelt, "run", *_window(*_day_after(days))]
    costs = dict(zip(histories, _race(repeats, commands), strict=True))
    for site in commands:
        run([tools.smelt, "verify"], site.root)
    rows = [[days, cost, ratio(cost, costs[DAYS])] for days, cost in costs.items()]
    return table(["Days of history", f"One day of {len(dag.models)} models", "Ratio"], rows)


@dataclass(frozen=True)
class _Site:
    """One tool's project and database."""

    root: Path

    @classmethod
    def create(cls, root: Path, files: Files, dag: Dag, days: int) -> "_Site":
        flavours.write(root, files)
        site = cls(root)
        site.load(dag, FIRST_DAY, FIRST_DAY + timedelta(days))
        return site

    def load(self, dag: Dag, start: date, end: date) -> None:
        with duckdb.connect(self.root / DATABASE) as db:
            db.execute(flavours.load_sql(dag, start, end, ROWS_A_DAY))

    def require_same_tables(self, other: "_Site", dag: Dag) -> None:
        with duckdb.connect(self.root / DATABASE, read_only=True) as db:
            db.execute(f"ATTACH '{other.root / DATABASE}' AS other")
            for name in (flavours.relation(m.name) for m in dag.models if m.kind != "view"):
                ours, theirs = f"FROM {name}", f"FROM other.{name}"
                either = f"({ours} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {ours})"
                if db.execute(f"{either} LIMIT 1").fetchall():
                    sys.exit(f"{name} differs between {self.root.name} and {other.root.name}")


def _race(repeats: int, commands: Mapping[_Site, Command]) -> list[Cost]:
    """The commands take turns, so that a busy spell on the machine slows them all."""
    costs: dict[_Site, list[Cost]] = {site: [] for site in commands}
    for site in commands:
        shutil.copy(site.root / DATABASE, site.root / "before")
    for _ in range(repeats):
        for site, command in commands.items():
            shutil.copy(site.root / "before", site.root / DATABASE)
            costs[site].append(run(command, site.root))
    return [typical(runs) for runs in costs.values()]


def _day_after(days: int) -> tuple[date, date]:
    return FIRST_DAY + timedelta(days), FIRST_DAY + timedelta(days + 1)


def _window(start: date, end: date) -> list[str]:
    return ["--start", str(start), "--end", str(end)]


def _script(name: str) -> Command:
    code = f"import duckdb; duckdb.connect({DATABASE!r}).execute(open({name!r}).read()).close()"
    return [sys.executable, "-c", code]
