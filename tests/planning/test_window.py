import pytest

from smelt.analysis.timeline import DAY, HOUR
from smelt.diagnostics import SmeltError
from smelt.planning.window import Window, parse_period, show_instant


@pytest.mark.parametrize(
    ("text", "window"),
    [
        ("1970-01-02..1970-01-04", Window(DAY, 3 * DAY, False)),
        ("1970-01-01T05:00 .. 1970-01-01 09:00:00+02:00", Window(5 * HOUR, 7 * HOUR, False)),
        ("-3..20260101", Window(-3 * DAY, 20260101 * DAY, True)),
    ],
)
def test_a_period_is_read_and_written_back(text, window):
    assert parse_period(text) == window == parse_period(str(window))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("2026-01-01", "is not a period"),
        ("2026-01-01..", "is not a date"),
        ("2026-02-30..2026-03-01", "is not a date"),
        ("01/02/2026..03/02/2026", "is not a date"),
        ("2026-01-01..2026-01-01", "is empty"),
        ("7..3", "is empty"),
        ("1..2026-01-01", "mixes an integer with a date"),
    ],
)
def test_a_bad_period_says_what_is_wrong(text, problem):
    with pytest.raises(SmeltError, match=problem):
        parse_period(text)


def test_an_instant_before_the_calendar_shows_as_its_first_day():
    assert show_instant(-(10**7) * DAY, False) == "0001-01-01"
