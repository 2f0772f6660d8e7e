"""Which column a name means, by DuckDB's order of precedence."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from sqlglot import exp

from smelt.dialects.values import Relation, Value


@dataclass
class Scope:
    """One SELECT's names, all in lower case."""

    outer: "Scope | None" = None
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    tables: dict[str, dict[str, Value]] = field(default_factory=dict)
    star: list[tuple[str, str, Value]] = field(default_factory=list)
    """What `*` gives, as table, name and value. A column of USING is there once."""
    labels: set[str] = field(default_factory=set)
    """The table aliases as printed."""
    aliases: dict[str, exp.Expr] = field(default_factory=dict)
    windows: dict[str, exp.Window] = field(default_factory=dict)
    grouped: set[str] | None = None
    """The grouping keys, wherever no other column can be read, so that an alias wins."""
    reads: int = 0

    def column(self, table: str, name: str) -> Value | None:
        if table:
            found = self.tables.get(table, {}).get(name)
        else:
            found = next((value for _, one, value in self.star if one == name), None)
        self.reads += bool(found)
        return found

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def label(self, alias: str) -> str:
        """Every column is printed with its table, so no alias may hide an outer one."""
        taken = {label for scope in self.outward() for label in scope.labels}
        label = unused(alias, taken)
        self.labels.add(label)
        return label


def unused(name: str, taken: Mapping[str, object] | set[str]) -> str:
    if name not in taken:
        return name
    return next(other for n in count(1) if (other := f"{name}_{n}") not in taken)
