"""The parser of a `grammar` section."""

from collections.abc import Iterable, Iterator
from typing import Any

from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence, SentenceLike, as_sentence
from grammarc.core.tree import Tree
from grammarc.runtime import chart, derivations
from grammarc.runtime.failure import no_parse
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.parallel import map_on_cores
from grammarc.runtime.tables import Tables


class Parser:
    """Exact on every context-free grammar. Immutable, so threads may share it."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._grammar = GrammarTables(tables)
        self.name = tables.name
        self.weighted = self._grammar.weighted
        self.reads_tags = self._grammar.terminals.reads_tags

    def parse(self, sentence: SentenceLike) -> Tree:
        """The best tree. Raises NoParse, which says why there is none."""
        sentence, edges = self._read(sentence)
        cells = chart.best_chart(self._grammar, edges)
        if derivation := derivations.best(self._grammar, edges, cells):
            return derivations.tree_of(self._grammar, derivation, sentence)
        raise no_parse(self._grammar, edges, cells, sentence)

    def parse_many(self, sentences: Iterable[SentenceLike], *, threads: int | None = None) -> list[Tree | None]:
        """Each sentence's best tree, or None. It uses all cores unless `threads` says otherwise."""
        if isinstance(sentences, str):
            raise InputError("parse_many takes a list of sentences, not one string")
        return map_on_cores(self._best, list(sentences), threads)

    def parses(self, sentence: SentenceLike) -> Iterator[Tree]:
        """Every tree, best first, each made only when it is asked for."""
        return self._ranked(*self._read(sentence))

    def accepts(self, sentence: SentenceLike) -> bool:
        return chart.accepts(self._grammar, self._read(sentence)[1])

    def count(self, sentence: SentenceLike) -> int | float:
        """The exact number of trees, or math.inf."""
        return chart.count(self._grammar, self._read(sentence)[1])

    def logprob(self, sentence: SentenceLike) -> float:
        """The natural log of the sum over all trees. In a grammar without weights each tree counts 1."""
        return chart.logprob(self._grammar, self._read(sentence)[1])

    def _read(self, given: SentenceLike) -> tuple[Sentence, Edges]:
        sentence = as_sentence(given)
        chart.check_length(len(sentence))
        return sentence, self._grammar.terminals.edges(sentence)

    def _best(self, given: SentenceLike) -> Tree | None:
        sentence, edges = self._read(given)
        derivation = derivations.best(self._grammar, edges, chart.best_chart(self._grammar, edges))
        return derivations.tree_of(self._grammar, derivation, sentence) if derivation else None

    def _ranked(self, sentence: Sentence, edges: Edges) -> Iterator[Tree]:
        ceiling = 0.0
        for derivation in derivations.ranked(self._grammar, edges, chart.best_chart(self._grammar, edges)):
            tree = derivations.tree_of(self._grammar, derivation, sentence)
            # Rounding must not make equally likely trees look out of order.
            ceiling = tree.logprob = min(ceiling, tree.logprob)
            yield tree

    def __reduce__(self) -> tuple[Any, ...]:
        return Parser, (self._tables,)

    def __repr__(self) -> str:
        return f"<Parser {self.name}>"


open_section = Parser
