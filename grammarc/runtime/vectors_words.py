"""The tokeniser's words and sentences for many texts at once, as numbers. Each distinct chunk is cut only once."""

import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from grammarc.runtime.arrays import ranges
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.vectors import END, number_chunks
from grammarc.runtime.tokenizer import BLANK_LINE, STOPS, Tokenizer, is_stop, sentence_ends


class Words(NamedTuple):
    texts: list[str]  # one may come twice, or go unused
    codes: Any  # [token] its place in `texts`
    bounds: Any  # where each sentence begins, and where the last ends
    document_of: Any  # [sentence]


def words_of(tokenizer: Tokenizer, documents: list[str], by_sentence: bool) -> Words:
    """Unless `by_sentence`, each document counts as one."""
    document_of = np.arange(len(documents))
    if by_sentence:
        own = list(map(BLANK_LINE.split, documents))
        documents, document_of = list(chain.from_iterable(own)), owners(own)
    distinct, chunks, ends = _split(documents) if jit.interpreting() else _split_by_kernel(documents)
    texts, offsets, firsts, sizes = _cut(tokenizer, distinct)
    many = sizes[chunks]
    codes, paragraphs = ranges(firsts[chunks], many), np.append(0, np.cumsum(many))[ends]
    if not by_sentence:
        return Words(texts, codes, paragraphs, document_of)
    # Sentence ends depend only on which words touch, so chunks may lie at any distance.
    apart = np.repeat(np.arange(len(chunks)) * (offsets.max(initial=0) + 1), many)
    bounds = _sentences(texts, codes, offsets.take(codes, 0) + apart[:, None], paragraphs)
    return Words(texts, codes, bounds, document_of[np.searchsorted(paragraphs, bounds[:-1], "right") - 1])


def _split(documents: list[str]) -> tuple[list[str], Any, Any]:
    """The distinct chunks, the number of each chunk, and the documents' bounds among those."""
    began, own = time.perf_counter(), list(map(str.split, documents))
    distinct, chunks = numbered(chain.from_iterable(own))
    jit.spend(time.perf_counter() - began)  # this stands in for interpreting the kernel
    return distinct, chunks, np.cumsum([0, *map(len, own)])


def _split_by_kernel(documents: list[str]) -> tuple[list[str], Any, Any]:
    text = bytearray([END]).join([*[each.encode("utf-8", "surrogatepass") for each in documents], b""])
    most, spelt = len(text) // 2 + 1, bytearray(len(text))
    table, starts = np.zeros(1 << most.bit_length(), np.int32), np.zeros(most, np.int64)
    chunks, ends = np.empty(most, np.int64), np.zeros(len(documents) + 1, np.int64)
    size = number_chunks(text, table, spelt, starts, chunks, ends)
    return spelt[:size].decode("utf-8", "surrogatepass").split(" ")[:-1], chunks[: ends[-1]], ends


def _cut(tokenizer: Tokenizer, chunks: list[str]) -> tuple[list[str], Any, Any, Any]:
    """Words and their offsets, and for each chunk its first word and how many it has."""
    odd = np.arange(len(chunks))
    if not tokenizer.rules:  # then letters and digits are a word as they stand
        odd = odd[~(np.fromiter(map(str.isalnum, chunks), bool) & np.fromiter(map(str.isascii, chunks), bool))]
    cut = list(map(chunks.__getitem__, odd.tolist()))
    record = tokenizer.record(" ".join(cut))
    offsets = np.array(record.edges, np.int64).reshape(-1, 2)
    starts = np.cumsum([0, *[len(chunk) + 1 for chunk in cut]])
    edges = np.searchsorted(offsets[:, 0], starts)
    firsts, sizes = np.arange(len(chunks)), np.ones(len(chunks), np.int64)
    firsts[odd], sizes[odd] = len(chunks) + edges[:-1], np.diff(edges)
    offsets -= np.repeat(starts[:-1], sizes[odd])[:, None]
    return chunks + record["word"], np.vstack([np.zeros((len(chunks), 2), np.int64), offsets]), firsts, sizes


def _sentences(texts: list[str], codes: Any, offsets: Any, paragraphs: Any) -> Any:
    stopping = np.array([text[0] in STOPS and is_stop(text) for text in texts], bool)[codes]
    stopping[paragraphs[paragraphs > 0] - 1] = False  # a sentence ends there anyway
    stops = np.flatnonzero(stopping)
    words: Any = np.array(texts, object)[codes]
    within = np.searchsorted(paragraphs, stops, "right") - 1
    by_paragraph = defaultdict(list)
    for low, high, stop in zip(paragraphs[within].tolist(), paragraphs[within + 1].tolist(), stops.tolist()):
        by_paragraph[low, high].append(stop - low)
    ends = [
        low + end
        for (low, high), own in by_paragraph.items()
        for end in sentence_ends(words[low:high], offsets[low:high].ravel(), own)
    ]
    return np.union1d(paragraphs, np.array(ends, np.int64))


def numbered(texts: Iterable[str]) -> tuple[list[str], Any]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, texts), np.int64)
    return list(numbers), codes


def owners(groups: list[list[Any]]) -> Any:
    return np.repeat(np.arange(len(groups)), np.fromiter(map(len, groups), np.int64))
