"""What each piece of a statement is, and which pieces name the same thing. All other features start here."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from grammarc.analysis.program import Program
from grammarc.analysis.section import Section
from grammarc.analysis.sources import Document
from grammarc.core.diagnostics import Place
from grammarc.core.kinds import directives_of
from grammarc.core.text import nfc
from grammarc.ide.workspace import View
from grammarc.syntax.categories import Category, readable
from grammarc.syntax.labelling_nodes import Edge, Example, Let, Method
from grammarc.syntax.nodes import Broken, Capture, Choice, Directive, Header, Name, Rule, Run, Statement, Weight
from grammarc.syntax.statements import Block

Role = Literal[
    "symbol", "list", "let", "column", "tag", "field", "function", "kind", "directive", "keyword", "path", "word",
    "regex", "number",
]  # fmt: skip
Cursor = tuple[int, int]  # a line and a column, as a Place counts them

# The role of the names in a node's field, and of those after a directive. Otherwise a name has its parent's.
_FIELDS: dict[str, Role] = {
    "lhs": "symbol",
    "function": "function",
    "column": "column",
    "columns": "column",
    "label": "tag",
    "left": "tag",
    "right": "tag",
    "targets": "tag",
    "path": "path",
    "line": "regex",
}
ARGUMENTS: dict[str, Role] = {"hide": "symbol", "label": "symbol", "input": "column", "number": "field"}
_TYPES: dict[str, Role] = {"file": "path", "number": "number"}
_TERMINALS: dict[str, Role] = {"list": "list", "tag": "tag", "word": "word"}
_TREE_LABEL = re.compile(r"\(((?:(?<=[=>])\(\d+\)|[^\s()])+)")  # with any marks of shared bundles in it
_LABEL_NAME = re.compile(r"(?<=\()[^\[]+")
_LABEL_NAMES = re.compile(r"(?<=[(/])(?!\d+\)|\?)[^\[\]/,]+")  # where a slash is one


class Piece(NamedTuple):
    role: Role
    text: str
    start: int
    end: int
    defines: bool
    statement: Statement
    block: Block

    @property
    def place(self) -> Place:
        return self.statement.place(self)


def pieces(statement: Statement, block: Block, slashes: bool = False) -> list[Piece]:
    """In order. Nodes are walked by their fields, so a new kind of rule needs no code here.

    `slashes` says that the statement's grammar has features.
    """
    found: list[Piece] = []

    def add(role: Role, text: str, start: int, end: int, defines: bool = False) -> None:
        found.append(Piece(role, text, start, end, defines, statement, block))

    stack: list[tuple[Any, Role]] = [(statement.node, "keyword")]
    while stack:
        node, role = stack.pop()
        match node:
            case Header(kind, name):
                add("kind", *kind)
                if name != kind:
                    add("list" if kind.text == "list" else "column", *name, kind.text != "test")
            case Directive(name, argument):
                add("directive", name.text, statement.text.index("%"), name.end)
                if name.text == "label":
                    add("tag", *argument[0])
                    argument = argument[1:]
                if name.text == "start" and slashes:
                    stack.append((readable(statement.text), role))
                usual = _TYPES.get(directives_of(block.kind)[name.text].argument, "keyword")
                stack.append((argument, ARGUMENTS.get(name.text, usual)))
            case Let(name, body):
                add("let", *name, True)
                stack.append((body, role))
            case Example(words, sentence, expected):
                stack += [(words, "keyword"), (sentence, "word")]
                if isinstance(expected, Name) and expected.text.startswith("("):
                    for label in _TREE_LABEL.finditer(statement.text, expected.start, expected.end):
                        for part in (_LABEL_NAMES if slashes else _LABEL_NAME).finditer(statement.text, *label.span()):
                            add("symbol", nfc(part[0]), *part.span())
            case Name():
                add(role, *node, isinstance(statement.node, Rule) and node is statement.node.lhs)
            case Run(symbols=[str(), *_]):
                for name in statement.names(node):
                    add(role, *name)
            case Run() if node.condition:
                stack.append((node.condition, role))
            case Run():
                own = role if role == "path" else _TERMINALS.get(node.terminal.kind, "regex")
                add(own, node.terminal.text, node.start, node.end)
            case Capture(field, item, start):
                add("field", field, start, start + len(statement.text[start:].partition("=")[0].rstrip()))
                stack.append((item, role))
            case Weight() | Edge() | Method():
                add("number" if isinstance(node, Weight) else "keyword", statement.source(node), node.start, node.end)
            case Choice():
                stack.append((node.alternatives, "symbol"))
            case Category():
                stack.append((node.gaps, "symbol"))
            case Broken():
                pass
            case tuple() if hasattr(node, "_fields"):
                stack += ((child, _FIELDS.get(field, role)) for field, child in zip(node._fields, node))
            case list() | tuple():
                stack += ((child, role) for child in node)
    return sorted(found, key=lambda piece: piece.start)


def statements_of(document: Document) -> Iterator[tuple[Statement, Block]]:
    """With the headers."""
    for block in document.blocks:
        if block.header:
            yield block.header, block
        for statement in block.statements:
            yield statement, block


def indent(statement: Statement) -> str:
    return statement.text[: len(statement.text) - len(statement.text.lstrip())]


def last_line(statement: Statement) -> int:
    return statement.line + statement.text.count("\n")


def statement_at(document: Document, line: int) -> tuple[Statement | None, Block]:
    block = [each for each in document.blocks if not each.header or each.header.line <= line][-1]
    number = bisect_right(block.statements, line, key=lambda statement: statement.line)
    statement = block.statements[number - 1] if number else block.header
    return (statement if statement and line <= last_line(statement) else None), block


def piece_at(view: View, cursor: Cursor) -> Piece | None:
    """The cursor may stand at either end of it."""
    statement, block = statement_at(view.document, cursor[0])
    if statement is None:
        return None
    offset = sum(len(line) + 1 for line in statement.text.split("\n")[: cursor[0] - statement.line]) + cursor[1] - 1
    statement = _reread(view.program).get(statement[:2], (statement,))[0]
    own = pieces(statement, block, _has_features(view.program, block))
    return next((each for each in reversed(own) if each.start <= offset <= each.end), None)


def _has_features(program: Program, block: Block) -> bool:
    return bool(getattr(section_of(program, block)[1], "features", None))


def _reread(program: Program) -> dict[tuple[str, int], tuple[Statement, Block]]:
    """By path and line, the statements that only a grammar with features has: its files' rules, and `S/NP` split."""
    return {
        statement[:2]: (statement, Block(section.kind, section.name, None, []))
        for section, checked in program.sections
        if getattr(checked, "features", None)
        for statement in checked.features.reread
    }


