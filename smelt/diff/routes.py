"""Pair the routes by which two versions read their inputs, and find those that got worse."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from smelt.analysis.facts import Grain, Multiplier, Occurrence
from smelt.analysis.global_names import split_name
from smelt.analysis.predicates import Clause, implies, is_flag, relates, values_in


class Repeated(NamedTuple):
    """A row arrives more often."""

    by: Multiplier
    was_once: bool = True
    loosened: frozenset[str] = frozenset()
    """The values that the join now asks less of, if it is not a new one."""


class Duplicated(NamedTuple):
    """Rows that were reduced to one now all arrive."""

    was: Grain
    now: Grain | None


def worsened(
    old: Sequence[Occurrence],
    new: Sequence[Occurrence],
    now_called: Mapping[str, str],
    key: Set[str] = frozenset(),
    *,
    every_route: bool = False,
) -> Iterator[tuple[str, Repeated | Duplicated]]:
    """Each origin with a route that got worse, and how. `key` is in the new version's names.

    How often an input is looked up is of no account, unless `every_route` is asked for.
    """
    if old == new:
        return
    for before, after in _pairs(old, new, now_called, key):
        if before.looked_up and not every_route:
            continue
        if cause := (
            _repeated(before, after)
            or _loosened(before, after, is_first=before is old[0])
            or _duplicated(before.grain, after.grain)
        ):
            yield after.origin, cause


def _pairs(
    old: Sequence[Occurrence],
    new: Sequence[Occurrence],
    now_called: Mapping[str, str],
    key: Set[str],
) -> list[tuple[Occurrence, Occurrence]]:
    """Routes of one origin go together if they feed the same columns, or else if they are alike."""

    def likeness(pair: tuple[Occurrence, Occurrence]) -> tuple[int, ...]:
        before, after = pair
        common = after.feeds & {now_called.get(name, name) for name in before.feeds}
        return (
            len(common & key),
            len(common),
            # COUNT(*) reads no column, so a second use of its input is told by coming second.
            len(new) > len(old) and before is old[0] and after is new[0] and not before.feeds,
            bool(before.multipliers) == bool(after.multipliers),
            _causes(before) == _causes(after),
            before.grain == after.grain,
            before.multipliers == after.multipliers,
        )

    candidates = [(a, b) for a in old for b in new if a.origin == b.origin]
    if len({before.origin for before, _ in candidates}) < len(candidates):  # Some have a choice.
        candidates.sort(key=likeness, reverse=True)
    unpaired_old, unpaired_new = ({one: one.paths for one in side} for side in (old, new))
    pairs = []
    for before, after in candidates:
        if paths := min(unpaired_old[before], unpaired_new[after]):
            unpaired_old[before] -= paths
            unpaired_new[after] -= paths
            pairs.append((before, after))
    return sorted(pairs, key=lambda pair: new.index(pair[1]))


def _repeated(before: Occurrence, after: Occurrence) -> Repeated | None:
    """A view that is inlined gives its place to the joins inside it, which adds no multiplier."""
    was, now = _causes(before), _causes(after)
    added = (one for one in after.multipliers if _cause(one) in now - was)
    return Repeated(next(added), was_once=not was) if was < now else None


def _loosened(before: Occurrence, after: Occurrence, *, is_first: bool) -> Repeated | None:
    """A flag picks a version only of what is joined to the first input. On that, it is a filter."""
    for join in after.multipliers:
        earlier = [was for was in before.multipliers if _can_become(was, join)]
        lost = [[c for c in _dropped(was, join) if is_first or relates(c)] for was in earlier]
        if lost and all(lost):
            return Repeated(join, was_once=False, loosened=values_in(lost[0]))
    return None


def _can_become(was: Multiplier, now: Multiplier) -> bool:
    """A join that asks something new is changed logic, and may be as strict as it was."""
    if was.model != now.model or not was.matching or not now.matching:
        return False
    asked = now.matching.asked
    return all(implies(was.matching.asked, c) for c in asked) and (
        was.name == now.name or any(map(relates, asked))
    )


def _dropped(was: Multiplier, now: Multiplier) -> list[Clause]:
    assert was.matching and now.matching
    dropped = [clause for clause in was.matching.picking if not implies(now.matching.asked, clause)]
    if was.name == now.name:
        return dropped
    # A view's other conditions may have moved elsewhere, but not those of the table that it joins.
    joined = _tables(filter(relates, now.matching.asked))
    return [clause for clause in dropped if is_flag(clause) and _tables([clause]) <= joined]


def _tables(clauses: Iterable[Clause]) -> set[str]:
    return {split_name(name)[0] for name in values_in(clauses)}


def _cause(multiplier: Multiplier) -> tuple[str, str]:
    return multiplier.kind, multiplier.name


def _causes(route: Occurrence) -> Counter[tuple[str, str]]:
    return Counter(map(_cause, route.multipliers))


def _duplicated(was: Grain | None, now: Grain | None) -> Duplicated | None:
    """One deduplication in place of another is changed logic, unless it keeps more rows apart."""
    if not was or not was.deduplications or (now and now.columns <= was.columns):
        return None
    is_finer = not now or now.deduplications < was.deduplications or now.columns > was.columns
    return Duplicated(was, now) if is_finer else None
