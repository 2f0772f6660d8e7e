"""Lower a FROM clause: its tables, and the joins between them."""

from typing import NamedTuple

from sqlglot import exp

from smelt.analysis.functions import SERIES, common_family, family_of_type
from smelt.analysis.lowering.expressions import Expressions
from smelt.analysis.lowering.scope import Context, Ctes, Scope, Unsupported, distinct_names
from smelt.analysis.relations import (
    Filter,
    Join,
    JoinKind,
    Lowered,
    Opaque,
    Output,
    Project,
    Relation,
    Scan,
)
from smelt.analysis.scalars import Call, Column, Constant, Scalar, conjuncts
from smelt.diagnostics import Location

_MOST_JOINS = 64


class Tables(NamedTuple):
    relation: Relation
    scope: Scope


def lower_from(context: Context, select: exp.Expr, ctes: Ctes, parent: Scope | None) -> Tables:
    clause = select.args.get("from_")
    if not clause:
        return Tables(Opaque("", (), context.query.locate(select), single=True), Scope(parent))
    tables = _From(context, ctes).joined(clause.this, select.args.get("joins") or [], parent)
    return Tables(_sampled(context, select, tables.relation), tables.scope)


def attach_subqueries(relation: Relation, expressions: Expressions, scalar: Scalar) -> Relation:
    """Define the subquery values that a scalar reads."""
    for column in [column for column in expressions.subqueries if column in scalar.reads]:
        if lowered := expressions.subqueries.pop(column, None):
            assert column.formula is not None and column.location
            relation = attach_subqueries(relation, expressions, column.formula)
            relation = Join(
                "value", relation, lowered.relation, (), column.location, computed=(column,)
            )
    return relation


def renamed(lowered: Lowered, alias: exp.Expr | None) -> Lowered:
    """Apply the column list of `AS t(a, b)`."""
    names = [column.name for column in alias.args.get("columns") or []] if alias else []
    if not names:
        return lowered
    given = (o._replace(name=name) for o, name in zip(lowered.outputs, names, strict=False))
    return Lowered(lowered.relation, (*given, *lowered.outputs[len(names) :]))


def lower_values(context: Context, node: exp.Expr, ctes: Ctes, parent: Scope | None) -> Lowered:
    expressions = Expressions(context, ctes, Scope(parent))
    rows = [[expressions.lower(cell) for cell in row.expressions] for row in node.expressions]
    if expressions.subqueries:
        raise Unsupported("a subquery inside VALUES")
    columns, unique = [], []
    for index, cells in enumerate(zip(*rows, strict=True)):
        family = common_family(cells)
        columns.append(Column(f"col{index}", family, Call("values", cells)))
        values = {cell.value for cell in cells if isinstance(cell, Constant)} - {None}
        if family not in (None, "float", "interval") and len(values) == len(cells):
            unique.append(columns[-1])
    at = context.query.locate(node)
    return _selecting(Opaque("VALUES", tuple(columns), at, tuple(unique), single=len(rows) == 1))


def unnesting(
    columns: tuple[Column, ...], at: Location, below: tuple[Relation, ...] = ()
) -> Opaque:
    """A series never repeats a value, unless a longer list beside it pads it with NULLs."""
    match columns:
        case [Column(formula=Call(_, (Call(name),)))] if name in SERIES:
            return Opaque("UNNEST", columns, at, unique=columns, below=below)
    return Opaque("UNNEST", columns, at, below=below)


def _selecting(rows: Opaque) -> Lowered:
    return Lowered(rows, tuple(Output(c.name, c, rows.location) for c in rows.outputs))


def _as_table(query: Lowered) -> Lowered:
    """Each name and each column once. USING or ROLLUP can part a column from its own copy."""
    relation, outputs = query
    if len({o.name.lower() for o in outputs}) == len({o.column for o in outputs}) == len(outputs):
        return query
    columns: dict[Column, Output] = {}
    copies = []
    for name, (_, column, at) in zip(
        distinct_names([o.name for o in outputs]), outputs, strict=True
    ):
        if column in columns:
            copies.append(column := Column(name, column.family, column))
        columns[column] = Output(name, column, at)
    return Lowered(Project(relation, tuple(copies)) if copies else relation, (*columns.values(),))


