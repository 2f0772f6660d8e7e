"""Functional dependencies: which columns settle which.

`given -> follows` says that two rows which agree on `given` agree on `follows`, where NULL agrees
with NULL. A dependency is strict if that holds of all rows, and lax if it holds only of the rows
in which its `guard` columns are not NULL. After `rides LEFT JOIN last_payment USING (ride_id)`:

    ride_id  payment_id
          1          70     ride_id -> payment_id  is strict.
          2          71     payment_id -> ride_id  is lax: the last two rows break it.
          3        NULL
          4        NULL

So a lax key bounds an equality join, which NULL never passes, but it does not identify rows.

Every relation has an `identity`: hidden columns on which no two of its rows agree. A key is any
set of columns that settles the identity, and an input is not repeated if its own row does.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from smelt.analysis.scalars import Column, Constant, Scalar

NONE: frozenset[Column] = frozenset()

_MOST_KEYS = 8
_MOST_SEARCHES = 64


class Dependency(NamedTuple):
    given: frozenset[Column]
    follows: frozenset[Column]
    guard: frozenset[Column] = NONE
    rowwise: bool = False
    """It follows from each row's own values, so it also holds across evaluations of a subquery."""


class Presence(NamedTuple):
    """In a row where any of `witnesses` is not NULL, none of `implied` is."""

    witnesses: frozenset[Column]
    implied: frozenset[Column]


@dataclass(frozen=True)
class Dependencies:
    identity: tuple[Column, ...]
    rules: tuple[Dependency, ...] = ()
    not_null: frozenset[Column] = NONE
    presences: tuple[Presence, ...] = ()
    values: Mapping[Column, Constant] = field(default_factory=dict)
    """The columns that hold one known value."""
    formulas: Mapping[Scalar, Column] = field(default_factory=dict)
    """The column that holds each expression computed so far."""
    ranks: frozenset[Column] = NONE
    """The columns that count up from 1."""

    def present(self, assumed: Set[Column] = NONE) -> frozenset[Column]:
        """The columns that are not NULL in rows where the assumed ones are not."""
        known, size = self.not_null | frozenset(assumed), -1
        while size < len(known):
            size = len(known)
            known = known.union(*(p.implied for p in self.presences if known & p.witnesses))
        return known

    def assuming(self, present: Set[Column]) -> "Dependencies":
        """Of only the rows in which these columns are not NULL."""
        assumed = frozenset(present)
        if assumed not in self._narrowed:
            self._narrowed[assumed] = replace(self, not_null=self.not_null | assumed)
        return self._narrowed[assumed]

    def unguarded(self) -> list[Dependency]:
        """The rules, without the guards that every row meets."""
        present = self.present()
        return [r._replace(guard=r.guard - present) if r.guard else r for r in self.rules]

    def closure(self, given: Iterable[Column], assumed: Set[Column] = NONE) -> set[Column]:
        """All that these columns settle, among the rows where the assumed ones are not NULL."""
        strict = self if assumed <= self._present else self.assuming(assumed)
        constants, rules_reading = strict._index
        known = constants.union(given)
        pending = list(known)
        for column in pending:
            for needed, follows, _, _ in rules_reading.get(column, ()):
                if not follows <= known and needed <= known:
                    pending += follows - known
                    known |= follows
        return known

    def is_key(self, columns: Iterable[Column], assumed: Set[Column] = NONE) -> bool:
        return self.closure(columns, assumed).issuperset(self.identity)

    def keys(self, among: Sequence[Column]) -> list[tuple[Column, ...]]:
        """The minimal keys made of these columns, up to a handful."""
        found: list[tuple[Column, ...]] = []
        searches, seen = deque([NONE]), {NONE}
        for _ in range(_MOST_SEARCHES):
            if not searches or len(found) == _MOST_KEYS:
                break
            # Any other key lacks some column of a key that is known.
            banned = searches.popleft()
            key = next((key for key in found if banned.isdisjoint(key)), None)
            if key is None:
                key = self.least([c for c in among if c not in banned], frozenset(self.identity))
                found += [key] if key is not None else []
            fresh = [more for column in key or () if (more := banned | {column}) not in seen]
            seen.update(fresh)
            searches += fresh
        return found

    def least(self, among: Sequence[Column], goal: Set[Column]) -> tuple[Column, ...] | None:
        """A minimal subset that settles the goal, favouring earlier columns."""
        _, rules_reading = self._index
        kept = [column for column in among if column in rules_reading or column in goal]
        if not goal <= self.closure(kept):
            return None
        for column in reversed(kept.copy()):
            if len(kept) == 1 and not goal <= self._constants:
                break
            fewer = [other for other in kept if other is not column]
            if goal <= self.closure(fewer):
                kept = fewer
        return tuple(kept)

    @cached_property
    def _present(self) -> frozenset[Column]:
        return self.present()

    @cached_property
    def _constants(self) -> set[Column]:
        return self.closure(())

    @cached_property
    def _narrowed(self) -> dict[frozenset[Column], "Dependencies"]:
        return {}

    @cached_property
    def _index(self) -> tuple[set[Column], dict[Column, list[Dependency]]]:
        """The constant columns, and the strict rules under each column that they are given."""
        constants: set[Column] = set()
        rules_reading: dict[Column, list[Dependency]] = {}
        for rule in self.rules:
            if rule.guard <= self._present:
                if not rule.given:
                    constants |= rule.follows
                for column in rule.given:
                    rules_reading.setdefault(column, []).append(rule)
        return constants, rules_reading
