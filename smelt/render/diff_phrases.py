"""Wording that the diff's layouts share. All of it is plain text, not yet escaped."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from smelt.diff.report import Cause, Finding, Impact, Json, Report
from smelt.project.baseline import Baseline

_LONGEST_RECORD = 80
_MOST_NAMES = 10


def baseline(base: Baseline) -> str:
    return f"merge-base({base.ref})" if base.resolved_as == "merge_base" else base.ref


def cause(cause: Cause) -> str:
    if cause.kind != "downstream":
        return cause.kind
    return f"downstream of {', '.join(cause.of)}" if cause.of else cause.reason


def value(verdict: Json) -> str:
    """An old or new value. Only the JSON report spells out a long record."""
    if isinstance(verdict, str):
        return verdict
    if isinstance(verdict, Sequence):
        return f"({', '.join(map(value, verdict))})"
    if isinstance(verdict, Mapping):
        fields = ", ".join(f"{name}: {value(field)}" for name, field in verdict.items())
        return f"{{{fields if len(fields) <= _LONGEST_RECORD else '...'}}}"
    return json.dumps(verdict)


def accepted(finding: Finding) -> str:
    acceptance = finding.story.accepted
    if acceptance is None:
        return ""
    mark = "accepted" if acceptance.id == finding.id else f"accepted with {acceptance.id}"
    return f"{mark}: {acceptance.reason}" if acceptance.reason else mark


def coverage(report: Report) -> str:
    if not report.unanalysed:
        return ""
    by_reason = defaultdict(list)
    for entry in report.unanalysed:
        by_reason[entry.reason].append(entry.model)
    groups = [f"{some(models)} ({reason})" for reason, models in by_reason.items()]
    return f"{len(report.unanalysed)} model(s) not fully analysed: {some(groups, '; ')}"


def changes(impact: Impact) -> str:
    if impact.rows_change:
        return "its rows can change"
    return f"only {some(impact.columns)} can change"


def actions(report: Report) -> str:
    counts = Counter(entry.action for entry in report.after_merge)
    return ", ".join(
        f"{count} to {action.replace('stop', 'stop on')}" for action, count in counts.items()
    )


def some(names: Sequence[str], separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    more = len(names) - _MOST_NAMES
    return separator.join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
