"""Trees as sentences, with their brackets as tokens, and a grammar whose rules spell those brackets out.

Its derivations of such a sentence are the first grammar's derivations of the tree. So inside-outside counts the
rules behind a tree, even where the tree does not show which groups, repetitions or hidden symbols gave it.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.cfg.grammar import Grammar, Symbol
from grammarc.core.conditions import Logic
from grammarc.core.terminals import Terminal
from grammarc.core.text import nfc, quote
from grammarc.core.tree import Leaf, Tree
from grammarc.corpus.trees import Bracketed
from grammarc.runtime import chart
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels.chart import Edges, value
from grammarc.runtime.terminals import as_edges
from grammarc.training.pcfg_treebank import ROOTS, category, is_preterminal

_CLOSE = Terminal("anchor", ")")  # no written grammar has an anchor


def _opening(label: str) -> Terminal:
    return Terminal("anchor", f"({label}")


def without_brackets(rhs: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    return rhs[1:-1] if rhs[-1:] == (_CLOSE,) else rhs


class Spelt(NamedTuple):
    tree: Tree  # in the grammar's labels
    edges: Edges


class Brackets:
    def __init__(self, checked: CheckedGrammar, reads_tags: bool) -> None:
        written = dict.fromkeys(rule.lhs for rule in checked.grammar.productions if rule.lhs not in checked.helpers)
        self._shown = {symbol: label for symbol in written if (label := checked.labels.get(symbol, symbol))}
        self._labels = set(self._shown.values())
        self._starts = [self._shown.get(start) for start in checked.grammar.starts]
        self._reads_tags = reads_tags
        # No word matches a bracket.
        self.conditions = dict.fromkeys([_CLOSE, *map(_opening, self._shown.values())], Logic("or", ()))

    def grammar(self, plain: Grammar) -> Grammar:
        rules = [
            rule._replace(rhs=(_opening(self._shown[rule.lhs]), *rule.rhs, _CLOSE)) if rule.lhs in self._shown else rule
            for rule in plain.productions
        ]
        return plain._replace(productions=rules)

    def spelt(self, tree: Tree, words: Edges, numbers: dict[Terminal, int]) -> Spelt:
        """From where terminals match the tree's words."""
        tree = self._fitted(tree)
        items = list(tree.walk())
        chart.check_length(len(items), "a tree, with each bracket as a token,")
        found, places = [], []
        for place, item in enumerate(items):
            if isinstance(item, str):
                places.append(place)
            elif (bracket := _opening(item.label) if isinstance(item, Tree) else _CLOSE) in numbers:
                found.append((place, place + 1, numbers[bracket]))
        ends, terminals = words.end.tolist(), words.terminal.tolist()
        for start, (first, stop) in enumerate(pairwise(words.first.tolist())):
            for end, terminal in zip(ends[first:stop], terminals[first:stop]):
                if places[end - 1] - places[start] == end - 1 - start:  # no bracket cuts through it
                    found.append((places[start], places[end - 1] + 1, terminal))
        return Spelt(tree, as_edges(sorted(found), len(items)))

    def _fitted(self, tree: Tree) -> Tree:
        """Without the root, tags and function tags that the grammar has no label for."""
        root = next((label for label in ROOTS if label in self._starts), None)
        if tree.label in ROOTS and tree.label not in self._labels:
            only = tree.children[0] if len(tree.children) == 1 else None
            tree = Tree(root, tree.children) if root else only if isinstance(only, Tree) else tree
        elif isinstance(tree, Bracketed) and root and tree.label not in self._starts:
            tree = Tree(root, [tree])
        top = Tree("", [])
        pending: list[tuple[Tree, Tree | Leaf]] = [(top, tree)]
        while pending:
            parent, node = pending.pop()
            if not isinstance(node, Tree):
                parent.children.append(node)
                continue
            label = nfc(node.label) if nfc(node.label) in self._labels else category(node.label)
            if self._reads_tags and label not in self._labels and is_preterminal(node) and parent is not top:
                parent.children += node.children
            else:
                parent.children.append(copy := Tree(label, []))
                pending += [(copy, child) for child in reversed(node.children)]
        return next(node for node in top.children if isinstance(node, Tree))


def fault(grammar: GrammarTables, spelt: Spelt) -> str:
    """Why a bracketed grammar cannot give a tree: its first node that fails though all below it are right."""
    cells = chart.best_chart(grammar, spelt.edges)
    opened: list[tuple[int, Tree]] = []
    for place, item in enumerate(spelt.tree.walk()):
        if isinstance(item, Tree):
            opened.append((place, item))
        elif item is None:
            start, tree = opened.pop()
            nodes = [node for node, label in enumerate(grammar.labels) if label == tree.label]
            if all(value(cells, len(grammar.labels), n, start, place + 1, -math.inf) == -math.inf for n in nodes):
                children = [child.label if isinstance(child, Tree) else quote(str(child)) for child in tree.children]
                return f"no rule gives `{tree.label} -> {' '.join(children) or 'ε'}`"
    return f"its root, `{spelt.tree.label}`, is no start symbol that can give it"
