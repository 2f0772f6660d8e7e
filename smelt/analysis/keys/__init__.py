"""Keys, dependencies and non-NULL columns, for every operator of a tree."""

from collections.abc import Iterable
from functools import reduce
from typing import TypeAlias, assert_never

from smelt.analysis.dependencies import NONE, Dependencies, Dependency
from smelt.analysis.keys.groups import grouped, windowed
from smelt.analysis.keys.joins import joined
from smelt.analysis.keys.rows import filtered, projected, settles, with_rules
from smelt.analysis.keys.unions import united
from smelt.analysis.relations import (
    Aggregate,
    Filter,
    Join,
    Limit,
    Opaque,
    Project,
    Relation,
    Scan,
    UnionAll,
    Window,
    bottom_up,
)
from smelt.analysis.scalars import Column

Keys: TypeAlias = dict[Relation, Dependencies]


def derive_keys(root: Relation) -> Keys:
    keys: Keys = {}
    for node in bottom_up(root):
        keys[node] = _derive(node, [keys[child] for child in node.inputs])
    return keys


def _derive(node: Relation, below: list[Dependencies]) -> Dependencies:
    match node:
        case Scan():
            return _scan(node)
        case Opaque():
            return _opaque(node)
        case Filter():
            return filtered(below[0], node.conditions)
        case Project():
            return projected(below[0], node.computed)
        case Join():
            return joined(node, *below)
        case Aggregate():
            return grouped(node, below[0])
        case Window():
            return reduce(windowed, node.calls, below[0])
        case UnionAll():
            return united(node, below)
        case Limit():
            return with_rules(below[0], [settles(NONE, below[0].identity)] if node.single else [])
    assert_never(node)


def _scan(scan: Scan) -> Dependencies:
    def columns(names: Iterable[str]) -> frozenset[Column]:
        return frozenset(scan.by_name[name] for name in names)

    facts, row = scan.facts, scan.row.reads
    rules = (
        *(Dependency(columns(key), row) for key in facts.keys),
        *(Dependency(columns(key), row, guard=columns(key)) for key in facts.lax_keys),
        Dependency(row, scan.columns),
        *(Dependency(columns(given), columns(follows)) for given, follows in facts.determinations),
    )
    not_null = row | columns(c.name for c in facts.columns if not c.nullable)
    values = {scan.by_name[c.name]: c.constant for c in facts.columns if c.constant}
    ranks = columns(c.name for c in facts.columns if c.rank)
    return Dependencies((scan.row,), rules, not_null, values=values, ranks=ranks)


def _opaque(rows: Opaque) -> Dependencies:
    keys = [NONE] if rows.single else [column.reads for column in rows.unique]
    rules = (*(settles(key, [rows.row]) for key in keys), settles([rows.row], rows.outputs))
    return Dependencies((rows.row,), rules, frozenset((rows.row, *rows.unique)))
