"""The layout of a .sql file: frontmatter, sections and declarations. No SQL is parsed here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.documents import Document
from smelt.project.entries import Entry

_RULE = r"[ \t]*---[ \t]*(?:\n|\Z)"
_HEADER = r"---(?<![^\n]---)[ \t]*(?i:name)[ \t]*:(?P<name>[^\n]*)---[ \t]*(?:\n|\Z)"
_KEY_FOLLOWS = r"(?=(?:[ \t]*+(?:#[^\n]*+)?\n)*+[ \t]*+[\w\"']++[ \t]*+:)"

_SECTION = re.compile(_HEADER)
_LIKE_A_SECTION = re.compile(r"^---[ \t]++[^-\s][^\n]*[ \t]---[ \t]*$", re.MULTILINE)
_CLOSING = re.compile(rf"^(?![ \t]){_RULE}", re.MULTILINE)
# `---` is also a SQL comment, so below other comments it opens frontmatter only before a key.
_OPENING = re.compile(
    rf"{_HEADER}|\s*+{_RULE}(?!\s*+--)|(?:[ \t]*+(?:--[^\n]*+)?\n)*?{_RULE}{_KEY_FOLLOWS}"
)

# Comments, literals and quoted names. One left open runs to the end, which keeps the scan linear.
INERT = r"""
    --[^\n]*
  | "[^"]*+"?
  | /(?P<comment>\*)
  | '(?<=\b[eE]')(?:[^'\\]|\\.|'')*+'?
  | '[^']*+'?
  | \$(?<![\w$].)(?P<tag>(?:[^\W\d]\w*+)?)\$.*?(?:\$(?P=tag)\$|\Z)
"""
_SKIPPED = re.compile(INERT, re.VERBOSE | re.DOTALL)
_COMMENT_EDGE = re.compile(r"/\*|\*/")

_MENTION = re.compile(r"\.(?:define|extern|test|check)\s")
_DECLARATION = re.compile(
    r"(?<![\w.])smelt\.(?:(?P<kind>test|check)\s+(?P<name>\w+)\s+(?i:AS)"
    r"|(?:define|extern)\s+(?P<function>\w+))\s*[(<]"
)
_FRONTMATTER = re.compile(
    rf"^(?:{_HEADER}|{_RULE}{_KEY_FOLLOWS})(?:(?!---)[^\n]*+\n)*+{_RULE}", re.MULTILINE
)


class Part(NamedTuple):
    """A stretch of a file that declares one thing."""

    name: str | None  # None if it takes the file's name
    text: str
    line: int
    construct: str = "model"  # or function, test, check


class Body(NamedTuple):
    frontmatter: Document
    sql: str
    line: int


def split_file(path: str, text: str) -> tuple[list[Part], list[Diagnostic]]:
    """The things that a file declares, and what is wrong with its layout."""
    headers = list(_SECTION.finditer(text))
    if not headers:
        return list(_declarations(Part(None, text, 1))), []
    sections = _cut(text, 1, [header.start() for header in headers])
    parts = [
        part
        for header, (section, line) in zip(headers, sections, strict=True)
        for part in _declarations(Part(header["name"].strip().strip("\"'"), section, line))
    ]
    return parts, list(_section_problems(path, text, headers[0].start()))


def split_frontmatter(entry: Entry) -> Body:
    text = entry.text
    opening = _OPENING.match(text)
    if not opening:
        return Body(Document(entry.path, "", entry.line), text, entry.line)
    first_line = entry.line + text.count("\n", 0, opening.end())
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        location = Location(entry.path, max(entry.line, first_line - 1))
        remedy = "put a line of exactly --- before the query"
        message = "the frontmatter is never closed"
        raise SmeltError(Diagnostic("MalformedFrontmatter", message, location, remedy))
    frontmatter = Document(entry.path, text[opening.end() : closing.start()], first_line)
    sql_line = entry.line + text.count("\n", 0, closing.end())
    return Body(frontmatter, text[closing.end() :], sql_line)


def sql_of(entry: Entry) -> Body:
    """For a scan, which must not fail: if the frontmatter is never closed, the whole text."""
    with suppress(SmeltError):
        return split_frontmatter(entry)
    return Body(Document(entry.path, "", entry.line), entry.text, entry.line)


def code_only(sql: str) -> str:
    """The SQL with comments and string literals blanked out. Offsets stay the same."""
    pieces, position = [], 0
    while match := _SKIPPED.search(sql, position):
        end = comment_end(sql, match.end()) if match["comment"] else match.end()
        kept = match[0] if match[0][0] == '"' else " " * (end - match.start())
        pieces += [sql[position : match.start()], kept]
        position = end
    return "".join([*pieces, sql[position:]])


def comment_end(sql: str, position: int) -> int:
    depth = 1  # block comments nest
    for edge in _COMMENT_EDGE.finditer(sql, position):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(sql)


def _declarations(whole: Part) -> Iterator[Part]:
    """Split at each `smelt.check`, `smelt.test` or function, which keeps its own frontmatter."""
    text = whole.text
    if not _MENTION.search(text):
        yield whole
        return
    code = code_only(_FRONTMATTER.sub(lambda block: " " * len(block[0]), text))
    found = list(_DECLARATION.finditer(code))
    if not found:
        yield whole
        return
    blocks = {block.start() for block in _FRONTMATTER.finditer(text)}
    starts, previous = [], 0
    for match in found:
        gap = range(previous + len(code[previous : match.start()].rstrip()), match.start())
        starts.append(min(blocks.intersection(gap), default=match.start()))
        previous = match.end()
    if code[: starts[0]].strip():
        yield whole._replace(text=text[: starts[0]])
    for match, (declaration, line) in zip(found, _cut(text, whole.line, starts), strict=True):
        name = match["name"] or match["function"]
        yield Part(name, declaration, line, match["kind"] or "function")


def _cut(text: str, line: int, starts: list[int]) -> Iterator[tuple[str, int]]:
    """The text from each start to the next, with its line. Space between them belongs to none."""
    line += text.count("\n", 0, starts[0])
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        yield text[start:end].rstrip() + "\n", line
        line += text.count("\n", start, end)


def _section_problems(path: str, text: str, first_section: int) -> Iterator[Diagnostic]:
    def problem(offset: int, message: str) -> Diagnostic:
        location = Location(path, text.count("\n", 0, offset) + 1)
        remedy = "start each model with --- name: its_name ---, and comments with two dashes"
        return Diagnostic("MalformedSection", message, location, remedy)

    if stray := re.search(r"\S", code_only(text[:first_section])):
        yield problem(stray.start(), "text before the first section belongs to no model")
    for line in _LIKE_A_SECTION.finditer(text):
        if not _SECTION.match(line[0]):
            yield problem(line.start(), "this line looks like a section header but is not one")
            return
