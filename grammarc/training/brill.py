"""Transformation-based learning: again and again, the rule that removes the most errors, net."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import limits
from grammarc.core.errors import LimitError
from grammarc.runtime.kernels import jit
from grammarc.training import brill_kernels as kernels
from grammarc.training.brill_kernels import CANDIDATE, KEY, NONE, RIGHT

Codes = NDArray[np.int32]
_STEP = 200_000  # contexts that one call of a kernel counts


class Column(NamedTuple):
    codes: Codes  # NONE where there is no value
    by_label: bool  # whether they are given for each label, and so change as rules apply, or for each token


class Factor(NamedTuple):
    column: int
    low: int
    high: int


class Rule(NamedTuple):
    template: int
    old: int
    new: int
    values: list[int]
    score: int


class Learner:
    def __init__(
        self, bounds: Sequence[int], labels: Codes, truth: Codes, columns: list[Column], templates: list[list[Factor]]
    ) -> None:
        factors = [factor for template in templates for factor in template]
        reach = max((max(-factor.low, factor.high) for factor in factors), default=0)
        lengths = np.diff(bounds)
        self._tokens = np.arange(len(labels)) + reach * np.repeat(np.arange(1, len(lengths) + 1), lengths)
        size = len(labels) + reach * len(bounds)
        self._labels, self._truth = np.full((2, size), NONE, np.int32)
        self._truth[self._tokens] = truth
        _require_memory(4 * size * len(columns))
        self._values = np.full((size, len(columns)), NONE, np.int32)
        for number, column in enumerate(columns):
            if not column.by_label:
                self._values[self._tokens, number] = column.codes
        self._by_label = {number: column.codes for number, column in enumerate(columns) if column.by_label}
        self._relabel(self._tokens, labels)
        # From a token, to those whose contexts depend on its label.
        seen_at = {at for column, low, high in factors if column in self._by_label for at in range(low, high + 1)}
        self._watchers = -np.array(sorted(seen_at | {0}))
        self._starts = np.array([0, *accumulate(map(len, templates))], np.int32)
        flat = np.array(factors, np.int32).ravel()
        self._corpus = kernels.Corpus(self._labels, self._truth, self._values.ravel(), len(columns), self._starts, flat)
        self._most = sum(prod(factor.high - factor.low + 1 for factor in template) for template in templates)
        width, empty = KEY + 2 + max(map(len, templates)), np.empty(0, np.int32)
        self._scores = kernels.Scores(empty, empty, width, empty, empty, np.zeros(2, np.int64))
        self._key, self._offsets = np.zeros((2, width), np.int32)
        self._found = np.empty(size, np.int64)

    def rules(self, least: int) -> Iterator[Rule]:
        """Each is applied before the next is sought. A tie goes to the earlier template, then the earlier error."""
        jit.expect(50 * self._most * len(self._tokens))
        wrong = (self._labels != self._truth)[self._tokens]
        if not wrong.any():
            return
        self._count(self._tokens[wrong], 1)
        self._scores.contexts[RIGHT :: self._scores.width] = 0
        self._count(self._tokens[~wrong], 1)
        while (candidate := kernels.best(self._corpus, self._scores, least)) != NONE:
            _, context, new = self._scores.candidates.reshape(-1, CANDIDATE)[candidate].tolist()
            record = self._scores.contexts.reshape(-1, self._scores.width)[context]
            tokens = self._found[: kernels.matches(self._corpus, record[KEY:], self._found)]
            template, old, *values = record[KEY:].tolist()
            if record[RIGHT] == NONE:  # a context that rules have brought about is counted only when it might win
                record[RIGHT] = np.count_nonzero(self._truth[tokens] == old)
                continue
            size = self._starts[template + 1] - self._starts[template]
            yield Rule(template, old, new, values[:size], int(self._scores.mended[candidate] - record[RIGHT]))
            near = np.unique(tokens[:, None] + self._watchers)
            near = near[self._truth[near] != NONE]
            self._count(near, -1)
            self._relabel(tokens, new)
            self._count(near, 1)

    def _relabel(self, tokens: NDArray[np.int64], labels: Codes | int) -> None:
        self._labels[tokens] = labels
        for number, codes in self._by_label.items():
            self._values[tokens, number] = codes[labels]

    def _count(self, tokens: NDArray[np.int64], change: int) -> None:
        step = _STEP // self._most + 1
        for start in range(0, len(tokens), step):
            some = tokens[start : start + step]
            self._make_room(self._most * int(np.count_nonzero(self._labels[some] != self._truth[some])))
            kernels.count(self._corpus, self._scores, some, change, self._key, self._offsets)

    def _make_room(self, more: int) -> None:
        old = self._scores
        needed = int(old.sizes[1]) + more  # there are no more contexts than candidates
        if needed > len(old.mended):
            room = 1 << needed.bit_length()
            _require_memory(4 * room * (old.width + CANDIDATE + 2))
            self._scores = old._replace(
                heads=np.full(room, NONE, np.int32),
                contexts=np.pad(old.contexts, (0, (room - len(old.mended)) * old.width)),
                candidates=np.pad(old.candidates, (0, (room - len(old.mended)) * CANDIDATE)),
                mended=np.pad(old.mended, (0, room - len(old.mended))),
            )
            kernels.rehash(self._corpus, self._scores)


def _require_memory(size: int) -> None:
    if size > limits.TRAINING_BYTES:
        raise LimitError(
            f"learning would take over {limits.TRAINING_BYTES >> 30} GiB; use fewer templates or less data"
        )
