"""The counts of a written grammar's rules that a corpus leads one to expect."""

import math
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.section import Data
from grammarc.cfg.grammar import Grammar, Symbol
from grammarc.compiler import corpus
from grammarc.compiler.binarize import ROOT
from grammarc.compiler.context import Context
from grammarc.compiler.grammar_layout import layout, terminal_tables, terminals_of
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import LimitError
from grammarc.core.text import printable, quote
from grammarc.corpus.trees import TREEBANK
from grammarc.runtime import chart, failure
from grammarc.runtime.batch import Batch
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.tables import Tables
from grammarc.runtime.terminals import TerminalIndex
from grammarc.training.pcfg import Counts, Rule
from grammarc.training.pcfg_brackets import Brackets, Spelt, fault, without_brackets
from grammarc.training.pcfg_expectation import Expectation

_SHOWN_WORDS = 12


class _Example(NamedTuple):
    data: Data
    number: int  # among the sentences of its `%train`
    sentence: Batch
    given: Edges | Spelt | LimitError  # a plain sentence, a tree, or why it is too large


class _Tally(NamedTuple):
    grammar: GrammarTables
    expectation: Expectation
    origins: dict[int, Rule]  # by binary rule


class Evidence:
    """A section's trees and plain sentences, each matched against the terminals once."""

    def __init__(self, checked: CheckedGrammar, context: Context, rounds: int) -> None:
        self._checked, self._context, self._rounds = checked, context, rounds
        self._brackets = Brackets(checked, "tag" in context.section.reads)
        conditions = checked.conditions | self._brackets.conditions
        bracketed = checked._replace(grammar=self._brackets.grammar(checked.grammar), conditions=conditions)
        self._terminals = terminals_of(bracketed)
        facts, arrays = terminal_tables(self._terminals, bracketed, context)
        self._tables = Tables("grammar", context.name, facts | {"reads": sorted(context.section.reads)}, arrays)
        self._examples = list(self._read())
        self._done = 0

    def _read(self) -> Iterator[_Example]:
        context = self._context
        index = TerminalIndex(self._tables, context.shared)
        for data in context.section.data:
            sentences = corpus.sentences(context, data)
            trees = [sentence.trees.get(TREEBANK) for sentence in sentences]
            batches = corpus.prepared(context, data, sentences).one_by_one(context.section.reads | {"word"})
            for number, (tree, batch) in enumerate(zip(trees, batches), 1):
                try:
                    chart.check_length(batch.size)
                    edges = index.edges(batch)
                    given = self._brackets.spelt(tree, edges, self._terminals) if tree else edges
                    yield _Example(data, number, batch, given)
                except LimitError as error:
                    yield _Example(data, number, batch, error)

    def expect(self, grammar: Grammar) -> tuple[float, Counts]:
        """The log likelihood and the expected counts."""
        tallies: dict[bool, _Tally] = {}
        kept, lost, logprobs = [], [], []
        jit.expect(100 * sum(example.sentence.size**2 for example in self._examples))
        for example in self._examples:
            given, logprob = example.given, -math.inf
            if not isinstance(given, LimitError):
                if (is_tree := isinstance(given, Spelt)) not in tallies:
                    tallies[is_tree] = self._tally(self._brackets.grammar(grammar) if is_tree else grammar)
                try:
                    logprob = tallies[is_tree].expectation.add(given.edges if isinstance(given, Spelt) else given)
                except LimitError as error:
                    example = example._replace(given=error)
            if logprob > -math.inf:
                kept.append(example)
                logprobs.append(logprob)
            else:
                lost.append(example)
            self._done += 1
            self._context.progress(self._done, max(self._done, self._rounds * len(self._examples)))
        if lost and not (kept and "unparsed-data" in self._context.section.allowed):
            raise self._unparsed(lost, tallies)
        self._examples = kept
        starts: dict[str, float] = defaultdict(float)
        rules: dict[Rule, float] = defaultdict(float)
        for tally in tallies.values():
            uses = tally.expectation.uses()
            for number, (lhs, rhs) in tally.origins.items():
                if lhs == ROOT:
                    starts[str(rhs[0])] += uses[number]
                else:
                    rules[lhs, without_brackets(rhs)] += uses[number]
        return math.fsum(logprobs), Counts(starts, rules)

    def _tally(self, grammar: Grammar) -> _Tally:
        laid = layout(self._checked._replace(grammar=grammar), self._terminals)
        tables = self._tables._replace(facts=self._tables.facts | laid.facts, arrays=self._tables.arrays | laid.arrays)
        compiled = GrammarTables(tables, self._context.shared)
        empty: dict[Symbol, Decimal] = {symbol: weight.probability for symbol, weight in laid.empty.items()}
        expectation = Expectation(compiled, laid.binary.rules, laid.link_rule, laid.node, laid.inlet, empty)
        return _Tally(compiled, expectation, {number: rule[:2] for number, rule in laid.binary.origins.items()})

    def _unparsed(self, lost: list[_Example], tallies: dict[bool, _Tally]) -> CompileError:
        found = []
        hint = "mend the rules, or leave these out with `%allow unparsed-data`"
        if len(lost) == len(self._examples):
            hint = "nothing is left to learn from"
        for data in self._context.section.data:
            if own := [example for example in lost if example.data is data]:
                _, number, sentence, given = own[0]
                if isinstance(given, LimitError):
                    why = str(given)
                elif isinstance(given, Spelt):
                    why = fault(tallies[True].grammar, given)
                else:
                    grammar = tallies[False].grammar
                    why = str(failure.no_parse(grammar, given, chart.best_chart(grammar, given), sentence))
                total = sum(example.data is data for example in self._examples)
                words = " ".join(sentence["word"][:_SHOWN_WORDS]) + " …" * (sentence.size > _SHOWN_WORDS)
                what = "trees" if data.format == "penn" else "sentences"
                message = f"the grammar cannot give {len(own):,} of the {total:,} {what} in this data"
                label = printable(f"number {number:,}, {quote(words)}: " + why.replace("\n", "; "))
                found.append(diagnostic("unparsed-data", message, data.place, label=label, hint=hint))
        return CompileError(found)
