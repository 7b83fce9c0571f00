"""All that a model makes of one sentence, as plain data, with the rule behind each node and chunk."""

import math
from decimal import Decimal
from itertools import islice
from typing import Any

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.program import Program
from grammarc.analysis.section import Section
from grammarc.cfg.grammar import Symbol, by_lhs
from grammarc.core.diagnostics import Place
from grammarc.core.errors import NoParse
from grammarc.core.sentence import Sentence, SentenceLike
from grammarc.core.tree import Leaf, Tree
from grammarc.corpus.inline import from_tagged
from grammarc.runtime.model import Model
from grammarc.runtime.parser import Parser

_TREES, _STEPS = 5, 10_000


def trial(program: Program, model: Model, text: str) -> dict[str, Any]:
    """In the shape of the language server's `grammarc/try`, but with a Place or None as each `location`."""
    given: SentenceLike = from_tagged(text) if "tag" in model.inputs else text
    (sentence,) = model.run([given], threads=1)
    spans: list[dict[str, Any]] = []
    grammars = []
    for section, checked in program.sections:
        if section.kind == "grammar":
            grammars.append(_grammar(model.parser(section.name), given, _Rules(section, checked)))
    for name in sentence.chunks:
        stages = [each for section in program.scope.sections if section.name == name for each in section.rules]
        labels = {label.text: each.place() for each in reversed(stages) if (label := getattr(each.node, "label", None))}
        spans += (
            {"section": name, "label": span.label, "start": span.start, "end": span.end, "fields": span.fields}
            | {"location": labels.get(span.label)}
            for span in sentence.spans(name)
        )
    return {"words": sentence["word"], "columns": _columns(sentence), "spans": spans, "grammars": grammars}


def shown_count(count: float) -> str:
    return "infinitely many" if count == math.inf else f"{Decimal(count)}"


def _columns(sentence: Sentence) -> dict[str, list[str]]:
    return {name: list(column) for name, column in sentence.columns.items() if name != "word"}


def _grammar(parser: Parser, given: SentenceLike, rules: "_Rules") -> dict[str, Any]:
    try:
        parser.parse(given)
    except NoParse as failure:
        return {"section": parser.name, "count": "0", "failure": str(failure), "trees": []}
    trees = [
        {"logprob": tree.logprob if parser.weighted else None, "nodes": _nodes(tree, rules)}
        for tree in islice(parser.parses(given), _TREES)
    ]
    return {"section": parser.name, "count": shown_count(parser.count(given)), "trees": trees}


def _nodes(tree: Tree, rules: "_Rules") -> list[dict[str, Any]]:
    nodes: list[dict[str, Any]] = []
    parent, position = -1, 0
    for item in tree.walk():
        if isinstance(item, Tree):
            nodes.append({"label": item.label, "parent": parent, "start": position, "location": rules.place(item)})
            parent = len(nodes) - 1
        elif item is None:
            nodes[parent]["end"], parent = position, nodes[parent]["parent"]
        else:
            position += 1
    return nodes


class _Rules:
    """A tree keeps no rule numbers, so a node is matched against the alternatives that show as its label."""

    def __init__(self, section: Section, checked: CheckedGrammar | None) -> None:
        self._productions = by_lhs(checked.grammar.productions) if checked else {}
        self._shown = checked.labels | dict.fromkeys(checked.helpers, "") if checked else {}
        self._written: dict[str, list[Any]] = {}
        for statement in section.rules:
            own = self._written.setdefault(statement.node.lhs.text, [])
            own += ((statement, each) for each in statement.node.rhs.alternatives)

    def place(self, tree: Tree) -> Place | None:
        symbols = [name for name in (tree.label, *self._shown) if self._shown.get(name, name) == tree.label]
        fallback = None
        for symbol in filter(self._written.__contains__, symbols):
            written, rules = self._written[symbol], self._productions.get(symbol, [])
            fallback = fallback or written[0][0].place(written[0][0].node.lhs)
            # With a duplicate or a weight of 0 among them, productions and alternatives do not pair up.
            for (statement, alternative), rule in zip(written, rules) if len(written) == len(rules) else ():
                if self._gives(rule.rhs, tree.children):
                    place: Place = statement.place(alternative)
                    return place
        return fallback

    def _gives(self, rhs: tuple[Symbol, ...], children: list[Tree | Leaf]) -> bool:
        stack = [(rhs, 0)]
        for _ in range(_STEPS):
            if not stack:
                break
            rest, done = stack.pop()
            if not rest:
                if done == len(children):
                    return True
            elif isinstance(first := rest[0], str) and self._shown.get(first) == "":
                stack += ((rule.rhs + rest[1:], done) for rule in self._productions.get(first, ()))
            elif done < len(children) and self._fits(first, children[done]):
                stack.append((rest[1:], done + 1))
        return False

    def _fits(self, symbol: Symbol, child: Tree | Leaf) -> bool:
        if isinstance(symbol, str):
            return isinstance(child, Tree) and self._shown.get(symbol, symbol) == child.label
        return isinstance(child, str) and (symbol.kind not in ("word", "regex") or symbol.matches(child))
