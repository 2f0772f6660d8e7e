"""Sets of instants, as half-open ranges, and how a model's reach maps them to one another."""

from collections.abc import Iterable, Iterator, Mapping

from smelt.analysis.facts import Reach
from smelt.analysis.timeline import Drifts, Span, Unit

END_OF_TIME = 2**120
"""Beyond every instant and every 64-bit integer: an end there is open."""


class Ranges(tuple[tuple[int, int], ...]):
    """In order, with none empty and no two that touch."""

    __slots__ = ()

    def __new__(cls, ranges: Iterable[Iterable[int]] = ()) -> "Ranges":
        merged: list[tuple[int, int]] = []
        for start, end in sorted(map(tuple, ranges)):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            elif start < end:
                merged.append((start, end))
        return super().__new__(cls, merged)

    def __or__(self, other: "Ranges") -> "Ranges":
        return Ranges((*self, *other))

    def __invert__(self) -> "Ranges":
        ends = [-END_OF_TIME, *(end for one in self for end in one), END_OF_TIME]
        return Ranges(zip(ends[::2], ends[1::2], strict=True))

    def __and__(self, other: "Ranges") -> "Ranges":
        return ~(~self | ~other)

    def __sub__(self, other: "Ranges") -> "Ranges":
        return self & ~other

    @property
    def start(self) -> int:
        return self[0][0]

    @property
    def end(self) -> int:
        return self[-1][1]

    def holds(self, instant: int) -> bool:
        return any(start <= instant < end for start, end in self)

    def whole(self, unit: Unit) -> "Ranges":
        """Widened to whole periods."""
        return Ranges(
            (
                start if is_open(start) else unit.floor(start),
                end if is_open(end) else unit.ceil(end),
            )
            for start, end in self
        )

    def through(self, span: Span, drifts: Drifts) -> "Ranges":
        moved = []
        for start, end in self:
            first, last = span.over(start, end - 1, drifts)
            low = -END_OF_TIME if first is None or is_open(start) else first
            moved.append((low, END_OF_TIME if last is None or is_open(end) else last + 1))
        return Ranges(moved)

    def batches(self, unit: Unit, length: int) -> Iterator["Ranges"]:
        """In whole periods that span at least `length` each. An open range cannot be cut."""
        for start, end in self:
            while start < end:
                cut = end if is_open(start) or is_open(end) else unit.ceil(start + max(length, 1))
                yield Ranges([(start, min(cut, end))])
                start = cut


NOTHING = Ranges()
EVERYTHING = Ranges([(-END_OF_TIME, END_OF_TIME)])


def union(many: Iterable[Ranges]) -> Ranges:
    return Ranges(one for ranges in many for one in ranges)


def is_open(end: int) -> bool:
    return abs(end) >= END_OF_TIME


def before(instant: int) -> Ranges:
    return Ranges([(-END_OF_TIME, instant)])


def needed(reach: Reach, region: Ranges, drifts: Drifts) -> dict[str, Ranges]:
    """By column, the input rows that a region of output depends on. Empty for all of them."""
    ranges = {column: region.through(span, drifts) for column, span in reach.spans}
    return {} if EVERYTHING in ranges.values() else ranges


def footprint(reach: Reach, changed: Mapping[str, Ranges], unit: Unit, drifts: Drifts) -> Ranges:
    """The output partitions that input rows in these ranges, by column, can affect."""
    if not reach.spans:
        return EVERYTHING if any(changed.values()) else NOTHING
    affected = (changed.get(c, NOTHING).through(span.reversed(), drifts) for c, span in reach.spans)
    return union(affected).whole(unit)
