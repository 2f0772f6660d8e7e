"""Instants, calendar periods, and the arithmetic that carries a range from column to column.

An instant is a count of microseconds since 1970 in UTC. On an integer axis, each value stands for
one day, so dates and integers share one set of rules. Ranges here include both ends.

A chain of steps says how far one end of a range moves. From `d = CAST(ts - INTERVAL 4 HOUR AS
DATE)` and a range of `d`, the range of `ts` follows by: keep to whole days, widen to the ends of
those days, shift by four hours. Walking a chain backwards answers the opposite question: which
`d` can a given `ts` affect?
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from smelt.diagnostics import Location

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

_EPOCH = date(1970, 1, 1).toordinal()
_MOST_CHAINS = 16


class Unit(NamedTuple):
    """Periods of whole months, or else of a fixed length that start from `origin`."""

    length: int = 0
    months: int = 0
    origin: int = 0

    @property
    def longest(self) -> int:
        return self.length or self.months * 31 * DAY

    def floor(self, instant: int) -> int:
        if self.length:
            return instant - (instant - self.origin) % self.length
        return self._month_start(instant, 0)

    def following(self, instant: int) -> int:
        """The start of the next period."""
        return self.floor(instant) + self.length if self.length else self._month_start(instant, 1)

    def ceil(self, instant: int) -> int:
        return self.following(instant - 1)

    def _month_start(self, instant: int, periods_on: int) -> int:
        # The calendar repeats every 400 years, which keeps any instant within `date`'s range.
        cycles, days = divmod(instant // DAY, 146_097)
        day = date.fromordinal(days + _EPOCH)
        months = day.year * 12 + day.month - 1
        year, month = divmod(months - months % self.months + periods_on * self.months, 12)
        return (date(year, month + 1, 1).toordinal() - _EPOCH + cycles * 146_097) * DAY


DAYS = Unit(DAY)
SUNDAY_WEEKS = Unit(WEEK, origin=3 * DAY)
UNITS = {
    "second": Unit(SECOND),
    "minute": Unit(MINUTE),
    "hour": Unit(HOUR),
    "day": DAYS,
    "week": Unit(WEEK, origin=4 * DAY),
    "month": Unit(months=1),
    "quarter": Unit(months=3),
    "year": Unit(months=12),
}


class Margin(NamedTuple):
    """A frame or join band in the SQL that widens a read."""

    size: int
    location: Location


@dataclass(frozen=True, slots=True)
class Shift:
    by: int
    margins: tuple[Margin, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Widen:
    """Anywhere in the same period."""

    unit: Unit


@dataclass(frozen=True, slots=True)
class Align:
    """Only the first instant of a period can occur."""

    unit: Unit


@dataclass(frozen=True, slots=True)
class Drift:
    """As far as this input's event times stray outside their partitions; a run measures it."""

    input: str


Step: TypeAlias = Shift | Widen | Align | Drift
Chain: TypeAlias = tuple[Step, ...]
Drifts: TypeAlias = Mapping[str, int]


def carry(chain: Chain, instant: int, *, upper: bool, drifts: Drifts) -> int:
    """Where a chain takes the lower or the upper end of a range."""
    for step in chain:
        match step:
            case Shift(by):
                instant += by
            case Widen(unit):
                instant = unit.following(instant) - 1 if upper else unit.floor(instant)
            case Align(unit):
                instant = unit.floor(instant) if upper else unit.ceil(instant)
            case Drift(input):
                instant += drifts.get(input, 0) * (1 if upper else -1)
    return instant


def backwards(chain: Chain) -> Chain:
    """The chain for the opposite end, in the opposite direction."""
    return tuple(Shift(-s.by, s.margins) if isinstance(s, Shift) else s for s in reversed(chain))


def joined(chain: Chain, more: Iterable[Step]) -> Chain:
    """One chain after another, with shifts summed and repeated steps dropped."""
    steps = list(chain)
    for step in more:
        if not isinstance(step, Shift):
            if not steps or steps[-1] != step:
                steps.append(step)
            continue
        place = len(steps)
        while place and _commutes(steps[place - 1], step):
            place -= 1
        if place and isinstance(earlier := steps[place - 1], Shift):
            margins = tuple(dict.fromkeys(earlier.margins + step.margins))
            steps[place - 1] = Shift(earlier.by + step.by, margins)
        elif step.by:
            steps.insert(place, step)
    return tuple(steps)


def _commutes(step: Step, shift: Shift) -> bool:
    if isinstance(step, Widen | Align):
        return bool(step.unit.length) and shift.by % step.unit.length == 0
    return isinstance(step, Drift)


End: TypeAlias = tuple[Chain, ...]
"""The furthest of several chains. None at all leaves that end of the range open."""


