"""Dependencies from a grammar whose rules capture `head=`."""

from dataclasses import dataclass

from grammarc.core import arcs
from grammarc.core.sentence import BLANK
from grammarc.core.tree import Tree
from grammarc.runtime import grammar
from grammarc.runtime.batch import Batch
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables


class Section(grammar.Section):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.writes = list(arcs.COLUMNS)

    def apply(self, batch: Batch) -> None:
        super().apply(batch)
        heads, labels = [BLANK] * batch.size, [BLANK] * batch.size
        for tree, first, end in zip(batch.trees[self.name], batch.bounds, batch.bounds[1:]):
            if tree and first < end:
                heads[first:end], labels[first:end] = _columns(tree, end - first)
        batch[arcs.HEAD], batch[arcs.DEPREL] = heads, labels


@dataclass(slots=True)
class _Part:
    """A word or phrase within one rule."""

    token: int  # its head word
    end: int
    role: str = ""  # the name that captured it


def _columns(root: Tree, size: int) -> tuple[list[str], list[str]]:
    heads, labels = ["0"] * size, ["root"] * size
    parts = [_Part(token, token + 1) for token in range(size)]  # by their first token

    def within(start: int, end: int) -> list[_Part]:
        found = []
        while start < end:
            found.append(parts[start])
            start = parts[start].end
        return found

    def join(start: int, found: list[_Part], role: str) -> None:
        head = min(found, key=lambda part: (part.role != arcs.HEAD, part.role != ""))
        for part in found:
            if part is not head:
                heads[part.token] = str(head.token + 1)
                labels[part.token] = arcs.UNSPECIFIED if part.role in ("", arcs.HEAD) else part.role
        parts[start] = _Part(head.token, found[-1].end, role)

    for node, start, end in root.extents():
        for capture in reversed(node.captures):  # inner before outer
            found = within(capture.start, capture.end)
            if capture.name == arcs.HEAD or any(part.role == arcs.HEAD for part in found):
                join(capture.start, found, capture.name)
            else:
                for part in found:
                    part.role = part.role or capture.name
        if start < end:
            join(start, within(start, end), "")
    return heads, labels
