"""A query as a tree. It says what a query means, and leaves the spelling to `printing`.

Types are coarse: int, text, bool, float, date, time (a timestamp, with a zone or not), and other.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple


class Field(NamedTuple):
    name: str
    type: str
    id_of: str = ""
    """The source whose one-column key this is a plain copy of."""
    clocked: bool = False
    """It follows a source's clock."""


@dataclass(frozen=True)
class Named:
    """A source or a model."""

    address: str
    fields: tuple[Field, ...]
    key: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Ref:
    table: int
    field: Field

    @property
    def type(self):
        return self.field.type


@dataclass(frozen=True)
class Term:
    """Templates that all mean the same, over arguments that are values or queries."""

    type: str
    spellings: tuple[str, ...]
    args: tuple = ()
    clocked: bool = False
    compiled: str = ""
    """What smelt runs in its place, where that is not what DuckDB would make of it."""


@dataclass(frozen=True)
class Table:
    number: int
    rows: "Named | Select | SetOperation | Generated"
    lateral: bool = False

    @property
    def refs(self):
        return [Ref(self.number, field) for field in self.rows.fields]


@dataclass(frozen=True)
class Generated:
    """VALUES, a series or UNNEST."""

    call: Term
    fields: tuple[Field, ...]
    key: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Join:
    kind: str
    table: Table
    on: tuple[Term, ...] = ()
    using: tuple[str, ...] = ()
    """The columns that `on` equates, if that is all it does and their names agree."""

    @property
    def shows_table(self):
        return self.kind not in ("SEMI", "ANTI")


class Item(NamedTuple):
    name: str
    value: Ref | Term

    @property
    def field(self):
        if isinstance(self.value, Ref):
            return self.value.field._replace(name=self.name)
        return Field(self.name, self.value.type, clocked=self.value.clocked)


class Dedupe(NamedTuple):
    """Keep the first row of each partition."""

    partition: tuple
    order: tuple


@dataclass(frozen=True)
class Select:
    first: Table
    joins: tuple[Join, ...] = ()
    where: tuple[Term, ...] = ()
    items: tuple[Item, ...] = ()
    groups: tuple = ()
    grouping: str = ""
    """A template over the groups, such as `ROLLUP ({all})`. Empty for a plain GROUP BY."""
    having: Term | None = None
    qualify: Term | None = None
    dedupe: Dedupe | None = None
    distinct: bool = False
    order: tuple = ()
    limit: int | None = None
    key: tuple[str, ...] | None = None
    """Unique by construction, so that a join to it can be made a lookup."""

    @property
    def fields(self):
        return tuple(item.field for item in self.items)

    def with_join(self, index, *joins):
        """With these joins in place of one."""
        return replace(self, joins=(*self.joins[:index], *joins, *self.joins[index + 1 :]))


@dataclass(frozen=True)
class SetOperation:
    operator: str
    left: "Select | SetOperation"
    right: "Select | SetOperation"
    key = None

    @property
    def fields(self):
        # A group's row can show an id without standing for that one row.
        rows = not any(getattr(arm, "groups", ()) for arm in (self.left, self.right))
        return tuple(
            ours._replace(id_of=ours.id_of if rows and ours.id_of == theirs.id_of else "")
            for ours, theirs in zip(self.left.fields, self.right.fields, strict=True)
        )


def term(type_, spellings, *args, **details):
    """`spellings` are separated by ` | `."""
    return Term(type_, tuple(spellings.split(" | ")), args, **details)


def is_clocked(value):
    return value.field.clocked if isinstance(value, Ref) else value.clocked
