"""The workflows that `smelt init --github` writes."""

import glob
import json
import posixpath
import re
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.github.checkout import Checkout
from smelt.project.loader import Project
from smelt.project.tree import DirectoryTree
from smelt.render.markdown import render

VENDORED = ".github/actions/smelt"
_COMMIT = "commit the workflows, and open a pull request"
_VENDOR = f"""commit, and give the workflows smelt's action, which has no public address yet:
  git subtree add --squash --prefix {VENDORED} PATH/TO/SMELT/CLONE main
or, if smelt is in a repository on GitHub, put OWNER/REPO@REF in place of ./{VENDORED}"""

_ACTION = re.compile(r"[\w.-]+(/[\w.-]+)+@[\w./-]+")
_ON_GITHUB = re.compile(r"(?:https|ssh)://(?:[^/]*@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")


class Workflows(NamedTuple):
    files: dict[Path, str]
    next_step: str


def workflows(project_dir: Path, action: str | None) -> Workflows:
    """One reviews pull requests, and one builds every night.

    smelt has no public address, so the action is the given one, this install's, or a copy.
    """
    if action and not _ACTION.fullmatch(action):
        remedy = "write it as OWNER/REPO@REF"
        raise SmeltError(
            Diagnostic("MalformedAction", f'"{action}" names no action', remedy=remedy)
        )
    action = action or _installed_from()
    checkout = Checkout.around(project_dir)
    if not checkout.is_clone:  # The project will be its repository's root.
        checkout = Checkout(project_dir, "")
    folder = checkout.folder.rstrip("/") or "."
    name = "-".join(["smelt", *re.findall(r"\w+", folder)])
    shared = {"action": action or f"./{VENDORED}", "project_dir": _literal(folder)}
    texts = {
        name: render("review.yml.jinja", name=name, **shared),
        f"{name}.nightly": render(
            "schedule.yml.jinja",
            name=f"{name}.nightly",
            database=_literal(_database_pattern(project_dir, folder)),
            **shared,
        ),
    }
    files = {checkout.root / f".github/workflows/{n}.yml": f"{text}\n" for n, text in texts.items()}
    return Workflows(files, _COMMIT if action else _VENDOR)


def _database_pattern(project_dir: Path, folder: str) -> str:
    """The DuckDB file and its write-ahead log, as actions/cache matches paths."""
    file = "**/*.duckdb"
    with suppress(SmeltError):
        database = Project(DirectoryTree(project_dir)).config.review_target[1].database
        if database and "${" not in database:
            file = glob.escape(database)
    return posixpath.normpath(posixpath.join(glob.escape(folder), f"{file}*"))


def _literal(text: str) -> str:
    return json.dumps(text.replace("${{", "${{ '${{' }}"), ensure_ascii=False)


def _installed_from() -> str | None:
    """`owner/repo@commit`, if pip installed smelt from GitHub (PEP 610)."""
    origin = json.loads(distribution("smelt").read_text("direct_url.json") or "{}")
    repository = _ON_GITHUB.fullmatch(origin.get("url", ""))
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{repository[1]}@{commit}" if repository and commit else None
