"""How two versions' columns correspond, and what changed in each."""

from collections.abc import Iterator

from smelt.analysis.facts import ColumnFacts, Level
from smelt.diff.dimensions import Delta, graded
from smelt.diff.report import Direction
from smelt.planning.aggregates import discriminants_of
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
        return (
            self.old.model == self.new.model
            and before.copied
            and after.copied
            and (before.type, before.origins) == (after.type, after.origins)
            and self.old.facts.columns.index(before) == self.new.facts.columns.index(after)
        )


def column_changes(versions: Versions) -> Iterator[Delta]:
    for column in versions.removed:
        yield column_removed(column, versions.now_called.get(column.name))
    for column in versions.added:
        yield column_added(versions.new, column, versions.was_called.get(column.name))
    old_algebra = discriminants_of(versions.old.grouping)
    new_algebra = discriminants_of(versions.new.grouping)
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


def column_added(profile: Profile, column: ColumnFacts, was_called: str | None = None) -> Delta:
    """Its reason is a rename, or else a clock that an incremental model reads only now and then."""
    reason = f"renamed from {was_called}" if was_called else ""
    if profile.cells and column.volatility.called is Level.RUN and not was_called:
        reason = column.volatility.why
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
        levels, of_rows = (str(was.level), str(now.level)), new.facts.row_volatility == now
        yield Delta("determinism", after.name, direction, *levels, now.why, at, about=of_rows)
    comparable = new.is_comparable(after)
    if old.cells and new.cells and comparable != old.is_comparable(before):
        why = now.why
        if new.is_plausible(after):
            why, at = "its contract is plausible", new.model.locate("columns", after.name)
        words = old.comparability(before), new.comparability(after)
        direction = graded(worse=not comparable, better=True)
        yield Delta("comparability", after.name, direction, *words, why, at)


def _literal(column: ColumnFacts) -> str | None:
    """A value that the select list spells out. One that a filter pins is only changed logic."""
    return str(column.constant.value) if column.constant and not column.origins else None
