"""An HMM from labelled sentences: counts, smoothed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import iob, limits
from grammarc.core.errors import InputError, LimitError
from grammarc.runtime.hmm_weights import Rows, Trigrams, Weights, shaped
from grammarc.runtime.lattice import Floats

Numbers = NDArray[np.int64]

_NOVELTY = 5.0  # Witten-Bell's weight for the shorter history, for each label that has followed the longer one
_RARE = 10  # words that occur at most this often stand for unknown ones
_SUFFIX = 5  # the most letters
_SHORTER = 5.0  # a suffix trusts the next shorter one as much as this many words of its own
_UNLIKELY = 0.02  # an unknown word loses the labels with less than this share of its likeliest one's probability
_CANDIDATES = 32  # the most labels that a word may take by guesswork, which bounds the decoder's work
_BLOCK = 1_000  # suffixes whose rows are thinned at once, so that no whole table is copied
_AMOUNTS = 10 ** np.linspace(-6, 1, 29)  # those that held-out smoothing tries


class Counted(NamedTuple):
    """Weights, with the smoothed counts of which they are the shares."""

    weights: Weights
    departures: Floats  # from each label, and from the start
    occurrences: Floats  # of each label


def check_size(rows: int, labels: int) -> None:
    if 8 * rows * labels > limits.HMM_BYTES:
        raise LimitError(f"with {labels:,} labels, a table of this `hmm` would pass {limits.HMM_BYTES >> 30} GiB")


def train(words: list[str], gold: list[str], bounds: Sequence[int], order: int, method: str, added: float) -> Counted:
    """`added` goes to each count under `laplace` and `lidstone`."""
    (labels, tags), (vocabulary, tokens) = _numbered(gold), _numbered(words)
    if (size := len(labels)) > limits.LABELS:
        raise LimitError(f"this data has {size:,} labels, and a tagger may have {limits.LABELS:,} at most")
    # One boundary lies between sentences, as the end of one and the start of the next.
    path = np.insert(tags, np.asarray(bounds), size)
    scheme = iob.legal(labels, [gold[start:end] for start, end in pairwise(bounds)])
    allowed = _allowed(labels, scheme)
    steps = allowed * _steps(path[:-1], path[1:], size + 1)  # a scheme may have a few slips
    cells, counts = np.unique(tokens * size + tags, return_counts=True)
    row, column = np.divmod(cells, size)
    totals = np.bincount(tags).astype(float)

    if method == "interpolated":
        novelty = _NOVELTY * np.maximum(np.count_nonzero(steps, axis=1), 1)
        steps += novelty[:, None] * _shares(allowed * np.bincount(path[1:]))
        prior = totals / len(tags)
        unknown = np.bincount(column[np.bincount(tokens)[row] == 1], minlength=size) + prior
        # Under a span scheme, the labels that the words have had may not fit together.
        floor = np.zeros(size) if scheme is None else 0.01 * _likeliest(prior[None], 0.0)[0]
    else:
        for_steps, for_words = _tuned(tokens, tags, bounds, allowed) if method == "held-out" else (added, added)
        steps += for_steps * allowed
        floor = unknown = np.full(size, for_words)
    occurrences = totals + len(vocabulary) * floor + unknown

    suffixes: list[str] = []
    guesses = [Rows.of_table(unknown[None])]
    if order == 2:
        suffixes, guesses = _suffix_model(vocabulary, row, column, np.bincount(tokens) <= _RARE, size)
    emissions = Rows.stacked([Rows.of(len(vocabulary), row, column, counts + floor[column]), *guesses])
    emissions = emissions._replace(value=emissions.value / occurrences[emissions.column])
    trigrams = _trigrams(path, allowed) if order == 2 else None
    weights = Weights(labels, _shares(steps), True, vocabulary, [], suffixes, emissions, floor / occurrences, trigrams)
    return Counted(weights, steps.sum(axis=1), occurrences)


def _numbered(texts: list[str]) -> tuple[list[str], Numbers]:
    distinct = sorted(set(texts))
    numbers = dict(zip(distinct, range(len(distinct))))
    return distinct, np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))


def _steps(sources: Numbers, targets: Numbers, size: int) -> Floats:
    return np.bincount(sources * size + targets, minlength=size * size).reshape(size, size).astype(float)


def _shares(table: Floats | Numbers) -> Floats:
    shares: Floats = table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)
    return shares


def _allowed(labels: list[str], scheme: set[iob.Pair] | None) -> NDArray[np.bool_]:
    names = [*labels, None]
    allowed = np.ones((len(names), len(names)), bool)
    if scheme is not None:
        allowed[:] = [[(previous, following) in scheme for following in names] for previous in names]
    allowed[-1, -1] = False  # no sentence is empty
    return allowed


def _tuned(tokens: Numbers, tags: Numbers, bounds: Sequence[int], allowed: NDArray[np.bool_]) -> tuple[float, float]:
    """The amounts to add to transitions and to emissions under which every tenth sentence is likeliest."""
    if len(bounds) < 3:
        raise InputError("held-out smoothing needs at least two sentences")
    size, lengths = len(allowed), np.diff(bounds)
    held = np.arange(len(lengths)) % 10 == 1
    path, out = np.insert(tags, np.asarray(bounds), size - 1), np.repeat(held, lengths + 1)
    for_steps = best_amount(path[:-1], path[1:], out, np.maximum(allowed.sum(axis=1), 1))
    out = np.repeat(held, lengths)
    return for_steps, best_amount(tags, tokens, out, np.full(size, len(np.unique(tokens[~out])) + 1))


def best_amount(given: Numbers, outcome: Numbers, held: NDArray[np.bool_], choices: Numbers) -> float:
    _, event = np.unique(outcome * len(choices) + given, return_inverse=True)
    counts = np.bincount(event[~held], minlength=event.max() + 1)[event[held]]
    totals, ways = np.bincount(given[~held], minlength=len(choices))[given[held]], choices[given[held]]
    return float(max(_AMOUNTS, key=lambda amount: np.log((counts + amount) / (totals + amount * ways)).sum()))


def _trigrams(path: Numbers, allowed: NDArray[np.bool_]) -> Trigrams:
    size, label = len(allowed), path[:-1]
    earlier = np.where(label == size - 1, label, np.roll(label, 1))
    triples = (earlier * size + label) * size + path[1:]
    cells, counts = np.unique(triples[allowed[label, path[1:]]], return_counts=True)
    pairs, row = np.unique(cells // size, return_inverse=True)
    check_size(len(pairs), size)
    novelty = _NOVELTY * np.bincount(row)
    totals = np.bincount(row, counts) + novelty
    rows = Rows.of(len(pairs), row, cells % size, counts / totals[row])
    return Trigrams(pairs.astype(np.uint32), novelty / totals, rows)


def _suffix_model(
    vocabulary: list[str], word: Numbers, label: Numbers, rare: NDArray[np.bool_], size: int
) -> tuple[list[str], list[Rows]]:
    """Suffixes, and in parts P(label | suffix) for the empty one and each of them, from the pairs (word, label)."""
    if rare.any():
        word, label = word[rare[word]], label[rare[word]]
    texts = [shaped(vocabulary[number]) for number in word.tolist()]
    level = _shares(np.bincount(label, minlength=size)[None])
    suffixes: list[str] = []
    levels, parent = [Rows.of_table(_likeliest(level, _UNLIKELY))], np.zeros(len(texts), np.int64)
    for length in range(1, _SUFFIX + 2):
        names, node = _numbered([text[-length:] for text in texts])
        # One word alone says too little to be worth a row.
        kept = (np.bincount(node) > 1) & np.array([len(name) == length for name in names], bool)
        if not kept.any():
            break
        inside = kept[node]
        texts = [text for text, stays in zip(texts, inside.tolist()) if stays]
        node, label, parent = (np.cumsum(kept) - 1)[node[inside]], label[inside], parent[inside]
        suffixes += (name for name, stays in zip(names, kept.tolist()) if stays)
        check_size(int(kept.sum()), size)
        level, parent = level[parent[np.unique(node, return_index=True)[1]]], node
        level *= _SHORTER
        np.add.at(level, (node, label), 1.0)
        level /= level.sum(axis=1, keepdims=True)
        levels += (Rows.of_table(_likeliest(level[at : at + _BLOCK], _UNLIKELY)) for at in range(0, len(level), _BLOCK))
    return suffixes, levels


def _likeliest(table: Floats, share: float) -> Floats:
    kept = np.where(table >= share * table.max(axis=1, keepdims=True), table, 0.0)
    crowded = np.flatnonzero(np.count_nonzero(kept, axis=1) > _CANDIDATES)
    kept[crowded[:, None], np.argsort(-table[crowded], axis=1, kind="stable")[:, _CANDIDATES:]] = 0.0
    return kept
