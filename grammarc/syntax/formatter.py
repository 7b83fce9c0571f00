"""Laying out .grm source. Only white space changes, and a statement takes its new form only if it reads the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

from grammarc.core.text import width
from grammarc.syntax.nodes import Broken, Directive, Header, Run, Statement
from grammarc.syntax.statements import Block, read, without_comment

_INDENT = 4
_BOM = "\ufeff"
# What is wider than these takes no part in alignment, so that one long line does not push its neighbours out.
_WIDEST_HEAD = 40
_WIDEST_CODE = 80
_OF_THE_FILE = ("import", "let", "input")

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTED = "|".join(rf"{mark}(?>(?:[^{mark}\\]|\\.)*){mark}" for mark in "'\"`")
_PIECE = re.compile(
    r"(?P<space>\s+)|(?P<arrow>(?:--?|[–—])>|[→⟶])|(?P<bar>\|)|(?P<hash>#)|(?P<open>\[)|(?P<close>\])"
    rf"|\w+|{_QUOTED}|[‘“„](?>(?:[^‘“„’”]|’\w)*)[’”]|(?<![\w\]])(?<!\w>)/(?>(?:[^/\\]|\\.)+)/|<[^<>]*+>|."
)
_HASH_AS_WORD = re.compile(r"#[/)\]]|(?<=[/(])#")  # in what a test expects
_LABEL = re.compile(r"([^\s:{}<>'\"()\[\]@/#=|]+) ?: ?")
_STRAY_BAR = re.compile(r"[\s\u200b\ufeff]*\|")
_LET = re.compile(r"(%let \w+) ?= ?")


@dataclass
class _Row:
    """One line, taken apart."""

    head: str = ""  # what stands before the column that neighbours share
    body: str = ""
    comment: str = ""
    code: str = ""  # head and body, once they are placed


@dataclass
class _Item:
    """A statement, a comment line, a blank line, or text that cannot be read."""

    lines: list[str]
    indent: int = 0
    rows: list[_Row] = field(default_factory=list)  # none where the lines stay as they are
    joint: str = ""  # what it aligns on: an arrow, a label's colon or a `%let`'s equals sign
    statement: Statement | None = None
    block: Block | None = None


def format_text(text: str) -> str:
    mark = _BOM if text.startswith(_BOM) else ""
    text = text.removeprefix(mark)
    items = list(_items(text))
    _indent_comments(items)
    lines: list[str] = []
    for blank, group in groupby(items, lambda item: item.lines == [""]):
        if not blank:
            lines += ["", *_paragraph(list(group))]
    # At the very start of a file, a stray byte order mark would become a real one.
    first = 0 if lines and lines[1].startswith(_BOM) and not mark else 1
    end = _LINE_END.search(text)
    return mark + "".join(line + (end[0] if end else "\n") for line in lines[first:])


def _items(text: str) -> Iterator[_Item]:
    found = [(each, block) for block in read(text, "") for each in (block.header, *block.statements) if each]
    starts = {statement.line - 1: (statement, block) for statement, block in found}
    # A bar continues no `NP:` in the first column, but would if that were indented.
    pinned = {above.line - 1 for (above, _), (below, _) in pairwise(found) if _STRAY_BAR.match(below.text)}
    lines = _LINE_END.split(text)
    number = indent = 0
    while number < len(lines):
        line = lines[number]
        if number in starts:
            statement, block = starts[number]
            indent = _INDENT if block.header else 0
            stays = number in pinned or isinstance(statement.node, Broken)
            item = _Item(statement.text.split("\n")) if stays else _taken_apart(statement, block, indent)
        elif line.lstrip().startswith("#"):
            item = _Item([line], indent if line[0].isspace() else 0, [_Row(comment=line.strip())])
        else:
            item = _Item([line if line.strip() else ""])
        yield item
        number += len(item.lines)


def _taken_apart(statement: Statement, block: Block, indent: int) -> _Item:
    lines, node = statement.text.split("\n"), statement.node
    rows = [_row(line, block.kind, may_split=not number) for number, line in enumerate(lines)]
    first = rows[0]
    joint = "arrow" if first.head else ""
    if isinstance(node, Header):
        first.body, indent = first.body.replace(" :", ":"), 0
    elif isinstance(node, Directive):
        first.body = re.sub("^% ", "%", first.body)
        if node.name.text in _OF_THE_FILE and lines[0].startswith("%"):
            indent = 0
        if let := _LET.match(first.body):
            joint, first.head, first.body = "equals", let[1], f"= {first.body[let.end() :]}"
    elif block.kind == "chunk" and not joint:
        joint = "colon"
        if label := _LABEL.match(first.body):
            first.head, first.body = f"{label[1]}:", first.body[label.end() :]
    return _Item(lines, indent, rows, joint, statement, block)


def _row(line: str, kind: str, may_split: bool) -> _Row:
    """The line with single spaces, split before its arrow. What is between quotes or square brackets is kept."""
    row, depth = _Row(), 0
    pieces: list[str] = []
    for found in _PIECE.finditer(line):
        piece, role = found[0], found.lastgroup
        if role == "hash" and not (kind == "test" and pieces and _HASH_AS_WORD.match(line, found.start())):
            row.comment = line[found.start() :].rstrip()
            break
        depth = max(0, depth + (role == "open") - (role == "close"))
        if depth or role not in ("space", "arrow", "bar"):
            pieces.append(piece)
            continue
        if role == "arrow" and may_split and not row.head:
            row.head, pieces = "".join(pieces).strip(), [piece, " "]
        elif role != "space" and kind == "test":
            pieces.append(piece)
        else:
            if pieces and pieces[-1] != " ":
                pieces.append(" ")
            if role != "space":
                pieces += piece, " "
    row.body = "".join(pieces).strip()
    return row


def _indent_comments(items: list[_Item]) -> None:
    """A comment directly above a statement belongs to it."""
    below = None
    for item in reversed(items):
        if item.statement or not item.rows:
            below = item.indent if item.statement else None
        elif below is not None:
            item.indent = below


def _paragraph(items: list[_Item]) -> Iterator[str]:
    """The lines between two blank ones. They are aligned with each other as far as the next header."""
    headers = [n for n, item in enumerate(items) if item.statement and isinstance(item.statement.node, Header)]
    for start, end in zip([0, *headers], [*headers, len(items)]):
        part = items[start:end]
        heads: dict[str, int] = {}
        for item in part:
            if item.joint and (size := width(item.rows[0].head)) <= _WIDEST_HEAD:
                heads[item.joint] = max(heads.get(item.joint, 0), size)
        for item in part:
            if item.rows:
                _place(item, heads.get(item.joint, 0))
        sizes = (width(row.code) for item in part for row in item.rows if row.comment and row.code.strip())
        margin = max((size for size in sizes if size <= _WIDEST_CODE), default=0)
        for item in part:
            yield from _lines(item, margin)


def _place(item: _Item, head_width: int) -> None:
    first, *rest = item.rows
    head = _padded(first.head, head_width)
    lead = " " * item.indent + (f"{head} " if head else "")
    first.code = lead + first.body
    # Continued lines hang under the first symbol, with their bars under the tip of the arrow.
    opening, _, after = first.body.partition(" ")
    if item.joint == "colon":
        hang = width(lead) + 2
    elif item.joint and after != "\\":
        hang = width(lead) + len(opening) + 1
    else:
        hang = item.indent + _INDENT
    among_bars = any(row.body.startswith("|") for row in rest)
    for row in rest:
        outdented = row.body.startswith("|") or (among_bars and not row.body)
        row.code = " " * (hang - 2 * outdented) + row.body


def _lines(item: _Item, margin: int) -> list[str]:
    def joined(row: _Row) -> str:
        if row.comment and row.code.strip():
            return f"{_padded(row.code.rstrip(), margin)}  {row.comment}"
        return (row.code + row.comment).rstrip()

    lines = [joined(row) for row in item.rows] or item.lines
    if not item.statement or not item.block or lines == item.lines:
        return lines
    only_indented = [" " * item.indent + item.lines[0].lstrip(), *item.lines[1:]]
    for candidate in (lines, only_indented):
        if _reads_as(candidate, item.statement, item.block):
            return candidate
    return item.lines


def _padded(text: str, size: int) -> str:
    return text + " " * (size - width(text))


def _reads_as(lines: list[str], statement: Statement, block: Block) -> bool:
    above = [block.header.text] if block.header and block.header is not statement else []
    last = read("\n".join([*above, *lines]), "")[-1]
    nodes = [each.node for each in (last.header, *last.statements) if each][len(above) :]
    same_end = _runs_on(lines[-1]) == _runs_on(statement.text.rpartition("\n")[2])
    return same_end and _meaning(nodes) == _meaning([statement.node])


def _runs_on(line: str) -> bool:
    return without_comment(line).rstrip().endswith("\\")


def _meaning(nodes: list[Any]) -> list[Any]:
    """Everything in the nodes but their offsets, as a flat list."""
    flat: list[Any] = []
    pending: list[Any] = [nodes]
    while pending:
        node = pending.pop()
        if isinstance(node, Run) and node.symbols and node.condition is None:
            flat += reversed(node.symbols)  # spacing decides how names are gathered into runs
        elif isinstance(node, tuple) and (fields := getattr(node, "_fields", None)):
            flat.append(type(node))
            pending += [value for name, value in zip(fields, node) if name not in ("start", "end")]
        elif isinstance(node, list | tuple):
            flat.append(list)
            pending += [None, *node]
        else:
            flat.append(node)
    return flat
