"""Read formulas and conditions as spans between time columns."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from smelt.analysis.functions import SERIES
from smelt.analysis.scalars import Call, Column, Constant, Duration, Scalar
from smelt.analysis.timeline import (
    DAY,
    DAYS,
    HOUR,
    OPEN,
    SAME,
    UNITS,
    WEEK,
    Align,
    Margin,
    Shift,
    Span,
    Unit,
    Widen,
    along,
)
from smelt.diagnostics import Location

_FLIPPED = {"lt": "gt", "lte": "gte", "gt": "lt", "gte": "lte", "eq": "eq", "nullsafeeq": "eq"}
_TIME_BUCKET_ORIGIN = 10_959 * DAY  # Monday 2000-01-03


class Link(NamedTuple):
    """In each row, `target` lies within this span of `source`."""

    source: Column
    target: Column
    span: Span

    def reversed(self) -> "Link":
        return Link(self.target, self.source, self.span.reversed())


class Term(NamedTuple):
    """A value that rises with one column, and is NULL only when that column is."""

    column: Column
    span: Span


def is_time(value: Scalar) -> bool:
    return value.family in ("date", "timestamp")


def is_midnight(value: Scalar) -> bool:
    """Whether a time is always the start of a day, so that its date says all of it."""
    match value:
        case _ if value.family == "date":
            return True
        case Column(formula=formula):
            return value.midnight if formula is None else is_midnight(formula)
        case Call("cast", (inner, _)) if value.family == "timestamp":
            return is_midnight(inner)
        case Call("union", arms):
            return all(map(is_midnight, arms))
        case Call("timestamptrunc", args):
            _, unit = _truncation(args)
            return unit is not None and unit.longest >= DAY
        case Call("explode", (Call() as series,)):
            return is_midnight(series)
        case Call(name, (start, _, Constant(Duration(_, step)), *_)) if name in SERIES:
            return is_midnight(start) and step % DAY == 0
    return False


def own_grid(value: Scalar) -> Span:
    """Dates and integers take only whole values."""
    return SAME if value.family == "timestamp" else along(Align(DAYS))


def links_of_formula(column: Column, formula: Scalar) -> list[Link]:
    if not (term := _term(formula)):
        return []
    link = Link(term.column, column, term.span)
    return [link, link.reversed()]


def links_of_conditions(conditions: Iterable[Scalar], at: Location | None) -> Iterator[Link]:
    for condition in conditions:
        if isinstance(condition, Call) and condition.name in _FLIPPED:
            operator, (left, right) = condition.name, condition.args
            if isinstance(left, Constant):
                operator, left, right = _FLIPPED[operator], right, left
            if link := _comparison(operator, left, right, at):
                yield from (link, link.reversed())


def shifted(amount: Scalar, sign: int, at: Location | None) -> Span:
    """Adding a constant, or with a sign of -1 subtracting it. A month is 28 to 31 days."""
    match amount:
        case Constant(Duration(months, microseconds)):
            ends = sorted(sign * (months * days * DAY + microseconds) for days in (28, 31))
        case Constant(Decimal() as days, "integer"):
            ends = [sign * int(days) * DAY] * 2
        case _:
            return OPEN
    lower, upper = (Shift(by, (Margin(abs(by), at),) if at else ()) for by in ends)
    return Span(((lower,),), ((upper,),))


def _comparison(operator: str, left: Scalar, right: Scalar, at: Location | None) -> Link | None:
    """The link from the right side's column to the left's."""
    if isinstance(right, Constant) and isinstance(left, Call):
        # `a - b <= 3` is `a <= b + 3`.
        match left:
            case Call("sub", (later, earlier)) if is_time(later) and is_time(earlier):
                pass
            case Call("datediff", (later, earlier, Constant(str(name)), *_)):
                return _date_diff(operator, later, earlier, name, right, left.location or at)
            case _:
                return None
        right = Call("add", (earlier, right), earlier.family, left.location)
        left = later
    return _between(operator, _term(left), _term(right), left, right)


def _date_diff(
    operator: str, later: Scalar, earlier: Scalar, name: str, count: Constant, at: Location | None
) -> Link | None:
    unit = UNITS.get(name.removesuffix("s"))
    if not unit or not unit.length or unit.length == WEEK or count.family != "integer":
        return None
    assert isinstance(count.value, Decimal)
    gap = Constant(Duration(0, int(count.value) * unit.length), "interval")
    left, right = _truncated(_term(later), unit), _truncated(_term(earlier), unit)
    right = right and Term(right.column, right.span.then(shifted(gap, 1, at)))
    return _between(operator, left, right, later, earlier)


def _between(operator: str, left: Term | None, right: Term | None, *values: Scalar) -> Link | None:
    if not left or not right or len({value.family == "integer" for value in values}) > 1:
        return None
    strict = along(Shift({"gt": 1, "lt": -1}[operator])) if operator in ("gt", "lt") else SAME
    span = right.span.then(strict).then(left.span.reversed())
    lower = span.lower if operator not in ("lt", "lte") else ()
    upper = span.upper if operator not in ("gt", "gte") else ()
    return Link(right.column, left.column, Span(lower, upper))


def _term(value: Scalar) -> Term | None:
    if not is_time(value) and value.family != "integer":
        return None
    match value:
        case Column():
            return Term(value, own_grid(value))
        case Call("cast", (_, Constant(str(target)))) if "(" in target:
            return None  # A precision rounds to the nearest value, up as well as down.
        case Call("cast" | "trycast" | "widen", (inner, *_)):
            if is_time(inner) != is_time(value) or (value.name == "trycast" and not is_time(inner)):
                return None
            rounds = value.family == "date" and inner.family == "timestamp"
            return _truncated(_term(inner), DAYS) if rounds else _term(inner)
        case Call("timestamptrunc", args):
            inner, unit = _truncation(args)
            return _truncated(_term(inner), unit) if unit else None
        case Call("datebin", (Constant(Duration(months, length)), inner)):
            if length > 0 and not months and (inner.family == "timestamp" or length % DAY == 0):
                return _truncated(_term(inner), Unit(length, origin=_TIME_BUCKET_ORIGIN % length))
            whole_year = months > 0 and not length and 12 % months == 0
            return _truncated(_term(inner), Unit(months=months)) if whole_year else None
        case Call("attimezone", (inner, Constant())):
            either_way = Span(((Shift(-16 * HOUR),),), ((Shift(16 * HOUR),),))
            return _moved(_term(inner), either_way)
        case Call("add", (inner, Constant() as amount)):
            return _moved(_term(inner), shifted(amount, 1, value.location))
        case Call("add", (Constant() as amount, inner)):
            return _moved(_term(inner), shifted(amount, 1, value.location))
        case Call("sub", (inner, Constant() as amount)):
            return _moved(_term(inner), shifted(amount, -1, value.location))
    return None


def _truncation(args: tuple[Scalar, ...]) -> tuple[Scalar, Unit | None]:
    inner, name = args[:2] if isinstance(args[1], Constant) else args[1::-1]
    if not isinstance(name, Constant):
        return inner, None
    return inner, UNITS.get(str(name.value).lower().rstrip("s"))


def _truncated(term: Term | None, unit: Unit) -> Term | None:
    return _moved(term, along(Widen(unit), Align(unit)))


def _moved(term: Term | None, span: Span) -> Term | None:
    return Term(term.column, term.span.then(span)) if term and span.closed else None
