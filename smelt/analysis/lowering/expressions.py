"""Lower an expression to a scalar.

What a scalar cannot hold (an aggregate, a window function, a subquery, UNNEST) becomes a column,
and waits here until the SELECT adds the operator that defines it.
"""

from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from itertools import count
from typing import NamedTuple

from sqlglot import exp

from smelt.analysis import functions
from smelt.analysis.lowering.intervals import interval_constant
from smelt.analysis.lowering.scope import Context, Ctes, Scope, Unsupported
from smelt.analysis.query import DIALECT
from smelt.analysis.relations import Aggregation, Lowered
from smelt.analysis.scalars import NULL, Call, Column, Constant, Scalar

_OPPOSITES = {"lt": "gte", "lte": "gt", "gt": "lte", "gte": "lt", "eq": "neq", "neq": "eq"}
_AGGREGATE_WRAPPERS = (exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.WithinGroup)
# Calls that a finding may point at. Finding a position for every call would only cost time.
_LOCATED = functions.VARIES_BY_ROW | functions.VARIES_BY_RUN | {"add", "sub", "datediff"}


class PendingWindow(NamedTuple):
    call: Aggregation
    node: exp.Window


class Expressions:
    def __init__(self, context: Context, ctes: Ctes, scope: Scope) -> None:
        self.context = context
        self.ctes = ctes
        self.scope = scope
        self.aggregations: dict[Call, Aggregation] = {}
        self.aggregate_calls: list[tuple[exp.Expr, Column]] = []
        self.windows: dict[object, PendingWindow] = {}
        self.subqueries: dict[Column, Lowered] = {}
        self.unnests: list[Column] = []
        self.prefers_alias: Callable[[str], bool] | None = None
        self._parameters: frozenset[str] = frozenset()
        self._calls = count()

    def lower(self, node: exp.Expr) -> Scalar:
        return _LOWERINGS.get(type(node), Expressions._call)(self, node)

    def subquery(self, node: exp.Expr) -> Lowered:
        return self.context.lower_query(self.context, node, self.ctes, self.scope)

    def _column(self, node: exp.Expr) -> Scalar:
        parts = node.parts if isinstance(node, exp.Column) else [node]
        first, *fields = [part.name.lower() for part in parts]
        value: Scalar | None
        if first in self._parameters:
            value = Constant(first, None)
        elif fields and (value := self.scope.qualified(first, fields[0])):
            del fields[0]
        elif self.prefers_alias and self.prefers_alias(first):
            value = self.scope.aliases[first]()
        elif (value := self.scope.bare(first)) is None:
            if first in functions.VARIES_BY_RUN:
                return Call(first, (), None, self.context.query.locate(node))
            if (row := self.scope.table(first)) is None or fields:
                raise Unsupported(f'the name "{node.name}"')
            columns = tuple(output.column for output in row)
            generated = getattr(columns[0].formula, "name", "") in functions.TABLE_FUNCTIONS
            return columns[0] if generated else Call("row", columns, "struct")
        for name in fields:
            value = Call("field", (value, Constant(name, None)))
        return value

    def _literal(self, node: exp.Expr) -> Scalar:
        if node.is_string:
            return Constant(node.this, "text")
        try:
            number = Decimal(node.this)
        except InvalidOperation:
            return Constant(node.this, None)
        if node.this.isdigit():
            return Constant(number, "integer")
        return Constant(number, "float" if "e" in node.this.lower() else "decimal")

    def _connective(self, node: exp.Expr) -> Scalar:
        return Call(node.key, tuple(map(self.lower, node.flatten())), "boolean")

    def _comparison(self, node: exp.Expr) -> Scalar:
        left, right = node.this, node.expression
        name = node.key
        if (quantifier := _name(right)) in ("any", "all", "some"):
            name = f"{name} {quantifier}"
            if isinstance(right.this, exp.Query):
                return self._subquery_value(name, right.this, left)
        return Call(name, (self.lower(left), self.lower(right)), "boolean")

    def _between(self, node: exp.Expr) -> Scalar:
        if node.args.get("symmetric"):
            return self._call(node)
        value, low, high = (self.lower(node.args[key]) for key in ("this", "low", "high"))
        ends = Call("gte", (value, low), "boolean"), Call("lte", (value, high), "boolean")
        return Call("and", ends, "boolean")

    def _in(self, node: exp.Expr) -> Scalar:
        if query := node.args.get("query"):
            return self._subquery_value("eq any", query, node.this)
        if not node.expressions:
            return Call("contained", self._arguments(node, with_flags=False), "boolean")
        args = self.lower(node.this), *dict.fromkeys(map(self.lower, node.expressions))
        return Call("eq" if len(args) == 2 else "in", args, "boolean")

    def _is(self, node: exp.Expr) -> Scalar:
        if isinstance(node.expression, exp.Null) and not node.args.get("negate"):
            return Call("isnull", (self.lower(node.this),), "boolean")
        return self._call(node)

    def _not(self, node: exp.Expr) -> Scalar:
        inner = self.lower(node.this)
        if isinstance(inner, Call) and inner.name in _OPPOSITES:
            return Call(_OPPOSITES[inner.name], inner.args, "boolean")
        return Call("not", (inner,), "boolean")

    def _case(self, node: exp.Expr) -> Scalar:
        """As condition, value, condition, value, and last the default."""
        is_case = isinstance(node, exp.Case)
        subject = self.lower(node.this) if is_case and node.this else None
        args: list[Scalar] = []
        for branch in node.args["ifs"] if is_case else [node]:
            condition = self.lower(branch.this)
            if subject is not None:
                condition = Call("eq", (subject, condition), "boolean")
            args += [condition, self.lower(branch.args["true"])]
        default = node.args.get("default" if is_case else "false")
        args.append(self.lower(default) if default else NULL)
        return Call("case", tuple(args), functions.common_family((*args[1::2], args[-1])))

    def _slice(self, node: exp.Expr) -> Scalar:
        """Either end may be left out, so the name says which are given."""
        given = [key for key in node.arg_types if node.args.get(key)]
        return Call(f"slice {' '.join(given)}", self._arguments(node, with_flags=True))

    def _cast(self, node: exp.Expr) -> Scalar:
        target = node.args["to"]
        name = target.sql(DIALECT) if target.expressions or not isinstance(target.this, exp.DType) \
            else target.this.value  # fmt: skip
        args = self.lower(node.this), Constant(name, None)
        family = functions.collating(functions.family_of_type(name), args)
        return interval_constant("cast", args) or Call(node.key, args, family)

    def _with_parameters(self, node: exp.Expr) -> Scalar:
        """A lambda or a list comprehension, whose parameters hide columns of the same name."""
        declared = [*node.expressions, node.args.get("expression"), node.args.get("position")]
        names = {part.name.lower() for part in declared if part}
        used = {name.name.lower() for name in node.this.find_all(exp.Identifier)}
        # sqlglot takes `upper(doc -> 'a')` for a lambda too, with a parameter that it never uses.
        read = [value for name in sorted(names - used) if (value := self.scope.bare(name))]
        read += [self.lower(node.args["iterator"])] if "iterator" in node.args else []
        outside = self._parameters
        self._parameters |= names
        try:
            return Call("function", (self._call(node), *read))
        finally:
            self._parameters = outside

    def _member(self, node: exp.Expr) -> Scalar:
        """A struct's field, or a method call such as `name.upper()`."""
        member = node.expression
        if isinstance(member, exp.Identifier):
            return Call("field", (self.lower(node.this), Constant(member.name.lower(), None)))
        receiver = node.this.copy()
        if isinstance(receiver, exp.Dot) and isinstance(receiver.this, exp.Identifier):
            receiver = exp.column(receiver.expression, receiver.this)
        if not isinstance(member, exp.Anonymous):
            raise Unsupported("a struct spread with .*")
        arguments = [receiver, *(argument.copy() for argument in member.expressions)]
        return self.lower(exp.func(member.name, *arguments, dialect=DIALECT, copy=False))

    def _subquery_value(self, kind: str, query: exp.Expr, *operands: exp.Expr) -> Column:
        lowered = self.subquery(query)
        selected = () if kind == "exists" else tuple(o.column for o in lowered.outputs)
        family = selected[0].family if kind == "subquery" else "boolean"
        formula = Call(kind, (*map(self.lower, operands), *selected))
        column = Column(kind, family, formula, self.context.query.locate(query))
        self.subqueries[column] = lowered
        return column

    def _window(self, node: exp.Expr) -> Scalar:
        assert isinstance(node, exp.Window)
        call = self._aggregation(node.this)
        if call.order and call.function in functions.IGNORE_FRAMES:
            raise Unsupported("a ranking, LAG or LEAD with an ORDER BY of its own")
        pending = PendingWindow(call, node)
        spelling = id(node) if node.find(exp.Rand, exp.Uuid, exp.Anonymous) else node
        return self.windows.setdefault(spelling, pending).call.column

    def _aggregate(self, node: exp.Expr) -> Scalar:
        preference, self.prefers_alias = self.prefers_alias, None
        aggregation = self._aggregation(node)
        self.prefers_alias = preference
        assert isinstance(aggregation.column.formula, Call)
        column = self.aggregations.setdefault(aggregation.column.formula, aggregation).column
        self.aggregate_calls.append((node, column))
        return column

    def _aggregation(self, node: exp.Expr) -> Aggregation:
        modifiers: list[Scalar] = []
        order: list[exp.Expr] = []
        filtered = distinct = False
        while isinstance(node, _AGGREGATE_WRAPPERS):
            if isinstance(node, exp.Filter):
                modifiers.append(Call("filter", (self.lower(node.expression.this),)))
                filtered = True
            elif isinstance(node, exp.WithinGroup):
                order += node.expression.expressions
            else:
                modifiers.append(Constant(node.key, None))
            node = node.this
        operands: list[exp.Expr] = []
        for operand in node.iter_expressions():
            if isinstance(operand, exp.Order):
                order += operand.expressions
                operand = operand.this
            distinct |= isinstance(operand, exp.Distinct)
            operands += operand.expressions if isinstance(operand, exp.Distinct) else [operand]
        name = _name(node)
        args = tuple(self.lower(x) for x in operands if x and not isinstance(x, exp.Star))
        if (name, len(args)) in functions.TOP_N:
            name = f"{name}_n"
        sort = tuple(self.lower(key.this) for key in order)
        modifiers += [self._call(key) for key in order] + [Constant("distinct", None)] * distinct
        family = functions.family_of_call(name, args, node)
        formula = Call(name, (*args, *modifiers))
        column = Column(name, family, formula, self.context.query.locate(node))
        return Aggregation(column, name, args, distinct, filtered, sort)

    def _call(self, node: exp.Expr) -> Scalar:
        name = _name(node)
        if isinstance(node, exp.AggFunc) or name in functions.AGGREGATES:
            return self._aggregate(node)
        if isinstance(node, exp.Query):
            return self._subquery_value("subquery", node)
        if name == "array" and any(isinstance(x, exp.UNWRAPPED_QUERIES) for x in node.expressions):
            raise Unsupported("ARRAY(SELECT ...)")
        args = self._arguments(node, with_flags=name not in functions.FIRST_PRESENT)
        if name in functions.SET_RETURNING:
            if name == "explode" and (len(args) > 1 or args[0].family == "struct"):
                raise Unsupported("UNNEST of a struct, or of nested lists")
            location = self.context.query.locate(node)
            self.unnests.append(Column("unnest", None, Call(name, args), location))
            return self.unnests[-1]
        if constant := interval_constant(name, args):
            return constant
        match name, args:
            case "neg", [Constant(Decimal() as number, family)]:
                return Constant(-number, family)
            case "date", [value]:
                return Call("cast", (value, Constant("DATE", None)), "date")
            case _, [] if name in functions.VARIES_BY_RUN and self.scope.local(name):
                raise Unsupported(f"a column called {name}")
            case "age", [_]:
                name = "age_today"
            case _ if name in functions.VARIES_BY_ROW:  # No two such calls are the same value.
                args = (*args, Constant(f"call {next(self._calls)}", None))
        located = name in _LOCATED or isinstance(node, exp.Anonymous)
        at = self.context.query.locate(node) if located else None
        return Call(name, args, functions.family_of_call(name, args, node), at)

    def _arguments(self, node: exp.Expr, *, with_flags: bool) -> tuple[Scalar, ...]:
        """Operands in their declared order, then any flags."""
        operands: list[Scalar] = []
        flags: list[Scalar] = []
        for key in node.arg_types:
            value = node.args.get(key)
            if key == "this" and isinstance(node, exp.Anonymous):
                continue
            if isinstance(value, list):
                operands += map(self.lower, value)
            elif isinstance(value, exp.Expr):
                operands.append(self.lower(value))
            elif value and with_flags:
                flags.append(Constant(f"{key}={value}", None))
        return (*operands, *flags)


