"""Baum-Welch: a first-order HMM re-estimated from unlabelled sentences."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from grammarc.core.errors import InputError
from grammarc.core.text import quote
from grammarc.runtime.hmm_weights import Rows, Vocabulary, Weights, logs
from grammarc.runtime.lattice import Floats, Lattice, first_order
from grammarc.training.hmm import Counted, check_size

_CELLS = 1 << 19  # tokens times labels in one step, so that memory stays small and Ctrl-C is heard
_CONVERGED = 1e-9  # a smaller relative gain in log likelihood ends training


def with_words(start: Counted, words: list[str]) -> Counted:
    """Gives each new word a row of its own, and an equal part of what unknown words had."""
    weights = start.weights
    new = sorted(set(words).difference(weights.words))
    check_size(len(weights.words) + len(new), len(weights.labels))
    table = weights.emissions.table(weights.floor)
    table = np.concatenate([table[:-1], np.tile(table[-1] / (len(new) + 1), (len(new) + 1, 1))])
    return start._replace(weights=_with_emissions(weights, table)._replace(words=weights.words + new))


def reestimate(
    start: Counted, words: list[str], bounds: Sequence[int], rounds: int, progress: Callable[[float, float], None]
) -> Weights:
    """The counts behind `start` are added to each round's, so that labelled data is not forgotten."""
    weights = start.weights
    check_size(len(weights.emissions.first), len(weights.labels))
    transitions, emissions = weights.transitions, weights.emissions.table(weights.floor)
    fixed_steps, fixed_words = transitions * start.departures[:, None], emissions * start.occurrences
    rows, choices = Vocabulary(weights).rows(words), slice(None if weights.ends else -1)
    best = -math.inf
    for done in range(rounds + 1):
        chain, scores = first_order(logs(transitions)), logs(emissions)
        steps, uses, likelihood = fixed_steps.copy(), fixed_words.copy(), 0.0
        for part in _parts(bounds, _CELLS // chain.width):
            own = rows[part[0] : part[-1]]
            padded = np.full((len(own), chain.width), -math.inf)
            padded[:, : chain.labels] = scores[own]
            lattice = Lattice(weights.labels, chain, padded.ravel(), np.subtract(part, part[0]))
            if -math.inf in lattice.totals:
                first, end = part[lattice.totals.index(-math.inf) :][:2]
                raise InputError(_impossible(words[first:end], emissions[rows[first:end]]))
            likelihood += sum(lattice.totals)
            np.add.at(uses, own, lattice.posteriors())
            steps += _expected_steps(lattice, transitions)
            progress(done + part[-1] / len(words), rounds + 1)
        # Plain EM cannot lose likelihood, but with fixed counts it may trade some for theirs.
        if likelihood - best <= _CONVERGED * -likelihood:
            break
        best, weights = likelihood, _with_emissions(weights, emissions)._replace(transitions=transitions)
        transitions = transitions.copy()
        transitions[:, choices] = _shares_or(steps[:, choices], transitions[:, choices])
        emissions = _shares_or(uses.T, emissions.T).T
    return weights


def _with_emissions(weights: Weights, table: Floats) -> Weights:
    return weights._replace(emissions=Rows.of_table(table), floor=np.zeros(len(weights.labels)))


def _shares_or(counts: Floats, old: Floats) -> Floats:
    """A state that the text never uses keeps its weights."""
    totals = counts.sum(axis=1, keepdims=True)
    shares: Floats = np.divide(counts, totals, out=old.copy(), where=totals > 0)
    return shares


def _parts(bounds: Sequence[int], tokens: int) -> Iterator[list[int]]:
    part = [0]
    for _, end in pairwise(bounds):
        part.append(end)
        if end - part[0] >= tokens or end == bounds[-1]:
            yield part
            part = [end]


def _expected_steps(lattice: Lattice, transitions: Floats) -> Floats:
    """[from, to] how often each transition is taken."""
    trellis, size = lattice.trellis, len(transitions)
    place = np.repeat(np.arange(len(trellis.first) - 1), np.diff(trellis.first))
    # The boundary before a sentence also stands for the end of the one before it.
    alpha, through = np.full((len(trellis.first) - 1, size), -math.inf), np.zeros((len(trellis.first), size))
    alpha[place, trellis.label] = lattice.alpha
    totals = np.repeat(lattice.totals, np.diff(lattice.places))
    through[place, trellis.label] = np.exp(lattice.alpha + lattice.beta - totals[place])
    through[-1, -1] = 1.0
    # What passes through a state is shared among its predecessors as they contributed to reaching it.
    before = np.exp(alpha - alpha.max(axis=1, keepdims=True))
    reaching = np.einsum("pa,ab->pb", before, transitions)  # not BLAS, whose sums depend on its threads
    ratio = np.divide(through[1:], reaching, out=np.zeros_like(reaching), where=reaching > 1e-290)
    steps: Floats = transitions * np.einsum("pa,pb->ab", before, ratio)
    return steps


def _impossible(words: list[str], emissions: Floats) -> str:
    for word, row in zip(words, emissions):
        if not row.any():
            return f"no state gives the word {quote(word)}; add it, or `.` for every other word"
    return f"the weights give no probability to the sentence that starts {quote(' '.join(words[:8]))}"
