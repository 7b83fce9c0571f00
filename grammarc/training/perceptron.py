"""The averaged structured perceptron."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.runtime.features import weights_of
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.features import Weights
from grammarc.runtime.lattice import first_order
from grammarc.training.crf import corpus_of
from grammarc.training.crf_data import FeatureSet, Learnt, Problem
from grammarc.training.crf_kernels import Perceptron, Search, perceptron_pass

_STEP = 2_000  # sentences in one call


def train(problem: Problem, epochs: int, progress: Callable[[float, float | None], None]) -> tuple[Problem, Learnt]:
    """Frequent attributes also learn against labels that they never occur with, so the problem gains features."""
    jit.expect(math.inf)
    labels, width, sentences = problem.labels, problem.width, len(problem.bounds) - 1

    def zeros(features: FeatureSet, dtype: Any) -> Weights:
        return weights_of(features.first, features.target, np.zeros(len(features.target), dtype), features.dense, width)

    chain = first_order(np.zeros((labels + 1, labels + 1)))
    weights, late = ([zeros(each, dtype) for each in (problem.states, problem.edges)] for dtype in (np.float32, float))
    learner = Perceptron(weights[0], weights[1], chain, late[0], late[1], np.zeros_like(chain.transitions))
    places = int(np.diff(problem.bounds).max()) + 1
    if problem.edges.templates:
        own = np.empty(places * len(chain.transitions))
        chain = chain._replace(stride=len(chain.transitions), transitions=own, margins=chain.margins + math.inf)
    room = (places + 3) * width
    search = Search(chain, np.empty(room), np.empty(room, np.int64), np.empty(room), np.empty(places, np.int64))
    base, corpus, now = np.where(np.arange(width) < labels, 0, -np.inf), corpus_of(problem), 0
    for epoch in range(epochs):
        order = np.random.RandomState(epoch).permutation(sentences)  # a stream that numpy promises to keep
        for start in range(0, sentences, _STEP):
            part = order[start : start + _STEP]
            perceptron_pass(corpus, part, now, base, learner, search)
            progress(now := now + len(part), epochs * sentences)
        # Updates only ever widen the margins.
        square = learner.chain.transitions.reshape(-1, width)[:, : labels + 1]
        learner.chain.margins[:] = first_order(square).margins

    def averaged(last: NDArray[Any], late: NDArray[Any]) -> NDArray[np.float32]:
        average: NDArray[np.float32] = (last - late / now).astype(np.float32)
        return average

    states = problem.states
    rows, listed = averaged(weights[0].rows, late[0].rows), averaged(weights[0].value, late[0].value)
    cells = np.flatnonzero(rows)
    sizes = np.append(np.bincount(cells // width, minlength=states.dense), np.diff(states.first[states.dense :]))
    rest = slice(states.first[states.dense], None)
    states = states._replace(first=np.append(0, np.cumsum(sizes)), target=np.append(cells % width, states.target[rest]))
    transitions = averaged(learner.chain.transitions, learner.late_transitions).reshape(-1, width)[:labels, :labels]
    learnt = Learnt(np.append(rows[cells], listed[rest]), averaged(weights[1].value, late[1].value), transitions)
    return problem._replace(states=states), learnt
