"""The chain decoder against enumeration."""

import math
from array import array
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammarc.runtime.lattice import Lattice, first_order, padded, second_order


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3, 9, 33]), st.sampled_from([1, 2]), st.sampled_from([1, 3, 5000]))
def test_every_answer_equals_enumeration(both_engines, seed, labels, order, scale):
    chance = np.random.default_rng(seed)

    def scores(*shape):
        return np.where(chance.random(shape) < 0.2, -math.inf, chance.normal(size=shape) * scale)

    order = 1 if labels > 9 else order
    size = labels + 1
    steps = scores(size, size, size) if order == 2 else np.broadcast_to(scores(size, size), (size,) * 3)
    rows = np.arange(size**2).reshape(size, size)
    chain = second_order(padded(steps.reshape(-1, size), -math.inf), rows) if order == 2 else first_order(steps[0])
    bounds = array("q", np.cumsum([0, *chance.integers(0, 5 if labels < 9 else 3, 3)]))
    emissions = np.full((bounds[-1], chain.width), -math.inf)
    emissions[:, :labels] = scores(bounds[-1], labels)
    whole = Lattice(range(labels), chain, emissions.ravel(), bounds)
    for number, (start, end) in enumerate(pairwise(bounds)):
        paths = {}
        for path in product(range(labels), repeat=end - start):
            bounded = [labels, labels, *path, labels]
            score = sum(steps[tuple(bounded[n : n + 3])] for n in range(len(path) + 1))
            paths[path] = score + sum(emissions[start + n, label] for n, label in enumerate(path))
        ranked = sorted((path for path in paths if paths[path] > -math.inf), key=paths.get, reverse=True)
        total = np.logaddexp.reduce(list(paths.values()))
        assert whole.totals[number] == pytest.approx(total)
        assert whole.best()[start:end].tolist() == (list(ranked[0]) if ranked else [-1] * (end - start))
        expected = np.zeros((end - start, labels))
        for path in ranked:
            expected[range(len(path)), path] += math.exp(paths[path] - total)
        assert whole.posteriors()[start:end] == pytest.approx(expected, abs=1e-9)
        found = Lattice(range(labels), chain, emissions[start:end].ravel(), array("q", [0, end - start])).nbest(7)
        assert [tuple(path) for path, _ in found] == ranked[:7]
        assert [score for _, score in found] == pytest.approx([paths[path] - total for path in ranked[:7]], abs=1e-7)
