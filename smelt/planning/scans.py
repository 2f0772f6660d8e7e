"""The part of each input that a run reads."""

from collections.abc import Mapping

from smelt.planning.profile import BACKFILL, Bound, Cell, Profile
from smelt.planning.window import Window


def clamps_of(profile: Profile, cell: Cell) -> Mapping[str, Bound]:
    """The inputs that this cell reads only around the region that it writes."""
    if cell.not_local and cell.trigger != BACKFILL:
        return {}
    bounded = (name for name, reach in profile.reach.items() if not reach.obstacle)
    return {name: profile.bounds[name] for name in bounded if name in profile.bounds}


def scan_of(profile: Profile, input_name: str, period: Window) -> Window | str:
    """The input's partitions behind a period of output, or why there is no fixed answer."""
    read, bound = profile.inputs[input_name], profile.bounds[input_name]
    assert read.clock
    if bound.kind != "bounded":
        return bound.why
    first, last = period.start, period.end - 1
    reach = profile.reach.get(input_name)
    by_region = profile.clock and reach and not reach.obstacle
    integers = profile.integer_axis if by_region else read.integer_axis
    if period.integers != integers:
        return f"the partitions are {'integers' if integers else 'dates'}, and the period is not"
    if profile.clock and reach and by_region:
        unit = profile.clock.unit
        region = unit.floor(first), unit.following(last) - 1
        ends = [end for _, span in reach.spans for end in span.over(*region, {}) if end is not None]
        first, last = min(ends), max(ends)
    unit = read.clock.unit
    return Window(unit.floor(first - bound.lateness), unit.following(last), read.integer_axis)
