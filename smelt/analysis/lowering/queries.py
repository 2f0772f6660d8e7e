"""Lower a whole query: its CTEs and set operations, down to each SELECT."""

from collections.abc import Mapping
from functools import partial

from sqlglot import exp

from smelt.analysis.facts import Facts
from smelt.analysis.functions import common_family
from smelt.analysis.lowering.scope import Context, Ctes, Scope, Unsupported
from smelt.analysis.lowering.selects import has_limit, limited, lower_select, numbered
from smelt.analysis.lowering.tables import lower_values, renamed
from smelt.analysis.query import Query
from smelt.analysis.relations import (
    Aggregate,
    Join,
    Lowered,
    Opaque,
    Output,
    Project,
    Relation,
    SortKey,
    UnionAll,
)
from smelt.analysis.scalars import NULL, Call, Column
from smelt.diagnostics import Location


def lower(query: Query, inputs: Mapping[str, tuple[str, Facts]]) -> Lowered:
    """Lower a query that DuckDB accepts. `inputs` gives each address's name and facts."""
    if query.tree is None:
        raise Unsupported("syntax that smelt's parser does not know")
    by_address = {address.lower(): found for address, found in inputs.items()}
    try:
        return _lower_query(Context(query, by_address, _lower_query), query.tree, {}, None)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # sqlglot has a thousand kinds of node. One of an unforeseen shape proves nothing.
        raise Unsupported("a construct that it has no rule for") from error


def _lower_query(context: Context, node: exp.Expr, ctes: Ctes, parent: Scope | None) -> Lowered:
    if clause := node.args.get("with_"):
        for cte in clause.expressions:
            lowering = _lower_recursive if clause.args.get("recursive") else _lower_cte
            ctes = {**ctes, cte.alias.lower(): partial(lowering, context, cte, ctes, parent)}
    if isinstance(node, exp.Select):
        return lower_select(context, node, ctes, parent)
    if isinstance(node, exp.Union):
        lowered = _lower_union(context, node, ctes, parent)
    elif isinstance(node, exp.SetOperation):
        lowered = _lower_difference(context, node, ctes, parent)
    elif isinstance(node, exp.Subquery):
        lowered = _lower_query(context, node.this, ctes, parent)
    elif isinstance(node, exp.Values):
        lowered = lower_values(context, node, ctes, parent)
    else:
        raise Unsupported(node.key.upper())
    if not has_limit(node):
        return lowered
    order = _selected_keys(node.args.get("order"), lowered.outputs)
    return Lowered(limited(context, node, lowered.relation, order), lowered.outputs)


def _lower_cte(context: Context, cte: exp.CTE, ctes: Ctes, parent: Scope | None) -> Lowered:
    return renamed(_lower_query(context, cte.this, ctes, parent), cte.args.get("alias"))


def _lower_recursive(context: Context, cte: exp.CTE, ctes: Ctes, parent: Scope | None) -> Lowered:
    name, body = cte.alias.lower(), cte.this
    if not isinstance(body, exp.Union) or all(
        table.name.lower() != name or table.db for table in body.find_all(exp.Table)
    ):
        return _lower_cte(context, cte, ctes, parent)
    if body.args.get("with_"):
        raise Unsupported("a WITH inside a recursive CTE")
    at = context.query.locate(cte)
    anchor = renamed(_lower_query(context, body.this, ctes, parent), cte.args.get("alias"))

    def unknown_rows(*below: Lowered) -> Lowered:
        read = tuple(output.column for arm in below for output in arm.outputs)
        kind = "recursive union" if body.args.get("distinct") else "recursive union all"
        columns = tuple(
            Column(output.name, output.column.family, Call(f"{kind} {position}", read))
            for position, output in enumerate(anchor.outputs)
        )
        rows = Opaque(cte.alias, columns, at, below=tuple(arm.relation for arm in below))
        return Lowered(rows, tuple(Output(column.name, column, at) for column in columns))

    step = _lower_query(context, body.expression, {**ctes, name: unknown_rows}, parent)
    return unknown_rows(anchor, step)


