"""From a BEST chart to trees: the best one, or all of them in order."""

import heapq
import math
from collections.abc import Iterator
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from grammarc.core import limits
from grammarc.core.errors import LimitError, ModelFileError
from grammarc.core.sentence import Tokens
from grammarc.core.tree import Tree
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chart import EMPTY, Cells, Edges
from grammarc.runtime.kernels.forest import Choices, best_derivation, list_choices

Item = tuple[int, int, int]  # node, start, end
Derivation = list[int]  # arc, start and end of each step, parents first
Chain = tuple[Any, Any] | None  # a linked list, so that many derivations share one past or one future
NO_TREE = "this model's tables give no tree; compile it again"


def best(grammar: GrammarTables, edges: Edges, cells: Cells) -> Derivation:
    """Empty if there is no parse."""
    return _first(grammar, edges, cells)[0]


def _first(grammar: GrammarTables, edges: Edges, cells: Cells) -> tuple[Derivation, bool]:
    """The best derivation, and whether there are others."""
    room, choice = 64 * (cells.length + 8), _choices(1)
    while True:
        out = np.empty(room, np.int64)
        written, has_others = best_derivation(grammar.arcs, edges, cells, grammar.root, choice, out)
        if written >= 0:
            return out[:written].tolist(), has_others
        _check_size(room // 3)
        room *= 4
        jit.expect(room)


class Option(NamedTuple):
    loss: float  # how much worse than the item's best option
    arc: int
    children: list[Item]  # the right one first


def ranked(grammar: GrammarTables, edges: Edges, cells: Cells) -> Iterator[Derivation]:
    """Every derivation, best first."""
    first, has_others = _first(grammar, edges, cells)
    if first:
        yield first
    if has_others:
        yield from islice(_search(grammar, edges, cells), 1, None)


def _search(grammar: GrammarTables, edges: Edges, cells: Cells) -> Iterator[Derivation]:
    """Finds the best derivation again, and then the others.

    A derivation is a sequence of choices, and the chart knows the best completion of any. So each one after
    the first follows an earlier one up to some item, takes the next option there, and the best ones after.
    """
    known: dict[Item, list[Option]] = {}

    def options(item: Item) -> list[Option]:
        if item not in known:
            known[item] = options_of(grammar, edges, cells, item)
        return known[item]

    root = (grammar.root, 0, cells.length)
    serial = count()
    # Loss, arrival, the steps taken, the items to do, and which option the first of those takes.
    queue: list[tuple[float, int, Chain, Chain, int]] = [(0.0, next(serial), None, (root, None), 0)]
    while queue and options(root):
        loss, _, past, future, rank = heapq.heappop(queue)
        size = 0
        while future:
            item, rest = future
            if not (own := options(item)):
                raise ModelFileError(NO_TREE)
            if rank + 1 < len(own):
                further = loss + own[rank + 1].loss - own[rank].loss
                heapq.heappush(queue, (further, next(serial), past, future, rank + 1))
            past = ((item[2], item[1], own[rank].arc), past)
            for child in own[rank].children:
                rest = (child, rest)
            future, rank = rest, 0
            _check_size(size := size + 1)
        steps: Derivation = []
        while past:
            step, past = past
            steps += step
        yield steps[::-1]


def options_of(grammar: GrammarTables, edges: Edges, cells: Cells, item: Item) -> list[Option]:
    arcs, (_, start, end) = grammar.arcs, item
    out = _choices(64)
    if (found := list_choices(arcs, edges, cells, *item, out)) > len(out.arc):
        list_choices(arcs, edges, cells, *item, out := _choices(found))
    rows = sorted(zip(*(column[:found].tolist() for column in out)), key=lambda row: -row[2])
    options = []
    for arc, split, score in rows:
        children = [(arcs.right.item(arc), split, end), (arcs.left.item(arc), start, split)]
        options.append(Option(rows[0][2] - score, arc, [child for child in children if child[0] != EMPTY]))
    return options


def _choices(room: int) -> Choices:
    return Choices(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))


def _check_size(steps: int) -> None:
    if steps > limits.TREE_NODES:
        raise LimitError(f"this tree would have more than {limits.TREE_NODES:,} nodes")


def tree_of(grammar: GrammarTables, derivation: Derivation, tokens: Tokens) -> Tree:
    """The derivation in the author's own rules: helper nodes hand their children to the node above."""
    arcs, labels, words = grammar.steps, grammar.labels, tokens.words
    top = tree = Tree("", [])
    # `waiting` counts the steps that are announced but not yet read. A node ends when it falls back.
    above: list[tuple[Tree, int]] = []
    waiting, ends_at, weights = 1, -1, []
    numbers = iter(derivation)
    for arc, start, end in zip(numbers, numbers, numbers):
        node, children, weight = arcs[arc]
        waiting -= 1
        if labels[node]:
            above.append((tree, ends_at))
            tree.children.append(child := Tree(labels[node], []))
            tree, ends_at = child, waiting
        elif node in grammar.captures and start < end:
            tree.captures += (grammar.captures[node].capture(tokens, start, end),)
        if weight:
            tree.logprob += weight
            weights.append(weight)
        if arc < grammar.lexical_arcs:
            tree.children += words[start:end]
        waiting += children
        while waiting == ends_at:
            above[-1][0].logprob += tree.logprob
            tree, ends_at = above.pop()
    root = top.children[0] if top.children else None
    if not isinstance(root, Tree):
        raise ModelFileError(NO_TREE)
    # Trees that use the same rules get the very same number, whatever the order.
    root.logprob = math.fsum(weights)
    return root
