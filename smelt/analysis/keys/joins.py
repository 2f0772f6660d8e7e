"""Dependencies through a join, where NULLs can stand in for a row that is missing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from smelt.analysis.dependencies import NONE, Dependencies, Dependency, Presence
from smelt.analysis.equalities import repeatable
from smelt.analysis.keys.rows import filtered, projected, rules_from, settles, with_rules
from smelt.analysis.nulls import rejected_nulls
from smelt.analysis.relations import Aggregate, Join, Relation, Scan, walk
from smelt.analysis.scalars import Call, Column, reads_of


def joined(join: Join, left: Dependencies, right: Dependencies) -> Dependencies:
    if join.kind == "anti":
        return left
    if join.kind == "semi":
        rejected = right.not_null.union(*map(rejected_nulls, join.conditions)) - join.right.columns
        return replace(left, not_null=left.not_null | rejected)
    if join.kind == "value":
        return _subquery_value(join, left, right)
    right = _for_each_left_row(join, left, right)
    if join.kind == "inner":
        rows = filtered(_side_by_side(left, right), join.conditions)
    else:
        rows = _outer_join(join, left, right)
    return with_rules(rows, [settles(left.identity, right.identity)] if join.nearest else [])


def _for_each_left_row(join: Join, left: Dependencies, right: Dependencies) -> Dependencies:
    """What holds within one evaluation of a lateral subquery holds given what it reads."""
    outer = join.right.outer & join.left.columns
    if not outer:
        return right
    given = outer if _repeatable(join.right) else frozenset(left.identity)
    rules = [
        rule if rule.rowwise else rule._replace(given=rule.given | given) for rule in right.rules
    ]
    return replace(right, rules=tuple(rules))


def _side_by_side(left: Dependencies, right: Dependencies) -> Dependencies:
    return Dependencies(
        left.identity + right.identity,
        left.rules + right.rules,
        left.not_null | right.not_null,
        left.presences + right.presences,
        {**left.values, **right.values},
        {**left.formulas, **right.formulas},
        left.ranks | right.ranks,
    )


def _outer_join(join: Join, left: Dependencies, right: Dependencies) -> Dependencies:
    """A hidden marker for each optional side is true where it has a row, and else NULL."""
    on = rules_from(_side_by_side(left, right), join.conditions)
    has_left, has_right = Column("has left"), Column("has right")
    if join.kind == "left":
        rejected = NONE.union(*map(rejected_nulls, join.conditions))
        right = replace(right, not_null=right.not_null | rejected)
        matched = _matching(join, on, left, join.right, has_right, NONE)
        return with_rules(_side_by_side(left, _optional(right, join.right, has_right)), matched)
    both = _side_by_side(
        _optional(left, join.left, has_left), _optional(right, join.right, has_right)
    )
    rules = [
        *_matching(join, on, left, join.right, has_right, has_left.reads),
        *_matching(join, on, right, join.left, has_left, has_right.reads),
    ]
    merged = frozenset(join.computed)
    if merged and len(merged) == len(join.conditions) and _same_families(merged):
        # Equal values always meet, so the coalesced columns say which sides a row has.
        null_safe = all(isinstance(c, Call) and c.name == "nullsafeeq" for c in join.conditions)
        sides = reads_of(*join.conditions) | {has_left, has_right}
        rules.append(Dependency(merged, sides, guard=NONE if null_safe else merged))
    for column in filter(lambda column: _same_families([column]), merged):
        sides = reads_of(column.formula or column)
        rules += [Dependency(column.reads, side.reads, guard=side.reads) for side in sides]
    present = left.present() | right.present()
    not_null = {c for c in merged if c.formula is not None and c.formula.reads <= present}
    rows = projected(with_rules(both, rules), join.computed)
    return replace(rows, not_null=rows.not_null | not_null)


def _same_families(merged: Iterable[Column]) -> bool:
    return all(c.formula and {x.family for x in c.formula.reads} == {c.family} for c in merged)


def _optional(rows: Dependencies, side: Relation, marker: Column) -> Dependencies:
    """One side's dependencies once rows of NULLs may stand in for its own."""
    own, present = side.columns, rows.present()
    rules = (
        *(_where_matched(rule, own, marker, NONE) for rule in rows.unguarded()),
        *(settles([column], [marker]) for column in present & own),
        Dependency(NONE, marker.reads, guard=marker.reads),
        settles(rows.identity, [marker]),
    )
    presence = Presence(own | {marker}, present | {marker})
    return Dependencies(rows.identity, rules, NONE, (*rows.presences, presence), ranks=rows.ranks)


def _matching(
    join: Join,
    on: list[Dependency],
    kept: Dependencies,
    other_side: Relation,
    marker: Column,
    guard: frozenset[Column],
) -> Iterator[Dependency]:
    """What the ON clause says of the kept side's rows, matched or not."""
    yield Dependency(frozenset(kept.identity), marker.reads, guard)
    if all(map(repeatable, join.conditions)) and not (
        other_side.outer and not _repeatable(other_side)
    ):
        asked = (reads_of(*join.conditions) | other_side.outer) - other_side.columns
        yield Dependency(asked, marker.reads, guard)
    for rule in on:
        yield _where_matched(rule, other_side.columns, marker, guard)


def _where_matched(
    rule: Dependency, optional: frozenset[Column], marker: Column, guard: frozenset[Column]
) -> Dependency:
    """Unmatched rows all have NULL on the optional side, but anything on the other."""
    if rule.follows <= optional:
        return Dependency(rule.given | {marker}, rule.follows, rule.guard | guard)
    return Dependency(rule.given, rule.follows, rule.guard | guard | {marker})


def _subquery_value(join: Join, left: Dependencies, right: Dependencies) -> Dependencies:
    (column,) = join.computed
    formula = column.formula
    assert isinstance(formula, Call)
    asked = (join.right.outer | formula.reads) - join.right.columns
    given = asked if _repeatable(join.right) and repeatable(formula) else left.identity
    always = formula.name == "exists"
    if formula.name == "subquery" and isinstance(join.right, Aggregate):
        always = not join.right.groups and formula.reads <= right.not_null
    rules = [settles(given, [column]), settles(left.identity, [column])]
    return replace(
        with_rules(left, rules), not_null=left.not_null | (column.reads if always else NONE)
    )


def _repeatable(relation: Relation) -> bool:
    return all(
        node.facts.repeatable if isinstance(node, Scan) else all(map(repeatable, node.scalars))
        for node in walk(relation)
    )
