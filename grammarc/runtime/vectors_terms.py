"""Counting the terms of documents. Texts are numbered, so that a function runs once for each distinct one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, count, repeat
from typing import Any

import numpy as np

from grammarc.core import extras
from grammarc.core.conditions import Value
from grammarc.core.errors import InputError
from grammarc.core.memory import collector_paused
from grammarc.core.sentence import Sentence
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions, Memo
from grammarc.runtime.pipeline import Job, Pipeline
from grammarc.runtime.tables import Tables

_FEW = 20  # documents, too few to share many words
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
        self._pieces: dict[Value, Memo[Any]] = {
            value: Memo(value.pieces() if value.most_pieces else value.function()) for value, _ in read
        }
        chunked, columns = {chunks[0] for _, chunks in self._templates if chunks}, tables.strings("reads")
        goals = [stage for stage in pipeline.stages if stage.name in chunked and stage.kind == "chunk"]
        tables.require(len(goals) == len(chunked) and read and all(reads for reads, _ in self._templates), "templates")
        tables.require({value.column for value, _ in read} <= {"word", *columns}, "templates")
        self._job = Job(pipeline, goals, columns)
        looks_around = any(at for _, at in read) or tables.arrays["conditions"].reshape(-1, 5)[:, 1:3].any()
        self._is_local = set(columns) <= {"word"} and not (looks_around or self._conditions.sees_runs)

    @collector_paused()
    def counts(self, documents: Iterable[Any], terms: dict[str, int], grow: bool) -> Any:
        """[document, term]. With `grow`, new terms are added to `terms`."""
        if isinstance(documents, str | bytes | Sentence) or not isinstance(documents, Iterable):
            raise InputError("expected a list of documents")
        parts = [self._of_group(group, terms, grow) for group in _groups(documents)]
        for part in parts:
            part.resize(part.shape[0], len(terms))
        found = parts[0] if len(parts) == 1 else extras.imported("scipy.sparse").vstack(parts, format="csr")
        found.sort_indices()
        return found

    def _of_group(self, documents: list[Any], terms: dict[str, int], grow: bool) -> Any:
        if not (self._is_local and len(documents) > _FEW and all(isinstance(each, str) for each in documents)):
            return self._counted(documents, terms, grow)
        # No term depends on its neighbours, so each distinct run between spaces is tokenised only once.
        runs = [each.split() for each in documents]
        distinct, codes = _numbered(chain.from_iterable(runs))
        uses = _matrix(_owners(runs), codes, len(documents), len(distinct))
        return uses @ self._counted(distinct, terms, grow)

    def _sentences(self, document: Any) -> list[Sentence]:
        if isinstance(document, str):
            return self._pipeline.shared.tokenizer.sentences(document)
        is_one = isinstance(document, Sentence) or any(isinstance(each, str | tuple) for each in document[:1])
        return list(filter(len, map(self._pipeline.sentence, [document] if is_one else document)))

    def _batch(self, documents: list[Any]) -> tuple[Batch, Any]:
        """Their tokens, and the document of each sentence."""
        if self._is_local and all(isinstance(each, str) for each in documents):
            words = list(map(self._pipeline.shared.tokenizer.cut, documents))
            bounds = accumulate(map(len, words), initial=0)
            return Batch({"word": list(chain.from_iterable(words))}, bounds), np.arange(len(words))
        own = list(map(self._sentences, documents))
        if not (sentences := list(chain.from_iterable(own))):
            return Batch({}, [0]), _owners(own)
        if any(each.columns.keys() != sentences[0].columns.keys() for each in sentences):
            raise InputError("these documents differ in their columns")
        return self._job.run(Batch.of_sentences(sentences)), _owners(own)

    def _counted(self, documents: list[Any], terms: dict[str, int], grow: bool) -> Any:
        batch, document_of = self._batch(documents)
        if not batch.size:
            return _matrix([], [], len(documents), len(terms))
        bounds, holds = np.array(batch.bounds), self._conditions.each(self._entries, batch)
        sentence_of = np.repeat(np.arange(len(document_of)), np.diff(bounds))
        coded = {name: _numbered(batch.compared(name)) for name in {value.column for value in self._pieces}}
        rows, columns = [], []
        for number, (reads, chunks) in enumerate(self._templates):
            tokens = np.flatnonzero(holds[:, number])
            for _, at in reads:
                within = sentence_of[tokens]
                tokens = tokens[(bounds[within] <= tokens + at) & (tokens + at < bounds[within + 1])]
            tokens, names, codes = self._spelt(tokens, reads, coded)
            if chunks:
                tokens, names, codes = _by_chunk(batch, chunks, tokens, names, codes)
            numbers = (
                [terms.setdefault(n, len(terms)) for n in names] if grow else list(map(terms.get, names, repeat(-1)))
            )
            found = np.array(numbers, np.int64)[codes]
            rows.append(document_of[sentence_of[tokens[found >= 0]]])
            columns.append(found[found >= 0])
        return _matrix(np.concatenate(rows), np.concatenate(columns), len(documents), len(terms))

    def _spelt(self, tokens: Any, reads: list[tuple[Value, int]], coded: Any) -> tuple[Any, list[str], Any]:
        """Each term's token, the distinct terms, and each term's number among those. A piece gives a term."""
        names, codes = [""], np.zeros(len(tokens), np.int64)
        for number, (value, at) in enumerate(reads):
            texts, text_of = coded[value.column]
            results, here = list(self._pieces[value].of_each(texts)), text_of[tokens + at]
            new, flat = _numbered(filter(None, chain.from_iterable(results) if value.most_pieces else results))
            filled = (len(each) - each.count("") for each in results) if value.most_pieces else map(bool, results)
            sizes = np.fromiter(filled, np.int64)
            many = sizes[here]
            places = np.arange(many.sum()) + np.repeat(np.cumsum(sizes)[here] - np.cumsum(many), many)
            pairs, codes = np.unique(np.repeat(codes, many) * len(new) + flat[places], return_inverse=True)
            left, right = (each.tolist() for each in np.divmod(pairs, max(1, len(new))))
            names = [f"{names[a]} {new[b]}" for a, b in zip(left, right)] if number else [new[b] for b in right]
            tokens = np.repeat(tokens, many)
        return tokens, names, codes


def _by_chunk(batch: Batch, chunks: list[str], tokens: Any, names: list[str], codes: Any) -> tuple[Any, list[str], Any]:
    """The terms within each chunk, joined into one."""
    found = zip(batch.bounds, batch.spans[chunks[0]])
    edges = [(at + span.start, at + span.end) for at, spans in found for span in spans if span.label in chunks[1:]]
    words = [names[code] for code in codes.tolist()]
    kept = [(low, high) for low, high in np.searchsorted(tokens, edges).tolist() if low < high]
    return tokens[[low for low, _ in kept]], *_numbered(" ".join(words[low:high]) for low, high in kept)


def _groups(documents: Iterable[Any]) -> Iterator[list[Any]]:
    group: list[Any] = []
    size = 0
    for document in documents:
        if not isinstance(document, str | Sentence | list):
            raise InputError(f"a document is a text, a sentence or a list of sentences, not {type(document).__name__}")
        if size > _GROUP:
            yield group
            group, size = [], 0
        group.append(document)
        size += len(document) * (1 if isinstance(document, str) else 20)
    yield group


def _numbered(texts: Iterable[str]) -> tuple[list[str], Any]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, texts), np.int64)
    return list(numbers), codes


def _owners(groups: list[list[Any]]) -> Any:
    return np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.int64))


def _matrix(rows: Any, columns: Any, *shape: int) -> Any:
    return extras.imported("scipy.sparse").csr_matrix((np.ones(len(rows)), (rows, columns)), shape)
