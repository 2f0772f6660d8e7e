"""What a generator computes with, and how each value is written in SQL and in settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import TypeAlias

from smelt.diagnostics import Location
from smelt.project.tokens import string_literal

Value: TypeAlias = (
    "str | bool | Decimal | date | tuple[Value, ...] | dict[str, Value] | ModelDef | None"
)


@dataclass(frozen=True, slots=True)
class ModelDef:
    fields: Mapping[str, Value]
    sql: str
    sql_line: int
    location: Location


def kind_of(value: Value) -> str:
    kinds = {str: "text", bool: "a boolean", Decimal: "a number", tuple: "a list", dict: "a record"}
    return "null" if value is None else kinds.get(type(value), f"a {type(value).__name__}")


def as_sql(value: Value) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case Decimal():
            return f"({value})" if value.is_signed() else str(value)
        case date():
            return f"{'TIMESTAMP' if isinstance(value, datetime) else 'DATE'} '{value}'"
        case tuple():
            return f"[{', '.join(map(as_sql, value))}]"
        case dict():
            pairs = (f"{string_literal(key)}: {as_sql(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
    return string_literal(str(value))


def as_text(value: Value) -> object:
    """As YAML would hold it: every scalar is text."""
    match value:
        case tuple():
            return tuple(map(as_text, value))
        case dict():
            return {key: as_text(item) for key, item in value.items()}
        case bool():
            return str(value).lower()
    return None if value is None else str(value)


def size_of(value: Value) -> int:
    """Roughly its length when written out."""
    match value:
        case tuple():
            return 1 + sum(map(size_of, value))
        case dict():
            return size_of(tuple(value.values()))
        case ModelDef():
            return len(value.sql) + size_of(tuple(value.fields.values()))
    return 8 + (len(value) if isinstance(value, str) else 0)
