"""Compare two surveys of an input.

A hash cannot show that a partition which has grown still holds its old rows. But they all lay at
or below its peaks, and new rows mostly lie beyond. So if fewer rows than before lie there now, or
as many with another hash, then old ones have changed. If more do, nothing is known.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from smelt.analysis.timeline import Unit
from smelt.runner.records import Seen, Stamp, Stamps
from smelt.statements.ranges import Ranges

Shift: TypeAlias = Literal["new", "grown", "altered"]

_MOST_OUTGROWN = 100  # Each adds a condition that every row is tested by.


class Comparison(NamedTuple):
    stamps: Stamps
    """What to keep for the next comparison."""
    differences: dict[int | None, Shift]
    involved: list[Stamp]
    """The stamps of the partitions that differ, old and new."""
    outgrown: dict[int, Stamp]
    """The old stamps of the partitions that grew, where they have a hash and peaks."""

    def given_rows_up_to_peaks(self, rows: Iterable[tuple[Any, ...]]) -> "Comparison":
        found = {start: (count, digest) for start, count, digest in rows}
        differences = dict(self.differences)
        for start, old in self.outgrown.items():
            count, digest = found.get(start, (0, None))
            if count <= old.rows and (count, digest) != (old.rows, old.digest):
                differences[start] = "altered"
        return self._replace(differences=differences)

    def ranges(self, kind: Shift, unit: Unit) -> Ranges:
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
    differences: dict[int | None, Shift] = {}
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
    grown = sorted(s for s, found in differences.items() if found == "grown" and s is not None)
    outgrown = {s: before[s] for s in grown[-_MOST_OUTGROWN:] if before[s].peaks and not expired(s)}
    return Comparison(stamps, differences, involved, outgrown)


def stamp_of(row: Sequence[Any], tracked: int) -> Stamp:
    """From a row of a survey, without its start."""
    rows, digest, untimed, *rest = row
    return Stamp(rows, digest, untimed, tuple(rest[: 2 * tracked]), tuple(rest[2 * tracked :]))


def in_terms_of(seen: Seen, hasher: str, rising: tuple[str, ...]) -> Seen:
    """Without the hashes and peaks that were taken in another way."""
    stamps = seen.stamps
    if hasher != seen.hasher:
        stamps = {start: stamp._replace(digest=None, peaks=()) for start, stamp in stamps.items()}
    elif rising != seen.rising:
        stamps = {start: stamp._replace(peaks=()) for start, stamp in stamps.items()}
    return seen._replace(hasher=hasher, rising=rising, stamps=stamps)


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


def _difference(old: Stamp | None, new: Stamp | None, *, append_only: bool) -> Shift | None:
    if old is None or new is None:
        return "new" if new else "altered"
    if old.rows != new.rows:
        return "grown" if append_only and new.rows > old.rows else "altered"
    if old.digest is None or new.digest is None:
        return None if append_only else "altered"
    return None if old.digest == new.digest else "altered"
