"""The parser of a `grammar` section, as callers see it."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from grammarc.core.errors import LimitError
from grammarc.core.sentence import SentenceLike, Tokens
from grammarc.core.tree import Tree
from grammarc.runtime import chart, derivations
from grammarc.runtime.grammar import Section
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.parallel import map_on_cores
from grammarc.runtime.pipeline import Job, Pipeline, sentences_of


class Parser:
    """Exact on every context-free grammar. Immutable, so threads may share it."""

    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self.name = name
        self._section = next(each for each in pipeline.stages if isinstance(each, Section) and each.name == name)
        self._grammar = self._section.grammar
        self._job = Job(pipeline, [], self._section.reads)
        self.weighted = self._grammar.weighted

    @property
    def inputs(self) -> list[str]:
        """The columns that a sentence must bring."""
        return self._job.plan(())[1]

    def parse(self, sentence: SentenceLike) -> Tree:
        """The best tree. Raises NoParse, which says why there is none."""
        batch = self._job.one(sentence)
        edges = self._section.edges(batch)
        cells = chart.best_chart(self._grammar, edges)
        if derivation := derivations.best(self._grammar, edges, cells):
            return derivations.tree_of(self._grammar, derivation, batch.tokens()[0])
        raise self._section.no_parse(edges, cells, batch)

    def parse_many(self, sentences: Iterable[SentenceLike], *, threads: int | None = None) -> list[Tree | None]:
        """Each sentence's best tree, or None. It uses all cores unless `threads` says otherwise."""

        def best(numbered: tuple[int, SentenceLike]) -> Tree | None:
            try:
                return self._section.best(self._job.one(numbered[1]))
            except LimitError as error:
                raise LimitError(f"sentence {numbered[0]}: {error}") from None

        return map_on_cores(best, list(enumerate(sentences_of(sentences), 1)), threads)

    def parses(self, sentence: SentenceLike) -> Iterator[Tree]:
        """Every tree, best first, each made only when it is asked for."""
        batch = self._job.one(sentence)
        return self._ranked(batch.tokens()[0], self._section.edges(batch))

    def accepts(self, sentence: SentenceLike) -> bool:
        return chart.accepts(self._grammar, self._edges(sentence))

    def count(self, sentence: SentenceLike) -> int | float:
        """The exact number of trees, or math.inf."""
        return chart.count(self._grammar, self._edges(sentence))

    def is_finite(self, sentence: SentenceLike) -> bool:
        """Whether `parses` ends. On a long sentence this is much quicker than `count`."""
        return not math.isnan(chart.rough_count(self._grammar, self._edges(sentence)))

    def logprob(self, sentence: SentenceLike) -> float:
        """The natural log of the sum over all trees. In a grammar without weights each tree counts 1."""
        return chart.logprob(self._grammar, self._edges(sentence))

    def _edges(self, sentence: SentenceLike) -> Edges:
        return self._section.edges(self._job.one(sentence))

    def _ranked(self, tokens: Tokens, edges: Edges) -> Iterator[Tree]:
        ceiling = 0.0
        for derivation in derivations.ranked(self._grammar, edges, chart.best_chart(self._grammar, edges)):
            tree = derivations.tree_of(self._grammar, derivation, tokens)
            # Rounding must not make equally likely trees look out of order.
            ceiling = tree.logprob = min(ceiling, tree.logprob)
            yield tree

    def __reduce__(self) -> tuple[Any, ...]:
        return Parser, (self._job.pipeline, self.name)

    def __repr__(self) -> str:
        return f"<Parser {self.name}>"
