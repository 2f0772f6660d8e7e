"""Which inputs' rows can reach an operator more than once.

An input is not repeated if the columns in which its row's copies must agree, at first just its
hidden row column, settle the relation's identity. The parts of the identity that they leave open
name the joins that multiply it.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from smelt.analysis.conditions import Conditions
from smelt.analysis.deduplication import keeps_first_of, only_deduplicates
from smelt.analysis.dependencies import NONE, Dependencies
from smelt.analysis.facts import Grain, Multiplier, Occurrence
from smelt.analysis.global_names import GlobalNames
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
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
    walk,
)
from smelt.analysis.scalars import Column
from smelt.diagnostics import Location
from smelt.project.names import short_name

_MOST_MULTIPLIERS = 8
_TOTALLED = Grain(frozenset())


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
    def __init__(self, model: str, root: Relation, keys: Keys, lineage: Lineage) -> None:
        self.names = GlobalNames(lineage)
        self.conditions = Conditions(root, keys, lineage, self.names)
        self._model = model
        self._root = root
        self._keys = keys
        self._lineage = lineage
        self._routes: dict[Relation, list[Route]] = {}
        self._makers: dict[Column, Relation] = {}
        self._joined_at: dict[Column, Location] = {}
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
            multipliers = cache(partial(self._multipliers, self._keys[node]))
            found = [(r, multipliers(r.row, r.shared, r.multipliers)) for r in self._routes[node]]
            once = {route.row for route, causes in found if not causes}
            self._observed[node] = [
                route._replace(multipliers=causes, looked_up=_is_looked_up(route, once))
                if causes
                else route._replace(multipliers=(), looked_up=False)
                for route, causes in found
            ]
        return self._observed[node]

    def _follow(self, node: Relation) -> list[Route]:
        if isinstance(node, Scan | Opaque | Aggregate | UnionAll):
            self._makers[node.row] = node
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
        written_last = join.left if join.swapped else join.right
        if len(identity := self._keys[written_last].identity) == 1:
            self._joined_at[identity[0]] = join.location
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
                shared, causes = NONE, (*route.multipliers, self._regrouping(node))
            elif groups <= settled:
                shared, causes = node.row.reads, ()
            elif stays_whole:
                shared = groups & settled
                causes = route.multipliers or (self._regrouping(node),)
            else:
                continue
            kept.append(
                route._replace(row=node.row, shared=shared, multipliers=causes, looked_up=True)
            )
        if all(route.multipliers for route in kept):
            kept.append(Route(f"the groups of {self._name(node)}", node.row, node.row.reads))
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
        needed = rows.least(sorted(by, key=self.names.of), by) or ()
        names = frozenset(map(self.names.of, needed))
        return [r if r.shared <= survivors else r.deduplicated(names) for r in routes]

    def _union(self, union: UnionAll) -> Iterator[Route]:
        overlaps = find_overlaps(union, self._lineage, self.names, self.conditions)
        for (arm, columns), overlapping in zip(union.each_arm(), overlaps, strict=True):
            for route in self.at(arm):
                shared, multipliers = union.row.reads, route.multipliers
                if multipliers:
                    known = route.settles(self._keys[arm])
                    shared = union.arm.reads | {c for c in union.outputs if columns[c] in known}
                if overlap := overlapping.get(route.origin):
                    name, labels = short_name(route.origin), map(self.names.of, overlap.labels)
                    key, at = tuple(sorted(labels)), union.location
                    shared = shared & overlap.alike if multipliers else overlap.alike
                    multipliers += (Multiplier("union", name, self._model, key=key, location=at),)
                yield route._replace(row=union.row, shared=shared, multipliers=multipliers)

    def _multipliers(
        self,
        rows: Dependencies,
        entry: Column,
        shared: frozenset[Column],
        earlier: tuple[Multiplier, ...],
    ) -> tuple[Multiplier, ...]:
        assumed = entry.reads
        known = rows.closure(shared, assumed)
        culprits = [row for row in rows.identity if row not in known]
        if len(culprits) > 1:
            culprits = list(rows.least(culprits, frozenset(culprits), assumed, known) or ())
        found: list[Multiplier] = []
        for row in culprits[:_MOST_MULTIPLIERS]:
            if row is entry and earlier:
                found += earlier
            else:
                matched = rows.closure([*known], assumed | row.reads)
                found.append(self._multiplier(row, matched))
        return tuple(found[:_MOST_MULTIPLIERS])

    def _multiplier(self, row: Column, settled: Set[Column]) -> Multiplier:
        node = self._makers[row]
        key: Sequence[Column] = ()
        match node:
            case Opaque(name="UNNEST"):
                return Multiplier("unnest", "UNNEST", self._model, location=node.location)
            case Aggregate():
                key = node.groups if node.plain else ()
            case Scan() if node.facts.keys:
                keys = [[node.by_name[name] for name in key] for key in node.facts.keys]
                key = min(keys, key=lambda key: sum(column not in settled for column in key))
        assert isinstance(node, Scan | Opaque | Aggregate | UnionAll)
        return Multiplier(
            "join",
            self._name(node),
            self._model,
            matched=tuple(column.name for column in key if column in settled),
            key=tuple(column.name or "an expression" for column in key),
            matching=self.conditions.matching(node),
            location=self._joined_at.get(row, node.location),
        )

    def _regrouping(self, node: Aggregate) -> Multiplier:
        return Multiplier("grouping", self._name(node), self._model, location=node.location)

    def _name(self, node: Relation) -> str:
        if isinstance(node, Opaque):
            return node.name
        names = {short_name(scan.name) for scan in walk(node) if isinstance(scan, Scan)}
        return " and ".join(sorted(names)) or "a subquery"


def _entering(scan: Scan, occurrence: Occurrence) -> Route:
    def columns(names: Iterable[str]) -> frozenset[Column]:
        return frozenset(scan.by_name[name] for name in names)

    origin, feeds, grain, multipliers, looked_up, names, paths = occurrence
    shared = columns(names) if multipliers else scan.row.reads
    return Route(origin, scan.row, shared, columns(feeds), grain, multipliers, looked_up, paths)


def _is_looked_up(repeated: Route, once: set[Column]) -> bool:
    """Routes that came through one row may be in different arms, so they stand as they stood."""
    return bool(once if repeated.looked_up else once - {repeated.row})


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
