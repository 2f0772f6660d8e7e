"""The small offline commands, and those that smelt does not have."""

import duckdb
import pytest
from click.testing import CliRunner

from smelt.cli import cli

GENERATOR = "---\ngenerates: models\n---\n[ModelDef {name: 'a', body: SELECT 1 AS n}]"


def test_table_and_type_show_columns(repo):
    repo.write(
        {"models/marts/m.sql": "SELECT customer_id, email FROM smelt.sources.shop.customers"}
    )

    assert repo.smelt("table", "marts.m").stdout.splitlines() == [
        "column       type     nullable",
        "customer_id  INTEGER  no",
        "email        VARCHAR  yes",
    ]
    scoped = repo.smelt("--scope", "marts", "table", "m", "--format", "json").json()
    assert scoped["columns"][1] == {"name": "email", "type": "VARCHAR", "nullable": True}
    name, read, result = repo.smelt("type").stdout.splitlines()
    assert (name, result) == ("marts.m:", "  -> {customer_id: INTEGER, email: VARCHAR?}")
    assert read.startswith("  sources.shop.customers: {customer_id: INTEGER, ")


def test_clean_spares_databases_state_and_what_links_lead_to(repo):
    kept = [".smelt/meta.json", "target/named.db", "target/other.db.wal", "exports/a.csv"]
    repo.write(dict.fromkeys([*kept, "target/compiled/m.sql", "target/log.txt"], ""))
    repo.write({"smelt.yml": ["shop.duckdb", "target/named.db"]})
    duckdb.connect(repo.project / "target/other.db").close()
    repo.write({"target/other.db.wal": ""})
    (repo.project / "target/linked").symlink_to("../exports")

    assert repo.smelt("clean").stdout == "Deleted 2 file(s) from target/.\n"
    assert all((repo.project / path).exists() for path in [*kept, "target/other.db"])
    assert not (repo.project / "target/compiled").exists()


def test_explain_names_the_generator(repo):
    repo.write({"models/g.gen.sql": GENERATOR})
    origin = {"type": "generated", "generator_file": "models/g.gen.sql", "generator_name": "a"}

    assert repo.smelt("explain", "--json").json()["models"]["g.a"]["origin"] == origin
    assert repo.smelt("explain", "g.a", "--json").json()["origin"] == origin


def test_list_reports_what_leads_nowhere_or_in_a_circle(repo):
    repo.write(
        {
            "models/a.sql": "-- smelt.gone\nSELECT smelt.config.var('x') FROM smelt.b",
            "models/b.sql": "SELECT smelt.functions.f()\nFROM smelt.a, smelt.sources.shop.order",
            "functions/f.sql": "smelt.define f() AS (smelt.functions.f() +\nsmelt.functions.g())",
        }
    )
    result = repo.smelt("list")

    assert result.exit_code == 2
    assert [line.partition(": ")[0] for line in result.stderr.splitlines()] == [
        "error[FunctionCallCycle] functions/f.sql:1",
        "error[UnknownSmeltFn] functions/f.sql:2",
        "error[CircularDependency] models/a.sql:2",
        "error[UndefinedModelRef] models/b.sql:2",
    ]


def test_list_gives_a_failed_generator_one_error(repo):
    load = "smelt.config.load_yaml('absent.yml', List<Text>)"
    repo.write({"models/g.gen.sql": f"---\ngenerates: models\n---\n{load}"})
    (error,) = repo.smelt("list").stderr.splitlines()
    assert error.startswith("error[GeneratorDataNotFound]")


def test_a_materialized_view_is_explained_and_not_run(repo):
    repo.write({"models/m.sql": "---\nrefresh: materialized_view\n---\nSELECT 1 AS n"})

    assert repo.smelt("explain", "--json").json()["models"]["m"]["refresh"] == "materialized_view"
    result = repo.smelt("run")
    assert result.exit_code == 1
    assert "materialized view" in result.stderr


@pytest.mark.parametrize(
    ("argv", "says"),
    [
        (["migrate", "m"], "`smelt migrate` is not supported; `smelt run` migrates"),
        (["run", "--since-upstream"], "--since-upstream is not supported; a bare `smelt run`"),
        (["run", "--sinse"], "No such option"),
        (["compile"], "`smelt run --dry-run` prints"),
        (["migrat"], "No such command"),
    ],
)
def test_what_is_missing_says_so(argv, says):
    result = CliRunner().invoke(cli, argv)
    assert (result.exit_code, says in result.stderr) == (2, True)


def test_a_harmless_flag_only_warns(repo):
    repo.write({"models/m.sql": "SELECT 1 AS n"})
    result = repo.smelt("run", "--show-results")
    assert (result.exit_code, "--show-results has no effect" in result.stderr) == (0, True)
