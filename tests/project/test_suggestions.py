"""A wrong name among many is matched with only a few of them."""

import pytest

from smelt.project.suggestions import Suggestions

NAMES = [f"{folder}.m{n}_{n * n}" for folder in ("core", "raw") for n in range(3000)]
SUGGESTIONS = Suggestions([*NAMES, "core.Revenue", "marts.revenue", "marts.weekly_usage"])


@pytest.mark.parametrize(
    ("wrong", "remedy"),
    [
        ("marts.weekly_usgae", 'did you mean "marts.weekly_usage"?'),
        ("darts.weekly_usage", 'did you mean "marts.weekly_usage"?'),
        ("arts.weeekly_usage", 'did you mean "marts.weekly_usage"?'),
        ("REVENUE", 'did you mean "core.Revenue" or "marts.revenue"?'),
        ("something.else", ""),
    ],
)
def test_remedy(wrong, remedy):
    assert SUGGESTIONS.remedy(wrong) == remedy
