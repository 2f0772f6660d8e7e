"""Whether the rows of one key lie close together in time, as a keyed model with a clock needs."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from smelt.planning.bounds import in_words, microseconds
from smelt.planning.profile import Profile


class KeyLocality(NamedTuple):
    route: Literal["key-embedded", "key-determined", "recurrence-bounded"]
    slice: str
    """Where the stored rows of a window's keys lie."""
    settle_bound: str
    """When a partition stops changing."""


def key_locality(profile: Profile) -> KeyLocality | None:
    if profile.model.settings.grain != "key" or not profile.clock:
        return None
    key = {name.lower() for name in profile.key or ()}

    def within_key(names: Iterable[str]) -> bool:
        return key.issuperset(map(str.lower, names))

    if within_key([profile.clock.column]):
        return KeyLocality("key-embedded", "the window and its margins", _settled(profile, 0))
    determined = KeyLocality("key-determined", "the partitions of the new rows", "never")
    for read in profile.inputs.values():
        if read.clock and read.unique_key and within_key(read.unique_key):
            return determined
        if read.key_recurrence and within_key(read.key_recurrence.key):
            window = microseconds(read.key_recurrence.window)
            extent = f"the window and {in_words(window)} before"
            return KeyLocality("recurrence-bounded", extent, _settled(profile, window))
    clocks = [profile.clock, *(read.clock for read in profile.inputs.values() if read.clock)]
    times = {name.lower() for c in clocks for name in (c.column, c.event_column) if name}
    for rule in profile.model.settings.functional_dependencies:
        if within_key(rule.key) and rule.determines.lower() in times:
            return determined
    return determined if profile.reach or (profile.entities and not profile.grouping) else None


def _settled(profile: Profile, recurrence: int) -> str:
    if any(cell.not_local for cell in profile.cells if cell.trigger.input):
        return "never"
    margins = (bound.lateness + bound.after for bound in profile.bounds.values())
    wait = recurrence + max(margins, default=0)
    return f"{in_words(wait)} after its end" if wait else "at its end"
