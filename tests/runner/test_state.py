"""Manifests, `--resume`, `status` and `history`."""

import shutil

import pytest

from tests.runner.cafe import CONFIG, DAILY, SALES, Cafe, days, failing, labels, table

MENDED = {"models/bad.sql": ["CAST", "TRY_CAST"]}


@pytest.fixture
def cafe(tmp_path):
    return Cafe.open(tmp_path, daily=DAILY)


@pytest.fixture
def failed(cafe):
    cafe.write({"models/bad.sql": failing("smelt.daily"), "models/last.sql": "FROM smelt.bad"})
    assert cafe.smelt("run", *days(1, 3)).exit_code == 1
    return cafe


def test_the_manifest_and_the_report_tell_what_happened(failed):
    manifest, report = failed.latest(), failed.latest("reports")
    daily, bad, last = manifest["models"].values()
    assert (manifest["version"], manifest["run_id"]) == (1, report["run_id"])
    assert manifest["completed_at"] > manifest["started_at"]
    assert (daily["outcome"], daily["row_count"]) == ("success", 4)
    assert daily["time_range"] == {"start": "2026-03-01", "end": "2026-03-03"}
    assert (last["outcome"], last["reason"]) == ("skipped", "bad failed")
    assert report["outcome_counts"] == {"success": 1, "failed": 1, "skipped": 1}
    assert report["failures"] == [{"model": "bad", "error": bad["error"], "retry_count": 0}]


def test_a_stateless_project_leaves_only_its_database(cafe):
    cafe.write({"smelt.yml": CONFIG + "state: {mode: stateless}\n"})
    cafe.ok("run")
    assert {path.name for path in cafe.project.iterdir()} == {"smelt.yml", "models", "dev.duckdb"}
    assert "stateless" in cafe.ok("history").stdout
    assert cafe.smelt("run", "--resume").exit_code == 2


@pytest.mark.parametrize("damage", ["lost", "garbled", "a file"])
def test_no_run_depends_on_the_state_folder(cafe, damage):
    cafe.ok("run")
    state = cafe.project / ".smelt"
    for path in state.rglob("*.json"):
        path.write_bytes(b"\xff[")
    if damage != "garbled":
        shutil.rmtree(state)
    if damage == "a file":
        state.touch()
    assert labels(cafe.ok("run")) == {"daily": "current"}
    assert ("UnreadableManifest" in cafe.ok("history").stderr) == (damage == "garbled")


def test_a_secret_reaches_no_output_or_record(cafe, monkeypatch):
    monkeypatch.setenv("CAFE_SECRET", "hunter2")
    cafe.write(
        {
            "smelt.yml": [
                "dev.duckdb",
                "dev.duckdb, settings: {http_proxy_password: '${CAFE_SECRET}'}",
            ]
        }
    )
    result = cafe.ok("run", "-v")
    records = "".join(path.read_text() for path in (cafe.project / ".smelt").rglob("*.json"))
    assert "hunter2" not in result.stdout + result.stderr + records


def test_resume_does_what_was_left_in_the_same_window(failed):
    assert labels(failed.smelt("run", "--resume"))["daily"] == "skipped"
    failed.write(MENDED)
    assert (
        "had the window 2026-03-01..2026-03-03"
        in failed.smelt("run", "--resume", *days(1, 2)).stderr
    )
    assert labels(failed.ok("run", "--resume")) == {"daily": "skipped", "bad": "ok", "last": "ok"}
    assert failed.latest()["window"] == "2026-03-01..2026-03-03"
    assert "no failed or interrupted run" in failed.smelt("run", "--resume").stderr


def test_resume_redoes_an_edited_model_and_its_readers(failed):
    failed.write({"models/n.sql": table("SELECT SUM(takings) AS n FROM smelt.daily")})
    failed.smelt("run", *days(1, 3))
    failed.write({**MENDED, "models/daily.sql": ["SUM(price)", "0 * SUM(price)"]})
    assert set(labels(failed.ok("run", "--resume")).values()) == {"ok"}
    assert failed.sql("FROM n") == [(0,)]


def test_resume_rebuilds_a_table_dropped_since(failed):
    failed.write(MENDED)
    failed.sql("DROP TABLE daily")
    assert set(labels(failed.ok("run", "--resume")).values()) == {"ok"}


def test_status_shows_coverage_and_gaps(cafe):
    assert "not built" in cafe.ok("status").stdout
    cafe.ok("run", *days(1, 2))
    cafe.ok("run", *days(3, 5))
    row = cafe.ok("status", "--until", "2026-03-07").stdout.splitlines()[1]
    assert row.replace("2026-03-", "").split("  ") == ["daily", "01..02, 03..05", "02..03, 05..07"]
    [shown] = cafe.ok(
        "status", "daily", "--since=2026-02-27", "--until=2026-03-02", "--json"
    ).json()
    assert shown["gaps"] == [{"start": "2026-02-27", "end": "2026-03-01"}]
    cafe.sql("DROP TABLE daily")
    assert "not built" in cafe.ok("status").stdout


def test_status_counts_in_integers_on_an_integer_axis(tmp_path):
    clock = "timeseries: {event_time_column: id, partition_column: id, granularity: day}"
    source = SALES.rpartition("timeseries")[0] + clock
    model = table("SELECT id, price FROM smelt.sales", f"refresh: incremental\n{clock}")
    cafe = Cafe.open(tmp_path, {"models/sales.yml": source}, m=model)
    for start, end in ("24", "68"):
        cafe.ok("run", "--start", start, "--end", end)
    assert cafe.ok("status").stdout.split()[3:] == ["m", "2..4,", "6..8", "4..6"]


def test_history_lists_the_newest_first(failed):
    failed.ok("run", "-s", "daily")
    _, newest, oldest = failed.ok("history").stdout.splitlines()
    assert "success" in newest
    assert "first failure: bad" in oldest
    assert len(failed.ok("history", "-l", "1").stdout.splitlines()) == 2
    assert "Could not convert" in failed.ok("history", "bad", "-l", "1").stdout
