"""From a file to its checked sections and all its diagnostics."""

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from grammarc.analysis import allow as allowing
from grammarc.analysis import heads, training
from grammarc.analysis.memo import Memo
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section, unreadable
from grammarc.analysis.sources import Document, Sources
from grammarc.core.diagnostics import CompileError, Diagnostic, Label, Place, diagnostic
from grammarc.core.files import PathLike
from grammarc.core.kinds import EVERYWHERE, KINDS, code_for
from grammarc.core.memory import collector_paused
from grammarc.syntax.nodes import Broken, Directive, Statement
from grammarc.syntax.statements import Block

TEXT_PATH = "<text>"


class Program(NamedTuple):
    path: str
    sections: list[tuple[Section, Any]]  # each as written, and as its kind's `check` returned it
    diagnostics: list[Diagnostic]
    scope: Scope
    documents: list[Document]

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
def analyse(
    path: str,
    text: str | None = None,
    *,
    encoding: str = "utf-8",
    allow: Iterable[str] = (),
    buffers: Mapping[str, str] | None = None,
    memo: Memo | None = None,
    reader: type[Sources] = Sources,
) -> Program:
    """Checks `text` as the content of `path`, or else the file itself. `buffers` stand in for files on disk."""
    allowed = allowing.from_caller(allow)
    diagnostics: list[Diagnostic] = []
    sources = reader(encoding, diagnostics, buffers, memo)
    if text is None and (text := sources.text(path, Place(path), diagnostics)) is None:
        return Program(path, [], diagnostics, Scope(sources, [], set()), [])
    documents = sources.documents(text, path)
    sections = _sections(documents, allowed, diagnostics)
    scope = _scope(sources, documents, sections, diagnostics)
    checked = []
    for section in sections:
        if KINDS[section.kind].templates:
            from grammarc.analysis.templates import prefer_names

            prefer_names(section, scope)
        check = training.check_loaded if section.directive("load") else code_for("analysis", section.kind).check
        result = scope.checked[section.kind, section.name] = check(section, scope)
        checked.append((section, result))
        heads.check(section, scope)
        is_trained = section.directive("train") or section.directive("load")
        if not (section.rules or section.broken or is_trained) and section.kind not in ("list", "tokens", "test"):
            lacking = "`%train`" if section.kind == "ngram" else "rules"
            message = f"{section.kind} `{section.name}` has no {lacking}"
            section.report(diagnostic("empty-section", message, section.place))
        diagnostics += (found for found in section.diagnostics if not allowing.silences(section.allowed, found))
    if not (sections or scope.lets or diagnostics):
        hint = "a rule looks like this: S -> 'hello' 'world'"
        diagnostics.append(diagnostic("empty-section", "this file has no rules", Place(path), hint=hint))
    order = {document.path: number for number, document in enumerate(documents)}
    diagnostics.sort(key=lambda found: (order.get(found.path, len(order)), found.line, found.column))
    # A fault in a `%let` pattern is found by each rule that uses it.
    return Program(path, checked, list(dict.fromkeys(diagnostics)), scope, documents)


def _scope(sources: Sources, documents: list[Document], sections: list[Section], found: list[Diagnostic]) -> Scope:
    """The names that hold for the whole file, wherever their directives stand."""
    inputs = {name.text for each in documents for statement in each.directives("input") for name in statement.node[1]}
    scope = Scope(sources, sections, inputs)
    for section in sections:
        training.find_data(section, scope)
    if lets := [statement for document in documents for statement in document.directives("let")]:
        from grammarc.analysis.conditions import define

        # A `%let` may speak of any column. Whether that is there yet is checked where the name is used.
        scope.labels = {name: None for s in sections if s.writes(s.name) for name in (s.name, f"{s.name}.fields")}
        holder = Section("list", "", Place(""))
        for statement in lets:
            define(scope, holder, statement)
        found += holder.diagnostics
        scope.labels = {}
    return scope


def _sections(documents: list[Document], allowed: set[str], diagnostics: list[Diagnostic]) -> list[Section]:
    """The sections in the order that they run."""
    in_file = {doc.path: allowing.from_source(_above_headers(doc), diagnostics) for doc in documents}
    sections: dict[Hashable, Section] = {}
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
            key = (block.kind, block.name) if KINDS[block.kind].merges else place
            section = sections.setdefault(key, Section(block.kind, block.name, place))
            section.depths[document.path] = len(chain)
            section.allowed |= inherited
            if block.header:
                section.allowed |= allowing.from_source(block.statements, diagnostics)
            section.add(block.statements)
    _check_names(list(sections.values()))
    return sorted(sections.values(), key=lambda section: KINDS[section.kind].turn)


def _above_headers(document: Document) -> list[Statement]:
    """The `%allow` statements that hold for the whole file."""
    own = document.blocks[0].statements
    return [each for each in document.directives("allow") if own and each.line <= own[-1].line]


def _check_names(sections: list[Section]) -> None:
    """Taggers may share a column. Spans and trees are looked up by their section's name, so it is theirs alone."""
    first: dict[str, Section] = {}
    for section in sections:
        if KINDS[section.kind].turn in (1, 2):
            other = first.setdefault(section.name, section)
            if other is not section and {section.kind, other.kind} & {"chunk", "dependencies", "grammar"}:
                related = [Label(other.place, "first used here")]
                message = f"`{section.name}` already names another section"
                section.report(diagnostic("bad-rule", message, section.place, related=related))
            elif section.name == "word" and section.kind != "grammar":
                section.report(diagnostic("bad-rule", "no section can set the column `word`", section.place))


def _is_preamble(block: Block) -> bool:
    """Whether the statements above the first header speak only of the file, and so form no grammar."""
    return block.header is None and all(
        found.node.name.text in EVERYWHERE if isinstance(found.node, Directive) else found.text.lstrip()[0] == "%"
        for found in block.statements
    )