class Span(NamedTuple):
    """A range of one column as a function of a range of another."""

    lower: End = ()
    upper: End = ()

    @property
    def closed(self) -> bool:
        return bool(self.lower and self.upper)

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.lower + self.upper for step in chain]

    @property
    def drifts(self) -> int:
        return sum(isinstance(step, Drift) for step in self.steps)

    def over(self, first: int, last: int, drifts: Drifts) -> tuple[int | None, int | None]:
        return (
            min((carry(c, first, upper=False, drifts=drifts) for c in self.lower), default=None),
            max((carry(c, last, upper=True, drifts=drifts) for c in self.upper), default=None),
        )

    def then(self, other: "Span") -> "Span":
        return Span(
            _furthest([joined(a, b) for a in self.lower for b in other.lower], upper=False),
            _furthest([joined(a, b) for a in self.upper for b in other.upper], upper=True),
        )

    def reversed(self) -> "Span":
        return Span(tuple(map(backwards, self.upper)), tuple(map(backwards, self.lower)))

    def union(self, other: "Span") -> "Span":
        return Span(
            _furthest(self.lower + other.lower, upper=False) if self.lower and other.lower else (),
            _furthest(self.upper + other.upper, upper=True) if self.upper and other.upper else (),
        )

    def narrowed(self, other: "Span") -> "Span":
        """Both spans hold, so either end may come from either: take the tighter."""
        if self is OPEN or self == other:
            return other
        return Span(
            other.lower if _slack(other.lower, False) < _slack(self.lower, False) else self.lower,
            other.upper if _slack(other.upper, True) < _slack(self.upper, True) else self.upper,
        )


OPEN = Span()
SAME = Span(((),), ((),))


def along(*steps: Step) -> Span:
    """Both ends take the same steps."""
    return Span((steps,), (steps,))


@lru_cache(maxsize=4096)
def _slack(end: End, upper: bool) -> float:
    """How far an end reaches from an ordinary day. It only chooses among sound spans."""
    day = 20_222 * DAY
    instant, sign = (day + DAY - 1, 1) if upper else (day, -1)
    drifts = {step.input: HOUR for chain in end for step in chain if isinstance(step, Drift)}
    reached = (carry(chain, instant, upper=upper, drifts=drifts) for chain in end)
    return max((sign * (to - instant) for to in reached), default=float("inf"))


def _furthest(chains: Sequence[Chain], *, upper: bool) -> End:
    """Drop each chain that another always outreaches. Too many to follow leave the end open."""
    if len(chains) < 2:
        return tuple(chains)
    kept: list[Chain] = []
    for chain in chains:
        if not any(_outreaches(other, chain, upper) for other in kept):
            kept = [other for other in kept if not _outreaches(chain, other, upper)] + [chain]
    return tuple(kept) if len(kept) <= _MOST_CHAINS else ()


def _outreaches(chain: Chain, other: Chain, upper: bool) -> bool:
    (shape, shifts), (other_shape, other_shifts) = _split(chain), _split(other)
    return shape == other_shape and all(
        mine >= theirs if upper else mine <= theirs
        for mine, theirs in zip(shifts, other_shifts, strict=True)
    )


def _split(chain: Chain) -> tuple[list[Step], list[int]]:
    """A chain's other steps, and the shift before, between and after them."""
    shape: list[Step] = []
    shifts = [0]
    for step in chain:
        if isinstance(step, Shift):
            shifts[-1] += step.by
        else:
            shape.append(step)
            shifts.append(0)
    return shape, shifts


@lru_cache(maxsize=1024)
def margins_around(span: Span, partitions: Unit) -> tuple[int, int]:
    """The most that a closed span reaches before and after any one partition."""
    coarsest = max((s.unit.longest for s in span.steps if isinstance(s, Widen | Align)), default=0)
    # Enough partitions to meet every way that they can lie across the span's periods.
    cycle = 1461 * DAY if coarsest > WEEK else coarsest
    start = partitions.floor(19_723 * DAY)
    stop, before, after = start + cycle, 0, 0
    while start <= stop:
        end = partitions.following(start)
        first, last = span.over(start, end - 1, {})
        assert first is not None and last is not None
        before, after = max(before, start - first), max(after, last + 1 - end)
        start = end
    return before, after


def ends_before(span: Span, partitions: Unit) -> bool:
    """Whether all that a span reaches from any one partition lies before that partition."""
    start = partitions.floor(19_723 * DAY)
    for _ in range(400):  # Enough to meet every way that partitions lie across periods.
        end = partitions.following(start)
        _, last = span.over(start, end - 1, {})
        if last is None or last >= start or span.drifts:
            return False
        start = end
    return True
