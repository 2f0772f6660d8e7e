"""Warnings and lenses say what `explain --diff` says."""

import shutil
from posixpath import normpath

import pytest
from lsprotocol import types as lsp

from benchmarks.lsp_client import Editor
from tests.editor.marks import codes, printed, shown, titles
from tests.review.catalogue import every_case

SALES, TOTALS = "models/sales.sql", "models/totals.sql"
SAFE = """SELECT o.order_id, o.store_id, o.total, a.city
FROM smelt.sources.shop.orders AS o
LEFT JOIN smelt.sources.shop.addresses AS a ON a.customer_id = o.customer_id AND a.kind = 'home'
"""
RISKY = SAFE.replace(" AND a.kind = 'home'", "")
SUMMED = "SELECT store_id, SUM(total) AS takings FROM smelt.sales GROUP BY store_id\n"
SOME_CASES = [c for n, c in enumerate(every_case.args[1]) if n % 16 == 0 or "generators/" in c.id]
ONE_RISK = ["1 risk(s), 0 costlier vs main"]


@pytest.fixture
def shop(repo):
    repo.write({SALES: SAFE, TOTALS: SUMMED})
    repo.commit()
    return repo


@pytest.mark.parametrize("case", SOME_CASES)
def test_unsaved_buffers_show_what_the_command_line_says_once_they_are_saved(case, repo, editor):
    repo.write({f"models/{name}": change for name, change in case.before.items()})
    repo.commit()
    after = {normpath(f"models/{name}"): change for name, change in case.after.items()}
    editor.type("smelt.yml", (repo.project / "smelt.yml").read_text())
    repo.write(after)
    expected = printed(repo)
    edited = {path: (repo.project / path).read_text() for path in after if after[path] is not None}
    repo.git("stash", "--include-untracked")
    repo.write({path: None for path in after if path not in edited})

    for path, text in edited.items():
        editor.send(path, text)

    assert shown(editor) == expected


def test_a_risk_comes_and_goes_with_the_buffer(shop, editor):
    editor.type(SALES, SAFE)
    assert (codes(editor, SALES), titles(editor, SALES)) == ([], [])
    refreshes = editor.lens_refreshes

    editor.type(SALES, RISKY)
    assert codes(editor, SALES) == [("PropertyDowngrade", 3)] * 2
    assert titles(editor, SALES) == titles(editor, TOTALS) == ONE_RISK
    assert editor.lens_refreshes > refreshes

    editor.type(SALES, f"-- A note.\n{RISKY}")
    assert codes(editor, SALES) == [("PropertyDowngrade", 4)] * 2

    editor.type(SALES, SAFE.replace("a.city", "a.city, o.items"))
    assert (codes(editor, SALES), titles(editor, SALES)) == ([], ["changed vs main"])

    editor.type(SALES, RISKY)
    editor.close(SALES)
    assert (titles(editor, SALES), codes(editor, SALES)) == ([], [])


def test_each_model_of_a_file_has_its_own_lens(shop, editor):
    editor.type("models/pair.sql", "--- name: a ---\n---\nSELECT 1\n--- name: b ---\n---\nSELECT 2")

    assert [lens.range.start.line for lens in editor.lenses("models/pair.sql")] == [0, 3]


def _run_lens(editor, path):
    (lens,) = editor.lenses(path)
    params = lsp.ExecuteCommandParams(lens.command.command, lens.command.arguments)
    editor.wait(editor.client.workspace_execute_command_async(params))
    editor.until(lambda: editor.shown)
    return editor.shown[-1].rstrip()


def test_the_lens_shows_the_report_of_its_model(shop, editor):
    shop.write({SALES: RISKY})

    report = shop.smelt("explain", "--diff", "--select", "totals").stdout
    assert _run_lens(editor, TOTALS) == report.rstrip()


def test_a_plain_editor_has_the_report_as_a_code_action_and_a_message(shop):
    shop.write({SALES: RISKY})
    with Editor(shop.project, lsp.ClientCapabilities()) as editor:
        editor.until(lambda: editor.diagnostics(SALES))  # with no file open
        line = lsp.Range(lsp.Position(0, 3), lsp.Position(0, 3))
        params = lsp.CodeActionParams(editor.document(SALES), line, lsp.CodeActionContext([]))
        actions = editor.wait(editor.client.text_document_code_action_async(params))

        assert [action.title for action in actions] == ONE_RISK
        assert "Rows may duplicate" in _run_lens(editor, SALES)
        assert editor.lens_refreshes == 0


def test_it_follows_branches_and_merges_without_being_told(shop, editor):
    shop.git("switch", "--create", "topic")
    shop.write({SALES: RISKY})
    shop.commit()
    editor.type(TOTALS, SUMMED)
    assert shown(editor) == printed(shop) != ({}, [])

    shop.git("switch", "main")
    editor.until(lambda: not editor.diagnostics(SALES))
    shop.git("switch", "topic")
    assert titles(editor, TOTALS) == ONE_RISK

    shop.git("branch", "--force", "main", "topic")  # No file changes.
    assert shown(editor) == ({}, [])


def test_outside_git_there_are_errors_but_no_diff(shop, editor):
    shutil.move(shop.root / ".git", shop.root.parent / "away")

    editor.type(SALES, RISKY)
    assert (codes(editor, SALES), titles(editor, SALES), editor.shown) == ([], [], [])
    editor.type(TOTALS, SUMMED.replace("(total)", "(totl)"))
    assert codes(editor, TOTALS) == [("UndeclaredColumn", 1)]

    shutil.move(shop.root.parent / "away", shop.root / ".git")
    assert titles(editor, SALES) == ONE_RISK
