"""Maximum likelihood training of a linear-chain CRF. The loss is CRFsuite's: -log p + l1·|w| + l2·|w|²."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise

import numpy as np

from grammarc.runtime.features import cells_of, weights_of
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.features import Weights
from grammarc.runtime.parallel import cores
from grammarc.training import lbfgs
from grammarc.training.crf_data import Learnt, Problem
from grammarc.training.crf_kernels import Corpus, Room, Uses, expectations, list_uses
from grammarc.training.lbfgs import Vector

# The corpus is cut by its size and not by the machine's cores, so that the sums are the same everywhere.
MOST_SHARDS = 8
_SHARD_WORK = 2_500_000  # tokens times the width of a row
_TWO_SHARDS = 200_000  # the least of such work for which a second core pays
_STEP_WORK = 2e9  # multiplications in one call, so that Ctrl-C is heard


def corpus_of(problem: Problem) -> Corpus:
    states, edges = problem.states, problem.edges
    return Corpus(
        problem.labels,
        problem.bounds,
        problem.gold,
        states.attributes,
        states.templates,
        edges.attributes,
        edges.templates,
    )


class Objective:
    """The smooth part of the loss. Its argument holds the state features, the edge features and the transitions."""

    def __init__(self, problem: Problem, l2: float, pool: ThreadPoolExecutor) -> None:
        self._problem, self._l2, self._pool, self._corpus = problem, l2, pool, corpus_of(problem)
        labels, width, states, gold = problem.labels, problem.width, problem.states, problem.gold
        follows = np.ones(len(gold), bool)
        follows[problem.bounds[:-1]] = False
        pairs = np.bincount((np.roll(gold, 1) * labels + gold)[follows], minlength=labels * labels)
        self.observed = np.concatenate([states.observed, problem.edges.observed, pairs], dtype=np.float32)
        self._cells = cells_of(states.first, states.target, states.dense, width)
        self._states = weights_of(states.first, states.target, np.zeros_like(states.observed), states.dense, width)
        self._uses = Uses(
            np.zeros(2 * len(problem.bounds), np.int64), *(np.empty(2 * n, np.uint32) for n in states.uses.sum(0))
        )
        list_uses(self._corpus, self._states, self._uses)
        self._base = np.where(np.arange(width) < labels, 0, -np.inf).astype(np.float32)
        work = len(gold) * width
        shards = min(MOST_SHARDS, 2 ** math.ceil(math.log2(max(1 + (work > _TWO_SHARDS), work / _SHARD_WORK))))
        self._shards = list(pairwise(np.searchsorted(problem.bounds, np.linspace(0, len(gold), shards + 1)).tolist()))
        self._longest = int(np.diff(problem.bounds).max())
        self.stopped = False

    def split(self, x: Vector) -> Learnt:
        states, edges, rest = np.split(
            x, np.cumsum([len(self._problem.states.target), len(self._problem.edges.target)])
        )
        return Learnt(states, edges, rest.reshape(self._problem.labels, -1))

    def __call__(self, x: Vector) -> tuple[float, Vector]:
        problem, weights = self._problem, self.split(x)
        self._states.rows[self._cells] = weights.states[: len(self._cells)]
        states = self._states._replace(value=weights.states)
        with np.errstate(over="ignore"):
            edges = Weights(0, 0, states.rows, problem.edges.first, problem.edges.target, np.exp(weights.edges))
        peak = float(weights.transitions.max())
        steps = np.zeros((problem.width, problem.width), np.float32)
        steps[: problem.labels, : problem.labels] = np.exp(np.maximum(weights.transitions - peak, -60))
        loss = peak * (len(problem.gold) - len(problem.bounds) + 1)
        gradient = x * (2 * self._l2) - self.observed
        for total, expected in self._pool.map(lambda shard: self._expect(states, edges, steps, *shard), self._shards):
            loss += total
            gradient += expected
        # In float64, because the loss is a small difference between these large sums.
        loss += float(np.einsum("i,i", x, x * self._l2 - self.observed, dtype=float))
        return loss, gradient

    def _expect(self, states: Weights, edges: Weights, steps: Vector, low: int, high: int) -> tuple[float, Vector]:
        labels, width = self._problem.labels, self._problem.width
        expected = np.zeros_like(self.observed)
        sums = self.split(expected)
        rows = np.zeros_like(states.rows)
        emit, alpha = np.empty((2, self._longest * width), np.float32)
        scale, beta, pairs = (np.zeros(size, np.float32) for size in (self._longest, width, width * width))
        room = Room(steps.flatten(), steps.T.flatten(), steps.ravel(), emit, alpha, scale, beta, pairs)
        total, stride = 0.0, max(1, int(_STEP_WORK / (75 * width * width)))
        for start in range(low, high, stride):
            if self.stopped:
                break
            into = states._replace(rows=rows, value=sums.states)
            total += expectations(
                self._corpus,
                self._uses,
                start,
                min(high, start + stride),
                states,
                edges,
                self._base,
                room,
                into,
                sums.edges,
            )
        sums.states[: len(self._cells)] = rows[self._cells]
        sums.transitions[:] = (pairs.reshape(width, width) * steps)[:labels, :labels]
        return total, expected


def train(
    problem: Problem, l1: float, l2: float, iterations: int | None, progress: Callable[[float, float | None], None]
) -> tuple[Learnt, float]:
    """The weights, and their loss."""
    jit.expect(math.inf)  # the interpreter rounds differently, and training must give the same bytes every time
    with ThreadPoolExecutor(min(cores(), MOST_SHARDS)) as pool:
        objective = Objective(problem, l2, pool)
        # The loss curves more steeply along frequent features. Saying so saves a quarter of the rounds.
        scale = (1 / (objective.observed ** (1 / 3) + max(l2, 0.1))).astype(np.float32)
        try:
            for done, point in enumerate(islice(lbfgs.descend(objective, scale, l1), (iterations or 2_000) + 1)):
                x, loss = point
                progress(done, iterations)
        finally:
            objective.stopped = True
    return objective.split(x), loss
