"""Kills, overlapping runs, lost connections, and rows that arrive in the middle of a run."""

import re
import signal
import threading
import time
from contextlib import contextmanager

import pytest

from smelt import engines
from smelt.runner.deployment import Deployment
from tests.conformance.mirror import Mirrored
from tests.conformance.servers import PASSWORD
from tests.histories import processes
from tests.runner.scenario import dated

CLOCK = (
    "timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}"
)
DAILY = f"""---\nrefresh: incremental\n{CLOCK}\n---
SELECT order_date, store_id, SUM(total) AS revenue FROM smelt.sources.shop.orders GROUP BY ALL"""
TOTALS = """---\nrefresh: incremental\ngrain: key\n---
SELECT store_id, SUM(revenue) AS revenue FROM smelt.daily GROUP BY 1"""
FOLDED = """---\nrefresh: incremental\ngrain: key\n---
SELECT store_id, COUNT(*) AS n FROM smelt.sources.shop.orders GROUP BY 1"""
COUNTRIES = "---\nmaterialization: table\n---\nSELECT country FROM smelt.sources.shop.customers"
ONE_ORDER = (
    "INSERT INTO sources_shop_orders (order_id, store_id, placed_at, order_date) "
    "VALUES (900, 1, TIMESTAMP '{9} 00:00:00', DATE '{9}')"
)


def started(repo, warehouse, files):
    played = Mirrored(repo, warehouse)
    played.start(files)
    played.play({"load": [0, 1], "run": ""})
    return played


@contextmanager
def meanwhile(monkeypatch, pattern, action):
    """Do something just before smelt first sends a statement that matches."""
    connect, done = engines.connect, []

    def trace(statement):
        if not done and re.match(pattern, statement, re.DOTALL):
            done.append(True)
            action()

    with monkeypatch.context() as patched:
        patched.setattr(engines, "connect", lambda *a, **o: connect(*a, **o | {"trace": trace}))
        yield
    assert done


def outlive_the_dead(warehouse):
    """A killed run's claim on Trino lapses after a minute, which this spares the test."""
    for name in filter(lambda name: name.startswith("_smelt_run_"), warehouse.relations()):
        warehouse.sql(f"CREATE OR REPLACE VIEW {name} AS SELECT 0 seen")


def test_a_killed_run_is_resumed(repo, warehouse):
    played = started(repo, warehouse, {"daily.sql": DAILY, "totals.sql": TOTALS})
    first_words = {"postgres": ["DELETE", "INSERT", "UPDATE", "COMMIT"], "trino": ["MERGE"]}
    for day, words in enumerate(first_words[warehouse.name], 2):
        played.load([day, day + 1])
        played.push()
        before = played.stored()
        process = processes.start(repo.project, "run", accident=signal.SIGKILL, at=words)
        assert processes.finish(process) == -signal.SIGKILL
        played.push()
        assert played.stored() == before
        outlive_the_dead(warehouse)
        time.sleep(0.2)
        played.play({"run": "--resume"})


def test_a_write_whose_record_is_lost_still_reaches_its_readers(repo, trino, monkeypatch):
    """The rows that it wrote are then gone from the source, so no survey can point to them."""
    mutable = {"sources/shop/orders.yml": ["append_only", "mutable_snapshot"]}
    played = started(repo, trino, {"daily.sql": DAILY, "totals.sql": TOTALS, **mutable})
    played.load(2)

    def crash():
        raise OSError("the power failed")

    with meanwhile(monkeypatch, r'INSERT INTO \S+_ledger.*"pending":\[\]', crash):
        assert played.smelt("run").exit_code
    assert played.sql("SELECT COUNT(DISTINCT order_date) FROM daily") == [(3,)]
    played.play({"run": "-s totals", "apart": ["daily", "totals"]})
    assert played.sql("FROM daily SELECT SUM(revenue)") == played.sql(
        "FROM totals SELECT SUM(revenue)"
    )
    played.play({"sql": "DELETE FROM orders WHERE order_date = '{2}'", "run": ""})


def test_a_partition_that_arrives_during_a_repair_is_counted_once(repo, warehouse, monkeypatch):
    played = started(repo, warehouse, {"m.sql": FOLDED})
    played.load(1)
    with meanwhile(monkeypatch, "CREATE TEMP|MERGE", lambda: warehouse.sql(dated(ONE_ORDER))):
        assert played.smelt("run").exit_code == 0
    assert repo.smelt("run").exit_code == 0
    assert warehouse.sql("SELECT SUM(n) FROM m") == [(37,)]


