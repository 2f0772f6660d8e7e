"""Keys whose rows are declared to lie close together in time, such as a redelivered event's.

A window or grouping by such a key needs only the rows near the ones that are asked for.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from smelt.analysis.facts import Recurrence
from smelt.analysis.relations import Aggregate, Join, Opaque, Relation, Scan, UnionAll
from smelt.analysis.scalars import Column
from smelt.analysis.timeline import Span

_PICKS_A_ROW = {"min", "max", "any_value", "first", "last", "min_by", "max_by"}


class _Recurring(NamedTuple):
    key: tuple[Column, ...]
    time: Column
    span: Span


def peers(
    rows: Relation, by: frozenset[Column], ranges: Mapping[Column, Span]
) -> dict[Column, Span]:
    """Where the rows lie that agree on `by` with some row in these ranges."""
    return {
        time: ranges[time].then(span)
        for key, time, span in _recurring(rows)
        if time in ranges and by.issuperset(key)
    }


def of_some_member(node: Aggregate, ranges: Mapping[Column, Span]) -> dict[Column, Span]:
    """The ranges that one row of each group lies in: MIN(ts) is some row's ts."""
    return {
        call.args[0]: ranges[call.column]
        for call in node.aggregations
        if call.function in _PICKS_A_ROW and call.column in ranges
        if isinstance(call.args[0], Column)
    }


def exported_recurrences(root: Relation, names: Mapping[Column, str]) -> tuple[Recurrence, ...]:
    return tuple(
        Recurrence(tuple(names[column] for column in key), names[time], span)
        for key, time, span in _recurring(root)
        if names.keys() >= {*key, time}
    )


def _recurring(root: Relation) -> Iterator[_Recurring]:
    """It holds of any choice of an input's rows, but not once NULLs are mixed in among them."""
    pending = [root]
    while pending:
        match node := pending.pop():
            case Scan():
                for key, time, span in node.facts.recurrences:
                    columns = tuple(node.by_name[name] for name in key)
                    yield _Recurring(columns, node.by_name[time], span)
            case Join():
                pending += {"inner": node.inputs, "full": ()}.get(node.kind, [node.left])
            case Aggregate() if not node.plain:
                pass
            case Opaque() | UnionAll():
                pass
            case _:
                pending += node.inputs
