"""The property diff of a project, between a baseline and the working tree."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from smelt.diagnostics import SmeltError
from smelt.diff.report import Report
from smelt.diff.walk import Walk
from smelt.project.baseline import Baseline, open_baseline, unavailable
from smelt.project.loader import Project
from smelt.project.selectors import empty_selections, select
from smelt.project.tree import DirectoryTree
from smelt.workspace.cache import Cache, user_cache
from smelt.workspace.workspace import Workspace


def review(
    project_dir: Path, ref: str | None, selectors: Sequence[str] = (), *, impact: bool = False
) -> Report:
    """Compare the working tree with `ref`, or else with where it left the default branch."""
    new = Project(DirectoryTree(project_dir))
    baseline, tree = open_baseline(project_dir, ref, new.files)
    try:
        old = Project(tree)
    except SmeltError as error:
        first = error.diagnostics[0]
        if first.code == "PropertyDiffBaselineUnavailable":
            raise
        message = f"smelt.yml cannot be read at {baseline.ref}: {first.message}"
        raise unavailable(message, "compare with a commit where it can: --diff REF") from None
    return diff_projects(
        baseline, old, new, selectors, impact=impact, cache=user_cache(project_dir)
    )


def diff_projects(
    baseline: Baseline,
    old: Project,
    new: Project,
    selectors: Sequence[str] = (),
    *,
    impact: bool = False,
    lazy: bool = True,
    cache: Cache | None = None,
    versions: tuple[Workspace, Workspace] | None = None,
) -> Report:
    """With `lazy` off, both versions are derived whole, which must come to the same.

    A caller that compares often passes `versions`, its own workspaces of `old` and `new`.
    """
    walk = Walk(old, new, versions, define=impact, lazy=lazy, cache=cache)
    shown = _selected(old, new, selectors) if selectors else {*old.entries, *new.entries}
    shifts = tuple(shift for shift in walk.shifts() if shift.model in shown)
    warnings = (d for d in new.diagnostics(walk.edited) if d.severity == "warning")
    report = Report(
        baseline,
        walk.edits.files,
        shifts,
        tuple(entry for entry in walk.unanalysed if entry.model in shown),
        (*empty_selections(new, selectors), *warnings),
        {shift.model: walk.notable_above[shift.model] for shift in shifts},
        versions=walk.versions,
    )
    if not impact:
        return report
    impacts = walk.impacts()
    return replace(
        report,
        impact=tuple(entry for entry in impacts.found if entry.model in shown),
        after_merge=tuple(entry for entry in impacts.next_run.actions if entry.model in shown),
    )


def _selected(old: Project, new: Project, selectors: Sequence[str]) -> set[str]:
    """A selector may name a model that only the baseline has."""
    selected: set[str] = set()
    for selector in selectors:
        try:
            earlier = select(old, [selector]) - new.entries.keys()
        except SmeltError:
            earlier = set()
        try:
            selected |= earlier | select(new, [selector])
        except SmeltError:
            if not earlier:
                raise
            selected |= earlier
    return selected