def _sampled(context: Context, node: exp.Expr, relation: Relation) -> Relation:
    if sample := node.args.get("sample"):
        at = context.query.locate(sample)
        return Filter(
            relation, (Call("sample", (Constant(sample.sql(), None),), "boolean", at),), at
        )
    return relation


class _From:
    def __init__(self, context: Context, ctes: Ctes) -> None:
        self._context = context
        self._ctes = ctes

    def joined(self, first: exp.Expr, joins: list[exp.Join], parent: Scope | None) -> Tables:
        if len(joins) > _MOST_JOINS:
            raise Unsupported(f"more than {_MOST_JOINS} joins in one FROM")
        # A comma binds looser than JOIN, which matters once a later join is an outer one.
        cut = next((i for i, join in enumerate(joins) if _is_comma(join)), len(joins))
        if not any(j.side in ("RIGHT", "FULL") or j.args.get("using") for j in joins[cut:]):
            cut = len(joins)
        tables = self._table(first, parent)
        for join in joins[:cut]:
            tables = self._join(tables, self._table(join.this, tables.scope), join)
        if rest := joins[cut:]:
            tables = self._join(tables, self.joined(rest[0].this, rest[1:], tables.scope), rest[0])
        return tables

    def _table(self, node: exp.Expr, parent: Scope | None) -> Tables:
        if nested := node.args.get("joins"):
            alone = node.copy()
            alone.set("joins", None)
            return self.joined(alone, nested, parent)
        if node.args.get("pivots"):
            raise Unsupported("PIVOT or UNPIVOT")
        if isinstance(node, exp.Subquery) and _is_from_item(node.this):
            inner = self._table(node.this, parent)
            if not node.alias:
                return inner
            lowered = Lowered(inner.relation, tuple(inner.scope.star))
        else:
            lowered = self._source(node, parent)
        relation, outputs = _as_table(renamed(lowered, node.args.get("alias")))
        name = node.alias or (node.parts[-1].name if isinstance(node, exp.Table) else "")
        scope = Scope(parent, [(name.lower(), outputs)], list(outputs))
        return Tables(_sampled(self._context, node, relation), scope)

    def _source(self, node: exp.Expr, parent: Scope | None) -> Lowered:
        context = self._context
        context.tables_left -= 1
        if context.tables_left < 0:
            raise Unsupported("CTEs that expand to more than 2,000 tables")
        if isinstance(node, exp.Lateral):
            return renamed(self._source(node.this, parent), node.this.args.get("alias"))
        if isinstance(node, exp.Subquery | exp.Values):
            return context.lower_query(context, node, self._ctes, parent)
        if not isinstance(node, exp.Table) or not isinstance(node.this, exp.Identifier | exp.Dot):
            return self._table_function(node, parent)
        first, *address = [part.name.lower() for part in node.parts]
        if not address and first in self._ctes:
            return self._ctes[first]()
        if first != "smelt" or (found := context.inputs.get(".".join(address))) is None:
            raise Unsupported(f'the table "{node.name}"')
        name, facts = found
        at = context.query.locate(node)
        columns = {
            c.name: Column(
                c.name, "collated" if c.collated else family_of_type(c.type), midnight=c.midnight
            )
            for c in facts.columns
        }
        outputs = tuple(Output(name, column, at) for name, column in columns.items())
        return Lowered(Scan(name, facts, columns, at), outputs)

    def _table_function(self, node: exp.Expr, parent: Scope | None) -> Lowered:
        function = node.this if isinstance(node, exp.Table) else node
        if node.args.get("ordinality") or node.args.get("offset"):
            raise Unsupported("WITH ORDINALITY")
        if not isinstance(function, exp.GenerateSeries | exp.Unnest | exp.Explode):
            raise Unsupported(f"the table function {function.name or function.key}")
        expressions = Expressions(self._context, self._ctes, Scope(parent))
        operands = (x for x in function.iter_expressions() if not isinstance(x, exp.TableAlias))
        args = tuple(map(expressions.lower, operands))
        at = self._context.query.locate(node)
        below: tuple[Relation, ...] = ()
        if expressions.subqueries:
            one_row = Opaque("", (), at, single=True)
            below = (attach_subqueries(one_row, expressions, Call("arguments", args)),)
        if isinstance(function, exp.GenerateSeries):
            name = "range" if function.args.get("is_end_exclusive") else "generate_series"
            dated = any(arg.family == "interval" for arg in args)
            column = Column(name, "timestamp" if dated else "integer", Call(name, args))
            return _selecting(Opaque(name, (column,), at, unique=(column,), below=below))
        column = Column("unnest", None, Call("explode", args))
        return _selecting(unnesting((column,), at, below))

    def _join(self, left: Tables, right: Tables, node: exp.Join) -> Tables:
        if node.method == "POSITIONAL":
            raise Unsupported("POSITIONAL JOIN")
        if node.method == "ASOF" and node.side in ("RIGHT", "FULL"):
            raise Unsupported(f"ASOF {node.side} JOIN")
        kind = _kind(node)
        both = Scope(
            left.scope.parent,
            left.scope.tables + right.scope.tables,
            left.scope.star + right.scope.star,
        )
        shared = _shared_columns(left.scope, right.scope, node)
        conditions: list[Scalar] = [Call("eq", pair, "boolean") for pair in shared]
        if shared and node.method == "ASOF":
            conditions[-1] = Call("gte", shared[-1], "boolean")
        kept, other = left.relation, right.relation
        if on := node.args.get("on"):
            expressions = Expressions(self._context, self._ctes, both)
            conditions += conjuncts(condition := expressions.lower(on))
            for column, lowered in list(expressions.subqueries.items()):
                assert column.formula is not None
                if (lowered.relation.outer | column.formula.reads).isdisjoint(other.columns):
                    kept = attach_subqueries(kept, expressions, column)
            other = attach_subqueries(other, expressions, condition)
        at = self._context.query.locate(node.this)
        swapped = node.side == "RIGHT"
        if swapped:
            kept, other = other, kept
        merged = _coalesced(conditions, kept, other, at) if kind == "full" else ()
        nearest = node.method == "ASOF"
        join = Join(kind, kept, other, tuple(conditions), at, nearest, swapped, merged, node)
        if not join.shows_right:
            return Tables(join, left.scope)
        if shared:
            both = Scope(both.parent, both.tables, _merged_star(both.star, shared, join))
        return Tables(join, both)


