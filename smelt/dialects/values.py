"""What the parts of a translation share: typed expressions, tables, and an engine's spelling."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import duckdb
from sqlglot import exp

from smelt.analysis.facts import UNKNOWN_TYPE, Clock
from smelt.analysis.functions import family_of_type
from smelt.analysis.query import DIALECT, quoted
from smelt.analysis.sandbox import sandbox
from smelt.diagnostics import Diagnostic, SmeltError
from smelt.project.tokens import string_literal

NULL = '"NULL"'
ZONED = "TIMESTAMP WITH TIME ZONE"
NUMBERS = frozenset({"integer", "decimal", "float"})
TIMES = frozenset({"date", "timestamp"})

_STANDARD_TYPES = {
    **{name: name for name in ("BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "DATE", "UUID")},
    "FLOAT": "REAL",
}
_asking = threading.Lock()


class Unsupported(SmeltError):
    def __init__(self, engine: str, construct: str, node: exp.Expr | None = None) -> None:
        message = f"{engine} cannot run {construct} as DuckDB does"
        remedy = "write it another way, or run it on a duckdb target"
        super().__init__(Diagnostic("UnsupportedOnTarget", message, remedy=remedy))
        self.construct = construct
        self.node = node


class Value(NamedTuple):
    sql: str
    """The engine's, and safe to put beside any operator."""
    type: str
    """DuckDB's."""
    literal: str = ""
    """As DuckDB spells it, for a number or a string."""
    varies: bool = False
    """It reads a column."""
    summarises: bool = False
    """It holds an aggregate or a window."""

    @property
    def family(self) -> str | None:
        return "null" if self.type == NULL else family_of_type(self.type)

    @property
    def is_string(self) -> bool:
        return self.literal.startswith("'")


def made_of(parts: Iterable[Value], sql: str, type_: str) -> Value:
    parts = list(parts)
    return Value(sql, type_, "", any(p.varies for p in parts), any(p.summarises for p in parts))


Columns = Mapping[str, str]
"""DuckDB's types by name, in order."""


class Relation(NamedTuple):
    sql: str
    columns: Columns


class Table(NamedTuple):
    columns: Columns
    foreign: bool = False
    """Another's table, whose names keep their capitals. smelt's own are in lower case."""
    clock: Clock | None = None
    key: tuple[str, ...] = ()


Tables = Callable[[tuple[str, ...]], Table | None]


@dataclass(frozen=True)
class Spelling:
    engine: str
    index: int
    """Of its column in rules.yml."""
    types: Mapping[str, str]
    """Those that engines spell differently, or that some lack."""
    first_group: str
    """In the replacement for a regular expression."""
    digest: Callable[[list[Value]], str]
    """A hash of the values, as an integer that can be summed."""
    bytewise: str = ""
    """What makes text compare as DuckDB's does."""
    longest_name: int = 255
    lacks: frozenset[str] = frozenset()
    strict: bool = False
    """Refuse what is only nearly the same, which is good enough for messages and digests."""

    def name(self, name: str) -> str:
        """An engine that cuts long names short could make two of them one."""
        encoded = name.lower().encode()
        if len(encoded) > self.longest_name:
            digest = blake2b(encoded, digest_size=4).hexdigest().encode()
            encoded = encoded[: self.longest_name - 9] + b"_" + digest
        return quoted(encoded.decode(errors="ignore"))

    def type(self, type_: str) -> str:
        if type_.endswith("[]"):
            return self.types["[]"].format(self.type(type_[:-2]))
        if spelled := self.types.get(type_) or _STANDARD_TYPES.get(type_):
            return spelled
        if type_.startswith("DECIMAL("):
            return type_
        raise self.refusal(f"the type {type_}")

    def ordered(self, value: Value) -> str:
        collated = value.family == "text" and self.bytewise
        return f"({value.sql} {self.bytewise})" if collated else value.sql

    def require(self, feature: str, node: exp.Expr) -> None:
        if feature in self.lacks:
            raise self.refusal(feature, node)

    def refusal(self, construct: str | exp.Expr, node: exp.Expr | None = None) -> Unsupported:
        if isinstance(construct, exp.Expr):
            return Unsupported(self.engine, shown(construct), construct)
        return Unsupported(self.engine, construct, node)


def shown(node: exp.Expr) -> str:
    text = " ".join(node.sql(DIALECT, comments=False).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def bare(sql: str) -> str:
    """A value's SQL without the parentheses that only an operator beside it would need."""
    if not sql.startswith("(") or sql.startswith(("(SELECT", "(WITH")):
        return sql
    depth, quote = 0, ""
    for index, character in enumerate(sql):
        if quote or character in "'\"":
            quote = "" if character == quote else quote or character
        elif character in "()" and not (depth := depth + (1 if character == "(" else -1)):
            return sql[1:-1] if index == len(sql) - 1 else sql
    return sql


@lru_cache(maxsize=4096)
def type_of(expression: str, columns: tuple[tuple[str, str], ...] = ()) -> str:
    """DuckDB's type for an expression over columns of these types."""
    typed = [f"NULL{'' if t == NULL else f'::{t}'} AS {name}" for name, t in columns]
    source = f" FROM (SELECT {', '.join(typed)}) GROUP BY {', '.join(dict(columns))}"
    found = _ask(f"SELECT typeof({expression}){source if columns else ''}")
    return str(found or UNKNOWN_TYPE)


def common_type(types: Iterable[str]) -> str:
    distinct = sorted(set(types) - {NULL})
    if len(distinct) <= 1:
        return distinct[0] if distinct else NULL
    return str(_ask(_union_of(distinct)) or UNKNOWN_TYPE)


def canonical(literal: str, type_: str) -> str:
    """A string as DuckDB prints it once converted, which every engine reads alike."""
    found = _ask(f"SELECT CAST(CAST({literal} AS {type_}) AS VARCHAR)")
    return literal if found is None else string_literal(found)


def is_builtin(function: str) -> bool:
    name = string_literal(function)
    return bool(_ask(f"SELECT 1 FROM duckdb_functions() WHERE function_name = {name}"))


def _union_of(types: list[str]) -> str:
    sides = " UNION ALL ".join(f"SELECT NULL::{type_} AS x" for type_ in types)
    return f"SELECT typeof(x) FROM ({sides})"


@lru_cache(maxsize=4096)
def _ask(query: str) -> Any:
    with _asking:
        try:
            return next((row[0] for row in _database().execute(query).fetchall()), None)
        except duckdb.Error:
            return None


_database = cache(sandbox)
