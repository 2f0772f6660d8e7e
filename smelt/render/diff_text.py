"""The property diff for a terminal."""

from collections.abc import Iterator

from smelt.diff.report import Change, Direction, Finding, Report, Severity, Shift
from smelt.render import diff_phrases as phrases
from smelt.render.diff_witness import witness_lines
from smelt.render.escaping import plain

_LABELS = {
    Severity.RISK: "risk",
    Severity.COST: "cost",
    Severity.IMPROVEMENT: "improved",
    Severity.INFO: "info",
}
_ARROWS = {Direction.DOWNGRADE: "▼", Direction.UPGRADE: "▲", Direction.NEUTRAL: "●"}


def diff_text(report: Report) -> str:
    """The whole report, with no final newline."""
    title = f"property diff vs {phrases.baseline(report.baseline)}"
    notes = [_line(0, note) for note in _notes(report)]
    if not report.shifts:
        quiet = "\n".join([_line(0, f"{title}: no models shifted"), *notes])
        return "\n\n".join([quiet, *_consequences(report)])
    counts = f"{len(report.edited_files)} file(s) changed, {len(report.shifts)} model(s) shifted"
    header = _line(0, f"{title} = {report.baseline.commit[:8]} ({counts})")
    models = ("\n".join(_model(shift)) for shift in report.shifts)
    footer = "\n".join([*notes, report.headline])
    return "\n\n".join([header, *models, *_consequences(report), footer])


def _consequences(report: Report) -> Iterator[str]:
    if report.impact is None:
        return
    changed = [_line(1, f"{one.model}: {phrases.changes(one)}") for one in report.impact]
    yield "\n".join(["Impact:", *changed]) if changed else "Impact: no data changes"
    actions = []
    for model, action, command, why in report.after_merge:
        actions.append(_line(1, f"{model}: {action} ({why})"))
        actions += [_line(2, f"run: {command}")] if command else []
    yield "\n".join(["After merge:", *actions]) if actions else "After merge: nothing to rebuild"


def _model(shift: Shift) -> Iterator[str]:
    yield _line(1, f"{shift.model}  ({phrases.cause(shift.cause)})")
    for story in shift.stories:
        yield from _story(Finding(shift, story))
    if shift.changes:
        yield _line(2, "verdicts:")
        yield from (_line(3, _verdict(change)) for change in shift.changes)


def _story(finding: Finding) -> Iterator[str]:
    story, story_id = finding.story, finding.id
    yield _line(2, f"[{_LABELS[story.severity]}] {story.lead}: {story.detail}")
    place = [story.location and f"at {story.location}", story_id and f"id {story_id}"]
    extras = [
        " · ".join(filter(None, place)),
        story.hint and f"hint: {story.hint}",
        phrases.accepted(finding),
    ]
    yield from (_line(3, extra) for extra in extras if extra)
    if story.witness:
        yield _line(3, f"witness: {story.witness.summary}")
        yield from ("  " * 4 + line for line in witness_lines(story.witness))


def _verdict(change: Change) -> str:
    name = f"{change.dimension} {change.subject}".rstrip()
    values = f"{phrases.value(change.old)} → {phrases.value(change.new)}"
    reason = f" ({change.reason})" if change.reason else ""
    return f"{_ARROWS[change.direction]} {name}: {values}{reason}"


def _notes(report: Report) -> Iterator[str]:
    if report.unanalysed:
        yield f"Coverage: {phrases.coverage(report)}"
    for ignored in report.ignored_acceptances:
        yield f"Acceptance {ignored.id} ignored: {ignored.problem}"


def _line(depth: int, text: str) -> str:
    return "  " * depth + plain(text)
