"""External steps, as real processes."""

import json
import shutil
import signal
import sys
from datetime import UTC, datetime

import pytest

from tests.runner.cafe import CREATE_SALES, DAILY, SALES, Cafe, days, failing, labels, table

LOADER = f"""\
import json, os, sys, duckdb
with open("calls", "a") as calls:
    print(json.dumps(sys.argv[1:]), file=calls)
with duckdb.connect(os.environ["SMELT_DATABASE"]) as db:
    db.execute({CREATE_SALES!r})
    row = [os.getpid(), sys.argv[1], os.environ["SMELT_TARGET"]]
    db.execute("INSERT INTO sales VALUES (?, ?, ?, 1)", row)
"""
WINDOWED = [sys.executable, "load.py", "{run_date}", "{run_end}"]
WAITING = """\
import os, time
open("started", "w").close()
while not os.path.exists("go"):
    time.sleep(0.01)
"""


def shop(folder, command=WINDOWED, loader=LOADER, stocked=False, **models):
    step = {"external_step": {"produces": ["smelt.sales"], "command": command}}
    files = {"models/load.yml": json.dumps(step), "load.py": loader}
    models = {"daily": DAILY, "alone": table("SELECT 1 AS a"), **models}
    return Cafe.open(folder, files, stocked, **models)


def calls(cafe):
    path = cafe.project / "calls"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_a_step_runs_first_with_the_window_and_is_recorded(tmp_path):
    cafe = shop(tmp_path, [*WINDOWED, "{{x}} $HOME; *"])
    cafe.ok("run", *days(1, 2))
    assert calls(cafe) == [["2026-03-01", "2026-03-02", "{x} $HOME; *"]]
    assert cafe.sql("SELECT drink FROM daily") == [("dev",)]
    for record in (cafe.latest(), cafe.latest("reports")):
        step = record["external_steps"]["load"]
        assert (step["command"][2:], step["produces"]) == (calls(cafe)[0], ["smelt.sales"])
        assert step["outcome"] == "success"
        assert step["duration_ms"] > 0


def test_a_window_of_hours_gives_the_days_around_it(tmp_path):
    cafe = shop(tmp_path)
    cafe.ok("run", "-s", "load", "--start", "2026-03-01T09:00", "--end", "2026-03-01T10:00")
    assert calls(cafe) == [["2026-03-01", "2026-03-02"]]


def test_a_bare_run_loads_from_the_end_of_coverage_to_today_and_then_no_more(tmp_path):
    cafe = shop(tmp_path, stocked=True)
    cafe.ok("run", "--skip-external-steps")
    cafe.ok("run")
    today = cafe.latest()["started_at"][:10]
    assert calls(cafe) == [["2026-03-05", today]]
    if datetime.now(UTC).date().isoformat() == today:
        assert labels(cafe.ok("run"))["load"] == "skipped"


@pytest.mark.parametrize(
    ("command", "daily", "resumed"),
    [
        (WINDOWED, DAILY, "2026-03-09"),
        (WINDOWED, table("FROM smelt.sales"), "2026-03-09"),
        (WINDOWED, DAILY.replace("SUM(price)", "SUM(drink::INTEGER)"), "2026-03-09"),
        (WINDOWED[:-1], DAILY, "2026-03-06"),
    ],
    ids=["days with no rows", "no incremental reader", "a failed reader", "a step for one day"],
)
def test_a_bare_run_asks_for_no_day_twice(tmp_path, command, daily, resumed):
    cafe = shop(tmp_path, command, daily=daily)
    cafe.smelt("run", *days(5, 9))
    shutil.rmtree(tmp_path / ".smelt")
    cafe.smelt("run")
    assert [call[0] for call in calls(cafe)] == ["2026-03-05", resumed]


def test_a_json_log_has_nothing_else_in_it(tmp_path):
    cafe = shop(tmp_path, loader=f"print('loading')\n{LOADER}", bad=failing())
    with cafe.start("--log-format", "json", "run", *days(1, 2)) as process:
        output, rest = process.communicate()
    started, *parts, error, ended = map(json.loads, output.splitlines())
    assert (process.returncode, rest) == (1, "loading\n")
    assert (started["event"], started["window"]) == ("started", "2026-03-01..2026-03-02")
    outcomes = {part["name"]: part["outcome"] for part in parts}
    assert outcomes == {"load": "success", "alone": "success", "bad": "failed", "daily": "success"}
    assert (error["code"], error["location"]["file"]) == ("EngineError", "models/bad.sql")
    assert (ended["succeeded"], ended["run_id"]) == (False, started["run_id"])
    refused = cafe.smelt("run", "-s", "nothing", "--log-format", "json").stdout
    assert [json.loads(line)["event"] for line in refused.splitlines()] == ["error", "ended"]


