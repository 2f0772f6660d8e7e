"""The commit that a change is compared with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from smelt.diagnostics import Diagnostic, SmeltError
from smelt.project.tree import Tree


@dataclass(frozen=True, slots=True)
class Baseline:
    ref: str  # as given, or the branch that the merge-base was taken with
    commit: str
    resolved_as: Literal["merge_base", "explicit"]


def open_baseline(project_dir: Path, ref: str | None) -> tuple[Baseline, Tree]:
    """The project at `ref`, or else where HEAD left the default branch. Only reads."""
    from smelt.project.repository import find_baseline

    return find_baseline(project_dir, ref)


def unavailable(message: str, remedy: str) -> SmeltError:
    return SmeltError(Diagnostic("PropertyDiffBaselineUnavailable", message, remedy=remedy))
