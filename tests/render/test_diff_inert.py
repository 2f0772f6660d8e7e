"""Whatever a project or a description says, it is only ever displayed."""

import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from smelt.diagnostics import Location
from smelt.diff.report import Acceptance, IgnoredAcceptance, Unanalysed
from smelt.render.diff_markdown import MARKER, diff_markdown
from smelt.render.diff_text import diff_text
from smelt.render.escaping import prose
from tests.render.reports import BASELINE, Page, comment, finding, report, shift

PIECES = [
    *"`|\\*_~$<>[]()!#&:@-+=\"' \n\r\t\x00\x1b\x85\u202e\u2028",
    *["```", "\n\n", "\\|", "    ", "x", "1.", "&#64;", "@octocat", "}@octocat", "#26", "GH-26"],
    *["https://example.invalid", "www.example.invalid", "a@example.invalid", "[a](b)", ":tada:"],
    *["<img src=x>", "</details>", "<!--", MARKER, "::error::", "##[error]", "\x1b[2J", "{{ 1 }}"],
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def saying(text):
    """A report with this text wherever a project or a description can put its own."""
    wording = {"detail": text, "hint": text, "location": Location(text, 1), "old": text}
    accepted = finding(subject=text, accepted=Acceptance("0", text), new=[text], **wording)
    diff = report(
        shift(text, accepted, finding(subject=text, **wording)),
        shift(f"{text}2", finding(subject=text, **wording), of=[text]),
        unanalysed=(Unanalysed(text, text),),
        ignored_acceptances=(IgnoredAcceptance(text, text),),
    )
    return replace(diff, baseline=replace(BASELINE, ref=text))


@pytest.mark.parametrize("layout", [diff_markdown, comment])
@settings(max_examples=150, derandomize=True, deadline=None)
@given(text=hostile)
@example(text=" ".join(PIECES))
def test_markdown_keeps_its_structure_and_links_to_nothing_new(layout, text):
    body = layout(saying(text))
    page, harmless = Page(body), Page(layout(saying("x")))
    assert page.tags == harmless.tags
    assert page.comments == harmless.comments
    assert len(page.links) == len(harmless.links)
    assert body.count(MARKER) == layout(saying("x")).count(MARKER)
    assert not re.search(r"@\w|#\d|GH-\d|:tada:|\$", page.live)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(text=hostile)
def test_text_holds_no_terminal_escape_and_no_workflow_command(text):
    lines = diff_text(saying(text)).split("\n")
    assert len(lines) == len(diff_text(saying("x")).split("\n"))
    for line in lines:
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line


@pytest.mark.parametrize(
    "text",
    [
        "The join to raw.rider_tags matches on rider_id but its key is (rider_id, tag).",
        '{total_amount}@NewData { source: "raw.transactions" }',
        "größe_m2 reads 7 days → 30 days (100% more); isn't that so?",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert prose(text) == text


@pytest.mark.parametrize("text", ["COUNT(*) > 1, a || b", "_loaded_at", "`a` <b> \\ &amp;"])
def test_other_text_reads_as_written(text):
    assert Page(prose(text)).text.strip() == text