@pytest.mark.parametrize(
    ("flags", "invoked"),
    [
        (["-s", "count"], True),
        (["-s", "load"], True),
        (["-s", "alone"], False),
        (["-e", "load"], False),
        (["--skip-external-steps"], False),
    ],
)
def test_a_step_runs_if_the_selection_reaches_it(tmp_path, flags, invoked):
    cafe = shop(tmp_path, stocked=True, count=table("SELECT COUNT(*) AS n FROM smelt.daily"))
    cafe.ok("run", "--skip-external-steps")
    cafe.ok("run", *days(5, 6), *flags)
    assert bool(calls(cafe)) == invoked


@pytest.mark.parametrize(
    ("loader", "message"),
    [
        (
            "raise SystemExit(7)",
            "ExternalStepFailed] models/load.yml:1: the step load exited with code 7",
        ),
        ("pass", "succeeded, but dev.duckdb has no table main.sales"),
        (
            "import duckdb; duckdb.connect('dev.duckdb').execute('CREATE TABLE sales (id BIGINT)')",
            'no column "day"',
        ),
    ],
)
def test_a_failed_step_leaves_its_readers_unbuilt_and_the_rest_built(tmp_path, loader, message):
    cafe = shop(tmp_path, loader=loader)
    result = cafe.smelt("run", *days(1, 2))
    assert (result.exit_code, cafe.tables()) == (1, {"alone"})
    assert labels(result) == {"load": "FAILED", "alone": "ok", "daily": "skipped"}
    assert message in result.stderr
    assert cafe.latest("reports")["external_steps"]["load"]["outcome"] == "failed"


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        (WINDOWED, [], "has no window"),
        (WINDOWED, ["--dry-run", *days(1, 2)], "dry run"),
        (["no-such-loader"], days(1, 2), "not on PATH"),
        (["./load.py"], days(1, 2), "not an executable file"),
    ],
)
def test_a_step_that_cannot_be_invoked_refuses_the_run(tmp_path, command, flags, message):
    cafe = shop(tmp_path, command, stocked=True)
    result = cafe.smelt("run", *flags)
    assert (result.exit_code, cafe.tables(), calls(cafe)) == (1, set(), [])
    assert "ExternalStepNotInvocable" in result.stderr
    assert message in result.stderr


def test_a_missing_source_that_no_step_produces_is_named_before_any_step(tmp_path):
    cafe = shop(tmp_path, other="FROM smelt.returns")
    cafe.write({"models/returns.yml": SALES})
    assert "SourceTableMissing" in cafe.smelt("run", *days(1, 2)).stderr
    assert calls(cafe) == []


def test_resuming_does_not_load_twice(tmp_path):
    cafe = shop(tmp_path, bad=table("SELECT CAST(drink AS INTEGER) AS n FROM smelt.sales"))
    assert cafe.smelt("run", *days(1, 2)).exit_code == 1
    cafe.write({"models/bad.sql": ["CAST", "TRY_CAST"]})
    assert labels(cafe.ok("run", "--resume"))["bad"] == "ok"
    assert len(calls(cafe)) == 1


@pytest.mark.parametrize("state", ["", "state: {mode: stateless}\n"])
def test_a_second_run_is_turned_away_while_a_step_runs_but_not_by_a_dead_one(tmp_path, state):
    cafe = shop(tmp_path, loader=WAITING, stocked=True)
    cafe.write({"smelt.yml": ["name: cafe\n", f"name: cafe\n{state}"]})
    with cafe.start("run", *days(1, 2)) as first:
        cafe.await_file("started", first)
        second = cafe.smelt("run", "--skip-external-steps")
        first.kill()
        cafe.write({"go": ""})
    assert second.exit_code == 1
    assert f"locked by another run (PID {first.pid})" in second.stderr
    cafe.ok("run", "--skip-external-steps")
    assert not list(tmp_path.glob("*lock"))


def test_stopping_the_run_stops_its_step(tmp_path):
    cafe = shop(tmp_path, loader=WAITING)
    with cafe.start("run", *days(1, 2)) as process:
        cafe.await_file("started", process)
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=20)  # The step shares the pipes, so this waits for it too.
    assert (process.returncode, cafe.tables()) == (130, set())
    assert "unfinished" in cafe.ok("history").stdout
