"""A short cut past lark for the rules that large grammars are made of: ASCII names and words, between spaces."""

import re

from grammarc.core.terminals import Terminal
from grammarc.syntax.nodes import Alternative, Choice, Item, Name, Rule, Run

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_WORD = r"""'[^'\\\n]++'|"[^"\\\n]++\""""
_SIDE = rf"(?>(?: ++(?:{_NAME}|{_WORD}))+)"
_RULE = re.compile(rf" *+({_NAME}) ++->({_SIDE}(?>(?: ++\|{_SIDE})*)) *+")
_PART = re.compile(rf"({_NAME}(?>(?: ++{_NAME})*))|({_WORD})|\|")


def rule(source: str) -> Rule | None:
    """The node that lark would build, or None if the statement is not this plain."""
    if not (source.isascii() and (found := _RULE.fullmatch(source))):
        return None
    sides: list[list[Item]] = [[]]
    for part in _PART.finditer(source, found.start(2)):
        if part.lastindex == 1:
            sides[-1].append(Run(tuple(part[0].split()), *part.span()))
        elif part.lastindex == 2:
            sides[-1].append(Run((Terminal("word", part[0][1:-1]),), *part.span()))
        else:
            sides.append([])
    alternatives = [Alternative(items, None, items[0].start, items[-1].end) for items in sides]
    return Rule(Name(found[1], *found.span(1)), Choice(alternatives, alternatives[0].start, alternatives[-1].end))
