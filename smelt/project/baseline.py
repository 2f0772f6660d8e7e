"""The commit that a change is compared with."""

from collections.abc import Mapping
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


def open_baseline(
    project_dir: Path, ref: str | None, working_files: Mapping[str, bytes] | None = None
) -> tuple[Baseline, Tree]:
    """The project at `ref`, or else where HEAD left the default branch. Only reads."""
    from smelt.project.repository import find_baseline

    baseline, tree = find_baseline(project_dir, ref)
    tree.likely = working_files or {}
    return baseline, tree


def unavailable(message: str, remedy: str) -> SmeltError:
    return SmeltError(Diagnostic("PropertyDiffBaselineUnavailable", message, remedy=remedy))
