"""Inputs whose rows used to count once, and can now count more often."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from smelt.analysis.facts import ColumnFacts, Facts
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta
from smelt.diff.report import Direction
from smelt.diff.routes import Duplicated, Repeated, worsened
from smelt.planning.profile import Profile
from smelt.project.names import short_name


@dataclass
class FanOut:
    """Where one input's repeated rows show: in the output, in totals, or else in a filter."""

    cause: Repeated | Duplicated
    in_output: bool = False
    totals: list[str] = field(default_factory=list)


def repeat_changes(versions: Versions) -> Iterator[Delta]:
    worse = _fan_outs(versions)
    counterparts = {after.name: before for before, after in versions.pairs}
    _add_new_sums(worse, versions.new, counterparts)
    yield from _deltas(worse, Direction.DOWNGRADE)
    better = {
        origin: undone
        for origin, undone in _fan_outs(Versions(versions.new, versions.old)).items()
        if origin not in worse and isinstance(undone.cause, Repeated) and undone.cause.was_once
    }
    yield from _deltas(better, Direction.UPGRADE)


def inflated_sums(profile: Profile) -> Iterator[Delta]:
    """Of a new model, which has no earlier version to be compared with."""
    found: dict[str, FanOut] = {}
    _add_new_sums(found, profile, {})
    return _deltas(found, Direction.DOWNGRADE)


def _fan_outs(versions: Versions) -> dict[str, FanOut]:
    old, new, found = versions.old.facts, versions.new.facts, dict[str, FanOut]()
    for origin, cause in _in_output(versions):
        found.setdefault(origin, FanOut(cause)).in_output = True
    for before, after in versions.pairs:
        counted = worsened(before.tally.counted, after.tally.counted, {})
        for origin, cause in (*counted, *_newly_counted(versions.old, before, after)):
            found.setdefault(origin, FanOut(cause)).totals.append(after.name)
    for origin, cause in worsened(old.filter_tally.counted, new.filter_tally.counted, {}):
        found.setdefault(origin, FanOut(cause))
    # Where a join fans out for want of a deduplication, that is the one thing to tell.
    repeated = {origin: one for origin, one in found.items() if isinstance(one.cause, Repeated)}
    return repeated or found


def _in_output(versions: Versions) -> Iterator[tuple[str, Repeated | Duplicated]]:
    old, new, names = versions.old.facts, versions.new.facts, versions.now_called
    key = tuple(names[name] for key in old.keys[:1] for name in key if name in names)
    is_still_keyed = bool(old.keys) and new.is_key(key)
    # A model that has lost its last key is a risk already, and any route may say why.
    is_keyless_now = bool(old.keys) and not new.keys
    routes = worsened(old.occurrences, new.occurrences, names, set(key), every_route=is_keyless_now)
    for origin, cause in routes:
        if isinstance(cause, Duplicated):
            is_news = not old.keys  # Or else the key holds, or its loss is told.
        else:
            has_new_arm = cause.by.kind == "union" and _paths(new, origin) > _paths(old, origin)
            is_news = not (has_new_arm and is_still_keyed)
        if is_news:
            yield origin, cause


def _paths(facts: Facts, origin: str) -> int:
    return sum(one.paths for one in facts.occurrences if one.origin == origin)


def _newly_counted(
    old: Profile, before: ColumnFacts, after: ColumnFacts
) -> Iterator[tuple[str, Repeated]]:
    """Repeats that an aggregate was blind to, as COUNT(DISTINCT) is, and now counts."""
    measures = old.grouping.measures if old.grouping else ()
    if not before.tally.counted and any(measure.name == before.name for measure in measures):
        for origin in sorted(before.origins):
            routes = [one for one in after.tally.counted if one.origin == origin]
            if routes and all(one.multipliers for one in routes):
                yield origin, Repeated(routes[0].multipliers[-1])


def _add_new_sums(
    found: dict[str, FanOut], profile: Profile, counterparts: dict[str, ColumnFacts]
) -> None:
    for column in profile.facts.columns:
        before = counterparts.get(column.name)
        known = {one.origin for one in before.tally.counted if one.multipliers} if before else ()
        for one in column.tally.inflated:
            if one.origin not in known:
                totals = found.setdefault(one.origin, FanOut(Repeated(one.multipliers[-1]))).totals
                totals.append(column.name)


def _deltas(found: dict[str, FanOut], direction: Direction) -> Iterator[Delta]:
    worse = direction is Direction.DOWNGRADE
    for origin, fan_out in found.items():
        values = ("once", "repeated") if worse else ("repeated", "once")
        at = fan_out.cause.by.location if worse and isinstance(fan_out.cause, Repeated) else None
        yield Delta("fan_out_join", short_name(origin), direction, *values, "", at, about=fan_out)
