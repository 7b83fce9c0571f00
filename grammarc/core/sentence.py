"""A sentence is a table: a row for each token, a named column for each annotation."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import add
from typing import Any, NamedTuple

from grammarc.core import arc_drawing, arcs, iob, markup
from grammarc.core.errors import InputError
from grammarc.core.fields import Captured, Fields, fields_of, shown
from grammarc.core.kinds import pick
from grammarc.core.tree import Tree

BLANK = "_"  # the cell of a token that nothing has labelled


class Tokens(NamedTuple):
    """A sentence's words, and where they lie in raw text if they were cut from some."""

    words: list[str]
    source: str | None = None  # holds the sentence, and perhaps more
    edges: Sequence[int] = ()  # [2 · token] its start and end in `source`
    origin: int = 0  # where `source` starts in the whole input

    def slice(self, start: int, end: int) -> str:
        """The text of a run of tokens, as it was written."""
        if self.source is None or start >= end:
            return " ".join(self.words[start:end])
        return self.source[self.edges[2 * start] : self.edges[2 * end - 1]]

    def offsets(self, token: int) -> tuple[int, int]:
        """In the input, or else in the words joined by spaces."""
        if self.source is None:
            end = len(self.slice(0, token + 1))
            return end - len(self.words[token]), end
        return self.origin + self.edges[2 * token], self.origin + self.edges[2 * token + 1]


class Sentence:
    """`sentence["tag"]` is a column. `source`, `edges` and `origin` are as in Tokens."""

    __slots__ = (
        "captures",
        "chunks",
        "columns",
        "confidence",
        "edges",
        "fields",
        "notes",
        "origin",
        "source",
        "trees",
    )

    def __init__(
        self,
        columns: dict[str, list[str]],
        source: str | None = None,
        edges: Sequence[int] = (),
        origin: int = 0,
    ) -> None:
        self.columns = columns
        self.source, self.edges, self.origin = source, edges, origin
        self.chunks: dict[str, list[Span]] = {}  # by section
        self.trees: dict[str, Tree | None] = {}  # by section
        self.captures: dict[str, list[Captured]] = {}  # by section
        self.fields: Fields = {}  # of all sections
        self.confidence: float | None = None  # the probability of its labels under the least sure `crf`
        self.notes: Any = None  # what a corpus format keeps beside the tokens, to write it back

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[column]

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __len__(self) -> int:
        return len(self.columns["word"])

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.columns["word"], self.source, self.edges, self.origin)

    @property
    def text(self) -> str:
        return self.tokens.slice(0, len(self))

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Each token's start and end in the input, or else in the words joined by spaces."""
        if self.source is not None:
            edges = map(add, self.edges, repeat(self.origin))
            return list(zip(edges, edges))
        offsets, start = [], 0
        for word in self.columns["word"]:
            offsets.append((start, start + len(word)))
            start += len(word) + 1
        return offsets

    def spans(self, name: str | None = None) -> "list[Span]":
        """The spans of a chunk section or of a column of IOB labels: outer before inner, left to right."""
        if name in self.columns and name not in self.chunks:
            return [Span(self.tokens, *span) for span in iob.spans(self.columns[name])]
        return self.chunks[pick("section with spans", self.chunks, name)]

    def tree(self, name: str | None = None) -> Tree | None:
        """The best tree under a grammar, or None where there is no parse."""
        return self.trees[pick("grammar", self.trees, name)]

    def triples(self) -> list[arcs.Triple]:
        """Subject, verb and object, from the `head` and `deprel` columns."""
        return arcs.triples(self.columns)

    def diagram(self) -> arc_drawing.Diagram | None:
        """Its dependencies as arcs, with `text()` and `svg()`. None where it has none."""
        return arc_drawing.diagram(self.columns)

    def to_html(self, name: str | None = None) -> str:
        """Its highlighted spans, trees and fields, or those of one section. With no spans or trees, its labels."""
        trees = {own: tree for own, tree in self.trees.items() if name in (None, own)}
        has_spans = name is not None and not trees and name != arcs.HEAD
        layers = [self.spans(name)] if has_spans else list(self.chunks.values()) if name is None else []
        offsets, parts = self.offsets, []
        for spans in filter(None, layers):
            origin = offsets[0][0]
            marks = [(s.label, offsets[s.start][0] - origin, offsets[s.end - 1][1] - origin) for s in spans]
            parts.append(markup.highlighted(self.text, marks))
        labels = {own: cells for own, cells in self.columns.items() if own != "word" and name in (None, own)}
        if not parts:
            is_tagged = labels and not (self.chunks or trees)
            parts.append(markup.labelled(self["word"], labels) if is_tagged else markup.highlighted(self.text, ()))
        parts += (markup.picture(own, tree.to_svg() if tree else None, self.text) for own, tree in trees.items())
        if name in (None, arcs.HEAD) and (diagram := self.diagram()):
            parts.append(markup.picture(arcs.HEAD, diagram.svg(), self.text))
        return "".join(parts) + _fields_html(self.fields)

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        return f"Sentence({self.columns!r})"


