"""The server's life: keeping up with the editor's files, and publishing their diagnostics."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from grammarc.core.memory import collector_paused
from grammarc.ide.workspace import Workspace, by_file, files
from grammarc_lsp.live import Live
from grammarc_lsp.session import Session


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls never answers a request that it cannot read, and the client would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise


class Server(LanguageServer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("grammarc", version("grammarc"), protocol_cls=_Protocol)
        self.session = Session(workspace)
        self.live = Live(workspace, self._tested)
        self._published: dict[str, str] = {}  # the URI of each file that shows diagnostics
        self._due: asyncio.TimerHandle | None = None
        # These take the place of pygls's own copy of each text; lines.py says why.
        handlers: dict[str, Callable[..., None]] = {
            lsp.TEXT_DOCUMENT_DID_OPEN: self._opened,
            lsp.TEXT_DOCUMENT_DID_CHANGE: self._changed,
            lsp.TEXT_DOCUMENT_DID_CLOSE: self._closed,
        }
        for method, handler in handlers.items():
            self.protocol.fm.add_builtin_feature(method, handler)

    def begin(self) -> None:
        self.session.encoding = self.workspace.position_encoding or "utf-16"
        self.rescan()
        abilities = self.client_capabilities.workspace
        if abilities and (watching := abilities.did_change_watched_files) and watching.dynamic_registration:
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher("**/*")])
            watch = lsp.Registration("sources", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(lsp.RegistrationParams([watch]))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A refusal, such as of a rename, is already in the response."""
        if not isinstance(error, JsonRpcException):
            super().report_server_error(error, source)

    def rescan(self) -> None:
        self.session.scan(list(self.workspace.folders) or filter(None, [self.workspace.root_uri]))
        self._check_soon()

    @collector_paused()
    def publish(self) -> None:
        """The collector's turn comes once the diagnostics are sent."""
        session, programs = self.session, self.session.workspace.programs()
        found = by_file(
            each for program in programs for each in (*program.diagnostics, *self.live.diagnostics(program))
        )
        paths = [*(path for program in programs for path in files(program)), *found]
        uris = {path: session.uri(path) for path in paths}
        for path, uri in (self._published | uris).items():
            shown = [session.diagnostic(each) for each in found.get(path, ())]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, shown, session.versions.get(path)))
        self._published = uris

    def _tested(self) -> None:
        self.publish()
        abilities = self.client_capabilities.workspace
        if abilities and abilities.code_lens and abilities.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def _opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        self.session.open(params.text_document.uri, params.text_document.text, params.text_document.version)
        self._check_soon()

    def _changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        self.session.change(params.text_document.uri, params.content_changes, params.text_document.version)
        self._check_soon()

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self.session.close(params.text_document.uri)
        self._check_soon()

    def _check_soon(self) -> None:
        """Changes that queued up during one check are all read before the next."""
        if self._due:
            self._due.cancel()
        self._due = asyncio.get_running_loop().call_later(0.001, self.publish)
        self.live.changed()
