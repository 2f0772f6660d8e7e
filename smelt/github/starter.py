"""The workflow that `smelt init --github` writes."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.github.checkout import Checkout
from smelt.render.markdown import render

VENDORED = ".github/actions/smelt"
_COMMIT = "commit the workflow, and open a pull request"
_VENDOR = f"""commit, and give the workflow smelt's action, which has no public address yet:
  git subtree add --squash --prefix {VENDORED} PATH/TO/SMELT/CLONE main
or, if smelt is in a repository on GitHub, put OWNER/REPO@REF in the workflow's last `uses:`"""

_ACTION = re.compile(r"[\w.-]+(/[\w.-]+)+@[\w./-]+")
_ON_GITHUB = re.compile(r"(?:https|ssh)://(?:[^/]*@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")


class Workflow(NamedTuple):
    path: Path
    text: str
    next_step: str


def review_workflow(project_dir: Path, action: str | None) -> Workflow:
    """smelt has no public address, so the action is the given one, this install's, or a copy."""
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
    text = render(
        "review.yml.jinja",
        name=name,
        action=action or f"./{VENDORED}",
        project_dir=json.dumps(folder.replace("${{", "${{ '${{' }}"), ensure_ascii=False),
    )
    path = checkout.root / f".github/workflows/{name}.yml"
    return Workflow(path, f"{text}\n", _COMMIT if action else _VENDOR)


def _installed_from() -> str | None:
    """`owner/repo@commit`, if pip installed smelt from GitHub (PEP 610)."""
    origin = json.loads(distribution("smelt").read_text("direct_url.json") or "{}")
    repository = _ON_GITHUB.fullmatch(origin.get("url", ""))
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{repository[1]}@{commit}" if repository and commit else None
