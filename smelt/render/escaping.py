"""Project text is anyone's text. These functions keep it from acting on what displays it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

_LONGEST_IN_MARKDOWN = 1000

# GitHub's runner obeys `::command` at the start of a log line and `##[command]` anywhere in one.
_WORKFLOW_COMMAND = re.compile(r"^:(?=:)|#(?=#\[)")

_ACTIVE = re.compile(
    r"""
      [`*\[\]<>&\\|~$\#]                    # markup, HTML, entities, tables, maths, issues
    | (?<![^\W_])_ | _(?![^\W_])            # emphasis: an underscore that is not inside a word
    | @(?<!\}@) | @(?!(?:NewData|UpstreamMutation|Backfill|ColumnAdded)$)   # mentions, not cells
    | :// | (?i:www\.|gh-\d)                # bare links
    | :[\w+-]+:                             # emoji
    """,
    re.VERBOSE,
)


def plain(text: str) -> str:
    r"""One line that neither a terminal nor a CI runner acts on.

    >>> print(plain("red\x1b[31m\nalert"))
    red\x1b[31m alert
    """
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))
    return _WORKFLOW_COMMAND.sub(lambda found: f"\\x{ord(found[0]):x}", text.strip())


@lru_cache(maxsize=8192)
def prose(text: str) -> str:
    """Inline Markdown. Ordinary words stay as they are, and any other goes in a code span.

    A backslash would stop markup, but only a code span stops mentions and links too.

    >>> prose("ask @octocat about daily_spend.")
    'ask `@octocat` about daily_spend.'
    """
    return " ".join(_word(word) for word in _clipped(text).split())


@lru_cache(maxsize=8192)
def code(text: str) -> str:
    """A Markdown code span that the text cannot close."""
    # Jobs find their comment by searching its source for a marker, which is an HTML comment.
    return _span(_clipped(text).replace("<!--", "<! --"))


def html(text: str) -> str:
    """As `prose`, for inside an HTML element, where Markdown is not read.

    >>> html("ask @octocat")
    'ask <code>@octocat</code>'
    """
    words = _clipped(text).split()
    return " ".join(f"<code>{escape(w)}</code>" if _ACTIVE.search(w) else w for w in words)


def fenced(lines: Iterable[str]) -> str:
    """A Markdown code block that these plain lines cannot close."""
    text = "\n".join(lines).replace("<!--", "<! --")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def cell(markdown: str) -> str:
    """Inline Markdown in a table, where a pipe ends the cell even inside a code span."""
    return markdown.replace("|", "\\|")


def _clipped(text: str) -> str:
    text = plain(text)
    return text if len(text) <= _LONGEST_IN_MARKDOWN else text[:_LONGEST_IN_MARKDOWN] + "…"


def _word(word: str) -> str:
    if not _ACTIVE.search(word):
        return word
    core = word.rstrip(".,;:") or word
    return _span(core) + word[len(core) :]


def _span(text: str) -> str:
    if "`" not in text:
        return f"`{text}`" if text else ""
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
