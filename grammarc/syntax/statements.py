"""Cutting a file into statements, and reading each on its own so that one typo hides no other."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import compress, count
from operator import attrgetter, ne
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from grammarc.core.kinds import KINDS, directives_of
from grammarc.core.text import listing, near_matches, nfc
from grammarc.syntax import mistakes, plain
from grammarc.syntax.builder import Builder, Unreadable
from grammarc.syntax.nodes import Broken, Directive, Header, Name, Statement

GRAMMAR = Path(__file__).with_name("grm.lark")
LABELLING = Path(__file__).with_name("labelling.lark")
_HEADER = re.compile(r"(\w+)(?:\s+([^\s:#'\"<>{}→]+))?\s*:\s*(?:#.*)?")
_DIRECTIVE = re.compile(r"\s*%\s*([\w-]*)")
# A line without its comment. A `#` between quotes, slashes or angle brackets starts none.
_QUOTED = "|".join(rf"{mark}(?:[^{mark}\\]|\\.)*{mark}" for mark in "'\"`")
_CODE = re.compile(rf"(?:{_QUOTED}|(?<!\w)(?<![^-]>)/(?:[^/\\]|\\.)+/|<[^<>]*>|[‘“][^’”]*[’”]|[^#])*")
_UNDECODED = re.compile("[\udc80-\udcff]")
_ARROW = re.compile(r"[-=–—]>|[→⟶]")
# What may be features, even ones that stand apart from their symbol.
_FEATURES = re.compile(r"""(?<![\s'"])(?:\[(?!\s*[-+]?[\d.])|/\?\w)|\[[-+][^\W\d]|=\?\w|\A\s*\w+\s+\[""")
_BLANK = " \t\u200b\ufeff"


class Block(NamedTuple):
    """A header and the statements under it. Those above the first header have none."""

    kind: str
    name: str
    header: Statement | None
    statements: list[Statement]


class Reading(NamedTuple):
    lines: list[str]
    blocks: list[Block]


def read(text: str, path: str) -> list[Block]:
    return reread(text, path, None).blocks


def reread(text: str, path: str, earlier: Reading | None) -> Reading:
    """As `read`, but parses only the statements that an earlier reading of the file does not have."""
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    blocks = _patched(lines, path, earlier) if earlier else None
    return Reading(lines, blocks or _blocks(lines, path, earlier.blocks if earlier else []))


def _patched(lines: list[str], path: str, earlier: Reading) -> list[Block] | None:
    """The earlier blocks with the changed statements read anew, or None if a header is among those."""
    old, blocks = earlier
    shared, shift = min(len(old), len(lines)), len(lines) - len(old)
    head = next(compress(count(), map(ne, old, lines)), shared)
    tail = min(shared - head, next(compress(count(), map(ne, reversed(old), reversed(lines))), shared))
    number = sum(block.header.line <= head for block in blocks if block.header)
    block, later = blocks[number], blocks[number + 1 :]
    stop = later[0].header.line if later and later[0].header else len(old) + 1
    if block.kind not in KINDS or stop <= len(old) - tail:
        return None
    # A changed line may go on with the statement before it, so that one is cut anew too.
    own, line_of = block.statements, attrgetter("line")
    low = bisect_left(own, head + 1, key=line_of) - 1
    start = own[low].line - 1 if low >= 0 else block.header.line if block.header else 0
    patch, high = own[: max(low, 0)], len(own)
    known = {each.text: each.node for each in own[len(patch) : bisect_left(own, len(old) - tail + 1, key=line_of)]}
    for line, source in _cut(lines, start):
        if line > len(lines) - tail:
            # From an unchanged line at which both versions start a statement, they are cut alike.
            index = bisect_left(own, line - shift, key=line_of)
            if line - shift == (own[index].line if index < len(own) else stop):
                high = index
                break
        if line - shift > stop or _header(source):
            return None
        patch.append(Statement(path, line, source, known.get(source) or _node(block.kind, source)))
    else:
        if later:
            return None
    return [
        *blocks[:number],
        block._replace(statements=patch + _moved(own[high:], shift)),
        *(
            Block(k, name, header and _moved([header], shift)[0], _moved(rest, shift))
            for k, name, header, rest in later
        ),
    ]


def _moved(statements: list[Statement], shift: int) -> list[Statement]:
    if not shift:
        return statements
    new = tuple.__new__  # twice as quick as calling the class
    return [new(Statement, (path, line + shift, text, node)) for path, line, text, node in statements]


def _blocks(lines: list[str], path: str, earlier: list[Block]) -> list[Block]:
    known: dict[str, dict[str, Any]] = {kind: {} for kind in KINDS}
    for block in earlier:
        known.get(block.kind, {}).update((each.text, each.node) for each in block.statements)
    blocks = [Block("grammar", "main", None, [])]
    kind, statements = "grammar", blocks[0].statements
    for line, source in _cut(lines, 0):
        if ":" in source and (header := _header(source)):
            if header[0] not in KINDS:  # more likely a stray line than the start of anything
                statements.append(Statement(path, line, source, header[2]))
                continue
            kind, name, node = header
            statements = []
            blocks.append(Block(kind, name, Statement(path, line, source, node), statements))
        elif kind in KINDS:
            statements.append(Statement(path, line, source, known[kind].get(source) or _node(kind, source)))
    return blocks


def without_comment(line: str) -> str:
    code = _CODE.match(line) if "#" in line else None
    return code[0] if code else line


def bare_text(kind: str, source: str) -> str:
    """A statement without its indentation and comments. The parser has the last word on what is a comment."""
    lines = source.split("\n")
    blanked = "\n".join(without_comment(line).ljust(len(line)) for line in lines)
    if blanked != source and _node(kind, blanked) == _node(kind, source):
        lines = blanked.split("\n")
    return "\n".join(map(str.strip, lines))


def _cut(lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    """Each statement's first line number and text, from the line of that index on."""
    first = last = -1
    continued = False
    for number, line in enumerate(lines[start:], start):
        opening = line.lstrip().lstrip(_BLANK)[:1]
        if opening in "#":
            continued = continued and bool(opening)
            continue
        if first < 0 or not (continued or (opening == "|" and not _HEADER.fullmatch(lines[first]))):
            if first >= 0:
                yield first + 1, "\n".join(lines[first : last + 1])
            first = number
        last = number
        continued = "\\" in line and without_comment(line).rstrip().endswith("\\")
    if first >= 0:
        yield first + 1, "\n".join(lines[first : last + 1])


def _header(source: str) -> tuple[str, str, Header | Broken] | None:
    """The kind, name and node of a header. A misspelt kind is read as the one that was meant."""
    found = _HEADER.fullmatch(source)
    if not found or not (found[2] or found[1] in KINDS):
        return None
    kind, name = found[1], nfc(found[2] or "")
    if kind not in KINDS:
        meant = next(iter(near_matches(kind, KINDS)), None)
        hint = "" if meant else f"the kinds are {listing(list(KINDS), most=20)}"
        return (
            meant or kind,
            name,
            Broken("syntax", f"`{kind}` is no kind of section", *found.span(1), hint, meant),
        )
    if kind == "tokens":
        if name:
            return kind, kind, Broken("syntax", "a `tokens` section has no name", found.end(1), found.end(2), "", "")
        return kind, kind, Header(Name(kind, *found.span(1)), Name(kind, *found.span(1)))
    if not name:
        return kind, "main", Broken("syntax", "this section needs a name", *found.span(1), "", f"{kind} main")
    return kind, name, Header(Name(kind, *found.span(1)), Name(name, *found.span(2)))


def _node(kind: str, source: str) -> Any:
    if kind == "grammar" and (rule := plain.rule(source)):
        return rule
    if not source.isascii() and (undecoded := _undecoded(source)):
        return undecoded
    if kind == "grammar" and ("[" in source or "/?" in source) and _FEATURES.search(source):
        from grammarc.syntax import categories

        return categories.read(source, lambda bare: without_features(kind, bare))
    return without_features(kind, source)


def without_features(kind: str, source: str) -> Any:
    if "%" not in source or not (found := _DIRECTIVE.match(source)):
        if kind == "ngram":
            hint = "its text comes from a file, as in %train 'text.txt'"
            start = len(source) - len(source.lstrip())
            return Broken("syntax", "an `ngram` section has only directives", start, len(source), hint)
        is_template = KINDS[kind].templates == "only" or (KINDS[kind].templates and not _ARROW.search(source))
        return _parse("template_rule" if is_template else f"{kind}_rule", source)
    name, known = Name(found[1], *found.span(1)), directives_of(kind)
    if name.text not in known:
        meant = next(iter(near_matches(name.text, known)), None)
        hint = "" if meant else f"here there are {listing([f'%{other}' for other in known], most=20)}"
        return Broken("bad-directive", f"`%{name.text}` is no directive", name.start, name.end, hint, meant)
    argument = _parse(f"{known[name.text].argument}_argument", source[name.end :], name.end)
    if isinstance(argument, Broken):
        return argument._replace(hint=argument.hint or f"for example: {known[name.text].example}")
    return Directive(name, argument)


def _undecoded(source: str) -> Broken | None:
    """Bytes that are not in the file's encoding do no harm in a comment."""
    offset = 0
    for line in source.split("\n"):
        if found := _UNDECODED.search(without_comment(line)):
            message = f"the byte 0x{ord(found[0]) & 0xFF:02X} is not text in this file's encoding"
            hint = "save the file as UTF-8, or name its encoding, as in --encoding latin-1"
            return Broken("encoding", message, offset + found.start(), offset + found.end(), hint)
        offset += len(line) + 1
    return None


def _parse(start: str, piece: str, first: int = 0) -> Any:
    """Reads a piece that lies at offset `first` of its statement."""
    source = " " * first + piece
    try:
        return _parser(start not in _starts(GRAMMAR)).parse(source, start)
    except Unreadable as error:
        return error.args[0]
    except UnexpectedToken as error:
        if error.token.type == "$END":
            end = error.token.end_pos or first
            return mistakes.explain(start, source[:end], end, error.expected, first)
        return mistakes.explain(start, source, error.token.start_pos or 0, error.expected, first)
    except UnexpectedCharacters as error:
        return mistakes.explain(start, source, error.pos_in_stream or 0, error.allowed, first)


@cache
def _starts(path: Path) -> list[str]:
    return re.findall(r"^\w+_(?:rule|argument)\b", path.read_text(encoding="utf-8"), re.MULTILINE)


@cache
def _parser(labelling: bool) -> Lark:
    if not labelling:
        return lark_for([GRAMMAR], transformer=Builder(_parse))
    from grammarc.syntax.labelling_builder import LabellingBuilder

    return lark_for([GRAMMAR, LABELLING], transformer=LabellingBuilder(_parse))


def lark_for(paths: list[Path], **options: Any) -> Lark:
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    return Lark(text, parser="lalr", start=_starts(paths[-1]), **options)
