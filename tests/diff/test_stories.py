"""The sentences that each kind of edit gets, and that the edits reach every dimension."""

from functools import cache
from pathlib import Path

import pytest
import yaml

from smelt.diff.dimensions import DIMENSIONS
from tests.diff.projects import SHOP_FILES, diff

CASES = yaml.safe_load(Path(__file__).with_name("stories.yml").read_text())["cases"]


@pytest.mark.parametrize("name", CASES)
def test_the_edit_and_its_undoing_are_told(name, snapshot):
    made, undone = _reports(name)

    assert "\n".join(["made:", *_told(made), "undone:", *_told(undone)]) == snapshot


def test_each_dimension_has_a_row_and_a_case():
    reports = (report for name in CASES for report in _reports(name))
    changes = (change for report in reports for shift in report.shifts for change in shift.changes)

    assert {change.dimension for change in changes} == DIMENSIONS.keys()


@cache
def _reports(name):
    case = CASES[name]
    old = SHOP_FILES | {"models/m.sql": case["model"]}
    new = dict(old)
    for path, edit in case.get("files", {"models/m.sql": case.get("edit")}).items():
        for before, after in zip(edit[::2], edit[1::2], strict=True):
            assert before in new[path]
            new[path] = new[path].replace(before, after)
    return diff(old, new), diff(new, old)


def _told(report):
    for _, story in report.findings():
        yield f"  [{story.severity}] {story.lead}: {story.detail}"
        if story.hint:
            yield f"    {story.hint}"