def _name(node: exp.Expr) -> str:
    name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
    return functions.SYNONYMS.get(name, name)


def _unsupported(construct: str) -> Callable[[Expressions, exp.Expr], Scalar]:
    def refuse(_: Expressions, node: exp.Expr) -> Scalar:
        raise Unsupported(construct)

    return refuse


_LOWERINGS: dict[type[exp.Expr], Callable[[Expressions, exp.Expr], Scalar]] = {
    exp.Column: Expressions._column,
    exp.Identifier: Expressions._column,
    exp.Literal: Expressions._literal,
    exp.Null: lambda self, node: NULL,
    exp.Boolean: lambda self, node: Constant(node.this, "boolean"),
    exp.Var: lambda self, node: Constant(node.name.lower(), None),
    exp.DataType: lambda self, node: Constant(node.sql(DIALECT), None),
    exp.JSONPath: lambda self, node: Constant(node.sql(DIALECT), None),
    exp.Paren: lambda self, node: self.lower(node.this),
    exp.Alias: lambda self, node: self.lower(node.this),
    exp.PropertyEQ: lambda self, node: Call(f"as {node.name}", (self.lower(node.expression),)),
    exp.Kwarg: lambda self, node: Call(f"as {node.name}", (self.lower(node.expression),)),
    exp.Exists: lambda self, node: self._subquery_value("exists", node.this),
    exp.Slice: Expressions._slice,
    exp.Between: Expressions._between,
    exp.In: Expressions._in,
    exp.Is: Expressions._is,
    exp.Not: Expressions._not,
    exp.Dot: Expressions._member,
    exp.Window: Expressions._window,
    exp.Star: _unsupported("* inside an expression"),
    exp.Columns: _unsupported("COLUMNS()"),
    exp.PositionalColumn: _unsupported("a #n column reference"),
    **dict.fromkeys((exp.And, exp.Or), Expressions._connective),
    **dict.fromkeys((exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE), Expressions._comparison),
    **dict.fromkeys((exp.Case, exp.If), Expressions._case),
    **dict.fromkeys((exp.Cast, exp.TryCast), Expressions._cast),
    **dict.fromkeys((exp.Lambda, exp.Comprehension), Expressions._with_parameters),
    **dict.fromkeys(_AGGREGATE_WRAPPERS, Expressions._aggregate),
}
