"""Words and brackets: enough to read smelt's own syntax around SQL, without parsing the SQL."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, Self

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.sql_files import INERT, comment_end

_TOKEN = re.compile(
    rf"""(?P<word>(?![eE]')[^\W\d][\w$]*+)
       | (?P<number>(?:\d[\d_]*+(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?)
       | (?P<inert>[eE]?(?:{INERT}))
       | => | -> | \|> | \|\| | :: | := | [<>!=]= | <> | \S""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_QUERY_STARTS = ("select", "with", "from", "values", "pivot", "unpivot")

TokenKind = Literal["word", "quoted", "string", "number", "mark", "end"]


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int
    word: str
    """The text, with a bare word in lower case. A quoted name never equals a keyword."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def value(self) -> str:
        """A name or a string, without its quotes."""
        quote = self.text[:1]
        return self.text[1:-1].replace(quote * 2, quote) if quote in ("'", '"') else self.text


class Tokens:
    """Any index out of range gives the end of the text."""

    def __init__(self, text: str, locate: Callable[[int], Location]) -> None:
        self.text = text
        self._locate = locate
        self._tokens = list(_scan(text))
        self._end = Token("end", "", len(text.rstrip()), "")
        self._closers: dict[int, int] = {}
        opened: list[int] = []
        for index, token in enumerate(self._tokens):
            if token.word in _CLOSERS:
                opened.append(index)
            elif opened and token.word == _CLOSERS[self._tokens[opened[-1]].word]:
                self._closers[opened.pop()] = index

    @classmethod
    def starting(cls, start: Location, text: str) -> Self:
        breaks = [found.start() for found in re.finditer("\n", text)]
        return cls(text, lambda at: start._replace(line=start.line + bisect_left(breaks, at)))

    def __getitem__(self, index: int) -> Token:
        return self._tokens[index] if 0 <= index < len(self._tokens) else self._end

    def __iter__(self) -> Iterator[Token]:
        return iter(self._tokens)

    @property
    def all(self) -> range:
        return range(len(self._tokens))

    def inside(self, opener: int) -> range:
        """What a bracket holds."""
        if opener not in self._closers:
            message = f"this {self[opener].text} is never closed"
            raise self.error(opener, "SqlSyntaxError", message, "balance the brackets and quotes")
        return range(opener + 1, self._closers[opener])

    def outermost(self, span: range) -> Iterator[int]:
        """The tokens that no bracket within the span holds. An opener stands for its group."""
        index = span.start
        while index < span.stop:
            yield index
            index = self._closers.get(index, index) + 1

    def items(self, span: range) -> list[range]:
        """The parts between commas. A comma at the end adds none."""
        commas = [index for index in self.outermost(span) if self[index].word == ","]
        starts = [span.start, *(comma + 1 for comma in commas)]
        parts = list(map(range, starts, [*commas, span.stop]))
        return parts if parts[-1] else parts[:-1]

    def unwrapped(self, span: range) -> range:
        """Without the parentheses around the whole of it."""
        while self[span.start].word == "(" and self._closers.get(span.start) == span.stop - 1:
            span = span[1:-1]
        return span

    def is_query(self, span: range) -> bool:
        return next((self[i].word for i in span if self[i].word != "("), "") in _QUERY_STARTS

    def offsets(self, span: range) -> slice:
        start = self[span.start].start
        return slice(start, self[span[-1]].end if span else start)

    def spelling(self, span: range) -> str:
        return self.text[self.offsets(span)]

    def at(self, index: int) -> Location:
        return self._locate(self[index].start)

    def error(self, index: int, code: str, message: str, remedy: str) -> SmeltError:
        return SmeltError(Diagnostic(code, message, self.at(index), remedy))


class Cursor:
    """Reads tokens in order. `form` shows how the whole is written, as the remedy of any error."""

    def __init__(self, tokens: Tokens, code: str, form: str) -> None:
        self.tokens = tokens
        self.index = 0
        self._code, self._form = code, form

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    @property
    def at(self) -> Location:
        return self.tokens.at(self.index)

    def advance(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def take(self, *words: str) -> bool:
        found = all(self.tokens[self.index + n].word == word for n, word in enumerate(words))
        self.index += len(words) if found else 0
        return found

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise self.unexpected(word.upper() or "the end")

    def name(self) -> str:
        if not self.next.is_name:
            raise self.unexpected("a name")
        return self.advance().value

    def dotted_name(self) -> str:
        parts = [self.name()]
        while self.take("."):
            parts.append(self.name())
        return ".".join(parts)

    def bracketed(self, opener: str = "(") -> range:
        self.expect(opener)
        span = self.tokens.inside(self.index - 1)
        self.index = span.stop + 1
        return span

    def each_until(self, closer: str) -> Iterator[None]:
        """Pause at each item of a list with commas, for the caller to read it."""
        while not self.take(closer):
            yield
            if self.next.word != closer and not self.take(","):
                raise self.unexpected(f"a comma or {closer}")

    def finish(self) -> None:
        self.take(";")
        self.expect("")

    def unexpected(self, wanted: str) -> SmeltError:
        return self.error(f"expected {wanted}, and found {self.next.text[:40] or 'the end'}")

    def error(self, message: str) -> SmeltError:
        return self.tokens.error(self.index, self._code, message, f"write {self._form}")


def string_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _scan(text: str) -> Iterator[Token]:
    position = 0
    while match := _TOKEN.search(text, position):
        found, start, position = match[0], match.start(), match.end()
        if match.lastgroup == "word":
            yield Token("word", found, start, found.lower())
        elif match.lastgroup != "inert":
            yield Token("number" if match.lastgroup else "mark", found, start, found)
        elif match["comment"]:
            position = comment_end(text, position)
        elif found[0] != "-":
            yield Token("quoted" if found[0] == '"' else "string", found, start, found)
