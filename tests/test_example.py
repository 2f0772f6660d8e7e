"""The example project loads its data, and the demo's edit does what the demo says."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.support.reference import create_models, expected, read_sources, rows_of
from tests.support.repo import Repo

EXAMPLES = Path(__file__).parent.parent / "examples"
ALL_DAYS = ("2026-03-02", "2026-03-17")


@pytest.fixture
def bookshop(tmp_path):
    return Repo.create(tmp_path / "bookshop", EXAMPLES / "bookshop")


def load(repo, database, *windows):
    path = repo.root.with_name(database)
    for window in windows:
        script = repo.project / "scripts/load_exports.py"
        environment = os.environ | {"SMELT_DATABASE": str(path)}
        subprocess.run([sys.executable, script, *window], env=environment, check=True)
    return duckdb.connect(path)


def test_overlapping_loads_equal_one_load_and_honour_the_declarations(bookshop):
    at_once = load(bookshop, "once.duckdb", ALL_DAYS)
    in_parts = load(
        bookshop, "parts.duckdb", (ALL_DAYS[0], "2026-03-10"), ("2026-03-08", ALL_DAYS[1])
    )

    for source in read_sources(bookshop.project):
        assert rows_of(in_parts, source.table) == rows_of(at_once, source.table)
        assert set(rows_of(at_once, source.table, source.key).values()) == {1}
        loaded = at_once.execute(f"DESCRIBE {source.table}").fetchall()
        assert [row[:2] for row in loaded] == [(c.name, c.type) for c in source.columns]


def test_the_edit_inflates_revenue(bookshop):
    db = load(bookshop, "shop.duckdb", ALL_DAYS)

    def revenue():
        assert create_models(db, bookshop.project) == {}
        total = f"SELECT SUM(revenue) FROM {expected('marts.weekly_summary')}"
        return db.execute(total).fetchall()[0][0]

    before = revenue()
    bookshop.git("apply", str(EXAMPLES / "add-carrier.patch"))
    assert revenue() > before


def test_adding_every_model_raises_no_alarm(bookshop):
    bookshop.git("rm", "-r", "--quiet", "models/staging", "models/core", "models/marts", "tests")
    bookshop.commit()
    bookshop.git("restore", "--source=HEAD~", ".")

    result = bookshop.smelt("explain", "--diff", "--json", "--fail-on", "downgrade")

    assert (result.exit_code, result.stderr) == (0, "")
    assert len(result.json()["models"]) == 13
    assert not result.json().get("unanalysed")


def test_the_demo_names_the_join_and_the_totals_it_inflates_then_runs():
    demo = subprocess.run([sys.executable, EXAMPLES / "demo.py"], capture_output=True, text=True)

    assert demo.returncode == 0, demo.stderr
    edit, review = demo.stdout.split("$ smelt explain --diff")
    assert "+LEFT JOIN smelt.sources.raw.shipments" in edit
    assert "parcel_no" in review
    assert "witness: With these 3 rows, " in review
    for model in ("core.daily_revenue", "core.customer_value"):
        assert f"{model}  (downstream of core.sales)\n    [risk]" in review
    assert "DeleteInsert, 2026-03-16..2026-03-17" in review
    assert review.endswith("5 ok\n")
