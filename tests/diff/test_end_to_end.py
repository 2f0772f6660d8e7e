"""`smelt explain --diff` on a real repository: layouts, exit codes, and what it leaves behind."""

import shutil

import pytest

SPEND = """---
refresh: incremental
grain: key
timeseries: {event_time_column: day, partition_column: day, granularity: day}
---
SELECT t.user_id, t.day, SUM(t.amount) AS total_amount
FROM smelt.sources.raw.transactions AS t
GROUP BY t.user_id, t.day
"""
PROJECT = {
    "models/sources/raw/transactions.yml": """
columns:
  - {name: user_id, type: INTEGER, nullable: false}
  - {name: day, type: DATE, nullable: false}
  - {name: amount, type: INTEGER}
timeseries: {event_time_column: day, partition_column: day, granularity: day}
mutation_profile: append_only
""",
    "models/sources/raw/users.yml": """
columns: [{name: user_id, type: INTEGER, nullable: false}]
unique_key: [user_id]
""",
    "models/user_daily_spend.sql": SPEND,
    "models/user_spend_running_total.sql": """---
refresh: incremental
grain: key
---
SELECT user_id, SUM(total_amount) AS running_total FROM smelt.user_daily_spend GROUP BY user_id
""",
}
COSTLIER = ["GROUP BY", "JOIN smelt.sources.raw.users AS u ON u.user_id = t.user_id\nGROUP BY"]
EDITS = {
    "none": ["SELECT", "-- Spend by day.\nSELECT"],
    "info": ["AS total_amount", "AS total_amount, COUNT(*) AS n"],
    "cost": COSTLIER,
    "risk": ["t.amount", "t.amont"],
}


@pytest.fixture
def baseline(repo):
    repo.write(PROJECT)
    return repo.commit()


@pytest.mark.parametrize("layout", [[], ["--json"], ["--markdown"]], ids=["text", "json", "md"])
def test_a_dimension_joined_into_a_fold(layout, repo, baseline, snapshot):
    repo.write({"models/user_daily_spend.sql": COSTLIER})

    result = repo.smelt("explain", "--diff", *layout)

    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.replace(baseline, "<commit>").replace(baseline[:8], "<short>") == snapshot


@pytest.mark.parametrize(
    ("edit", "tripped"),
    [
        ("none", []),
        ("info", ["any"]),
        ("cost", ["downgrade", "any"]),
        ("risk", ["risk", "downgrade", "any"]),
    ],
)
def test_exit_codes(edit, tripped, repo, baseline):
    repo.write({"models/user_daily_spend.sql": EDITS[edit]})

    assert repo.smelt("explain", "--diff").exit_code == 0
    for level in ("risk", "downgrade", "any"):
        assert repo.smelt("explain", "--diff", "--fail-on", level).exit_code == (level in tripped)


def test_a_running_total_by_window_loses_its_route_too(repo):
    running = """---
refresh: incremental
timeseries: {event_time_column: day, partition_column: day, granularity: day}
---
SELECT user_id, day, SUM(total_amount) OVER (PARTITION BY user_id ORDER BY day) AS x
FROM smelt.user_daily_spend
"""
    repo.write(PROJECT | {"models/running.sql": running})
    repo.commit()
    repo.write({"models/user_daily_spend.sql": COSTLIER})

    (entry,) = repo.smelt("explain", "--diff", "--json", "-s", "running").json()["models"]

    story = entry["stories"][0]
    assert (story["severity"], story["lead"]) == ("cost", "Maintenance route lost")


def test_a_selection_narrows_the_report_and_the_gate_but_keeps_the_cause(repo, baseline):
    repo.write({"models/user_daily_spend.sql": COSTLIER, "models/new.sql": "SELECT 1 AS one"})

    report = repo.smelt("explain", "--diff", "--json", "-s", "user_spend_running_total").json()

    assert [entry["cause"]["of"] for entry in report["models"]] == [["user_daily_spend"]]
    assert repo.smelt("explain", "--diff", "--fail-on", "downgrade", "-s", "new").exit_code == 0


def test_no_repository_is_exit_2(repo):
    shutil.rmtree(repo.root / ".git")

    result = repo.smelt("explain", "--diff")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "PropertyDiffBaselineUnavailable" in result.stderr


def test_an_unreadable_smelt_yml_is_exit_2(repo):
    repo.write({"smelt.yml": "name: ["})

    result = repo.smelt("explain", "--diff")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "smelt.yml" in result.stderr


def test_nothing_is_ever_written(repo, baseline):
    def contents():
        paths = repo.root.rglob("*")
        return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}

    repo.write({"models/user_daily_spend.sql": COSTLIER})
    before = contents()

    for arguments in (["--diff"], ["--diff", "HEAD", "--markdown"], [], ["user_daily_spend"]):
        assert repo.smelt("explain", *arguments).exit_code == 0

    assert contents() == before
