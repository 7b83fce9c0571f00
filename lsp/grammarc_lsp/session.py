"""The editor's open files, and translation between its positions and the compiler's places."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from lsprotocol import types as lsp
from pygls import uris

from grammarc.core.diagnostics import Diagnostic, Edit, Place
from grammarc.core.text import printable
from grammarc.ide.names import Cursor
from grammarc.ide.workspace import View, Workspace
from grammarc_lsp.lines import Lines

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "info": lsp.DiagnosticSeverity.Information,
}
_FADED = {"dead-rule", "unreachable-symbol", "duplicate-rule"}


class _Pointing(Protocol):
    text_document: lsp.TextDocumentIdentifier
    position: lsp.Position


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.encoding = "utf-16"  # of positions
        self.versions: dict[str, int] = {}  # by path, of the open files
        self._open: dict[str, tuple[str, Lines]] = {}  # by path: the URI as the client spells it, and the text
        # The same for any path in a place, until something changes.
        self._uris: dict[str, str] = {}
        self._lines: dict[str, Lines] = {}

    def open(self, uri: str, text: str, version: int) -> None:
        self._open[path_of(uri)] = (uri, Lines(text, self.encoding))
        self.change(uri, [], version)

    def change(self, uri: str, changes: Iterable[lsp.TextDocumentContentChangeEvent], version: int) -> None:
        if (path := path_of(uri)) not in self._open:
            return
        for change in changes:
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                start, end = change.range.start, change.range.end
                self._open[path][1].replace((start.line, start.character), (end.line, end.character), change.text)
            else:
                self._open[path] = (uri, Lines(change.text, self.encoding))
        self.versions[path] = version
        self.workspace.edit(path, str(self._open[path][1]))
        self._forget()

    def close(self, uri: str) -> None:
        self._open.pop(path := path_of(uri), None)
        self.versions.pop(path, None)
        self.workspace.edit(path, None)
        self._forget()

    def scan(self, folders: Iterable[str]) -> None:
        self.workspace.scan(map(path_of, folders))
        self._forget()

    def views(self, document: lsp.TextDocumentIdentifier) -> list[View]:
        return self.workspace.views(path_of(document.uri))

    def uri(self, path: str) -> str:
        """Without reading the file, which may be a corpus."""
        if path not in self._uris:
            real = os.path.realpath(path)
            self._uris[path] = self._open[real][0] if real in self._open else Path(real).as_uri()
        return self._uris[path]

    def lines(self, path: str) -> Lines:
        if path not in self._lines:
            real = os.path.realpath(path)
            is_open = real in self._open
            self._lines[path] = self._open[real][1] if is_open else Lines(self.workspace.text(real), self.encoding)
        return self._lines[path]

    def at(self, params: _Pointing) -> tuple[list[View], Cursor]:
        document, position = params.text_document, params.position
        column = self.lines(path_of(document.uri)).column(position.line, position.character)
        return self.views(document), (position.line + 1, column + 1)

    def range(self, place: Place) -> lsp.Range:
        lines, first, last = self.lines(place.path), place.line - 1, place.end_line - 1
        return lsp.Range(
            lsp.Position(first, lines.units(first, place.column - 1)),
            lsp.Position(last, lines.units(last, place.end_column - 1)),
        )

    def location(self, place: Place) -> lsp.Location:
        return lsp.Location(self.uri(place.path), self.range(place))

    def text_edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.range(edit.place), edit.text.replace("\n", self.lines(edit.place.path).ending))

    def edits(self, edits: Iterable[Edit]) -> lsp.WorkspaceEdit:
        changes: dict[str, list[lsp.TextEdit]] = {}
        for edit in edits:
            changes.setdefault(self.uri(edit.place.path), []).append(self.text_edit(edit))
        return lsp.WorkspaceEdit(changes=changes)

    def diagnostic(self, found: Diagnostic) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(self.location(label.place), printable(label.text or "also here"))
            for label in found.related
        ]
        return lsp.Diagnostic(
            range=self.range(found.place),
            message="\n".join(printable(text) for text in (found.message, found.label, found.hint) if text),
            severity=_SEVERITIES[found.severity],
            code=found.code,
            source="grammarc",
            tags=[lsp.DiagnosticTag.Unnecessary] if found.code in _FADED else None,
            related_information=related or None,
        )

    def _forget(self) -> None:
        self._uris.clear()
        self._lines.clear()


def path_of(uri: str) -> str:
    """A buffer that has no file, such as `untitled:Untitled-1`, counts as lying in the working directory."""
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.realpath((path or uri.replace("/", "%2F")).replace("\0", ""))
