"""Review a two-line edit to the bookshop project, in a scratch repository."""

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


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="smelt-demo-") as scratch:
        project = Path(scratch)
        shutil.copytree(EXAMPLES / "bookshop", project, dirs_exist_ok=True)
        run(project, "git", "init", "--quiet", "--initial-branch=main")
        run(project, "git", "add", ".")
        run(project, "git", "commit", "--quiet", "--message", "The bookshop")
        run(project, "git", "apply", str(EXAMPLES / "add-carrier.patch"))

        show(project, "A pull request adds each order's carrier to a view.", "git", "diff")
        show(
            project, "The SQL is valid. What does it do to the data?", "smelt", "explain", "--diff"
        )


def show(project: Path, caption: str, *command: str) -> None:
    print(f"\n# {caption}\n$ {' '.join(command)}", flush=True)
    run(project, *command)


def run(project: Path, program: str, *args: str) -> None:
    if status := subprocess.run([*PROGRAMS[program], *args], cwd=project).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
