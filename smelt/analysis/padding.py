"""The columns that an outer join or a rollup can fill with NULL, whatever the input holds."""

from smelt.analysis.relations import Aggregate, Join, Relation, Scan, bottom_up
from smelt.analysis.scalars import Column


def find_padded(root: Relation) -> set[Column]:
    padded: set[Column] = set()
    for node in bottom_up(root):
        padded.update(
            c for c in node.defines if c.formula and not padded.isdisjoint(c.formula.reads)
        )
        match node:
            case Scan():
                padded.update(node.by_name[c.name] for c in node.facts.columns if c.padded)
            case Join("left"):
                padded |= node.right.columns
            case Join("full"):
                padded |= node.left.columns | node.right.columns
            case Aggregate():
                padded.update(c for c in node.groups if not all(c in one for one in node.sets))
    return padded
