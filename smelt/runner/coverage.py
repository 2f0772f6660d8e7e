"""The time that a run leaves complete. It is for people and for steps; no result depends on it."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_

from smelt.planning.window import Window
from smelt.runner.changes import Change
from smelt.runner.records import EntryOf
from smelt.statements.ranges import NOTHING, Ranges, before


def coverage_after(
    changes: Sequence[Change], window: Window | None, now: int, entry_of: EntryOf
) -> Ranges:
    """What every clocked input has delivered. A period that is still running is not complete."""
    delivered = list(_delivered(changes, window, now, entry_of))
    if not delivered:
        return NOTHING
    # An input that starts later than the others has simply had nothing to say before.
    first = min((ranges.start for ranges in delivered if ranges), default=0)
    since_first = (
        ranges | Ranges([(first, ranges.start)]) if ranges else ranges for ranges in delivered
    )
    return reduce(and_, since_first)


def _delivered(
    changes: Sequence[Change], window: Window | None, now: int, entry_of: EntryOf
) -> Iterator[Ranges]:
    for change in changes:
        read, seen = change.read, change.seen
        if not read.clock:
            continue
        if read.kind == "model":
            if (upstream := entry_of(read.name)) and upstream.coverage:
                yield upstream.coverage & before(seen.frontier or 0)
            continue
        starts = [start for start in seen.stamps if start is not None]
        if seen.frontier is None or not starts:
            yield NOTHING
            continue
        end = seen.frontier
        if not read.integer_axis:
            end = min(end, read.clock.unit.floor(now))
        applies = window and window.integers == read.integer_axis
        yield Ranges(
            [(window.start, min(window.end, end)) if window and applies else (min(starts), end)]
        )
