"""The inputs in which a relation is additive: its rows over A and B are those over A, plus B's.

That is what lets a run look only at an input's new rows.
"""

from typing import NamedTuple

from smelt.analysis.equalities import repeatable
from smelt.analysis.relations import Filter, Join, Project, Relation, Scan, UnionAll


class Additivity(NamedTuple):
    inputs: frozenset[str]
    additive: frozenset[str] = frozenset()


def derive_additivity(node: Relation) -> Additivity:
    if isinstance(node, Scan):
        return Additivity(node.facts.inputs, node.facts.additive)
    below = [derive_additivity(child) for child in node.inputs]
    inputs: frozenset[str] = frozenset().union(*(child.inputs for child in below))
    match node:
        case Filter() if not all(map(repeatable, node.conditions)):
            pass  # Such as a sample of so many rows.
        case Filter() | Project():
            return below[0]
        case Join() if node.kind != "full":
            left, right = below
            symmetric = node.kind == "inner" and not node.nearest and not node.right.outer
            on_the_right = right.additive - left.inputs if symmetric else frozenset()
            return Additivity(inputs, (left.additive - right.inputs) | on_the_right)
        case UnionAll():
            return Additivity(inputs, inputs.intersection(*(arm.additive for arm in below)))
    return Additivity(inputs)
