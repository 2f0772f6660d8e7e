"""Which inputs' rows can reach an operator more than once.

An input is not repeated if the columns in which its row's copies must agree, at first just its
hidden row column, settle the relation's identity. The parts of the identity that they leave open
name the joins that multiply it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from smelt.analysis.conditions import Conditions
from smelt.analysis.deduplication import keeps_first_of, only_deduplicates
from smelt.analysis.dependencies import NONE, Dependencies
from smelt.analysis.facts import Grain, Multiplier, Occurrence
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.multipliers import MOST_MULTIPLIERS, Multipliers, name_of, unsettled_rows
from smelt.analysis.overlap import find_overlaps
from smelt.analysis.relations import (
    Aggregate,
    Filter,
    Join,
    Opaque,
    Output,
    Relation,
    Scan,
    UnionAll,
    bottom_up,
)
from smelt.analysis.scalars import Column

_TOTALLED = Grain(frozenset())
"""A total takes in any duplicates, so no deduplication before it is missed after it."""


class Route(NamedTuple):
    """An occurrence on its way up the tree."""

    origin: str
    row: Column
    """The row of the scan, grouping or union that it last came through."""
    shared: frozenset[Column]
    feeds: frozenset[Column] = NONE
    grain: Grain | None = None
    multipliers: tuple[Multiplier, ...] = ()
    """As it came through `row`, or else as `Repeats.at` found it."""
    looked_up: bool = False
    paths: int = 1

    def settles(self, rows: Dependencies) -> set[Column]:
        """The columns in which the copies of one of its rows agree."""
        return rows.closure(self.shared, self.row.reads)

    def deduplicated(self, names: frozenset[str]) -> "Route":
        return self._replace(grain=Grain(names, self.grain.deduplications + 1 if self.grain else 1))

    def occurrence(self, feeds: Iterable[str], shared: Iterable[str] = ()) -> Occurrence:
        standing = self.grain, self.multipliers, self.looked_up
        return Occurrence(self.origin, frozenset(feeds), *standing, frozenset(shared), self.paths)


class Repeats:
    def __init__(
        self, model: str, root: Relation, keys: Keys, lineage: Lineage, conditions: Conditions
    ) -> None:
        self._root = root
        self._keys = keys
        self._lineage = lineage
        self._conditions = conditions
        self._multipliers = Multipliers(model, root, keys, conditions)
        self._routes: dict[Relation, list[Route]] = {}
        self._observed: dict[Relation, list[Route]] = {}
        for node in bottom_up(root):
            self._routes[node] = self._follow(node)

    def occurrences(self, outputs: Sequence[Output]) -> tuple[Occurrence, ...]:
        reads = [(output.name, self._lineage.values(output.column)) for output in outputs]
        found = []
        for route in self.at(self._root):
            settled = route.settles(self._keys[self._root]) if route.multipliers else NONE
            feeds = (name for name, read in reads if not read.isdisjoint(route.feeds))
            shared = (output.name for output in outputs if output.column in settled)
            found.append(route.occurrence(feeds, shared))
        return merged(found)

    def at(self, node: Relation) -> list[Route]:
        """Each route into this operator's rows, with what multiplies it there."""
        if node not in self._observed:
            self._observed[node] = list(self._observe(self._routes[node], self._keys[node]))
        return self._observed[node]

    def _observe(self, routes: list[Route], rows: Dependencies) -> Iterator[Route]:
        @cache  # The routes through one view are many, and mostly stand alike.
        def unsettled(row: Column, shared: frozenset[Column]) -> Sequence[Column]:
            return unsettled_rows(rows, rows.closure(shared, row.reads), row)

        @cache
        def join(row: Column, shared: frozenset[Column], to: Column, looked_up: bool) -> Multiplier:
            settled = rows.closure(shared, row.reads | to.reads)
            return self._multipliers.join(to, settled, looked_up=looked_up)

        once = {route.row for route in routes if not unsettled(route.row, route.shared)}
        for route in routes:
            row, shared, found = route.row, route.shared, list[Multiplier]()
            others = unsettled(row, shared)
            # Routes through one row may be in different arms, so they stand as they stood.
            looked_up = bool(others and (once if route.looked_up else once - {row}))
            for other in others:
                earlier = route.multipliers if other is row else ()
                found += earlier or [join(row, shared, other, looked_up)]
            yield route._replace(multipliers=tuple(found[:MOST_MULTIPLIERS]), looked_up=looked_up)

    def _follow(self, node: Relation) -> list[Route]:
        match node:
            case Scan():
                return [_entering(node, occurrence) for occurrence in node.facts.occurrences]
            case Opaque():
                named = node.name and node.name != "UNNEST"
                return [Route(node.name, node.row, node.row.reads)] if named else []
            case Join():
                return self._join(node)
            case Aggregate():
                return self._aggregate(node)
            case UnionAll():
                return list(self._union(node))
            case Filter():
                return self._filter(node)
        return self._routes[node.input]

    def _join(self, join: Join) -> list[Route]:
        left, right = self._routes[join.left], self._routes[join.right]
        lateral = not join.right.outer.isdisjoint(join.left.columns)
        if not join.shows_right or (lateral and self._keys[join.right].is_key(join.right.outer)):
            return left
        return right + left if join.swapped else left + right

    def _aggregate(self, node: Aggregate) -> list[Route]:
        """An input stays in view if its row falls in one group, or if each group has only one."""
        rows, groups = self._keys[node.input], frozenset(node.groups)
        survivors, kept = rows.closure(groups), []
        for route in self._reduced(self.at(node.input), node, groups):
            settled, stays_whole = route.settles(rows), route.shared <= survivors
            if node.sets and (groups <= settled or stays_whole):
                shared, causes = NONE, (*route.multipliers, self._multipliers.grouping(node))
            elif groups <= settled:
                shared, causes = node.row.reads, ()
            elif stays_whole:
                shared = groups & settled
                causes = route.multipliers or (self._multipliers.grouping(node),)
            else:
                continue
            kept.append(
                route._replace(row=node.row, shared=shared, multipliers=causes, looked_up=True)
            )
        if all(route.multipliers for route in kept):
            kept.append(Route(f"the groups of {name_of(node)}", node.row, node.row.reads))
        return kept

    def _filter(self, node: Filter) -> list[Route]:
        routes = self._routes[node.input]
        by = keeps_first_of(node, self._keys)
        return routes if by is None else self._reduced(routes, node, by)

    def _reduced(
        self, routes: list[Route], node: Aggregate | Filter, by: frozenset[Column]
    ) -> list[Route]:
        """Once only one row is left for each value of these columns."""
        rows = self._keys[node.input]
        survivors = rows.closure(by)
        if isinstance(node, Aggregate) and not only_deduplicates(node):
            return [r if r.shared <= survivors else r._replace(grain=_TOTALLED) for r in routes]
        needed = rows.least(sorted(by, key=self._conditions.names.of), by) or ()
        names = frozenset(map(self._conditions.names.of, needed))
        return [r if r.shared <= survivors else r.deduplicated(names) for r in routes]

    def _union(self, union: UnionAll) -> Iterator[Route]:
        overlaps = find_overlaps(union, self._lineage, self._conditions)
        for (arm, columns), overlapping in zip(union.each_arm(), overlaps, strict=True):
            for route in self.at(arm):
                shared, multipliers = union.row.reads, route.multipliers
                if multipliers:
                    known = route.settles(self._keys[arm])
                    shared = union.arm.reads | {c for c in union.outputs if columns[c] in known}
                if overlap := overlapping.get(route.origin):
                    shared = shared & overlap.alike if multipliers else overlap.alike
                    multipliers += (self._multipliers.union(union, route.origin, overlap.labels),)
                yield route._replace(row=union.row, shared=shared, multipliers=multipliers)