def test_a_change_that_is_undone_during_a_run_leaves_no_trace(repo, warehouse, monkeypatch):
    played = started(repo, warehouse, {"m.sql": COUNTRIES})
    played.sql("UPDATE customers SET country = 'moved'")
    adding = "INSERT INTO sources_shop_customers (customer_id, country) VALUES (99, 'brief')"
    with meanwhile(monkeypatch, "CREATE (OR REPLACE )?TABLE", lambda: warehouse.sql(adding)):
        assert played.smelt("run").exit_code == 0
    warehouse.sql("DELETE FROM sources_shop_customers WHERE customer_id = 99")
    played.play({"run": ""})


def test_a_second_run_is_turned_away(repo, warehouse):
    played = Mirrored(repo, warehouse)
    played.start({"m.sql": COUNTRIES})
    with Deployment(repo.project, None).locked():
        played.play({"run": "", "fails": "StateLocked"})
    played.play({"run": ""})


def test_unrelated_models_record_their_writes_side_by_side(repo, warehouse):
    played = started(repo, warehouse, {f"m{n}.sql": DAILY for n in range(4)})
    played.play({"load": 2, "run": "--jobs 4"})
    played.play({"run": "", "strategy": {f"m{n}": "up to date" for n in range(4)}})


def test_an_interrupt_cancels_the_running_query(repo, warehouse):
    played = started(repo, warehouse, {"m.sql": FOLDED})
    endless = "SELECT MAX(a.order_id + b.order_id + c.order_id + d.order_id + e.order_id + "
    endless += "f.order_id + g.order_id + h.order_id) FROM "
    endless += ", ".join(f"{warehouse.schema}.sources_shop_orders AS {t}" for t in "abcdefgh")
    running = {
        "postgres": "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND {}",
        "trino": "SELECT 1 FROM system.runtime.queries WHERE state = 'RUNNING' AND {}",
    }[warehouse.name].format(f"query LIKE 'SELECT MAX(%{warehouse.schema}%'")

    def interrupt_once_running():
        while not warehouse.sql(running):
            time.sleep(0.05)
        engine.interrupt()

    with Deployment(played.repo.project, None).connect(read_only=True) as engine:
        watcher = threading.Thread(target=interrupt_once_running, daemon=True)
        watcher.start()
        with pytest.raises(engines.EngineError):
            engine.session().rows(endless)
        watcher.join()
    assert not warehouse.sql(running)


@pytest.mark.parametrize(
    ("statement", "whose", "says"),
    [
        ('SELECT .*"surveyed"', "query NOT LIKE '%advisory%'", ""),
        ("MERGE", "state LIKE '%transaction'", "after ConnectionLost"),
        ("MERGE", "query LIKE '%advisory_xact_lock(%'", "after LockLost"),
    ],
)
def test_a_run_outlasts_a_lost_connection(repo, postgres, monkeypatch, statement, whose, says):
    played = started(repo, postgres, {"m.sql": FOLDED})
    own = f"application_name = 'smelt {postgres.schema}' AND {whose}"
    cut = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {own}"
    with meanwhile(monkeypatch, statement, lambda: postgres.sql(cut)):
        played.play({"load": 2, "run": "", "says": says})
    played.play({"run": "", "strategy": {"m": "up to date"}})


def test_a_write_that_loses_a_race_is_tried_again(repo, postgres, monkeypatch):
    """A model over a mutable source writes in a snapshot, which a later update conflicts with."""
    played = started(repo, postgres, {"m.sql": COUNTRIES})
    touch = f"UPDATE {postgres.schema}._smelt_ledger SET format = format"
    with meanwhile(monkeypatch, "UPDATE .*_ledger", lambda: postgres.sql(touch)):
        changing = "UPDATE customers SET country = 'new'"
        played.play({"sql": changing, "run": "", "says": "after TransactionConflict"})


def test_a_wrong_password_is_not_shown(repo, postgres, monkeypatch):
    played = started(repo, postgres, {"m.sql": FOLDED})
    monkeypatch.setenv("SMELT_TEST_PASSWORD", "not-the-word")
    refused = played.smelt("run")
    assert "error[CannotConnect]" in refused.stderr
    kept = "".join(path.read_text() for path in (repo.project / ".smelt").rglob("*.json"))
    assert kept and not re.search(
        f"not-the-word|{PASSWORD}", refused.stdout + refused.stderr + kept
    )
