import pytest

from tests.support.repo import Repo, write_files

FILES = {
    "smelt.yml": "name: x",
    "models/sources/rides.yml": "columns: [{name: a, type: INT}]",
    "models/load.yml": "external_step: {produces: [smelt.sources.rides], command: [x]}",
    "models/marts/daily.sql": "---\nmaterialization: table\n---\nFROM smelt.sources.rides",
    "models/other.sql": "SELECT 1",
    "seeds/s.csv": "a\n1\n",
    "tests/c.sql": "smelt.check c AS (SELECT 1)",
}


@pytest.fixture
def project(tmp_path):
    write_files(tmp_path, FILES)
    return Repo(tmp_path, tmp_path)


def test_text(project):
    assert project.smelt("list").stdout.splitlines() == [
        "smelt.load           step    smelt.sources.rides",
        "smelt.marts.daily    model   table",
        "smelt.other          model   view",
        "smelt.seeds.s        seed    table",
        "smelt.sources.rides  source",
        "smelt.tests.c        check",
    ]


def test_selectors_narrow_only_models_and_steps(project):
    assert project.smelt("list", "--format", "json", "-s", "+marts.daily").json() == [
        {"address": "smelt.load", "kind": "step", "produces": ["smelt.sources.rides"]},
        {"address": "smelt.marts.daily", "kind": "model", "materialization": "table"},
        {"address": "smelt.seeds.s", "kind": "seed", "materialization": "table"},
        {"address": "smelt.sources.rides", "kind": "source"},
        {"address": "smelt.tests.c", "kind": "check"},
    ]


def test_the_working_directory_is_the_default_scope(project, monkeypatch):
    monkeypatch.chdir(project.root / "models/marts")
    assert "smelt.marts.daily" in project.smelt("list", "-s", "daily").stdout
    assert project.smelt("list", "-s", "daily", "--scope", "").exit_code == 2


def test_every_problem_is_reported_in_one_pass(project):
    project.write({"models/other.sql": "---\nownr: me\n---\nSELECT 1", "seeds/s.csv": "a,a\n"})
    result = project.smelt("list")
    assert (result.exit_code, result.stdout) == (2, "")
    assert [line.partition(": ")[0] for line in result.stderr.splitlines()] == [
        "error[MalformedFrontmatter] models/other.sql:2",
        "error[MalformedSeed] seeds/s.csv:1",
    ]


def test_a_warning_does_not_fail_or_spoil_the_json(project):
    project.write({"smelt.yml": "name: x\npython: python3"})
    result = project.smelt("list", "--format", "json")
    assert (result.exit_code, len(result.json())) == (0, 6)
    assert result.stderr.startswith("warning[IgnoredKey] smelt.yml:2")


def test_no_project(tmp_path):
    result = Repo(tmp_path, tmp_path / "absent").smelt("list")
    assert result.exit_code == 2
    assert "smelt init" in result.stderr
