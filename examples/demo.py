"""Review a two-line edit to the bookshop project, then run it, in a scratch repository."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent
# The demo must not depend on who is logged in, or on how they have set git up.
GIT = ["git", "--no-pager", "-c", "user.name=demo", "-c", "user.email=demo@example.invalid"]
GIT += ["-c", "commit.gpgsign=false", "-c", "core.hooksPath=no-hooks", "-c", "core.autocrlf=false"]
PROGRAMS = {"git": GIT, "smelt": [sys.executable, "-m", "smelt"]}
# The project's loader needs a `python` that has duckdb, as this one does.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="smelt-demo-") as scratch:
        project = Path(scratch)
        shutil.copytree(EXAMPLES / "bookshop", project, dirs_exist_ok=True)
        review(project)
        build(project)


def review(project: Path) -> None:
    run(project, "git", "init", "--quiet", "--initial-branch=main")
    run(project, "git", "add", ".")
    run(project, "git", "commit", "--quiet", "--message", "The bookshop")
    run(project, "git", "apply", str(EXAMPLES / "add-carrier.patch"))
    show(project, "A pull request adds each order's carrier to a view.", "git diff")
    caption = "The SQL is valid. What does it do to the data?"
    show(project, caption, "smelt explain --diff --impact --witness")
    run(project, "git", "restore", ".")


def build(project: Path) -> None:
    caption = "Without that edit, load and build the first two weeks."
    show(project, caption, "smelt build --start 2026-03-02 --end 2026-03-16")
    caption = "One more day arrives. Each model redoes only what that day reaches."
    show(project, caption, "smelt run --start 2026-03-16 --end 2026-03-17")
    show(project, "Does every incremental table still equal its SELECT?", "smelt verify")


def show(project: Path, caption: str, command: str) -> None:
    print(f"\n# {caption}\n$ {command}", flush=True)
    run(project, *command.split())


def run(project: Path, program: str, *args: str) -> None:
    command, environment = [*PROGRAMS[program], *args], os.environ | {"PATH": PATH}
    if status := subprocess.run(command, cwd=project, env=environment).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
