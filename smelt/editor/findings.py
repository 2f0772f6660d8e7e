"""Profiles and stories as marks on lines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, Location
from smelt.diff.report import Report, Severity
from smelt.project.loader import Project
from smelt.workspace.workspace import Workspace

DOWNGRADE = "PropertyDowngrade"
COVERAGE = "NotFullyAnalysed"


class Lens(NamedTuple):
    model: str
    location: Location
    title: str


def problems(workspace: Workspace, name: str) -> tuple[Diagnostic, ...]:
    """What `list`, `explain` and `run` would say of one entity."""
    derived, entry = workspace[name], workspace.project.entries[name]
    found = [
        *workspace.project.diagnostics([name]),
        *derived.errors,
        *map(_at_its_call, derived.errors),
    ]
    if profile := derived.profile:
        # A caveat is no problem to mend. A new one is a story of the diff.
        found += [*profile.warnings, *(r.diagnostic for r in profile.refusals if r.stops_run)]
    if derived.gap and not derived.below:
        message = f"{name} is not fully analysed: {derived.gap}"
        found.append(Diagnostic(COVERAGE, message, severity="warning"))
    return tuple(one if one.location else replace(one, location=entry.location) for one in found)


def downgrades(report: Report) -> Iterator[Diagnostic]:
    """One for each risk or cost. It names its model, since its line may be in a file above."""
    for finding in report.findings():
        story = finding.story
        if story.severity.is_downgrade:
            label = f"[{story.severity}] {finding.shift.model}"
            message = f"{label}: {story.lead}: {story.detail} (id {finding.id})"
            yield Diagnostic(DOWNGRADE, message, story.location, story.hint, "warning")


def lenses(report: Report, project: Project) -> Iterator[Lens]:
    for shift in report.shifts:
        # What a broken generator used to emit has no entry, but its story has a line.
        entry = project.entries.get(shift.model)
        places = (story.location for story in shift.stories if shift.cause.kind != "removed")
        if at := entry.location if entry else next(filter(None, places), None):
            counts = Counter(story.severity for story in shift.stories)
            risks, costs = counts[Severity.RISK], counts[Severity.COST]
            verdict = f"{risks} risk(s), {costs} costlier" if risks or costs else "changed"
            yield Lens(shift.model, at, f"{verdict} vs {report.baseline.ref}")


def _at_its_call(error: Diagnostic) -> Diagnostic:
    """An error within a function also shows where the model calls it."""
    if not (error.location and error.location.called_at):
        return error
    file, _, line = error.location.called_at[-1].rpartition(":")
    message = f"{error.message} (in {error.location.file}:{error.location.line})"
    return replace(error, message=message, location=Location(file, int(line)))
