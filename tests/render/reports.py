"""Hand-built reports, and GitHub's own Markdown parser to read what they render to."""

from dataclasses import replace
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

from smelt.diagnostics import Location
from smelt.diff.report import Cause, Change, Direction, Report, Severity, Shift, Story
from smelt.project.baseline import Baseline
from smelt.render.diff_comment import Origin, diff_comment

BASELINE = Baseline(ref="main", commit="3e9c1a4a" + "0" * 32, resolved_as="merge_base")
ORIGIN = Origin("analytics", "c0ffee00" * 5, (), "https://example.invalid/log", reserved=100)
_DIRECTIONS = {"risk": "downgrade", "cost": "downgrade", "improvement": "upgrade"}


def finding(kind="rows_may_duplicate", subject="raw.rides", severity="risk", **fields):
    """A story and the one change that it tells."""
    direction = Direction(_DIRECTIONS.get(severity, "neutral"))
    change = Change(kind, subject, direction, fields.pop("old", False), fields.pop("new", True))
    wording = {
        "lead": kind.replace("_", " ").capitalize(),
        "detail": f"Something happened to {subject}.",
        "location": Location("models/a.sql", 3),
    }
    return Story(kind, Severity(severity), subject, changes=(), **wording | fields), change


def shift(model, *findings, of=()):
    stories = tuple(replace(story, changes=(index,)) for index, (story, _) in enumerate(findings))
    cause = Cause("downstream", tuple(of)) if of else Cause("edited")
    return Shift(model, cause, stories, tuple(change for _, change in findings))


def report(*shifts, parents=None, **fields):
    parents = {each.model: each.cause.of for each in shifts} | (parents or {})
    return Report(BASELINE, ("models/a.sql",), shifts, parents=parents, **fields)


def comment(diff):
    return diff_comment(diff, ORIGIN, lambda at: f"https://example.invalid/#L{at.line}", "risk")


def to_html(markdown):
    """Unsanitised, so that any tag that slipped through shows."""
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


class Page(HTMLParser):
    """Rendered Markdown. `live` is the text outside code, where GitHub looks for mentions."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.comments = [], [], []
        self.text = self.live = ""
        self._in_code = False
        self.feed(to_html(markdown))

    def handle_starttag(self, tag, attrs):
        if tag == "code":
            self._in_code = True
        else:
            self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_comment(self, data):
        self.comments.append(data)

    def handle_data(self, data):
        self.text += data
        self.live += " " if self._in_code else data
