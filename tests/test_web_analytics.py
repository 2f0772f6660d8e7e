"""The second example passes its own tests, and is right after each day's events."""

import os
import sys
from itertools import pairwise
from pathlib import Path

import duckdb
import pytest

from tests.support.repo import Repo

EXAMPLE = Path(__file__).parent.parent / "examples/web_analytics"
DAYS = [f"2026-04-{day:02}" for day in range(1, 10)]
INCREMENTAL_MODELS = 7
# Without smelt, and without LAG: a moment starts a session if no other is just before it.
SESSION_STARTS = """
    SELECT DISTINCT visitor_id, happened_at FROM raw.events AS e WHERE NOT EXISTS (
        FROM raw.events AS b WHERE b.visitor_id = e.visitor_id AND b.happened_at < e.happened_at
        AND b.happened_at >= e.happened_at - INTERVAL 30 MINUTE)
    ORDER BY ALL"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return Repo.create(tmp_path / "site", EXAMPLE)


def test_it_builds_day_by_day_and_verifies(site):
    for start, end in pairwise(DAYS):
        built = site.smelt("build", "--start", start, "--end", end)
        assert (built.exit_code, built.stderr) == (0, "")
        verified = site.smelt("verify")
        assert verified.stdout.endswith(f"\n{INCREMENTAL_MODELS} ok\n"), verified.stdout

    with duckdb.connect(site.project / "web_analytics.duckdb") as db:
        late = "COUNT_IF(received_at::DATE > event_date)"
        counts = f"SELECT COUNT(*), COUNT(DISTINCT event_id), {late} FROM raw.events"
        ((deliveries, events, late_ones),) = db.execute(counts).fetchall()
        assert deliveries > events and late_ones
        assert db.execute("SELECT COUNT(*) FROM core_events").fetchall() == [(events,)]
        sessions = db.execute("SELECT visitor_id, started_at FROM core_sessions ORDER BY ALL")
        assert sessions.fetchall() == db.execute(SESSION_STARTS).fetchall()


def test_its_unit_tests_pass_and_notice_an_edited_variable(site):
    assert site.smelt("test").stdout == "5 passed, 0 failed\n"

    site.write({"smelt.yml": ["30 minutes", "3 days"]})

    assert site.smelt("test").stdout.endswith("4 passed, 1 failed\n")
    assert site.smelt("explain", "--diff", "--json").json()["models"][0]["model"] == "core.sessions"


def test_an_edited_function_rebuilds_its_callers(site):
    window = "--start", DAYS[0], "--end", DAYS[3]
    site.smelt("build", *window)
    site.write({"functions/urls.sql": ["lower(", "upper("], "sites.yml": ["false", "true"]})

    assert site.smelt("build", *window).exit_code == 0

    assert site.smelt("verify").stdout.endswith(f"\n{INCREMENTAL_MODELS + 1} ok\n")
    with duckdb.connect(site.project / "web_analytics.duckdb") as db:
        assert ("/PRICING",) in db.execute("SELECT page FROM marts_pages_shop").fetchall()
