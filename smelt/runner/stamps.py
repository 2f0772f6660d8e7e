"""Compare two surveys of an input."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from smelt.analysis.timeline import Unit
from smelt.runner.ledger import Stamp, Stamps
from smelt.statements.ranges import Ranges

Difference: TypeAlias = Literal["new", "grown", "altered"]


class Comparison(NamedTuple):
    stamps: Stamps
    """What to keep for the next comparison."""
    differences: dict[int | None, Difference]
    involved: list[Stamp]
    """The stamps of the partitions that differ, old and new."""

    def ranges(self, kind: Difference, unit: Unit) -> Ranges:
        starts = (start for start, found in self.differences.items() if found == kind)
        return partitions(starts, unit)

    def times(self, column: int) -> Ranges:
        """Where the rows that came or went lie, in one tracked column."""
        pairs = (stamp.extremes[2 * column : 2 * column + 2] for stamp in self.involved)
        return Ranges((a, b + 1) for a, b in pairs if a is not None and b is not None)


def compare(
    before: Stamps,
    found: Stamps,
    *,
    surveyed: Callable[[int], bool],
    expired: Callable[[int], bool],
    append_only: bool,
) -> Comparison:
    stamps = dict(before)
    differences: dict[int | None, Difference] = {}
    for start in {s for s in before if s is None or surveyed(s)} | found.keys():
        old, new = before.get(start), found.get(start)
        if old and start is not None and expired(start) and (not new or new.rows < old.rows):
            continue  # Rows that the source has let go of still count.
        if difference := _difference(old, new, append_only=append_only):
            differences[start] = difference
        if new is None:
            del stamps[start]
        elif difference or new.digest is not None:
            stamps[start] = new
    involved = [stamp for s in differences for stamp in (before.get(s), found.get(s)) if stamp]
    return Comparison(stamps, differences, involved)


def partitions(starts: Iterable[int | None], unit: Unit) -> Ranges:
    return Ranges((start, unit.following(start)) for start in starts if start is not None)


def drift(stamps: Stamps, column: int, unit: Unit) -> int:
    """How far the times in one tracked column stray outside their partitions."""
    furthest = 0
    for start, stamp in stamps.items():
        first, last = stamp.extremes[2 * column : 2 * column + 2]
        if start is not None and first is not None and last is not None:
            furthest = max(furthest, start - first, last + 1 - unit.following(start))
    return furthest


def _difference(old: Stamp | None, new: Stamp | None, *, append_only: bool) -> Difference | None:
    if old is None or new is None:
        return "new" if new else "altered"
    if old.rows != new.rows:
        return "grown" if append_only and new.rows > old.rows else "altered"
    if old.digest is None or new.digest is None:
        return None if append_only else "altered"
    return None if old.digest == new.digest else "altered"
