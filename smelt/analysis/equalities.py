"""The dependencies that a condition or a formula creates."""

import re
from collections.abc import Iterable, Iterator, Mapping

from smelt.analysis import functions
from smelt.analysis.dependencies import Dependency
from smelt.analysis.scalars import ONE, Call, Column, Constant, Scalar, calls_in
from smelt.analysis.time_terms import is_midnight

_CASTS_EXACTLY = {
    *(("integer", family) for family in ("integer", "decimal", "text")),
    *(("date", family) for family in ("date", "timestamp", "text")),
    *(("timestamp", family) for family in ("timestamp", "text")),
    *(("boolean", family) for family in ("boolean", "integer", "text")),
    *(("uuid", family) for family in ("uuid", "text")),
    ("decimal", "text"),
    ("text", "text"),
}
_WHOLE_DATE = re.compile(r"%Y[-/.]?%m[-/.]?%d|%d[-/.]?%m[-/.]?%Y|%m[-/.]?%d[-/.]?%Y")


def from_conditions(
    conditions: Iterable[Scalar], formulas: Mapping[Scalar, Column]
) -> Iterator[Dependency]:
    """What holds of the rows that meet all of these conditions."""
    for condition in conditions:
        for side, other in equated(condition):
            settled = formulas.get(side) or _behind(side)
            if settled and _compared_exactly(side, other) and repeatable(other):
                held = formulas.get(other) if isinstance(other, Call) else None
                for given in [other.reads, held.reads] if held else [other.reads]:
                    yield Dependency(given, settled.reads, rowwise=True)


def from_formula(column: Column, formula: Scalar) -> Iterator[Dependency]:
    if repeatable(formula):
        yield Dependency(formula.reads, column.reads, rowwise=True)
    if argument := _behind(formula):
        yield Dependency(column.reads, argument.reads, rowwise=True)
    shown = _shown_unless_null(formula)
    if shown and (shown.family, column.family) in _CASTS_EXACTLY and (argument := _behind(shown)):
        yield Dependency(column.reads, argument.reads, guard=argument.reads, rowwise=True)


def equated(condition: Scalar) -> Iterator[tuple[Scalar, Scalar]]:
    """Each pair of values that a true condition makes equal, both ways round."""
    match condition:
        case Call("eq", (Call("tuple", left), Call("tuple", right))):
            for pair in zip(left, right, strict=False):
                yield from (pair, pair[::-1])
        case Call("eq" | "nullsafeeq", (left, right)):
            yield from ((left, right), (right, left))
        case Call("is", (flag, truth)) if flag.family == "boolean":
            yield flag, truth
        case Call("isnull", (value,)):
            yield value, Constant(None, value.family)
        case Call("not", (Column() as flag,)) if flag.family == "boolean":
            yield flag, Constant(False, "boolean")
        case Column(family="boolean"):
            yield condition, Constant(True, "boolean")
        case Call("or", branches):  # Such as `a = b OR (a IS NULL AND b IS NULL)`.
            first, *others = map(_implied, branches)
            yield from (pair for pair in first if all(pair in other for other in others))


def as_equality(condition: Scalar, ranks: frozenset[Column]) -> Scalar:
    """A rank starts at 1, so `rn <= 1` and `rn < 2` are `rn = 1`. Others stay as they are."""
    match condition:
        case (Call("lte", (rank, Constant(1))) | Call("gte", (Constant(1), rank))
              | Call("lt", (rank, Constant(2))) | Call("gt", (Constant(2), rank))
              ) if rank in ranks:  # fmt: skip
            return Call("eq", (rank, ONE), "boolean")
    return condition


def repeatable(value: Scalar) -> bool:
    """Whether the same arguments give the same value throughout one query."""
    return all(call.name not in functions.VARIES_BY_ROW for call in calls_in(value))


def is_exact_cast(call: Call) -> bool:
    """Whether it is a cast under which different values stay different."""
    match call:
        case Call("cast", (inner, Constant(str(target)))):
            rounds = call.family == "timestamp" and "(" in target
            return (inner.family, call.family) in _CASTS_EXACTLY and not rounds
    return False


def _implied(branch: Scalar) -> list[tuple[Scalar, Scalar]]:
    parts = branch.args if isinstance(branch, Call) and branch.name == "and" else (branch,)
    nulls = [part.args[0] for part in parts if isinstance(part, Call) and part.name == "isnull"]
    both_null = [(a, b) for a in nulls for b in nulls if a != b]
    return [pair for part in parts for pair in equated(part)] + both_null


def _shown_unless_null(formula: Scalar) -> Scalar | None:
    """The argument that can be read back from the result, wherever it is not NULL."""
    match formula:
        case Call("coalesce", (first, *_)):
            return first
        case Call("concat", args):
            varying = [arg for arg in args if not isinstance(arg, Constant)]
            return varying[0] if len(varying) == 1 else None
    return None


def _behind(value: Scalar) -> Column | None:
    """The column that this value is a one-to-one function of, if any."""
    match value:
        case Column():
            return value
        case Call("cast", (inner, _)) if value.family == "date" and is_midnight(inner):
            return _behind(inner)
        case Call("timetostr", (inner, Constant(str(layout)))) if is_midnight(inner):
            return _behind(inner) if _WHOLE_DATE.fullmatch(layout) else None
        case (Call("trycast", (inner, _))
              | Call("md5" | "sha" | "sha2", (inner, *_))
              | Call("dpipe", (Constant(str()), inner, *_))
              | Call("dpipe", (inner, Constant(str()), *_))) if value.family == "text":  # fmt: skip
            return _behind(inner) if (inner.family, "text") in _CASTS_EXACTLY else None
        case Call("cast", (inner, _)):
            return _behind(inner) if is_exact_cast(value) else None
        case (Call("add" | "sub", (inner, Constant(step, "integer" | "interval")))
              | Call("add" | "sub", (Constant(step, "integer" | "interval"), inner))):  # fmt: skip
            exact = inner.family in ("integer", "date", "timestamp")
            return _behind(inner) if exact and not getattr(step, "months", 0) else None
    return None


def _compared_exactly(side: Scalar, other: Scalar) -> bool:
    """'1' and '01' both equal 1, so a side that is cast to be compared may settle nothing."""
    if "collated" in (side.family, other.family):
        return False
    if isinstance(other, Constant):
        return side.family != "text" or other.family in ("text", None)
    if side.family == "text" or (side.family is None and other.family not in (None, "text")):
        return other.family == "text"
    return other.family != "float" or side.family == "float"
