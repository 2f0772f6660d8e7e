"""The protocol: each message becomes a job for the worker, and its result an answer."""

import asyncio
import os
import re
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from smelt.diagnostics import Diagnostic
from smelt.editor.completion import completions
from smelt.editor.cursor import Cursor, definition
from smelt.editor.findings import COVERAGE, DOWNGRADE
from smelt.editor.hover import describe
from smelt.editor.positions import Text, name_in
from smelt.editor.projects import Answer, Projects
from smelt.editor.session import Session

SHOW_REPORT = "smelt.showReport"

T = TypeVar("T")
_Change = lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams
_Place = lsp.HoverParams | lsp.CompletionParams | lsp.DefinitionParams


def serve() -> None:
    """Over standard input and output, until the editor says to stop or goes away."""
    sys.setswitchinterval(0.001)  # Each message takes several turns from a busy worker.
    with TemporaryDirectory(prefix="smelt-") as reports:
        server = _Server(Path(reports))
        try:
            server.start_io()
        finally:
            server.projects.stop()


class _Server(LanguageServer):
    def __init__(self, reports: Path) -> None:
        super().__init__("smelt", version("smelt"), lsp.TextDocumentSyncKind.Full)
        self.reports = reports
        self.projects = Projects(self)
        self.loop: asyncio.AbstractEventLoop | None = None
        self.opened: dict[Path, tuple[str, int]] = {}
        """The URI and version of each buffer, as far as the worker has come."""
        self.feature(lsp.INITIALIZED)(_start)
        self.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_edit)
        self.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(lambda params: _edit(self, params))
        self.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_close)
        for method in (lsp.TEXT_DOCUMENT_DID_SAVE, lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES):
            self.feature(method)(lambda _: self.projects.submit(self.projects.look_soon))
        self.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
        self.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
        self.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(["."]))(_complete)
        self.feature(lsp.TEXT_DOCUMENT_CODE_LENS)(_lenses)
        self.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)(_actions)
        self.command(SHOW_REPORT)(_show_report)

    def diagnostics(self, file: Path, text: str, found: list[Diagnostic], reviewed: bool) -> None:
        lines = self.text(text)
        marks = [_mark(one, lines) for one in found]
        uri, version = self.opened.get(file) or (self.uri(file), None)
        params = lsp.PublishDiagnosticsParams(uri, marks, version if reviewed else None)
        self._from_worker(lambda: self.text_document_publish_diagnostics(params))

    def lenses_changed(self) -> None:
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._from_worker(lambda: self.workspace_code_lens_refresh(None))

    def text(self, text: str) -> Text:
        return Text(text, self.workspace.position_codec)

    def uri(self, file: Path) -> str:
        return self.opened[file][0] if file in self.opened else from_fs_path(str(file)) or ""

    def _from_worker(self, send: Callable[[], object]) -> None:
        if self.loop and not self.loop.is_closed():
            self.loop.call_soon_threadsafe(send)


def _start(ls: _Server, _: lsp.InitializedParams) -> None:
    ls.loop = asyncio.get_running_loop()
    uris = [folder.uri for folder in ls.workspace.folders.values()] or [ls.workspace.root_uri]
    folders = [folder for uri in uris if (folder := _file(uri or ""))]
    ls.projects.submit(lambda: ls.projects.open_folders(folders))


def _edit(ls: _Server, params: _Change) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    text = ls.workspace.get_text_document(uri).source

    def edit(file: Path) -> None:
        ls.opened[file] = uri, version
        ls.projects.edit(file, text)

    if file := _file(uri):
        ls.projects.submit(lambda: edit(file))


def _close(ls: _Server, params: lsp.DidCloseTextDocumentParams) -> None:
    def close(file: Path) -> None:
        ls.opened.pop(file, None)
        ls.projects.edit(file, None)

    if file := _file(params.text_document.uri):
        ls.projects.submit(lambda: close(file))


