"""An HMM's probabilities, as they are learnt, stored and exported."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import limits
from grammarc.core.text import fold
from grammarc.runtime.lattice import Floats
from grammarc.runtime.tables import Tables

_REMEMBERED = 100_000  # unknown words


class Rows(NamedTuple):
    """A table of probabilities that lists only some columns of each row."""

    first: NDArray[np.uint32]  # where each row's entries begin
    column: NDArray[np.uint32]
    value: Floats

    @classmethod
    def of(cls, rows: int, row: NDArray[Any], column: NDArray[Any], value: Floats) -> "Rows":
        """From entries in the order of their rows."""
        return cls(row.searchsorted(np.arange(rows + 1)).astype(np.uint32), column.astype(np.uint32), value)

    @classmethod
    def of_table(cls, table: Floats) -> "Rows":
        row, column = np.nonzero(table)
        return cls.of(len(table), row, column, table[row, column])

    @classmethod
    def stacked(cls, parts: "list[Rows]") -> "Rows":
        first = np.concatenate([[0], *(np.diff(part.first) for part in parts)]).cumsum().astype(np.uint32)
        return cls(first, np.concatenate([p.column for p in parts]), np.concatenate([p.value for p in parts]))

    @classmethod
    def read(cls, tables: Tables, name: str, rows: int, columns: int) -> "Rows":
        column = tables.indexes(f"{name}_column", columns)
        first = tables.offsets(f"{name}_first", rows, len(column))
        tables.require(first[0] == 0 and first[-1] == len(column), name)
        return cls(first, column, _probabilities(tables, f"{name}_value", len(column)))

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return {f"{name}_first": self.first, f"{name}_column": self.column, f"{name}_value": self.value}

    @property
    def row(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    def table(self, floor: Floats) -> Floats:
        table = np.tile(floor, (len(self.first) - 1, 1))
        table[self.row, self.column] = self.value
        return table


class Trigrams(NamedTuple):
    """After a pair of labels that training saw: `backoff` times the first-order row, plus the pair's own row."""

    pairs: NDArray[np.uint32]  # earlier · (labels + 1) + label
    backoff: Floats
    rows: Rows


class Weights(NamedTuple):
    labels: list[str]
    transitions: Floats  # [from, to]; the last row is the start, and the last column the end
    ends: bool  # without it, any label may end a sentence, and the last column is all 1
    # The rows of `emissions` are the words, the words in any case, one for every other word, and the suffixes.
    words: list[str]
    folded: list[str]
    suffixes: list[str]  # of `shaped` words
    emissions: Rows
    floor: Floats  # for a label that a row does not list
    trigrams: Trigrams | None = None

    def stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        facts = {name: getattr(self, name) for name in ("labels", "ends", "words", "folded", "suffixes")}
        arrays = {"transitions": self.transitions.ravel(), "floor": self.floor, **self.emissions.arrays("emission")}
        if trigrams := self.trigrams:
            arrays |= {"pairs": trigrams.pairs, "backoff": trigrams.backoff, **trigrams.rows.arrays("trigram")}
        return facts | {"order": 2 if trigrams else 1}, arrays

    @classmethod
    def read(cls, tables: Tables) -> "Weights":
        labels, words, folded, suffixes = map(tables.strings, ("labels", "words", "folded", "suffixes"))
        size, trigrams = len(labels) + 1, None
        if tables.number("order", 3) == 2:
            pairs = tables.indexes("pairs", size * size)
            tables.require(8 * size * len(pairs) <= limits.HMM_BYTES, "pairs")
            backoff = _probabilities(tables, "backoff", len(pairs))
            trigrams = Trigrams(pairs, backoff, Rows.read(tables, "trigram", len(pairs), size))
        transitions = _probabilities(tables, "transitions", size * size).reshape(size, size)
        emissions = Rows.read(tables, "emission", len(words) + len(folded) + 1 + len(suffixes), len(labels))
        floor = _probabilities(tables, "floor", len(labels))
        return cls(labels, transitions, bool(tables.facts["ends"]), words, folded, suffixes, emissions, floor, trigrams)


def _probabilities(tables: Tables, name: str, length: int) -> Floats:
    found = tables.array(name, np.float64, length)
    tables.require(((found >= 0) & (found <= 1)).all(), name)
    return found


def logs(probabilities: Floats, out: Floats | None = None) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities, out=out)


def shaped(word: str) -> str:
    """The word with a mark of its shape at the end, so that each shape has suffixes of its own."""
    initial = word[:1]
    return word + ("A" if initial.isupper() else "0" if initial.isdigit() else "-" if "-" in word else "a")


class Vocabulary(dict[str, int]):
    """Any word's row of the emissions. Only the first sight of an unknown word runs Python code, within a bound."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(zip(weights.words, range(len(weights.words))))
        self._other = len(weights.words) + len(weights.folded)
        self._folded = {word: row for row, word in enumerate(weights.folded, len(weights.words))}
        self._suffixes = {suffix: row for row, suffix in enumerate(weights.suffixes, self._other + 1)}
        self._starts = range(-max(map(len, weights.suffixes), default=0), 0)

    def __missing__(self, word: str) -> int:
        row = self._folded.get(fold(word), self._other) if self._folded else self._other
        text, suffixes = shaped(word), self._suffixes
        for start in self._starts:
            if text[start:] in suffixes:
                row = suffixes[text[start:]]
                break
        if len(word) < 100 and len(self) < self._other + _REMEMBERED:
            self[word] = row
        return row

    def rows(self, words: list[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self.__getitem__, words), np.int64, len(words))
