"""Accidents to real processes. No row is lost or doubled, and the next run catches up."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import duckdb
import pytest

from tests.generated.sources import DAYS
from tests.histories.oracle import Oracle, comparable
from tests.histories.processes import finish, start
from tests.histories.world import SOURCES, World
from tests.support.repo import Repo, write_files

CONFIG = "name: faults\ntargets: {dev: {type: duckdb, database: faults.duckdb}}\n"
DAILY = "timeseries: {event_time_column: d, partition_column: d, granularity: day}"
MODELS = {
    "enriched": f"""---\nrefresh: incremental\n{DAILY}\n---
        SELECT id, x.d, k, x.n, y.n AS weight
        FROM smelt.sources.events AS x LEFT JOIN smelt.sources.things AS y USING (k)""",
    "folded": """---\nrefresh: incremental\ngrain: key\n---
        SELECT k, SUM(n) AS total, AVG(n) AS mean FROM smelt.sources.events GROUP BY k""",
    "rebuilt": f"""---\nrefresh: incremental\n{DAILY}\n---
        SELECT d, SUM(n * weight) AS total FROM smelt.enriched GROUP BY d""",
}
BETWEEN_DELETE_AND_INSERT = "INSERT INTO"


@dataclass
class Behind:
    """A built project that has since had a day of rows, a changed dimension and an edit."""

    project: Path
    before: dict
    after: dict

    def copy(self, folder):
        return Behind(shutil.copytree(self.project, folder), self.before, self.after)

    def run(self, *args, **accident):
        return finish(start(self.project, "run", *args, **accident))

    def stored(self):
        with duckdb.connect(self.project / "faults.duckdb", True, {"threads": 1}) as db:
            return {name: comparable(db.execute(f"FROM {name}").fetchall()) for name in MODELS}

    def check_recovery(self):
        for name, rows in self.stored().items():
            assert rows in (self.before[name], self.after[name]), name
        assert Repo(self.project, self.project).smelt("run").exit_code == 0
        assert self.stored() == self.after

    @property
    def output(self):
        return (self.project / "output.txt").read_text()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project, world = (
        tmp_path_factory.mktemp("faults"),
        World(random.Random(1), ["events", "things"]),
    )
    (events, things), oracle = world.sources, Oracle(project)

    def step(files, *statements):
        write_files(project, files)
        with duckdb.connect(project / "faults.duckdb") as db:
            for statement in statements:
                db.execute(statement)
                oracle.execute(statement)
        return {name: oracle.rows(name)[1] for name in MODELS}

    files = {f"models/{name}.sql": text for name, text in MODELS.items()}
    files |= {f"models/sources/{source.name}.yml": source.yaml for source in world.sources}
    loads = world.load(events, DAYS[:3], 20), world.load(things, count=9)
    before = step(files | {"smelt.yml": CONFIG}, *map(world.create, world.sources), *loads)
    assert finish(start(project, "run")) == 0
    edit = {"models/rebuilt.sql": ["GROUP BY", "WHERE n > 1 GROUP BY"]}
    after = step(edit, world.load(events, DAYS[3:6], 20), "UPDATE sources_things SET n = 9")
    assert all(before[name] != after[name] for name in MODELS)
    return Behind(project, before, after)


@pytest.fixture
def behind(original, tmp_path):
    return original.copy(tmp_path / "project")


def test_a_run_killed_at_each_statement(original, tmp_path):
    finished = []
    for number in count(1):
        behind = original.copy(tmp_path / str(number))
        code = behind.run(accident=signal.SIGKILL, at=number)
        if code == 0:
            break
        assert code == -signal.SIGKILL
        finished.append(sum(rows == behind.after[name] for name, rows in behind.stored().items()))
        behind.check_recovery()
    assert set(finished) == {0, 1, 2}
    assert behind.stored() == behind.after


def test_a_backfill_killed_halfway_keeps_its_finished_batches(behind):
    for number in count(15, 5):
        assert behind.run("--per-partition", accident=signal.SIGKILL, at=number) == -signal.SIGKILL
        if (rows := behind.stored()["enriched"]) != behind.before["enriched"]:
            break
    assert rows < behind.after["enriched"]
    assert behind.run("--select", "enriched") == 0
    assert behind.stored()["enriched"] == behind.after["enriched"]


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run(behind, interrupt):
    assert behind.run(accident=interrupt, at=BETWEEN_DELETE_AND_INSERT) == 130
    assert "Traceback" not in behind.output
    behind.check_recovery()


def test_a_full_disk(behind):
    assert behind.run(accident="full disk", at=BETWEEN_DELETE_AND_INSERT) == 1
    assert "File too large" in behind.output
    assert behind.stored() == behind.before
    behind.check_recovery()


def test_two_runs_at_once(behind):
    first = start(behind.project, "run", accident=signal.SIGSTOP, at=BETWEEN_DELETE_AND_INSERT)
    try:
        while not (behind.project / "faults.duckdb.smelt-lock").exists() and first.is_alive():
            time.sleep(0.01)
        second = Repo(behind.project, behind.project).smelt("run")
    finally:
        while first.is_alive():
            os.kill(first.pid, signal.SIGCONT)
            first.join(0.05)
    assert second.exit_code == 1
    assert "StateLocked" in second.stderr
    assert finish(first) == 0
    assert behind.stored() == behind.after


@pytest.mark.parametrize("damage", ["deleted", "garbled", "a file"])
def test_a_damaged_state_folder(behind, damage):
    state = behind.project / ".smelt"
    for path in state.rglob("*.json"):
        path.write_bytes(b"\xff{")
    if damage != "garbled":
        shutil.rmtree(state)
    if damage == "a file":
        state.write_text("")
    assert behind.run() == 0
    assert "KeyedFold" in behind.output
    assert behind.stored() == behind.after


def test_days_are_utc_days_whatever_the_machine_and_the_target_say(tmp_path):
    """New York's clocks went forward on 8 March 2026, so its day had 23 hours."""
    zoned = CONFIG.replace("}}", ", settings: {TimeZone: Europe/London}}}")
    days = f"""---\nrefresh: incremental\n{DAILY}\n---
        SELECT CAST(ts AS DATE) AS d, COUNT(*) AS n FROM smelt.sources.pulses GROUP BY 1"""
    source = {"models/sources/pulses.yml": SOURCES["pulses"].yaml}
    write_files(tmp_path, {"smelt.yml": zoned, "models/days.sql": days, **source})
    with duckdb.connect(tmp_path / "faults.duckdb") as db:
        db.execute("""CREATE TABLE sources_pulses AS SELECT i::INT AS id, 1 AS k, '' AS tag, 1 AS n,
            TIMESTAMPTZ '2026-03-07 00:00Z' + to_hours(i) AS ts FROM range(96) AS hours(i)""")
    for zone, first, end in ("America/New_York", 8, 10), ("Asia/Kolkata", 7, 9):
        window = [f"--start=2026-03-{first:02}", f"--end=2026-03-{end:02}"]
        command = [sys.executable, "-m", "smelt", "run", *window]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"TZ": zone}, check=True)
    with duckdb.connect(tmp_path / "faults.duckdb") as db:
        found = db.execute("SELECT day(d), n FROM days ORDER BY d").fetchall()
    assert found == [(7, 24), (8, 24), (9, 24)]
