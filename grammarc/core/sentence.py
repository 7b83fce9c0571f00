"""A sentence is a table: a row for each token, a named column for each annotation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from grammarc.core import iob
from grammarc.core.errors import InputError
from grammarc.core.fields import Captured, Fields, fields_of
from grammarc.core.kinds import pick
from grammarc.core.text import printable, quote
from grammarc.core.tree import Tree

BLANK = "_"  # the cell of a token that nothing has labelled


class Sentence:
    """`sentence["tag"]` is a column. One that was cut from raw text also knows where its tokens lie in it."""

    __slots__ = ("bounds", "captures", "chunks", "columns", "fields", "notes", "origin", "source", "trees")

    def __init__(
        self,
        columns: dict[str, list[str]],
        source: str | None = None,
        bounds: Sequence[tuple[int, int]] = (),
        origin: int = 0,
    ) -> None:
        self.columns = columns
        self.source = source  # raw text that holds the sentence, and perhaps more
        self.bounds = bounds  # each token's start and end in `source`
        self.origin = origin  # where `source` starts in the whole input
        self.chunks: dict[str, list[Span]] = {}  # by section
        self.trees: dict[str, Tree | None] = {}  # by section
        self.captures: dict[str, list[Captured]] = {}  # by section
        self.fields: Fields = {}  # each from the last section that can fill it
        self.notes: Any = None  # what a corpus format keeps beside the tokens, to write it back

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[column]

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __len__(self) -> int:
        return len(self.columns["word"])

    @property
    def text(self) -> str:
        return self.slice(0, len(self))

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Each token's start and end in the input, or else in the words joined by spaces."""
        if self.source is not None:
            return [(self.origin + start, self.origin + end) for start, end in self.bounds]
        offsets, start = [], 0
        for word in self.columns["word"]:
            offsets.append((start, start + len(word)))
            start += len(word) + 1
        return offsets

    def slice(self, start: int, end: int) -> str:
        """The text of a run of tokens, as it was written."""
        if self.source is None or start >= end:
            return " ".join(self.columns["word"][start:end])
        return self.source[self.bounds[start][0] : self.bounds[end - 1][1]]

    def spans(self, name: str | None = None) -> "list[Span]":
        """The spans of a chunk section or of a column of IOB labels: outer before inner, left to right."""
        if name in self.columns and name not in self.chunks:
            return [Span(self, *span) for span in iob.spans(self.columns[name])]
        return self.chunks[pick("section with spans", self.chunks, name)]

    def tree(self, name: str | None = None) -> Tree | None:
        """The best tree under a grammar, or None where there is no parse."""
        return self.trees[pick("grammar", self.trees, name)]

    def __repr__(self) -> str:
        return f"Sentence({self.columns!r})"


class Span:
    """A labelled run of tokens, from `start` up to but not including `end`."""

    __slots__ = ("captures", "confidence", "end", "label", "sentence", "start")

    def __init__(self, sentence: Sentence, label: str, start: int, end: int) -> None:
        self.sentence = sentence
        self.label = label
        self.start = start
        self.end = end
        self.captures: Sequence[Captured] = ()  # its own, and those of the spans within it
        self.confidence: float | None = None

    @property
    def text(self) -> str:
        return self.sentence.slice(self.start, self.end)

    @property
    def fields(self) -> Fields:
        return fields_of(self.captures)

    @property
    def start_char(self) -> int:
        return self._offsets(self.start)[0]

    @property
    def end_char(self) -> int:
        return self._offsets(self.end - 1)[1]

    def _offsets(self, token: int) -> tuple[int, int]:
        sentence = self.sentence
        if sentence.source is None:
            end = len(sentence.slice(0, token + 1))
            return end - len(sentence["word"][token]), end
        return sentence.origin + sentence.bounds[token][0], sentence.origin + sentence.bounds[token][1]

    def _key(self) -> tuple[str, int, int, str]:
        return self.label, self.start, self.end, self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Span) and self._key() == other._key() and self.fields == other.fields

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Span {self.label} {self.start}:{self.end} {self.text!r}>"


SentenceLike = str | Iterable[str] | Iterable[tuple[str, str]] | Mapping[str, Sequence[str]] | Sentence


def as_sentence(given: SentenceLike) -> Sentence:
    """A new Sentence from any of the forms in which callers may give one."""
    columns: dict[str, Any]
    if isinstance(given, Sentence):
        copy = Sentence(given.columns.copy(), given.source, given.bounds, given.origin)
        copy.notes, copy.trees = given.notes, given.trees.copy()
        return copy
    if isinstance(given, str):
        return Sentence({"word": given.split()})
    try:
        if type(given) is not list and isinstance(given, Mapping):
            columns = _checked(given)
        elif (rows := list(given)) and isinstance(rows[0], tuple | list) and str not in map(type, rows):
            words, tags = zip(*rows, strict=True)
            columns = {"word": list(words), "tag": list(tags)}
        else:
            columns = {"word": rows}
        for column in columns.values():
            "".join(column)  # the quickest way to see that all are strings
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("a sentence is a string, a list of words or (word, tag) pairs, or a dict of columns") from None
    return Sentence(columns)


def _checked(given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    if any(isinstance(column, str) for column in given.values()):
        raise InputError("each column of a sentence must be a list of strings")
    columns = {name: list(column) for name, column in given.items()}
    if "word" not in columns:
        raise InputError("a sentence needs a `word` column")
    for name, column in columns.items():
        if len(column) != len(columns["word"]):
            raise InputError(f"the `{name}` column has {len(column)} rows, but `word` has {len(columns['word'])}")
    return columns


def split_tagged(text: str) -> list[tuple[str, str]]:
    """`1/2/CD cups/NNS` as pairs. The last slash of each token divides it."""
    pairs = [token.rpartition("/")[::2] for token in text.split()]
    for word, tag in pairs:
        if not (word and tag):
            raise InputError(f"expected word/TAG, not {quote(printable(word + tag))}")
    return pairs
