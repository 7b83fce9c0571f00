"""The grammar that a treebank's trees use, with each rule weighted by its count."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.cfg.grammar import Grammar, Names, Production, Symbol, by_lhs
from grammarc.core.conditions import TAG, Condition, Test
from grammarc.core.errors import InputError
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, nfc, printable, quote
from grammarc.core.tree import Tree
from grammarc.corpus.trees import Bracketed
from grammarc.training.pcfg import Rule, as_weight
from grammarc.training.pcfg_words import word_classes

ROOTS = ("ROOT", "TOP")


def category(label: str) -> str:
    """A phrase's label without function tags and indexes."""
    return nfc(re.split("[-=|]", label, maxsplit=1)[0] or label)


def is_preterminal(tree: Tree) -> bool:
    return len(tree.children) == 1 and not isinstance(tree.children[0], Tree)


class _Symbols:
    """Names for the symbols that markovisation makes, which never collide with each other or with a label."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._names = Names(labels)
        self._made: dict[tuple[object, ...], str] = {}
        self.labels: dict[str, str] = {}

    def phrase(self, label: str, above: tuple[str, ...]) -> str:
        return self._name((label, above), "^".join([label, *above]), label) if above else label

    def rest(self, phrase: str, coming: list[str]) -> str:
        return self._name((phrase, *coming), f"{phrase}<{'-'.join(coming)}>", "")

    def _name(self, key: tuple[object, ...], wish: str, label: str) -> str:
        if key not in self._made:
            self._made[key] = self._names.fresh(wish)
            self.labels[self._made[key]] = label
        return self._made[key]


def induced(trees: list[Tree], over: Literal["words", "tags"], horizontal: int | None, vertical: int) -> CheckedGrammar:
    """Its weights are counts."""
    trees = [_rooted(tree) for tree in trees]
    labels = {node.label for tree in trees for node in tree.subtrees()}
    categories = {label: category(label) for label in labels}
    symbols = _Symbols([*map(nfc, labels), *categories.values()])

    def label_of(node: Tree) -> str:
        return nfc(node.label) if is_preterminal(node) else categories[node.label]

    counts: Counter[Rule] = Counter()
    tagged: Counter[tuple[str, str]] = Counter()
    pending: list[tuple[Tree, tuple[str, ...]]] = [(tree, ()) for tree in reversed(trees)]
    while pending:
        node, above = pending.pop()
        label = label_of(node)
        if is_preterminal(node):
            tagged[label, nfc(str(node.children[0]))] += 1
            continue
        lhs = phrase = symbols.phrase(label, above)
        above = (label, *above)[: vertical - 1]
        pending += [(child, above) for child in reversed(node.children) if isinstance(child, Tree)]
        rhs: list[Symbol] = []
        for child in node.children:
            if isinstance(child, Tree):
                rhs.append(symbols.phrase(label_of(child), () if is_preterminal(child) else above))
            elif over == "tags":
                raise InputError(
                    f"`%over tags` needs a tag over each word, and {printable(quote(str(child)))} has none"
                )
            else:
                rhs.append(Terminal("word", nfc(str(child))))
        done = 0
        if horizontal is not None:
            names = [label_of(child) if isinstance(child, Tree) else nfc(str(child)) for child in node.children]
            for done in range(1, len(rhs) - 1):
                rest = symbols.rest(phrase, names[done : done + horizontal])
                counts[lhs, (rhs[done - 1], rest)] += 1
                lhs = rest
        counts[lhs, tuple(rhs[done:])] += 1

    rules = [Production(*rule, as_weight(count)) for rule, count in counts.most_common()]
    lexical, conditions = _over_tags(tagged) if over == "tags" else _over_words(tagged)
    starts = {label: as_weight(count) for label, count in Counter(map(label_of, trees)).items()}
    grouped = dict.fromkeys(starts, ()) | by_lhs(rules + lexical)
    grammar = Grammar(starts, [rule for own in grouped.values() for rule in own], True)
    unknown = [] if over == "tags" else list(conditions)
    return CheckedGrammar(grammar, frozenset(), {}, conditions, symbols.labels, unknown)


def _rooted(tree: Tree) -> Tree:
    if tree.label in ROOTS:
        return Tree(ROOTS[0], tree.children)
    return Tree(ROOTS[0], [tree]) if isinstance(tree, Bracketed) else tree


def _over_tags(tagged: Counter[tuple[str, str]]) -> tuple[list[Production], dict[Terminal, Condition]]:
    totals: Counter[str] = Counter()
    for (tag, _), count in tagged.items():
        totals[tag] += count
    terminals = {tag: Terminal("tag", re.sub(r"[\\.^*+?{}\[\]|()<>]", r"\\\g<0>", comparable(tag))) for tag in totals}
    rules = [Production(tag, (terminal,), as_weight(totals[tag])) for tag, terminal in terminals.items()]
    return rules, {terminal: Test(TAG, (terminal,)) for terminal in terminals.values()}


def _over_words(tagged: Counter[tuple[str, str]]) -> tuple[list[Production], dict[Terminal, Condition]]:
    classes = word_classes(tagged)
    rules = [Production(tag, (Terminal("word", word),), as_weight(n)) for (tag, word), n in tagged.most_common()]
    rules += [Production(tag, (each.terminal,), as_weight(n)) for each in classes for tag, n in each.tags.items()]
    return rules, {each.terminal: each.condition for each in classes}
