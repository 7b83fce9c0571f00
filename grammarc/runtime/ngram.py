"""The `ngram` section."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from grammarc.core import limits
from grammarc.core.sentence import Tokens
from grammarc.core.text import comparable, fold
from grammarc.core.threads import cached_property
from grammarc.runtime.batch import Batch
from grammarc.runtime.features import Integers, numbered
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.classifier import spread
from grammarc.runtime.kernels.ngram import BOUNDARY, UNKNOWN, Trie, add_scores
from grammarc.runtime.lattice import Floats
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables

SPECIAL = ("</s>", "<unk>")  # the names of BOUNDARY and UNKNOWN
Text = Sequence[str]  # a list of words, or a string of characters


class Reading(NamedTuple):
    """How a sentence becomes the units that are counted."""

    over_characters: bool
    any_case: bool
    has_labels: bool

    @property
    def by_word(self) -> bool:
        """Whether each word is spelt on its own, so that a word list teaches what a text does."""
        return self.over_characters and self.has_labels

    def normal(self, text: str) -> str:
        return fold(comparable(text)) if self.any_case else comparable(text)

    def of_string(self, text: str) -> str:
        return " ".join(self.normal(text).split())

    def of_words(self, words: Sequence[str]) -> Text:
        if self.over_characters:
            return self.of_string(" ".join(words))
        return words if not self.any_case and "".join(words).isascii() else list(map(self.normal, words))

    def of_tokens(self, tokens: Tokens) -> Text:
        """Characters are those of the raw text, where there is one, however it was cut."""
        if self.over_characters and tokens.words:
            return self.of_string(tokens.slice(0, len(tokens.words)))
        return self.of_words(tokens.words)


class Alphabet:
    def __init__(self, reading: Reading, known: list[str]) -> None:
        self.names, self._reading = [*SPECIAL, *known], reading
        self._numbers = dict(zip(known, range(len(SPECIAL), len(self.names))))
        if reading.over_characters:
            points = list(map(ord, known))
            self._by_point = np.full(max([*points, ord(" ")]) + 2, UNKNOWN, np.int32)
            self._by_point[points] = list(self._numbers.values())
            self._by_point[[ord("\n"), *[ord(" ")] * reading.by_word]] = BOUNDARY

    def encoded(self, texts: Sequence[Text]) -> tuple[Integers, Integers]:
        """The symbols, with a boundary after each text, and where each text begins."""
        bounds = np.fromiter(accumulate((len(text) + 1 for text in texts), initial=0), np.int64)
        if self._reading.over_characters:
            points = np.frombuffer("\n".join([*map(str, texts), ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
            return self._by_point.take(points, mode="clip").astype(np.int64), bounds
        words = chain.from_iterable(chain.from_iterable(zip(texts, repeat(SPECIAL[:1]))))
        symbols = np.fromiter(map(self._numbers.get, words, repeat(UNKNOWN)), np.int64, bounds[-1])
        symbols[bounds[1:] - 1] = BOUNDARY
        return symbols, bounds


def ranked(logprobs: Floats) -> list[tuple[int, float]]:
    """Each label's number and probability, best first, from a text's log probability under each."""
    shares = np.exp(logprobs - logprobs.max())
    order = np.argsort(-logprobs, kind="stable")
    return list(zip(order.tolist(), (shares[order] / shares.sum()).tolist()))


class Section(Stage):
    """Its column is the sentence's likeliest label or, without labels, each token's log probability."""

    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.labels, self.order = tables.strings("labels"), tables.number("order", limits.NGRAM_ORDER + 1)
        self.reading = Reading(bool(tables.facts["over_characters"]), bool(tables.facts["any_case"]), bool(self.labels))
        known = tables.json("vocabulary")
        tables.require(isinstance(known, list) and set(map(type, known)) == {str}, "vocabulary")
        tables.require(len(set(known)) == len(known), "vocabulary")
        self.alphabet, self._edges = Alphabet(self.reading, known), tables.array("edges", np.int64)
        sizes = tables.array("sizes", np.uint16, 2 * (self.order + len(self._edges)))
        targets = tables.array("targets", np.uint16, int(sizes.sum()))
        weights = tables.array("weights", np.float32, len(targets))
        tables.require(self.order and targets.max(initial=0) < max(1, len(self.labels)), "targets")
        tables.require(np.isfinite(weights).all() and len(weights) < 2**32, "weights")
        self._entries = np.append(0, np.cumsum(sizes, dtype=np.int64)).astype(np.uint32), targets, weights

    @cached_property
    def _trie(self) -> Trie:
        table = numbered(spread(self._edges), len(self._edges))[2]
        return Trie(self.order, len(self.alphabet.names), max(1, len(self.labels)), table, *self._entries)

    def _scores(self, contexts: Integers, symbols: Integers, bounds: Integers, moves: bool = True) -> Floats:
        trie = self._trie
        out = np.empty((len(bounds) - 1, trie.labels))
        out[:] = (bounds[:-1] - bounds[1:])[:, None] * math.log(trie.symbols)
        jit.expect(len(symbols) * self.order * (10 + 2 * trie.labels))
        add_scores(trie, contexts, symbols, bounds, moves, out.ravel())
        return out

    def runs(self, symbols: Integers, bounds: Integers) -> Floats:
        """[run, label] the log probability of each run of symbols, where the first starts a sentence."""
        return self._scores(np.arange(self.order + 1), symbols, bounds)

    def logprobs(self, texts: Sequence[Text]) -> Floats:
        """[text, label], with the text's end."""
        return self.runs(*self.alphabet.encoded(texts))

    def following(self, text: Text, symbols: Integers) -> Floats:
        """[symbol, label] the log probability that it comes next, where a sentence starts with the text."""
        contexts, history = np.arange(self.order + 1), self.alphabet.encoded([text[-self.order :]])[0]
        self._scores(contexts, history, np.array([0, len(history) - 1]))
        return self._scores(contexts, symbols, np.arange(len(symbols) + 1), moves=False)

    def apply(self, batch: Batch) -> None:
        if not self.labels:
            batch.promise(self.name, self._token_logprobs)
            return
        scores = self.logprobs(list(map(self.reading.of_tokens, batch.tokens())))
        chosen = zip(scores.argmax(axis=1).tolist(), pairwise(batch.bounds))
        batch[self.name] = list(
            chain.from_iterable([self.labels[best]] * (end - start) for best, (start, end) in chosen)
        )

    def _token_logprobs(self, batch: Batch) -> list[str]:
        """Over characters, a token has its own and the space or the end after it."""
        reading, sentences = self.reading, batch.by_sentence(batch["word"])
        if reading.over_characters:
            spelt = [list(map(reading.of_string, words)) for words in sentences]
            symbols, _ = self.alphabet.encoded([" ".join(words) for words in spelt if words])
            bounds = np.cumsum([0, *(len(word) + 1 for words in spelt for word in words)])
            scores = self.runs(symbols, bounds)
        else:
            symbols, _ = self.alphabet.encoded(list(map(reading.of_words, sentences)))
            scores = self.runs(symbols, np.arange(len(symbols) + 1))[symbols != BOUNDARY]
        return [f"{score:.3f}" for score in scores.ravel().tolist()]
