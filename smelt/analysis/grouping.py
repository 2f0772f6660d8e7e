"""The GROUP BY that makes a query's rows, where only projections and filters stand above it."""

from typing import NamedTuple

from smelt.analysis.additivity import derive_additivity
from smelt.analysis.relations import Aggregate, Aggregation, Filter, GroupedSelect, Lowered, Project
from smelt.analysis.scalars import Column
from smelt.diagnostics import Location


class Measure(NamedTuple):
    """An output column that is computed from aggregates."""

    name: str
    aggregations: tuple[Aggregation, ...]
    direct: bool
    """It is one aggregate's value and nothing more."""


class Grouping(NamedTuple):
    key: tuple[str, ...] | None
    """The group columns' output names; None unless all are selected."""
    measures: tuple[Measure, ...]
    additive: frozenset[str]
    """The inputs in which the rows being grouped are additive."""
    filter_at: Location | None
    """Where HAVING, or a later WHERE, drops some groups."""
    separable: bool
    """Each item of the grouping SELECT reads either group columns or aggregates, never both."""
    carried: tuple[str | None, ...]
    """A name for each such item that reads group columns alone: for a key, its output name."""
    location: Location
    syntax: GroupedSelect | None = None
    """Worth its memory only where a run takes the GROUP BY apart."""

    @property
    def written(self) -> GroupedSelect:
        assert self.syntax
        return self.syntax


def find_grouping(query: Lowered) -> Grouping | None:
    node, filter_at = query.relation, None
    while isinstance(node, Project | Filter):
        filter_at = node.location if isinstance(node, Filter) else filter_at
        node = node.input
    if not isinstance(node, Aggregate) or not node.plain or not node.written:
        return None
    names = {output.column: output.name for output in reversed(query.outputs)}
    selected = all(group in names for group in node.groups)
    made = frozenset(node.defines)
    position = {call.column: index for index, call in enumerate(node.aggregations)}
    measures = []
    for name, column, _ in query.outputs:
        read = sorted(position[c] for c in _read_from(node, column) if c in position)
        if used := tuple(node.aggregations[index] for index in read):
            measures.append(Measure(name, used, direct=column is used[0].column))
    key = tuple(name for name, column, _ in query.outputs if column in node.groups)
    carried = _carried(node, node.written, names, made)
    return Grouping(
        key=key if selected else None,
        carried=carried if set(key) <= set(carried) else (),
        measures=tuple(measures),
        additive=derive_additivity(node.input).additive,
        filter_at=filter_at,
        separable=set(key) <= set(carried)
        and all(len({c in made for c in item.reads}) < 2 for item in node.written.items),
        syntax=node.written,
        location=node.location,
    )


def _carried(
    node: Aggregate, written: GroupedSelect, names: dict[Column, str], made: frozenset[Column]
) -> tuple[str | None, ...]:
    if written.node.is_star:
        return ()
    unclaimed = {
        value: names[group]
        for group in node.groups
        for value in (group, group.formula)
        if group in names
    }
    return tuple(
        unclaimed.pop(item, f"item {index}") if item.reads and item.reads.isdisjoint(made) else None
        for index, item in enumerate(written.items)
    )


def _read_from(node: Aggregate, column: Column) -> frozenset[Column]:
    """The aggregate's own columns that a later column is computed from."""
    found: set[Column] = set()
    pending = [column]
    while pending:
        if (column := pending.pop()) not in found:
            found.add(column)
            if column not in node.columns and column.formula is not None:
                pending += column.formula.reads
    return node.columns.intersection(found)
