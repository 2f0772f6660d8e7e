"""The benchmark's flavours are one project, and its planted regressions are found."""

import json
from datetime import timedelta

import duckdb
import pytest

from benchmarks import flavours, shapes
from benchmarks.dag import generate
from benchmarks.review import is_named
from tests.support.reference import create_models, expected, rows_of
from tests.support.repo import Repo

DAG = generate(23, seed=1)


@pytest.fixture
def project(tmp_path):
    flavours.write(tmp_path / "project", flavours.smelt_project(DAG))
    return tmp_path / "project"


def test_a_seed_fixes_the_project_and_its_size():
    assert generate(23, seed=1) == DAG != generate(23, seed=2)
    assert len(DAG.models) == 23


def test_bare_duckdb_after_an_update_equals_the_smelt_project(project):
    first, last, end = (flavours.FIRST_DAY + timedelta(n) for n in (0, 15, 16))
    scripts = flavours.duckdb_scripts(DAG, last, end)
    db = duckdb.connect()

    db.execute(flavours.load_sql(DAG, first, last, rows_a_day=40) + scripts["build.sql"])
    db.execute(flavours.load_sql(DAG, last, end, rows_a_day=40) + scripts["update.sql"])

    assert create_models(db, project) == {}
    for model in DAG.models:
        stored = rows_of(db, flavours.relation(model.name))
        assert stored
        assert stored == rows_of(db, expected(model.name)), model.name


@pytest.mark.parametrize("edit", DAG.regressions)
def test_smelt_names_the_planted_regression(edit, project, tmp_path):
    repo = Repo.create(tmp_path / "repo", project)
    regression = DAG.regressions[edit]
    repo.write(flavours.smelt_model(regression.edited))

    assert is_named(regression, repo.smelt("explain", "--diff", "--json").stdout)


@pytest.mark.parametrize("shape", shapes.CASES)
def test_each_shape_is_analysed_whole(shape, tmp_path):
    dag, edit = shapes.CASES[shape](30)
    flavours.write(tmp_path / "project", flavours.smelt_project(dag))
    repo = Repo.create(tmp_path / "repo", tmp_path / "project")
    repo.write(edit)

    report = json.loads(repo.smelt("explain", "--diff", "--json").stdout)

    assert report["models"]
    assert report["unanalysed"] == []
