"""A scratch git repository holding a smelt project."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from smelt.cli import cli

SHOP = Path(__file__).parent / "shop"

# The developer's own git settings (signing, hooks, line endings) must not reach a test.
GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


@dataclass(frozen=True)
class Result:
    exit_code: int
    stdout: str
    stderr: str

    def json(self):
        assert self.stdout, f"exit {self.exit_code} with no output: {self.stderr}"
        return json.loads(self.stdout)


@dataclass(frozen=True)
class Repo:
    root: Path
    project: Path

    @classmethod
    def create(cls, root, template=SHOP, subfolder=""):
        """Commit a copy of the project `template` on `main` of a new repository at `root`."""
        repo = cls(root, root / subfolder)
        shutil.copytree(template, repo.project, dirs_exist_ok=True)
        repo.git("init", "--quiet", "--initial-branch=main", "--template=")
        repo.commit("Start the project")
        return repo

    def write(self, files):
        write_files(self.project, files)

    def commit(self, message="Change the project"):
        """Commit everything in the working tree, and return the commit's id."""
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def git(self, *args):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        done = subprocess.run(
            ["git", "-c", "maintenance.auto=false", *args],
            cwd=self.root,
            env=inherited | GIT_ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def smelt(self, *args):
        """Run the command line in this process. A crash is raised, not turned into an exit code."""
        argv = [*args, "--project-dir", str(self.project)]
        done = CliRunner().invoke(cli, argv, prog_name="smelt", catch_exceptions=False)
        return Result(done.exit_code, done.stdout, done.stderr)


def write_files(project, files):
    """Apply `{path: change}`: text is the whole file, `[old, new, ...]` edits it, None deletes."""
    for name, change in files.items():
        path = project / name
        if change is None:
            path.unlink()
            continue
        text = change if isinstance(change, str) else _edited(path, change)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def _edited(path, replacements):
    text = path.read_bytes().decode()
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text, f"{path.name} does not contain {old!r}"
        text = text.replace(old, new)
    return text
