"""The values to try in each source column, as text for DuckDB to cast.

Columns of one type share a few plain values, so that joins match and groups collide. A literal in
the SQL goes to the columns that it is compared with, and to those that they are joined to.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from sqlglot import exp

from smelt.analysis.functions import family_of_type
from smelt.project.columns import Column
from smelt.project.seed_types import fits
from smelt.project.seeds import Seed

_PLAIN = {
    "boolean": ("true", "false"),
    "integer": ("1", "2", "3", "4"),
    "decimal": ("10", "20", "5", "0.5"),
    "float": ("10", "20", "5", "0.5"),
    "date": ("2026-01-05", "2026-01-06", "2026-01-07", "2026-02-02"),
    "timestamp": tuple(f"2026-01-{at}:00:00" for at in ("05 09", "06 09", "05 15", "12 00")),
    "interval": ("1 day", "2 days"),
    "text": ("a", "b", "a", "A", "1", "01", "a,b", "a b"),
    "JSON": ("[1, 2]", "{}", '{"a": [1, 2]}'),
    "TIME": ("09:00:00", "15:00:00"),
    "UUID": tuple(f"00000000-0000-0000-0000-00000000000{digit}" for digit in "123"),
    "BLOB": ("a", "b"),
    "MAP": ("{}",),
}
_MOST_LITERALS = 12


class Domain(NamedTuple):
    plain: tuple[str, ...]
    literal: tuple[str, ...]


class Hints:
    """Columns go by name alone. A wrong guess only wastes a try."""

    def __init__(self, trees: Iterable[exp.Expr], seeds: Iterable[Seed]) -> None:
        self.equated: dict[str, set[str]] = defaultdict(set)
        """The names that each one is compared with, or selected as."""
        self._literals: dict[str, dict[str, None]] = defaultdict(dict)
        for tree in trees:
            for node in tree.find_all(exp.Predicate, exp.Alias):
                self._read(node)
        for seed in seeds:
            for row, _ in zip(seed.rows(), range(3), strict=False):
                for column, cell in zip(seed.columns, row, strict=True):
                    self._literals[column.name.lower()].update(dict.fromkeys(filter(None, [cell])))

    def domain(self, column: Column) -> Domain:
        name = column.name.lower()
        related = [name, *sorted(self.equated[name])]
        related += [far for near in related[1:] for far in sorted(self.equated[near])]
        written = dict.fromkeys(text for other in related for text in self._literals[other])
        literal = (value for text in written for value in _around(text, column.type))
        fitting = list(dict.fromkeys(filter(fits(column.type), literal)))
        plain = tuple(filter(fits(column.type), _plain(column.type)))
        return Domain(plain, tuple(fitting[:_MOST_LITERALS]))

    def _read(self, node: exp.Expr) -> None:
        parts = list(node.walk(prune=lambda part: isinstance(part, exp.Query)))
        names = {part.name.lower() for part in parts if isinstance(part, exp.Column)}
        if isinstance(node, exp.Alias):
            names = names | {node.alias.lower()} if len(names) == 1 else set()
            literals = []
        else:
            literals = [_text(part) for part in parts if isinstance(part, exp.Literal)]
        for name in names:
            self.equated[name] |= names - {name}
            self._literals[name].update(dict.fromkeys(literals))


def _text(literal: exp.Literal) -> str:
    if isinstance(literal.parent, exp.Like | exp.ILike):
        return literal.name.replace("%", "")
    return f"-{literal.name}" if isinstance(literal.parent, exp.Neg) else literal.name


def _plain(type_: str) -> tuple[str, ...]:
    if type_.endswith("[]"):
        items = _plain(type_[:-2])[:2]
        return f"[{', '.join(items)}]", f"[{', '.join(items[:1])}]", "[]"
    if type_.startswith("STRUCT") and type_.endswith(")"):
        fields = exp.DataType.build(type_, dialect="duckdb", udt=True).expressions
        values = {field.name: _plain(field.args["kind"].sql("duckdb")) for field in fields}
        return tuple(
            "{"
            + ", ".join(f"'{name}': {[*some, 'NULL', 'NULL'][n]}" for name, some in values.items())
            + "}"
            for n in range(2)
        )
    family = "timestamp" if type_.startswith("TIMESTAMP") else family_of_type(type_)
    return _PLAIN.get(family or "") or _PLAIN.get(type_.partition("(")[0], ())


def _around(text: str, type_: str) -> Iterator[str]:
    """A literal, and the values nearest to it."""
    family = family_of_type(type_)
    if family == "text" and len(text) <= 80 and text.isprintable():
        yield from (text, text.swapcase())
    elif family in ("integer", "decimal", "float") and len(text) <= 20:
        with suppress(InvalidOperation):
            if (number := Decimal(text)).is_finite() and abs(number.adjusted()) < 20:
                number = Decimal(int(number)) if family == "integer" else number
                yield from (f"{(number + step).normalize():f}" for step in (0, 1, -1))
    elif family in ("date", "timestamp"):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            for step in (0, 1, -1):
                near = moment + timedelta(step)
                yield str(near.date() if family == "date" else near)
