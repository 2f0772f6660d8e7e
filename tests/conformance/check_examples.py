"""The example projects. Their loaders write DuckDB files, so the rows are copied from there."""

import os
import sys
from pathlib import Path

import duckdb
import pytest

from tests.histories.oracle import comparable
from tests.support.reference import read_sources
from tests.support.repo import Repo

EXAMPLES = Path(__file__).parents[2] / "examples"
DAYS = {
    "bookshop": ["2026-03-02", "2026-03-10", "2026-03-17"],
    "web_analytics": ["2026-04-01", "2026-04-04", "2026-04-06"],
}
READS_ITSELF = "marts.daily_traffic"


@pytest.mark.parametrize("example", DAYS)
def test_it_builds_as_on_duckdb_and_verifies(warehouse, example, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    repo, file = Repo.create(tmp_path / example, EXAMPLES / example), f"{example}.duckdb"
    repo.write({"smelt.yml": ["targets:", f"targets:\n  server: {warehouse.target}"]})
    sources = read_sources(repo.project)
    for source in sources:
        where = f"name: {{dev: {source.table}, server: {warehouse.schema}.{_copy_of(source)}}}"
        repo.write(
            {f"models/{source.name.replace('.', '/')}.yml": [f"name: {source.table}", where]}
        )
        warehouse.create(_copy_of(source), _columns(source))
    left_out = ["--exclude", READS_ITSELF] * (
        (warehouse.name, example) == ("trino", "web_analytics")
    )

    for start, end in zip(DAYS[example], DAYS[example][1:], strict=False):
        window = ["--start", start, "--end", end]
        assert repo.smelt("build", "--target", "dev", *window).exit_code == 0
        with duckdb.connect(repo.project / file) as db:
            for source in sources:
                warehouse.sql(f"DELETE FROM {_copy_of(source)}")
                rows = db.execute(f"FROM {source.table}").fetchall()
                warehouse.insert(_copy_of(source), _columns(source), rows)
        built = repo.smelt(
            "build", "--target", "server", "--skip-external-steps", *window, *left_out
        )
        assert built.exit_code == 0, built.stdout + built.stderr

    verified = repo.smelt("verify", "--target", "server", *left_out)
    assert verified.exit_code == 0, verified.stdout + verified.stderr
    built = [name for name, (_, mark) in warehouse.relations().items() if mark]
    assert len(built) > 6
    with duckdb.connect(repo.project / file) as db:
        for name in built:
            wanted = comparable(db.execute(f"FROM {name}").fetchall())
            assert wanted and comparable(warehouse.read(name)[1]) == wanted, name


def _copy_of(source):
    return source.table.replace(".", "_")


def _columns(source):
    return {column.name: column.type for column in source.columns}
