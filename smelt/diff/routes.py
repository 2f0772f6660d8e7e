"""Pair the routes by which two versions read their inputs, and find those that got worse."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from smelt.analysis.facts import Grain, Matching, Multiplier, Occurrence
from smelt.analysis.predicates import implies


class Repeated(NamedTuple):
    """A row arrives more often."""

    by: Multiplier
    loosened: bool = False
    """It could repeat before too, and now meets fewer conditions."""


class Duplicated(NamedTuple):
    """Rows that were reduced to one now all arrive."""

    was: Grain
    now: Grain | None


def worsened(
    old: Sequence[Occurrence],
    new: Sequence[Occurrence],
    now_called: Mapping[str, str],
    key: Set[str] = frozenset(),
) -> Iterator[tuple[str, Repeated | Duplicated]]:
    """Each origin with a route that got worse, and how. `key` is in the new version's names.

    While some input arrives once, it gives the rows their grain, and how often the others are
    looked up is of no account. With no such input, every route is held to what it was.
    """
    if old == new:
        return
    has_grain = not all(one.multipliers for one in old)
    for before, after in _pairs(old, new, now_called, key):
        if before.multipliers and has_grain:
            continue
        if cause := _repeated(before, after, is_first=before is old[0]):
            yield after.origin, cause
        elif before.grain and _lets_duplicates_in(before.grain, after.grain):
            yield after.origin, Duplicated(before.grain, after.grain)


def _pairs(
    old: Sequence[Occurrence],
    new: Sequence[Occurrence],
    now_called: Mapping[str, str],
    key: Set[str],
) -> Iterator[tuple[Occurrence, Occurrence]]:
    """Routes of one origin go together if they feed the same columns, or else if they are alike."""

    def likeness(pair: tuple[Occurrence, Occurrence]) -> tuple[int, ...]:
        before, after = pair
        common = after.feeds & {now_called.get(name, name) for name in before.feeds}
        return (
            len(common & key),
            len(common),
            bool(before.multipliers) == bool(after.multipliers),
            _causes(before) == _causes(after),
            before.grain == after.grain,
            before.multipliers == after.multipliers,
        )

    unpaired_old, unpaired_new = ({one: one.paths for one in side} for side in (old, new))
    candidates = [(a, b) for a in old for b in new if a.origin == b.origin]
    for before, after in sorted(candidates, key=likeness, reverse=True):
        if paths := min(unpaired_old[before], unpaired_new[after]):
            unpaired_old[before] -= paths
            unpaired_new[after] -= paths
            yield before, after


def _repeated(before: Occurrence, after: Occurrence, *, is_first: bool) -> Repeated | None:
    """A view that is inlined gives its place to the joins inside it, which adds no multiplier."""
    was, now = _causes(before), _causes(after)
    if was < now:
        return Repeated(next(m for m in after.multipliers if (m.kind, m.name) in now - was))
    # Routes that were merged keep the conditions of only one of them.
    if was == now and is_first and before.paths == after.paths == 1:
        for join in after.multipliers:
            earlier = (one.matching for one in before.multipliers if _cause(one) == _cause(join))
            if all(_is_looser(matching, join.matching) for matching in earlier):
                return Repeated(join, loosened=True)
    return None


def _cause(multiplier: Multiplier) -> tuple[str, str]:
    return multiplier.kind, multiplier.name


def _causes(route: Occurrence) -> Counter[tuple[str, str]]:
    return Counter(map(_cause, route.multipliers))


def _is_looser(was: Matching, now: Matching) -> bool:
    asks_nothing_new = all(implies(was.asked, clause) for clause in now.asked)
    return asks_nothing_new and not all(implies(now.asked, clause) for clause in was.picking)


def _lets_duplicates_in(was: Grain, now: Grain | None) -> bool:
    if not was.deduplicated or now is None:
        return was.deduplicated
    return now.columns > was.columns if now.deduplicated else not now.columns <= was.columns
