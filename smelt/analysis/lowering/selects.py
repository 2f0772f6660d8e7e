"""Lower one SELECT, a clause at a time, in the order that SQL evaluates them."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

from sqlglot import exp

from smelt.analysis.lowering.expressions import Expressions
from smelt.analysis.lowering.scope import Context, Ctes, Scope, Unsupported
from smelt.analysis.lowering.tables import attach_subqueries, lower_from, unnesting
from smelt.analysis.lowering.windows import frame_scalar, lower_frame, sort_keys, window_clause
from smelt.analysis.relations import (
    Aggregate,
    Aggregation,
    Filter,
    GroupedSelect,
    Join,
    Limit,
    Lowered,
    Output,
    Project,
    Relation,
    SortKey,
    Window,
    WindowCall,
)
from smelt.analysis.scalars import ONE, Call, Column, Scalar, conjuncts, substitute
from smelt.diagnostics import Location

_MOST_GROUPING_SETS = 4096


def lower_select(context: Context, node: exp.Select, ctes: Ctes, parent: Scope | None) -> Lowered:
    return _Select(context, node, ctes, parent).lower()


def limited(context: Context, node: exp.Expr, rows: Relation, order: tuple[SortKey, ...]) -> Limit:
    clause = node.args.get("limit") or node.args["offset"]
    count = (
        None if isinstance(clause, exp.Offset) else clause.expression or clause.args.get("count")
    )
    options = clause.args.get("limit_options")
    exact = not options or not (options.args.get("percent") or options.args.get("with_ties"))
    single = exact and isinstance(count, exp.Literal) and count.name in ("0", "1")
    if any(part and part.find(exp.Query) for part in (clause, node.args.get("offset"))):
        raise Unsupported("a subquery in LIMIT or OFFSET")
    names = ["limit", "offset", *([] if isinstance(node, exp.Select) else ["order"])]
    spelling = " ".join(
        node.args[name].sql(comments=False) for name in names if node.args.get(name)
    )
    return Limit(rows, order, single, spelling, context.query.locate(clause))


def has_limit(node: exp.Expr) -> bool:
    return bool(node.args.get("limit") or node.args.get("offset"))


def numbered(
    rows: Relation, partition: tuple[Column, ...], order: tuple[SortKey, ...], at: Location
) -> tuple[Window, Column]:
    formula = Call("rownumber", (*partition, *(key.column for key in order)))
    number = Column("rownumber", "integer", formula, at)
    call = WindowCall(Aggregation(number, "rownumber", ()), partition, order, None, at)
    return Window(rows, (call,)), number


class _Select:
    def __init__(
        self, context: Context, node: exp.Select, ctes: Ctes, parent: Scope | None
    ) -> None:
        self._context = context
        self._node = node
        self._locate = context.query.locate
        self._relation, provided = lower_from(context, node, ctes, parent)
        self._scope = Scope(parent, provided.tables, provided.star)
        self._expressions = Expressions(context, ctes, self._scope)
        self._items: list[tuple[str, Scalar, Location]] = []
        self._aliased: dict[int, Scalar | None] = {}
        self._defined: dict[Scalar, Column] = _coalesced_keys(self._relation)
        self._hidden: frozenset[Column] = frozenset()
        """Input columns that the GROUP BY has put out of reach."""

    def lower(self) -> Lowered:
        node, lower = self._node, self._expressions.lower
        for item in node.expressions:
            if isinstance(item, exp.Alias):
                self._scope.aliases[item.alias.lower()] = partial(self._lower_once, item)
        if where := node.args.get("where"):
            self._where(where.this)
        self._items = [item for node in node.expressions for item in self._expand(node)]
        sets = self._grouping_sets()
        having = self._having(sets)
        qualify = lower(node.args["qualify"].this) if node.args.get("qualify") else None
        distinct = node.args.get("distinct")
        on = distinct.args.get("on") if distinct else None
        firsts = [self._sort_value(key) for key in on.expressions] if on else []
        order = self._order() if on or has_limit(node) else []
        if node.args.get("order") and node.args["order"].find(exp.Explode):
            raise Unsupported("UNNEST in ORDER BY")

        if self._is_grouped():
            self._aggregate(sets)
        self._filter(having, "having")
        self._windows()
        self._filter(qualify, "qualify")
        outputs = tuple(Output(name, self._define(x, name), at) for name, x, at in self._items)
        keys = tuple(SortKey(self._define(value), *direction) for value, *direction in order)
        if on:
            partition = tuple(map(self._define, firsts))
            window, number = numbered(self._relation, partition, keys, self._locate(on))
            self._relation = Filter(window, (Call("eq", (number, ONE)),), self._locate(on))
        elif distinct:
            groups = tuple(dict.fromkeys(output.column for output in outputs))
            self._relation = Aggregate(self._relation, groups, outputs[0].location)
        if has_limit(node):
            self._relation = limited(self._context, node, self._relation, keys)
        self._scope.aliases.clear()  # They refer back to this object.
        return Lowered(self._relation, outputs)

    def _is_grouped(self) -> bool:
        clauses = self._node.args
        if clauses.get("group") or clauses.get("having") or self._expressions.aggregations:
            return True
        calls = clauses["order"].find_all(exp.AggFunc) if clauses.get("order") else ()
        return any(call.find_ancestor(exp.Window, exp.Select) is self._node for call in calls)

    def _lower_once(self, item: exp.Expr) -> Scalar:
        """An aliased item, which other clauses and later items may refer to."""
        if id(item) not in self._aliased:
            self._aliased[id(item)] = None
            self._aliased[id(item)] = self._expressions.lower(item)
        if (value := self._aliased[id(item)]) is None:
            # `x + 1 AS x` in a subquery reads the x of the enclosing query.
            value = self._scope.parent.bare(item.alias.lower()) if self._scope.parent else None
        if value is None:
            raise Unsupported(f'the name "{item.alias}"')
        return value

    def _expand(self, item: exp.Expr) -> Iterator[tuple[str, Scalar, Location]]:
        at = self._locate(item)
        star = item.this if isinstance(item, exp.Column) else item
        if not isinstance(star, exp.Star):
            yield item.output_name, self._lower_once(item), at
            return
        outputs = (
            self._scope.star if star is item else self._scope.table(item.text("table").lower())
        )
        if outputs is None or star.args.get("ilike"):
            raise Unsupported("a struct spread with .*" if outputs is None else "* with a pattern")
        excluded = {
            (name.name.lower(), self._expressions.lower(name) if name.text("table") else None)
            for name in star.args.get("except_") or []
        }
        replaced = {alias.alias.lower(): alias for alias in star.args.get("replace") or []}
        names = {alias.this.name.lower(): alias.alias for alias in star.args.get("rename") or []}
        for name, column, _ in outputs:
            key = name.lower()
            if key in replaced:
                yield name, self._expressions.lower(replaced[key]), self._locate(replaced[key])
            elif not excluded or excluded.isdisjoint([(key, None), (key, column)]):
                yield names.get(key, name), column, at

    def _where(self, predicate: exp.Expr) -> None:
        """A conjunct that is only a subquery test becomes the semi or anti join that it means."""
        plain = []
        for condition in conjuncts(self._expressions.lower(predicate)):
            match condition:
                case Column(formula=Call("exists")) if condition in self._expressions.subqueries:
                    self._semi_join(condition, negated=False)
                case Column(formula=Call("eq any", (_, _))) if (
                    condition in self._expressions.subqueries
                ):
                    self._semi_join(condition, negated=False)
                case Call("not", (Column(formula=Call("exists")) as test,)) if (
                    test in self._expressions.subqueries
                ):
                    self._semi_join(test, negated=True)
                case _:
                    plain.append(condition)
        self._filter(Call("and", tuple(plain)) if plain else None, "where")

    def _semi_join(self, test: Column, *, negated: bool) -> None:
        assert isinstance(test.formula, Call) and test.location
        if any(value is test for value in self._aliased.values()):
            self._filter(Call("not", (test,)) if negated else test, "where")  # It is selected too.
            return
        right = self._expressions.subqueries.pop(test).relation
        equal = (Call("eq", test.formula.args),) if test.formula.args else ()
        left = attach_subqueries(self._relation, self._expressions, test.formula)
        self._relation = Join("anti" if negated else "semi", left, right, equal, test.location)

    def _filter(self, predicate: Scalar | None, clause: str) -> None:
        if predicate is not None:
            conditions = conjuncts(self._prepare(predicate))
            self._relation = Filter(
                self._relation, conditions, self._locate(self._node.args[clause])
            )

    def _grouping_sets(self) -> list[list[Scalar]]:
        group = self._node.args.get("group")
        if not group:
            return [[]]
        if group.args.get("all") and not group.expressions:
            expressions = self._expressions
            calls = (
                *expressions.aggregations.values(),
                *(w.call for w in expressions.windows.values()),
            )
            later = {call.column for call in calls}
            values = (value for _, value, _ in self._items)
            return [[value for value in values if value.reads and value.reads.isdisjoint(later)]]
        sets: list[list[Scalar]] = [[]]
        for part in group.iter_expressions():
            sets = [a + b for a, b in product(sets, self._sets_of(part))]
            if len(sets) > _MOST_GROUPING_SETS:
                raise Unsupported("so many grouping sets")
        if len(sets) > 1:
            names = {
                column.name.lower() for column in group.find_all(exp.Column) if not column.table
            }
            named = [value for name, value, _ in self._items if name.lower() in names]
            if len(set(named)) < len(named):
                raise Unsupported("grouping sets that name one value by two aliases")
        return sets

    def _sets_of(self, node: exp.Expr) -> list[list[Scalar]]:
        if isinstance(node, exp.GroupingSets):
            return [one for part in node.expressions for one in self._sets_of(part)]
        if not isinstance(node, exp.Rollup | exp.Cube | exp.Tuple):
            return [[self._by_position(node.unnest()) or self._expressions.lower(node)]]
        parts = [self._sets_of(part)[0] for part in node.expressions]
        sizes = range(len(parts), -1, -1)
        if isinstance(node, exp.Cube):
            if 2 ** len(parts) > _MOST_GROUPING_SETS:
                raise Unsupported("so many grouping sets")
            choices = [list(chosen) for size in sizes for chosen in combinations(parts, size)]
        else:
            choices = [parts[:size] for size in sizes] if isinstance(node, exp.Rollup) else [parts]
        return [[value for part in choice for value in part] for choice in choices]

    def _by_position(self, node: exp.Expr) -> Scalar | None:
        if isinstance(node, exp.Literal) and node.is_int:
            if not 0 < int(node.name) <= len(self._items):
                raise Unsupported("an ordinal beyond the select list")
            return self._items[int(node.name) - 1][1]
        return None

    def _having(self, sets: list[list[Scalar]]) -> Scalar | None:
        having = self._node.args.get("having")
        if not having:
            return None
        scope, grouped = self._scope, {value for one in sets for value in one}
        self._expressions.prefers_alias = lambda name: (
            name in scope.aliases and scope.local(name) not in grouped
        )
        predicate = self._expressions.lower(having.this)
        self._expressions.prefers_alias = None
        return predicate

    def _order(self) -> list[tuple[Scalar, bool, bool]]:
        order = self._node.args.get("order")
        keys = []
        for key in order.expressions if order else []:
            everything = isinstance(key.this, exp.Var | exp.Star)
            values = [x for _, x, _ in self._items] if everything else [self._sort_value(key.this)]
            direction = bool(key.args.get("desc")), bool(key.args.get("nulls_first"))
            keys += [(value, *direction) for value in values]
        return keys

    def _sort_value(self, node: exp.Expr) -> Scalar:
        """In ORDER BY and DISTINCT ON, a bare name means a selected column first."""
        node = node.unnest() if isinstance(node, exp.Paren) else node
        if isinstance(node, exp.Column) and not node.table:
            for name, value, _ in reversed(self._items):
                if name.lower() == node.name.lower():
                    return value
        return self._by_position(node) or self._expressions.lower(node)

    def _aggregate(self, sets: list[list[Scalar]]) -> None:
        for window in self._expressions.windows.values():  # Their clauses may hold more aggregates.
            order = window_clause(window.node, "order")
            for part in [*(window_clause(window.node, "partition_by") or []), order]:
                if part is not None and part.find(exp.AggFunc):
                    self._expressions.lower(part)
        columns = [[self._define(value) for value in one] for one in sets]
        groups = tuple(dict.fromkeys(column for one in columns for column in one))
        aggregations = tuple(self._expressions.aggregations.values())
        for aggregation in aggregations:
            formula = aggregation.column.formula
            assert formula is not None
            self._attach(formula)
            if formula.reads and formula.reads.isdisjoint(self._relation.columns):
                raise Unsupported("an aggregate of an enclosing query's columns")
        items = tuple(value for _, value, _ in self._items)
        self._hidden = self._relation.columns.difference(groups)
        self._defined = {value: c for value, c in self._defined.items() if c in groups}
        self._relation = Aggregate(
            self._relation,
            groups,
            self._locate(self._node.args.get("group") or self._node),
            aggregations,
            tuple(map(frozenset, columns)) if len(columns) > 1 else (),
            GroupedSelect(self._node, items, tuple(self._expressions.aggregate_calls)),
        )

    def _windows(self) -> None:
        def define(node: exp.Expr) -> Column:
            return self._define(self._expressions.lower(node))

        calls = []
        for call, node in self._expressions.windows.values():
            partition = tuple(map(define, window_clause(node, "partition_by") or []))
            order = sort_keys(window_clause(node, "order"), define)
            frame = lower_frame(node, self._expressions)
            assert call.column.formula is not None
            over = *partition, *(key.column for key in order), frame_scalar(node, frame)
            call.column.formula = Call("over", (self._prepare(call.column.formula), *over))
            call = call._replace(args=tuple(map(self._prepare, call.args)))
            calls.append(WindowCall(call, partition, order, frame, self._locate(node)))
        if calls:
            self._relation = Window(self._relation, tuple(calls))

    def _define(self, value: Scalar, name: str = "") -> Column:
        """The column that holds a value, projected if none does yet."""
        if not isinstance(value, Column) and value in self._defined:
            return self._defined[value]
        formula = self._prepare(value)
        relation = self._relation
        if isinstance(formula, Column) and (not self._scope.parent or formula in relation.columns):
            return formula
        column = self._defined[value] = Column(name, formula.family, formula)
        if isinstance(relation, Project) and formula.reads.isdisjoint(relation.computed):
            self._relation = Project(relation.input, (*relation.computed, column))
        else:
            self._relation = Project(relation, (column,))
        return column

    def _prepare(self, value: Scalar) -> Scalar:
        """The value in terms of columns that exist by now."""
        if self._defined and isinstance(value, Call):
            value = substitute(value, self._defined)
        if not value.reads.isdisjoint(self._hidden):
            raise Unsupported("a column that is neither grouped nor aggregated as written")
        self._attach(value)
        return value

    def _attach(self, value: Scalar) -> None:
        expressions = self._expressions
        if expressions.unnests and not value.reads.isdisjoint(expressions.unnests):
            unnests, expressions.unnests = tuple(expressions.unnests), []
            for column in unnests:
                assert column.formula is not None
                column.formula = self._prepare(column.formula)
            at = unnests[0].location or self._locate(self._node)
            self._relation = Join("inner", self._relation, unnesting(unnests, at), (), at)
        if expressions.subqueries:
            self._relation = attach_subqueries(self._relation, expressions, value)


def _coalesced_keys(relation: Relation) -> dict[Scalar, Column]:
    """`COALESCE(a.k, b.k)` over a full join on k is the column that USING would give."""
    merged: dict[Scalar, Column] = {}
    while isinstance(relation, Join):
        for column in relation.computed if relation.kind == "full" else ():
            assert isinstance(column.formula, Call)
            merged[column.formula] = merged[Call("coalesce", column.formula.args[::-1])] = column
        if relation.kind == "full" or relation.swapped:
            break
        relation = relation.left
    return merged
