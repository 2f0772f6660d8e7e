"""Which inputs' rows can reach the output, or a duplicate-sensitive aggregate, more than once.

An input is not repeated if the columns in which its row's copies must agree, at first just its
hidden row column, settle the relation's identity. The parts of the identity that they leave open
name the joins that multiply it.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from smelt.analysis import functions
from smelt.analysis.dependencies import NONE, Dependencies
from smelt.analysis.facts import Multiplier, Occurrence, Tally
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.overlap import overlap
from smelt.analysis.relations import (
    Aggregate,
    Aggregation,
    Filter,
    Join,
    Opaque,
    Relation,
    Scan,
    UnionAll,
    Window,
    bottom_up,
    walk,
)
from smelt.analysis.scalars import Column, Scalar, reads_of
from smelt.diagnostics import Location
from smelt.project.names import short_name

_NO_TALLY = Tally()


class _Route(NamedTuple):
    """An occurrence on its way up the tree."""

    origin: str
    row: Column
    """The row of the scan, grouping or union that it last came through."""
    shared: frozenset[Column]
    earlier: tuple[Multiplier, ...] = ()
    """What multiplied it before it came through `row`."""
    paths: int = 1
    may_overlap: bool = False


class Repeats:
    def __init__(self, model: str, root: Relation, keys: Keys, lineage: Lineage) -> None:
        self._model = model
        self._root = root
        self._keys = keys
        self._lineage = lineage
        self._routes: dict[Relation, list[_Route]] = {}
        self._tallies: dict[Column, Tally] = {}
        self._makers: dict[Column, Relation] = {}
        self._joined_at: dict[Column, Location] = {}
        self._observed: dict[Relation, list[Occurrence]] = {}
        self.filter_tally = _NO_TALLY
        for node in bottom_up(root):
            self._routes[node] = self._follow(node)
            self._count(node)

    def occurrences(self, outputs: Sequence[tuple[str, Column]]) -> tuple[Occurrence, ...]:
        rows, found = self._keys[self._root], []
        for route, occurrence in zip(self._routes[self._root], self._at(self._root), strict=True):
            shared = rows.closure(route.shared, route.row.reads) if occurrence.multipliers else NONE
            names = frozenset(name for name, column in outputs if column in shared)
            found.append(occurrence._replace(shared=names))
        return _merged(found)

    def tally(self, *values: Scalar) -> Tally:
        columns = [column for column in reads_of(*values) if column in self._tallies]
        return _combined([self._tallies[column] for column in columns])

    def _follow(self, node: Relation) -> list[_Route]:
        if isinstance(node, Scan | Opaque | Aggregate | UnionAll):
            self._makers[node.row] = node
        match node:
            case Scan():
                return [_entering(node, occurrence) for occurrence in node.facts.occurrences]
            case Opaque():
                named = node.name and node.name != "UNNEST"
                return [_Route(node.name, node.row, node.row.reads)] if named else []
            case Join():
                return self._join(node)
            case Aggregate():
                return self._aggregate(node)
            case UnionAll():
                return self._union(node)
        return self._routes[node.input]

    def _join(self, join: Join) -> list[_Route]:
        left, right = self._routes[join.left], self._routes[join.right]
        written_last = join.left if join.swapped else join.right
        if len(identity := self._keys[written_last].identity) == 1:
            self._joined_at[identity[0]] = join.location
        lateral = not join.right.outer.isdisjoint(join.left.columns)
        if not join.shows_right or (lateral and self._keys[join.right].is_key(join.right.outer)):
            return left
        return right + left if join.swapped else left + right

    def _aggregate(self, node: Aggregate) -> list[_Route]:
        """An input stays in view if its row falls in one group, or if each group has only one."""
        rows, groups = self._keys[node.input], frozenset(node.groups)
        survivors, kept = rows.closure(groups), []
        for route, occurrence in zip(self._routes[node.input], self._at(node.input), strict=True):
            shared = rows.closure(route.shared, route.row.reads)
            if node.sets and (groups <= shared or route.shared <= survivors):
                earlier = (*occurrence.multipliers, self._multiplier(node.row, NONE))
                kept.append(route._replace(row=node.row, shared=NONE, earlier=earlier))
            elif groups <= shared:
                kept.append(route._replace(row=node.row, shared=node.row.reads, earlier=()))
            elif route.shared <= survivors:
                earlier = occurrence.multipliers or (self._multiplier(node.row, NONE),)
                kept.append(route._replace(row=node.row, shared=groups & shared, earlier=earlier))
        if all(route.earlier for route in kept):
            kept.append(_Route(f"the groups of {self._name(node)}", node.row, node.row.reads))
        return kept

    def _union(self, union: UnionAll) -> list[_Route]:
        routes, arms = [], list(union.each_arm())
        for arm, columns in arms:
            for route, occurrence in zip(self._routes[arm], self._at(arm), strict=True):
                shared, multipliers = union.row.reads, occurrence.multipliers
                unsure = False
                if multipliers:
                    known = self._keys[arm].closure(route.shared, route.row.reads)
                    shared = union.arm.reads | {c for c in union.outputs if columns[c] in known}
                else:
                    alike, unsure = overlap(route.origin, (arm, columns), arms, self._lineage)
                    if alike:
                        name, at = short_name(route.origin), union.location
                        cause = Multiplier("union", name, self._model, location=at)
                        shared, multipliers = alike, (cause,)
                unsure |= route.may_overlap
                routes.append(
                    _Route(route.origin, union.row, shared, multipliers, route.paths, unsure)
                )
        return routes

    def _at(self, node: Relation) -> list[Occurrence]:
        """How each route stands in this operator's rows."""
        if node not in self._observed:
            multipliers = cache(partial(self._multipliers, self._keys[node]))
            self._observed[node] = [
                Occurrence(origin, multipliers(row, shared, earlier), frozenset(), paths, unsure)
                for origin, row, shared, earlier, paths, unsure in self._routes[node]
            ]
        return self._observed[node]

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

    def _multiplier(self, row: Column, settled: set[Column] | frozenset[Column]) -> Multiplier:
        node = self._makers[row]
        key: Sequence[Column] = ()
        match node:
            case Opaque(name="UNNEST"):
                return Multiplier("unnest", "UNNEST", self._model, location=node.location)
            case Aggregate() if row not in self._joined_at:
                return Multiplier("grouping", self._name(node), self._model, location=node.location)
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
            location=self._joined_at.get(row, node.location),
        )

    def _name(self, node: Relation) -> str:
        if isinstance(node, Opaque):
            return node.name
        names = {short_name(scan.name) for scan in walk(node) if isinstance(scan, Scan)}
        return " and ".join(sorted(names)) or "a subquery"

    def _count(self, node: Relation) -> None:
        """Record what each of an operator's columns has counted, and what its conditions have."""
        if isinstance(node, Scan):
            tallies = zip(node.by_name.values(), node.facts.columns, strict=True)
            self._tallies.update((c, Tally(f.tally.counted)) for c, f in tallies if f.tally.counted)
            self.filter_tally = _combined(
                [self.filter_tally, Tally(node.facts.filter_tally.counted)]
            )
            return
        if isinstance(node, Filter | Join):
            self.filter_tally = _combined([self.filter_tally, self.tally(*node.conditions)])
        for column in node.defines if self._tallies else ():
            if column.formula is not None and (tally := self.tally(column.formula)).counted:
                self._tallies[column] = tally
        if isinstance(node, Aggregate):
            for call in node.aggregations:
                self._count_call(call, node.input, node.groups)
        elif isinstance(node, Window):
            for window in node.calls:
                self._count_call(window.call, node.input, window.partition)

    def _count_call(self, call: Aggregation, over: Relation, groups: tuple[Column, ...]) -> None:
        if call.distinct or call.function in _NOT_COUNTING:
            return
        read, counted = self._lineage.origins(*call.args), self._at(over)
        inflated: tuple[Occurrence, ...] = ()
        if call.function in functions.SUMS and counted and counted[0].multipliers:
            first, rows = self._routes[over][0], self._keys[over]
            own = reads_of(*call.args) <= rows.closure(first.shared, first.row.reads)
            summed_twice = not rows.is_key([*first.shared, *groups], first.row.reads)
            inflated = (counted[0],) if own and summed_twice and read == {first.origin} else ()
        # An aggregate of an input that arrives once is right, whatever else the join repeats.
        scans = {self._lineage.inputs[c].scan for c in self._lineage.values(*call.args)}
        own_rows: list[Occurrence] = []
        others: list[Occurrence] = []
        for route, one in zip(self._routes[over], counted, strict=True):
            maker = self._makers[route.row]
            is_own = one.origin in read and (not isinstance(maker, Scan) or maker in scans)
            (own_rows if is_own else others).append(one)
        counted = own_rows + (others if all(one.multipliers for one in own_rows) else [])
        below = self._tallies.get(call.column, _NO_TALLY)
        self._tallies[call.column] = _combined([Tally(_merged(counted), inflated), below])


