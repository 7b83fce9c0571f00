"""The features and values that may be typed inside a symbol's brackets."""

import re
from collections.abc import Iterator

from grammarc.analysis.section import Section
from grammarc.syntax.categories import Category, Mention

_MARK = re.compile(r"([\w$-]+)\[|([\w-]+)\s*=\s*\[|[\[\]]")


def open_features(code: str) -> list[str]:
    """The symbol whose brackets are open at the end of the code, and the features of any bundles open in them."""
    opened: list[str] = []
    for found in _MARK.finditer(code):
        if found[0] == "]":
            del opened[-1:]
        else:
            opened.append(found[1] or (found[2] if opened else "") or "")
    return opened if all(opened) else []


def features(section: Section, opened: list[str]) -> list[str]:
    """Those that the symbol has elsewhere come first."""
    inner, found = tuple(opened[1:]), dict[str, bool]()
    for category, (path, feature, _) in _mentions(section):
        if path[:-1] == inner:
            found[feature.text] = found.get(feature.text, False) or category.name.text == opened[0]
    return sorted(found, key=lambda name: (not found[name], name))


def values(section: Section, feature: str) -> list[str]:
    own = (each.value for _, each in _mentions(section) if each.path[-1] == feature)
    return sorted({value.text for value in own if value and value.text[0] != "?"})


def _mentions(section: Section) -> Iterator[tuple[Category, Mention]]:
    return ((own, each) for statement in section.rules for own in statement.node.features for each in own.mentions)