def _lower_union(context: Context, node: exp.Union, ctes: Ctes, parent: Scope | None) -> Lowered:
    parts, by_name = [node.expression], bool(node.args.get("by_name"))
    left = node.this
    while _continues(left, node):
        parts.append(left.expression)
        left = left.this
    arms = [_lower_query(context, part, ctes, parent) for part in [left, *reversed(parts)]]
    if by_name:
        arms = _aligned_by_name(arms)
    if len({len(arm.outputs) for arm in arms}) > 1:
        raise Unsupported("arms of a UNION whose columns smelt cannot line up")
    at = context.query.locate(node.expression)
    arm_outputs = tuple(tuple(output.column for output in arm.outputs) for arm in arms)
    columns = tuple(
        Column(output.name, common_family(values), Call("union", values))
        for output, values in zip(arms[0].outputs, zip(*arm_outputs, strict=True), strict=True)
    )
    union = UnionAll(tuple(arm.relation for arm in arms), arm_outputs, columns, at)
    outputs = tuple(o._replace(column=c) for o, c in zip(arms[0].outputs, columns, strict=True))
    return Lowered(Aggregate(union, columns, at) if node.args.get("distinct") else union, outputs)


def _continues(inner: exp.Expr, union: exp.Union) -> bool:
    """Whether the inner union's arms can join the outer one's without changing the result."""
    return (
        isinstance(inner, exp.Union)
        and not has_limit(inner)
        and not inner.args.get("with_")
        and bool(inner.args.get("by_name")) == bool(union.args.get("by_name"))
        and bool(union.args.get("distinct") or not inner.args.get("distinct"))
    )


def _aligned_by_name(arms: list[Lowered]) -> list[Lowered]:
    template: dict[str, Output] = {}
    for arm in arms:
        for output in arm.outputs:
            template.setdefault(output.name.lower(), output)
    aligned = []
    for relation, outputs in arms:
        present = {output.name.lower(): output.column for output in outputs}
        nulls = {name: Column(name, None, NULL) for name in template if name not in present}
        filled = tuple(o._replace(column=(present | nulls)[name]) for name, o in template.items())
        aligned.append(Lowered(Project(relation, tuple(nulls.values())), filled))
    return aligned


def _lower_difference(
    context: Context, node: exp.SetOperation, ctes: Ctes, parent: Scope | None
) -> Lowered:
    """INTERSECT and EXCEPT, as semi and anti joins on every column."""
    if isinstance(node, exp.Intersect) and isinstance(node.this, exp.Union | exp.Except):
        raise Unsupported("INTERSECT after UNION or EXCEPT without parentheses")
    left, right = (_lower_query(context, arm, ctes, parent) for arm in (node.this, node.expression))
    if [o.column.family for o in left.outputs] != [o.column.family for o in right.outputs]:
        left, right = _widened(left, right), _widened(right, left)
    at = context.query.locate(node.expression)
    distinct = bool(node.args.get("distinct"))
    (kept, ours), (other, theirs) = (_matchable(arm, distinct, at) for arm in (left, right))
    equal = tuple(Call("nullsafeeq", pair) for pair in zip(ours, theirs, strict=True))
    join = Join("semi" if isinstance(node, exp.Intersect) else "anti", kept, other, equal, at)
    return Lowered(Aggregate(join, ours, at) if distinct else join, left.outputs)


def _widened(arm: Lowered, other: Lowered) -> Lowered:
    """An arm with its columns cast to the types that it has in common with another."""
    if len(arm.outputs) != len(other.outputs):
        raise Unsupported("arms of a set operation whose columns smelt cannot line up")
    outputs = []
    for ours, theirs in zip(arm.outputs, other.outputs, strict=True):
        family = common_family((ours.column, theirs.column))
        widened = Column(ours.name, family, Call("widen", (ours.column,)))
        outputs.append(ours if family == ours.column.family else ours._replace(column=widened))
    computed = tuple(o.column for o in outputs if o not in arm.outputs)
    return Lowered(Project(arm.relation, computed), tuple(outputs))


def _matchable(arm: Lowered, distinct: bool, at: Location) -> tuple[Relation, tuple[Column, ...]]:
    """The ALL forms pair the nth copy of a row with the nth copy in the other arm."""
    columns = tuple(output.column for output in arm.outputs)
    if distinct:
        return arm.relation, columns
    window, number = numbered(arm.relation, columns, (), at)
    return window, (*columns, number)


def _selected_keys(order: exp.Expr | None, outputs: tuple[Output, ...]) -> tuple[SortKey, ...]:
    """The sort keys that name selected columns. Leaving others out only admits more ties."""
    keys = []
    for key in order.expressions if order else []:
        everything = isinstance(key.this, exp.Var)
        named = key.this.name.lower() if isinstance(key.this, exp.Column | exp.Literal) else None
        for position, output in enumerate(outputs, 1):
            if everything or named in (output.name.lower(), str(position)):
                keys.append(SortKey(output.column, bool(key.args.get("desc"))))
    return tuple(keys)
