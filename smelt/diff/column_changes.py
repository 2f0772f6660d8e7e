"""How two versions' columns correspond, and what changed in each."""

from collections.abc import Iterator

from smelt.analysis.facts import ColumnFacts
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction
from smelt.planning.aggregates import discriminants
from smelt.planning.profile import Profile

_NEUTRAL = Direction.NEUTRAL


class Versions:
    """Two profiles of one model, with their columns paired by name or else as renames."""

    def __init__(self, old: Profile, new: Profile) -> None:
        self.old, self.new = old, new
        self.pairs = [(a, b) for a in old.facts.columns if (b := new.facts.column(a.name))]
        self.removed = [c for c in old.facts.columns if not new.facts.column(c.name)]
        self.added = [c for c in new.facts.columns if not old.facts.column(c.name)]
        unclaimed = list(self.added)
        for before in self.removed:
            if after := next((c for c in unclaimed if self._is_rename(before, c)), None):
                unclaimed.remove(after)
                self.pairs.append((before, after))
        self.now_called = {before.name: after.name for before, after in self.pairs}
        self.was_called = {after.name: before.name for before, after in self.pairs}

    def _is_rename(self, before: ColumnFacts, after: ColumnFacts) -> bool:
        if before.fingerprint and before.fingerprint == after.fingerprint:
            return True
        # A column that was renamed upstream arrives in the same place, and as a plain copy.
        place = self.old.facts.columns.index(before), before.type, before.origins
        same_place = place == (self.new.facts.columns.index(after), after.type, after.origins)
        return same_place and before.copied and after.copied and self.old.model == self.new.model


def column_changes(versions: Versions) -> Iterator[Delta]:
    for column in versions.removed:
        yield column_removed(column, versions.now_called.get(column.name))
    for column in versions.added:
        yield column_added(column, versions.was_called.get(column.name))
    old_algebra, new_algebra = _algebra(versions.old), _algebra(versions.new)
    for before, after in versions.pairs:
        name, at = after.name, after.location
        if before.type != after.type:
            yield Delta("column_type", name, _NEUTRAL, before.type, after.type, location=at)
        if _literal(before) != _literal(after):
            yield Delta("literal_column", name, _NEUTRAL, _literal(before), _literal(after), "", at)
        was, now = old_algebra.get(before.name), new_algebra.get(name)
        if was and now and was != now:
            yield Delta("discriminant", name, _NEUTRAL, was, now, location=at)
        yield from _semantics(versions, before, after)


def column_added(column: ColumnFacts, was_called: str | None = None) -> Delta:
    reason = f"renamed from {was_called}" if was_called else ""
    name, at = column.name, column.location
    return Delta("column_added", name, _NEUTRAL, None, column.type, reason, at, about=was_called)


def column_removed(column: ColumnFacts, now_called: str | None = None) -> Delta:
    reason = f"renamed to {now_called}" if now_called else ""
    return Delta("column_removed", column.name, _NEUTRAL, column.type, None, reason)


def _semantics(versions: Versions, before: ColumnFacts, after: ColumnFacts) -> Iterator[Delta]:
    old, new = versions.old, versions.new
    was, now = old.volatility(before), new.volatility(after)
    at = now.location or after.location
    if was.level != now.level:
        direction = graded(worse=now.level > was.level, better=True)
        yield Delta(
            "determinism", after.name, direction, str(was.level), str(now.level), now.why, at
        )
    if (
        old.cells
        and new.cells
        and (comparable := new.is_comparable(after)) != old.is_comparable(before)
    ):
        why = now.why
        if new.is_plausible(after):
            why, at = "its contract is plausible", new.model.locate("columns", after.name)
        words = ("Incomparable", "Comparable") if comparable else ("Comparable", "Incomparable")
        direction = graded(worse=not comparable, better=True)
        yield Delta("comparability", after.name, direction, *words, why, at)


def _literal(column: ColumnFacts) -> str | None:
    """A value that the select list spells out. One that a filter pins is only changed logic."""
    return str(column.constant.value) if column.constant and not column.origins else None


def _algebra(profile: Profile) -> dict[str, dict[str, bool | str]]:
    measures = profile.grouping.measures if profile.grouping else ()
    return {m.name: discriminants(m.aggregations[0]) for m in measures if m.direct}
