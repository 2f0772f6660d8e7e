"""The action and the image, installed from nothing. Run by `make check-packaging`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.github.actions import FAN_OUT
from tests.github.composite import ROOT, run_action

PYTHON_DIR = Path(sys.base_prefix, "bin")


@pytest.fixture
def context(tmp_path):
    """What .dockerignore lets through. The action needs no more than that."""
    folder = tmp_path / "context"
    folder.mkdir()
    for name in re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        copy(ROOT / name, folder / name)
    return folder


def copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def test_the_action_installs_itself_and_runs_none_of_the_pull_request(actions, github, context):
    trap = "raise SystemExit('ran code from the pull request')\n"
    job = actions.pull_request(FAN_OUT | dict.fromkeys(["venv.py", "pip.py", "smelt.py"], trap))
    python = {"steps.python.outputs.python-path": str(PYTHON_DIR / "python3")}
    done, outputs = run_action(job, {"fail-on": "risk"}, python, action_path=context)
    assert (done.exit_code, outputs["risks"]) == (1, "2"), done.log
    assert "Rows may duplicate" in github.comment


def test_the_dockerfiles_commands_make_a_working_smelt(actions, context, tmp_path):
    env, user, command = follow_dockerfile(context, opt=tmp_path / "opt")
    assert int(user.partition(":")[0]) != 0
    assert subprocess.run(command, env=env, capture_output=True).returncode == 0

    job = actions.pull_request(FAN_OUT, depth=0)
    shutil.rmtree(tmp_path / "opt/source")  # The last stage does not have it.
    diff = [tmp_path / "opt/smelt/bin/smelt", "explain", "--diff", "--markdown"]
    bare = {"PATH": "", "HOME": "/nonexistent"}  # The image has no git, and its user no home.

    def review(**variables):
        return subprocess.run(
            diff, cwd=job.clone.root, env=bare | variables, capture_output=True, text=True
        )

    drivers = "import psycopg, trino"
    subprocess.run([diff[0].with_name("python"), "-I", "-c", drivers], env=bare, check=True)
    page = [diff[0], "ui", "--diff", "--output", tmp_path / "page.html"]
    subprocess.run(page, cwd=job.clone.root, env=bare, check=True)

    if os.geteuid() == 0:  # Only root can give a checkout away. The workflow runs the real image.
        subprocess.run(["chown", "-R", "54321", job.clone.root], check=True)
        assert "not owned" in review().stderr
    assert "Rows may duplicate" in review(XDG_CONFIG_HOME=env["XDG_CONFIG_HOME"]).stdout


def follow_dockerfile(context, opt):
    """Carry out each instruction with /opt moved. Return the variables, user and command."""
    env = os.environ | {"PATH": f"{PYTHON_DIR}{os.pathsep}{os.environ['PATH']}"}
    text = (ROOT / "Dockerfile").read_text().replace("/opt/", f"{opt}/").replace("\\\n", "")
    user = command = workdir = None
    for instruction, rest in re.findall(r"^([A-Z]+) (.*)$", text, re.MULTILINE):
        match instruction, shlex.split(rest):
            case ("FROM", _) | ("COPY", ["--from=build", *_]) | ("WORKDIR", ["/project"]):
                pass
            case "WORKDIR", [folder]:
                workdir = Path(folder)
                workdir.mkdir(parents=True)
            case "ENV", pairs:
                env |= dict(pair.replace("$PATH", env["PATH"]).split("=", 1) for pair in pairs)
            case "COPY", [*sources, target]:
                for source in sources:
                    copy(context / source, workdir / target)
            case "RUN", ["apt-get", *_]:
                pass  # It would change this machine.
            case "RUN", _:
                subprocess.run(["sh", "-c", rest], cwd=workdir, env=env, check=True)
            case "USER", [name]:
                user = name
            case "CMD", _:
                command = json.loads(rest)
            case _:
                pytest.fail(f"cannot follow {instruction} {rest}")
    return env, user, command
