"""Which type a CSV column has, and whether a value fits a declared one."""

import re
from collections.abc import Callable, Collection
from datetime import datetime

from smelt.project.columns import INTEGER_RANGES

_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DATE = re.compile(_DAY)
_TIMESTAMP = re.compile(rf"{_DAY}(?: [0-9]{{2}}:[0-9]{{2}}:[0-9]{{2}}(?:\.[0-9]{{1,6}})?)?")
_ISO_TIME = re.compile(rf"{_DAY}(?:[ T][0-9]{{2}}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]+)?)?Z?)?")
_FIXED = re.compile(r"[-+]?(?=\.?[0-9])([0-9]{0,40})(?:\.([0-9]*))?")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
# A leading zero or plus marks a code or a telephone number, which a number would lose.
_CODE = re.compile(r"-?0[0-9]|\+[0-9]+$")
_LOOSE_DATE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d{4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})(?:[ T]\d\d?:\d\d.{0,20})?"
)
# Grouped thousands, a decimal comma or an accountant's minus.
_LOOSE_NUMBER = re.compile(
    r"[-(\u2212]?\d{1,20}(?:[,\s']\d{3}|\.\d{3}(?=[\d.]{0,24},)){0,6}(?:[.,]\d+)?[-)]?"
)


def infer_type(values: Collection[str]) -> str:
    """The first type that holds all of a column's non-empty values and loses nothing."""
    if not values:
        return "VARCHAR"
    for type_ in ("BOOLEAN", "DATE"):
        if all(map(fits(type_), values)):
            return type_
    if all(_is_time(_TIMESTAMP, value) for value in values):
        return "TIMESTAMP"
    if not all(_FLOAT.fullmatch(value) and not _CODE.match(value) for value in values):
        return "VARCHAR"
    if all(value.lstrip("-").isdigit() for value in values):
        return "BIGINT" if all(map(fits("BIGINT"), values)) else "VARCHAR"
    whole = scale = 0
    for value in values:
        if not (number := _FIXED.fullmatch(value)):
            return "DOUBLE"
        whole, scale = max(whole, len(number[1]), 1), max(scale, len(number[2] or ""))
    return f"DECIMAL({whole + scale},{scale})" if whole + scale <= 18 and scale <= 4 else "DOUBLE"


def lookalike(values: Collection[str]) -> tuple[str, str] | None:
    """For a column that stays text but seems meant as numbers or dates: which, and a culprit."""
    for kind, plain, loose in (
        ("date", _TIMESTAMP, _LOOSE_DATE),
        ("number", _FLOAT, _LOOSE_NUMBER),
    ):
        odd = [value for value in values if not plain.fullmatch(value)]
        is_code = kind == "number" and any(map(_CODE.match, values))
        if odd and not is_code and (2 * len(odd) < len(values) or all(map(loose.fullmatch, odd))):
            return kind, odd[0]
    return None


def fits(type_: str) -> Callable[[str], bool]:
    """A test for values of a type. An engine would round 1.6 into an INTEGER; this does not."""
    if type_ == "BOOLEAN":
        return lambda value: value.lower() in ("true", "false")
    if type_ == "DATE":
        return lambda value: _is_time(_DATE, value)
    if type_ == "TIMESTAMP":
        return lambda value: _is_time(_ISO_TIME, value)
    if type_ in ("FLOAT", "DOUBLE"):
        return lambda value: bool(_FLOAT.fullmatch(value)) or _is_not_finite(value)
    if type_ in INTEGER_RANGES:
        return lambda value: _is_integer(value, INTEGER_RANGES[type_])
    if decimal := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", type_):
        precision, scale = map(int, decimal.groups())
        return lambda value: _has_digits(value, precision - scale, scale)
    return lambda value: True  # the engine judges the rest when it loads them


def _is_time(pattern: re.Pattern[str], value: str) -> bool:
    try:
        return bool(pattern.fullmatch(value) and datetime.fromisoformat(value))
    except ValueError:
        return False


def _is_not_finite(value: str) -> bool:
    return value.lower().lstrip("+-") in ("nan", "inf", "infinity")


def _is_integer(value: str, allowed: range) -> bool:
    return bool(re.fullmatch(r"[-+]?[0-9]{1,40}", value)) and int(value) in allowed


def _has_digits(value: str, whole: int, scale: int) -> bool:
    number = _FIXED.fullmatch(value)
    if not number:
        return False
    return len(number[1].lstrip("0")) <= whole and len((number[2] or "").rstrip("0")) <= scale
