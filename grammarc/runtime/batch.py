"""Sentences laid end to end, which is how sections work on them."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise, repeat
from typing import Any

from grammarc.core.conditions import Value
from grammarc.core.fields import Captured
from grammarc.core.sentence import Sentence, Span, Tokens, columns_of
from grammarc.core.text import comparable, fold
from grammarc.core.tree import Tree


class Batch:
    __slots__ = (
        "_derived",
        "_given",
        "_promised",
        "bounds",
        "captures",
        "columns",
        "confidences",
        "lattices",
        "parts",
        "pins",
        "size",
        "spans",
        "trees",
    )

    def __init__(self, columns: dict[str, list[str]], bounds: Iterable[int], given: Sequence[Sentence] = ()) -> None:
        self.columns, self._given = columns, given
        self.bounds = array("q", bounds)  # where each sentence begins, and where the last ends
        self.size = self.bounds[-1]
        # What sections have found, by section and then by sentence.
        self.spans: dict[str, list[list[Span]]] = {}
        self.captures: dict[str, list[list[Captured]]] = {}
        self.trees: dict[str, list[Tree | None]] = {}
        self.confidences: dict[str, list[float]] = {}
        self.lattices: dict[str, Any] = {}  # by column, that of its last `hmm` or `crf`
        self.parts: dict[str, list[Batch]] = {}  # the same where each sentence has a lattice of its own
        self.pins: dict[str, Mapping[int, str]] = {}  # by column, the labels that the caller has fixed
        self._promised: dict[str, Callable[[Batch], list[str]]] = {}
        self._derived: dict[object, list[str]] = {}

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sentence]) -> "Batch":
        """They must have the same columns, and all or none come from raw text."""
        columns = {name: _joined([each.columns[name] for each in sentences]) for name in sentences[0].columns}
        return cls(columns, accumulate([len(each.columns["word"]) for each in sentences], initial=0), sentences)

    @classmethod
    def of_rows(cls, rows: list[Any], bounds: Iterable[int]) -> "Batch | None":
        """The quick way in, which makes no Sentence. None unless all rows are words, or all are pairs."""
        try:
            batch = cls(columns_of(rows), bounds)
            for name in batch.columns:
                batch.compared(name)
        except (TypeError, ValueError):
            return None
        return batch

    def __getitem__(self, name: str) -> list[str]:
        if name in self._promised:
            self.columns[name] = self._promised.pop(name)(self)
        return self.columns[name]

    def __setitem__(self, name: str, column: list[str]) -> None:
        self.columns[name] = column
        self._promised.pop(name, None)
        if len(self._derived) > ("word" in self._derived):
            self._derived = {key: kept for key, kept in self._derived.items() if key == "word"}

    def __contains__(self, name: str) -> bool:
        return name in self.columns or name in self._promised

    def get(self, name: str, default: list[str]) -> list[str]:
        return self[name] if name in self else default  # noqa: SIM401

    def promise(self, name: str, make: "Callable[[Batch], list[str]]") -> None:
        """Sets a column that is made only if something reads it."""
        self._promised[name] = make
        self._derived.pop(name, None)

    def compared(self, name: str) -> list[str]:
        """A column in the form under which text compares."""
        if name not in self._derived:
            column = self[name]
            self._derived[name] = (
                column if comparable(whole := "".join(column)) == whole else list(map(comparable, column))
            )
        return self._derived[name]

    def values(self, value: Value, any_case: bool = False) -> list[str]:
        column = self.compared(value.column)
        if not (value.calls or any_case):
            return column
        if (value, any_case) not in self._derived:
            function = value.function()
            results = {text: fold(function(text)) if any_case else function(text) for text in set(column)}
            self._derived[value, any_case] = list(map(results.__getitem__, column))
        return self._derived[value, any_case]

    def by_sentence(self, column: list[str]) -> list[list[str]]:
        return [column[start:end] for start, end in pairwise(self.bounds)]

    @property
    def is_raw(self) -> bool:
        return bool(self._given) and self._given[0].source is not None

    def tokens(self) -> list[Tokens]:
        if self._given:
            return [sentence.tokens for sentence in self._given]
        if len(self.bounds) == 2:
            return [Tokens(self.columns["word"])]
        rows = zip(self.by_sentence(self.columns["word"]), repeat(None), repeat(()), repeat(0))
        return list(map(tuple.__new__, repeat(Tokens), rows))

    def one_by_one(self, names: Iterable[str]) -> "Iterable[Batch]":
        """Each sentence as a batch of its own, with these columns."""
        for number, (start, end) in enumerate(pairwise(self.bounds)):
            yield Batch(
                {name: self[name][start:end] for name in names}, (0, end - start), self._given[number : number + 1]
            )

    def sentences(self, names: Iterable[str]) -> Sequence[Sentence]:
        """The sentences with these columns added, and with all that sections have found."""
        sentences = self._given or [Sentence({}) for _ in self.bounds[1:]]
        for name in dict.fromkeys(
            names if self._given else [*filter(self.columns.__contains__, ["word", "tag"]), *names]
        ):
            for sentence, column in zip(sentences, self.by_sentence(self[name])):
                sentence.columns[name] = column
        for name, spans in self.spans.items():
            for sentence, own in zip(sentences, spans):
                sentence.chunks[name] = own
        for name, captures in self.captures.items():
            for sentence, captured in zip(sentences, captures):
                sentence.captures[name] = captured
        for name, trees in self.trees.items():
            for sentence, tree in zip(sentences, trees):
                sentence.trees[name] = tree
        for sentence, each in zip(sentences, zip(*self.confidences.values())):
            sentence.confidence = min(each)
        return sentences


def _joined(columns: list[list[str]]) -> list[str]:
    return columns[0] if len(columns) == 1 else list(chain.from_iterable(columns))
