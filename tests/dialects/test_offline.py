"""What needs no server. Whether translations give the right rows is for tests/conformance."""

import subprocess
import sys

import pytest

from smelt import engines

TARGETS = {
    "postgres": "{type: postgres, host: 127.0.0.1}",
    "trino": "{type: trino, host: 127.0.0.1, user: smelt, catalog: lake}",
    "duckdb": "{type: duckdb, database: shop.duckdb}",
}
FOLDED = """---\nrefresh: incremental\ngrain: key\n---
SELECT store_id,
    SUM(items) // 2 AS pairs
FROM smelt.sources.shop.orders GROUP BY ALL"""


def on(repo, engine, files=None):
    config = f"name: shop\ntargets:\n  dev: {TARGETS[engine]}\n  far: {{type: bigquery}}\n"
    repo.write({"smelt.yml": config, **(files or {})})


@pytest.mark.parametrize("engine", TARGETS)
def test_the_diff_names_what_the_target_cannot_run(repo, engine):
    on(repo, engine, {"models/m.sql": "SELECT email\nFROM smelt.sources.shop.customers"})
    repo.commit()
    repo.write({"models/m.sql": ["customers", "customers\nWHERE regexp_matches(email, 'a')"]})
    report = repo.smelt("explain", "--diff").stdout
    named = "UnsupportedOnTarget" in report and "REGEXP_MATCHES" in report and "m.sql:3" in report
    assert named == (engine != "duckdb"), report


def test_moving_to_trino_downgrades_a_fold(repo):
    on(repo, "postgres", {"models/m.sql": FOLDED})
    repo.commit()
    on(repo, "trino")
    assert "state_downgrade" in repo.smelt("explain", "--diff", "--json").stdout
    assert "PerGroupRecompute" in repo.smelt("explain", "m", "--target", "dev").stdout


@pytest.mark.parametrize(
    ("engine", "words"), [("postgres", "DIV("), ("trino", "WHEN MATCHED THEN DELETE")]
)
def test_the_shown_sql_is_the_targets(repo, engine, words):
    on(repo, engine, {"models/m.sql": FOLDED})
    shown = repo.smelt("explain", "m", "--show-sql").stdout
    assert words in shown and "{{window_start}}" in shown and "GROUP BY ALL" not in shown


def test_a_name_that_postgres_would_cut_is_refused(repo):
    on(repo, "postgres", {"models/m.sql": f"SELECT 1 AS {'é' * 32}"})
    assert "keeps only 63 bytes" in repo.smelt("run", "--dry-run", "--target", "dev").stderr


def test_a_missing_extra_names_the_install_command(repo, monkeypatch):
    on(repo, "trino", {"models/m.sql": "SELECT 1 AS one"})
    monkeypatch.setattr(engines, "find_spec", lambda _: None)
    assert "pip install '.[trino]'" in repo.smelt("run", "--target", "dev").stderr


def test_a_duckdb_run_loads_no_dialect(repo):
    on(repo, "duckdb", {"models/m.sql": "SELECT 1 AS one"})
    code = (
        "import sys; from smelt.cli import cli;"
        "cli(['run', '--target', 'dev'], standalone_mode=False);"
        "assert not {'smelt.dialects', 'psycopg', 'trino'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=repo.project, check=True)
