"""Hover, completion and definition, on the cases in cursors.yml."""

from pathlib import Path

import pytest
import yaml

from tests.editor.marks import at_cursor
from tests.support.repo import Repo

CASES = yaml.safe_load(Path(__file__).with_name("cursors.yml").read_bytes())
NEW = "models/new.sql"


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("cursors"))
    repo.write(CASES["project"])
    return repo


def cases(request):
    return pytest.mark.parametrize("case", CASES[request], ids=lambda case: case["text"][-50:])


def ask(editor, case, request):
    return at_cursor(editor, case.get("in", NEW), case["text"], request)


@cases("hover")
def test_hover(case, editor):
    hover = ask(editor, case, "hover")

    assert bool(hover) == bool(case["says"])
    for phrase in case["says"] or ():
        assert phrase in hover.contents.value


@cases("completion")
def test_completion(case, editor):
    items = ask(editor, case, "completion")

    assert [item.insert_text or item.label for item in items] == case["offers"]


def test_ctes_that_double_their_columns_stay_small(editor):
    doubling = ", ".join(f"c{n + 1} AS (FROM c{n} a, c{n} b)" for n in range(40))
    text = f"WITH c0 AS (FROM smelt.marts.ids), {doubling} SELECT ‸ FROM c40 WHERE ("

    assert [item.label for item in at_cursor(editor, NEW, text, "completion")] == ["person"]


@cases("definition")
def test_definition(case, editor):
    found = ask(editor, case, "definition")

    path, line, word = case["at"]
    text = CASES["project"].get(path, case["text"].replace("‸", ""))
    start, end = found.range.start, found.range.end
    assert (found.uri, start.line + 1) == (editor.document(path).uri, line)
    assert text.split("\n")[start.line][start.character : end.character] == word
