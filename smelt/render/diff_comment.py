"""The property diff for a busy reviewer: worst first, each cause once, its echoes folded away."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from smelt.diagnostics import Diagnostic, Location
from smelt.diff.gate import FailOn, trips
from smelt.diff.report import Finding, Report, Severity, Shift
from smelt.render import diff_phrases as phrases
from smelt.render.diff_graph import blast_radius
from smelt.render.markdown import LIMIT, fit, render

_MOST_FOLDED = 20
"""Findings listed inside one fold. The count covers them all, and the job's log lists them all."""
_MOST_VERDICTS = 40


@dataclass(frozen=True, slots=True)
class Origin:
    """The job that a comment comes from."""

    project: str
    commit: str
    select: Sequence[str]
    log_url: str
    reserved: int = 0
    """Characters that will be added to the comment."""
    loosened_gate: str | None = None
    """A `fail-on` level that the change takes out of a workflow."""


@dataclass(slots=True)
class _Edit:
    """The findings that have one cause, worst first."""

    names: tuple[str, ...]
    happened: str
    shown: list[Finding] = field(default_factory=list)
    folded: list[Finding] = field(default_factory=list)
    shifts: dict[str, Shift] = field(default_factory=dict)

    @property
    def downstream(self) -> int:
        return sum(shift.cause.kind == "downstream" for shift in self.shifts.values())

    @property
    def folded_counts(self) -> Counter[str]:
        return Counter("accepted" if s.accepted else s.severity.value for _, s in self.folded)


def diff_comment(
    report: Report, origin: Origin, url: Callable[[Location], str], fail_on: FailOn | None
) -> str:
    """A comment body. If too long, it loses verdicts, then folded findings, then mild ones."""
    findings = report.worst_first()
    edits = _by_edit(report, findings)
    shown = {id(finding) for edit in edits for finding in edit.shown}
    by_priority = [finding for finding in findings if id(finding) in shown]
    by_priority += [finding for edit in edits for finding in edit.folded[:_MOST_FOLDED]]
    shifts = [shift for edit in edits for shift in edit.shifts.values()]
    verdicts = [(shift.model, change) for shift in shifts for change in shift.changes]
    whole = {
        "report": report,
        "headline": report.headline,
        "worst": findings[0].story if findings else None,
        "graph": blast_radius(report, shifts) if len(shifts) > 1 else "",
        "can_accept": any(story.is_open and story.kind != "broken" for _, story in findings),
        "failed_gate": fail_on if trips(report, fail_on) else None,
        "verdict_count": len(verdicts),
        "origin": origin,
        "url": url,
    }

    def body(detail: int) -> str:
        kept = {id(finding) for finding in by_priority[:detail]}
        return render(
            "comment.md.jinja",
            edits=[edit for edit in edits if id(edit.shown[0]) in kept],
            kept=lambda some: [finding for finding in some if id(finding) in kept],
            omitted=max(len(shown) - detail, 0),
            verdicts=verdicts[: max(detail - len(by_priority), 0)],
            **whole,
        )

    most_detail = len(by_priority) + min(len(verdicts), _MOST_VERDICTS)
    return fit(body, most_detail, LIMIT - origin.reserved)


def failure_comment(problems: Sequence[Diagnostic], origin: Origin) -> str:
    """What stands in the comment when there is no report."""

    def body(detail: int) -> str:
        omitted = len(problems) - detail
        return render(
            "failure.md.jinja", problems=problems[:detail], omitted=omitted, origin=origin
        )

    return fit(body, min(len(problems), _MOST_FOLDED), LIMIT - origin.reserved)


def _by_edit(report: Report, findings: Sequence[Finding]) -> list[_Edit]:
    """Group by cause. Downstream, only the first downgrade of each kind stays in view."""
    happened = {shift.model: shift.cause.kind for shift in report.shifts}
    edits: dict[tuple[str, ...], _Edit] = {}
    told = set()
    for finding in findings:
        shift, story = finding
        is_downstream = shift.cause.kind == "downstream"
        names = shift.cause.of if is_downstream else (shift.model,)
        if names not in edits:
            kinds = {happened.get(name, "changed") for name in names}
            verb = kinds.pop() if len(kinds) == 1 else "changed"
            edits[names] = _Edit(names, verb if names else phrases.cause(shift.cause))
        edit = edits[names]
        edit.shifts[shift.model] = shift
        news = (names, story.kind, story.severity, story.is_open)
        if is_downstream:
            stands_out = story.severity.is_downgrade and news not in told
        else:
            stands_out = story.severity is not Severity.INFO
        (edit.shown if stands_out or not edit.shown else edit.folded).append(finding)
        told.add(news)
    return list(edits.values())