def _entering(scan: Scan, occurrence: Occurrence) -> Route:
    def columns(names: Iterable[str]) -> frozenset[Column]:
        return frozenset(scan.by_name[name] for name in names)

    origin, feeds, grain, multipliers, looked_up, names, paths = occurrence
    shared = columns(names) if multipliers else scan.row.reads
    return Route(origin, scan.row, shared, columns(feeds), grain, multipliers, looked_up, paths)


def merged(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    """Routes that behave alike become one, so that facts do not grow with the graph above them."""
    found: dict[object, Occurrence] = {}
    for one in occurrences:
        kinds = frozenset(multiplier.kind for multiplier in one.multipliers)
        standing = len(one.multipliers), kinds, one.looked_up
        reduced = one.grain if one.grain and one.grain.deduplications else None
        alike = one.origin, one.feeds, reduced, standing, one.shared
        found[alike] = _together(found[alike], one) if alike in found else one
    return tuple(found.values())


def _together(first: Occurrence, other: Occurrence) -> Occurrence:
    """What a join asks is known only if it asks it on both routes."""
    pairs = zip(first.multipliers, other.multipliers, strict=True)
    multipliers = tuple(a if a == b else replace(a, matching=None) for a, b in pairs)
    return first._replace(multipliers=multipliers, paths=first.paths + other.paths)
