"""A range of time as the user writes it: `--start` and `--end`, or `--period START..END`."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from smelt.analysis.timeline import DAY
from smelt.diagnostics import Diagnostic, SmeltError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_FIRST = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_LAST = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
_INTEGER = re.compile(r"-?[0-9]{1,19}")


class Window(NamedTuple):
    """Timeline instants from `start` up to, but without, `end`."""

    start: int
    end: int
    integers: bool
    """It was written in integers, each of which stands for one day."""

    def __str__(self) -> str:
        return "..".join(show_instant(at, self.integers) for at in (self.start, self.end))


def parse_window(start: str, end: str) -> Window:
    """Two integers, or two ISO dates or timestamps, in UTC unless they give an offset."""
    start, end = start.strip(), end.strip()
    integers = bool(_INTEGER.fullmatch(start))
    window = Window(_instant(start), _instant(end), integers)
    if integers != bool(_INTEGER.fullmatch(end)):
        problem = f"{start}..{end} mixes an integer with a date"
        raise _invalid(problem, "write both ends as the partition column holds them")
    if window.end <= window.start:
        problem = f"{start}..{end} is empty"
        raise _invalid(problem, "the end is left out, so make it later than the start")
    return window


def parse_period(text: str) -> Window:
    start, dots, end = text.partition("..")
    if not dots:
        raise _invalid(f'"{text}" is not a period', "write START..END, as 2026-01-01..2026-01-08")
    return parse_window(start, end)


def parse_instant(text: str) -> tuple[int, bool]:
    """One end of a window, and whether it is an integer."""
    return _instant(text.strip()), bool(_INTEGER.fullmatch(text.strip()))


def show_instant(instant: int, integers: bool) -> str:
    """As `parse_window` reads it. An instant beyond the calendar shows as its first or last."""
    if integers:
        return str(instant // DAY)
    moment = _EPOCH + min(max(instant, _FIRST), _LAST) * _MICROSECOND
    return moment.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")


def _instant(text: str) -> int:
    if _INTEGER.fullmatch(text):
        return int(text) * DAY
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        problem = f'"{text}" is not a date, a timestamp or an integer'
        raise _invalid(problem, "write it as 2026-01-31 or 2026-01-31T09:00") from None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND


def _invalid(problem: str, remedy: str) -> SmeltError:
    return SmeltError(Diagnostic("InvalidWindow", problem, remedy=remedy))
