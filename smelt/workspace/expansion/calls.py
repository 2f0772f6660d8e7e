"""Where a query calls a function, with which arguments, and what kind of place the call is in."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from smelt.analysis.query import AFTER_A_TABLE
from smelt.diagnostics import did_you_mean
from smelt.project.functions import Function
from smelt.project.tokens import Tokens

Place = Literal["table", "item", "sort key", "operand"]
"""In FROM; a whole, unaliased select item; where a bare integer is a position; anywhere else."""

_CLAUSES = {"select", "from", "where", "by", "having", "qualify", "window", "limit", "|>"}
_BEFORE_A_RELATION = {"", "as", "materialized", "from", "("}


class Written(NamedTuple):
    """An argument, by the indexes of its tokens."""

    name: str | None
    span: range
    passed: bool = False
    """After PASSING."""


class Call(NamedTuple):
    address: str
    is_extern: bool
    span: range
    arguments: list[Written]
    spread: bool
    place: Place
    aliased: bool
    sees_columns: bool
    """Whether a column of the calling query could be named in an argument."""
    is_lateral: bool


@dataclass
class _Level:
    """What is known within one pair of brackets."""

    clause: str = ""
    sees_columns: bool = False


def find_calls(tokens: Tokens, externs: Container[str] = ()) -> Iterator[Call]:
    """The outermost calls, in order."""
    levels, index = [_Level()], 0
    while token := tokens[index].word:
        before, level = tokens[index - 1].word, levels[-1]
        if before != "." and (call := _call_at(tokens, index, level, externs)):
            yield call
            index = call.span.stop
            continue
        if token in ("(", "[", "{"):
            holds_relation = before in _BEFORE_A_RELATION and level.clause in ("", "from")
            levels.append(_Level(sees_columns=level.sees_columns or not holds_relation))
        elif token in (")", "]", "}") and levels[1:]:
            levels.pop()
        elif token in _CLAUSES and before != "." and not _is_operator(token, before, level):
            level.clause = token
        index += 1


def match_arguments(call: Call, function: Function, tokens: Tokens) -> dict[str, Written]:
    """By the lower-case name of its parameter. Those left out have defaults."""
    names = [parameter.name.lower() for parameter in function.parameters]
    listed = ", ".join(parameter.name for parameter in function.parameters)
    declared = f"it is declared as {function.bare_name}({listed}) at {function.location}"
    matched: dict[str, Written] = {}
    for position, argument in enumerate(call.arguments):
        name = argument.name.lower() if argument.name else "".join(names[position : position + 1])
        problem, remedy = "", declared
        if not argument.span and not argument.passed:
            problem = "is given an empty argument"
        elif not argument.name and any(earlier.name for earlier in call.arguments[:position]):
            problem = "is given an unnamed argument after a named one"
        elif not name:
            problem = f"takes {len(names)} argument(s), and is given {len(call.arguments)}"
        elif name not in names:
            problem, remedy = f'has no parameter "{name}"', did_you_mean(name, names) or declared
        elif name in matched:
            problem = f"is given {name} twice"
        if problem:
            message = f"{function.name} {problem}"
            raise tokens.error(argument.span.start, "InvalidArgument", message, remedy)
        matched[name] = argument
    for parameter in function.parameters:
        if parameter.name.lower() not in matched and parameter.default is None:
            message = f"{function.name} needs the argument {parameter.name}"
            raise tokens.error(call.span.start, "MissingArgument", message, declared)
    return matched


def has_alias(tokens: Tokens, table: range) -> bool:
    following = tokens[table.stop].word.upper() or ";"
    return tokens[table.start - 1].word == ":" or following not in AFTER_A_TABLE


def _is_operator(word: str, before: str, level: _Level) -> bool:
    """The FROM of `IS DISTINCT FROM` or `EXTRACT(x FROM y)`."""
    opens_clause = level.clause == "select" or before in ("", "(", ")", "union", "all")
    return word == "from" and (before == "distinct" or not opens_clause)


def _call_at(tokens: Tokens, start: int, level: _Level, externs: Container[str]) -> Call | None:
    opener = start + 1
    if tokens[start].value.lower() == "smelt":
        while tokens[opener].word == "." and tokens[opener + 1].is_name:
            opener += 2
    is_extern = opener == start + 1
    if tokens[opener].word != "(" or (is_extern and tokens[start].word not in externs):
        return None
    inside = tokens.inside(opener)
    arguments, end = [_argument(tokens, item) for item in tokens.items(inside)], inside.stop + 1
    while (tokens[end].word, tokens[end + 2].word, tokens[end + 3].word) == ("passing", "as", "("):
        arguments.append(Written(tokens[end + 1].value, tokens.inside(end + 3), passed=True))
        end = arguments[-1].span.stop + 1
    spread = (tokens[end].word, tokens[end + 1].word) == (".", "*")
    span = range(start, end + 2 * spread)
    address = ".".join(tokens[index].value for index in range(start + 2, opener, 2))
    before = tokens[start - 1].word
    is_first = before == "" or (before == "from" and level.clause == "from")
    return Call(
        tokens[start].word if is_extern else address,
        is_extern,
        span,
        arguments,
        spread,
        _place(level.clause, before, tokens[span.stop].word),
        has_alias(tokens, span),
        level.sees_columns or not is_first,
        before == "lateral",
    )


def _argument(tokens: Tokens, span: range) -> Written:
    if len(span) > 1 and tokens[span[0]].is_name and tokens[span[1]].word in ("=>", ":="):
        return Written(tokens[span[0]].value, span[2:])
    return Written(None, span)


def _place(clause: str, before: str, after: str) -> Place:
    if clause == "from" and before in ("from", "join", "lateral", ",", ":"):
        return "table"
    if clause == "by" and before in ("by", ","):
        return "sort key"
    starts = clause == "select" and before in ("select", "distinct", "all", ",", ")")
    return "item" if starts and (after.upper() or ";") in {*AFTER_A_TABLE, "FROM"} else "operand"
