"""A model's sections as .grm source that compiles to the same behaviour wherever it is saved."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grammarc.analysis import standalone
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.program import TEXT_PATH, Program, analyse
from grammarc.analysis.standalone import Needs
from grammarc.core.errors import InputError
from grammarc.core.kinds import EVERYWHERE, KINDS
from grammarc.core.text import listing, printable

_OF_THE_FILE = re.compile(rf"%\s*(?:{'|'.join(EVERYWHERE)})(?![\w-])")


class Part(NamedTuple):
    kind: str
    name: str
    lines: Sequence[str]
    reads: Sequence[str]
    lists: Sequence[str]
    needs: Needs
    is_induced: bool = False  # whether it is learnt with no rule written by hand
    fault: str = ""  # why it has no text, in which case its lines load it, if some file holds it

    @property
    def is_imported(self) -> bool:
        """Whether an `%import` of the standard library gives all of it."""
        return bool(self.needs.imports) and not self.lines

    @property
    def writes(self) -> set[str]:
        return {self.name, f"{self.name}.fields"} if self.kind in KINDS and KINDS[self.kind].turn == 1 else set()


def by_hand(statements: Iterable[str], needs: Needs) -> list[str]:
    own = needs.body if needs.body or needs.imports else statements
    return [line for line in map(str.strip, own) if not _OF_THE_FILE.match(line)]


def of_program(program: Program) -> list[Part]:
    """For a program with nothing to learn or load, which need not be compiled."""
    parts = []
    for section, checked in program.sections:
        if section.kind != "test":
            needs = standalone.of_section(section, checked, program.scope)
            lines = by_hand((statement.text for statement in section.statements), needs)
            parts.append(Part(section.kind, section.name, lines, sorted(section.reads), sorted(section.lists), needs))
    lets = standalone.of_statements(program.scope.let_statements.values(), program.scope)
    return parts + [Part("let", "", [], [], [], lets)] * bool(lets.lets)


def with_context(parts: list[Part], chosen: list[Part]) -> list[Part]:
    """The chosen parts, the taggers whose columns they read, the tokeniser, and the lists of all those."""
    found: list[Part] = []
    columns: set[str] = set()
    lists: set[str] = set()
    for part in reversed(parts):
        is_tokeniser = part.kind == "tokens" and any(other.kind != "list" for other in chosen)
        # `%load` counts sections of one kind and name, so it cannot skip any.
        is_counted = part.fault and any(other[:2] == part[:2] for other in found)
        is_read = part.writes & columns or (part.kind == "list" and part.name in lists)
        if part in chosen or is_tokeniser or is_counted or is_read:
            found.append(part)
            columns = columns.difference(part.writes).union(part.reads)
            lists.update(part.lists, part.needs.lists)
    return found[::-1]


def source(parts: list[Part]) -> list[str]:
    imports = dict.fromkeys(f"%import {name}" for part in parts for name in part.needs.imports)
    lines = [*imports, *_inputs(parts), *_lets(parts)]
    sections = [part for part in parts if part.kind != "let" and not part.is_imported]
    for part in sections:
        if part.fault and not part.lines:
            raise InputError(
                f"{part.fault}. The text would `%load` it, but no compiled model is known to hold it as it is now; "
                "run `grammarc compile` first, or save the model and give that file"
            )
        if part.writes and not part.lines:  # as a section, it would be an error
            lines += ["", f"# {part.kind} {part.name} has learnt no rules"]
            continue
        body = [f"%allow {' '.join(part.needs.allowed)}"] * bool(part.needs.allowed) + list(part.lines)
        if len(sections) == 1 and part[:2] == ("grammar", "main") and not lines:
            return body
        lines += [""] * bool(lines) + ["tokens:" if part.kind == "tokens" else f"{part.kind} {part.name}:"]
        lines += [f"    # {printable(part.fault)}"] * bool(part.fault) + [f"    {line}" for line in body]
    return lines


def grammar_of(part: Part, parts: list[Part]) -> CheckedGrammar:
    """A grammar read back from its text. Taggers change nothing in it, so they are left out."""
    text = "\n".join(source([*(other for other in parts if other.kind == "list"), part]))
    program = analyse(TEXT_PATH, text)
    program.require_no_errors()
    checked: CheckedGrammar = program.scope.checked["grammar", part.name]
    return checked


def _inputs(parts: list[Part]) -> Iterator[str]:
    there, inputs = {"word", "tag"}, set[str]()
    for part in parts:
        inputs.update(part.needs.inputs, set(part.reads) - there)
        there |= part.writes
    if inputs := inputs.union(name for part in parts for name in part.needs.columns if name not in there):
        yield f"%input {' '.join(sorted(inputs))}"


def _lets(parts: list[Part]) -> list[str]:
    lets = list(dict.fromkeys(line for part in parts for line in part.needs.lets))
    names = [line.partition("=")[0].partition("let")[2].strip() for line in lets]
    if twice := [f"`{name}`" for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError(f"a loaded section has its own meaning for {listing(twice)}; rename the `%let` in your file")
    return lets
