"""The clone that the job checked out.

This uses the git program and not pygit2, because only git knows the credentials that
`actions/checkout` leaves for fetching.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.baseline import unavailable

_FETCH_REMEDY = "give actions/checkout `fetch-depth: 0`"
_DEPTHS = (50, 1000, 2**31 - 1)
_GIT_SECONDS = 600
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Checkout:
    root: Path
    folder: str
    """The project's path in the repository: empty, or ending in a slash."""

    @classmethod
    def around(cls, project_dir: Path) -> Self:
        """The clone that holds the project. With none, the working directory stands for it."""
        # A pull request can add symlinks and bare repositories but no `.git`, so follow neither.
        project = Path(os.path.normpath(project_dir.absolute()))
        folders = (project, *project.parents)
        clones = (f for f in folders if (f / ".git").exists() and not _is_link_in_a_clone(f))
        root = next(clones, Path.cwd() if Path.cwd() in folders else project)
        return cls(root.resolve(), "".join(f"{part}/" for part in project.relative_to(root).parts))

    @property
    def is_clone(self) -> bool:
        return (self.root / ".git").exists()

    def project_dir(self) -> Path:
        if not self.is_clone:
            remedy = "run actions/checkout first, with git 2.18 or later installed"
            raise unavailable("the project is not in a git clone", remedy)
        project = self.root / self.folder
        if Path(os.path.realpath(project)) != project:
            message = f"{self.folder} is a symbolic link, which a review does not follow"
            raise SmeltError(Diagnostic("ProjectIsLink", message, remedy="name the real folder"))
        return project

    def place(self, location: Location) -> Location:
        """A line of the project, named from the repository's root."""
        return Location(self.folder + location.file, location.line)

    @cached_property
    def head(self) -> str:
        return self._git("rev-parse", "HEAD")

    def parents(self) -> list[str]:
        """HEAD's parents, from the raw commit: a clone of depth 1 otherwise denies having any."""
        header = self._git("cat-file", "commit", "HEAD").partition("\n\n")[0]
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def require(self, *commits: str) -> None:
        """Fetch whichever of these commits the clone lacks."""
        if missing := [sha for sha in commits if self._run("cat-file", "-e", sha).returncode]:
            # With --depth, a complete clone would become shallow.
            self._fetch(*missing, depth=1 if self._is_shallow() else None)

    def require_files(self, commit: str) -> None:
        """Make a partial clone download the project's files as they were at this commit."""
        if self._run("config", "remote.origin.promisor").stdout.strip() == "true":
            self._diff("--shortstat", commit, "HEAD", path=self.folder)

    def branch_tip(self, branch: str) -> str:
        if self._is_shallow():
            self._fetch(f"refs/heads/{branch}", depth=_DEPTHS[0])
            return self._git("rev-parse", "FETCH_HEAD")
        return self._git("rev-parse", "--verify", f"refs/remotes/origin/{branch}")

    def merge_base(self, other: str) -> str:
        """Where HEAD left `other`, deepening the clone until no cut can hide a nearer answer."""
        self.require(other)
        depths = iter(_DEPTHS)
        while True:
            base = self._run("merge-base", "HEAD", other).stdout.strip()
            depth = next(depths, None)
            if depth is None or not self._is_shallow() or (base and self._is_whole(base, other)):
                break
            self._fetch(self.head, other, depth=depth)
        if not base:
            raise unavailable(f"HEAD shares no history with {other[:8]}", "rebase onto it")
        return base

    def files_that_differ(self, commit: str) -> set[str]:
        """The project's files that are not the same at this commit as at HEAD."""
        return set(self._diff("--name-only", "-z", "HEAD", commit, path=self.folder).split("\0"))

    def patch_since(self, commit: str, path: str) -> str:
        """Of a path from the repository's root."""
        return self._diff("--unified=0", "--text", commit, "HEAD", path=path)

    def line_at(self, commit: str, path: str, line: int) -> int | None:
        """Where a line of HEAD stands at this commit, if it is there."""
        moved = 0
        for hunk in _HUNK.finditer(self._diff("--unified=0", "HEAD", commit, path=path)):
            start, removed, added = (int(number or 1) for number in hunk.groups())
            if start <= line < start + removed:
                return None
            if start < line:
                moved += added - removed
        return line + moved

    def _is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository") == "true"

    def _is_whole(self, base: str, other: str) -> bool:
        """Whether both sides run down to `base` uncut. A cut commit looks like a root."""
        return not self._git("rev-list", "--max-parents=0", "HEAD", other, f"^{base}")

    def _fetch(self, *revisions: str, depth: int | None) -> None:
        options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"]
        self._git("fetch", *options, *([f"--depth={depth}"] if depth else []), "origin", *revisions)

    def _diff(self, *args: str, path: str) -> str:
        options = ["--no-ext-diff", "--no-textconv", "--no-renames", "--no-color"]
        return self._git("--literal-pathspecs", "diff", *options, *args, "--", path or ".")

    def _git(self, *args: str) -> str:
        done = self._run(*args)
        if done.returncode:
            raise unavailable(f"git {args[0]} failed: {done.stderr.strip()}", _FETCH_REMEDY)
        return done.stdout.rstrip("\n")

    def _run(self, *args: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                ["git", "-c", f"safe.directory={self.root.as_posix()}", *args],
                cwd=self.root,
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_GIT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise unavailable(f"git did not run: {error}", "install git, and retry") from error


def _is_link_in_a_clone(path: Path) -> bool:
    return any(
        link.is_symlink() and any((above / ".git").exists() for above in link.parents)
        for link in (path, *path.parents)
    )