def _is_comma(join: exp.Join) -> bool:
    return not any(value for key, value in join.args.items() if key != "this")


def _is_from_item(node: exp.Expr) -> bool:
    """Whether these parentheses hold tables, as in `(a JOIN b ON ...)`, and not a query."""
    return isinstance(node, exp.Table) or (
        isinstance(node, exp.Subquery) and bool(node.args.get("joins") or node.alias)
    )


def _kind(join: exp.Join) -> JoinKind:
    if join.kind in ("SEMI", "ANTI"):
        if join.side == "RIGHT":
            raise Unsupported(f"RIGHT {join.kind} JOIN")
        return "semi" if join.kind == "SEMI" else "anti"
    return "full" if join.side == "FULL" else "left" if join.side else "inner"


def _shared_columns(left: Scope, right: Scope, join: exp.Join) -> list[tuple[Column, Column]]:
    """The pairs of columns that USING or NATURAL equates."""
    names = [name.name.lower() for name in join.args.get("using") or []]
    if join.method == "NATURAL":
        names = [output.name.lower() for output in left.star]
    pairs = [(left.local(name), right.local(name)) for name in names]
    return [(a, b) for a, b in pairs if a and b]


def _coalesced(
    conditions: list[Scalar], left: Relation, right: Relation, at: Location
) -> tuple[Column, ...]:
    merged = []
    for condition in conditions:
        match condition:
            case Call("eq" | "nullsafeeq", (Column() as a, Column() as b)):
                pair = (a, b) if a in left.columns else (b, a)
                if pair[0] in left.columns and pair[1] in right.columns:
                    merged.append(Column(a.name, common_family(pair), Call("coalesce", pair), at))
    return tuple(merged)


def _merged_star(
    star: list[Output], shared: list[tuple[Column, Column]], join: Join
) -> list[Output]:
    """A USING column appears once, in the left's place, with the value of the side that is kept."""
    values = {left: right if join.swapped else left for left, right in shared}
    values |= {left: merged for (left, _), merged in zip(shared, join.computed, strict=False)}
    hidden = {right for _, right in shared}
    return [
        output._replace(column=values.get(output.column, output.column))
        for output in star
        if output.column not in hidden
    ]
