"""Options, errors and exit codes of `smelt explain`."""

import subprocess
import sys

import pytest

ORDERS = "SELECT order_id, total FROM smelt.sources.shop.orders\n"
FOLD = """---
refresh: incremental
grain: key
---
SELECT store_id, SUM(total) AS takings FROM smelt.sources.shop.orders GROUP BY 1
"""
LAKE = ["targets:", "targets:\n  lake: {type: trino, host: localhost, user: u, catalog: c}"]


def test_every_problem_is_reported_once_in_one_pass(repo):
    repo.write(
        {
            "models/a.sql": "SELECT totl FROM smelt.sources.shop.orders",
            "models/b.sql": "SELECT * FROM smelt.a",
            "models/c.sql": "---\nrefrsh: full\n---\nSELECT 1 AS one",
            "models/d.sql": "SELECT * FROM smelt.sources.shop.coupons",
            "models/e.sql": "SELECT * FROM smelt.sources.shop.coupons",
            "models/sources/shop/coupons.yml": ["unique_key", "uniqe_key"],
        }
    )

    result = repo.smelt("explain", "--json")

    assert (result.exit_code, result.stdout) == (2, "")
    assert [line.partition(": ")[0] for line in result.stderr.splitlines()] == [
        "error[UndeclaredColumn] models/a.sql:1",
        "error[MalformedFrontmatter] models/c.sql:2",
        "error[MalformedSource] models/sources/shop/coupons.yml:5",
    ]


def test_a_model_is_stopped_only_by_problems_at_or_above_it(repo):
    below = "SELECT * FROM smelt.bad"
    repo.write({"models/bad.sql": "SELEC", "models/below.sql": below, "models/good.sql": ORDERS})

    assert repo.smelt("explain", "good").exit_code == 0
    assert repo.smelt("explain", "--select", "good").exit_code == 0
    result = repo.smelt("explain", "below")
    assert result.exit_code == 2
    assert "models/bad.sql:1" in result.stderr


def test_a_selection_keeps_the_order_through_models_left_out(repo):
    middle, last = "SELECT * FROM smelt.m.z", "SELECT * FROM smelt.m.middle"
    repo.write({"models/m/z.sql": ORDERS, "models/m/middle.sql": middle, "models/m/a.sql": last})

    report = repo.smelt("explain", "--json", "--scope", "m", "-s", "a", "-s", "z").json()

    assert report["execution_order"] == ["m.z", "m.a"]
    assert report["models"]["m.a"]["dependencies"] == ["m.middle"]


def test_the_target_decides_what_the_engine_can_do(repo):
    repo.write({"smelt.yml": LAKE, "models/m.sql": FOLD})

    default = repo.smelt("explain", "m", "--json")
    lake = repo.smelt("explain", "m", "--json", "--target", "lake")

    assert default.json()["cells"][0]["technique"] == "KeyedFold"
    assert lake.json()["cells"][0]["state_downgrade"]["original"] == "KeyedFold"
    assert lake.stderr.startswith("warning[MaintenanceStateDowngraded]")


def test_what_cannot_be_analysed_says_so(repo):
    repo.write({"models/m.sql": "SELECT * FROM read_csv('elsewhere.csv')"})

    assert repo.smelt("explain", "--json").json()["models"]["m"]["unanalysed"]
    assert repo.smelt("explain", "m", "--json").json()["unanalysed"]
    assert "not fully analysed" in repo.smelt("explain", "m").stdout


def test_a_period_of_the_wrong_kind_is_unresolved(repo):
    clock = "timeseries: {event_time_column: d, partition_column: d, granularity: day}"
    query = "SELECT order_date AS d FROM smelt.sources.shop.orders"
    repo.write({"models/m.sql": f"---\nrefresh: incremental\n{clock}\n---\n{query}"})

    report = repo.smelt("explain", "--json", "--period", "1..5").json()

    bound = report["models"]["m"]["incremental"]["source_bounds"]["shop.orders"]
    assert "scan_unresolved" in bound
    assert "scan_start" not in bound


def test_project_text_cannot_drive_the_terminal(repo):
    described = ["description: One", 'description: "\\e[31m"\n#']
    repo.write({"models/sources/shop/orders.yml": described})

    assert r"description: \x1b[31m" in repo.smelt("explain", "sources.shop.orders").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mm", "UnknownName"),
        ("--select nothing", "UnknownName"),
        ("--target prod", "UnknownTarget"),
        ("--period soon", "InvalidWindow"),
        ("sources.shop.orders --period 1..2", "--period applies to models"),
        ("--markdown", "needs --diff"),
        ("--fail-on any", "needs --diff"),
        ("m --diff", "cannot be used with --diff"),
        ("--diff --period 1..2", "cannot be used with --diff"),
        ("--diff --json --markdown", "cannot be used with --json"),
        ("--diff no-such-ref", "PropertyDiffBaselineUnavailable"),
    ],
)
def test_bad_arguments_exit_2(arguments, message, repo):
    repo.write({"models/m.sql": ORDERS})

    result = repo.smelt("explain", *arguments.split())

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["explain", "--help"]])
def test_help_loads_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "smelt", *arguments]

    done = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"sqlglot", "duckdb", "pydantic", "pygit2", "jinja2", "yaml"}
