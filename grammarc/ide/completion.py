"""What may be typed at the cursor. A half-typed statement has no node, so this reads the text before the cursor."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from grammarc.analysis.allow import ALLOWABLE
from grammarc.analysis.program import Program
from grammarc.core.conditions import FUNCTIONS
from grammarc.core.diagnostics import CODES, Place
from grammarc.core.kinds import KINDS, directives_of
from grammarc.core.text import fold
from grammarc.ide import agreement
from grammarc.ide.names import ARGUMENTS, Cursor, Role, pieces, section_of, statement_at
from grammarc.ide.workspace import View
from grammarc.syntax.nodes import Rule
from grammarc.syntax.spelling import write_name
from grammarc.syntax.statements import Block, without_comment

MOST = 200
_SAMPLE = 1_000  # rules of a section that are searched for tags
_CLOSED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w>])/(?:[^/\\]|\\.)+/""")
_WORD = re.compile(r"(?:\w[\w-]*)?\Z")
_TYPES: dict[str, Role] = {"symbols": "symbol", "data": "column"}


class Choices(NamedTuple):
    place: Place  # what each would replace
    offers: "list[Offer]"  # at most MOST


class Offer(NamedTuple):
    text: str
    role: Role
    help: str = ""


def complete(view: View, cursor: Cursor) -> Choices:
    (line, column), path = cursor, view.document.path
    statement, block = statement_at(view.document, line)
    lines = statement.text.split("\n") if statement else []
    before = lines[line - statement.line][: column - 1] if statement else ""
    code = _CLOSED.sub("''", before[-2_000:])
    directive = re.match(r"\s*%\s*([\w-]+)\s", lines[0] if statement and line > statement.line else before)
    name = directive[1] if directive else ""
    typed = found[0] if (found := _WORD.search(before[-200:])) else ""
    offers: Iterable[Offer] = ()
    if quoted := re.search(r"""['"]([^'"]*)\Z""", code.replace("''", "")):
        declared = directives_of(block.kind).get(name) if block.kind in KINDS else None
        folder, _, typed = quoted[1].rpartition("/")
        offers = _paths(Path(path).parent / folder) if declared and declared.argument in ("file", "data") else ()
    elif block.kind in KINDS and without_comment(before) == before:
        offers = _offers(view.program, block, code.removesuffix(typed), name)
    wanted = fold(typed)
    matching = [offer for offer in dict.fromkeys(offers) if wanted in fold(offer.text)]
    matching.sort(key=lambda offer: not fold(offer.text).startswith(wanted))
    return Choices(Place(path, line, column - len(typed), line, column), matching[:MOST])


def _offers(program: Program, block: Block, code: str, directive: str) -> Iterator[Offer]:
    declared = directives_of(block.kind)
    compared = re.search(r"([\w.-]+)(?:\[[^\]]*\])?\s*(?:==?|!=|≠)\s*(?:[^\s|]+\s*\|\s*)*\Z", code)
    in_condition = bool(re.search(r"\bif\b|\[[^\]]*\Z", code)) or directive == "let"
    if re.fullmatch(r"\s*%\s*", code):
        yield from (Offer(name, "directive", each.help) for name, each in declared.items())
    elif block.kind == "grammar" and (opened := agreement.open_features(code)):
        yield from _in_features(program, block, code, opened)
    elif code.endswith("@"):
        yield from (Offer(name, "list") for name in program.scope.names("list"))
    elif re.search(r"(?<!\w)<[^<>]*\Z", code):
        yield from _tags(program, "tag")
        yield from _named(program, block, "tag")
    elif re.fullmatch(r"test\s+", code):
        yield from dict.fromkeys(
            Offer(each.name, "column") for each in program.scope.sections if KINDS[each.kind].turn in (0, 1, 2)
        )
    elif directive == "allow":
        yield from (Offer(each, "keyword", CODES[each].meaning) for each in ALLOWABLE)
    elif directive in declared and directive != "let":
        yield from (Offer(each, "keyword") for each in declared[directive].choices)
        if role := ARGUMENTS.get(directive) or _TYPES.get(declared[directive].argument):
            yield from _columns(program) if role == "column" else _named(program, block, role)
    elif compared and in_condition and not re.fullmatch(r"\s*%\s*let\s+\w+\s*=\s*", code):
        yield from _tags(program, compared[1])
    elif in_condition or KINDS[block.kind].templates == "only":
        yield from _values(program)
    else:
        yield from _in_rule(program, block, code)
    if not code:
        yield from (Offer(name, "kind", kind.help) for name, kind in KINDS.items())


def _in_features(program: Program, block: Block, code: str, opened: list[str]) -> Iterator[Offer]:
    section, _ = section_of(program, block)
    if code.endswith("?"):
        yield from (Offer(name, "field") for name in re.findall(r"\?(\w+)", code))
    elif section and (feature := re.search(r"([\w-]+)\s*=\s*\Z", code)):
        yield from (Offer(value, "tag") for value in agreement.values(section, feature[1]))
    elif section:
        yield from (Offer(name, "field") for name in agreement.features(section, opened))


def _in_rule(program: Program, block: Block, code: str) -> Iterator[Offer]:
    if block.kind == "test":
        if "'" not in code:
            yield from (Offer(word, "keyword") for word in ("accept", "reject", "tagged", "todo"))
    elif block.kind in ("grammar", "hmm", "chunk"):
        yield from _named(program, block, "symbol")
        yield from (Offer(name, "let") for name, _ in program.scope.patterns())
    elif KINDS[block.kind].turn == 1:
        yield from _tags(program, block.name)
        if KINDS[block.kind].templates and not code.strip():
            yield from _values(program)


def _named(program: Program, block: Block, role: Role) -> list[Offer]:
    """The names of a role that the section's own rules have."""
    section, _ = section_of(program, block)
    rules = section.rules if section else []
    if role == "symbol":
        symbols = dict.fromkeys([each.node.lhs.text for each in rules if type(each.node) is Rule])
        return [Offer(write_name(name), role) for name in symbols]
    marks = "=" if role == "field" else "<:"
    found = (piece for each in rules if any(map(each.text.__contains__, marks)) for piece in pieces(each, block))
    return [Offer(piece.text, role) for piece in found if piece.role == role and re.fullmatch(r"[\w$-]+", piece.text)]


def _tags(program: Program, column: str) -> list[Offer]:
    """Where the column may hold any label, as it may while a rule is half typed, those that its rules name."""
    labels = program.scope.labels.get(column)
    if labels is None:
        setters = [each for each in program.scope.sections if each.writes(column)]
        rules = ((rule, Block(each.kind, each.name, None, [])) for each in setters for rule in each.rules[:_SAMPLE])
        labels = {piece.text for rule in rules for piece in pieces(*rule) if piece.role == "tag"}
    return [Offer(label, "tag") for label in sorted(labels)]


def _columns(program: Program) -> list[Offer]:
    scope = program.scope
    return [Offer(name, "column") for name in sorted({"word", "tag", *scope.labels, *scope.inputs, *scope.trained_on})]


def _values(program: Program) -> Iterator[Offer]:
    yield from _columns(program)
    yield from (Offer(name, "let") for name in program.scope.lets)
    yield from (Offer(name, "function", f"{each.example}: {each.help}") for name, each in FUNCTIONS.items())
    yield from (Offer(word, "keyword") for word in ("first", "last", "not", "and", "or"))


def _paths(folder: Path) -> list[Offer]:
    try:
        with os.scandir(folder) as entries:
            return sorted(Offer(each.name + "/" * each.is_dir(), "path") for each in entries if each.name[0] != ".")
    except (OSError, ValueError):
        return []
