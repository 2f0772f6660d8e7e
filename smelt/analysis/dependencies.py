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
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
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


@dataclass(eq=False)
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
    _present: dict[frozenset[Column], frozenset[Column]] = field(default_factory=dict, init=False)
    _constant: dict[frozenset[Column], set[Column]] = field(default_factory=dict, init=False)

    def present(self, assumed: frozenset[Column] = NONE) -> frozenset[Column]:
        """The columns that are not NULL in rows where the assumed ones are not."""
        if assumed not in self._present:
            known, size = self.not_null | assumed, -1
            while size < len(known):
                size = len(known)
                met = [p.implied for p in self.presences if not known.isdisjoint(p.witnesses)]
                known = known.union(*met)
            self._present[assumed] = known
        return self._present[assumed]

    def unguarded(self) -> list[Dependency]:
        """The rules, without the guards that every row meets."""
        present = self.present()
        return [r._replace(guard=r.guard - present) if r.guard else r for r in self.rules]

    def closure(self, given: Iterable[Column], assumed: frozenset[Column] = NONE) -> set[Column]:
        """All that these columns settle, among the rows where the assumed ones are not NULL."""
        return self._extended(self._constants(assumed), given, assumed)

    def is_key(self, columns: Iterable[Column], assumed: frozenset[Column] = NONE) -> bool:
        goal = frozenset(self.identity)
        return goal <= self._extended(self._constants(assumed), columns, assumed, goal)

    def keys(
        self, among: Sequence[Column], assumed: frozenset[Column] = NONE
    ) -> list[tuple[Column, ...]]:
        """The minimal keys made of these columns, up to a handful."""
        found: list[tuple[Column, ...]] = []
        searches, seen, goal = deque([NONE]), {NONE}, frozenset(self.identity)
        for _ in range(_MOST_SEARCHES):
            if not searches or len(found) == _MOST_KEYS:
                break
            # Any other key lacks some column of a key that is known.
            banned = searches.popleft()
            key = next((key for key in found if banned.isdisjoint(key)), None)
            if key is None:
                key = self.least([c for c in among if c not in banned], goal, assumed)
                found += [key] if key is not None else []
            fresh = [more for column in key or () if (more := banned | {column}) not in seen]
            seen.update(fresh)
            searches += fresh
        return found

    def least(
        self,
        among: Sequence[Column],
        goal: frozenset[Column],
        assumed: frozenset[Column] = NONE,
        beside: set[Column] | None = None,
    ) -> tuple[Column, ...] | None:
        """A minimal subset that settles the goal, favouring earlier columns.

        `beside` is a closure that comes for free.
        """
        known = self._constants(assumed) if beside is None else beside
        useful = tuple(c for c in among if c in self._rules_given or c in goal)
        if not goal <= self._extended(known, useful, assumed, goal):
            return None
        return self._needed(useful, known, assumed, goal)

    def _needed(
        self,
        enough: tuple[Column, ...],
        known: set[Column],
        assumed: frozenset[Column],
        goal: frozenset[Column],
    ) -> tuple[Column, ...]:
        """By halves (Junker's QuickXplain), so that no closure is worked out from scratch."""
        if goal <= known:
            return ()
        if len(enough) == 1:
            return enough
        first, second = enough[: len(enough) // 2], enough[len(enough) // 2 :]
        late = self._needed(second, self._extended(known, first, assumed, goal), assumed, goal)
        return self._needed(first, self._extended(known, late, assumed, goal), assumed, goal) + late

    def _extended(
        self,
        closed: set[Column],
        more: Iterable[Column],
        assumed: frozenset[Column],
        goal: frozenset[Column] | None = None,
    ) -> set[Column]:
        """The closure of both, or as much of it as holds the goal."""
        rules_given, present = self._rules_given, self.present(assumed)
        pending = [column for column in more if column not in closed]
        known = closed.union(pending)
        for column in pending:
            for given, follows, guard in rules_given.get(column, ()):
                if given <= known and not follows <= known and guard <= present:
                    pending += follows - known
                    known |= follows
                    if goal and goal <= known:
                        return known
        return known

    def _constants(self, assumed: frozenset[Column]) -> set[Column]:
        if assumed not in self._constant:
            present = self.present(assumed)
            fixed = (r.follows for r in self.rules if not r.given and r.guard <= present)
            self._constant[assumed] = self._extended(set(), NONE.union(*fixed), assumed)
        return self._constant[assumed]

    @cached_property
    def _rules_given(self) -> dict[Column, list[tuple[frozenset[Column], ...]]]:
        """Plain tuples, which unpack faster."""
        rules: dict[Column, list[tuple[frozenset[Column], ...]]] = {}
        for rule in self.rules:
            for column in rule.given:
                rules.setdefault(column, []).append(rule[:3])
        return rules
