"""Keys, dependencies and non-NULL columns, for every operator of a tree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, islice, product
from typing import TypeAlias, assert_never

from smelt.analysis import functions
from smelt.analysis.dependencies import NONE, Dependencies, Dependency, Presence
from smelt.analysis.equalities import (
    as_equality,
    equated,
    from_conditions,
    from_formula,
    repeatable,
)
from smelt.analysis.nulls import never_null, null_with, rejected_nulls
from smelt.analysis.relations import (
    Aggregate,
    Aggregation,
    Filter,
    Join,
    Limit,
    Opaque,
    Project,
    Relation,
    Scan,
    UnionAll,
    Window,
    WindowCall,
    bottom_up,
    walk,
)
from smelt.analysis.scalars import Call, Column, Constant, Scalar, is_null, reads_of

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
            return _filtered(below[0], node.conditions)
        case Project():
            return _project(below[0], node.computed)
        case Join():
            return _join(node, *below)
        case Aggregate():
            return _aggregate(node, below[0])
        case Window():
            return reduce(_window, node.calls, below[0])
        case UnionAll():
            return _union(node, below)
        case Limit():
            return _with(below[0], [_settles(NONE, below[0].identity)] if node.single else [])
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
    rules = (*(_settles(key, [rows.row]) for key in keys), _settles([rows.row], rows.outputs))
    return Dependencies((rows.row,), rules, frozenset((rows.row, *rows.unique)))


def _filtered(rows: Dependencies, conditions: tuple[Scalar, ...]) -> Dependencies:
    values = {
        column: value
        for condition in conditions
        for column, value in equated(condition)
        if isinstance(column, Column) and isinstance(value, Constant)
        if column.family == value.family
    }
    # A column that a match would have filled is NULL only where the whole side is.
    null = {column for column, value in values.items() if value.value is None}
    unmatched = (Dependency(NONE, p.witnesses) for p in rows.presences if null & p.implied)
    return replace(
        rows,
        rules=(*rows.rules, *_from_conditions(rows, conditions), *unmatched),
        not_null=rows.not_null.union(*map(rejected_nulls, conditions)),
        values={**rows.values, **values},
    )


def _from_conditions(rows: Dependencies, conditions: tuple[Scalar, ...]) -> list[Dependency]:
    return list(from_conditions((as_equality(c, rows.ranks) for c in conditions), rows.formulas))


def _project(rows: Dependencies, computed: tuple[Column, ...]) -> Dependencies:
    present = rows.present()
    rules, presences = list(rows.rules), list(rows.presences)
    not_null, values, formulas = set(present), dict(rows.values), dict(rows.formulas)
    for column in computed:
        formula = column.formula
        assert formula is not None
        rules += from_formula(column, formula)
        if not repeatable(formula):
            rules.append(_settles(rows.identity, [column]))
        elif (twin := formulas.setdefault(formula, column)) is not column:
            rules += [_settles([twin], [column]), _settles([column], [twin])]
        if never_null(formula, present):
            not_null.add(column)
        elif arguments := null_with(formula):
            presences.append(Presence(column.reads, arguments))
        if isinstance(formula, Constant):
            values[column] = formula
    return Dependencies(
        rows.identity, tuple(rules), frozenset(not_null), tuple(presences), values, formulas,
        rows.ranks,
    )  # fmt: skip


def _join(join: Join, left: Dependencies, right: Dependencies) -> Dependencies:
    if join.kind == "anti":
        return left
    if join.kind == "semi":
        rejected = right.not_null.union(*map(rejected_nulls, join.conditions)) - join.right.columns
        return replace(left, not_null=left.not_null | rejected)
    if join.kind == "value":
        return _subquery_value(join, left, right)
    right = _for_each_left_row(join, left, right)
    if join.kind == "inner":
        joined = _filtered(_side_by_side(left, right), join.conditions)
    else:
        joined = _outer_join(join, left, right)
    return _with(joined, [_settles(left.identity, right.identity)] if join.nearest else [])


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
    on = _from_conditions(_side_by_side(left, right), join.conditions)
    has_left, has_right = Column("has left"), Column("has right")
    if join.kind == "left":
        rejected = NONE.union(*map(rejected_nulls, join.conditions))
        right = replace(right, not_null=right.not_null | rejected)
        matched = _matching(join, on, left, join.right, has_right, NONE)
        return _with(_side_by_side(left, _optional(right, join.right, has_right)), matched)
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
    joined = _project(_with(both, rules), join.computed)
    return replace(joined, not_null=joined.not_null | not_null)


def _same_families(merged: Iterable[Column]) -> bool:
    return all(c.formula and {x.family for x in c.formula.reads} == {c.family} for c in merged)


def _optional(rows: Dependencies, side: Relation, marker: Column) -> Dependencies:
    """One side's dependencies once rows of NULLs may stand in for its own."""
    own, present = side.columns, rows.present()
    rules = (
        *(_where_matched(rule, own, marker, NONE) for rule in rows.unguarded()),
        *(_settles([column], [marker]) for column in present & own),
        Dependency(NONE, marker.reads, guard=marker.reads),
        _settles(rows.identity, [marker]),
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
    rules = [_settles(given, [column]), _settles(left.identity, [column])]
    return replace(_with(left, rules), not_null=left.not_null | (column.reads if always else NONE))


def _repeatable(relation: Relation) -> bool:
    return all(
        node.facts.repeatable if isinstance(node, Scan) else all(map(repeatable, node.scalars))
        for node in walk(relation)
    )


def _aggregate(node: Aggregate, rows: Dependencies) -> Dependencies:
    present, groups = rows.present(), frozenset(node.groups)
    nonempty = node.plain or (bool(node.sets) and all(node.sets))
    counted = (a.column for a in node.aggregations if _is_present(a, present, nonempty=nonempty))
    not_null = frozenset((node.row, *counted))
    settled = _settles([node.row], node.columns)
    if node.plain:
        # Each group can stand as one of its rows, so whatever held of those rows still holds.
        rules = (*rows.rules, _settles(groups, [node.row]), settled)
        return replace(rows, identity=(node.row,), rules=rules, not_null=present | not_null)
    keys = [groups | marks for marks in _set_markers(node, present)]
    always = groups.intersection(present, *node.sets)
    rules = (*(_settles(key, [node.row]) for key in keys), settled)
    return Dependencies((node.row,), rules, not_null | always)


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


def _window(rows: Dependencies, window: WindowCall) -> Dependencies:
    column, function = window.call.column, window.call.function
    rules = [_settles(rows.identity, [column])]
    if function == "rownumber":
        rules.append(_settles((*window.partition, column), rows.identity))
    elif function in functions.RANKS:
        rules += [
            _settles((*window.partition, column), window.position),
            _settles(window.position, [column]),
        ]
    elif not (window.order or window.frame or function in functions.POSITIONAL | {"nthvalue"}):
        rules.append(_settles(window.partition, [column]))
    present = _is_present(window.call, rows.present(), nonempty=not window.frame)
    return replace(
        _with(rows, rules),
        not_null=rows.not_null | column.reads if present else rows.not_null,
        ranks=rows.ranks | column.reads if function in functions.RANKS else rows.ranks,
    )


def _union(union: UnionAll, below: list[Dependencies]) -> Dependencies:
    arms = [(rows, columns) for rows, (_, columns) in zip(below, union.each_arm(), strict=True)]
    presents = [rows.present() for rows in below]
    not_null = {
        output
        for output in union.outputs
        if all(columns[output] in p for (_, columns), p in zip(arms, presents, strict=True))
    }
    rules = [_settles([union.row], union.defines)]
    exact = [c for c in union.outputs if _widens_exactly([columns[c] for _, columns in arms])]
    labels = [c for c in exact if all(columns[c] in rows.values for rows, columns in arms)]
    labels = [c for c in labels if c.family != "interval"]  # A month equals 30 days.
    written = {c: [rows.values[columns[c]].value for rows, columns in arms] for c in labels}
    rules += [_settles(chosen, [union.arm]) for chosen in _telling_labels(written, len(arms))]
    rules += [_settles([union.arm], labels)]
    arm_keys = []
    for rows, columns in arms:
        output_of = {columns[output]: output for output in reversed(exact)}
        arm_keys.append([[output_of[c] for c in key] for key in rows.keys([*reversed(output_of)])])
    for choice in islice(product(*arm_keys), 16):
        rules.append(_settles([union.arm, *(c for key in choice for c in key)], [union.row]))
    return Dependencies((union.row,), tuple(rules), frozenset((union.row, *not_null)))


def _telling_labels(
    labels: Mapping[Column, Sequence[object]], arms: int
) -> Iterator[tuple[Column, ...]]:
    """The constants that tell the arms apart: one alone, two together, or all of them."""

    def tells(chosen: tuple[Column, ...]) -> bool:
        return len({tuple(labels[c][arm] for c in chosen) for arm in range(arms)}) == arms

    yield from filter(tells, combinations(labels, 1))
    others = [c for c in labels if not tells((c,))]
    yield from filter(tells, [*combinations(others, 2), tuple(others)])


def _widens_exactly(columns: list[Column]) -> bool:
    """Whether values that differ still do, once cast to their common type."""
    families = {column.family for column in columns if not is_null(column)}
    return len(families) <= 1 or families in ({"integer", "decimal"}, {"date", "timestamp"})


def _settles(given: Iterable[Column], follows: Iterable[Column]) -> Dependency:
    return Dependency(frozenset(given), frozenset(follows))


def _with(rows: Dependencies, rules: Iterable[Dependency]) -> Dependencies:
    return replace(rows, rules=(*rows.rules, *rules))
