"""Dependencies through GROUP BY and through window functions."""

from collections.abc import Iterator
from dataclasses import replace

from smelt.analysis import functions
from smelt.analysis.dependencies import Dependencies
from smelt.analysis.keys.rows import settles, with_rules
from smelt.analysis.nulls import never_null
from smelt.analysis.relations import Aggregate, Aggregation, WindowCall
from smelt.analysis.scalars import Column, reads_of


def grouped(node: Aggregate, rows: Dependencies) -> Dependencies:
    present, groups = rows.present(), frozenset(node.groups)
    nonempty = node.plain or (bool(node.sets) and all(node.sets))
    counted = (a.column for a in node.aggregations if _is_present(a, present, nonempty=nonempty))
    not_null = frozenset((node.row, *counted))
    settled = settles([node.row], node.columns)
    if node.plain:
        # Each group can stand as one of its rows, so whatever held of those rows still holds.
        rules = (*rows.rules, settles(groups, [node.row]), settled)
        return replace(rows, identity=(node.row,), rules=rules, not_null=present | not_null)
    keys = [groups | marks for marks in _set_markers(node, present)]
    always = groups.intersection(present, *node.sets)
    rules = (*(settles(key, [node.row]) for key in keys), settled)
    return Dependencies((node.row,), rules, not_null | always)


def windowed(rows: Dependencies, window: WindowCall) -> Dependencies:
    column, function = window.call.column, window.call.function
    rules = [settles(rows.identity, [column])]
    if function == "rownumber":
        rules.append(settles((*window.partition, column), rows.identity))
    elif function in functions.RANKS:
        rules += [
            settles((*window.partition, column), window.position),
            settles(window.position, [column]),
        ]
    elif not (window.order or window.frame or function in functions.POSITIONAL | {"nthvalue"}):
        rules.append(settles(window.partition, [column]))
    present = _is_present(window.call, rows.present(), nonempty=not window.frame)
    return replace(
        with_rules(rows, rules),
        not_null=rows.not_null | column.reads if present else rows.not_null,
        ranks=rows.ranks | column.reads if function in functions.RANKS else rows.ranks,
    )


def _set_markers(node: Aggregate, present: frozenset[Column]) -> Iterator[frozenset[Column]]:
    """The ways to tell the grouping sets apart: by NULLs alone, or with GROUPING() columns too."""
    flags = [a for a in node.aggregations if a.function == "grouping"]
    for chosen in ([], flags) if flags else ([],):
        visible = present | reads_of(*(arg for flag in chosen for arg in flag.args))
        if len({one & visible for one in node.sets}) == len(node.sets):
            yield frozenset(flag.column for flag in chosen)


def _is_present(call: Aggregation, present: frozenset[Column], *, nonempty: bool) -> bool:
    if call.function in functions.COUNTS:
        return True
    whole = nonempty and not call.filtered and call.function in functions.PRESERVING
    return whole and all(never_null(arg, present) for arg in call.args)
