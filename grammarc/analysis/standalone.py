"""What a section needs, beside its own statements, to be written out as source that stands alone."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core import library
from grammarc.core.kinds import directives_of
from grammarc.core.terminals import Terminal
from grammarc.core.text import nfc, quote
from grammarc.syntax import printer
from grammarc.syntax.nodes import Statement


class Needs(NamedTuple):
    """Lists of strings, so that a model can keep them."""

    lets: Sequence[str] = ()  # their statements, in order
    columns: Sequence[str] = ()  # that those may mention
    lists: Sequence[str] = ()  # that those may mention
    inputs: Sequence[str] = ()  # the declared ones that the section reads
    allowed: Sequence[str] = ()
    body: Sequence[str] = ()  # to stand for the statements, where those rest on other files
    imports: Sequence[str] = ()  # of the standard library. With any, `body` is all that the author added


def of_section(section: Section, checked: Any, scope: Scope) -> Needs:
    inputs = sorted(scope.inputs & section.reads)
    needs = of_statements(section.statements, scope)
    imports = list(filter(None, map(library.name_of, section.depths)))
    return needs._replace(inputs=inputs, allowed=sorted(section.allowed), body=_body(section, checked), imports=imports)


def of_statements(statements: Iterable[Statement], scope: Scope) -> Needs:
    """A name counts as used wherever its letters occur, since a spare `%let` does no harm."""
    if not scope.lets:
        return Needs()
    text, lets = nfc("\n".join(statement.text for statement in statements)), []
    for name, statement in reversed(scope.let_statements.items()):
        if name in text:
            lets.append(statement.text.strip())
            text += nfc(statement.text)
    text = nfc("\n".join(lets))
    columns = {*scope.inputs, *scope.trained_on, *scope.labels}
    lists = [name for name in scope.names("list") if f"@{name}" in text]
    return Needs(lets[::-1], sorted(name for name in columns if name in text), lists)


def _body(section: Section, checked: Any) -> list[str]:
    if getattr(checked, "features", None):  # its model holds the plain rules
        return []
    if section.directive("file"):
        entries = [f"{Terminal('word', text, case)}{f' -> {quote(to)}' * bool(to)}" for text, case, to in checked]
        fuzzy = [f"%fuzzy {section.keyword('fuzzy')}"] * bool(section.directive("fuzzy"))
        return fuzzy + entries or ["# no entries"]
    if len(section.depths) < 2 or section.data or section.loaded:
        return []
    # Several files add to it, and which directive holds depends on the file that each is in.
    lines = [printer.start(checked.grammar.starts, checked.grammar.weighted)] if section.kind == "grammar" else []
    for name, found in section.directives.items():
        in_force = found if directives_of(section.kind)[name].repeats else filter(None, [section.directive(name)])
        lines += (statement.text.strip() for statement in in_force if name != "start")
    return lines + [statement.text.strip() for statement in section.rules if not library.name_of(statement.path)]
