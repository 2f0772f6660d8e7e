"""The workflow that `smelt init --github` writes."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from smelt.diagnostics import SmeltError
from smelt.github.checkout import Checkout
from smelt.render.markdown import render

VENDORED = ".github/actions/smelt"

_ON_GITHUB = re.compile(r"(?:https|ssh)://(?:[^/]*@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")


class Workflow(NamedTuple):
    path: Path
    text: str
    uses_vendored_action: bool


def review_workflow(project_dir: Path, action: str | None) -> Workflow:
    """smelt has no public address, so the action is the given one, this install's, or a copy."""
    action = action or _installed_from()
    try:
        checkout = Checkout.around(project_dir)
    except SmeltError:  # No repository yet: the project will be its root.
        checkout = Checkout(project_dir, "")
    folder = checkout.folder.rstrip("/") or "."
    name = "-".join(["smelt", *re.findall(r"\w+", folder)])
    text = render(
        "review.yml.jinja",
        name=name,
        action=action or f"./{VENDORED}",
        project_dir=json.dumps(folder.replace("${{", "${{ '${{' }}"), ensure_ascii=False),
    )
    return Workflow(checkout.root / f".github/workflows/{name}.yml", f"{text}\n", not action)


def _installed_from() -> str | None:
    """`owner/repo@commit`, if pip installed smelt from GitHub (PEP 610)."""
    origin = json.loads(distribution("smelt").read_text("direct_url.json") or "{}")
    repository = _ON_GITHUB.fullmatch(origin.get("url", ""))
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{repository[1]}@{commit}" if repository and commit else None
