"""SQL put together from several files, in which every part remembers where it was written."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

from smelt.diagnostics import Location
from smelt.project.tokens import Tokens

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class _Piece(NamedTuple):
    """At most one line."""

    text: str
    location: Location | None


class Spliced:
    def __init__(self, *parts: "Spliced | str | _Piece") -> None:
        """A plain string belongs to whichever line it lands on."""
        self._pieces: list[_Piece] = []
        for part in parts:
            if isinstance(part, Spliced):
                self._pieces += part._pieces
            elif isinstance(part, str):
                self._pieces += (_Piece(line, None) for line in _LINE.findall(part))
            else:
                self._pieces.append(part)
        self.text = "".join(piece.text for piece in self._pieces)

    @staticmethod
    def written(text: str, start: Location) -> "Spliced":
        lines = enumerate(_LINE.findall(text), start.line)
        return Spliced(*(_Piece(line, start._replace(line=number)) for number, line in lines))

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.text, self._locate)

    def __getitem__(self, offsets: slice) -> "Spliced":
        start, stop, _ = offsets.indices(len(self.text))
        pieces = []
        for index in range(self._index(start), self._index(stop - 1) + 1) if start < stop else ():
            (text, location), begins = self._pieces[index], self._starts[index]
            pieces.append(_Piece(text[max(start - begins, 0) : stop - begins], location))
        return Spliced(*pieces)

    def part(self, span: range) -> "Spliced":
        """Of its tokens."""
        return self[self.tokens.offsets(span)]

    def replacing(self, changes: Iterable[tuple[slice, "Spliced | str"]]) -> "Spliced":
        """The slices are in order, and do not overlap."""
        parts: list[Spliced | str] = []
        done = 0
        for offsets, replacement in changes:
            parts += [self[done : offsets.start], replacement]
            done = offsets.stop
        return Spliced(*parts, self[done:]) if parts else self

    def laid_out(self, start: Location) -> tuple[str, list[Location]]:
        """The text, broken so that each line comes from one place, and the place of each line."""
        parts, places, placed = [], [start], False
        for text, location in self._pieces:
            if location and text.strip():
                if placed and location != places[-1]:
                    parts.append("\n")
                    places.append(location)
                places[-1], placed = location, True
            parts.append(text)
            if text.endswith("\n"):
                places.append(places[-1])
                placed = False
        return "".join(parts), places

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(piece.text) for piece in self._pieces)][:-1]

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _locate(self, offset: int) -> Location:
        index = self._index(offset)
        nearest = chain(range(index, -1, -1), range(index, len(self._pieces)))
        return next(filter(None, (self._pieces[other].location for other in nearest)))


def parenthesised(sql: Spliced) -> Spliced:
    """Unless no operator beside it could take it apart. `SUM(x)` stays bare, so OVER can follow."""
    tokens = sql.tokens
    outermost = list(tokens.outermost(tokens.all))
    words = [tokens[index].word for index in outermost]
    is_group = words == ["("] or (words[1:] == ["("] and tokens[0].is_name and words[0] != "not")
    is_whole = (is_atom(sql) or is_group) and words[0] not in ("select", "from", "values", "exists")
    return sql if is_whole else Spliced("(", sql, ")")


def is_atom(sql: Spliced) -> bool:
    """One literal, or a name with or without dots."""
    tokens = list(sql.tokens)
    is_name = all(t.is_name for t in tokens[::2]) and all(t.word == "." for t in tokens[1::2])
    return len(tokens) == 1 or (is_name and len(tokens) % 2 == 1)
