"""Which inputs keep their rows where a join finds no match for them, and which lose them.

An outer join keeps them, unless something above it rejects the NULLs that it pads them with. So
`LEFT JOIN b ... WHERE b.x = 1` has the same matches as the inner join that it means.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from smelt.analysis.dependencies import NONE
from smelt.analysis.facts import Match
from smelt.analysis.keys import Keys
from smelt.analysis.lineage import Lineage
from smelt.analysis.lookups import Lookup
from smelt.analysis.nulls import rejected_nulls
from smelt.analysis.relations import (
    Aggregate,
    Filter,
    Join,
    Opaque,
    Project,
    Relation,
    Scan,
    bottom_up,
    last_conditions,
    walk,
)
from smelt.analysis.scalars import Call, Column, Scalar, calls_in


class Matches:
    def __init__(
        self, model: str, root: Relation, keys: Keys, lineage: Lineage, lookups: Iterable[Lookup]
    ) -> None:
        self._model = model
        self._keys = keys
        self._lineage = lineage
        self._lookups = {id(lookup.written): lookup for lookup in lookups}
        self._drivers: dict[Relation, frozenset[str]] = {}
        self._found: list[Match] = []
        self._outer: list[tuple[Match, Relation]] = []
        """Those that keep their rows so far, each with the side that is padded."""
        self._rejected: set[Column] = set()
        nodes = bottom_up(root)
        self._negated = {column for node in nodes for column in _negated_tests(node)}
        for node in nodes:
            self._visit(node)
        self.drivers = self._drivers[root]
        inherited = (m for node in nodes if isinstance(node, Scan) for m in self._inherited(node))
        self.all = frozenset([*self._found, *(match for match, _ in self._outer), *inherited])

    def _visit(self, node: Relation) -> None:
        below = [self._drivers[child] for child in node.inputs]
        if isinstance(node, Scan):
            below = [node.facts.drivers or frozenset([node.name])]
        elif isinstance(node, Opaque) and node.name not in ("", "UNNEST"):
            below = [frozenset([node.name])]
        elif isinstance(node, Filter | Join):
            self._close_outer_joins(node)
        if isinstance(node, Join):
            self._join(node)
            below = below if node.kind in ("inner", "full") else below[:1]
        self._drivers[node] = below[0] if len(below) == 1 else frozenset().union(*below)

    def _join(self, join: Join) -> None:
        left, right = join.left, join.right
        if join.kind == "value":
            self._found += self._not_in(join)
        elif join.kind != "anti" and (join.conditions or not _always_has_a_row(right)):
            forward, backward = self._match(join, left, right), self._match(join, right, left)
            if join.kind in ("left", "full"):
                self._outer.append((replace(forward, kind="kept"), right))
            else:
                self._found.append(replace(forward, lookup=self._plain_lookup(join)))
            if join.kind == "full":
                self._outer.append((replace(backward, kind="kept"), left))
            elif join.kind != "semi":
                self._found.append(backward)

    def _match(self, join: Join, rows: Relation, other: Relation) -> Match:
        on = frozenset(c.name.lower() for c in self._lineage.values(*join.conditions))
        sides = self._drivers[rows], self._drivers[other]
        return Match(*sides, "join", on, self._model, location=join.location)

    def _plain_lookup(self, join: Join) -> tuple[str, frozenset[str]] | None:
        """The input and columns that it matches on, if nothing else can make it miss."""
        lookup = self._lookups.get(id(join.written))
        whole = all(isinstance(node, Scan | Project) for node in walk(join.right))
        theirs = [c for c in join.conditions if not c.reads.isdisjoint(join.right.columns)]
        if lookup and whole and len(theirs) == len(lookup.columns):
            return lookup.input, lookup.columns
        return None

    def _close_outer_joins(self, node: Filter | Join) -> None:
        rejected = frozenset().union(*map(rejected_nulls, node.conditions))
        if isinstance(node, Join) and node.kind not in ("inner", "semi"):
            # The left side's rows stay. One on the right that can match nothing is as good as lost.
            rejected &= NONE if node.kind == "full" else node.right.columns
        if isinstance(node, Join) and node.kind == "semi":  # EXISTS has its conditions within.
            within = map(rejected_nulls, last_conditions(node.right))
            rejected |= node.left.columns & frozenset().union(*within)
        self._rejected |= rejected
        if not self._outer or not rejected:
            return
        present = NONE.union(*(self._keys[child].present(rejected) for child in node.inputs))
        still_outer = []
        for match, padded in self._outer:
            if padded.columns.isdisjoint(present) or self._is_hidden(padded, node):
                still_outer.append((match, padded))
            else:
                dropped = replace(match, kind="filter" if isinstance(node, Filter) else "join")
                self._found.append(replace(dropped, location=node.location))
        self._outer = still_outer

    def _is_hidden(self, padded: Relation, node: Relation) -> bool:
        """Whether the outer join lies elsewhere in the tree."""
        return not any(part is padded for part in walk(node))

    def _not_in(self, join: Join) -> Iterator[Match]:
        (test,) = join.computed
        assert isinstance(test.formula, Call)
        kind, listed = test.formula.name, test.formula.args[1:]
        if kind == "neq all" or (kind == "eq any" and test in self._negated):
            present = self._keys[join.right].present()
            if names := frozenset(c.name for v in listed for c in v.reads if c not in present):
                match = self._match(join, join.left, join.right)
                yield replace(match, kind="not in", on=names)

    def _inherited(self, scan: Scan) -> Iterable[Match]:
        """A reader that filters on what an outer join brought in has no use for unmatched rows."""
        tested = self._lineage.values(*self._rejected) & scan.columns
        origins = self._lineage.origins(*(c for c in tested if self._is_nullable(scan, c)))
        if not origins:
            return scan.facts.matches
        return (m for m in scan.facts.matches if m.kind != "kept" or origins.isdisjoint(m.other))

    def _is_nullable(self, scan: Scan, column: Column) -> bool:
        return column not in self._keys[scan].not_null


def _always_has_a_row(relation: Relation) -> bool:
    while isinstance(relation, Project):
        relation = relation.input
    return isinstance(relation, Aggregate) and not relation.groups


def _negated_tests(node: Relation) -> Iterator[Scalar]:
    for condition in node.conditions if isinstance(node, Filter | Join) else ():
        yield from (call.args[0] for call in calls_in(condition) if call.name == "not")
