"""From what a grammar's parser did back to the alternatives that its author wrote.

This is the one place that knows how written rules became the parser's productions.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grammarc.analysis.expansion import Expansion
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.program import TEXT_PATH, analyse
from grammarc.cfg.grammar import Grammar, Production, Symbol, precise
from grammarc.core.kinds import pick
from grammarc.core.sentence import SentenceLike
from grammarc.core.terminals import Terminal
from grammarc.core.tree import Tree
from grammarc.runtime import chart, derivations
from grammarc.runtime.batch import Batch
from grammarc.runtime.grammar import Section
from grammarc.runtime.model import Model, statements_of
from grammarc.runtime.pipeline import Job
from grammarc.syntax import printer
from grammarc.syntax.nodes import Range, Statement
from grammarc.syntax.spelling import EMPTY
from grammarc.workbench import parts
from grammarc.workbench.citations import Origin, is_training, of_learnt, of_statement, one_line, rules
from grammarc.workbench.model_parts import of_model
from grammarc.workbench.token_grammar import grammar_names

Sides = tuple[str, tuple[Symbol, ...]]  # of a production


class Use(NamedTuple):
    """One alternative, applied to the tokens from `start` up to `end`."""

    origin: Origin
    symbol: str
    start: int
    end: int
    children: list[tuple[str, int, int]]  # the written symbols and terminals below it, each with its span
    node: Tree | None  # None for a symbol that `%hide` keeps out of the tree
    twins: Sequence[Origin]  # other rules whose features come to the same node


class Parse(NamedTuple):
    tree: Tree
    uses: list[Use]  # parents first, as `Tree.subtrees`


class _Written(NamedTuple):
    origins: dict[Sides, Origin]
    alternatives: list[Origin]  # every one of every written rule, whether or not a sentence can use it
    helpers: frozenset[str]  # the symbols of groups, repetitions and captures
    strategy: str  # what `%parser` says


class Origins:
    """Of one grammar of a model. It reads the grammar's text again, so make one and use it for many sentences."""

    def __init__(self, model: Model, name: str | None = None) -> None:
        self.name = pick("grammar", grammar_names(model), name)
        self._model, pipeline = model, model._pipeline
        self._number = model.sections.index(("grammar", self.name))
        self.tables = model.tables[self._number]
        self.section = next(each for each in pipeline.stages if isinstance(each, Section) and each.name == self.name)
        self._job = Job(pipeline, [], self.section.reads)
        with self.tables.reading():
            self.symbols = [str(symbol) for symbol in self.tables.json("symbols")]  # [node] "" for the compiler's own
        self.tables.require(len(self.symbols) == len(self.section.grammar.labels), "symbols")
        self._parts = of_model(model)
        self.has_features = "origins" in self.tables.arrays
        self._twins: dict[Sides, list[Origin]] = {}
        self._origins, self.alternatives, self.helpers, self.strategy = (
            self._stored() if self.has_features else self._read()
        )

    @cached_property
    def checked(self) -> CheckedGrammar:
        """As learnt, if it is."""
        return parts.grammar_of(self._parts[self._number], self._parts)

    @property
    def grammar(self) -> Grammar:
        """The plain productions, each symbol's in written order."""
        return self.checked.grammar

    def origin(self, lhs: str, rhs: tuple[Symbol, ...]) -> Origin | None:
        """None for a production of a `%let` pattern. That of a group gives the group's own alternative."""
        if (lhs, rhs) in self._origins or self.has_features or "learnt" not in self.tables.arrays:
            return self._origins.get((lhs, rhs))
        return of_learnt(self.tables, spelt(lhs, rhs))

    def in_written_order(self, productions: Iterable[Production]) -> list[Production]:
        """Rules of different symbols too. Those that stand nowhere come last."""
        paths = list(dict.fromkeys(rule.path for rule in statements_of(self.tables)))
        ranks = {sides: (paths.index(each.path), each.line, each.column) for sides, each in self._origins.items()}
        return sorted(productions, key=lambda rule: ranks.get(rule[:2], (len(paths), 0, 0)))

    def terminal(self, arc: int) -> Terminal | None:
        grammar = self.section.grammar
        if arc >= grammar.lexical_arcs:
            return None
        return grammar.terminals[int(np.searchsorted(grammar.arcs.terminal_first, arc, "right")) - 1]

    def batch(self, sentence: SentenceLike) -> Batch:
        """The sentence with the columns that the grammar reads."""
        return self._job.one(sentence)

    def parses(self, sentence: SentenceLike) -> Iterator[Parse]:
        """The trees of `Parser.parses`, best first and lazily, each with the alternative behind every node."""
        batch, grammar = self.batch(sentence), self.section.grammar
        edges = self.section.edges(batch)
        for derivation in derivations.ranked(grammar, edges, chart.best_chart(grammar, edges)):
            tree = derivations.tree_of(grammar, derivation, batch.tokens()[0])
            yield Parse(tree, self.uses(derivation, tree))

    def uses(self, derivation: derivations.Derivation, tree: Tree) -> list[Use]:
        grammar, nodes, numbers = self.section.grammar, tree.subtrees(), iter(derivation)
        found = []
        # For each step that is still to come: the right side that it adds to, and the written node's children.
        awaited: list[tuple[list[Symbol], list[tuple[str, int, int]]]] = [([], [])]
        for arc, start, end in zip(numbers, numbers, numbers):
            node, below, _ = grammar.steps[arc]
            rhs, children = awaited.pop()
            if symbol := self.symbols[node]:
                rhs.append(symbol)
                rhs = []
                if symbol not in self.helpers:
                    children.append((symbol, start, end))
                    children = []
                    shown = next(nodes, None) if grammar.labels[node] else None
                    found.append((symbol, rhs, start, end, children, shown))
            if terminal := self.terminal(arc):
                rhs.append(terminal)
                children.append((str(terminal), start, end))
            awaited += [(rhs, children)] * below
        uses = []
        for symbol, rhs, *rest in found:
            origin = self.origin(symbol, tuple(rhs))
            self.tables.require(origin, "written")
            uses.append(Use._make([origin, symbol, *rest, self._twins.get((symbol, tuple(rhs)), ())]))
        return uses

    def _stored(self) -> _Written:
        """A grammar with features keeps them, as its files of word forms may be gone."""
        stored, homes = self.tables.json("origins"), statements_of(self.tables)
        with self.tables.reading():
            places = [
                Origin(homes[home].path, int(line), int(column), one_line(text))
                for home, line, column, text in stored["places"]
            ]
            symbols = [each if isinstance(each, str) else Terminal(*each) for each in stored["symbols"]]
            origins: dict[Sides, Origin] = {}
            for place, lhs, *rhs in stored["rules"]:
                sides = (str(symbols[lhs]), tuple(symbols[each] for each in rhs))
                if origins.setdefault(sides, places[place]) != places[place]:
                    self._twins.setdefault(sides, []).append(places[place])
            return _Written(origins, sorted(set(places)), frozenset(stored["helpers"]), str(stored["parser"]))

    def _read(self) -> _Written:
        """Expands the statements as the compiler did, which gives the helper symbols the same names."""
        part, kept = self._parts[self._number], rules(self.tables)
        written = (rule.text for rule in statements_of(self.tables) if not is_training(rule))
        lines = parts.by_hand(written, part.needs) or ["%normalize"]
        lists = [other for other in self._parts if other.kind == "list"]
        program = analyse(TEXT_PATH, "\n".join(parts.source([*lists, part._replace(lines=lines)])))
        sections = [section for section, _ in program.sections if section.kind == "grammar"]
        self.tables.require(len(sections) == 1 and len(sections[0].rules) == len(kept), "written")
        with precise():
            expansion = Expansion(sections[0], program.scope, program.scope.checked["grammar", self.name][0].weighted)
            expansion.define_written(())
            expansion.define_patterns()
        homes = {statement.line: rule for statement, rule in zip(sections[0].rules, kept)}
        origins = {}
        for production in (rule for each in expansion.definitions.values() for rule in each.live + each.dead):
            statement, where = expansion.origin(production)
            if home := homes.get(statement.line):
                shift = of_statement(home).column - statement.place().column
                place = Statement(*home, None).place(Range(where.start + shift, where.end + shift))
                text = one_line(statement.source(where)) or EMPTY
                if production.lhs in expansion.written:
                    text = f"{statement.source(statement.node.lhs)} -> {text}"
                origins[production[:2]] = Origin(place.path, place.line, place.column, text)
        helpers = frozenset(expansion.helpers.values())
        alternatives = sorted({origin for (lhs, _), origin in origins.items() if lhs not in helpers})
        return _Written(origins, alternatives, helpers, expansion.section.keyword("parser") or "chart")


def spelt(lhs: str, rhs: tuple[Symbol, ...]) -> str:
    return f"{printer.symbols([lhs])} -> {printer.symbols(rhs)}"
