"""Counting the terms of documents. Texts are numbered, so that a function runs once for each distinct one."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, compress, count, repeat
from typing import Any, NamedTuple

import numpy as np

from grammarc.core import extras, limits
from grammarc.core.conditions import Value
from grammarc.core.errors import InputError
from grammarc.core.memory import collector_paused
from grammarc.core.sentence import Sentence
from grammarc.runtime.arrays import ranges
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions, Memo
from grammarc.runtime.kernels.conditions import FALSE
from grammarc.runtime.pipeline import Job, Pipeline
from grammarc.runtime.tables import Tables
from grammarc.runtime.vectors_words import numbered, owners, words_of

_FEW = 2000  # distinct texts; for more, remembering a function's results costs more than it saves
_ROW = 32  # a cell is one number: its column, and its row shifted by this many bits
_GROUP = 4_000_000  # characters counted at once


class Terms:
    def __init__(self, tables: Tables, pipeline: Pipeline) -> None:
        self._pipeline, self._conditions = pipeline, Conditions(tables, pipeline.shared)
        self._templates = [
            ([(Value.from_json(value, pipeline.shared.lists), int(at)) for value, at in reads], list(chunks))
            for reads, _, chunks in tables.facts["templates"]
        ]
        self._entries = self._conditions.entries(tables, [entry for _, entry, _ in tables.facts["templates"]])
        read = [each for reads, _ in self._templates for each in reads]
        self._functions = {value: value.pieces() if value.most_pieces else value.function() for value, _ in read}
        self._memos: dict[Value, Memo[Any]] = {value: Memo(function) for value, function in self._functions.items()}
        chunked, columns = {chunks[0] for _, chunks in self._templates if chunks}, tables.strings("reads")
        goals = [stage for stage in pipeline.stages if stage.name in chunked and stage.kind == "chunk"]
        tables.require(len(goals) == len(chunked) and read and all(reads for reads, _ in self._templates), "templates")
        tables.require({value.column for value, _ in read} <= {"word", *columns}, "templates")
        tables.require(all(abs(at) <= limits.OFFSET**2 for _, at in read), "templates")
        self._job = Job(pipeline, goals, columns)
        self._tests_around = bool(tables.arrays["conditions"].reshape(-1, 5)[:, 1:3].any())
        self._looks_around = self._tests_around or any(at for _, at in read)
        needs_sentences = self._conditions.sees_runs or (self._looks_around and pipeline.shared.tokenizer.unbroken)
        self._words_suffice = set(columns) <= {"word"} and not needs_sentences

    @collector_paused()
    def counts(self, documents: Iterable[Any], terms: dict[str, int], grow: bool) -> Any:
        """[document, term]. With `grow`, new terms are added to `terms`."""
        if isinstance(documents, str | bytes | Sentence | Mapping) or not isinstance(documents, Iterable):
            raise InputError(f"expected a list of documents, not one {type(documents).__name__}")
        if getattr(documents, "ndim", 1) > 1 and hasattr(documents, "columns"):  # it would give its column names
            raise InputError("expected a list of documents, not a table; choose one of its columns")
        parts = [self._counted(group, terms, grow) for group in _groups(documents)]
        if len(parts) == 1:
            return parts[0]
        for part in parts:
            part.resize(part.shape[0], len(terms))
        return extras.imported("scipy.sparse").vstack(parts, format="csr")

    def _sentences(self, document: Any) -> list[Sentence]:
        if isinstance(document, str):
            return self._pipeline.shared.tokenizer.sentences(document)
        is_one = isinstance(document, Sentence) or any(isinstance(each, str | tuple) for each in document[:1])
        return list(filter(len, map(self._pipeline.sentence, [document] if is_one else document)))

    def _of_sentences(self, documents: list[Any]) -> tuple[Batch, Any, dict[str, Any], Any]:
        """Their tokens, each sentence's document, the columns numbered, and [token, template] what holds."""
        own = list(map(self._sentences, documents))
        if not (sentences := list(chain.from_iterable(own))):
            return Batch({}, [0]), None, {}, None
        if any(each.columns.keys() != sentences[0].columns.keys() for each in sentences):
            raise InputError("these documents differ in their columns")
        batch = self._job.run(Batch.of_sentences(sentences))
        coded = {name: numbered(batch.compared(name)) for name in {value.column for value in self._functions}}
        return batch, owners(own), coded, self._conditions.each(self._entries, batch)

    def _of_texts(self, documents: list[str]) -> tuple[Batch, Any, dict[str, Any], Any]:
        """The same without making a Sentence."""
        texts, codes, bounds, document_of = words_of(self._pipeline.shared.tokenizer, documents, self._looks_around)
        batch, distinct = Batch({}, bounds.tolist()), Batch({"word": texts}, [0, len(texts)])
        if self._tests_around:
            batch["word"] = np.array(texts, object)[codes].tolist()
            holds = self._conditions.each(self._entries, batch)
        elif len(self._conditions.program):
            holds = self._conditions.each(self._entries, distinct).take(codes, 0)
        else:  # nothing to test, so no kernel to load
            holds = np.broadcast_to(self._entries != FALSE, (len(codes), len(self._entries)))
        return batch, document_of, {"word": (distinct.compared("word"), codes)}, holds

    def _counted(self, documents: list[Any], terms: dict[str, int], grow: bool) -> Any:
        are_texts = self._words_suffice and all(map(isinstance, documents, repeat(str)))
        batch, document_of, coded, holds = self._of_texts(documents) if are_texts else self._of_sentences(documents)
        if not batch.size:
            return _matrix(np.empty(0, np.int64), len(documents), len(terms))
        bounds = np.array(batch.bounds)
        sizes = np.diff(bounds)
        rows = np.repeat(document_of << _ROW, sizes)
        spellings = {value: self._spellings(value, *coded[value.column]) for value in self._functions}
        cells = []
        for number, (reads, chunks) in enumerate(self._templates):
            fits = holds[:, number] != 0
            for at in {at for _, at in reads if at}:
                outside = np.minimum(abs(at), sizes)
                fits[ranges(bounds[1:] - outside if at > 0 else bounds[:-1], outside)] = False
            tokens, names, codes = _spelt(np.flatnonzero(fits), [(spellings[value], at) for value, at in reads])
            if chunks:
                tokens, names, codes = _by_chunk(batch, chunks, tokens, names, codes)
            numbers = (
                map(terms.setdefault, names, map(len, repeat(terms))) if grow else map(terms.get, names, repeat(-1))
            )
            found = rows[tokens] | np.fromiter(numbers, np.int64, len(names))[codes]
            cells.append(found if grow else found[found >= 0])
        return _matrix(np.concatenate(cells), len(documents), len(terms))

    def _spellings(self, value: Value, texts: list[str], text_of: Any) -> "_Spellings":
        results: list[Any] = list(
            self._memos[value].of_each(texts) if len(texts) < _FEW else map(self._functions[value], texts)
        )
        sizes = None
        if value.most_pieces:
            sizes, results = np.fromiter(map(len, results), np.int64), list(chain.from_iterable(results))
        names = sorted(dict.fromkeys(results))  # then terms come nearly in order, and are quick to sort
        codes = np.fromiter(map(dict(zip(names, count())).__getitem__, results), np.int64, len(results))
        return _Spellings(names, codes, sizes, text_of)


