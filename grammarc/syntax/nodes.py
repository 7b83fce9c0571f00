"""What statements are made of.

`start` and `end` count characters from the start of the statement, not of the file, so a node depends on
its statement's text alone and can be cached by it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from grammarc.core.diagnostics import Place
from grammarc.core.terminals import Terminal


class Ranged(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Range(NamedTuple):
    start: int
    end: int


class Name(NamedTuple):
    text: str
    start: int
    end: int


class Run(NamedTuple):
    """One terminal, ε (no symbols), or nonterminals in a row."""

    symbols: tuple[str | Terminal, ...]
    start: int
    end: int
    condition: Any = None  # what stands in the brackets of a `condition` terminal

    @property
    def terminal(self) -> Terminal:
        """Where a bare name is no symbol but stands for itself, as a tag does."""
        symbol = self.symbols[0] if self.symbols else ""
        return Terminal("word", symbol) if isinstance(symbol, str) else symbol


class Repeat(NamedTuple):
    item: "Item"
    least: int
    most: int | None
    start: int
    end: int
    lazy: bool = False


class Capture(NamedTuple):
    field: str
    item: "Item"
    start: int
    end: int


class Weight(NamedTuple):
    value: Fraction
    start: int
    end: int


class Alternative(NamedTuple):
    items: "list[Item]"
    weight: Weight | None
    start: int
    end: int


class Choice(NamedTuple):
    """A rule's right side, or a group in brackets."""

    alternatives: list[Alternative]
    start: int
    end: int
    depth: int = 0  # of the groups in it, itself included


Item = Run | Repeat | Capture | Choice


class Rule(NamedTuple):
    lhs: Name
    rhs: Choice
    features: tuple[Any, ...] = ()  # a Category for each symbol that has any; the nodes above hold bare names


class Header(NamedTuple):
    kind: Name
    name: Name


class Directive(NamedTuple):
    name: Name
    argument: Any  # as the callback of its declared type builds it


class Broken(NamedTuple):
    """A statement that cannot be read, and why."""

    code: str
    message: str
    start: int
    end: int
    hint: str = ""
    replacement: str | None = None


class Statement(NamedTuple):
    path: str
    line: int
    text: str  # with its continuation lines
    node: Any

    def place(self, where: Ranged | None = None) -> Place:
        """Where a node lies in the file. By default, the whole statement."""
        text = self.text
        start, end = (where.start, where.end) if where else (len(text) - len(text.lstrip()), len(text.rstrip()))
        starts = _line_starts(text) if "\n" in text else (0, len(text) + 1)
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end) - 1
        column, end_column = start - starts[first] + 1, end - starts[last] + 1
        source = text[starts[first] : starts[first + 1] - 1]
        return Place(self.path, self.line + first, column, self.line + last, end_column, source)

    def source(self, where: Ranged) -> str:
        return self.text[where.start : where.end]

    def names(self, item: Item) -> Iterator[Name]:
        """Each nonterminal written in the item, in order."""
        for run in walk(item):
            if isinstance(run, Run) and run.symbols and isinstance(run.symbols[0], str):
                if len(run.symbols) == 1:
                    yield Name(run.symbols[0], run.start, run.end)
                else:
                    for found in re.compile(r"\S+").finditer(self.text, run.start, run.end):
                        yield Name(found[0], *found.span())


@lru_cache(maxsize=4)
def _line_starts(text: str) -> tuple[int, ...]:
    """Cached, because a rule of thousands of lines may have a diagnostic on each."""
    return (0, *(found.end() for found in re.finditer("\n", text + "\n")))


def children(item: Item) -> list[Item]:
    if isinstance(item, Run):
        return []
    if isinstance(item, Choice):
        return [child for alternative in item.alternatives for child in alternative.items]
    return [item.item]


def walk(item: Item) -> Iterator[Item]:
    """The item and everything in it, parents first and left to right."""
    stack = [item]
    while stack:
        item = stack.pop()
        yield item
        stack += reversed(children(item))
