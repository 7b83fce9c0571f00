"""The `hmm` section."""

import math

import numpy as np

from grammarc.runtime.batch import Batch
from grammarc.runtime.chain import ChainStage
from grammarc.runtime.hmm_weights import Vocabulary, Weights, logs
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chain import Chain
from grammarc.runtime.kernels.hmm import fill_scores
from grammarc.runtime.lattice import Lattice, first_order, second_order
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

    def lattice(self, batch: Batch) -> Lattice:
        width = self._chain.width
        scores = np.empty(batch.size * width)
        jit.expect(2 * len(scores))
        fill_scores(self._vocabulary.rows(batch.compared("word")), *self._emissions, scores)
        if self._is_counted:
            # The caller knows better than a corpus in which the word happened never to have that label.
            for position in batch.pins.get(self.name, ()):
                row = scores[position * width :][: len(self.labels)]
                row[row == -math.inf] = 0.0
        return Lattice(self.labels, self._chain, scores, batch.bounds)


def _chain(weights: Weights) -> Chain:
    if weights.trigrams is None:
        return first_order(logs(weights.transitions))
    (pairs, backoff, own), size = weights.trigrams, len(weights.transitions)
    # A pair that training never saw shares its last label's row, so the table is not cubic.
    row_of = np.tile(np.arange(size), size)
    row_of[pairs] = size + np.arange(len(pairs))
    rows = weights.transitions[np.append(np.arange(size), pairs % size)]
    rows[size:] *= backoff[:, None]
    rows[size + own.row, own.column] += own.value
    return second_order(logs(rows), row_of.reshape(size, size))
