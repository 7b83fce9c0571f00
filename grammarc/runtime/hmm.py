"""The `hmm` section."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from grammarc.runtime.batch import Batch
from grammarc.runtime.chain import ChainStage
from grammarc.runtime.hmm_weights import Vocabulary, Weights, logs
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chain import Candidates, Chain
from grammarc.runtime.kernels.hmm import fill_scores
from grammarc.runtime.lattice import Deferred, Floats, Lattice, first_order, padded, second_order, with_boundary
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables


class Section(ChainStage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        weights = Weights.read(tables)
        self._chain, self._vocabulary = _chain(weights), Vocabulary(weights)
        floor = np.full(self._chain.width, -math.inf)
        floor[: len(self.labels)] = logs(weights.floor)
        self._emissions = (weights.emissions.first, weights.emissions.column, logs(weights.emissions.value), floor)
        self._is_counted = bool(tables.facts["counted"])
        is_sparse = self._chain.memory and not weights.floor.any()
        self._lists = with_boundary(self._chain, *self._emissions[:3]) if is_sparse else None

    def lattice(self, batch: Batch) -> Lattice:
        rows, pinned = self._vocabulary.rows(batch.compared("word")), batch.pins.get(self.name, {})
        if pinned or not self._lists:
            return Lattice(self.labels, self._chain, self._scores(rows, pinned), batch.bounds)
        lattice = Deferred(self.labels, self._chain, lambda: self._scores(rows, ()), batch.bounds)
        lattice.candidates = Candidates(rows, *self._lists)
        return lattice

    def _scores(self, rows: NDArray[np.int64], pinned: Iterable[int]) -> Floats:
        width = self._chain.width
        scores = np.empty(len(rows) * width)
        jit.expect(2 * len(scores))
        fill_scores(rows, *self._emissions, scores)
        # The caller knows better than a corpus in which the word happened never to have that label.
        for position in pinned if self._is_counted else ():
            row = scores[position * width :][: len(self.labels)]
            row[row == -math.inf] = 0.0
        return scores


def _chain(weights: Weights) -> Chain:
    if weights.trigrams is None:
        return first_order(logs(weights.transitions))
    (pairs, backoff, own), size = weights.trigrams, len(weights.transitions)
    # A pair that training never saw shares its last label's row, so the table is not cubic.
    row_of = np.tile(np.arange(size), size)
    row_of[pairs] = size + np.arange(len(pairs))
    rows = padded(weights.transitions, 0.0)[np.append(np.arange(size), pairs % size)]
    rows[size:] *= backoff[:, None]
    rows[size + own.row, own.column] += own.value
    return second_order(logs(rows, out=rows), row_of.reshape(size, size))
