"""PostgreSQL has no CREATE OR REPLACE TABLE, so a table is built beside the old one."""

from collections.abc import Iterator

from sqlglot import exp

from smelt.dialects.casts import join_keys
from smelt.dialects.scopes import Scope
from smelt.dialects.scripts import Creation, Dialect, Name, Statement
from smelt.dialects.values import NULL, ZONED, Relation, Spelling, Value


def _digest(values: list[Value]) -> str:
    return f"HASHTEXTEXTENDED(CAST(ROW({', '.join(value.sql for value in values)}) AS TEXT), 0)"


class PostgresDialect(Dialect):
    spelling = Spelling(
        engine="PostgreSQL",
        index=0,
        types={
            **{name: name for name in ("TIME", "TIMESTAMP", "INTERVAL")},
            "TINYINT": "SMALLINT",
            "HUGEINT": "NUMERIC(39)",
            "DOUBLE": "DOUBLE PRECISION",
            "VARCHAR": "TEXT",
            "BLOB": "BYTEA",
            ZONED: "TIMESTAMPTZ",
            "[]": "{}[]",
        },
        first_group="\\1",
        digest=_digest,
        bytewise='COLLATE "C"',
        longest_name=63,
    )

    def _create(self, creation: Creation) -> Iterator[Statement]:
        name, rows, comment, or_replace, index = creation
        typed = {column: "INTEGER" if t == NULL else t for column, t in rows.columns.items()}
        select = self._queries.converted(rows, typed, by_name=False)
        if name.kind == "VIEW":
            yield Statement(f"CREATE OR REPLACE VIEW {name.sql} AS\n{select}", index, name.sql)
        elif name.kind == "MATERIALIZED VIEW":
            yield from self._drop(name, staged=False)
            yield Statement(f"CREATE MATERIALIZED VIEW {name.sql} AS\n{select}", index)
        elif not or_replace:
            yield Statement(f"CREATE TABLE {name.sql} AS\n{select}", index)
        else:
            new, own = self._beside(name), self.spelling.name(name.parts[-1])
            yield Statement(f"CREATE TABLE {new} AS\n{select}", index)
            swap = f"DROP TABLE IF EXISTS {name.sql};\nALTER TABLE {new} RENAME TO {own}"
            yield Statement(swap, replaces=name.sql, successor=new)
            yield from self._indexes(name)
            yield Statement(f"ANALYZE {name.sql}")
        if comment:
            yield self._commented(name, comment)

    def _indexes(self, name: Name) -> Iterator[Statement]:
        """The key's is on the very expressions that a merge joins by."""
        table, spelled = self._table(name), self.spelling.name
        types = {column.lower(): type_ for column, type_ in table.columns.items()}
        keys = [
            join_keys(Value(spelled(c), types[c.lower()]))[:1] or [spelled(c)] for c in table.key
        ]
        indexes = {"_".join([*table.key, "key"]): [key for (key,) in keys]}
        if table.clock:
            indexes[f"{table.clock.column}_time"] = [spelled(table.clock.column)]
        for purpose, columns in indexes.items():
            if columns:
                index = spelled(f"{name.parts[-1]} {purpose}")
                on = f"{name.sql} ({', '.join(columns)})"
                yield Statement(f"CREATE INDEX IF NOT EXISTS {index} ON {on}")

    def _stage(self, name: Name, rows: Relation) -> tuple[Relation, list[Statement]]:
        staging = [f"CREATE TEMP TABLE {name.sql} AS\n{rows.sql}", f"ANALYZE {name.sql}"]
        return Relation(name.sql, rows.columns), [Statement(sql) for sql in staging]

    def _drop(self, name: Name, *, staged: bool) -> Iterator[Statement]:
        yield Statement(
            f"DROP {name.kind} IF EXISTS {name.sql}", replaces="" if staged else name.sql
        )

    def _target(self, node: exp.Expr, scope: Scope) -> str:
        return self._queries.sources(scope).add(node)
