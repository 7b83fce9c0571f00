"""From a file to its checked sections and all its diagnostics."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from grammarc.analysis import allow as allowing
from grammarc.analysis.section import Section, unreadable
from grammarc.analysis.sources import Document, Sources
from grammarc.core.diagnostics import CompileError, Diagnostic, Place, diagnostic
from grammarc.core.files import PathLike
from grammarc.core.kinds import EVERYWHERE, KINDS, code_for
from grammarc.core.memory import collector_paused
from grammarc.syntax.nodes import Broken, Directive
from grammarc.syntax.statements import Block

TEXT_PATH = "<text>"


class Program(NamedTuple):
    path: str
    sections: list[tuple[Section, Any]]  # each as written, and as its kind's `check` returned it
    diagnostics: list[Diagnostic]

    def require_no_errors(self) -> None:
        if any(found.severity == "error" for found in self.diagnostics):
            raise CompileError(self.diagnostics)


def check(path: PathLike, *, encoding: str = "utf-8", allow: Iterable[str] = ()) -> list[Diagnostic]:
    """Every diagnostic of a file and its imports, in source order."""
    return analyse(os.fspath(path), encoding=encoding, allow=allow).diagnostics


def check_text(text: str, *, allow: Iterable[str] = ()) -> list[Diagnostic]:
    """As `check`, for source in a string. Its paths are relative to the working directory."""
    return analyse(TEXT_PATH, text, allow=allow).diagnostics


@collector_paused()
def analyse(path: str, text: str | None = None, *, encoding: str = "utf-8", allow: Iterable[str] = ()) -> Program:
    """Checks `text` as the content of `path`, or else the file itself."""
    allowed = allowing.from_caller(allow)
    diagnostics: list[Diagnostic] = []
    sources = Sources(encoding, diagnostics)
    if text is None and (text := sources.text(path, Place(path))) is None:
        return Program(path, [], diagnostics)
    documents = sources.documents(text, path)
    sections = _sections(documents, allowed, diagnostics)
    checked = [(section, code_for("analysis", section.kind).check(section)) for section in sections]
    for section in sections:
        diagnostics += (found for found in section.diagnostics if not allowing.silences(section.allowed, found))
    if not sections and not diagnostics:
        hint = "a rule looks like this: S -> 'hello' 'world'"
        diagnostics.append(diagnostic("empty-section", "this file has no rules", Place(path), hint=hint))
    order = {document.path: number for number, document in enumerate(documents)}
    diagnostics.sort(key=lambda found: (order.get(found.path, len(order)), found.line, found.column))
    return Program(path, checked, diagnostics)


def _sections(documents: list[Document], allowed: set[str], diagnostics: list[Diagnostic]) -> list[Section]:
    """Blocks of one kind and name make one section, whichever files they are in."""
    in_file = {doc.path: allowing.from_source(doc.blocks[0].statements, diagnostics) for doc in documents}
    sections: dict[tuple[str, str], Section] = {}
    for document in documents:
        chain = list(document.chain())
        inherited = allowed.union(*(in_file[link.path] for link in chain))
        for block in document.blocks:
            if block.header and isinstance(block.header.node, Broken):
                diagnostics.append(unreadable(block.header))
            if block.kind not in KINDS or _is_preamble(block):
                diagnostics += (unreadable(found) for found in block.statements if isinstance(found.node, Broken))
                continue
            place = (block.header or block.statements[0]).place()
            section = sections.setdefault((block.kind, block.name), Section(block.kind, block.name, place))
            section.depths[document.path] = len(chain)
            section.allowed |= inherited
            if block.header:
                section.allowed |= allowing.from_source(block.statements, diagnostics)
            section.add(block.statements)
    return list(sections.values())


def _is_preamble(block: Block) -> bool:
    """Whether the statements above the first header speak only of the file, and so form no grammar."""
    return block.header is None and all(
        found.node.name.text in EVERYWHERE if isinstance(found.node, Directive) else found.text.lstrip()[0] == "%"
        for found in block.statements
    )
