"""Inputs whose rows used to survive a join, and can now be lost in it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from smelt.analysis.facts import Match
from smelt.diff.column_changes import Versions
from smelt.diff.dimensions import Delta
from smelt.diff.report import Direction
from smelt.planning.profile import Profile
from smelt.project.names import short_name

BY_DECLARATION = "referential_integrity"

_Pair = tuple[str, str]


def drop_changes(versions: Versions) -> Iterator[Delta]:
    """A join that is new is changed logic. One that stops keeping its rows is a risk."""
    old, new = versions.old.facts.matches, versions.new.facts.matches
    if old == new:
        return
    worse = dict(_regressions(old, new))
    for origin, match in worse.items():
        yield _delta(origin, match, Direction.DOWNGRADE, old)
    for origin, match in dict(_regressions(new, old)).items():
        if origin not in worse:
            yield _delta(origin, match, Direction.UPGRADE, new)


def null_traps(profile: Profile) -> Iterator[Delta]:
    """Of a new model, which has no earlier version to be compared with."""
    own = frozenset(match for match in profile.facts.matches if match.model == profile.name)
    for origin, match in dict(_regressions(frozenset(), own)).items():
        yield _delta(origin, match, Direction.DOWNGRADE, ())


def _regressions(old: frozenset[Match], new: frozenset[Match]) -> Iterator[tuple[str, Match]]:
    gone, come = old - new, new - old
    no_longer_kept = _pairs(gone, "kept") - _pairs(come, "kept")
    lost = (_pairs(come, "join", "filter") - _pairs(gone, "join", "filter")) & no_longer_kept
    were, are = (sum(match.kind == "not in" for match in side) for side in (gone, come))
    traps = _pairs(come, "not in") - _pairs(gone, "not in") if are > were else Counter()
    for match in sorted(come, key=_order, reverse=True):
        wanted = traps if match.kind == "not in" else lost if match.kind != "kept" else Counter()
        yield from ((origin, match) for origin, other in _each(match) if wanted[origin, other])


def _pairs(matches: Iterable[Match], *kinds: str) -> Counter[_Pair]:
    return Counter(pair for match in matches if match.kind in kinds for pair in _each(match))


def _each(match: Match) -> list[_Pair]:
    return [(origin, other) for origin in sorted(match.rows) for other in sorted(match.other)]


def _order(match: Match) -> tuple[object, ...]:
    return match.kind, sorted(match.rows), sorted(match.other), sorted(match.on)


def _delta(origin: str, match: Match, direction: Direction, others: Iterable[Match]) -> Delta:
    """`match` drops rows. `others` are those of the version that keeps them."""
    same_join = match.lookup and any(m.kind == "kept" and m.lookup == match.lookup for m in others)
    reason = BY_DECLARATION if same_join else ""
    worse = direction is Direction.DOWNGRADE
    values = ("kept", "may drop") if worse else ("may drop", "kept")
    at = match.location if worse else None
    return Delta("rows_may_drop", short_name(origin), direction, *values, reason, at, about=match)
