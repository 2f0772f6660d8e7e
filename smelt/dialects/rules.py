"""Functions and operators: find the rule of rules.yml that fits a call, and fill it in."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml
from sqlglot import exp

from smelt.analysis.query import DIALECT
from smelt.dialects.values import NUMBERS, TIMES, Value, type_of

_CHOICE = re.compile(r"\{(.+?)\}")
_WORD = re.compile(r"'[^']*'|( ?)\b([a-z]+\d?)\b")
_FAMILIES = {
    "n": NUMBERS,
    "i": {"integer"},
    "m": {"decimal"},
    "f": {"float"},
    "q": {"integer", "decimal"},
    "s": {"text"},
    "b": {"boolean"},
    "d": {"date"},
    "t": TIMES,
    "v": {"interval"},
    "w": {*NUMBERS, *TIMES, "text", "boolean"},
}

Operands = dict[str, exp.Expr]


class Rule(NamedTuple):
    duckdb: str
    template: str
    words: frozenset[str]

    @property
    def summarises(self) -> bool:
        return not self.words.isdisjoint(("over", "only", "also", "window"))

    def filled(self, parts: Mapping[str, str]) -> str:
        def part(word: re.Match[str]) -> str:
            return word[0] if not word[2] else parts[word[2]] and word[1] + parts[word[2]]

        return _WORD.sub(part, self.template)

    def result_type(self, operands: Mapping[str, Value]) -> str:
        def written(word: re.Match[str]) -> str:
            literal = word[2] in operands and operands[word[2]].literal
            return word[1] + literal if literal else word[0]

        call = _WORD.sub(written, self.duckdb.replace(" ORDER BY keys", ""))
        columns = tuple((name, v.type) for name, v in operands.items() if not v.literal)
        return type_of(f"{call} OVER ()" if "window" in self.words else call, columns)


def candidates(call: exp.Expr, engine: int) -> Iterator[tuple[Rule, Operands]]:
    """The rules of the same shape. Whether the operands' types fit is still to be seen."""
    if isinstance(call, exp.DateTrunc):  # As sqlglot has it where the operand is a cast to DATE.
        call = exp.TimestampTrunc(this=call.this.copy(), unit=exp.var(call.text("unit")))
    for pattern, rule in _rules(engine).get(type(call), ()):
        operands: Operands = {}
        if _matches(pattern, call, operands):
            yield rule, operands


def fits(name: str, value: Value) -> bool:
    if name[0] == "k":
        return value.literal[:1].isdigit() and float(value.literal) > 0
    if name[0] == "p":
        return value.is_string
    return name[0] in "xo" or value.family in (*_FAMILIES[name[0]], "null", None)


def _matches(pattern: object, node: object, operands: Operands) -> bool:
    if isinstance(pattern, exp.Column):
        if not isinstance(node, exp.Expr) or isinstance(node, _NOT_VALUES):
            return False
        return operands.setdefault(pattern.name, node) is node
    if isinstance(pattern, list):
        if not isinstance(node, list) or len(node) != len(pattern):
            return False
        return all(_matches(*pair, operands) for pair in zip(pattern, node, strict=True))
    if not isinstance(pattern, exp.Expr):
        is_word = isinstance(pattern, str) and isinstance(node, str) and "%" not in pattern
        return str(pattern).lower() == str(node).lower() if is_word else pattern == node
    if not isinstance(node, exp.Expr) or type(node) is not type(pattern):
        return False
    if isinstance(pattern, exp.Order):
        operands["keys"] = node
        return _matches(pattern.this, node.this, operands)
    given = {key for side in (pattern, node) for key, value in side.args.items() if value}
    return all(_matches(pattern.args.get(key), node.args.get(key), operands) for key in given)


_NOT_VALUES = (exp.Star, exp.Distinct, exp.Order, exp.IgnoreNulls, exp.RespectNulls)


@cache
def _rules(engine: int) -> dict[type, list[tuple[exp.Expr, Rule]]]:
    written = yaml.load(files(__package__).joinpath("rules.yml").read_bytes(), yaml.CSafeLoader)
    rules: dict[type, list[tuple[exp.Expr, Rule]]] = {}
    for key, templates in written.items():
        template = templates if isinstance(templates, str) else templates[engine]
        for duckdb, choice in _choices(key) if template else ():
            [pattern] = DIALECT.parse(duckdb)
            filled = template.replace("{}", choice)
            words = frozenset(word[2] for word in _WORD.finditer(filled))
            assert pattern
            rules.setdefault(type(pattern), []).append((pattern, Rule(duckdb, filled, words)))
    return rules


def _choices(key: str) -> Iterator[tuple[str, str]]:
    choice = _CHOICE.search(key)
    for option in choice[1].split("|") if choice else [""]:
        ours, _, theirs = option.partition(":")
        yield key.replace(choice[0], ours) if choice else key, theirs or ours
