"""The value of a constant interval, however it is spelled."""

import re
from decimal import Decimal

from smelt.analysis.scalars import Constant, Duration, Scalar
from smelt.analysis.timeline import DAY, HOUR, MINUTE, SECOND, WEEK

_UNITS = {
    spelling: duration
    for spellings, duration in {
        "year yr y": Duration(12, 0),
        "quarter": Duration(3, 0),
        "month mon": Duration(1, 0),
        "week w": Duration(0, WEEK),
        "day d": Duration(0, DAY),
        "hour hr h": Duration(0, HOUR),
        "minute min m": Duration(0, MINUTE),
        "second sec": Duration(0, SECOND),
        "millisecond": Duration(0, SECOND // 1000),
    }.items()
    for spelling in spellings.split()
}
_PART = r"\s*([+-]?\d+)\s*([a-z]+)\s*"


def interval_constant(name: str, args: tuple[Scalar, ...]) -> Constant | None:
    """The interval that a call on constants spells, if it spells one."""
    values = [arg.value for arg in args if isinstance(arg, Constant)]
    if len(values) < len(args):
        return None
    match name, values:
        case "interval", [str() | Decimal(), *_]:
            return _parse(" ".join(map(str, values)))
        case "cast", [str(text), "INTERVAL"]:
            return _parse(text)
        case (("mul", [Duration() as unit, Decimal() as n])
              | ("mul", [Decimal() as n, Duration() as unit])) if n == int(n):  # fmt: skip
            return _sum([(int(n), unit)])
        case "neg", [Duration() as unit]:
            return _sum([(-1, unit)])
        case _, [Decimal() as count] if name.startswith("to"):  # to_days(3)
            return _parse(f"{count} {name.removeprefix('to').lstrip('_')}")
    return None


def _parse(text: str) -> Constant | None:
    if not re.fullmatch(f"(?:{_PART})+", text := text.lower()):
        return None
    parts = [(int(count), unit.removesuffix("s")) for count, unit in re.findall(_PART, text)]
    if any(unit not in _UNITS for _, unit in parts):
        return None
    return _sum([(count, _UNITS[unit]) for count, unit in parts])


def _sum(parts: list[tuple[int, Duration]]) -> Constant:
    months = sum(count * unit.months for count, unit in parts)
    microseconds = sum(count * unit.microseconds for count, unit in parts)
    return Constant(Duration(months, microseconds), "interval")
