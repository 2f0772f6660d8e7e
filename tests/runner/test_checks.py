import pytest

from tests.runner.cafe import CLOCK, DAILY, Cafe, labels, table

BY_DRINK = "SELECT drink, COUNT(*) AS n FROM smelt.sales GROUP BY drink"
LATEST = "FROM smelt.sales QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY day) = 1"
BROKEN_PROMISES = (
    "INSERT INTO sales VALUES (2, '2026-03-01', NULL, 1), (NULL, '2026-03-01', NULL, 1)"
)


def with_test(sql, column, test, materialization="table"):
    columns = f"columns:\n  {column}:\n    tests:\n      - {test}"
    return f"---\nmaterialization: {materialization}\n{columns}\n---\n{sql}"


def check(name, sql, severity="error"):
    return {f"tests/{name}.sql": f"---\nseverity: {severity}\n---\nsmelt.check {name} AS ({sql})"}


@pytest.mark.parametrize(
    ("sql", "column", "test", "verdict"),
    [
        (BY_DRINK, "drink", "unique", "PROVEN"),
        (BY_DRINK, "n", "not_null", "PROVEN"),
        (BY_DRINK, "drink", "not_null", "FAIL"),
        ("SELECT id FROM smelt.latest", "id", "unique", "PROVEN"),
        ("FROM smelt.sales WHERE id > 0", "ID", "not_null", "PROVEN"),
        # Declared of the source, and false.
        ("FROM smelt.sales", "id", "unique", "FAIL"),
        ("FROM smelt.sales", "id", "not_null", "FAIL"),
        ("SELECT l.id FROM smelt.latest l JOIN smelt.sales s USING (id)", "id", "unique", "FAIL"),
        # Declared of the source, and true.
        ("FROM smelt.sales", "day", "not_null", "PASS"),
        ("FROM smelt.sales WHERE drink IS NULL", "drink", "unique", "PASS"),
        ("FROM smelt.sales", "drink", "accepted_values: [tea, coffee]", "PASS"),
        ("FROM smelt.sales", "drink", 'accepted_values: [tea, "it\'s"]', "FAIL"),
        ("FROM smelt.sales", "id", "relationships: {to: latest, field: id}", "PASS"),
        (
            "SELECT id + 1 AS id FROM smelt.sales",
            "id",
            "relationships: {to: sales, field: id}",
            "FAIL",
        ),
        (
            "SELECT id, 2 AS boss FROM smelt.sales",
            "boss",
            "relationships: {to: m, field: id}",
            "PASS",
        ),
    ],
)
def test_a_column_test_is_proven_only_by_the_sql(tmp_path, sql, column, test, verdict):
    cafe = Cafe.open(tmp_path, latest=LATEST, m=with_test(sql, column, test))
    cafe.sql(BROKEN_PROMISES)
    cafe.ok("run")
    result = cafe.smelt("check", "-v")
    assert list(labels(result).values()) == [verdict]
    assert result.exit_code == (verdict == "FAIL")
    assert ("SELECT" in result.stdout) == (verdict != "PROVEN")


@pytest.mark.parametrize("materialization", ["view", "ephemeral"])
def test_models_with_no_table_can_be_tested(tmp_path, materialization):
    cafe = Cafe.open(tmp_path, m=with_test("FROM smelt.sales", "drink", "unique", materialization))
    result = cafe.smelt("build")
    assert "2 violations" in result.stdout
    assert "drink=coffee, copies=4" in result.stdout
    assert "error[CheckFailed] models/m.sql:6" in result.stderr


def test_a_proof_says_nothing_of_a_table_that_older_sql_built(tmp_path):
    cafe = Cafe.open(tmp_path, m=with_test("SELECT drink FROM smelt.sales", "drink", "unique"))
    cafe.ok("run")
    cafe.write({"models/m.sql": ["SELECT", "SELECT DISTINCT"]})
    assert labels(cafe.smelt("check")) == {"m.drink.unique": "FAIL"}
    assert labels(cafe.ok("build"))["m.drink.unique"] == "PROVEN"


