"""Refuse a query that is too deep, or that DuckDB would take minutes to expand, before it tries.

DuckDB copies an alias into each use of it, and the subject of a CASE or BETWEEN into each
comparison, so a few lines can stand for billions of terms.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlglot.tokenizer_core import Token, TokenType

from smelt.diagnostics import Diagnostic, Location, SmeltError

MOST_NESTING = 200
MOST_COPIED_TOKENS = 100_000
# DuckDB refuses a query deeper than 1,000 levels, and lowering takes a few frames for each.
_MOST_FRAMES = 30_000

_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END}
_NAMING = (TokenType.ALIAS, TokenType.DOT)
_CLAUSES = {TokenType.SELECT, TokenType.FROM}
_COUNTED = _OPENERS | _CLOSERS | _CLAUSES
_COUNTED |= {TokenType.ALIAS, TokenType.BETWEEN, TokenType.WHEN, TokenType.COMMA}


@dataclass(slots=True)
class _Bracket:
    """Positions count tokens as if every copy were written out."""

    start: int
    item_start: int
    subject: int | None = None
    selecting: bool = False


def refuse_bulk(tokens: Sequence[Token], at_line: Callable[[int], Location]) -> None:
    brackets = [_Bracket(0, 0)]
    aliases: dict[str, int] = {}
    copied = last_closed = 0
    for index, token in enumerate(tokens):
        kind = token.token_type
        if kind not in _COUNTED and not (aliases and token.text.lower() in aliases):
            continue
        position, bracket = index + copied, brackets[-1]
        if kind is TokenType.VAR and tokens[index - 1].token_type not in _NAMING:
            copied += aliases[token.text.lower()]
        elif kind in _OPENERS:
            brackets.append(_Bracket(position, position))
        elif kind in _CLOSERS and len(brackets) > 1:
            last_closed = position - brackets.pop().start
        elif kind is TokenType.ALIAS and bracket.selecting and index + 1 < len(tokens):
            aliases[tokens[index + 1].text.lower()] = position - bracket.item_start
        elif kind is TokenType.BETWEEN:
            copied, last_closed = copied + last_closed, 0
        elif kind is TokenType.WHEN and bracket.subject is None:
            bracket.subject = position - bracket.start - 1
        elif kind is TokenType.WHEN:
            copied += bracket.subject or 0
        elif kind is TokenType.COMMA:
            bracket.item_start = position
        elif kind in _CLAUSES:
            bracket.item_start, bracket.selecting = position, kind is TokenType.SELECT
            aliases.clear()
        if len(brackets) > MOST_NESTING + 1:
            raise _refusal(f"nests more than {MOST_NESTING} levels deep", at_line(token.line))
        if copied > MOST_COPIED_TOKENS:
            problem = f"repeats over {MOST_COPIED_TOKENS:,} words through aliases, CASE or BETWEEN"
            raise _refusal(problem, at_line(token.line))


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Only for a query that DuckDB has accepted. Any other could exhaust the C stack."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _MOST_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


def _refusal(problem: str, at: Location) -> SmeltError:
    remedy = "move the inner parts into CTEs or models"
    return SmeltError(Diagnostic("InputTooDeep", f"the query {problem}", at, remedy))
