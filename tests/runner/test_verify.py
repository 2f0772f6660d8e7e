import shlex

import pytest

from tests.runner.cafe import CLOCK, CREATE_SALES, DAILY, SALES, TOTALS, Cafe, days, labels, table


@pytest.fixture
def cafe(tmp_path):
    cafe = Cafe.open(tmp_path, daily=DAILY, totals=TOTALS)
    cafe.ok("run")
    return cafe


def test_folded_floats_are_no_drift_and_nothing_is_written(cafe):
    cafe.sell(5, 20)
    cafe.ok("run")
    cafe.sql("UPDATE totals SET takings = takings * (1 + 1e-13)")
    before = (cafe.project / "dev.duckdb").read_bytes()
    assert labels(cafe.ok("verify")) == {"daily": "ok", "totals": "ok"}
    assert (cafe.project / "dev.duckdb").read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "shown"),
    [
        ("DELETE FROM daily WHERE day = '2026-03-02'", "day=2026-03-02: 2 rows only in the SELECT"),
        (
            "INSERT INTO daily FROM daily WHERE day = '2026-03-04'",
            "day=2026-03-04: 2 rows only in the table",
        ),
        ("INSERT INTO daily VALUES (NULL, 'tea', 1)", "day=NULL: 1 row only in the table"),
        (
            "INSERT INTO daily VALUES ('2020-01-01', 'tea', 1)",
            "day=2020-01-01: 1 row only in the table",
        ),
        (
            "UPDATE daily SET takings = 'nan' WHERE takings = 0.2",
            "day=2026-03-01: 1 row only in the table, 1 row",
        ),
        ("UPDATE totals SET takings = takings + 0.001 WHERE drink = 'tea'", "drink=tea: 1 row"),
        ("UPDATE totals SET spread = NULL WHERE drink = 'tea'", "drink=tea: 1 row"),
    ],
)
def test_drift_is_located_and_the_printed_command_repairs_it(cafe, damage, shown):
    cafe.sql(damage)
    result = cafe.smelt("verify")
    assert result.exit_code == 1
    assert shown in result.stdout
    cafe.ok(*shlex.split(result.stdout.splitlines()[-1])[1:])
    cafe.ok("verify")


def test_a_window_or_a_selector_narrows_the_comparison(cafe):
    cafe.sql("DELETE FROM daily WHERE day = '2026-03-02'")
    cafe.ok("verify", *days(3, 5))
    cafe.ok("verify", "-s", "totals")
    daily, _ = cafe.smelt("verify", *days(2, 3), "--json").json()
    assert daily["repair"].startswith("smelt rebuild daily --start 2026-03-02 --end 2026-03-03")
    assert cafe.smelt("verify", "--start", "1", "--end", "2").exit_code == 2


def test_input_outside_the_windows_run_so_far_is_no_drift(tmp_path):
    cafe = Cafe.open(tmp_path, daily=DAILY, totals=TOTALS)
    cafe.ok("run", *days(1, 3))
    assert set(labels(cafe.ok("verify")).values()) == {"ok"}


def test_a_column_that_varies_is_left_out_and_named(tmp_path):
    settings = f"refresh: incremental\n{CLOCK}\ncolumns: {{at_: {{contract: plausible}}}}"
    cafe = Cafe.open(tmp_path, m=table("SELECT id, day, now() AS at_ FROM smelt.sales", settings))
    cafe.ok("run")
    assert "not compared: at_ (not deterministic)" in cafe.ok("verify").stdout


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (["SUM", "sum"], None),
        (["SUM", "2 * SUM"], "DefinitionChanged"),
        (["takings", "t"], "DefinitionChanged"),
    ],
)
def test_an_edit_is_not_called_drift(cafe, edit, code):
    cafe.write({"models/daily.sql": edit})
    result = cafe.smelt("verify")
    assert result.exit_code == bool(code)
    assert code in result.stderr if code else not result.stderr


def test_rows_that_outlive_their_source_are_no_drift(tmp_path):
    files = {"models/sales.yml": f"{SALES}retention: 30 days"}
    cafe = Cafe.open(tmp_path, files, stocked=False, daily=DAILY, totals=TOTALS)
    rows = "SELECT n, current_date - n::INT, 'tea', 1 FROM range(2, 40) t(n)"
    cafe.sql(f"{CREATE_SALES}; INSERT INTO sales {rows}")
    cafe.ok("run")
    cafe.sql("DELETE FROM sales WHERE id > 32")
    result = cafe.ok("verify")
    assert labels(result) == {"daily": "ok", "totals": "skipped"}
    assert "not compared: what sales no longer retains" in result.stdout
    cafe.sql("DELETE FROM daily WHERE day = current_date - 9")
    assert labels(cafe.smelt("verify"))["daily"] == "DRIFT"


@pytest.mark.parametrize("model", [DAILY, TOTALS], ids=["partition", "key"])
def test_input_that_a_contract_defers_is_no_drift(tmp_path, model):
    cafe = Cafe.open(tmp_path, m=model.replace("refresh", "contract: {deferral: 2 days}\nrefresh"))
    cafe.ok("run")
    cafe.sell(5, 6)
    assert labels(cafe.ok("run")) == {"m": "current"}
    assert labels(cafe.ok("verify")) == {"m": "ok"}


def test_frozen_partitions_and_retained_keys_are_no_drift(tmp_path):
    columns = "[{name: drink, type: VARCHAR}, {name: size, type: INTEGER}]"
    menu = f"columns: {columns}\nunique_key: drink\nmutation_profile: mutable_snapshot"
    frozen = table(
        "SELECT id, day, size FROM smelt.sales LEFT JOIN smelt.menu USING (drink)",
        f"refresh: incremental\n{CLOCK}\ncontract: {{frozen_horizon: 1 day}}",
    )
    kept = table(
        "SELECT drink, ANY_VALUE(size) AS size FROM smelt.menu GROUP BY drink",
        "refresh: incremental\nunique_key: drink\ncontract: {retain_departed: true}",
    )
    cafe = Cafe.open(tmp_path, {"models/menu.yml": menu}, frozen=frozen, kept=kept)
    cafe.sql("CREATE TABLE menu AS FROM (VALUES ('tea', 1), ('coffee', 2)) t(drink, size)")
    cafe.ok("run")
    cafe.sql("DELETE FROM menu WHERE drink = 'tea'")
    cafe.ok("run")
    assert labels(cafe.ok("verify")) == {"frozen": "ok", "kept": "ok"}
    cafe.sql("UPDATE frozen SET size = 9; UPDATE kept SET size = 9")
    assert set(labels(cafe.smelt("verify")).values()) == {"DRIFT"}


def test_a_missing_table_fails(cafe):
    cafe.sql("DROP TABLE totals")
    assert "error[NotBuilt]" in cafe.smelt("verify").stderr
