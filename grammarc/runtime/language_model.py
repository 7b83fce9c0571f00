"""An `ngram` section, as callers see it. It is immutable, so threads may share it."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from grammarc.core.errors import InputError
from grammarc.core.sentence import BLANK, SentenceLike
from grammarc.core.text import listing
from grammarc.runtime.kernels.ngram import BOUNDARY, UNKNOWN
from grammarc.runtime.lattice import Floats
from grammarc.runtime.ngram import SPECIAL, Section, Text, ranked
from grammarc.runtime.pipeline import Pipeline, sentences_of

_GROUP = 2000  # sentences in memory at once


class LanguageModel:
    """Logs are natural. Where the section has labels, `label` says whose model is meant."""

    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self.name, self._pipeline = name, pipeline
        self._section = [each for each in pipeline.stages if isinstance(each, Section) and each.name == name][-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._pipeline, self.name)

    def __repr__(self) -> str:
        return f"<LanguageModel {self.name}>"

    @property
    def labels(self) -> list[str]:
        return list(self._section.labels)

    def logprob(self, sentence: SentenceLike, label: str | None = None) -> float:
        """Of the whole sentence, its end included."""
        return self.logprob_many([sentence], label)[0]

    def logprob_many(self, sentences: Iterable[SentenceLike], label: str | None = None) -> list[float]:
        own = self._number(label)
        return [each for _, scores in self._scored(sentences) for each in scores[:, own].tolist()]

    def perplexity(self, sentences: Iterable[SentenceLike], label: str | None = None) -> float:
        """For each word or character. Each sentence's end counts as one."""
        own, total, count = self._number(label), 0.0, 0
        for texts, scores in self._scored(sentences):
            total, count = total + scores[:, own].sum(), count + len(texts) + sum(map(len, texts))
        if not count:
            raise InputError("perplexity needs at least one sentence")
        with np.errstate(over="ignore"):
            return float(np.exp(-total / count))

    def probability(self, unit: str, context: SentenceLike = "", label: str | None = None) -> float:
        """That a word, a character or `</s>` comes next in a sentence that starts with the context."""
        section, text = self._section, self._section.reading.normal(unit) if isinstance(unit, str) else ""
        if unit in SPECIAL:
            symbol = np.array([SPECIAL.index(unit)])
        elif not section.reading.over_characters and text:
            symbol = section.alphabet.encoded([[text]])[0][:1]
            if symbol[0] == UNKNOWN and text.split() != [text]:  # a corpus may have words with spaces
                raise InputError("expected one word, without spaces; `logprob` takes a whole sentence")
        elif len(text) == 1:
            symbol = section.alphabet.encoded([" " if text.isspace() else text])[0][:1]
        else:
            raise InputError(f"expected one {'character' if section.reading.over_characters else 'word'}")
        return math.exp(section.following(self._context(context), symbol)[0, self._number(label)])

    def distribution(self, context: SentenceLike = "", label: str | None = None) -> dict[str, float]:
        """Everything that may come next. `</s>` is the end, and `<unk>` all that training did not see."""
        return dict(zip(self._section.alphabet.names, self._following(context, label).tolist()))

    def predict(self, context: SentenceLike = "", n: int = 5, label: str | None = None) -> list[tuple[str, float]]:
        """The `n` likeliest to come next, with their probabilities. `<unk>` is never among them."""
        shares, names = self._following(context, label), self._section.alphabet.names
        known = np.append(BOUNDARY, np.arange(len(SPECIAL), len(names)))
        if 0 < n < len(known):
            known = known[shares[known] >= np.partition(shares[known], -n)[-n]]
        best = known[np.argsort(-shares[known], kind="stable")[: max(n, 0)]]
        return [(names[each], shares.item(each)) for each in best.tolist()]

    def identify(self, text: SentenceLike) -> str:
        """The label under whose model the text is likeliest, or `_` if it is empty."""
        return self.identify_many([text])[0]

    def identify_many(self, texts: Iterable[SentenceLike]) -> list[str]:
        labels = self._labels()
        pairs = (pair for own, scores in self._scored(texts) for pair in zip(own, scores.argmax(axis=1).tolist()))
        return [labels[best] if text else BLANK for text, best in pairs]

    def rank(self, text: SentenceLike) -> list[tuple[str, float]]:
        """Every label with its probability given the text, best first. Beforehand, all are as likely."""
        labels, scores = self._labels(), self._section.logprobs([self._text(text)])[0]
        return [(labels[each], share) for each, share in ranked(scores)]

    def _labels(self) -> list[str]:
        if not self._section.labels:
            raise InputError(f"`{self.name}` has no labels; train it on one file for each, with `%by-file`")
        return self._section.labels

    def _number(self, label: str | None) -> int:
        if label is None and not self._section.labels:
            return 0
        if label is None or label not in self._labels():
            raise InputError(f"say which label's model: {listing([f'`{each}`' for each in self._labels()], 'or')}")
        return self._labels().index(label)

    def _text(self, given: SentenceLike) -> Text:
        reading = self._section.reading
        if isinstance(given, str) and reading.over_characters:
            return reading.of_string(given)
        if type(given) is list and set(map(type, given)) == {str}:
            return reading.of_words(given)
        return reading.of_tokens(self._pipeline.sentence(given).tokens)

    def _context(self, given: SentenceLike) -> Text:
        text = self._text(given)
        return f"{text} " if isinstance(text, str) and isinstance(given, str) and text and given[-1].isspace() else text

    def _following(self, context: SentenceLike, label: str | None) -> Floats:
        symbols = np.arange(len(self._section.alphabet.names))
        return np.exp(self._section.following(self._context(context), symbols)[:, self._number(label)])

    def _scored(self, sentences: Iterable[SentenceLike]) -> Iterator[tuple[list[Text], Floats]]:
        texts = map(self._text, sentences_of(sentences))
        while group := list(islice(texts, _GROUP)):
            yield group, self._section.logprobs(group)