async def _hover(ls: _Server, params: lsp.HoverParams) -> lsp.Hover | None:
    def answer(_: Session, cursor: Cursor, text: Text) -> lsp.Hover | None:
        symbol = cursor.symbol()
        if symbol is None or not (card := describe(cursor, symbol)):
            return None
        content = lsp.MarkupContent(lsp.MarkupKind.Markdown, card)
        return lsp.Hover(content, text.between(symbol.start, symbol.end))

    return await _at_cursor(ls, params, answer)


async def _definition(ls: _Server, params: lsp.DefinitionParams) -> lsp.Location | None:
    def answer(session: Session, cursor: Cursor, text: Text) -> lsp.Location | None:
        symbol = cursor.symbol()
        if symbol and (name := symbol.named_at):
            return lsp.Location(params.text_document.uri, text.between(name.start, name.end))
        if symbol is None or not symbol.entity:
            return None
        at = definition(cursor.workspace, symbol)
        span = ls.text(session.text(at.file)).line(at.line, symbol.column)
        return lsp.Location(ls.uri(session.root / at.file), span)

    return await _at_cursor(ls, params, answer)


async def _complete(ls: _Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem] | None:
    return await _at_cursor(ls, params, lambda _, cursor, __: completions(cursor))


async def _lenses(ls: _Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    uri = params.text_document.uri

    def answer(session: Session, path: str) -> list[lsp.CodeLens]:
        text = ls.text(session.text(path))
        return [
            lsp.CodeLens(
                text.line(at.line), lsp.Command(title, SHOW_REPORT, arguments=[uri, model])
            )
            for model, at, title in session.lenses()
            if at.file == path
        ]

    return await _ask(ls, uri, answer, reviewed=True) or []


async def _actions(ls: _Server, params: lsp.CodeActionParams) -> list[lsp.Command]:
    """The lens again, on its own line, for editors that show none."""
    lenses = await _lenses(ls, lsp.CodeLensParams(params.text_document))
    lines = range(params.range.start.line, params.range.end.line + 1)
    return [lens.command for lens in lenses if lens.command and lens.range.start.line in lines]


async def _show_report(ls: _Server, uri: str, model: str) -> str | None:
    report = await _ask(ls, uri, lambda session, _: session.report_of(model), reviewed=True)
    window = ls.client_capabilities.window
    if report and window and window.show_document and window.show_document.support:
        file = ls.reports / (re.sub(r"[^\w.-]", "_", model)[-60:] + ".txt")
        file.write_text(f"{report}\n", encoding="utf-8")
        ls.window_show_document(lsp.ShowDocumentParams(file.as_uri(), take_focus=True))
    elif report:
        ls.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, report))
    return report


async def _at_cursor(
    ls: _Server, params: _Place, answer: Callable[[Session, Cursor, Text], T]
) -> T | None:
    def at(session: Session, path: str) -> T | None:
        if (workspace := session.workspace()) is None:
            return None
        text = ls.text(session.text(path))
        cursor = Cursor(workspace, path, text.source, text.offset(params.position))
        return answer(session, cursor, text)

    return await _ask(ls, params.text_document.uri, at, reviewed=False)


async def _ask(ls: _Server, uri: str, answer: Answer[T], *, reviewed: bool) -> T | None:
    file = _file(uri)
    if file is None:
        return None
    return await asyncio.wrap_future(ls.projects.ask(file, answer, reviewed=reviewed))


def _mark(found: Diagnostic, text: Text) -> lsp.Diagnostic:
    line = found.location.line if found.location else 1
    severity = lsp.DiagnosticSeverity[found.severity.title()]
    return lsp.Diagnostic(
        text.line(line, "" if found.code == DOWNGRADE else name_in(found.message)),
        found.message + (f"\nhint: {found.remedy}" if found.remedy else ""),
        lsp.DiagnosticSeverity.Information if found.code == COVERAGE else severity,
        found.code,
        source="smelt",
    )


def _file(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(os.path.normpath(path)) if path else None
