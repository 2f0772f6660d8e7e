"""Where a command looks for its project, and what a newcomer's slips are answered with."""

import os

import pytest
from click.testing import CliRunner

from smelt.cli import cli
from tests.support.repo import write_files

FILES = {
    "shop/smelt.yml": "name: shop\ntargets: {dev: {type: duckdb}, prod: {type: duckdb}}",
    "shop/models/marts/daily.sql": "SELECT 1 AS n",
    "shop/models/marts/$(date).sql": "SELECT 1 AS n",
}


@pytest.fixture
def within(tmp_path, monkeypatch):
    write_files(tmp_path, FILES)

    def run(folder, *argv, env=None):
        monkeypatch.chdir(tmp_path / folder)
        return CliRunner().invoke(cli, argv, prog_name="smelt", env=env, catch_exceptions=False)

    return run


def test_a_command_works_from_a_folder_inside_the_project(within):
    assert (
        '"model": "marts.daily"' in within("shop/models/marts", "table", "daily", "--json").stdout
    )


def test_workflows_are_added_to_the_project_around_the_working_directory(within, tmp_path):
    within("shop/models", "init", "--github")
    assert (tmp_path / "shop/.github/workflows/smelt.yml").exists()
    assert not (tmp_path / "shop/models/smelt.yml").exists()


def test_a_deleted_working_directory_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert "has been deleted" in CliRunner().invoke(cli, ["list"], catch_exceptions=False).stderr


def test_a_build_warns_of_tests_that_it_does_not_read(repo):
    repo.write({"models/m.sql": "SELECT 1 AS n", "models/schema.yml": "models:\n- name: m"})
    done = repo.smelt("build")
    assert (done.exit_code, "warning[IgnoredFile]" in done.stderr) == (0, True)


def test_a_folder_that_is_named_is_not_searched_from(within):
    assert "no smelt.yml in models" in within("shop", "list", "--project-dir", "models").stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_project_above_is_not_used(within, tmp_path):
    os.chown(tmp_path / "shop/smelt.yml", 54321, 54321)
    assert "ProjectNotFound" in within("shop/models", "list").stderr
    assert within("shop", "list").exit_code == 0


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({}, "there is one in shop"),
        ({"smelt.yaml": ""}, "rename smelt.yaml"),
        ({"dbt_project.yml": ""}, "does not read dbt projects"),
    ],
)
def test_a_missing_project_says_what_is_there_instead(within, tmp_path, files, says):
    write_files(tmp_path, files)
    done = within(".", "build")
    assert (done.exit_code, says in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("folder", "typed", "offered"),
    [
        ("shop", "smelt explain ma", ["marts.daily"]),
        ("shop/models", "smelt run -s +m", ["+marts.daily"]),
        (".", "smelt build --project-dir shop --target p", ["prod"]),
        (".", "smelt table m", []),
    ],
)
def test_a_shell_completes_names(within, folder, typed, offered):
    asked = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = within(folder, env=asked | {"_SMELT_COMPLETE": "bash_complete"})
    assert done.output.split() == [f"plain,{word}" for word in offered]


@pytest.mark.parametrize(
    ("argv", "says"),
    [
        (["run", "marts.daily"], "give each model its own --select"),
        (["list", "-s", "state:modified+"], "`smelt explain --diff` finds"),
    ],
)
def test_dbts_selections_are_answered_with_smelts(within, argv, says):
    done = within("shop", *argv)
    assert (done.exit_code, says in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM {{ ref('daily') }}",
        "{{ config(materialized='table') }}\nSELECT 1",
        "{% set n = 1 %}\nSELECT 1",
        "{# it's daily #}\nSELECT 1",
    ],
)
def test_jinja_is_named_as_the_cause(repo, sql):
    repo.write({"models/m.sql": sql})
    assert "models/m.sql:1: a model is plain SQL, with no Jinja" in repo.smelt("explain").stderr


def test_a_review_of_a_mistyped_tag_is_no_quiet_all_clear(repo):
    repo.write({"models/m.sql": "---\ntags: finance\n---\nSELECT 1 AS n"})
    assert repo.smelt("explain", "--diff", "-s", "tag:finance").stderr == ""
    assert "EmptySelection" in repo.smelt("explain", "--diff", "-s", "tag:finanse").stderr
