"""What grammars and chunk rules share about captures."""

from collections.abc import Collection
from typing import NamedTuple

from grammarc.analysis.section import Section
from grammarc.core.diagnostics import diagnostic, replacement
from grammarc.core.text import near_matches
from grammarc.syntax import nodes
from grammarc.syntax.nodes import Item, Repeat


class Field(NamedTuple):
    name: str
    repeated: bool
    lists: tuple[str, ...] = ()  # whose canonical forms apply
    is_number: bool = False


def repeated_items(order: list[Item]) -> set[int]:
    """The ids of the items, given parents first, that lie under a repetition."""
    found: set[int] = set()
    for item in order:
        if id(item) in found or (isinstance(item, Repeat) and item.most != 0 and (item.least, item.most) != (0, 1)):
            found.update(map(id, nodes.children(item)))
    return found


def numbers(section: Section, captured: Collection[str]) -> set[str]:
    """The fields that `%number` names."""
    named = set()
    for statement in section.directives.get("number", ()):
        for name in statement.node.argument:
            named.add(name.text)
            if name.text not in captured and not section.broken:
                place = statement.place(name)
                fixes = [replacement(place, meant) for meant in near_matches(name.text, captured, 1)]
                message = f"no rule here captures `{name.text}`"
                section.report(diagnostic("undefined-name", message, place, fixes=fixes))
    return named