def section_of(program: Program, block: Block) -> tuple[Section | None, Any]:
    """As written and as checked. For a `test`, the grammar that it is about."""
    kind = "grammar" if block.kind == "test" else block.kind
    alike = [each for each in program.sections if (each[0].kind, each[0].name) == (kind, block.name)]
    own = (each for each in alike if block.header and each[0].place == block.header.place())
    return next(own, alike[0] if alike else (None, None))


def rules_of(section: Section | None, symbol: str) -> list[Statement]:
    rules = section.rules if section else []
    return [each for each in rules if type(each.node) is Rule and each.node.lhs.text == symbol]


def meaning(program: Program, piece: Piece) -> tuple[Role, str]:
    """Its role once `%let` names are told apart, and the section within which its name holds, if only there."""
    if piece.role in ("symbol", "column") and piece.text in program.scope.lets and not piece.defines:
        is_pattern = isinstance(program.scope.lets[piece.text].meaning, Choice)
        has_rule = piece.role == "symbol" and rules_of(section_of(program, piece.block)[0], piece.text)
        if is_pattern == (piece.role == "symbol") and not has_rule:
            return "let", ""
    return piece.role, piece.block.name if piece.role in ("symbol", "field") else ""


def occurrences(program: Program, piece: Piece) -> list[Piece]:
    """Every piece of the program that names the same thing."""
    wanted, text = meaning(program, piece), piece.text
    written = (each for document in program.documents for each in statements_of(document))
    reread = _reread(program)
    return [
        other
        for statement, block in (({each[0][:2]: each for each in written} | reread).values() if reread else written)
        # A name may be spelt otherwise only with escapes, or outside ASCII.
        if text in statement.text or "\\" in statement.text or not statement.text.isascii()
        for other in pieces(statement, block, "/" in statement.text and _has_features(program, block))
        if other.text == text and meaning(program, other) == wanted
    ]
