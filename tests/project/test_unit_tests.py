"""`smelt test`, on the shop's sources."""

from xml.etree import ElementTree

import pytest

MODELS = {
    "models/paid.sql": "SELECT * FROM smelt.sources.shop.orders WHERE total > 0",
    "models/daily.sql": """
        WITH kept (day, total, country) AS (
            SELECT order_date, total, country
            FROM smelt.paid LEFT JOIN smelt.sources.shop.customers USING (customer_id)
        ), unused AS MATERIALIZED (SELECT 1)
        SELECT day, COUNT(*) AS orders, SUM(total) AS total, AVG(total) AS mean,
            MAX(country) AS country
        FROM kept GROUP BY day""",
    "models/gaps.sql": """
        SELECT order_id, LAG(order_id) OVER (
            ORDER BY placed_at RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND CURRENT ROW) AS previous
        FROM smelt.sources.shop.orders""",
}
PAID = """PASSING paid AS (
    {order_date: '2026-05-02', total: 1}, {order_date: '2026-05-02', total: '0.50'},
    {order_date: '2026-05-02', total: 0.5}, {order_date: '2026-05-03', total: 4},
)"""
DAILY = f"(SELECT * FROM smelt.daily ORDER BY day) {PAID}"


@pytest.fixture
def run(repo):
    def run(declaration, *flags, frontmatter=""):
        repo.write({**MODELS, "tests/t.sql": f"{frontmatter}smelt.test t AS {declaration}"})
        return repo.smelt("test", *flags)

    return run


@pytest.mark.parametrize(
    "declaration",
    [
        DAILY + "EXPECT ({day: '2026-05-03', TOTAL: '4.0'}, {orders: 3, mean: 0.6666667})",
        DAILY + "EXPECT ({country: NULL}, {country: NULL, orders: 3})",
        "(SELECT SUM(kept.total) AS t FROM smelt.daily#kept) " + PAID + "EXPECT ({t: 6})",
        "(FROM smelt.daily) EXPECT ()",
        """(FROM smelt.daily) PASSING smelt.sources.shop.orders AS
           ({order_date: '2026-05-02', total: 2}, {order_date: '2026-05-02', total: -2})
           EXPECT ({orders: 1})""",
        """(FROM smelt.gaps) PASSING sources.shop.orders AS (
           {order_id: 1, placed_at: '2026-05-02 09:00'},
           {order_id: 2, placed_at: '2026-05-02 10:00'},
           {order_id: 3, placed_at: '2026-05-02 11:01'})
           EXPECT ({order_id: 1, previous: NULL}, {order_id: 2, previous: 1}, {previous: NULL})""",
        """(SELECT TIMESTAMPTZ '2026-05-02 10:00+02' AS z, [DATE '2026-05-02'] AS l,
           {a: 0.1::DOUBLE} AS s)
           EXPECT ({z: '2026-05-02 08:00', l: ['2026-05-02'], s: {a: 0.1}})""",
    ],
    ids=["some columns", "unmocked", "a CTE", "no rows", "a far mock", "a framed LAG", "types"],
)
def test_passes(declaration, run):
    result = run(declaration)
    assert (result.exit_code, result.stdout) == (0, "1 passed, 0 failed\n")


@pytest.mark.parametrize(
    ("declaration", "says"),
    [
        (DAILY + "EXPECT ({orders: 3.4}, {orders: 1})", "1 row(s) missing (-), 1 unexpected"),
        (DAILY + "EXPECT ({orders: '3.4'}, {orders: 1})", "1 row(s) missing"),
        (DAILY + "EXPECT ({mean: 0.66667}, {mean: 4})", "1 row(s) missing"),
        (DAILY + "EXPECT ({day: '2026-05-02 10:00'}, {orders: 1})", "1 row(s) missing"),
        (DAILY + "EXPECT ({orders: 3}, {orders: TRUE})", "1 row(s) missing"),
        (DAILY + "EXPECT ({orders: 3}, {orders: 1}, {orders: 1})", "0 unexpected"),
        (DAILY + "EXPECT ()", "2 unexpected"),
        (DAILY + "EXPECT ({order: 3})", '[UndeclaredColumn] tests/t.sql:4: no column "order"'),
        (DAILY, "[MalformedTest] tests/t.sql:4: expected EXPECT"),
        (
            "(FROM smelt.daily) PASSING paid AS ({total: 1}, {total: 1}) EXPECT ({orders: 2})",
            "paid.order_date",
        ),
        ("(FROM smelt.daily) PASSING paid AS ({totl: 1}) EXPECT ()", 'did you mean "total"'),
        ("(FROM smelt.daily) PASSING paid AS ({total: 'x'}) EXPECT ()", "cannot be loaded"),
        ("(FROM smelt.daily) PASSING gaps AS () EXPECT ()", "[UnknownTestInput]"),
        ("(FROM smelt.daily#kep) EXPECT ()", 'has no CTE "kep"; did you mean "kept"'),
        ("(FROM smelt.dayly) EXPECT ()", "[UndefinedModelRef]"),
        ("(FROM read_text('smelt.yml')) EXPECT ()", "disabled by configuration"),
    ],
)
def test_fails(declaration, says, run):
    result = run(declaration)
    assert result.exit_code == 1
    assert says in result.stdout


def test_a_failure_shows_the_rows(run):
    result = run(DAILY + "EXPECT ({day: '2026-05-02', total: 2}, {day: '2026-05-03', total: 5})")

    assert result.stdout.splitlines()[:6] == [
        "FAIL  tests.t  (tests/t.sql:1)",
        "  1 row(s) missing (-), 1 unexpected (+).",
        "     day         total",
        "     2026-05-02  2.00",
        "  -  2026-05-03  5",
        "  +  2026-05-03  4.00",
    ]


def test_order_counts_on_request(run):
    ordered = "---\ntest: {check_order: true}\n---\n"

    assert run(DAILY + "EXPECT ({orders: 3}, {orders: 1})", frontmatter=ordered).exit_code == 0
    reversed_ = run(DAILY + "EXPECT ({orders: 1}, {orders: 3})", frontmatter=ordered)
    assert "not in the expected (-) order" in reversed_.stdout


def test_reports_for_programs(run, tmp_path):
    report = tmp_path / "reports/junit.xml"
    failing = (
        "(SELECT '<a>\x01' AS s) EXPECT ({s: 'b'})\nsmelt.test u AS (SELECT 1 AS n) EXPECT ({n: 1})"
    )

    result = run(failing, "--json", "--junit", str(report))

    assert (result.exit_code, [r["status"] for r in result.json()["results"]]) == (
        0,
        ["fail", "pass"],
    )
    suite = ElementTree.parse(report).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "0")
    assert "<a>" in suite.find("testcase[@name='tests.t']/failure").text
    assert run(failing, "-s", "u", "--show-all").stdout.startswith("PASS  tests.u")


def test_other_commands_leave_tests_alone(run, repo):
    run("(FROM smelt.nothing) EXPECT")
    repo.write(dict.fromkeys(MODELS) | {"models/one.sql": "SELECT 1 AS n"})

    assert list(repo.smelt("explain", "--json").json()["models"]) == ["one"]
    assert [repo.smelt(command).exit_code for command in ("build", "check", "list")] == [0, 0, 2]
