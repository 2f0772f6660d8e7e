"""smelt's own statements. Those of one write are translated together, as they share staged rows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import ClassVar, NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from smelt.analysis.query import DIALECT, dismantle
from smelt.dialects.queries import Queries
from smelt.dialects.scopes import Scope
from smelt.dialects.sources import table_name
from smelt.dialects.values import Relation, Spelling, Table, Tables, bare, type_of
from smelt.project.tokens import string_literal

_REFRESH = "REFRESH MATERIALIZED VIEW "
_OF_A_MATERIALIZED_VIEW = re.compile(r"(CREATE OR REPLACE|DROP|COMMENT ON) MATERIALIZED ")


class Statement(NamedTuple):
    sql: str
    origin: int = -1
    """The index of the statement whose rows it counts, if any."""
    replaces: str = ""
    """A relation that it drops or redefines, and on which others' views may rest."""
    successor: str = ""
    """Where the table that takes its place is built, if not in place."""


class Name(NamedTuple):
    kind: str
    parts: tuple[str, ...]
    sql: str


class Creation(NamedTuple):
    """Of a table or a view, with the comment that the same script gives it."""

    name: Name
    rows: Relation
    comment: str
    or_replace: bool
    origin: int


class Dialect(ABC):
    """Every method raises Unsupported rather than change a meaning."""

    spelling: ClassVar[Spelling]

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._queries = Queries(self.spelling, tables)

    def query(self, sql: str) -> Relation:
        with self._bounded():
            return self._queries(self._parsed(sql), Scope())

    def check(self, sql: str) -> None:
        """That a model's own query means exactly the same."""
        with self._bounded():
            tree = self._parsed(sql)
            Queries(replace(self.spelling, strict=True), self._tables)(tree, Scope())
        dismantle(tree)

    def script(self, statements: Sequence[str]) -> list[Statement]:
        staged: dict[str, Relation] = {}
        with self._bounded():
            parsed = [self._parsed(statement) for statement in statements]
            return [one for at in range(len(parsed)) for one in self._nth(at, parsed, staged)]

    def _nth(
        self, index: int, script: list[exp.Expr], staged: dict[str, Relation]
    ) -> Iterator[Statement]:
        node, scope = script[index], Scope(ctes=staged)
        match node:
            case exp.Create() if node.find(exp.TemporaryProperty):
                name = self._name(node)
                staged[name.parts[0]], staging = self._stage(name, self._rows(node, scope))
                yield from staging
            case exp.Create():
                rows, comment = self._rows(node, scope), self._comment(node, script)
                replaces = bool(node.args.get("replace"))
                yield from self._create(Creation(self._name(node), rows, comment, replaces, index))
            case exp.Drop():
                yield from self._drop(self._name(node), staged=self._name(node).parts[0] in staged)
            case exp.Comment():
                if not any(self._comment(other, [node]) for other in script):
                    yield self._commented(self._name(node), string_literal(node.expression.name))
            case exp.Alter():
                [column] = node.args["actions"]
                added, type_ = self.spelling.name(column.name), self._declared(column)
                table = self._name(node).sql
                yield Statement(
                    f"ALTER TABLE {table} ADD COLUMN {added} {self._stored_type(type_)}"
                )
            case exp.Refresh():
                yield Statement(_REFRESH + self._name(node).sql)
            case exp.Delete():
                yield from self._delete(index, node, script[index + 1 : index + 2], scope)
            case exp.Insert():
                yield from self._insert(index, node, script[:index][-1:], scope)
            case exp.Update():
                yield Statement(self._update(node, scope), index)
            case exp.Merge():
                yield Statement(self._merge(node, scope), index)
            case _:
                yield Statement(self._queries(node, scope).sql)

    @abstractmethod
    def _create(self, creation: Creation) -> Iterator[Statement]: ...

    @abstractmethod
    def _stage(self, name: Name, rows: Relation) -> tuple[Relation, list[Statement]]:
        """How later statements read these rows, and what must run for that."""

    @abstractmethod
    def _drop(self, name: Name, *, staged: bool) -> Iterator[Statement]: ...

    @abstractmethod
    def _target(self, node: exp.Expr, scope: Scope) -> str:
        """The table of a DELETE or an UPDATE."""

    def _stored_type(self, type_: str) -> str:
        return self.spelling.type(type_)

    def _delete(
        self, index: int, node: exp.Expr, following: list[exp.Expr], scope: Scope
    ) -> Iterator[Statement]:
        table = self._target(node.this, scope)
        yield Statement(f"DELETE FROM {table}{self._where(node, scope)}", index)

    def _insert(
        self, index: int, node: exp.Expr, preceding: list[exp.Expr], scope: Scope
    ) -> Iterator[Statement]:
        columns, rows = self._inserted(node, scope)
        table = self._name(node).sql
        yield Statement(f"INSERT INTO {table} ({', '.join(columns)})\n{rows.sql}", index)

    def _inserted(self, node: exp.Expr, scope: Scope) -> tuple[list[str], Relation]:
        table = self._table(self._name(node))
        named = [column.name for column in node.this.expressions] or list(table.columns)
        rows = self._queries(node.expression, scope)
        if not isinstance(node.expression, exp.Values):
            types = {name.lower(): type_ for name, type_ in table.columns.items()}
            wanted = {
                ours: types[name.lower()] for ours, name in zip(rows.columns, named, strict=True)
            }
            rows = Relation(self._queries.converted(rows, wanted, by_name=False), wanted)
        return [self.spelling.name(name) for name in named], rows

    def _update(self, node: exp.Expr, scope: Scope) -> str:
        table = self._target(node.this, scope)
        return f"UPDATE {table} SET {self._assignments(node, scope)}{self._where(node, scope)}"

    def _merge(self, node: exp.Expr, scope: Scope) -> str:
        source = self._queries.sources(scope).add(node.args["using"])
        target = self._queries.sources(scope).add(node.this)
        value = self._queries.expressions(scope)
        lines = [f"MERGE INTO {target} USING {source}", f"ON {bare(value(node.args['on']).sql)}"]
        for when in node.args["whens"].expressions:
            action, guard = when.args["then"], when.args.get("condition")
            if isinstance(action, exp.Update):
                test = f" AND {value(guard).sql}" if guard else ""
                lines.append(
                    f"WHEN MATCHED{test} THEN UPDATE SET {self._assignments(action, scope)}"
                )
            else:
                names = ", ".join(self.spelling.name(c.name) for c in action.this.expressions)
                values = ", ".join(value(cell).sql for cell in action.expression.expressions)
                lines.append(f"WHEN NOT MATCHED THEN INSERT ({names}) VALUES ({values})")
        return "\n".join(lines)

    def _assignments(self, node: exp.Expr, scope: Scope) -> str:
        value, name = self._queries.expressions(scope), self.spelling.name
        return ", ".join(
            f"{name(a.this.name)} = {value(a.expression).sql}" for a in node.expressions
        )

    def _where(self, node: exp.Expr, scope: Scope) -> str:
        where = node.args.get("where")
        return f" WHERE {bare(self._queries.expressions(scope)(where.this).sql)}" if where else ""

    def _rows(self, node: exp.Create, scope: Scope) -> Relation:
        if isinstance(node.this, exp.Schema):
            columns = {column.name: self._declared(column) for column in node.this.expressions}
            spelling = self.spelling
            nulls = (
                f"CAST(NULL AS {spelling.type(t)}) AS {spelling.name(c)}"
                for c, t in columns.items()
            )
            return Relation(f"SELECT {', '.join(nulls)} WHERE FALSE", columns)
        query = node.expression
        source = query.args.get("from_") if not node.args.get("replace") and query.is_star else None
        if source and isinstance(source.this, exp.Table):  # A copy, with whatever columns it had.
            return Relation(f"SELECT * FROM {self._name(source).sql}", {})
        return self._queries(query, scope)

    def _comment(self, node: exp.Expr, script: list[exp.Expr]) -> str:
        """What a script says of the relation that this statement creates."""
        comments = (other for other in script if isinstance(other, exp.Comment))
        own = (
            c
            for c in comments
            if isinstance(node, exp.Create) and self._name(c) == self._name(node)
        )
        return next((string_literal(comment.expression.name) for comment in own), "")

    def _commented(self, name: Name, comment: str) -> Statement:
        return Statement(f"COMMENT ON {name.kind} {name.sql} IS {comment}")

    def _name(self, node: exp.Expr) -> Name:
        table = node.this or node.args["tables"][0]
        table = table.this if isinstance(table, exp.Schema) else table
        parts = tuple(part.name for part in table.parts)
        kind = f"{'MATERIALIZED ' * bool(node.meta.get('materialized'))}{node.text('kind').upper()}"
        return Name(kind, parts, table_name(self.spelling, parts))

    def _beside(self, name: Name) -> str:
        *schema, own = name.parts
        return table_name(self.spelling, [*schema, f"_smelt_new_{own}"])

    def _table(self, name: Name) -> Table:
        return self._tables(name.parts) or Table({})

    def _declared(self, column: exp.Expr) -> str:
        return type_of(f"CAST(NULL AS {column.args['kind'].sql(DIALECT)})")

    def _parsed(self, sql: str) -> exp.Expr:
        if sql.startswith(_REFRESH):
            return exp.Refresh(this=exp.to_table(sql.removeprefix(_REFRESH), DIALECT))
        plain = _OF_A_MATERIALIZED_VIEW.match(sql)
        [node] = DIALECT.parse(f"{plain[1]} {sql[plain.end() :]}" if plain else sql)
        assert node
        node.meta["materialized"] = bool(plain)
        return node

    @contextmanager
    def _bounded(self) -> Iterator[None]:
        try:
            yield
        except SqlglotError:
            raise self.spelling.refusal("syntax that only DuckDB has") from None
        except RecursionError:
            raise self.spelling.refusal("an expression of this depth") from None
