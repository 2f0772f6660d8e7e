"""The action with its cache warm. `check_packaging.py` runs it cold."""

import sys
from pathlib import Path

import pytest

from tests.github.actions import FAN_OUT, UNSTABLE, Actions
from tests.github.composite import ACTION, run_action

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the action is for Linux and macOS")


def run_warm(job, inputs):
    Path(job.env["RUNNER_TEMP"], "smelt-venv").symlink_to(sys.prefix)
    return run_action(job, inputs, {"steps.cache.outputs.cache-hit": "true"})


def test_with_no_inputs_it_comments_and_passes(actions, github):
    done, outputs = run_warm(actions.pull_request(FAN_OUT), {})
    assert done.exit_code == 0, done.log
    assert outputs == done.outputs
    assert "Rows may duplicate" in github.comment


def test_inputs_arrive_as_typed(tmp_path, github):
    folder = '-a "b" $(touch ran) *'
    job = Actions.create(tmp_path, github, folder).pull_request(FAN_OUT | UNSTABLE)
    inputs = {"project-dir": folder, "fail-on": "risk", "select": "big_sales\n stamps"}
    done, _ = run_warm(job, inputs)
    assert (done.exit_code, set(done.models)) == (1, {"big_sales", "stamps"})
    assert job.clone.git("status", "--porcelain") == ""


def test_a_run_builds_and_reports_in_the_summary(actions, github):
    job = actions.pull_request({"models/one.sql": "SELECT 1 AS a"})
    done, _ = run_warm(job, {"command": "run", "select": "one", "target": "dev"})
    assert done.exit_code == 0, done.log
    assert "| ok | `one` | view |" in done.summary


@pytest.mark.parametrize(
    ("inputs", "exit_code", "message"),
    [
        ({"command": "build"}, 1, "SourceTableMissing"),
        ({"command": "run", "start": "$(touch ran)", "end": "2"}, 2, "InvalidWindow"),
        ({"command": "init"}, 2, "command must be"),
    ],
)
def test_a_run_that_cannot_start_fails_the_job(actions, github, inputs, exit_code, message):
    job = actions.pull_request(FAN_OUT)
    done, _ = run_warm(job, inputs)
    assert done.exit_code == exit_code
    assert message in (done.log if inputs["command"] == "init" else done.summary)
    assert not (job.clone.root / "ran").exists()


def test_no_expression_is_pasted_into_a_script():
    scripts = [step["run"] for step in ACTION["runs"]["steps"] if "run" in step]
    assert scripts
    assert not any("${{" in script for script in scripts)
