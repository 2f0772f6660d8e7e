"""Accepting intended downgrades.

An id accepts its own story, and a downstream story only when nothing else can have caused it:
every path up from that model must end at accepted findings of a kind that explains it. In doubt
the downstream story stays open, and can be accepted by its own id.
"""

from collections.abc import Mapping
from dataclasses import replace

from smelt.diagnostics import did_you_mean
from smelt.diff.report import Acceptance, IgnoredAcceptance, Report, Shift, Story

_KEYS = frozenset({"row_key", "rows_may_duplicate"})
_MAINTENANCE = frozenset({"dependency", "reads", "technique", "maintenance_lost"})
# The upstream kinds that can cause a story. Any other kind is only ever inherited as it is.
_CAUSED_BY = {
    "row_key": _KEYS,
    "rows_may_duplicate": _KEYS,
    "dependency": _MAINTENANCE,
    "technique": _MAINTENANCE,
}


def accept(report: Report, acceptances: Mapping[str, str]) -> Report:
    """Mark the stories that these ids, each mapped to its reason, let through the gate."""
    if not acceptances:
        return report
    reasons = {given.lower(): reason for given, reason in acceptances.items()}
    kinds: dict[str, str] = {}
    marked: dict[str, Shift] = {}

    def mark(shift: Shift, story: Story) -> Story:
        story_id = shift.id_of(story)
        if story_id is None:
            return story
        kinds[story_id] = story.kind
        if story.kind == "broken":
            return story
        if story_id in reasons:
            return replace(story, accepted=Acceptance(story_id, reasons[story_id]))
        return replace(story, accepted=_inherited(shift, story, marked, report.parents))

    for shift in report.shifts:
        marked[shift.model] = replace(shift, stories=tuple(mark(shift, s) for s in shift.stories))
    ignored = [
        IgnoredAcceptance(given, problem)
        for given in reasons
        if (problem := _problem(given, kinds))
    ]
    return replace(
        report,
        shifts=tuple(marked.values()),
        ignored_acceptances=(*report.ignored_acceptances, *ignored),
    )


def _inherited(
    shift: Shift,
    story: Story,
    upstream: Mapping[str, Shift],
    parents: Mapping[str, tuple[str, ...]],
) -> Acceptance | None:
    """The acceptance of the upstream finding behind this story, if no other suspect remains."""
    kinds = _CAUSED_BY.get(story.kind, {story.kind})
    acceptance = None
    seen: set[str] = set()
    unexplained = [shift]
    while unexplained:
        model = unexplained.pop()
        if model.cause.kind != "downstream" or model.cause.reason or not parents.get(model.model):
            return None  # Its own edit, or a changed setting, is a suspect.
        for name in parents[model.model]:
            if name in seen:
                continue
            seen.add(name)
            if name not in upstream:  # An edit with no story of its own, or an unselected model.
                return None
            suspects = [s for s in upstream[name].stories if s.kind in kinds]
            if not suspects:
                unexplained.append(upstream[name])
                continue
            causes = [s for s in suspects if story.kind in _CAUSED_BY or s.subject == story.subject]
            if not causes or not all(suspect.accepted for suspect in suspects):
                return None
            acceptance = acceptance or causes[0].accepted
    return acceptance


def _problem(given: str, kinds: Mapping[str, str]) -> str:
    if given not in kinds:
        advice = did_you_mean(given, kinds) or "it is mistyped, or its finding changed or is gone"
        return f"no finding has this id; {advice}"
    return "a broken model cannot be accepted" if kinds[given] == "broken" else ""
