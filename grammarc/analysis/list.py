"""The `list` section: words and phrases, from rules and from files."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.sources import beside
from grammarc.core import limits
from grammarc.core.diagnostics import Place, diagnostic
from grammarc.core.text import comparable
from grammarc.syntax.nodes import Statement

_ARROW = re.compile(r"(?<=[^-<])->|→")
_DELIMITERS = {",": "a comma", "\t": "a tab", ";": "a semicolon"}
_INVISIBLE = re.compile("[\u200b\ufeff]")


class ListEntry(NamedTuple):
    text: str
    any_case: bool
    canonical: str  # "" where the text stands for itself


def check(section: Section, scope: Scope) -> list[ListEntry]:
    any_case = bool(section.directive("any-case"))
    entries = []
    for statement in section.rules:
        canonical = "".join(run.terminal.text for run in statement.node.right)
        for run in statement.node.left:
            if run.terminal.kind == "word" and not isinstance(run.symbols[0], str) and run.terminal.text.strip():
                entries.append(ListEntry(comparable(run.terminal.text), any_case or run.terminal.any_case, canonical))
            else:
                section.refuse(statement, run, "a list holds words and phrases in quotes")
    for statement in section.directives.get("file", ()):
        entries += (ListEntry(comparable(text), any_case, to) for text, to in _rows(section, scope, statement))
    if not entries and not section.diagnostics:
        section.report(diagnostic("dead-rule", f"list `{section.name}` is empty, so it matches nothing", section.place))
    return entries


def _other_delimiter(line: str, delimiter: str) -> str | None:
    unquoted = re.sub(r'"[^"]*"', "", line.strip())
    return next((name for other, name in _DELIMITERS.items() if other != delimiter and other in unquoted), None)


def _rows(section: Section, scope: Scope, statement: Statement) -> Iterator[tuple[str, str]]:
    path = beside(statement, statement.node.argument.terminal.text)
    text = scope.sources.text(path, statement.place(statement.node.argument), section.diagnostics)
    lines = io.StringIO(_INVISIBLE.sub("", text or ""), newline=None).read().split("\n")
    delimiter = {".csv": ",", ".tsv": "\t"}.get(path[-4:].lower())
    for number, line in enumerate(lines, 1):
        if delimiter:
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter), [])
        else:
            cells = _ARROW.split(line) if ">" in line or "→" in line else [line]
        cells = [" ".join(cell.split()) for cell in cells]
        code, fault, hint = "bad-rule", "", ""
        if not line.isascii() and re.search("[\udc80-\udcff]", line):
            code, fault, hint = "encoding", "is not in the file's encoding", "save it as UTF-8, or pass --encoding"
        elif not delimiter and "\t" in line.strip() and not _ARROW.search(line):
            fault, hint = "has a tab in it", "write `entry -> canonical form`, or name the file .tsv"
        elif delimiter and len(cells) == 1 and (other := _other_delimiter(line, delimiter)):
            fault = f"has {other} in it"
            hint = f"put {_DELIMITERS[delimiter]} before a canonical form, or quote an entry that holds {other}"
        elif delimiter and line.count('"') % 2 and line.lstrip()[0] == '"':
            fault = "has a quote that is never closed"
        elif any(cells[2:]) or (any(cells) and not cells[0]):
            fault = "is not one entry and at most one canonical form"
            hint = "quote an entry that holds a comma" if delimiter == "," else ""
        elif cells and cells[0].count(" ") >= limits.ENTRY_TOKENS:
            code, fault = "too-large", f"has more than {limits.ENTRY_TOKENS} words"
        elif any(cells):
            yield cells[0], "".join(cells[1:])
        if fault:
            place = Place(path, number, 1, number, len(line) + 1, line)
            section.report(diagnostic(code, f"this line of the list {fault}", place, hint=hint))
            return
