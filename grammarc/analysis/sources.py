"""Reading a file and all that it imports."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from grammarc.analysis.memo import Memo
from grammarc.core import library, limits
from grammarc.core.diagnostics import Diagnostic, Place, diagnostic, replacement
from grammarc.core.files import relative
from grammarc.core.terminals import Terminal
from grammarc.core.text import near_matches, quote
from grammarc.corpus.source import decoder_for
from grammarc.syntax import statements
from grammarc.syntax.nodes import Directive, Statement
from grammarc.syntax.statements import Block


class Document:
    def __init__(self, path: str, blocks: list[Block], importer: "Document | None") -> None:
        self.path, self.blocks, self.importer = path, blocks, importer
        self._directives = [each for block in blocks for each in block.statements if type(each.node) is Directive]

    def directives(self, name: str) -> Iterator[Statement]:
        return (statement for statement in self._directives if statement.node.name.text == name)

    def chain(self) -> "Iterator[Document]":
        """This document and those through which it was imported."""
        document: Document | None = self
        while document:
            yield document
            document = document.importer


class Sources:
    """Reads files, and notes what goes wrong as diagnostics."""

    def __init__(
        self,
        encoding: str,
        diagnostics: list[Diagnostic],
        buffers: Mapping[str, str] | None = None,
        memo: Memo | None = None,
    ) -> None:
        """`buffers` holds an editor's unsaved texts, by real path."""
        decoder_for(encoding)  # refuses a wrong name
        self.encoding = encoding
        self.diagnostics = diagnostics
        self.memo = memo
        self._buffers = buffers

    def text(self, path: str, asked_at: Place, diagnostics: list[Diagnostic]) -> str | None:
        if self._buffers and (text := self._buffers.get(os.path.realpath(path))) is not None:
            return text.removeprefix("\ufeff")
        encoding = "utf-8" if library.name_of(path) else self.encoding
        try:
            with Path(path).open("rb") as stream:
                data = stream.read(limits.SOURCE_BYTES + 1)
            # Stray bytes are kept apart, and are reported only where they are outside comments.
            text = data[: limits.SOURCE_BYTES].decode(encoding, "surrogateescape")
        except UnicodeError:
            text = "\0"
        except (OSError, ValueError) as error:
            diagnostics.append(missing(path, getattr(error, "strerror", None) or str(error), asked_at))
            return None
        if len(data) > limits.SOURCE_BYTES:
            message = f"{path} is larger than {limits.SOURCE_BYTES >> 20} MiB"
            diagnostics.append(diagnostic("too-large", message, asked_at))
        elif "\0" in text:
            hint = "save it as UTF-8, or name its encoding, as in --encoding utf-16"
            diagnostics.append(diagnostic("encoding", f"{path} is not {encoding} text", asked_at, hint=hint))
        else:
            return text.removeprefix("\ufeff")
        return None

    def documents(self, text: str, path: str) -> list[Document]:
        """The document and its imports, each once, and each after those that it imports."""
        root = self._document(text.removeprefix("\ufeff"), path, None)
        seen = {os.path.realpath(path)}
        stack = [(root, os.path.realpath(path), root.directives("import"))]
        found = []
        while stack:
            document, _, imports = stack[-1]
            statement = next(imports, None)
            if statement is None:
                found.append(stack.pop()[0])
            elif target := self._target(statement):
                identity, place = os.path.realpath(target), statement.place(statement.node.argument)
                open_files = [entry[1] for entry in stack]
                if identity in open_files:
                    cycle = [entry[0].path for entry in stack[open_files.index(identity) :]]
                    message = f"this import goes round in a circle: {' → '.join([*cycle, target])}"
                    self.diagnostics.append(diagnostic("import-cycle", message, place))
                elif identity not in seen and (content := self.text(target, place, self.diagnostics)) is not None:
                    seen.add(identity)
                    child = self._document(content, target, document)
                    stack.append((child, identity, child.directives("import")))
        return found

    def _document(self, text: str, path: str, importer: Document | None) -> Document:
        reading = statements.reread(text, path, self.memo.recall(path) if self.memo else None)
        if self.memo:
            self.memo.keep(path, reading)
        return Document(path, reading.blocks, importer)

    def _target(self, statement: Statement) -> str | None:
        if target := imported(statement):
            return target
        argument = statement.node.argument
        message = f"the standard library has no `{statement.source(argument)}`"
        hint = f"it has `{'`, `'.join(library.NAMES)}`; a file's path goes in quotes"
        self.diagnostics.append(diagnostic("missing-file", message, statement.place(argument), hint=hint))
        return None


def imported(statement: Statement) -> str | None:
    """The path that an `%import` names."""
    symbols = statement.node.argument.symbols
    if symbols and isinstance(symbols[0], Terminal):
        return beside(statement, symbols[0].text)
    return library.path_of(statement.source(statement.node.argument))


def beside(statement: Statement, written: str) -> str:
    """A path as written in a statement, which is relative to the statement's file."""
    return str(Path(statement.path).parent / system_name(written))


def system_name(written: str) -> str:
    """A path or glob as this system spells it. Under an ASCII locale, names are taken to be UTF-8."""
    name = written.replace("\\", "/").replace("\0", "")
    return os.fsdecode(name.encode("utf-8", "surrogatepass")) if sys.getfilesystemencoding() == "ascii" else name


def missing(path: str, reason: str, asked_at: Place) -> Diagnostic:
    file = Path(path)
    try:
        meant = near_matches(file.name, [other.name for other in file.parent.iterdir()], 1)
    except (OSError, ValueError):
        meant = []
    fixes = []
    if meant and asked_at.source:
        fixes.append(replacement(asked_at, quote(relative(file.parent / meant[0], Path(asked_at.path).parent))))
    hint = f"did you mean {meant[0]}?" if meant else ""
    return diagnostic("missing-file", f"cannot read {path}: {reason.lower()}", asked_at, hint=hint, fixes=fixes)