class _Spellings(NamedTuple):
    """What one value gives for the texts of its column."""

    names: list[str]  # sorted
    codes: Any  # the name of each text, or of each piece
    sizes: Any  # [text] how many pieces, if the value has them
    text_of: Any  # [token]


def _spelt(tokens: Any, reads: list[tuple[_Spellings, int]]) -> tuple[Any, list[str], Any]:
    """Each term's token, the distinct terms, and each term's number among those. A piece gives a term."""
    names: list[str] = []
    codes = np.zeros(len(tokens), np.int64)
    for number, ((new, flat, sizes, text_of), at) in enumerate(reads):
        here = text_of[tokens + at]
        if sizes is not None:
            many = sizes[here]
            here, tokens, codes = (
                ranges((np.cumsum(sizes) - sizes)[here], many),
                tokens.repeat(many),
                codes.repeat(many),
            )
        found = flat[here]
        if new[:1] == [""]:  # which spells nothing
            tokens, codes, found = tokens[found > 0], codes[found > 0], found[found > 0]
        if number:
            pairs, codes = np.unique(codes * len(new) + found, return_inverse=True)
            left, right = np.divmod(pairs, len(new))
            names = (np.array([name + " " for name in names], object)[left] + np.array(new, object)[right]).tolist()
        else:
            used = np.bincount(found, minlength=len(new)) > 0
            names, codes = list(compress(new, used.tolist())), (np.cumsum(used) - 1)[found]
    return tokens, names, codes


def _by_chunk(batch: Batch, chunks: list[str], tokens: Any, names: list[str], codes: Any) -> tuple[Any, list[str], Any]:
    """The terms within each chunk, joined into one."""
    found = zip(batch.bounds, batch.spans[chunks[0]])
    edges = [(at + span.start, at + span.end) for at, spans in found for span in spans if span.label in chunks[1:]]
    words = [names[code] for code in codes.tolist()]
    kept = [(low, high) for low, high in np.searchsorted(tokens, edges).tolist() if low < high]
    return tokens[[low for low, _ in kept]], *numbered(" ".join(words[low:high]) for low, high in kept)


def _groups(documents: Iterable[Any]) -> Iterator[list[Any]]:
    group: list[Any] = []
    size = 0
    for document in documents:
        is_text = isinstance(document, str)
        if not (is_text or isinstance(document, Sentence | list)):
            raise InputError(f"a document is a text, a sentence or a list of sentences, not {type(document).__name__}")
        if size > _GROUP:
            yield group
            group, size = [], 0
        group.append(document)
        size += len(document) * (1 if is_text else 20)
    yield group


def _matrix(cells: Any, height: int, width: int) -> Any:
    """How often each cell comes."""
    cells, counts = np.unique(cells, return_counts=True)
    layout = counts.astype(float), cells & ((1 << _ROW) - 1), np.searchsorted(cells, np.arange(height + 1) << _ROW)
    return extras.imported("scipy.sparse").csr_matrix(layout, (height, width))
