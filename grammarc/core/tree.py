"""Parse trees. Nothing here recurses, so a tree may be as deep as its sentence is long."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from grammarc.core import drawing
from grammarc.core.fields import Captured, Fields, fields_of

T = TypeVar("T")
Leaf = str | tuple[str, str]  # a word, or in a chunk tree a word and its tag
_PENN = {"(": "-LRB-", ")": "-RRB-"}


class Tree:
    """A label over subtrees and words. `logprob` is the natural log of the subtree's probability."""

    __slots__ = ("captures", "children", "label", "logprob")

    def __init__(self, label: str, children: "list[Tree | Leaf]", logprob: float = 0.0) -> None:
        self.label = label
        self.children = children
        self.logprob = logprob
        self.captures: tuple[Captured, ...] = ()  # those of this node's own rule

    @property
    def fields(self) -> Fields:
        """What the rules of this tree and of all below it captured."""
        return fields_of(capture for tree in self.subtrees() for capture in tree.captures)

    def walk(self) -> "Iterator[Tree | Leaf | None]":
        """Subtrees and words in the order that brackets show them, with None for each closing bracket."""
        stack: list[Tree | Leaf | None] = [self]
        while stack:
            item = stack.pop()
            yield item
            if isinstance(item, Tree):
                stack.append(None)
                stack.extend(reversed(item.children))

    def extents(self) -> "Iterator[tuple[Tree, int, int]]":
        """Each subtree with the start and end of its leaves, children first."""
        opened: list[tuple[Tree, int]] = []
        position = 0
        for item in self.walk():
            if isinstance(item, Tree):
                opened.append((item, position))
            elif item is None:
                yield *opened.pop(), position
            else:
                position += 1

    def leaves(self) -> list[Leaf]:
        return [item for item in self.walk() if isinstance(item, str | tuple)]

    def subtrees(self) -> "Iterator[Tree]":
        """This tree and all below it, parents first."""
        return (item for item in self.walk() if isinstance(item, Tree))

    def to_penn(self) -> str:
        """Brackets that read back: a bracket in a word or label becomes -LRB- or -RRB-, a space `_`."""
        return self._brackets(lambda text: re.sub(r"[()\s]", lambda found: _PENN.get(found[0], "_"), text))

    def to_nltk(self) -> Any:
        import nltk

        return _assemble(self._flat(), lambda label, children, *_: nltk.Tree(label, children))

    def to_svg(self) -> str:
        return drawing.svg(self._outline())

    def draw(self, columns: int | None = None) -> str:
        """The tree in box-drawing characters: from the top down or, if that needs more columns, as an outline."""
        return drawing.text(self._outline(), columns)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _brackets(self, escape: Callable[[str], str]) -> str:
        parts, gap = [], ""
        for item in self.walk():
            if item is None:
                parts.append(")")
            else:
                parts.append(gap + (f"({escape(item.label)} " if isinstance(item, Tree) else escape(_shown(item))))
            gap = "" if isinstance(item, Tree) else " "
        return "".join(parts)

    def _outline(self) -> drawing.Outline:
        return [(item.label,) if isinstance(item, Tree) else item and _shown(item) for item in self.walk()]

    def _flat(self) -> list[Any]:
        return [[item.label, item.logprob, item.captures] if isinstance(item, Tree) else item for item in self.walk()]

    def __str__(self) -> str:
        return self._brackets(str)

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._outline() == other._outline()

    def __hash__(self) -> int:
        return hash(tuple(self._outline()))

    def __reduce__(self) -> tuple[Any, ...]:
        return _assemble, (self._flat(), _node)


def _shown(leaf: Leaf) -> str:
    return leaf if isinstance(leaf, str) else "/".join(leaf)


def _node(label: str, children: list[Tree | Leaf], logprob: float, captures: tuple[Captured, ...]) -> Tree:
    tree = Tree(label, children, logprob)
    tree.captures = captures
    return tree


def _assemble(flat: Iterable[Any], node: Callable[..., T]) -> T:
    opened: list[list[Any]] = []
    children: list[list[Any]] = [[]]
    for item in flat:
        if item is None:
            label, *rest = opened.pop()
            made = node(label, children.pop(), *rest)
            children[-1].append(made)
        elif isinstance(item, str | tuple):
            children[-1].append(item)
        else:
            opened.append(item)
            children.append([])
    root: T = children[0][0]
    return root
