"""The FROM clause. Printing it fills the scope with its columns."""

from collections.abc import Iterable
from dataclasses import replace

from sqlglot import exp

from smelt.analysis.query import quoted
from smelt.dialects.casts import unified
from smelt.dialects.expressions import Expressions, Subquery
from smelt.dialects.scopes import Scope
from smelt.dialects.values import (
    NULL,
    Relation,
    Spelling,
    Table,
    Tables,
    Value,
    bare,
    made_of,
)

_SIDES = {"": "JOIN", "LEFT": "LEFT JOIN", "RIGHT": "RIGHT JOIN", "FULL": "FULL JOIN"}


class Sources:
    def __init__(
        self, spelling: Spelling, tables: Tables, scope: Scope, subquery: Subquery
    ) -> None:
        self._spelling = spelling
        self._tables = tables
        self._scope = scope
        self._subquery = subquery
        self._value = Expressions(spelling, scope, subquery)
        self.filters: list[str] = []
        """What the semi and anti joins have become."""

    def joined(self, first: exp.Expr, joins: Iterable[exp.Join]) -> str:
        parts, inner_only = [self.add(first)], False
        for join in joins:
            pads_earlier_rows = join.side in ("RIGHT", "FULL")
            if join.method not in ("", "NATURAL") or (inner_only and pads_earlier_rows):
                raise self._spelling.refusal(join)
            scope, before = self._scope, list(self._scope.star)
            tables, source = dict(scope.tables), self.add(join.this)
            condition = self._condition(join, len(before))
            if join.kind in ("SEMI", "ANTI"):
                negation = "NOT " * (join.kind == "ANTI")
                self.filters.append(f"{negation}EXISTS (SELECT 1 FROM {source} WHERE {condition})")
                scope.star, scope.tables = before, tables
            elif condition:
                parts.append(f"{_SIDES[join.side]} {source} ON {condition}")
            else:
                parts.append(f"CROSS JOIN {source}")
            # A later outer join would pad rows that a comma, or a filter, is meant to come after.
            inner_only |= join.kind in ("SEMI", "ANTI") or not (condition or join.kind)
        return "\n".join(parts)

    def add(self, node: exp.Expr) -> str:
        spelling, scope = self._spelling, self._scope
        if any(node.args.get(part) for part in ("pivots", "sample", "joins", "when", "ordinality")):
            raise spelling.refusal(node)
        relation, foreign = self._relation(node)
        alias = (node.alias or (node.name if isinstance(node, exp.Table) else "")).lower()
        label = scope.label(alias or "rows")
        renamed = node.alias_column_names
        names = [*renamed, *list(relation.columns)[len(renamed) :]]
        printed = [quoted(n) if foreign and not renamed else spelling.name(n) for n in names]
        columns = scope.tables[alias or label] = {}
        for name, column, type_ in zip(names, printed, relation.columns.values(), strict=False):
            sql = "NULL" if type_ == NULL else f"{spelling.name(label)}.{column}"
            columns[name.lower()] = Value(sql, type_, varies=type_ != NULL)
            scope.star.append((alias, name.lower(), columns[name.lower()]))
        listed = f"({', '.join(printed)})" if renamed or isinstance(node, exp.Values) else ""
        return f"{relation.sql} AS {spelling.name(label)}{listed}"

    def _relation(self, node: exp.Expr) -> tuple[Relation, bool]:
        """And whether it is another's table, whose columns keep their capitals."""
        scope = self._scope
        if isinstance(node, exp.Subquery | exp.Lateral | exp.Values):
            # DuckDB lets any subquery read the tables before it.
            siblings = replace(scope, reads=0, aliases={})
            query = node if isinstance(node, exp.Values) else node.this
            inner = self._subquery(query, siblings)
            lateral = "LATERAL " if siblings.reads else ""
            return Relation(f"{lateral}({inner.sql})", inner.columns), False
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            parts = tuple(part.name for part in node.parts)
            if len(parts) == 1 and (cte := scope.ctes.get(parts[0].lower())):
                return cte, False
            if table := self._tables(parts):
                name = table_name(self._spelling, parts, table)
                return Relation(name, table.columns), table.foreign
        raise self._spelling.refusal(node)

    def _condition(self, join: exp.Join, first_new: int) -> str:
        if on := join.args.get("on"):
            return bare(self._value.condition(on).sql)
        left, right = self._scope.star[:first_new], self._scope.star[first_new:]
        theirs = {name: value for _, name, value in right}
        names = [name.name.lower() for name in join.args.get("using") or ()]
        if join.method == "NATURAL":
            names = [name for _, name, _ in left if name in theirs]
        tests = []
        for name in names:
            index = next(i for i, (_, one, _) in enumerate(left) if one == name)
            table, _, ours = left[index]
            (a, b), type_ = unified(self._spelling, [ours, theirs[name]])
            tests.append(f"{a.sql} = {b.sql}")
            either = made_of([a, b], f"COALESCE({a.sql}, {b.sql})", type_)
            left[index] = table, name, {"RIGHT": theirs[name], "FULL": either}.get(join.side, ours)
        self._scope.star = left + [column for column in right if column[1] not in names]
        return " AND ".join(tests)


def table_name(spelling: Spelling, parts: Iterable[str], table: Table | None = None) -> str:
    return ".".join(map(quoted if table and table.foreign else spelling.name, parts))
