"""Trouble that may pass. A real server's is in tests/conformance/check_accidents.py."""

import pytest

from smelt.diagnostics import Diagnostic
from smelt.engines import EngineError
from smelt.engines import duckdb as engine
from smelt.runner import retries
from tests.runner.cafe import DAILY, TOTALS, Cafe, failing, labels, table


@pytest.fixture
def cafe(tmp_path, monkeypatch):
    monkeypatch.setattr(retries, "PAUSES", (0, 0))
    return Cafe.open(tmp_path, totals=TOTALS, top=table("FROM smelt.totals"), daily=DAILY)


def lose_answers(monkeypatch, to, times):
    """The statement takes effect, and the connection is then lost."""
    rows, left = engine._Session.rows, list(range(times))

    def losing(session, sql):
        answer = rows(session, sql)
        if sql.startswith(to) and left:
            left.pop()
            raise EngineError(Diagnostic("ConnectionLost", "the server went away"))
        return answer

    monkeypatch.setattr(engine._Session, "rows", losing)


@pytest.mark.parametrize("statement", ["MERGE", "COMMIT"])
def test_a_retried_fold_counts_its_rows_once_and_its_readers_follow(cafe, monkeypatch, statement):
    cafe.ok("run")
    cafe.sell(5, 6)
    lose_answers(monkeypatch, statement, 1)
    assert labels(cafe.ok("run", "-s", "totals+"))["top"] == "ok"
    assert [entry["retry_count"] for entry in cafe.latest()["models"].values()] == [1, 0]
    assert cafe.sql("SELECT SUM(takings) FROM top") == [(pytest.approx(6.5),)]


def test_the_third_attempt_is_the_last_and_other_failures_get_one(cafe, monkeypatch):
    cafe.ok("run")
    cafe.sell(5, 6)
    cafe.write({"models/bad.sql": failing()})
    lose_answers(monkeypatch, "MERGE", 9)
    result = cafe.smelt("run")
    assert result.exit_code == 1
    retried = {one["model"]: one["retry_count"] for one in cafe.latest("reports")["failures"]}
    assert retried == {"bad": 0, "totals": 2}
    assert [result.stdout.count(f" {name} ") for name in ("bad", "daily")] == [1, 1]
