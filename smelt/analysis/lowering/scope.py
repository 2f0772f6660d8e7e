"""What the names in a query refer to.

DuckDB has already accepted the query, so the first match is the right one, and a name with no
match is something that smelt does not model.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from sqlglot import exp

from smelt.analysis.facts import Facts
from smelt.analysis.query import Query
from smelt.analysis.relations import Lowered, Output
from smelt.analysis.scalars import Column, Scalar


class Unsupported(Exception):
    """Valid SQL that lowering cannot follow. The message names the construct."""


@dataclass
class Scope:
    """The columns that a FROM clause provides, within those of the enclosing queries."""

    parent: "Scope | None" = None
    tables: list[tuple[str, tuple[Output, ...]]] = field(default_factory=list)
    star: list[Output] = field(default_factory=list)
    """What `*` stands for, which is also what a bare name can mean."""
    aliases: dict[str, Callable[[], Scalar]] = field(default_factory=dict)
    _bare: dict[str, Column] | None = None

    def local(self, name: str) -> Column | None:
        if self._bare is None:
            self._bare = {output.name.lower(): output.column for output in reversed(self.star)}
        return self._bare.get(name)

    def bare(self, name: str) -> Scalar | None:
        if column := self.local(name):
            return column
        if name in self.aliases:
            return self.aliases[name]()
        return self.parent.bare(name) if self.parent else None

    def table(self, alias: str) -> tuple[Output, ...] | None:
        found = next((outputs for name, outputs in self.tables if name == alias), None)
        return self.parent.table(alias) if found is None and self.parent else found

    def qualified(self, alias: str, name: str) -> Column | None:
        for table, outputs in self.tables:
            if table == alias:
                for output in outputs:
                    if output.name.lower() == name:
                        return output.column
        return self.parent.qualified(alias, name) if self.parent else None


def distinct_names(names: list[str]) -> list[str]:
    """A table or subquery cannot repeat a name, so DuckDB calls the second `a` `a_1`."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, suffix = name, 0
        while candidate.lower() in taken:
            suffix += 1
            candidate = f"{name}_{suffix}"
        taken[candidate.lower()] = candidate
    return list(taken.values())


Ctes: TypeAlias = Mapping[str, Callable[[], Lowered]]
"""Each use of a CTE lowers it afresh, since two uses are two sets of rows."""


@dataclass
class Context:
    """What stays the same throughout one model."""

    query: Query
    inputs: Mapping[str, tuple[str, Facts]]
    """By address in lower case: the input's name and its facts."""
    lower_query: Callable[["Context", exp.Expr, Ctes, Scope | None], Lowered]
    tables_left: int = 2_000
    """CTEs that each read the previous one twice would otherwise never finish."""
