"""Inputs whose rows used to count once, and can now count more often."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from smelt.analysis.facts import ColumnFacts, Multiplier, Occurrence
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta
from smelt.diff.report import Direction
from smelt.planning.profile import Profile
from smelt.project.names import short_name


@dataclass
class FanOut:
    """Where one input's repeated rows show: in the output, in totals, or else in a filter."""

    cause: Multiplier
    in_output: bool = False
    totals: list[str] = field(default_factory=list)


def repeat_changes(versions: Versions) -> Iterator[Delta]:
    worse = _fan_outs(versions.old, versions.new, versions.pairs)
    counterparts = {after.name: before for before, after in versions.pairs}
    _add_new_sums(worse, versions.new, counterparts)
    yield from _deltas(worse, Direction.DOWNGRADE)
    better = _fan_outs(versions.new, versions.old, [(b, a) for a, b in versions.pairs])
    yield from _deltas({k: v for k, v in better.items() if k not in worse}, Direction.UPGRADE)


def inflated_sums(profile: Profile) -> Iterator[Delta]:
    """Of a new model, which has no earlier version to be compared with."""
    found: dict[str, FanOut] = {}
    _add_new_sums(found, profile, {})
    return _deltas(found, Direction.DOWNGRADE)


def _fan_outs(
    old: Profile, new: Profile, pairs: Sequence[tuple[ColumnFacts, ColumnFacts]]
) -> dict[str, FanOut]:
    found: dict[str, FanOut] = {}
    for origin, cause in _regressions(old.facts.occurrences, new.facts.occurrences):
        found.setdefault(origin, FanOut(cause)).in_output = True
    if turned := _turned_around(old, new, {before.name: after.name for before, after in pairs}):
        found.setdefault(turned.origin, FanOut(turned.multipliers[-1])).in_output = True
    for before, after in pairs:
        counted = dict(_regressions(before.tally.counted, after.tally.counted))
        for origin, cause in (_joined_to_itself(before, after) | counted).items():
            found.setdefault(origin, FanOut(cause)).totals.append(after.name)
        for origin, cause in _newly_counted(old, before, after):
            found.setdefault(origin, FanOut(cause)).totals.append(after.name)
    filtered = old.facts.filter_tally.counted, new.facts.filter_tally.counted
    for origin, cause in _regressions(*filtered):
        found.setdefault(origin, FanOut(cause))
    return found


def _joined_to_itself(before: ColumnFacts, after: ColumnFacts) -> dict[str, Multiplier]:
    """The added copy of an input can arrive once, while the copy that is summed now repeats."""
    old, new = before.tally.counted, after.tally.counted
    if old and new and new[0].multipliers and not any(map(_may_repeat, old)):
        origin = new[0].origin
        if origin == old[0].origin and origin in before.origins:
            return {origin: new[0].multipliers[-1]}
    return {}


def _newly_counted(
    old: Profile, before: ColumnFacts, after: ColumnFacts
) -> Iterator[tuple[str, Multiplier]]:
    """Repeats that an aggregate was blind to, as COUNT(DISTINCT) is, and now counts."""
    measures = old.grouping.measures if old.grouping else ()
    if not before.tally.counted and any(measure.name == before.name for measure in measures):
        for origin in sorted(before.origins):
            routes = [one for one in after.tally.counted if one.origin == origin]
            if routes and all(one.multipliers for one in routes):
                yield origin, routes[0].multipliers[-1]


def _turned_around(old: Profile, new: Profile, names: dict[str, str]) -> Occurrence | None:
    """In a self-join the two routes can swap roles, which leaves their counts as they were."""
    for before, after in zip(old.facts.occurrences[:1], new.facts.occurrences, strict=False):
        if before.origin == after.origin and _repeats(after) and not _may_repeat(before):
            keys = [key for key in old.facts.keys if names.keys() >= set(key)]
            if any(not new.facts.is_key(tuple(names[name] for name in key)) for key in keys):
                return after
    return None


def _add_new_sums(
    found: dict[str, FanOut], profile: Profile, counterparts: dict[str, ColumnFacts]
) -> None:
    for column in profile.facts.columns:
        before = counterparts.get(column.name)
        known = {one.origin for one in before.tally.counted if _may_repeat(one)} if before else ()
        for one in column.tally.inflated:
            if one.origin not in known:
                totals = found.setdefault(one.origin, FanOut(one.multipliers[-1])).totals
                totals.append(column.name)


def _regressions(
    old: Sequence[Occurrence], new: Sequence[Occurrence]
) -> Iterator[tuple[str, Multiplier]]:
    """Each origin that lost a route where it arrived once, and gained one where it repeats."""
    if not old or not new or old == new:
        return
    for origin in dict.fromkeys(one.origin for one in new):
        before, now = ([one for one in side if one.origin == origin] for side in (old, new))
        began = _more(_paths(before, _may_repeat), _paths(now, _repeats))
        # Arms that overlap must not hide a join that starts to multiply one of them.
        began |= _more(_paths(before, _is_multiplied), _paths(now, _is_multiplied))
        known = {(m.kind, m.name) for one in before for m in one.multipliers}
        causes = [m for one in now for m in one.multipliers]
        # Where every input already repeated, one more multiplying join is a regression too.
        # A view that is inlined gives its place to the joins inside it, which adds none.
        deepened = (
            origin == old[0].origin
            and _fewest(old) > 0
            and _fewest(before) < _fewest(now)
            and known <= {(m.kind, m.name) for m in causes}
        )
        if began or deepened:
            yield origin, next((m for m in causes if (m.kind, m.name) not in known), causes[-1])


def _fewest(occurrences: Sequence[Occurrence]) -> int:
    return min(len(one.multipliers) for one in occurrences)


def _repeats(one: Occurrence) -> bool:
    return bool(one.multipliers)


def _may_repeat(one: Occurrence) -> bool:
    return _repeats(one) or one.may_overlap


def _is_multiplied(one: Occurrence) -> bool:
    return any(multiplier.kind != "union" for multiplier in one.multipliers)


class _Paths(NamedTuple):
    once: int
    repeated: int


def _paths(occurrences: list[Occurrence], repeats: Callable[[Occurrence], bool]) -> _Paths:
    repeated = sum(one.paths for one in occurrences if repeats(one))
    return _Paths(sum(one.paths for one in occurrences) - repeated, repeated)


def _more(before: _Paths, now: _Paths) -> bool:
    return now.once < before.once and now.repeated > before.repeated


def _deltas(found: dict[str, FanOut], direction: Direction) -> Iterator[Delta]:
    worse = direction is Direction.DOWNGRADE
    for origin in sorted(found):
        fan_out = found[origin]
        yield Delta(
            "fan_out_join",
            short_name(origin),
            direction,
            *(("once", "repeated") if worse else ("repeated", "once")),
            location=fan_out.cause.location if worse else None,
            about=fan_out,
        )