def test_a_key_of_each_write_is_not_a_key_of_the_table(tmp_path):
    settings = f"refresh: incremental\n{CLOCK}\nsafety_overrides: {{allow_window_functions: true}}"
    sql = "FROM smelt.sales QUALIFY ROW_NUMBER() OVER (PARTITION BY drink ORDER BY id) = 1"
    cafe = Cafe.open(tmp_path, m=table(sql, f"{settings}\ncolumns: {{drink: {{tests: [unique]}}}}"))
    assert labels(cafe.ok("build"))["m.drink.unique"] == "PASS"


def test_severity_decides_the_exit_code_and_names_select(tmp_path):
    cheap = "SELECT id, [price] AS prices FROM smelt.sales WHERE price < 0.4"
    cafe = Cafe.open(tmp_path, check("hard", cheap) | check("soft", cheap, "warn"))
    assert labels(cafe.ok("check", "-s", "sof")) == {"tests.soft": "WARN"}
    result = cafe.smelt("check", "--json")
    hard = result.json()[0]
    assert (result.exit_code, hard["status"], hard["violations"]) == (1, "fail", 2)
    assert hard["sample"] == [{"id": "2", "prices": "[0.2]"}, {"id": "3", "prices": "[0.3]"}]


def test_a_check_may_call_a_function(tmp_path):
    files = {"functions/dear.sql": "smelt.define dear(price) AS (price > 100)"}
    files |= check("dear", "FROM smelt.sales WHERE smelt.functions.dear(price)")
    assert labels(Cafe.open(tmp_path, files).ok("check")) == {"tests.dear": "PASS"}


def test_an_unbuilt_model_fails_even_a_proven_test(tmp_path):
    cafe = Cafe.open(tmp_path, m=with_test(BY_DRINK, "drink", "unique"))
    result = cafe.smelt("check")
    assert result.exit_code == 1
    assert "CheckTargetNotBuilt" in result.stderr


def test_a_test_of_an_unknown_parent_stops_a_build_before_it_writes(tmp_path):
    cafe = Cafe.open(
        tmp_path, m=with_test(BY_DRINK, "drink", "relationships: {to: sale, field: drink}")
    )
    assert 'did you mean "sales"' in cafe.smelt("build").stderr
    cafe.write({"models/m.sql": ["sale, field: drink", "sales, field: drinks"]})
    assert 'did you mean "drink"' in cafe.smelt("build").stderr
    assert cafe.tables() == set()


@pytest.mark.parametrize(("severity", "reader"), [("error", "skipped"), ("warn", "ok")])
def test_in_a_build_a_failed_check_holds_back_readers(tmp_path, severity, reader):
    models = {"daily": DAILY, "reader": table("FROM smelt.daily"), "other": "SELECT 1 AS a"}
    cafe = Cafe.open(tmp_path, check("none", "FROM smelt.daily", severity), **models)
    found = labels(cafe.smelt("build"))
    assert list(found) == ["other", "daily", "tests.none", "reader"]
    assert (found["other"], found["reader"]) == ("ok", reader)


def test_checks_across_two_branches_close_no_cycle(tmp_path):
    one = table("SELECT 1 AS n")
    models = {"a": one, "b": table("FROM smelt.a"), "c": one, "d": table("FROM smelt.c")}
    checks = check("x", "FROM smelt.a EXCEPT FROM smelt.d")
    checks |= check("y", "FROM smelt.c EXCEPT FROM smelt.b")
    cafe = Cafe.open(tmp_path, checks, **models)
    assert labels(cafe.ok("build", "-s", "a")) == {"a": "ok", "tests.x": "skipped"}
    assert list(labels(cafe.ok("build"))) == ["a", "c", "b", "tests.y", "d", "tests.x"]
