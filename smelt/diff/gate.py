"""Whether a report fails `--fail-on`."""

from typing import Literal, TypeAlias

from smelt.diff.report import Report, Severity, Story

FailOn: TypeAlias = Literal["risk", "downgrade", "any"]


def trips(report: Report, fail_on: FailOn | None) -> bool:
    if fail_on == "any":
        # A model that could not be analysed may have shifted.
        return bool(report.unanalysed) or not all(
            shift.stories and all(story.accepted for story in shift.stories)
            for shift in report.shifts
        )
    return any(fails(story, fail_on) for _, story in report.findings())


def fails(story: Story, fail_on: FailOn | None) -> bool:
    """Whether this downgrade alone would trip the gate."""
    if fail_on is None or not story.is_open:
        return False
    return fail_on != "risk" or story.severity is Severity.RISK
