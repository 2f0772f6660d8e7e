"""The operators that keep one row of several, and the aggregates that would count the others."""

from smelt.analysis import functions
from smelt.analysis.dependencies import NONE
from smelt.analysis.keys import Keys
from smelt.analysis.relations import Aggregate, Aggregation, Filter
from smelt.analysis.scalars import Column, reads_of

_NOT_COUNTING = (
    functions.DUPLICATE_BLIND | functions.RANKS | functions.POSITIONAL | functions.FRAME_PICKS
)


def counts_duplicates(call: Aggregation) -> bool:
    return not call.distinct and call.function not in _NOT_COUNTING


def only_deduplicates(node: Aggregate) -> bool:
    """As DISTINCT does, and a GROUP BY that totals nothing."""
    return node.plain and not any(map(counts_duplicates, node.aggregations))


def keeps_first_of(node: Filter, keys: Keys) -> frozenset[Column] | None:
    """For `rn = 1`, the columns that the rows were numbered within."""
    rows = keys[node.input]
    tested = rows.ranks & reads_of(*node.conditions)
    first = tested & keys[node].closure(NONE) if tested else NONE
    for given in (rule.given for rule in rows.rules if first & rule.given) if first else ():
        # Of an identity, a part is enough: a join may have multiplied the rows since.
        if not rows.closure(given).isdisjoint(rows.identity):
            return given - first
    return None
