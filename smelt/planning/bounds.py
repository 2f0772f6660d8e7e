"""Each clocked input's read window, as reports state it."""

from collections.abc import Collection
from datetime import timedelta

from smelt.analysis.facts import Clock, Reach
from smelt.analysis.timeline import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    UNITS,
    Align,
    Chain,
    Drift,
    Margin,
    Shift,
    Span,
    Unit,
    Widen,
    margins_around,
)
from smelt.planning.inputs import Input
from smelt.planning.profile import Bound, Retention
from smelt.project.settings import SafetyOverrides

WHOLE_KEY = "a key is recomputed from all of its history"
WHOLE_TABLE = "write: full_rebuild is pinned"


def bound_of(read: Input, reach: Reach, clock: Clock, overrides: SafetyOverrides | None) -> Bound:
    """`overrides` is None for a keyed model, which can always fall back on reading everything."""
    assert read.clock
    if obstacle := reach.obstacle:
        refused = overrides and (
            (obstacle.kind == "row_offset" and not overrides.allow_window_functions)
            or obstacle.kind == "computed"
        )
        return Bound(
            "not_derivable" if refused else "unbounded",
            read.clock.column,
            why=obstacle.why,
            location=obstacle.location,
        )
    spans = (_unrounded(span, read.clock.unit) for _, span in reach.spans)
    befores, afters = zip(*(margins_around(span, clock.unit) for span in spans), strict=True)
    return new_rows_only(read, max(befores), max(afters))


def _unrounded(span: Span, partitions: Unit) -> Span:
    """Without the last steps, from a time to its partition, so that 30 minutes reads as such."""

    def cut(chain: Chain) -> Chain:
        kept = list(chain)
        while kept and (isinstance(kept[-1], Drift) or kept[-1] in rounding):
            kept.pop()
        last, onward = kept[-1] if kept else None, chain[len(kept) :]
        within_partition = isinstance(last, Shift) and last.by % partitions.longest
        from_a_time = onward and not isinstance(onward[0], Align)
        return tuple(kept) if within_partition and from_a_time else chain

    rounding = (Widen(partitions), Align(partitions))
    return Span(tuple(map(cut, span.lower)), tuple(map(cut, span.upper)))


def new_rows_only(read: Input, before: int = 0, after: int = 0) -> Bound:
    assert read.clock
    lateness = microseconds(read.lateness)
    before, after = (UNITS["second"].ceil(margin) for margin in (before + lateness, after))
    return Bound("bounded", read.clock.column, before, after, lateness)


def margins_of(reach: Reach | None) -> list[Margin]:
    """The frames and bands that widen a reach."""
    steps = (step for _, span in (reach.spans if reach else ()) for step in span.steps)
    return [margin for step in steps if isinstance(step, Shift) for margin in step.margins]


def retention_of(read: Input, bound: Bound) -> Retention | None:
    if read.retention is None:
        return None
    retained = microseconds(read.retention) // SECOND
    if bound.kind != "bounded":
        reach = "unbounded" if bound.kind == "unbounded" else "not derivable"
        reason = f"the model's reach into it is {reach}"
        return Retention(read.name, "unprovable", retained, reason=reason)
    required = bound.before // SECOND
    return Retention(read.name, "within" if required <= retained else "exceeds", retained, required)


def batch_safety(bounds: Collection[Bound]) -> str:
    """How a long window is cut into statements."""
    if any(bound.kind != "bounded" for bound in bounds):
        return "per_partition_only"
    context = -(-max((bound.before + bound.after for bound in bounds), default=0) // DAY)
    if not context:
        return "fully_batch_safe"
    return f"bounded_safe(chunk={min(max(3 * context, 7), 90)}d,context={context}d)"


def bound_in_words(bound: Bound | None) -> str:
    """What a run reads. An input with no clock has no bound, and is read whole."""
    if bound is None or bound.kind == "unbounded":
        return "all history"
    if bound.kind == "not_derivable":
        return "a range that cannot be derived"
    sides = {"before": bound.before, "after": bound.after}
    around = [f"{in_words(length)} {side}" for side, length in sides.items() if length]
    return f"its window plus {' and '.join(around)}" if around else "only its window"


def microseconds(length: timedelta) -> int:
    return length // timedelta(microseconds=1)


def in_words(length: int) -> str:
    """In the largest unit that it is a whole number of: `36 hours`."""
    units = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
    name, size = next(((n, s) for n, s in units.items() if length % s == 0), ("second", SECOND))
    return f"{length // size} {name}{'' if length // size == 1 else 's'}"
