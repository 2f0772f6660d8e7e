"""Workflows and action.yml against their linters. Run by `make check-workflows`."""

import shutil
import subprocess
import sys

from click.testing import CliRunner

from smelt.cli import cli
from smelt.github.starter import VENDORED
from tests.github.composite import ROOT

ACTIONLINT = ROOT / "build/tools/conda/bin/actionlint"


def test_this_projects_workflows():
    subprocess.run([ACTIONLINT], cwd=ROOT, check=True)


def test_the_workflow_that_init_writes(repo):
    assert CliRunner().invoke(cli, ["init", "--github", str(repo.root)]).exit_code == 0
    (repo.root / VENDORED).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", repo.root / VENDORED)  # So that its inputs are checked too.
    subprocess.run([ACTIONLINT], cwd=repo.root, check=True)


def test_the_action():
    schema = ["--builtin-schema", "vendor.github-actions"]
    subprocess.run(
        [sys.executable, "-m", "check_jsonschema", *schema, ROOT / "action.yml"], check=True
    )