class Span(NamedTuple):
    """A labelled run of tokens, from `start` up to but not including `end`."""

    tokens: Tokens  # not the Sentence, which holds its spans: a cycle would keep the collector busy
    label: str
    start: int
    end: int
    captures: Sequence[Captured] = ()  # its own, and those of the spans within it
    confidence: float | None = None

    @property
    def text(self) -> str:
        return self.tokens.slice(self.start, self.end)

    @property
    def fields(self) -> Fields:
        return fields_of(self.captures)

    @property
    def start_char(self) -> int:
        return self.tokens.offsets(self.start)[0]

    @property
    def end_char(self) -> int:
        return self.tokens.offsets(self.end - 1)[1]

    def _repr_html_(self) -> str:
        """Within its sentence."""
        text, origin = self.tokens.slice(0, len(self.tokens.words)), self.tokens.offsets(0)[0]
        mark = (self.label, self.start_char - origin, self.end_char - origin)
        return markup.highlighted(text, [mark]) + _fields_html(self.fields)

    def _key(self) -> tuple[str, int, int, str]:
        return self.label, self.start, self.end, self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Span) and self._key() == other._key() and self.fields == other.fields

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<Span {self.label} {self.start}:{self.end} {self.text!r}>"


def _fields_html(fields: Fields) -> str:
    return markup.definitions({name: shown(value) for name, value in fields.items()})


SentenceLike = str | Iterable[str] | Iterable[tuple[str, str]] | Mapping[str, Sequence[str]] | Sentence


def as_sentence(given: SentenceLike) -> Sentence:
    """A new Sentence from any of the forms in which callers may give one."""
    columns: dict[str, Any]
    if isinstance(given, Sentence):
        copy = Sentence(_checked(given.columns), given.source, given.edges, given.origin)
        copy.notes, copy.trees = given.notes, given.trees.copy()
        return copy
    if isinstance(given, str):
        return Sentence({"word": given.split()})
    try:
        columns = _checked(given) if isinstance(given, Mapping) else columns_of(list(given))
        for column in columns.values():
            "".join(column)  # the quickest way to see that all are strings
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("a sentence is a string, a list of words or (word, tag) pairs, or a dict of columns") from None
    return Sentence(columns)


def columns_of(rows: list[Any]) -> dict[str, list[str]]:
    """Of words, or of (word, tag) pairs. Raises TypeError or ValueError for anything else."""
    if not rows or isinstance(rows[0], str) or str in set(map(type, rows)):
        return {"word": rows}
    return {"word": [word for word, _ in rows], "tag": [tag for _, tag in rows]}


def _checked(given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    if str in map(type, given.values()):
        raise InputError("each column of a sentence must be a list of strings")
    columns = {name: list(column) for name, column in given.items()}
    if "word" not in columns:
        raise InputError("a sentence needs a `word` column")
    for name, column in columns.items():
        if len(column) != len(columns["word"]):
            raise InputError(f"the `{name}` column has {len(column)} rows, but `word` has {len(columns['word'])}")
    return columns
