"""An editor without a screen: pygls's client, talking to `smelt lsp` over stdio."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, Self, TypeVar

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

T = TypeVar("T")

PATIENCE = 60
CAPABLE = lsp.ClientCapabilities(
    workspace=lsp.WorkspaceClientCapabilities(
        code_lens=lsp.CodeLensWorkspaceClientCapabilities(refresh_support=True)
    ),
    window=lsp.WindowClientCapabilities(show_document=lsp.ShowDocumentClientCapabilities(True)),
)


class Editor:
    """Paths are relative to `root`. Messages arrive only while a method is waiting."""

    def __init__(self, root: Path, capabilities: lsp.ClientCapabilities = CAPABLE) -> None:
        self.root = root
        self.published: dict[str, lsp.PublishDiagnosticsParams] = {}
        self.shown: list[str] = []
        """The documents and messages that the server asked to show."""
        self.lens_refreshes = 0
        self.log = ""
        self.client = LanguageClient("editor", "1")
        self._capabilities = capabilities
        self._versions: dict[str, int] = {}
        self._runner = asyncio.Runner()
        self._news = asyncio.Event()
        self._on(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, self._note_diagnostics)
        self._on(lsp.WORKSPACE_CODE_LENS_REFRESH, self._note_refresh)
        self._on(lsp.WINDOW_SHOW_MESSAGE, lambda params: self.shown.append(params.message))
        self._on(lsp.WINDOW_SHOW_DOCUMENT, self._show_document)

    def __enter__(self) -> Self:
        self.wait(self.client.start_io(sys.executable, "-m", "smelt", "lsp"))
        assert self.client._server and self.client._server.stderr
        self.process = self.client._server
        self._stderr = self._runner.get_loop().create_task(self.client._server.stderr.read())
        params = lsp.InitializeParams(self._capabilities, root_uri=self.root.as_uri())
        self.wait(self.client.initialize_async(params))
        self.client.initialized(lsp.InitializedParams())
        return self

    def __exit__(self, *_: object) -> None:
        async def stop() -> None:
            await self.client.shutdown_async(None)
            self.client.exit(None)
            await self.client.stop()  # type: ignore[no-untyped-call]
            self.log = (await self._stderr).decode()

        try:
            self.wait(stop())
        finally:
            if self.process.returncode is None:
                self.process.kill()
            self._runner.close()

    @property
    def open_paths(self) -> list[str]:
        return list(self._versions)

    def wait(self, call: Coroutine[Any, Any, T]) -> T:
        return self._runner.run(asyncio.wait_for(call, PATIENCE))

    def until(self, holds: Callable[[], object]) -> None:
        async def listen() -> None:
            while not holds():
                self._news.clear()
                await self._news.wait()

        self.wait(listen())

    def document(self, path: str) -> lsp.TextDocumentIdentifier:
        return lsp.TextDocumentIdentifier((self.root / path).as_uri())

    def type(self, path: str, text: str) -> None:
        """Make this the buffer's text, opening it if need be, and wait for its diagnostics."""
        version, uri = self.send(path, text), self.document(path).uri
        self.until(lambda: uri in self.published and self.published[uri].version == version)

    def send(self, path: str, text: str) -> int:
        uri = self.document(path).uri
        version = self._versions[path] = self._versions.get(path, 0) + 1
        if version == 1:
            item = lsp.TextDocumentItem(uri, Path(path).suffix[1:], version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        else:
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            params = lsp.DidChangeTextDocumentParams(document, [change])
            self.client.text_document_did_change(params)
        return version

    def close(self, path: str) -> None:
        del self._versions[path]
        self.published.pop(self.document(path).uri, None)
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.document(path)))

    def diagnostics(self, path: str) -> list[lsp.Diagnostic]:
        published = self.published.get(self.document(path).uri)
        return list(published.diagnostics) if published else []

    def lenses(self, path: str) -> list[lsp.CodeLens]:
        """The server answers once its diff has caught up."""
        params = lsp.CodeLensParams(self.document(path))
        lenses = self.wait(self.client.text_document_code_lens_async(params))
        return list(lenses or ())

    def _on(self, method: str, handle: Callable[[Any], object]) -> None:
        def handler(params: Any) -> object:
            self._news.set()
            return handle(params)

        self.client.feature(method)(handler)

    def _note_diagnostics(self, params: lsp.PublishDiagnosticsParams) -> None:
        self.published[params.uri] = params

    def _note_refresh(self, _: None) -> None:
        self.lens_refreshes += 1

    def _show_document(self, params: lsp.ShowDocumentParams) -> lsp.ShowDocumentResult:
        self.shown.append(Path(to_fs_path(params.uri) or "").read_text(encoding="utf-8"))
        return lsp.ShowDocumentResult(success=True)
