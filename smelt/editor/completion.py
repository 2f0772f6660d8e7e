"""What can be typed at the cursor: the next part of an address, or a column."""

from collections.abc import Iterator

from lsprotocol import types as lsp
from sqlglot.generators.duckdb import DuckDBGenerator

from smelt.analysis.query import quoted
from smelt.editor.cursor import Cursor
from smelt.editor.scopes import Column, columns_under
from smelt.project.entries import Kind
from smelt.project.names import short_name

_ICONS = {
    Kind.MODEL: lsp.CompletionItemKind.Class,
    Kind.SOURCE: lsp.CompletionItemKind.Interface,
    Kind.SEED: lsp.CompletionItemKind.Enum,
    Kind.FUNCTION: lsp.CompletionItemKind.Function,
}


def completions(cursor: Cursor) -> list[lsp.CompletionItem]:
    items = _addresses(cursor) if cursor.is_on_address and cursor.qualifier else _columns(cursor)
    first: dict[tuple[str, object], lsp.CompletionItem] = {}
    for item in items:
        first.setdefault((item.label, item.kind), item)
    return list(first.values())


def _addresses(cursor: Cursor) -> Iterator[lsp.CompletionItem]:
    typed = "".join(f"{segment.lower()}." for segment in cursor.segments[1:-1])
    in_step = cursor.entry is not None and cursor.entry.kind is Kind.STEP
    folders = set()
    for name, entry in cursor.project.entries.items():
        wanted = entry.kind is Kind.SOURCE if in_step else entry.kind in _ICONS
        if not wanted or entry is cursor.entry or not name.lower().startswith(typed):
            continue
        segment, is_folder, _ = name[len(typed) :].partition(".")
        if is_folder:
            folders.add(segment)
        else:
            yield _item(segment, _ICONS[entry.kind], entry.kind.value, bare=in_step)
    for folder in sorted(folders):
        yield _item(folder, lsp.CompletionItemKind.Module, "folder", bare=in_step)


def _columns(cursor: Cursor) -> Iterator[lsp.CompletionItem]:
    if cursor.scope is None:
        return
    for column in columns_under(cursor.qualifier, cursor.scope.relations):
        detail = _type_and_owner(cursor, column)
        yield _item(column.name, lsp.CompletionItemKind.Field, detail, bare=False)


def _type_and_owner(cursor: Cursor, column: Column) -> str | None:
    published = column.entity and cursor.workspace[column.entity].published
    facts = published and published.facts.column(column.original)
    return f"{facts.type} · {short_name(column.entity)}" if facts else None


def _item(
    name: str, kind: lsp.CompletionItemKind, detail: str | None, *, bare: bool
) -> lsp.CompletionItem:
    is_plain = name.isidentifier() and name.lower() not in DuckDBGenerator.RESERVED_KEYWORDS
    written = None if bare or is_plain else quoted(name)
    return lsp.CompletionItem(name, kind=kind, detail=detail, insert_text=written)
