"""SELECT, VALUES and set operations."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from smelt.dialects.casts import cast, mixes, unified
from smelt.dialects.expressions import Expressions
from smelt.dialects.scopes import Scope, unused
from smelt.dialects.sources import Sources
from smelt.dialects.values import (
    NULL,
    Columns,
    Relation,
    Spelling,
    Tables,
    Value,
    bare,
    common_type,
)

_TAIL = {"with_", "order", "limit", "offset"}
_CLAUSES = {
    *("expressions", "from_", "joins", "where", "group", "having", "windows", "qualify"),
    *("distinct", *_TAIL),
}
_INNER = '"smelt rows"'
_GROUPINGS: dict[type, str] = {
    exp.Rollup: "ROLLUP ",
    exp.Cube: "CUBE ",
    exp.GroupingSets: "GROUPING SETS ",
}

Items = dict[str, Value]


class _Key(NamedTuple):
    written: exp.Expr
    value: Value


class _Layer(NamedTuple):
    items: Items
    rest: str
    """From FROM to HAVING."""
    order: list[_Key]
    groups: list[Value]
    """The keys of DISTINCT ON."""


class Queries:
    def __init__(self, spelling: Spelling, tables: Tables) -> None:
        self._spelling = spelling
        self._tables = tables

    def __call__(self, node: exp.Expr, outer: Scope) -> Relation:
        scope = Scope(outer, outer.ctes)
        ctes = self._ctes(node.args["with_"], scope) if node.args.get("with_") else ""
        if isinstance(node, exp.Select):
            body = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            body = self._with_tail(node, self._set_operation(node, scope), scope)
        elif isinstance(node, exp.Subquery) and not node.args.get("pivots"):
            body = self._with_tail(node, self(node.this, scope), scope)
        elif isinstance(node, exp.Values):
            body = self._values(node, scope)
        else:
            raise self._spelling.refusal(node)
        return Relation(ctes + body.sql, body.columns)

    def sources(self, scope: Scope) -> Sources:
        return Sources(self._spelling, self._tables, scope, self)

    def expressions(self, scope: Scope) -> Expressions:
        return Expressions(self._spelling, scope, self)

    def converted(self, relation: Relation, wanted: Columns, *, by_name: bool) -> str:
        """The relation with these columns, cast where the engine would not take one as it is."""
        have = list(self._outputs(relation).values())
        if by_name:
            have = [self._outputs(relation).get(name, Value("NULL", NULL)) for name in wanted]
        items = {
            name: value
            if mixes(value, type_) and (value.type != NULL or type_ == NULL)
            else cast(self._spelling, value, type_)
            for (name, type_), value in zip(wanted.items(), have, strict=True)
        }
        if list(items.values()) == list(self._outputs(relation).values()):
            return relation.sql
        return self._over(relation.sql, items)

    def _ctes(self, clause: exp.With, scope: Scope) -> str:
        printed, recursive = [], False
        for cte in clause.expressions:
            name, body = cte.alias.lower(), cte.this
            if cte.args.get("key_expressions"):
                raise self._spelling.refusal("USING KEY", cte)
            label = self._spelling.name(scope.label(name))
            reads = (table.name.lower() for table in body.find_all(exp.Table))
            if clause.args.get("recursive") and isinstance(body, exp.Union) and name in reads:
                self._spelling.require("WITH RECURSIVE", cte)
                seed = Relation(label, _renamed(self(body.this, scope).columns, cte))
                scope.ctes, recursive = {**scope.ctes, name: seed}, True
            inner = self(body, scope)
            columns = _renamed(inner.columns, cte)
            scope.ctes = {**scope.ctes, name: Relation(label, columns)}
            listed = f"({', '.join(map(self._spelling.name, columns))})"
            printed.append(f"{label}{listed * (columns != inner.columns)} AS (\n{inner.sql}\n)")
        return f"WITH {'RECURSIVE ' * recursive}" + ",\n".join(printed) + "\n"

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        for clause, written in node.args.items():
            if written and clause not in _CLAUSES:
                raise self._spelling.refusal(written if isinstance(written, exp.Expr) else node)
        value, sources = self.expressions(scope), self.sources(scope)
        source = node.args.get("from_")
        lines = (
            [f"FROM {sources.joined(source.this, node.args.get('joins') or ())}"] if source else []
        )
        scope.windows = {window.name.lower(): window for window in node.args.get("windows") or ()}
        scope.aliases = {
            i.alias.lower(): i.this for i in node.expressions if isinstance(i, exp.Alias)
        }
        items: Items = {}
        for name, item in self._items(node, scope):
            items[unused(name or "unnamed", items)] = item
        if where := node.args.get("where"):
            sources.filters.append(value.condition(where.this).sql)
        if filters := sources.filters:
            lines.append(
                f"WHERE {bare(filters[0]) if len(filters) == 1 else ' AND '.join(filters)}"
            )
        lines += self._grouping(node, items, scope)
        if having := node.args.get("having"):
            scope.grouped = scope.grouped or set()
            lines.append(f"HAVING {bare(value.condition(having.this).sql)}")
        return self._finished(node, items, "\n".join(lines), scope)

    def _items(self, node: exp.Select, scope: Scope) -> Iterator[tuple[str, Value]]:
        value = self.expressions(scope)
        for item in node.expressions or [exp.Star()]:
            star = item.this if isinstance(item, exp.Column) else item
            if not isinstance(star, exp.Star):
                name = item.alias if isinstance(item, exp.Alias) else item.unnest().output_name
                is_named = isinstance(item, exp.Alias) or isinstance(item.unnest(), exp.Column)
                own = scope.aliases.pop(name.lower(), None)  # It does not see its own alias.
                yield name.lower() if is_named else "", value(item.unalias())
                scope.aliases |= {name.lower(): own} if own else {}
                continue
            table, columns = item.text("table").lower(), scope.star
            if star.args.get("ilike") or (table and table not in scope.tables):
                raise self._spelling.refusal(item)
            if table:
                columns = [(table, name, one) for name, one in scope.tables[table].items()]
            left_out = {(c.table.lower(), c.name.lower()) for c in star.args.get("except_") or ()}
            replaced = {a.alias.lower(): a.this for a in star.args.get("replace") or ()}
            renamed = {a.this.name.lower(): a.alias.lower() for a in star.args.get("rename") or ()}
            for table, name, one in columns:
                if not left_out & {(table, name), ("", name)}:
                    yield (
                        renamed.get(name, name),
                        value(replaced[name]) if name in replaced else one,
                    )

    def _grouping(self, node: exp.Select, items: Items, scope: Scope) -> list[str]:
        if not (group := node.args.get("group")):
            return []
        listed, keys = list(items.values()), set()

        def printed(key: exp.Expr | Value) -> str:
            if type(key) in _GROUPINGS or isinstance(key, exp.Tuple):
                assert isinstance(key, exp.Expr)
                if type(key) in _GROUPINGS and not key.expressions:
                    raise self._spelling.refusal(group)
                return (
                    f"{_GROUPINGS.get(type(key), '')}({', '.join(map(printed, key.expressions))})"
                )
            if isinstance(key, exp.Expr):
                key = listed[int(key.name) - 1] if key.is_int else self.expressions(scope)(key)
            keys.add(key.sql)
            if not key.varies:  # An engine may take a bare constant for a position, or refuse it.
                return f"CAST(0 AS {self._spelling.type('BIGINT')})"
            return str(listed.index(key) + 1) if key in listed and is_flat else bare(key.sql)

        written = list(group.iter_expressions())
        is_flat = not group.find(exp.Tuple, *_GROUPINGS)
        every = [item for item in listed if item.varies and not item.summarises]
        parts = [printed(key) for key in written or every]
        scope.grouped = keys
        return [f"GROUP BY {', '.join(parts)}"] if parts else []

    def _finished(self, node: exp.Select, items: Items, rest: str, scope: Scope) -> Relation:
        """QUALIFY and DISTINCT ON each become a SELECT around the one before."""
        value, distinct = self.expressions(scope), node.args.get("distinct")
        on = distinct.args["on"].expressions if distinct and distinct.args.get("on") else []
        groups = [self._item_or_value(key, items, scope) for key in on]
        order = self._order(node, items, scope)
        if distinct and not on and any(key.value not in items.values() for key in order):
            groups = list(items.values())  # A key that is not selected must not tell rows apart.
        layer = _Layer(items, rest, order, groups)
        if qualify := node.args.get("qualify"):
            layer = self._around(layer, value.condition(qualify.this))
        if groups:
            layer = self._around(layer)
            keys = ", ".join(key.sql for key in layer.groups)
            window = f"PARTITION BY {keys} {_ordering(layer.order, value)}"
            layer = self._around(layer, Value(f"(ROW_NUMBER() OVER ({window}) = 1)", "BOOLEAN"))
        keyword = "SELECT DISTINCT" if distinct and not groups else "SELECT"
        # In ORDER BY, a column's name would hide a table's.
        if layer.order and (keyword != "SELECT" or scope.labels & items.keys()):
            layer, keyword = self._around(layer, keyword=keyword), "SELECT"
        select = f"{keyword} {self._listed(layer.items)}"
        lines = [select, layer.rest, _ordering(layer.order, value), self._limits(node)]
        return Relation("\n".join(filter(None, lines)), {n: v.type for n, v in items.items()})

    def _around(self, layer: _Layer, test: Value | None = None, keyword: str = "SELECT") -> _Layer:
        """A SELECT from this one, which gains a column for each key and for the test."""
        inner = dict(layer.items)
        for one in (*(key.value for key in layer.order), *layer.groups, *filter(None, [test])):
            if one not in inner.values():
                inner[unused("smelt key", inner)] = one
        outer = {one: self._column(name, one.type) for name, one in inner.items()}
        rest = f"FROM (\n{keyword} {self._listed(inner)}\n{layer.rest}\n) AS {_INNER}"
        return _Layer(
            {name: self._column(name, item.type) for name, item in layer.items.items()},
            f"{rest} WHERE {outer[test].sql}" if test else rest,
            [_Key(key.written, outer[key.value]) for key in layer.order],
            [outer[key] for key in layer.groups],
        )

    def _order(self, node: exp.Expr, items: Items, scope: Scope) -> list[_Key]:
        keys = node.args["order"].expressions if node.args.get("order") else []
        if keys and keys[0].this.name.upper() == "ALL" and isinstance(keys[0].this, exp.Var):
            return [_Key(keys[0], item) for item in items.values()]
        return [_Key(key, self._item_or_value(key.this, items, scope)) for key in keys]

    def _item_or_value(self, key: exp.Expr, items: Items, scope: Scope) -> Value:
        if key.is_int:
            return list(items.values())[int(key.name) - 1]
        if isinstance(key, exp.Column) and not key.table and key.name.lower() in items:
            return items[key.name.lower()]
        return self.expressions(scope)(key)

    def _limits(self, node: exp.Expr) -> str:
        words = []
        for clause in filter(None, map(node.args.get, ("offset", "limit"))):
            count = clause.expression or clause.args.get("count")
            options = clause.args.get("limit_options")
            if not count or not count.is_int or (options and options.args.get("percent")):
                raise self._spelling.refusal(clause)
            words.append(f"{'OFFSET' if isinstance(clause, exp.Offset) else 'LIMIT'} {count.name}")
        return " ".join(words)

    def _set_operation(self, node: exp.SetOperation, scope: Scope) -> Relation:
        sides = [self(side, scope) for side in (node.this, node.expression)]
        left, right = (side.columns for side in sides)
        if by_name := bool(node.args.get("by_name")):
            pairs = {
                name: (left.get(name, NULL), right.get(name, NULL)) for name in {**left, **right}
            }
        else:
            pairs = dict(zip(left, zip(left.values(), right.values(), strict=True), strict=True))
        columns = {name: common_type(types) for name, types in pairs.items()}
        converted = (self.converted(side, columns, by_name=by_name) for side in sides)
        # Trino takes no WITH straight after a parenthesis here.
        first, second = (f"SELECT * FROM ({s}) AS side" if s[0] == "W" else s for s in converted)
        operator = node.key.upper() + " ALL" * (not node.args.get("distinct"))
        return Relation(f"({first})\n{operator}\n({second})", columns)

    def _with_tail(self, node: exp.Expr, relation: Relation, scope: Scope) -> Relation:
        if not any(map(node.args.get, _TAIL)):
            return relation
        items = self._outputs(relation)
        scope.star = [("", name, item) for name, item in items.items()]
        keys = (self.expressions(scope).sort_key(*key) for key in self._order(node, items, scope))
        order = ", ".join(keys)
        lines = [self._over(relation.sql, items), order and f"ORDER BY {order}", self._limits(node)]
        return Relation("\n".join(filter(None, lines)), relation.columns)

    def _values(self, node: exp.Values, scope: Scope) -> Relation:
        value = self.expressions(scope)
        rows = [[value(cell) for cell in row.expressions] for row in node.expressions]
        columns = [unified(self._spelling, column) for column in zip(*rows, strict=True)]
        cells = zip(*([cell.sql for cell in column] for column, _ in columns), strict=True)
        listed = ", ".join(f"({', '.join(row)})" for row in cells)
        return Relation(f"VALUES {listed}", {f"col{i}": t for i, (_, t) in enumerate(columns)})

    def _column(self, name: str, type_: str) -> Value:
        sql = f"{_INNER}.{self._spelling.name(name)}"
        return Value("NULL", NULL) if type_ == NULL else Value(sql, type_, varies=True)

    def _outputs(self, relation: Relation) -> Items:
        return {name: self._column(name, type_) for name, type_ in relation.columns.items()}

    def _over(self, sql: str, items: Items) -> str:
        return f"SELECT {self._listed(items)} FROM (\n{sql}\n) AS {_INNER}"

    def _listed(self, items: Items) -> str:
        named = ((bare(item.sql), self._spelling.name(name)) for name, item in items.items())
        return ", ".join(
            sql if sql.endswith(f".{name}") and " " not in sql else f"{sql} AS {name}"
            for sql, name in named
        )


def _ordering(order: list[_Key], value: Expressions) -> str:
    """A constant orders nothing, and an engine may take it for a position."""
    keys = [value.sort_key(*key) for key in order if key.value.varies or key.value.summarises]
    return f"ORDER BY {', '.join(keys)}" if keys else ""


def _renamed(columns: Columns, cte: exp.Expr) -> Columns:
    names = [name.lower() for name in cte.alias_column_names]
    return dict(zip([*names, *list(columns)[len(names) :]], columns.values(), strict=False))
