"""A unit test: a query over models, rows that stand in for their inputs, and the rows expected."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from smelt.diagnostics import Location
from smelt.project.entries import Entry
from smelt.project.sql_files import split_frontmatter
from smelt.project.tokens import Cursor, Tokens
from smelt.project.validation import Block, Names, validate

CTE_MARK = "#"
"""In a test's query, `smelt.model#cte` is rewritten as the address `smelt.model."#".cte`."""

_CODE = "MalformedTest"
_FORM = "smelt.test name AS (SELECT ...) PASSING input AS ({a: 1}, {a: 2}) EXPECT ({b: 3})"


class Row(NamedTuple):
    values: Mapping[str, str]
    """SQL, by the column's name in lower case."""
    location: Location


class Mock(NamedTuple):
    address: str
    rows: tuple[Row, ...]
    location: Location


@dataclass(frozen=True, slots=True)
class UnitTest:
    name: str
    location: Location
    sql: str
    sql_start: Location
    mocks: tuple[Mock, ...]
    expected: tuple[Row, ...]
    check_order: bool
    cases: int


class _Options(Block):
    check_order: bool = False
    cases: Annotated[int, Field(ge=1, le=10_000)] = 10


class _Frontmatter(Block):
    test: _Options = _Options.model_construct()
    description: str | None = None
    tags: Names = ()


def load_unit_test(entry: Entry) -> UnitTest:
    frontmatter, text, line = split_frontmatter(entry)
    settings, _ = validate(_Frontmatter, frontmatter.parse(_CODE), _CODE).accept(frontmatter.locate)
    cursor = Cursor(tokens := Tokens.starting(Location(entry.path, line), text), _CODE, _FORM)
    location = cursor.at
    cursor.dotted_name()
    cursor.name()
    cursor.expect("as")
    query = cursor.bracketed()
    mocks = []
    while cursor.take("passing"):
        at, address = cursor.at, cursor.dotted_name().removeprefix("smelt.")
        cursor.expect("as")
        mocks.append(Mock(address, _rows(cursor), at))
    cursor.expect("expect")
    expected = _rows(cursor)
    cursor.finish()
    return UnitTest(
        entry.name,
        location,
        _with_cte_addresses(tokens, query),
        tokens.at(query.start),
        tuple(mocks),
        expected,
        settings.test.check_order,
        settings.test.cases,
    )


def _rows(cursor: Cursor) -> tuple[Row, ...]:
    cursor.expect("(")
    return tuple(_row(cursor) for _ in cursor.each_until(")"))


def _row(cursor: Cursor) -> Row:
    tokens, at = cursor.tokens, cursor.at
    fields = tokens.items(cursor.bracketed("{"))
    end, values = cursor.index, {}
    for field in fields:
        cursor.index = field.start
        name = (cursor.advance().value if cursor.next.kind == "string" else cursor.name()).lower()
        cursor.expect(":")
        if name in values or not field[2:]:
            raise cursor.error(f"{name} needs exactly one value in a row")
        values[name] = tokens.spelling(field[2:])
    cursor.index = end
    return Row(values, at)


def _with_cte_addresses(tokens: Tokens, span: range) -> str:
    whole = tokens.offsets(span)
    marks = [
        tokens[index].start
        for index in span
        if tokens[index].word == CTE_MARK and tokens[index + 1].is_name
    ]
    starts, ends = [whole.start, *(mark + 1 for mark in marks)], [*marks, whole.stop]
    return f'."{CTE_MARK}".'.join(tokens.text[a:b] for a, b in zip(starts, ends, strict=True))
