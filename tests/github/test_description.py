import pytest

from smelt.github.description import accept_from
from tests.render.reports import finding, report, shift

MODEL = shift("a", finding())
ID = MODEL.id_of(MODEL.stories[0])


@pytest.mark.parametrize(
    "description",
    [
        f"smelt-accept: {ID} one row per tag",
        f"Adds tags.\r\n\r\nSmelt-Accept:{ID.upper()}   one row per tag  \r\nThanks",
        f"- `smelt-accept: {ID} one row per tag`",
        f"**smelt-accept:** `{ID}` - one row per tag",
        f"<!--\nsmelt-accept: <id> <reason>\n-->\nsmelt-accept: {ID}: one row per tag",
    ],
)
def test_a_line_is_read_however_it_was_typed(description):
    diff = accept_from(description, report(MODEL))
    assert diff.shifts[0].stories[0].accepted.reason == "one row per tag"
    assert diff.ignored_acceptances == ()


@pytest.mark.parametrize(
    ("description", "ignored"),
    [
        (f"smelt-accept: {ID}\nnot its reason", [ID]),
        ("smelt-accept:", ["?"]),
        ("smelt-accept: all of them", ["all"]),
        (f"<!--\nsmelt-accept: {ID} hidden\n-->", []),
        (f"> smelt-accept: {ID} quoted", []),
        (f"Do not add smelt-accept: {ID} yet", []),
    ],
)
def test_anything_else_accepts_nothing(description, ignored):
    diff = accept_from(description, report(MODEL))
    assert diff.shifts[0].stories[0].is_open
    assert [each.id for each in diff.ignored_acceptances] == ignored
