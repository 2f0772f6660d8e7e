"""Expressions within one SELECT."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlglot import exp

from smelt.analysis.facts import UNKNOWN_TYPE
from smelt.analysis.query import DIALECT
from smelt.dialects import rules
from smelt.dialects.casts import cast, join_keys, unified
from smelt.dialects.scopes import Scope
from smelt.dialects.values import (
    NULL,
    NUMBERS,
    Relation,
    Spelling,
    Value,
    bare,
    is_builtin,
    made_of,
    shown,
    type_of,
)
from smelt.project.tokens import string_literal

Subquery = Callable[[exp.Expr, Scope], Relation]

_EQUALITIES: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
}
_ORDERINGS: dict[type, str] = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_UNFRAMED = re.compile(r"(LAG|LEAD|ROW_NUMBER|\w*RANK|CUME_DIST|NTILE)\(")
_SPAN = r"(-?\d+) *(year|quarter|month|week|day|hour|minute|second)s?\b *"
_MULTIPLES = {"week": (7, "day"), "quarter": (3, "month")}


class Expressions:
    def __init__(self, spelling: Spelling, scope: Scope, subquery: Subquery) -> None:
        self._spelling = spelling
        self._scope = scope
        self._subquery = subquery

    def __call__(self, node: exp.Expr) -> Value:
        match node:
            case exp.Column(this=exp.Identifier()):
                return self._column(node)
            case exp.Literal() | exp.Null() | exp.Boolean():
                return self._literal(node)
            case exp.Paren():
                return self(node.this)
            case exp.And() | exp.Or():
                parts = [self.condition(part) for part in node.flatten()]
                joined = f" {node.key.upper()} ".join(part.sql for part in parts)
                return made_of(parts, f"({joined})", "BOOLEAN")
            case _ if type(node) in _EQUALITIES or type(node) in _ORDERINGS:
                return self._comparison(node)
            case exp.Between() if not node.args.get("symmetric"):
                parts, _ = self._unified([node.this, node.args["low"], node.args["high"]])
                value, low, high = map(self._spelling.ordered, parts)
                return made_of(parts, f"({value} BETWEEN {low} AND {high})", "BOOLEAN")
            case exp.In() if node.expressions or node.args.get("query"):
                return self._membership(node)
            case exp.Subquery() | exp.Exists():
                inner = self._subquery(node.this, self._scope)
                if isinstance(node, exp.Exists):
                    return Value(f"EXISTS ({inner.sql})", "BOOLEAN", varies=True)
                return Value(f"({inner.sql})", next(iter(inner.columns.values())), varies=True)
            case exp.Cast():
                return self._cast(node)
            case exp.Case() | exp.If():
                return self._case(node)
            case exp.Coalesce() | exp.Nullif() | exp.Greatest() | exp.Least():
                return self._choice(node)
            case exp.Concat() | exp.ConcatWs():
                return self._concatenation(node)
            case exp.Interval():
                return self._interval(node)
        return self._call(node)

    def condition(self, node: exp.Expr) -> Value:
        value = self(node)
        return cast(self._spelling, value, "BOOLEAN") if value.family in NUMBERS else value

    def sort_key(self, key: exp.Expr, value: Value | None = None) -> str:
        """DuckDB puts NULL last in both directions."""
        direction = " DESC" * bool(key.args.get("desc"))
        nulls = " NULLS FIRST" if key.args.get("nulls_first") else direction and " NULLS LAST"
        return f"{self._spelling.ordered(value or self(key.this))}{direction}{nulls}"

    def _column(self, node: exp.Column) -> Value:
        table, name = node.table.lower(), node.name.lower()
        for scope in self._scope.outward() if not node.db else ():
            found = scope.column(table, name)
            readable = found and (scope.grouped is None or found.sql in scope.grouped)
            if not readable and not table and name in scope.aliases:
                aliased = scope.aliases.pop(name)
                try:
                    with _before_grouping(scope):
                        return Expressions(self._spelling, scope, self._subquery)(aliased)
                finally:
                    scope.aliases[name] = aliased
            if found:
                return found
        raise self._spelling.refusal(node)

    def _literal(self, node: exp.Expr) -> Value:
        if isinstance(node, exp.Null):
            return Value("NULL", NULL)
        if isinstance(node, exp.Boolean):
            return Value("TRUE" if node.this else "FALSE", "BOOLEAN")
        if node.is_string:
            return Value(string_literal(node.name), "VARCHAR", string_literal(node.name))
        written = node.name.replace("_", "")
        type_ = type_of(written)
        sql = f"CAST({written} AS {self._spelling.type(type_)})" if type_ == "DOUBLE" else written
        return Value(sql, type_, written)

    def _unified(self, nodes: Iterable[exp.Expr]) -> tuple[list[Value], str]:
        return unified(self._spelling, [self(node) for node in nodes])

    def _comparison(self, node: exp.Expr) -> Value:
        (left, right), _ = self._unified([node.this, node.expression])
        if operator := _ORDERINGS.get(type(node)):
            sql = f"{self._spelling.ordered(left)} {operator} {right.sql}"
        else:
            sql = f"{left.sql} {_EQUALITIES[type(node)]} {right.sql}"
        if isinstance(node, exp.NullSafeEQ) and left.varies and right.varies:
            ours, theirs = join_keys(left), join_keys(right)
            if ours and len(ours) == len(theirs):
                sql = " AND ".join(map("{} = {}".format, ours, theirs))
        return made_of([left, right], f"({sql})", "BOOLEAN")

    def _membership(self, node: exp.In) -> Value:
        if query := node.args.get("query"):
            parts = [self(node.this), self(query)]
            return made_of(parts, f"({parts[0].sql} IN {parts[1].sql})", "BOOLEAN")
        parts, _ = self._unified([node.this, *node.expressions])
        return made_of(parts, f"({parts[0].sql} IN ({_listed(parts[1:])}))", "BOOLEAN")

    def _cast(self, node: exp.Cast) -> Value:
        value, type_ = self(node.this), type_of(f"CAST(NULL AS {node.to.sql(DIALECT)})")
        cannot_fail = value.type == type_ or type_ == "VARCHAR"
        cannot_fail |= value.family in NUMBERS and type_ == "DOUBLE"
        if isinstance(node, exp.TryCast) and self._spelling.strict and not cannot_fail:
            raise self._spelling.refusal(node)
        return cast(self._spelling, value, type_, node)

    def _case(self, node: exp.Expr) -> Value:
        is_if = isinstance(node, exp.If)
        branches = [node] if is_if else node.args["ifs"]
        otherwise = node.args.get("false" if is_if else "default") or exp.null()
        results, type_ = self._unified([*(branch.args["true"] for branch in branches), otherwise])
        if is_if or not node.this:
            subject, tests = [], [self.condition(branch.this) for branch in branches]
        else:
            (first, *tests), _ = self._unified([node.this, *(branch.this for branch in branches)])
            subject = [first]
        whens = (f"WHEN {bare(t.sql)} THEN {r.sql}" for t, r in zip(tests, results, strict=False))
        words = ["CASE", *(value.sql for value in subject), *whens, f"ELSE {results[-1].sql} END"]
        return made_of([*subject, *tests, *results], " ".join(words), type_)

    def _choice(self, node: exp.Expr) -> Value:
        parts, type_ = self._unified(node.iter_expressions())
        name = node.key.upper()
        if isinstance(node, exp.Nullif):
            return made_of(parts, f"{name}({_listed(parts)})", parts[0].type)
        if len(parts) == 1:
            return parts[0]
        if isinstance(node, exp.Coalesce):
            return made_of(parts, f"{name}({_listed(parts)})", type_)
        listed = ", ".join(map(self._spelling.ordered, parts))
        if "LEAST that skips NULL" in self._spelling.lacks:
            extreme = "MIN" if isinstance(node, exp.Least) else "MAX"
            sql = f"ARRAY_{extreme}(FILTER(ARRAY[{listed}], A -> A IS NOT NULL))"
            return made_of(parts, sql, type_)
        return made_of(parts, f"{name}({listed})", type_)

    def _concatenation(self, node: exp.Expr) -> Value:
        """Both pass over NULL."""
        parts = [self._as_text(self(part), node) for part in node.expressions]
        separator = "" if isinstance(node, exp.ConcatWs) else "'', "
        return made_of(parts, f"CONCAT_WS({separator}{_listed(parts)})", "VARCHAR")

    def _as_text(self, value: Value, node: exp.Expr) -> Value:
        return value if value.family == "text" else cast(self._spelling, value, "VARCHAR", node)

    def _interval(self, node: exp.Interval) -> Value:
        amount, unit = self(node.this), node.text("unit")
        written = f"{node.this.name if amount.literal else 1} {unit}".lower().strip()
        if not re.fullmatch(f"(?:{_SPAN})+", written):
            raise self._spelling.refusal(node)
        spans = []
        for count, unit in re.findall(_SPAN, written):
            factor, unit = _MULTIPLES.get(unit, (1, unit))
            spans.append(f"INTERVAL '{int(count) * factor}' {unit.upper()}")
        sql = " + ".join(spans)
        if not amount.literal:
            if amount.family != "integer":
                raise self._spelling.refusal(node)
            return made_of([amount], f"({amount.sql} * {sql})", "INTERVAL")
        return Value(f"({sql})" if len(spans) > 1 else sql, "INTERVAL")

    def _call(self, node: exp.Expr) -> Value:
        window = node if isinstance(node, exp.Window) else None
        call = window.this if window else node
        only = call.expression.this if isinstance(call, exp.Filter) else None
        call = call.this if only else call
        call = call.this if isinstance(call, exp.RespectNulls) else call
        seen: dict[int, Value] = {}
        for rule, nodes in rules.candidates(call, self._spelling.index):
            if window and not rule.words & {"over", "window"}:
                continue
            order = nodes.pop("keys", None)
            with _before_grouping(self._scope, rule.summarises and not window):
                for operand in nodes.values():
                    seen[id(operand)] = seen.get(id(operand)) or self(operand)
                operands = {name: seen[id(operand)] for name, operand in nodes.items()}
                if all(rules.fits(name, value) for name, value in operands.items()):
                    clauses = self._clauses(rule, only, window, order)
                    return self._applied(rule, operands, clauses, node)
        if isinstance(call, exp.Anonymous) and call is node:
            return self._unlisted(call)
        types = ", ".join(value.type for value in seen.values())
        raise self._spelling.refusal(f"{shown(node)}{f' on {types}' if types else ''}", node)

    def _clauses(
        self,
        rule: rules.Rule,
        only: exp.Expr | None,
        window: exp.Window | None,
        order: exp.Expr | None,
    ) -> dict[str, str]:
        if only and window:
            self._spelling.require("FILTER in a window function", window)
        test = self.condition(only).sql if only else ""
        where = test and f"FILTER (WHERE {bare(test)})"
        over = self._over(window, framed=not _UNFRAMED.match(rule.template)) if window else ""
        return {
            "only": where,
            "also": test and f"AND {test}",
            "window": over,
            "over": f"{where} {over}".strip(),
            "keys": ", ".join(map(self.sort_key, order.expressions if order else ())),
        }

    def _applied(
        self, rule: rules.Rule, operands: dict[str, Value], parts: dict[str, str], node: exp.Expr
    ) -> Value:
        type_ = rule.result_type(operands)
        for name, value in operands.items():
            value = self._as_text(value, node) if name[0] == "w" else value
            parts[name] = self._spelling.ordered(value) if name[0] == "o" else value.sql
        if type_ == NULL:
            return Value("NULL", NULL)
        if "type" in rule.words:
            if type_ == UNKNOWN_TYPE:
                raise self._spelling.refusal(f"{shown(node)} without knowing its types", node)
            parts["type"] = self._spelling.type(type_)
        value = made_of(operands.values(), rule.filled(parts), type_)
        return value._replace(summarises=True) if rule.summarises else value

    def _over(self, window: exp.Window, *, framed: bool) -> str:
        """With any named window written out."""
        clauses: dict[str, Any] = {}
        named: exp.Window | None = window
        while named:
            clauses = {key: value for key, value in named.args.items() if value} | clauses
            named = self._scope.windows.get(named.text("alias").lower())
        words = []
        if keys := [self(key) for key in clauses.get("partition_by", ())]:
            words.append(f"PARTITION BY {_listed(keys)}")
        if order := clauses.get("order"):
            words.append(f"ORDER BY {', '.join(map(self.sort_key, order.expressions))}")
        if framed and (spec := clauses.get("spec")):
            start, end = (self._edge(spec, edge) for edge in ("start", "end"))
            words.append(f"{spec.text('kind').upper()} BETWEEN {start} AND {end}")
            if excluded := spec.text("exclude"):
                self._spelling.require("EXCLUDE in a window frame", window)
                words.append(f"EXCLUDE {excluded}")
        return f"OVER ({' '.join(words)})"

    def _edge(self, spec: exp.Expr, edge: str) -> str:
        limit = spec.args.get(edge) or "CURRENT ROW"
        limit = limit.upper() if isinstance(limit, str) else self(limit).sql
        return f"{limit} {spec.text(f'{edge}_side').upper()}".strip()

    def _unlisted(self, call: exp.Anonymous) -> Value:
        """A function that DuckDB lacks is the warehouse's own, and means whatever it does there."""
        name, spelling = call.name.lower(), self._spelling
        is_digest = name == "hash" and not spelling.strict
        if not is_digest and (not name.isidentifier() or is_builtin(name)):
            raise spelling.refusal(call)
        parts = [self(argument) for argument in call.expressions]
        if is_digest:
            return made_of(parts, spelling.digest(parts), "HUGEINT")
        return made_of(parts, f"{name}({_listed(parts)})", UNKNOWN_TYPE)._replace(varies=True)


@contextmanager
def _before_grouping(scope: Scope, applies: bool = True) -> Iterator[None]:
    grouped = scope.grouped
    scope.grouped = None if applies else grouped
    try:
        yield
    finally:
        scope.grouped = grouped


def _listed(values: Iterable[Value]) -> str:
    return ", ".join(bare(value.sql) for value in values)
