"""The comment in a real browser, with its graph drawn by Mermaid. Run by `make check-browser`."""

import re

from tests.github.browser import bookshop_comment, show
from tests.render.reports import comment, finding, report, shift


def labels(dom):
    return re.findall(r"<text [^>]*>([^<]*)</text>", dom)


def test_the_bookshop_comment(tmp_path, github):
    dom = show(bookshop_comment(tmp_path, github), tmp_path, tmp_path / "comment.png")
    assert "✎ core.sales" in labels(dom)
    assert re.search(r'<a href="[^"]*/models/core/sales\.sql#L\d+"', dom)
    assert "<details open" not in dom


def test_any_name_draws_as_one_node(tmp_path):
    names = ['a"] --> b', "<img src=x>", "```", "%%{init: {}}%%", "größe_m2", "1. _x_"]
    readers = (shift(name, finding(), of=["source"]) for name in names)
    dom = show(comment(report(*readers)), tmp_path, tmp_path / "comment.png")
    assert len(labels(dom)) == len(names) + 1
    assert "größe_m2" in labels(dom)
    assert "<img" not in dom