_MOST_MULTIPLIERS = 8
_NOT_COUNTING = (
    functions.DUPLICATE_BLIND | functions.RANKS | functions.POSITIONAL | functions.FRAME_PICKS
)


def _entering(scan: Scan, occurrence: Occurrence) -> _Route:
    shared = frozenset(scan.by_name[name] for name in occurrence.shared)
    return _Route(
        occurrence.origin,
        scan.row,
        shared if occurrence.multipliers else scan.row.reads,
        occurrence.multipliers,
        occurrence.paths,
        occurrence.may_overlap,
    )


def _merged(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    """Routes that behave alike become one, so that facts do not grow with the graph above them."""
    merged: dict[object, Occurrence] = {}
    for one in occurrences:
        kinds = frozenset(multiplier.kind for multiplier in one.multipliers)
        alike = one.origin, len(one.multipliers), kinds, one.shared, one.may_overlap
        first = merged.get(alike)
        merged[alike] = first._replace(paths=first.paths + one.paths) if first else one
    return tuple(merged.values())


def _combined(tallies: list[Tally]) -> Tally:
    tallies = [tally for tally in tallies if tally.counted]
    if len(tallies) < 2:
        return tallies[0] if tallies else _NO_TALLY
    counted, inflated = (
        sorted((one for part in parts for one in part), key=_rank)
        for parts in zip(*tallies, strict=True)
    )
    return Tally(_merged(counted), _merged(inflated))


def _rank(one: Occurrence) -> tuple[object, ...]:
    return one.origin, [(m.name, m.model, m.key, m.matched) for m in one.multipliers]
