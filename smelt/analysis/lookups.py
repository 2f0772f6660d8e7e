"""The inner joins that drop a row if an input has no match for it."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from smelt.analysis.equalities import equated
from smelt.analysis.lineage import Lineage
from smelt.analysis.relations import Join, Relation, walk
from smelt.analysis.scalars import Column


class Lookup(NamedTuple):
    input: str
    """The stored relation that is joined."""
    columns: frozenset[str]
    """Its columns that the join matches on, in lower case."""
    written: exp.Join


def find_lookups(root: Relation, lineage: Lineage) -> Iterator[Lookup]:
    for join in walk(root):
        if isinstance(join, Join) and join.kind == "inner" and join.written and not join.nearest:
            matched = [
                side
                for condition in join.conditions
                for side, other in equated(condition)
                if isinstance(side, Column) and side in join.right.columns and other.reads
            ]
            inputs = lineage.stored_inputs(lineage.values(*matched))
            if len(inputs) == 1:
                yield Lookup(min(inputs), frozenset(c.name.lower() for c in matched), join.written)
