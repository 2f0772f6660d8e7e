"""Restate a condition as clauses of simple tests."""

import re
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from itertools import product
from math import prod

from smelt.analysis.global_names import GlobalNames
from smelt.analysis.predicates import IS_NULL, TRUE, Clause, Test, Value, negated
from smelt.analysis.scalars import NULL, Call, Column, Constant, Scalar

_PASSING = {"eq": "=", "neq": "<>", "lt": "<", "lte": "<=", "gt": ">", "gte": "=>"}
_MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": "=>", ">": "<", "=>": "<="}
_PREFIX = re.compile(r"[A-Za-z0-9 :/.-]+%")
_WHOLE_NUMBER = re.compile(r"-?[0-9]+")

# Past these, a condition is one test that says nothing of its parts.
_MOST_TESTS = 64
_MOST_CLAUSES = 24


def clauses_of(condition: Scalar, names: GlobalNames, *, truth: bool = True) -> list[Clause]:
    """What a row meets if the condition is true of it, or with `truth` off, false."""
    match condition:
        case Call("not", (inner,)):
            return clauses_of(inner, names, truth=not truth)
        case Call("eq", (flag, Constant(bool() as wanted))):
            return clauses_of(flag, names, truth=truth == wanted)
        case Call("and" | "or" as name, parts) if len(parts) <= _MOST_TESTS:
            each = [clauses_of(part, names, truth=truth) for part in parts]
            if (name == "and") == truth:
                return [clause for clauses in each for clause in clauses]
            if prod(map(len, each)) <= _MOST_CLAUSES:
                return [frozenset().union(*choice) for choice in product(*each)]
        case Call("nullsafeeq", sides) if truth and all(side.reads for side in sides):
            equal = _test(Call("eq", sides), names)
            return [frozenset([equal, Test(names.of(side), IS_NULL)]) for side in sides]
        case Call("eq", sides) if truth and (arguments := _under_one_function(*sides)):
            # `a = b` adds no rows to `lower(a) = lower(b)`, and shows it to be the looser.
            alike = _test(condition, names)
            return [clause | {alike} for clause in clauses_of(Call("eq", arguments), names)]
        case Call() if plainer := _in_comparisons(condition):
            return clauses_of(plainer, names, truth=truth)
    test = _test(condition, names)
    return [frozenset([test if truth else negated(test)])]


def _test(condition: Scalar, names: GlobalNames) -> Test:
    match condition:
        case Call("isnull", (value,)):
            return Test(names.of(value), IS_NULL)
        case Call(operator, (left, right)) if operator in _PASSING:
            ours, theirs = (_value(a, b) or names.of(a) for a, b in ((left, right), (right, left)))
            if isinstance(ours, str) and (isinstance(theirs, Value) or ours < theirs):
                return Test(ours, _PASSING[operator], theirs)
            return Test(names.of(right), _MIRRORED[_PASSING[operator]], ours)
    return Test(names.of(condition), "=", TRUE)


def _in_comparisons(condition: Call) -> Call | None:
    """The same condition, if AND, OR, NOT and comparisons can say it."""
    match condition:
        case Call("in", (value, *listed)) if len(listed) <= _MOST_TESTS:
            return Call("or", tuple(Call("eq", (value, one)) for one in listed))
        case Call("nullsafeneq", args):
            return Call("not", (Call("nullsafeeq", args),))
        case Call("nullsafeeq", (Constant() as constant, Column() | Call() as value)):
            return Call("nullsafeeq", (value, constant))
        case Call("nullsafeeq" | "is", (value, Constant() as constant)) if constant != NULL:
            is_present = Call("not", (Call("isnull", (value,)),))
            return Call("and", (is_present, Call("eq", (value, constant))))
        case Call("like", (value, Constant(str(pattern)))) if _PREFIX.fullmatch(pattern):
            first, beyond = pattern[:-1], pattern[:-2] + chr(ord(pattern[-2]) + 1)
            ends = (("gte", first), ("lt", beyond))
            return Call("and", tuple(Call(op, (value, Constant(end, "text"))) for op, end in ends))
    return None


def _under_one_function(*sides: Scalar) -> tuple[Scalar, Scalar] | None:
    match [side.formula if isinstance(side, Column) else side for side in sides]:
        case [Call(f, (a, *ours)), Call(g, (b, *theirs))] if (f, ours) == (g, theirs):
            return a, b
    return None


def _value(constant: Scalar, beside: Scalar) -> Value | None:
    """Quoted text is read in the type that it is compared in, as '10' is more than '9'."""
    match constant:
        case Constant(Decimal() as number):
            return Value(number)
        case Constant(str(text)):
            return _read_as(text, beside.family)
        case Call("cast", (Constant(str(text)), _)):
            return _read_as(text, constant.family)
    return None


def _read_as(text: str, family: str | None) -> Value | None:
    if family in ("integer", "decimal", "float"):
        return Value(Decimal(text)) if _WHOLE_NUMBER.fullmatch(text) else None
    if family not in ("date", "timestamp"):
        return Value(text)
    with suppress(ValueError):
        instant = datetime.fromisoformat(text)
        if not instant.tzinfo and (family == "timestamp" or instant.time() == time()):
            return Value(instant.isoformat(timespec="microseconds"))
    return None
