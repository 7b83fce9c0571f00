"""Sentences laid end to end, which is how sections work on them."""

from array import array
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise

from grammarc.core.conditions import Value
from grammarc.core.sentence import Sentence
from grammarc.core.text import comparable, fold


class Batch:
    """Its sentences must all have the same columns."""

    __slots__ = ("_columns", "_derived", "_promised", "bounds", "sentences", "size")

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self._columns: dict[str, list[str]]
        if len(sentences) == 1:
            self._columns = sentences[0].columns.copy()
            self.bounds = array("q", (0, len(self._columns["word"])))
        else:
            self._columns = {}
            self.bounds = array("q", accumulate([len(each.columns["word"]) for each in sentences], initial=0))
        self.size = self.bounds[-1]
        self._promised: dict[str, Callable[[], list[str]]] = {}
        self._derived: dict[object, list[str]] = {}

    def __getitem__(self, name: str) -> list[str]:
        if name in self._promised:
            self._columns[name] = self._promised.pop(name)()
        elif name not in self._columns:
            self._columns[name] = list(chain.from_iterable([each.columns[name] for each in self.sentences]))
        return self._columns[name]

    def __setitem__(self, name: str, column: list[str]) -> None:
        self._columns[name] = column
        if self._derived:
            self._derived = {key: kept for key, kept in self._derived.items() if key == "word"}

    def __contains__(self, name: str) -> bool:
        return name in self._columns or name in self._promised or name in self.sentences[0].columns

    def promise(self, name: str, make: Callable[[], list[str]]) -> None:
        """Sets a column that is made only if something reads it."""
        self._promised[name] = make
        self._derived.pop(name, None)

    def compared(self, name: str) -> list[str]:
        """A column in the form under which text compares."""
        if name not in self._derived:
            column = self[name]
            self._derived[name] = column if "".join(column).isascii() else list(map(comparable, column))
        return self._derived[name]

    def values(self, value: Value, any_case: bool = False) -> list[str]:
        column = self.compared(value.column)
        if (value.calls or any_case) and (value, any_case) not in self._derived:
            function = value.function()
            results = {text: fold(function(text)) if any_case else function(text) for text in set(column)}
            self._derived[value, any_case] = list(map(results.__getitem__, column))
        return self._derived.get((value, any_case), column)

    def by_sentence(self, column: list[str]) -> list[list[str]]:
        return [column[start:end] for start, end in pairwise(self.bounds)]
