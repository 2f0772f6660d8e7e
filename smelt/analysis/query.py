"""A model's SQL as written: its tokens, its tree, and the `smelt.` addresses that it reads."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from smelt.analysis.bulk import refuse_bulk, room_to_recurse
from smelt.diagnostics import Location

DIALECT = DuckDB()
_BEFORE_A_TABLE = {"FROM", "JOIN", ",", "(", ":", "PIVOT", "UNPIVOT", "TABLE"}
# The words that can follow a table. Any other is its alias.
AFTER_A_TABLE = {
    *(",", ")", ";", "|>", "ANTI", "ASOF", "CROSS", "EXCEPT", "FETCH", "FULL", "GROUP", "HAVING"),
    *("INNER", "INTERSECT", "JOIN", "LEFT", "LIMIT", "NATURAL", "OFFSET", "ON", "ORDER", "PIVOT"),
    *("POSITIONAL", "QUALIFY", "RIGHT", "SELECT", "SEMI", "TABLESAMPLE", "UNION", "UNPIVOT"),
    *("USING", "WHERE", "WINDOW"),
}


class Reference(NamedTuple):
    """One `smelt.` address, and the characters of the text that spell it."""

    segments: tuple[str, ...]
    start: int
    end: int
    aliased: bool
    called: bool
    location: Location

    @property
    def address(self) -> str:
        return ".".join(self.segments)


class Extern(NamedTuple):
    """What the project declares of a function that only the warehouse has."""

    name: str
    type: str | None
    deterministic: bool


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def dismantle(tree: exp.Expr | None) -> None:
    """Parents and children refer to each other, which only the slow garbage collector can free."""
    for node in tree.walk() if tree else ():
        node.parent = None


class Query:
    def __init__(
        self,
        text: str,
        start: Location,
        places: Sequence[Location] = (),
        externs: frozenset[Extern] = frozenset(),
    ) -> None:
        """`places` says where each line was written, for a text with functions expanded in it."""
        self.text = text
        self.start = start
        self.externs = externs
        self._places = places
        self._lines: dict[int, Location] = {}
        self.tokens = _tokenize(text)
        refuse_bulk(self.tokens, self.at_line)
        if "|>" in text and any(token.token_type == TokenType.PIPE_GT for token in self.tokens):
            self._rewrite_pipes()
        last = next((t for t in reversed(self.tokens) if t.token_type != TokenType.SEMICOLON), None)
        if last is not None:
            self.text = self.text[: last.end + 1]

    @cached_property
    def tree(self) -> exp.Expr | None:
        """None where sqlglot cannot parse the text, which DuckDB may yet accept."""
        return self._parse()

    @room_to_recurse()
    def parsed(self) -> "Query":
        """A copy with a tree of its own, however deep. Only once DuckDB has accepted the query."""
        query = copy(self)
        query.tree = self._parse()
        return query

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        return tuple(self._find_references())

    def with_inputs(self, relation_for: Callable[[Reference], str]) -> str:
        """The text with other SQL in place of each address. An address's last part is its alias."""
        parts, done = [], 0
        for reference in self.references:
            alias = "" if reference.aliased else f" AS {quoted(reference.segments[-1])}"
            parts += [self.text[done : reference.start], relation_for(reference), alias]
            done = reference.end
        return "".join([*parts, self.text[done:]])

    def at_line(self, line: int) -> Location:
        if self._places:
            return self._places[min(line, len(self._places)) - 1]
        if line not in self._lines:
            self._lines[line] = Location(self.start.file, self.start.line + line - 1)
        return self._lines[line]

    @property
    def first_line(self) -> Location:
        return self.at_line(self.tokens[0].line if self.tokens else 1)

    def locate(self, node: exp.Expr) -> Location:
        """Only names and literals carry a position, so take the first of those."""
        part: exp.Expr | None = node
        while part is not None:
            if line := part.meta_get("line"):
                return self.at_line(line)
            part = next(part.iter_expressions(), None)
        lines = (part.meta_get("line") for part in node.dfs())
        if line := next(filter(None, lines), None):
            return self.at_line(line)
        return self.locate(node.parent) if node.parent else self.first_line

    def tokens_after(self, node: exp.Expr) -> list[Token]:
        """From the last name or literal within a node onwards."""
        offset = max((part.meta_get("start") or 0 for part in node.dfs()), default=0)
        return self.tokens[bisect_left(self.tokens, offset, key=lambda token: token.start) :]

    def _parse(self) -> exp.Expr | None:
        try:
            return next(iter(DIALECT.parser().parse(self.tokens, self.text)), None)
        except (SqlglotError, RecursionError):
            return None

    def _find_references(self) -> Iterator[Reference]:
        tokens = self.tokens
        for first in [i for i, token in enumerate(tokens) if token.text.lower() == "smelt"]:
            last = first
            while last + 2 < len(tokens) and tokens[last + 1].token_type == TokenType.DOT:
                last += 2
            before = self._word(first - 1) if first else ""
            following = self._word(last + 1) if last + 1 < len(tokens) else ";"
            if last > first and (before in _BEFORE_A_TABLE or following == "("):
                yield Reference(
                    segments=tuple(token.text for token in tokens[first + 2 : last + 1 : 2]),
                    start=tokens[first].start,
                    end=tokens[last].end + 1,
                    aliased=before == ":" or following not in AFTER_A_TABLE,
                    called=following == "(",
                    location=self.at_line(tokens[first].line),
                )

    def _word(self, index: int) -> str:
        """As written, so that a quoted name is never taken for a keyword."""
        token = self.tokens[index]
        return self.text[token.start : token.end + 1].upper().split()[0]

    def _rewrite_pipes(self) -> None:
        """DuckDB has no pipe syntax, so such a query stands as the SELECT that it means."""
        if self.tree is not None:
            self.text = self.tree.sql(DIALECT, comments=False)
            self.tokens = _tokenize(self.text)
            del self.tree


def _tokenize(text: str) -> list[Token]:
    try:
        return DIALECT.tokenize(text)
    except SqlglotError:
        return []  # Such as an unclosed quote. DuckDB will say where.
