"""The scores of all labellings of some sentences, and what follows from them."""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.core import limits
from grammarc.core.errors import InputError, LimitError
from grammarc.core.threads import cached_property
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chain import Candidates, Chain, Trellis, backward, best_pair_paths, best_paths, forward
from grammarc.runtime.kernels.lanes import LANES

Floats = NDArray[np.float64]


def width_for(labels: int) -> int:
    return (labels // LANES + 1) * LANES


def padded(rows: Floats, filling: float) -> Floats:
    """Rows over the labels and the end, as wide as kernels take them."""
    wide = np.full((len(rows), width_for(rows.shape[1] - 1)), filling)
    wide[:, : rows.shape[1]] = rows
    return wide


def first_order(transitions: Floats) -> Chain:
    """From scores [from, to], whose last row is the start and whose last column is the end."""
    labels = len(transitions) - 1
    rows, width = padded(transitions, -math.inf), width_for(labels)
    margins = np.full_like(rows, math.inf)
    if labels < 600:  # the work is cubic
        with np.errstate(invalid="ignore"):
            for leader in range(labels):
                margins[leader, :labels] = np.fmax.reduce(transitions[:-1] - transitions[leader], 1, initial=0.0)
    return Chain(labels, width, 0, 0, np.arange(labels + 1) * width, rows.ravel(), margins.ravel())


def second_order(rows: Floats, row_of: NDArray[Any]) -> Chain:
    """`rows[row_of[earlier, label]]` is padded, and scores each next label and the end. The last index is the start."""
    labels, width = len(row_of) - 1, rows.shape[1]
    return Chain(labels, width, 1, 0, row_of.ravel().astype(np.int64) * width, rows.ravel(), np.zeros(width))


def with_boundary(chain: Chain, first: NDArray[Any], label: NDArray[Any], score: Floats) -> tuple[NDArray[Any], ...]:
    """Lists of labels and their scores, as Candidates holds them."""
    first, label = np.append(first, len(label) + 1), np.append(label, chain.labels)
    return first.astype(np.uint32), label.astype(np.uint32), np.append(score, 0.0)


class Lattice:
    def __init__(self, names: Sequence[str], chain: Chain, scores: Floats, bounds: Any) -> None:
        """`scores[token · chain.width + label]` is -inf where a label is impossible, and past the labels."""
        self.names, self.chain, self.scores, self.bounds = names, chain, scores, bounds

    def pin(self, pinned: Mapping[int, str]) -> None:
        rows = self.scores.reshape(-1, self.chain.width)
        for position, label in pinned.items():
            if label not in self.names:
                raise InputError(f"the pinned label {label!r} is not one of the tagger's")
            rows[position, np.arange(self.chain.width) != self.names.index(label)] = -math.inf

    def step(self, position: int, earlier: int, label: int) -> Floats:
        """The scores of going from a state to each label at `position` of a sentence and, last, of ending."""
        chain = self.chain
        row = position * chain.stride + chain.row_of[chain.memory * earlier * (chain.labels + 1) + label]
        scores: Floats = chain.transitions[row : row + chain.labels + 1]
        return scores

    def best(self) -> NDArray[np.int64]:
        """Each token's label, or -1 throughout a sentence that has no labelling."""
        chain, tokens = self.chain, self.bounds[-1]
        path = np.empty(tokens, np.int64)
        jit.expect(tokens * chain.width * 40)
        room = (256 if chain.memory else 32) * min(tokens, 1_000) + 3 * chain.width + 64
        while not (
            best_pair_paths(chain, self.candidates, self.bounds, np.empty(room), path)
            if chain.memory
            else best_paths(chain, self.scores, self.bounds, np.empty(room, np.int64), np.empty(room), path)
        ):
            _check_size(16 * (room := 4 * room))
        return path

    @cached_property
    def candidates(self) -> Candidates:
        rows = self.scores.reshape(-1, self.chain.width)
        token, label = np.nonzero(rows > -math.inf)
        first = token.searchsorted(np.arange(len(rows) + 1))
        return Candidates(np.arange(len(rows)), *with_boundary(self.chain, first, label, rows[token, label]))

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """Where each sentence's boundary lies in the trellis. Its tokens follow it."""
        return np.array([bound + number for number, bound in enumerate(self.bounds)], np.int64)

    @cached_property
    def trellis(self) -> Trellis:
        chain = self.chain
        rows = np.insert(self.scores.reshape(-1, chain.width), np.asarray(self.bounds)[:-1], -math.inf, axis=0)
        rows[:, chain.labels :] = -math.inf
        rows[self.places[:-1], chain.labels] = 0.0
        place, label = np.nonzero(rows > -math.inf)
        sizes = np.bincount(place, minlength=len(rows))
        states = sizes * np.roll(sizes, 1) if chain.memory else sizes.copy()
        states[self.places[:-1]] = 1
        _check_size(24 * int(states.sum()))
        jit.expect(10 * int(states.sum()) * int(sizes.max()))
        offsets = [np.append(0, np.cumsum(each)) for each in (sizes, states)]
        return Trellis(offsets[0], np.ascontiguousarray(label), rows[place, label], offsets[1])

    @cached_property
    def alpha(self) -> Floats:
        return self.forward(exact=True)

    def forward(self, exact: bool) -> Floats:
        """For each state of the trellis, the sum over the paths that reach it or, unless `exact`, the best one."""
        out = np.empty(self.trellis.states[-1])
        forward(self.chain, self.trellis, self.places, exact, np.empty(self.chain.width), out)
        return out

    @cached_property
    def beta(self) -> Floats:
        return self._backward(exact=True)

    def _backward(self, exact: bool) -> Floats:
        out = np.empty(self.trellis.states[-1])
        backward(self.chain, self.trellis, self.places, exact, np.empty(self.chain.width), out)
        return out

    @cached_property
    def totals(self) -> list[float]:
        """For each sentence, the log of the sum over all its labellings."""
        totals: list[float] = self.beta[self.trellis.states[self.places[:-1]]].tolist()
        return totals

    def posteriors(self) -> Floats:
        """[token, label] its probability given the words; all 0 in a sentence that has no labelling."""
        trellis = self.trellis
        place = np.repeat(np.arange(len(trellis.states) - 1), np.diff(trellis.states))
        candidate = (
            trellis.first[place] + (np.arange(len(place)) - trellis.states[place]) % np.diff(trellis.first)[place]
        )
        totals = np.repeat(np.nan_to_num(self.totals, neginf=0.0), np.diff(self.places))
        table = np.zeros((len(totals), self.chain.labels + 1))
        np.add.at(table, (place, trellis.label[candidate]), np.exp(self.alpha + self.beta - totals[place]))
        return np.minimum(np.delete(table, self.places[:-1], axis=0)[:, :-1], 1.0)

    def marginals(self) -> list[dict[str, float]]:
        return [dict(zip(self.names, row)) for row in self.posteriors().tolist()]

    def nbest(self, wanted: int) -> list[tuple[list[str], float]]:
        """Of the one sentence. The best completion of each prefix is known, so the search never strays."""
        chain, trellis, length = self.chain, self.trellis, self.bounds[-1]
        ahead, serial = self._backward(exact=False), count()
        found: list[tuple[list[str], float]] = []
        # The loss against the best path, arrival, the labels so far (linked, last first), their number and state.
        queue: list[tuple[float, int, Any, int, int]] = [(0.0, 0, (chain.labels, (chain.labels, None)), 0, 0)]
        while queue and len(found) < wanted and ahead[0] > -math.inf:
            loss, _, past, place, candidate = heapq.heappop(queue)
            while place < length:
                low, high = trellis.first[place + 1 : place + 3]
                row = self.step(place, past[1][0], past[0])
                onward = trellis.states[place + 1] + chain.memory * candidate * (high - low)
                labels = trellis.label[low:high]
                scores = row[labels] + trellis.score[low:high] + ahead[onward : onward + high - low]
                candidate, *others = np.argsort(-scores, kind="stable")[: wanted - len(found)].tolist()
                place += 1
                for other in others:
                    if scores[other] > -math.inf:
                        worse = loss + float(scores[candidate] - scores[other])
                        heapq.heappush(queue, (worse, next(serial), (labels[other], past), place, other))
                past = (labels[candidate], past)
            path = []
            for _ in range(length):
                label, past = past
                path.append(self.names[label])
            found.append((path[::-1], min(0.0, float(ahead[0]) - loss - self.totals[0])))
        return found


class Deferred(Lattice):
    """One whose rows of scores are made only on demand, since plain tagging can do without them."""

    def __init__(self, names: Sequence[str], chain: Chain, make: Callable[[], Floats], bounds: Any) -> None:
        self.names, self.chain, self._make, self.bounds = names, chain, make, bounds

    @cached_property
    def scores(self) -> Floats:  # type: ignore[override]
        return self._make()


def _check_size(size: int) -> None:
    if size > limits.MATCH_BYTES:
        raise LimitError(f"labelling these sentences would take more than {limits.MATCH_BYTES >> 30} GiB")
