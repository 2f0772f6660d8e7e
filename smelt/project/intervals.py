"""Spans of time as settings write them: '2 hours', '45 days'."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import PlainValidator

from smelt.project.validation import Rejected

HOURS_IN = {"hour": 1, "day": 24, "week": 7 * 24, "month": 30 * 24, "year": 365 * 24}
_INTERVAL = re.compile(rf"([0-9]{{1,12}})\s*({'|'.join(HOURS_IN)})s?")
_MAX_YEARS = 1_000  # keeps date arithmetic in range


def parse_interval(text: object) -> timedelta:
    """A whole number of hours, days, weeks, months (30 days) or years (365 days)."""
    match = _INTERVAL.fullmatch(text.strip().lower()) if isinstance(text, str) else None
    if not match:
        raise Rejected(
            f'"{text}" is not an interval' if isinstance(text, str) else "expected an interval",
            "write a whole number of hours, days, weeks, months or years, such as '2 days'",
        )
    hours = int(match[1]) * HOURS_IN[match[2]]
    if hours > _MAX_YEARS * HOURS_IN["year"]:
        raise Rejected(f'"{text}" is longer than {_MAX_YEARS} years', "shorten it")
    return timedelta(hours=hours)


Interval = Annotated[timedelta, PlainValidator(parse_interval)]
