"""A file at a glance: its outline, folds, links and colours."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from grammarc.analysis.sources import Document, beside, imported
from grammarc.core.diagnostics import Place
from grammarc.ide.names import Piece, Role, last_line, meaning, pieces, statements_of
from grammarc.ide.workspace import View
from grammarc.syntax.labelling_nodes import ChunkRule, Let
from grammarc.syntax.nodes import Directive, Name, Rule, Statement
from grammarc.syntax.statements import Block


class Entry(NamedTuple):
    name: str
    role: Role
    whole: Place
    place: Place  # of the name
    children: "list[Entry]"


def outline(document: Document) -> list[Entry]:
    entries = []
    for block in document.blocks:
        inner = list(_entries(block))
        if header := block.header:
            whole = _between(header, (block.statements or [header])[-1])
            inner = [Entry(f"{block.kind} {block.name}".removeprefix("tokens "), "kind", whole, header.place(), inner)]
        entries += inner
    return entries


def flat(entries: list[Entry]) -> list[Entry]:
    return [each for entry in entries for each in (entry, *entry.children)]


def folds(document: Document) -> list[tuple[int, int]]:
    """First and last lines."""
    found = {(entry.whole.line, entry.whole.end_line) for entry in flat(outline(document))}
    found.update((each.line, last_line(each)) for each, _ in statements_of(document) if "\n" in each.text)
    return sorted((first, last) for first, last in found if first < last)


def links(document: Document) -> list[tuple[Place, str]]:
    directives = (pieces(each, block) for each, block in statements_of(document) if type(each.node) is Directive)
    return [(piece.place, path) for own in directives for piece in own if (path := target(piece))]


def target(piece: Piece) -> str | None:
    """The file that a piece names, if there is one."""
    if piece.role != "path":
        return None
    statement = piece.statement
    path = imported(statement) if statement.node.name.text == "import" else beside(statement, piece.text)
    try:
        return path if path and Path(path).is_file() else None
    except OSError:
        return None


def colours(view: View, lines: range) -> Iterator[tuple[Place, Role, bool]]:
    """Each piece's place, its role, and whether it defines its name."""
    for statement, block in statements_of(view.document):
        if statement.line < lines.stop and last_line(statement) >= lines.start:
            for piece in pieces(statement, block):
                if (place := piece.place).line == place.end_line and piece.start < piece.end:
                    yield place, meaning(view.program, piece)[0], piece.defines


def _entries(block: Block) -> Iterator[Entry]:
    """Rules in a row for one symbol are one entry."""
    for _, run in groupby(block.statements, lambda each: each.node.lhs.text if type(each.node) is Rule else each.line):
        statements = list(run)
        if named := _defined(first := statements[0]):
            yield Entry(named[0].text, named[1], _between(first, statements[-1]), first.place(named[0]), [])


def _defined(statement: Statement) -> tuple[Name, Role] | None:
    match statement.node:
        case Rule(lhs):
            return lhs, "symbol"
        case ChunkRule(Name() as label):
            return label, "tag"
        case Directive(_, Let(name)):
            return name, "let"
    return None


def _between(first: Statement, last: Statement) -> Place:
    end = last.place()
    return first.place()._replace(column=1, end_line=end.end_line, end_column=end.end_column)
