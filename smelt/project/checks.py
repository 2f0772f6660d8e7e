"""A check: a query over built data, of which every row is a violation."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from smelt.diagnostics import Diagnostic, Location, SmeltError
from smelt.project.entries import Entry
from smelt.project.sql_files import code_only, split_frontmatter
from smelt.project.validation import AnyCase, Block, Names, validate

_CODE = "MalformedCheck"
_QUERY = re.compile(r"[^(]*+\((.*)\)[\s;]*+", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    path: str
    sql: str
    first_line: int
    severity: Literal["error", "warn"]
    description: str | None = None
    tags: tuple[str, ...] = ()


class _Frontmatter(Block):
    severity: Annotated[Literal["error", "warn"], AnyCase] = "error"
    description: str | None = None
    tags: Names = ()


def load_check(entry: Entry) -> Check:
    frontmatter, text, line = split_frontmatter(entry)
    settings, _ = validate(_Frontmatter, frontmatter.parse(_CODE), _CODE).accept(frontmatter.locate)
    query = _QUERY.fullmatch(code_only(text))
    if not query or not query[1].strip():
        message = "a check is one query in brackets"
        remedy = "write smelt.check its_name AS (SELECT ...)"
        raise SmeltError(Diagnostic(_CODE, message, Location(entry.path, line), remedy))
    start, end = query.span(1)
    return Check(
        entry.name,
        entry.path,
        text[start:end],
        line + text.count("\n", 0, start),
        settings.severity,
        settings.description,
        settings.tags,
    )
