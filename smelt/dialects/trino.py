"""Trino has no transactions and no temporary tables, so each write becomes one statement."""

from collections.abc import Iterator

from sqlglot import exp

from smelt.analysis.facts import Clock
from smelt.analysis.functions import family_of_type
from smelt.analysis.timeline import DAY
from smelt.dialects.casts import join_keys
from smelt.dialects.scopes import Scope
from smelt.dialects.scripts import Creation, Dialect, Name, Statement
from smelt.dialects.values import NULL, TIMES, ZONED, Relation, Spelling, Value
from smelt.project.tokens import string_literal

# What Iceberg has no type for, or would keep too few digits of.
_STORED_AS = {
    **dict.fromkeys((NULL, "TINYINT", "SMALLINT"), "INTEGER"),
    **{name: name for name in ("TIMESTAMP", ZONED, "TIME", "HUGEINT", "VARCHAR")},
}


def _digest(values: list[Value]) -> str:
    def spelled(value: Value) -> str:
        if value.type == "BLOB":
            return f"TO_HEX({value.sql})"
        if value.type.endswith((")", "]")) and value.family != "decimal":
            return f"JSON_FORMAT(CAST({value.sql} AS JSON))"
        return f"CAST({value.sql} AS VARCHAR)"

    row = f"JSON_FORMAT(CAST(ARRAY[{', '.join(map(spelled, values))}] AS JSON))"
    return f"CAST(FROM_BIG_ENDIAN_64(XXHASH64(TO_UTF8({row}))) AS DECIMAL(38))"


class TrinoDialect(Dialect):
    spelling = Spelling(
        engine="Trino",
        index=1,
        types={
            **{name: name for name in ("TINYINT", "DOUBLE", "VARCHAR")},
            "HUGEINT": "DECIMAL(38)",
            "BLOB": "VARBINARY",
            "TIME": "TIME(6)",
            "TIMESTAMP": "TIMESTAMP(6)",
            ZONED: "TIMESTAMP(6) WITH TIME ZONE",
            "[]": "ARRAY({})",
        },
        first_group="$1",
        digest=_digest,
        longest_name=128,
        lacks=frozenset(
            {
                "ties to even",
                "LEAST that skips NULL",
                "FILTER in a window function",
                "EXCLUDE in a window frame",
                "WITH RECURSIVE",
            }
        ),
    )

    def _create(self, creation: Creation) -> Iterator[Statement]:
        """The comment marks it as smelt's, so it must not wait for a second statement."""
        name, rows, comment, or_replace, index = creation
        spelled = self.spelling.name
        words = [f"CREATE {'OR REPLACE ' * or_replace}{name.kind} {name.sql}"]
        words += [f"COMMENT {comment}"] if comment else []
        table, select = self._table(name), rows.sql
        if name.kind == "TABLE" and table.clock:
            partitioning = self._partitioning(table.clock, table.columns[table.clock.column])
            words.append(f"WITH (partitioning = ARRAY[{string_literal(partitioning)}])")
        if any(type_ in _STORED_AS for type_ in rows.columns.values()):
            items = (
                f"CAST({spelled(c)} AS {self._stored_type(t)}) AS {spelled(c)}"
                if t in _STORED_AS
                else spelled(c)
                for c, t in rows.columns.items()
            )
            select = f"SELECT {', '.join(items)} FROM (\n{select}\n)"
        statement = Statement(f"{' '.join(words)} AS\n{select}", index)
        if name.kind == "TABLE" and or_replace:
            statement = statement._replace(replaces=name.sql, successor=self._beside(name))
        yield statement

    def _partitioning(self, clock: Clock, type_: str) -> str:
        column, unit = self.spelling.name(clock.column), clock.unit
        if family_of_type(type_) not in TIMES:
            return column
        if unit.months:
            return f"{'year' if unit.months == 12 else 'month'}({column})"
        return f"{'hour' if unit.length < DAY and type_ != 'DATE' else 'day'}({column})"

    def _stored_type(self, type_: str) -> str:
        return self.spelling.type(_STORED_AS.get(type_, type_))

    def _stage(self, name: Name, rows: Relation) -> tuple[Relation, list[Statement]]:
        return Relation(f"(\n{rows.sql}\n)", rows.columns), []

    def _drop(self, name: Name, *, staged: bool) -> Iterator[Statement]:
        if not staged:
            yield Statement(f"DROP {name.kind} IF EXISTS {name.sql}")

    def _target(self, node: exp.Expr, scope: Scope) -> str:
        """It can have no alias there, so its columns go by the table's own name."""
        own = exp.table_(node.name, node.text("db") or None, quoted=True)
        printed = self._queries.sources(scope).add(own)
        scope.tables[node.alias.lower()] = scope.tables[node.name.lower()]
        return printed.rpartition(" AS ")[0]

    def _delete(
        self, index: int, node: exp.Expr, following: list[exp.Expr], scope: Scope
    ) -> Iterator[Statement]:
        if not self._go_together(node, *following):
            yield from super()._delete(index, node, following, scope)

    def _insert(
        self, index: int, node: exp.Expr, preceding: list[exp.Expr], scope: Scope
    ) -> Iterator[Statement]:
        if self._go_together(*preceding, node):
            yield Statement(self._replacement(preceding[0], node, scope), index)
        else:
            yield from super()._insert(index, node, preceding, scope)

    def _go_together(self, *nodes: exp.Expr) -> bool:
        kinds = [type(node) for node in nodes]
        return kinds == [exp.Delete, exp.Insert] and len({self._name(n).sql for n in nodes}) == 1

    def _replacement(self, delete: exp.Expr, insert: exp.Expr, scope: Scope) -> str:
        """A DELETE and an INSERT as one MERGE, which needs no key.

        Whether a row goes depends only on the columns that the condition reads. So the source has
        one row for each doomed value of those, and then the new rows, which match nothing.
        """
        columns, rows = self._inserted(insert, Scope(ctes=scope.ctes))
        target = self._queries.sources(scope).add(delete.this)
        where, stored = self._where(delete, scope), [value for *_, value in scope.star]
        deciding = [join_keys(value) for value in stored if value.sql in where]
        if not all(deciding):
            raise self.spelling.refusal("a rewrite by a key of this type")
        keys = [key for pair in deciding for key in pair] or [f"({stored[0].sql} IS NULL)"]
        labels = [f'"smelt old {index}"' for index in range(len(keys))]
        doomed = f"SELECT DISTINCT {', '.join(keys + ['NULL'] * len(columns))} FROM {target}{where}"
        fresh = f"SELECT {'NULL, ' * len(keys)}fresh.* FROM (\n{rows.sql}\n) AS fresh"
        tests = [f"{key} = delta.{label}" for key, label in zip(keys, labels, strict=True)]
        if where and not delete.find(exp.Exists):  # Said again, so that the target is pruned.
            tests.append(f"({where.removeprefix(' WHERE ')})")
        return (
            f"MERGE INTO {target} USING (\n{doomed}\nUNION ALL\n{fresh}\n) "
            f"AS delta({', '.join(labels + columns)})\nON {' AND '.join(tests)}\n"
            f"WHEN MATCHED THEN DELETE\nWHEN NOT MATCHED AND delta.{labels[0]} IS NULL THEN "
            f"INSERT ({', '.join(columns)}) VALUES ({', '.join(f'delta.{c}' for c in columns)})"
        )
