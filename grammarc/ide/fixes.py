"""Quick fixes: those that diagnostics carry, and those that are worked out only when asked for."""

from collections.abc import Iterator

from grammarc.analysis import allow
from grammarc.core.diagnostics import Diagnostic, Edit, Fix
from grammarc.core.text import quote
from grammarc.ide.left_recursion import without_left_recursion
from grammarc.ide.names import indent, piece_at, section_of, statement_at
from grammarc.ide.workspace import View
from grammarc.syntax.nodes import Range, Rule
from grammarc.syntax.spelling import write_name
from grammarc.syntax.statements import Block


def fixes(view: View, lines: range) -> Iterator[tuple[Diagnostic, Fix]]:
    for found in view.program.diagnostics:
        if found.path == view.document.path and found.line < lines.stop and found.place.end_line >= lines.start:
            yield from ((found, fix) for fix in (*found.fixes, *_further(view, found)))


def _further(view: View, found: Diagnostic) -> Iterator[Fix]:
    statement, block = statement_at(view.document, found.line)
    if statement is None:
        return
    piece = piece_at(view, (found.line, found.column))
    if found.code == "undefined-symbol" and piece:
        end = statement.place(Range(len(statement.text), len(statement.text)))
        if statement.text.rstrip()[-1] != "\\":
            rule = f"\n{indent(statement)}{write_name(piece.text)} -> {quote(piece.text.lower())}"
            yield Fix(f"add a rule for `{piece.text}`", (Edit(end, rule),))
    section, checked = section_of(view.program, block)
    is_recursion = found.code == "left-recursion" and isinstance(statement.node, Rule)
    if is_recursion and section and (edits := without_left_recursion(section, checked, statement.node.lhs.text)):
        yield Fix("rewrite without left recursion", edits)
    if allow.silences({found.code}.intersection(allow.ALLOWABLE), found) and block.statements:
        yield Fix(f"add `%allow {found.code}`", (_allowance(block, found.code),))


def _allowance(block: Block, code: str) -> Edit:
    first = block.statements[0]
    return Edit(first.place(Range(0, 0)), f"{indent(first)}%allow {code}\n")
