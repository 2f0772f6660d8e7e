"""What `explain --show-sql` prints is what a run executes."""

import pytest

from smelt.engines import duckdb as engine
from tests.runner.scenario import Scenario

CLOCK = (
    "timeseries: {event_time_column: order_date, partition_column: order_date, granularity: day}"
)
ORDERS = "smelt.sources.shop.orders"
CUSTOMERS = "LEFT JOIN smelt.sources.shop.customers USING (customer_id)"
WEEK = "PARTITION BY store_id ORDER BY order_date RANGE INTERVAL 7 DAY PRECEDING"
MODELS = {
    "DeleteInsert": (CLOCK, f"SELECT order_date, SUM(total) OVER ({WEEK}) AS w FROM smelt.v"),
    "KeyedFold": ("grain: key", f"SELECT store_id, AVG(total) AS mean FROM {ORDERS} GROUP BY 1"),
    "PerGroupRecompute": ("grain: key", "SELECT store_id, MEDIAN(total) m FROM smelt.v GROUP BY 1"),
    "ColumnScopedMerge": (CLOCK, f"SELECT order_id, order_date, email FROM smelt.v {CUSTOMERS}"),
}


def project(repo, technique):
    settings, sql = MODELS[technique]
    scenario = Scenario(repo)
    model = f"---\nrefresh: incremental\n{settings}\n---\n{sql}\n"
    scenario.start({"v.sql": f"SELECT * FROM {ORDERS} WHERE items > 1", "m.sql": model})
    return scenario


@pytest.fixture
def executed(monkeypatch):
    statements, rows = [], engine._Session.rows

    def recording(session, sql):
        statements.append(sql)
        return rows(session, sql)

    monkeypatch.setattr(engine._Session, "rows", recording)
    return statements


@pytest.mark.parametrize("technique", MODELS)
def test_a_run_executes_the_statements_shown(repo, executed, technique):
    scenario = project(repo, technique)
    scenario.play({"load": [0, 2], "run": ""})
    if technique == "ColumnScopedMerge":
        change = {"sql": "UPDATE customers SET email = 'new'", "run": ""}
    else:
        change = {"load": 3, "run": "--start {3} --end {4}"}
    executed.clear()
    scenario.play(change | {"strategy": {"m": technique}})

    report = scenario.smelt("explain m --show-sql --json --period {3}..{4}").json()
    cell = next(cell for cell in report["cells"] if cell["technique"] == technique)
    transaction = executed[executed.index("BEGIN") + 1 : executed.index("COMMIT")]
    assert transaction[:-1] == [statement["sql"] for statement in cell["statements"]]
    assert "_smelt_ledger" in transaction[-1]


def test_with_no_period_placeholders_stand_for_the_window(repo):
    shown = project(repo, "DeleteInsert").smelt("explain m --show-sql").stdout
    assert "\"order_date\" >= DATE '{{window_start}}' - INTERVAL '7 days'" in shown
    assert [line.strip() for line in shown.splitlines()].count("BEGIN;") == 2


def test_every_technique_has_a_verdict(repo):
    scenario = project(repo, "KeyedFold")
    previews = scenario.smelt("explain m --json").json()["cells"][0]["technique_previews"]
    assert {
        p["technique"]: (p["admissibility"]["verdict"], bool(p["statements"])) for p in previews
    } == {
        "KeyedFold": ("admitted", True),
        "DeleteInsert": ("interchangeable_alternative", True),
        "ColumnScopedMerge": ("not_applicable", False),
        "InPlaceUpdate": ("not_applicable", False),
        "PerGroupRecompute": ("not_applicable", False),
    }
    shown = scenario.smelt("explain m --show-sql --technique in_place_update").stdout
    assert "InPlaceUpdate preview: NotApplicable (it only fills a new column" in shown


@pytest.mark.parametrize(
    "arguments",
    [
        "--show-sql",
        "m --technique keyed_fold",
        "--diff --show-sql",
        "sources.shop.orders --show-sql",
        "m --show-sql --period 1..2",
    ],
)
def test_misuse_is_exit_2(repo, arguments):
    assert project(repo, "KeyedFold").smelt(f"explain {arguments}").exit_code == 2
