"""The operators that keep one row of several, and the values by which they go."""

from smelt.analysis import functions
from smelt.analysis.dependencies import NONE
from smelt.analysis.keys import Keys
from smelt.analysis.relations import Aggregate, Aggregation, Filter
from smelt.analysis.scalars import Column, reads_of


def counts_duplicates(call: Aggregation) -> bool:
    return not call.distinct and call.function not in _NOT_COUNTING


def deduplicates_by(node: Aggregate | Filter, keys: Keys) -> frozenset[Column] | None:
    """DISTINCT, a GROUP BY that totals nothing, and `rn = 1` do. Anything else gives None."""
    rows = keys[node.input]
    if isinstance(node, Aggregate):
        if not node.plain or any(map(counts_duplicates, node.aggregations)):
            return None
        return frozenset(node.groups)
    ranks = rows.ranks & reads_of(*node.conditions)
    first = ranks & keys[node].closure(NONE) if ranks else NONE
    numberings = (rule.given for rule in rows.rules if first & rule.given)
    return next((given - first for given in numberings if _identifies(given, node, keys)), None)


def _identifies(columns: frozenset[Column], node: Filter, keys: Keys) -> bool:
    """Of the rows that were numbered, which a join may since have multiplied."""
    rows = keys[node.input]
    return not rows.closure(columns).isdisjoint(rows.identity)


_NOT_COUNTING = (
    functions.DUPLICATE_BLIND | functions.RANKS | functions.POSITIONAL | functions.FRAME_PICKS
)
