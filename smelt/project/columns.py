"""Declared columns, and a grammar of type names strict enough to paste its output into DDL."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Protocol

from pydantic import AfterValidator

from smelt.diagnostics import did_you_mean
from smelt.project.validation import Problem, Rejected

MAX_TYPE_DEPTH = 32

INTEGER_BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "BIGINT": 64, "HUGEINT": 128}
INTEGER_RANGES = {
    **{name: range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for name, bits in INTEGER_BITS.items()},
    **{f"U{name}": range(2**bits) for name, bits in INTEGER_BITS.items()},
}

_ALIASES = {
    "BOOLEAN": ["BOOL"],
    "TINYINT": ["INT1"],
    "SMALLINT": ["INT2", "SHORT"],
    "INTEGER": ["INT", "INT4"],
    "BIGINT": ["INT8", "LONG", "INT64"],
    "FLOAT": ["REAL", "FLOAT4"],
    "DOUBLE": ["FLOAT8", "DOUBLE PRECISION"],
    "DECIMAL": ["NUMERIC"],
    "VARCHAR": ["TEXT", "STRING", "CHAR", "CHARACTER", "CHARACTER VARYING"],
    "BLOB": ["BYTEA", "BINARY", "VARBINARY"],
    "JSON": ["JSONB"],
    "TIME": ["TIME WITHOUT TIME ZONE"],
    "TIME WITH TIME ZONE": ["TIMETZ"],
    "TIMESTAMP": ["DATETIME", "TIMESTAMP WITHOUT TIME ZONE"],
    "TIMESTAMP WITH TIME ZONE": ["TIMESTAMPTZ"],
}
_OTHERS = "DATE INTERVAL UUID BIT BIGNUM VARIANT TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS STRUCT MAP"
_TYPES = {name: name for name in (*_ALIASES, *INTEGER_RANGES, *_OTHERS.split())} | {
    alias: name for name, aliases in _ALIASES.items() for alias in aliases
}
_TOKEN = re.compile(r'"(?:[^"\x00]|"")+"|\w+|\S')


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    nullable: bool = True
    description: str | None = None


@lru_cache(maxsize=1024)
def canonical_type(text: str) -> str:
    """DuckDB's spelling of a type: `numeric(10, 2)[]` is `DECIMAL(10,2)[]`."""
    parser = _TypeParser(text)
    canonical = parser.type(depth=0)
    parser.expect("")
    return canonical


TypeName = Annotated[str, AfterValidator(canonical_type)]


class _Named(Protocol):
    @property
    def name(self) -> str: ...


def repeated_columns(columns: Sequence[_Named], code: str) -> Iterator[Problem]:
    seen = set()
    for index, column in enumerate(columns):
        if column.name.lower() in seen:
            message = f'the column "{column.name}" is declared twice'
            yield Problem(code, ("columns", index), message, "keep one; letter case does not count")
        seen.add(column.name.lower())


class _TypeParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = _TOKEN.findall(text)[::-1]

    def type(self, depth: int) -> str:
        name = self._name()
        if depth > MAX_TYPE_DEPTH:
            raise self._too_deep()
        if name == "STRUCT":
            name = self._struct(depth + 1)
        elif name == "MAP":
            name = self._map(depth + 1)
        elif name == "DECIMAL":
            name = self._decimal()
        elif name == "VARCHAR" and self._take("("):
            self._number()  # DuckDB ignores the length
            self.expect(")")
        while self._take("["):
            name += "[]" if self._peek() == "]" else f"[{self._number(1, 100_000)}]"
            self.expect("]")
            if (depth := depth + 1) > MAX_TYPE_DEPTH:
                raise self._too_deep()
        return name

    def expect(self, token: str) -> None:
        if self._peek() != token:
            if self._text.count("(") > self._text.count(")"):
                raise self._invalid('close the bracket; inside { }, quote it: "DECIMAL(10,2)"')
            raise self._invalid(f'expected "{token}"' if token else f'remove "{self._peek()}"')
        self._take(token)

    def _name(self) -> str:
        words = []
        while self._peek().isidentifier():
            words.append(self._tokens.pop().upper())
        name = " ".join(words)
        if name not in _TYPES:
            examples = "use a DuckDB type, such as BIGINT, VARCHAR, DATE or DECIMAL(10,2)"
            raise self._invalid(did_you_mean(name, _TYPES) or examples)
        return _TYPES[name]

    def _struct(self, depth: int) -> str:
        self.expect("(")
        fields: dict[str, str] = {}
        while not fields or self._take(","):
            token = self._peek()
            field = f'"{token}"' if token.isidentifier() else token
            if len(field) < 3 or field[0] != '"' or field.lower() in fields:
                raise self._invalid("give each field a name of its own: STRUCT(a INTEGER, b DATE)")
            self._tokens.pop()
            fields[field.lower()] = f"{field} {self.type(depth)}"
        self.expect(")")
        return f"STRUCT({', '.join(fields.values())})"

    def _map(self, depth: int) -> str:
        self.expect("(")
        key = self.type(depth)
        self.expect(",")
        value = self.type(depth)
        self.expect(")")
        return f"MAP({key}, {value})"

    def _decimal(self) -> str:
        if not self._take("("):
            return "DECIMAL(18,3)"
        precision = self._number(1, 38)
        scale = self._number(0, precision) if self._take(",") else 0
        self.expect(")")
        return f"DECIMAL({precision},{scale})"

    def _number(self, low: int = 1, high: int = 2**31) -> int:
        if not re.fullmatch(r"[0-9]{1,10}", self._peek()) or not low <= int(self._peek()) <= high:
            raise self._invalid(f'write a number from {low} to {high} in place of "{self._peek()}"')
        return int(self._tokens.pop())

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self, token: str) -> bool:
        return self._tokens[-1:] == [token] and bool(self._tokens.pop())

    def _too_deep(self) -> Rejected:
        return self._invalid(f"nest types at most {MAX_TYPE_DEPTH} deep")

    def _invalid(self, remedy: str) -> Rejected:
        return Rejected(f'"{self._text[:80]}" is not a type', remedy, "SourceTypeError")
