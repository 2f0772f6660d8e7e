"""The property diff for programs."""

from dataclasses import asdict
from typing import Any

from smelt.diff.report import Change, Report, Shift, Story, Witness


def diff_json(report: Report) -> dict[str, Any]:
    """The whole report, ready for `json.dumps`."""
    return {
        "baseline": {
            "ref": report.baseline.ref,
            "commit": report.baseline.commit,
            "resolved_as": report.baseline.resolved_as,
        },
        "edited_files": list(report.edited_files),
        "summary": report.summary._asdict(),
        "headline": report.headline,
        "models": [_model(shift) for shift in report.shifts],
        "unanalysed": [asdict(entry) for entry in report.unanalysed],
        **_given(ignored_acceptances=[asdict(entry) for entry in report.ignored_acceptances]),
        **_consequences(report),
    }


def _consequences(report: Report) -> dict[str, Any]:
    if report.impact is None:
        return {}
    return {
        "impact": [{**one._asdict(), "columns": list(one.columns)} for one in report.impact],
        "after_merge": [
            {"model": one.model, "action": one.action, "command": one.command}
            for one in report.after_merge
        ],
    }


def _witness(witness: Witness) -> dict[str, Any]:
    *inputs, before, after = (
        {"name": name, "columns": list(columns), "rows": list(map(list, rows))}
        for name, columns, rows in (*witness.inputs, witness.before, witness.after)
    )
    return {"summary": witness.summary, "inputs": inputs, "before": before, "after": after}


def _model(shift: Shift) -> dict[str, Any]:
    cause = shift.cause
    return {
        "model": shift.model,
        "cause": {"kind": cause.kind, "of": list(cause.of), **_given(reason=cause.reason)},
        "stories": [_story(shift, story) for story in shift.stories],
        "changes": [_change(change) for change in shift.changes],
    }


def _story(shift: Shift, story: Story) -> dict[str, Any]:
    return {
        "kind": story.kind,
        "severity": story.severity.value,
        "subject": story.subject,
        "lead": story.lead,
        "detail": story.detail,
        "changes": list(story.changes),
        "location": story.location and story.location.as_json(),
        **_given(
            hint=story.hint,
            id=shift.id_of(story),
            accepted=story.accepted and asdict(story.accepted),
            witness=story.witness and _witness(story.witness),
        ),
    }


def _change(change: Change) -> dict[str, Any]:
    return {
        "dimension": change.dimension,
        "subject": change.subject,
        "direction": change.direction.value,
        "old": change.old,
        "new": change.new,
        **_given(reason=change.reason),
    }


def _given(**optional: object) -> dict[str, object]:
    return {key: value for key, value in optional.items() if value}
