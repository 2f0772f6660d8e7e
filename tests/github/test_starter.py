import json
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner

from smelt.cli import cli
from smelt.github import starter
from tests.support.repo import Repo


def init(*args):
    return CliRunner().invoke(cli, ["init", "--github", *map(str, args)], catch_exceptions=False)


def smelt_step(workflow):
    return yaml.safe_load(workflow.read_text(encoding="utf-8"))["jobs"]["review"]["steps"][-1]


def installed_from(monkeypatch, **origin):
    record = SimpleNamespace(read_text=lambda _: json.dumps(origin))
    monkeypatch.setattr(starter, "distribution", lambda _: record)


def test_a_new_project_gets_a_workflow_and_is_told_how_to_add_the_action(tmp_path, monkeypatch):
    installed_from(monkeypatch, url="file:///src/smelt")
    done = init(tmp_path / "new")
    assert (tmp_path / "new/smelt.yml").exists()
    step = smelt_step(tmp_path / "new/.github/workflows/smelt.yml")
    assert step == {"uses": "./.github/actions/smelt", "with": {"project-dir": "."}}
    assert "git subtree add" in done.stdout


def test_an_existing_project_in_a_subfolder_gets_only_the_workflows(tmp_path):
    repo = Repo.create(tmp_path, subfolder="data: größe/#1")
    done = init(repo.project, "--action", "acme/smelt@v1")
    workflow = ".github/workflows/smelt-data-größe-1.yml"
    assert repo.git("ls-files", "--others", "-z") == f"{workflow[:-4]}.nightly.yml\0{workflow}\0"
    step = smelt_step(repo.root / workflow)
    assert step == {"uses": "acme/smelt@v1", "with": {"project-dir": "data: größe/#1"}}
    assert "git subtree" not in done.stdout


@pytest.mark.parametrize(
    "url", ["https://github.com/acme/smelt.git", "ssh://git@github.com/acme/smelt"]
)
def test_an_install_from_github_names_its_own_commit(repo, monkeypatch, url):
    installed_from(monkeypatch, url=url, vcs_info={"commit_id": "c0ffee"})
    init(repo.root)
    assert smelt_step(repo.root / ".github/workflows/smelt.yml")["uses"] == "acme/smelt@c0ffee"


@pytest.mark.parametrize(
    ("database", "pattern"),
    [("data/w.db", "etl/data/w.db*"), ("${FILE}", "etl/**/*.duckdb*")],
)
def test_the_nightly_build_keeps_its_database_but_not_in_public(tmp_path, database, pattern):
    repo = Repo.create(tmp_path, subfolder="etl")
    repo.write(
        {"smelt.yml": f"name: x\ntargets: {{dev: {{type: duckdb, database: '{database}'}}}}"}
    )
    init(repo.project)
    nightly = yaml.safe_load((repo.root / ".github/workflows/smelt-etl.nightly.yml").read_text())
    _, restore, build, save = nightly["jobs"]["build"]["steps"]
    assert nightly["concurrency"]["cancel-in-progress"] is False
    assert (build["with"]["command"], build["with"]["project-dir"]) == ("build", "etl")
    assert restore["with"]["path"] == save["with"]["path"] == pattern
    assert restore["with"]["key"].startswith(restore["with"]["restore-keys"])
    assert restore["if"] == "github.event.repository.private"


def test_a_workflow_is_never_overwritten(tmp_path):
    workflow = tmp_path / ".github/workflows/smelt.yml"
    workflow.parent.mkdir(parents=True)
    workflow.write_text("mine")
    assert init(tmp_path).exit_code == 2
    assert workflow.read_text() == "mine"
    assert not (tmp_path / "smelt.yml").exists()


def test_a_malformed_action_is_refused(repo):
    done = init(repo.root, "--action", "acme/smelt")
    assert done.exit_code == 2
    assert "OWNER/REPO@REF" in done.stderr
