"""Which columns a place in a query can name.

A query being typed rarely parses, so this reads only words and brackets. It proves nothing: the
types and facts of what it finds come from the analysis.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from smelt.analysis.query import AFTER_A_TABLE
from smelt.project.tokens import Token

_MAX_DEPTH = 100
_SET_OPERATIONS = {"union", "except", "intersect"}
_CLAUSES = {"select", "from", "where", "group", "having", "qualify", "window", "order", "limit"}
_IS_DISTINCT = (["is", "distinct"], ["not", "distinct"])  # Its FROM starts no clause.
_NOT_A_NAME = {word.lower() for word in AFTER_A_TABLE} | _CLAUSES | {"as", "end", "null"}


class Cte(NamedTuple):
    name: str
    end: int
    """The offset after its closing bracket."""


class Column(NamedTuple):
    name: str
    entity: str = ""
    """Whose column it is, or is a plain copy of. Empty if the query computes it."""
    original: str = ""
    """Its name there, or in `cte`."""
    named_at: Token | None = None
    """Where the query gives it its name."""
    cte: Cte | None = None
    """Where the query computes it."""


class Relation(NamedTuple):
    alias: str
    columns: Sequence[Column]
    named_at: Token | None = None


class Scope(NamedTuple):
    relations: Sequence[Relation]
    """Innermost first."""
    outputs: Sequence[Column]
    is_final: bool
    """Its outputs are those of the whole query."""


@dataclass
class _Brackets:
    start: int
    end: int = sys.maxsize
    parts: list["Token | _Brackets"] = field(default_factory=list)
    word = "("


_Parts = Sequence[Token | _Brackets]
_Ctes = Mapping[str, Relation]
ColumnsOf = Callable[[str], Sequence[Column]]


def scope_at(tokens: Iterable[Token], offset: int, columns_of: ColumnsOf) -> Scope:
    """`columns_of` gives the columns at an address."""
    reader = _Reader(offset, columns_of)
    reader.query(_nested(tokens), {}, (), is_final=True)
    return reader.found


class _Reader:
    def __init__(self, offset: int, columns_of: ColumnsOf) -> None:
        self.found = Scope((), (), is_final=False)
        self._offset = offset
        self._columns_of = columns_of

    def query(
        self, query: _Brackets, ctes: _Ctes, outer: Sequence[Relation], *, is_final: bool = False
    ) -> Sequence[Column]:
        """Its columns. On the way, `found` becomes the innermost scope around the offset."""
        before = self.found
        ctes, body = self._with(query.parts, ctes, outer)
        outputs: list[Sequence[Column]] = []
        branches = list(_split(body, _SET_OPERATIONS))
        for branch, following in zip(branches, [*branches[1:], ()], strict=True):
            relations = self._from(_clause(branch, "from"), ctes, outer)
            outputs.append(_outputs(_clause(branch, "select"), relations))
            visible = [*relations, *outer]
            for part in branch:
                if self.found is before:
                    self._look_inside(part, ctes, visible)
            end = following[0].start - 1 if following else query.end
            if self.found is before and query.start < self._offset <= end:
                self.found = Scope(visible, outputs[-1], is_final)
        return outputs[0]

    def _look_inside(self, part: Token | _Brackets, ctes: _Ctes, outer: Sequence[Relation]) -> None:
        if isinstance(part, _Brackets) and part.start < self._offset <= part.end:
            if _is_query(part):
                self.query(part, ctes, outer)
            else:
                for inner in part.parts:
                    self._look_inside(inner, ctes, outer)

    def _with(self, parts: _Parts, ctes: _Ctes, outer: Sequence[Relation]) -> tuple[_Ctes, _Parts]:
        if not parts or parts[0].word != "with":
            return ctes, parts
        ctes = dict(ctes)
        written = list(takewhile(lambda part: part.word not in ("select", "from"), parts))
        for item in _split(written, {"with", "recursive", ","}):
            if len(item) > 1 and (name := _name(item[0])) and isinstance(item[-1], _Brackets):
                columns = _renamed(self.query(item[-1], ctes, outer), item[1:-1])
                cte = Cte(name.value, item[-1].end + 1)
                columns = [
                    c if c.entity or c.cte else c._replace(original=c.name, cte=cte)
                    for c in columns
                ]
                ctes[name.value.lower()] = Relation(name.value, columns, name)
        return ctes, parts[len(written) :]

    def _from(self, parts: _Parts, ctes: _Ctes, outer: Sequence[Relation]) -> list[Relation]:
        relations: list[Relation] = []
        for item in filter(None, _split(parts, {",", "join", "lateral"})):
            path = _dotted(item)
            rest = item[max(1, 2 * len(path) - 1) :]
            relation = Relation(path[-1] if path else "", ())
            if isinstance(item[0], _Brackets):
                relation = Relation("", self.query(item[0], ctes, [*relations, *outer]))
            elif rest and isinstance(rest[0], _Brackets):
                rest = rest[1:]  # a table function
            elif path[1:] and path[0].lower() == "smelt":
                relation = Relation(path[-1], self._columns_of(".".join(path[1:])))
            else:
                relation = ctes.get(relation.alias.lower(), relation)
            rest = rest[1:] if rest and rest[0].word == "as" else rest
            if rest and (alias := _name(rest[0])):
                columns = _renamed(relation.columns, rest[1:])
                relation = Relation(alias.value, columns, relation.named_at or alias)
            relations.append(relation)
        return relations


def columns_under(qualifier: str, relations: Sequence[Relation]) -> list[Column]:
    """Of the relation with this alias, or of all if there is no qualifier."""
    if qualifier:
        relations = [one for one in relations if one.alias.lower() == qualifier.lower()][:1]
    return [column for relation in relations for column in relation.columns]


def column_named(name: str, columns: Iterable[Column]) -> Column | None:
    return next((column for column in columns if column.name.lower() == name.lower()), None)


def _outputs(select: _Parts, relations: Sequence[Relation]) -> list[Column]:
    if select and select[0].word == "distinct":
        select = select[3:] if select[1:] and select[1].word == "on" else select[1:]
    items = (column for item in _split(select, {","}) for column in _item(item, relations))
    outputs: dict[str, Column] = {}
    for column in items if select else columns_under("", relations):
        outputs.setdefault(column.name.lower(), column)
    return list(outputs.values())


def _item(item: _Parts, relations: Sequence[Relation]) -> Iterator[Column]:
    path, words = _dotted(item), [part.word for part in item]
    if words[2 * len(path) :][:1] == ["*"] and (not path or words[1] == "."):
        excluded = item[words.index("exclude") + 1 :][:1] if "exclude" in words else ()
        gone = {name.value.lower() for name in _names(excluded)}
        columns = columns_under("".join(path[-1:]), relations)
        yield from (column for column in columns if column.name.lower() not in gone)
    elif item and (name := _name(item[0] if words[1:2] == [":"] else item[-1])):
        rest = words[2 * len(path) - 1 :]
        is_copy = path and (not rest or rest[:-1] in ([], ["as"]))
        read = is_copy and column_named(path[-1], columns_under("".join(path[-2:-1]), relations))
        if read and not rest:
            yield read
        else:
            yield (read or Column(""))._replace(name=name.value, named_at=name)


def _renamed(columns: Sequence[Column], parts: _Parts) -> Sequence[Column]:
    """Under the names in `alias (a, b)`, if the parts start with such a list."""
    names = _names(parts[:1]) if parts and isinstance(parts[0], _Brackets) else []
    padded = [*columns, *[Column("")] * len(names)]
    renamed = (c._replace(name=n.value, named_at=n) for c, n in zip(padded, names, strict=False))
    return [*renamed, *columns[len(names) :]]


def _nested(tokens: Iterable[Token]) -> _Brackets:
    """A bracket that is never closed runs to the end."""
    opened = [_Brackets(-1)]
    for token in tokens:
        if token.word in ("(", "[", "{"):
            if len(opened) > _MAX_DEPTH:
                break
            opened[-1].parts.append(inner := _Brackets(token.start))
            opened.append(inner)
        elif token.word not in (")", "]", "}"):
            opened[-1].parts.append(token)
        elif len(opened) > 1:
            opened.pop().end = token.start
    return opened[0]


def _is_query(brackets: _Brackets) -> bool:
    return bool(brackets.parts) and brackets.parts[0].word in ("select", "with", "from")


def _clause(parts: _Parts, keyword: str) -> _Parts:
    words = [part.word for part in parts]
    starts = [
        index
        for index, word in enumerate(words)
        if word in _CLAUSES and words[max(0, index - 2) : index] not in _IS_DISTINCT
    ]
    for start, end in zip(starts, [*starts[1:], len(parts)], strict=False):
        if words[start] == keyword:
            return parts[start + 1 : end]
    return ()


def _split(parts: _Parts, separators: set[str]) -> Iterator[_Parts]:
    cuts = [index for index, part in enumerate(parts) if part.word in separators]
    for start, end in zip([-1, *cuts], [*cuts, len(parts)], strict=True):
        yield parts[start + 1 : end]


def _dotted(parts: _Parts) -> list[str]:
    """The names in the `a.b.c` that the parts start with."""
    path = []
    for index in range(0, len(parts), 2):
        part = parts[index]
        if isinstance(part, _Brackets) or not part.is_name:
            break
        path.append(part.value)
        if [following.word for following in parts[index + 1 : index + 2]] != ["."]:
            break
    return path


def _name(part: Token | _Brackets) -> Token | None:
    if isinstance(part, Token) and part.is_name and part.word not in _NOT_A_NAME:
        return part
    return None


def _names(parts: _Parts) -> list[Token]:
    inner = (p for part in parts for p in (part.parts if isinstance(part, _Brackets) else [part]))
    return [name for part in inner if (name := _name(part))]
