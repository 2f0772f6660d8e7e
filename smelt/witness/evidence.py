"""What the two versions' results must show to bear a story out."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation

from smelt.analysis.facts import ColumnFacts, Level
from smelt.analysis.functions import family_of_type
from smelt.diff.column_changes import Versions
from smelt.planning.profile import Profile
from smelt.witness.chamber import Row

Test = Callable[[Sequence[Row], Sequence[Row]], str]
"""Says what the results show, or nothing."""

_MOST_COLUMNS = 5


class Evidence:
    def __init__(self, old: Profile, new: Profile) -> None:
        pairs = [(a, b) for a, b in Versions(old, new).pairs if _repeatable(a) and _repeatable(b)]
        paired = {before.name for before, _ in pairs}
        keys = [key for key in (old.key, *old.facts.keys) if key is not None]
        key = next((key for key in keys if paired.issuperset(key)), None)
        same = [(a, b) for a, b in pairs if a.fingerprint == b.fingerprint]
        # With no key, a row goes by the columns that the edit left alone.
        naming = [(a, b) for a, b in same or pairs if not b.tally.counted]
        if key is not None:
            naming = [(a, b) for a, b in pairs if a.name in key]
        totals = [(a, b) for a, b in same if b.tally.counted and (a, b) not in naming]
        totals.sort(key=lambda pair: family_of_type(pair[1].type) != "decimal")  # Money first.
        others = [pair for pair in pairs if pair not in naming + totals]
        shown = naming + totals + others[: max(0, _MOST_COLUMNS - len(naming + totals))]
        self.old_columns = tuple(before.name for before, _ in shown)
        self.new_columns = tuple(after.name for _, after in shown)
        self._width = len(naming)
        self._totals = range(len(naming), len(naming + totals))
        self._has_key = key is not None

    def tests(self, *, of_dropped_rows: bool) -> list[Test]:
        """The most telling first."""
        if of_dropped_rows:
            return [self._vanished, self._shrunk]
        return [self._grown, self._repeated, self._newly_allowed]

    def _repeated(self, before: Sequence[Row], after: Sequence[Row]) -> str:
        was, now = self._counts(before), self._counts(after)
        for name in now:
            if now[name] > was[name] > 0:
                then, since = _times(was[name]), _times(now[name])
                return f"{self._row(name)} appeared {then} and now appears {since}"
        return ""

    def _newly_allowed(self, before: Sequence[Row], after: Sequence[Row]) -> str:
        """The baseline proved its key, so if it repeats here, its declarations forbade the rows."""
        was, now = self._counts(before), self._counts(after)
        for name in now if self._has_key else ():
            if now[name] > 1 and was[name] != 1:
                note = ", which the earlier declarations ruled out" if was[name] else ""
                return f"{self._row(name)} now appears {_times(now[name])}{note}"
        return ""

    def _vanished(self, before: Sequence[Row], after: Sequence[Row]) -> str:
        was, now = self._counts(before), self._counts(after)
        for name in was if len(after) < len(before) else ():
            if was[name] > now[name]:
                left = f"appears {_times(now[name])}" if now[name] else "is gone"
                return f"{self._row(name)} appeared {_times(was[name])} and now {left}"
        return ""

    def _grown(self, before: Sequence[Row], after: Sequence[Row]) -> str:
        return self._total(before, after, lambda was, now: now > was > 0)

    def _shrunk(self, before: Sequence[Row], after: Sequence[Row]) -> str:
        return self._total(before, after, lambda was, now: now < was)

    def _total(
        self, before: Sequence[Row], after: Sequence[Row], moved: Callable[[Decimal, Decimal], bool]
    ) -> str:
        was, now = self._counts(before), self._counts(after)
        earlier = {row[: self._width]: row for row in before}
        for index in self._totals:
            for row in after:
                name = row[: self._width]
                if was[name] == now[name] == 1:
                    old, new = earlier[name][index], row[index]
                    if old != new and moved(_size(old), _size(new)):
                        return (
                            f"{self.new_columns[index]} was {_shown(old)} and is now {_shown(new)}"
                        )
        return ""

    def _counts(self, rows: Sequence[Row]) -> Counter[Row]:
        return Counter(row[: self._width] for row in rows)

    def _row(self, name: Row) -> str:
        values = (
            f"{c} = {_shown(value)}" for c, value in zip(self.new_columns, name, strict=False)
        )
        return f"the row with {', '.join(values)}" if 0 < len(name) <= 3 else "a row"


def _repeatable(column: ColumnFacts) -> bool:
    return column.volatility.called is Level.CLEAN


def _size(value: str | None) -> Decimal:
    """A list or a text that is aggregated grows in length."""
    try:
        number = Decimal(value or 0)
    except InvalidOperation:
        return Decimal(len(value or ""))
    return abs(number) if number.is_finite() else Decimal(0)


def _shown(value: str | None) -> str:
    return "NULL" if value is None else value[:60]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
