"""The project that a command means, and the names in it that a shell can complete."""

import glob
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.project.names import CONFIG_FILE

if TYPE_CHECKING:
    from smelt.project.loader import Project
    from smelt.workspace.workspace import Workspace

_exists = os.path.exists  # Unlike Path's, it does not raise in a folder that is closed to us.
_MISTAKEN_FOR_CONFIG = {
    "smelt.yaml": f"rename smelt.yaml to {CONFIG_FILE}",
    "dbt_project.yml": "smelt does not read dbt projects; start one of its own: `smelt init DIR`",
}


def find_project(given: Path | None) -> Path:
    """The folder given, or else the nearest project."""
    folder = given or nearest_project() or Path()
    if _exists(folder / CONFIG_FILE):
        return folder
    message = f"there is no {CONFIG_FILE} in {given or 'this folder or above it'}"
    raise SmeltError(Diagnostic("ProjectNotFound", message, remedy=_remedy(folder)))


def nearest_project() -> Path | None:
    """At or above the working directory."""
    here = Path()
    if _exists(here / CONFIG_FILE):
        return here
    configs = filter(_exists, (folder / CONFIG_FILE for folder in Path.cwd().parents))
    # A run invokes the project's steps, so one that another user left in /tmp will not do.
    return next((one.parent for one in configs if one.stat().st_uid == here.stat().st_uid), None)


def open_workspace(project_dir: Path) -> "Workspace":
    from smelt.project.loader import Project
    from smelt.project.tree import DirectoryTree
    from smelt.workspace.cache import user_cache
    from smelt.workspace.workspace import Workspace

    return Workspace(Project(DirectoryTree(project_dir)), cache=user_cache(project_dir))


def complete_name(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    """Also within a selector, after its `+`."""
    plus = "+" * typed.startswith("+")
    return _complete(ctx, typed, lambda project: (plus + name for name in project.entries))


def complete_target(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    return _complete(ctx, typed, lambda project: project.config.targets)


def _remedy(folder: Path) -> str:
    for name, remedy in _MISTAKEN_FOR_CONFIG.items():
        if _exists(folder / name):
            return remedy
    if below := sorted(glob.glob(f"*/{CONFIG_FILE}", root_dir=folder)):  # noqa: PTH207
        project = (folder / below[0]).parent
        return f"there is one in {project}: go there, or pass it as --project-dir"
    return "pass --project-dir, or start a project with `smelt init`"


def _complete(
    ctx: click.Context, typed: str, words_of: Callable[["Project"], Iterable[str]]
) -> list[str]:
    from smelt.project.loader import Project
    from smelt.project.tree import DirectoryTree

    try:
        project = Project(DirectoryTree(find_project(ctx.params.get("project_dir"))))
    except SmeltError:
        return []
    # bash inserts a word as it is, so one that it would act on is not offered.
    plain = (word for word in words_of(project) if all(c.isalnum() or c in "+-._" for c in word))
    return [word for word in plain if word.startswith(typed)]
