"""What the cursor is on: an entity, a column, or a name that the query gives."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from smelt.analysis.query import quoted
from smelt.diagnostics import Location, SmeltError
from smelt.editor.scopes import Column, Cte, Scope, column_named, columns_under, scope_at
from smelt.editor.versions import LiveWorkspace
from smelt.project.entries import Entry, Kind
from smelt.project.sql_files import code_only, split_frontmatter
from smelt.project.tokens import Token, Tokens
from smelt.workspace.workspace import Workspace

_NAME = r'(?:"[^"\n]*+"|[\w$]++)'
_PATH = re.compile(rf'(?<![\w$.])(?!"smelt\.){_NAME}(?:\.{_NAME}?)*+')
_SEGMENT = re.compile(rf"(?:^|\.)({_NAME}?)")


class Symbol(NamedTuple):
    start: int
    end: int
    entity: str = ""
    column: str = ""
    named_at: Token | None = None
    """Where this very file names it."""
    cte: Cte | None = None


class Cursor:
    def __init__(self, workspace: LiveWorkspace, path: str, text: str, offset: int) -> None:
        self.workspace = workspace
        self.project = workspace.project
        self._file, self._text, self._offset = path, text, offset
        self.segments, self.span, self.whole = self._dotted_name()
        """The name's parts up to the one at the cursor, that part's span, and the name's."""

    @property
    def is_on_address(self) -> bool:
        return bool(self.segments) and self.segments[0].lower() == "smelt"

    @property
    def qualifier(self) -> str:
        return "".join(self.segments[-2:-1])

    @cached_property
    def entry(self) -> Entry | None:
        """The declaration that the cursor is in."""
        line = self._text.count("\n", 0, self._offset) + 1
        here = [
            entry
            for entry in self.project.entries.values()
            if self._file in (entry.path, entry.sidecar) and entry.location.line <= line
        ]
        return max(here, key=lambda entry: entry.location.line, default=None)

    @cached_property
    def scope(self) -> Scope | None:
        """None outside SQL, and in a comment or a string."""
        start, sql = self._sql
        typed = code_only(f"{sql[: max(0, self._offset - start)]}x")
        if not sql or self._offset < start or not typed.endswith("x"):
            return None
        tokens = (token._replace(start=token.start + start) for token in self._tokens)
        return scope_at(tokens, self._offset, self.columns_of)

    def symbol(self) -> Symbol | None:
        if self.is_on_address:
            _, *address = _segments(self._text[slice(*self.whole)])
            name = self.project.resolve(".".join(address))
            return Symbol(*self.whole, name) if name else None
        if not (self.segments and self.entry):
            return None
        if self._heads_declaration():
            return Symbol(*self.span, self.entry.name)
        if self.scope:
            return self._in_query(self.scope, self.entry)
        in_sql = self._sql[1] and self._offset >= self._sql[0]
        own = column_named(self.segments[-1], self.columns_of(self.entry.name))
        return Symbol(*self.span, own.entity, own.name) if own and not in_sql else None

    def columns_of(self, address: str) -> Sequence[Column]:
        name = self.project.resolve(address)
        published = name and self.workspace[name].published
        if not (name and published):
            return ()
        return [Column(column.name, name, column.name) for column in published.facts.columns]

    def type_in(self, cte: Cte, column: str) -> str | None:
        """DuckDB's word on a column of a CTE, whatever state the query is in below it."""
        sql = (
            f"{self._text[self._sql[0] : cte.end]} SELECT {quoted(column)} FROM {quoted(cte.name)}"
        )
        columns = self.workspace.columns_of(sql, Location(self._file))
        return columns[0][1] if columns else None

    def _in_query(self, scope: Scope, entry: Entry) -> Symbol | None:
        word = self.segments[-1]
        output = None if self.qualifier else column_named(word, scope.outputs)
        read = column_named(word, columns_under(self.qualifier, scope.relations))
        if output and output.named_at and (output.named_at.start == self.span[0] or not read):
            if scope.is_final and column_named(word, self.columns_of(entry.name)):
                return Symbol(*self.span, entry.name, word, output.named_at)
            read = output
        relation = next((r for r in scope.relations if _is_called(r.alias, r.named_at, word)), None)
        if relation and not self.qualifier and (self.span[1] < self.whole[1] or not read):
            return Symbol(*self.span, named_at=relation.named_at)
        return read and Symbol(*self.span, read.entity, read.original, read.named_at, read.cte)

    def _heads_declaration(self) -> bool:
        """The first word of a query, or a key that speaks of the whole."""
        start = self.span[0]
        if self._sql[1] and start >= self._sql[0]:
            return start == self._sql[0] + self._tokens[0].start
        at_margin = start == 0 or self._text[start - 1] == "\n"
        return at_margin and self._text.startswith(":", self.span[1])

    @cached_property
    def _sql(self) -> tuple[int, str]:
        """Where the query starts in the file, and its text."""
        entry = self.entry
        if entry is None or entry.origin or entry.kind in (Kind.SOURCE, Kind.SEED, Kind.STEP):
            return 0, ""
        try:
            body = split_frontmatter(entry)
        except SmeltError:
            return 0, ""
        *_, rest = self._text.split("\n", body.line - 1)
        # Past the end of the declaration's own text lies only the space before the next.
        start = len(self._text) - len(rest) + max(0, rest.find(body.sql.rstrip()))
        return start, self._text[start : max(start + len(body.sql), self._offset)]

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens.starting(Location(self._file), self._sql[1])

    def _dotted_name(self) -> tuple[list[str], tuple[int, int], tuple[int, int]]:
        text, offset = self._text, self._offset
        for found in _PATH.finditer(text, text.rfind("\n", 0, offset) + 1):
            if found.start() > offset:
                break
            if offset <= found.end():
                start = found.start()
                parts = [p for p in _SEGMENT.finditer(found[0]) if start + p.start(1) <= offset]
                span = start + parts[-1].start(1), start + parts[-1].end(1)
                return _segments(text[start : span[1]]), span, found.span()
        return [], (offset, offset), (offset, offset)


def definition(workspace: Workspace, symbol: Symbol) -> Location:
    """Of an entity, or of one of its columns."""
    entry, published = workspace.project.entries[symbol.entity], workspace[symbol.entity].published
    column = published and published.facts.column(symbol.column)
    if not (published and column):
        return entry.location
    if entry.kind is Kind.SOURCE:
        index = published.facts.columns.index(column)
        return workspace.project.source(entry.name).locate("columns", index)
    at = column.location
    return at if at and at.file == entry.path and not entry.origin else entry.location


def _segments(path: str) -> list[str]:
    return [segment.strip('"') for segment in _SEGMENT.findall(path)]


def _is_called(alias: str, named_at: Token | None, word: str) -> bool:
    return named_at is not None and word.lower() in (alias.lower(), named_at.value.lower())
