"""The chain decoder of HMMs, CRFs and perceptrons, of first or second order. All scores are logs.

A *state* is a token's label and, at second order, the label before it. The number `labels` itself is the
boundary: the label before the first token, and the column of the transitions that holds the score of ending.
"""

import math
from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import LANES

_NARROW = 32


class Chain(NamedTuple):
    labels: int
    width: int  # of a row: more than `labels`, and a multiple of LANES
    memory: int  # 0 at first order, and 1 at second
    stride: int  # how far each token's transitions lie from the last's; 0 if all share them
    row_of: Array  # [earlier · (labels + 1) + label] where the state's transitions begin
    transitions: Array
    margins: Array  # at first order, [a · width + b] the most that b can gain on a in one step; inf if unknown


@helper
def _row(chain: Chain, token: int, earlier: int, label: int) -> int:
    """Where the scores of going from a state to each label of `token` begin."""
    row: int = token * chain.stride + chain.row_of[chain.memory * earlier * (chain.labels + 1) + label]
    return row


@helper
def best_path(chain: Chain, scores: Array, first: int, end: int, states: Array, values: Array, path: Array) -> bool:
    """Viterbi, for one sentence. `scores[token · width + label]` is -inf past the labels.

    `states` and `values` hold the states that are still in the running, each as (label, earlier label) and a
    score. False if they are too small. Without a path, all labels are -1.
    """
    width, memory = chain.width, chain.memory
    if not memory and width <= _NARROW:
        return _narrow_path(chain, scores, first, end, values, path)
    # States that share a label (at first order, all states) are merged into one row at the start of `values`.
    low = width * (width if memory else 1)
    high = low + 1
    states[2 * low], states[2 * low + 1], values[low] = chain.labels, chain.labels, 0.0
    for token in range(first, end):
        path[token], top = low, high
        if top + width * (width if memory else 1) > len(values):
            return False
        for state in range(low, high):
            states[memory * states[2 * state]] = 0  # whether its row is begun
        for state in range(low, high):
            group = memory * states[2 * state]
            row = _row(chain, token - first, states[2 * state + 1], states[2 * state])
            for block in range(0, width, LANES):
                reached = lanes.load(chain.transitions, row + block) + values[state]
                if states[group]:
                    reached = lanes.maximum(reached, lanes.load(values, group * width + block))
                lanes.store(values, group * width + block, reached)
            states[group] = 1
        for state in range(low, high if memory else min(high, low + 1)):
            group = memory * states[2 * state]
            if states[group]:
                states[group] = 0
                top = _keep(chain, scores, token * width, states, values, group, top)
        low, high = high, top
    return _trace(chain, first, end, states, values, path, low, high)


@helper
def _narrow_path(chain: Chain, scores: Array, first: int, end: int, values: Array, path: Array) -> bool:
    """With few labels it is quicker to keep them all than to find those that can win. `values` has a row a token."""
    width, labels, transitions = chain.width, chain.labels, chain.transitions
    if (end - first) * width > len(values):
        return False
    for position in range(end - first):
        at, step = position * width, position * chain.stride
        for block in range(0, width, LANES):
            if position == 0:
                best = lanes.load(transitions, labels * width + block)
            else:
                # Two maxima, so that each need not wait for the last.
                best = lanes.load(transitions, step + block) + values[at - width]
                other = best
                for label in range(1, labels, 2):
                    row, before = step + label * width + block, at - width + label
                    best = lanes.maximum(lanes.load(transitions, row) + values[before], best)
                    other = lanes.maximum(lanes.load(transitions, row + width) + values[before + 1], other)
                best = lanes.maximum(best, other)
            lanes.store(values, at + block, best + lanes.load(scores, first * width + at + block))
    following = labels
    for position in range(end - first - 1, -1, -1):
        chosen, peak, column = -1, -math.inf, (position + 1) * chain.stride + following
        for label in range(labels if following >= 0 else 0):
            score = values[position * width + label] + transitions[column + label * width]
            chosen = label if score > peak else chosen
            peak = score if score > peak else peak
        path[first + position] = following = chosen
    return True


@helper
def _keep(chain: Chain, scores: Array, emissions: int, states: Array, values: Array, group: int, top: int) -> int:
    """Adds a state for each label of the row that is possible, unless another beats it whatever comes next."""
    at, width, peak, leader = group * chain.width, chain.width, -math.inf, 0
    for block in range(0, width, LANES):
        row = lanes.load(values, at + block) + lanes.load(scores, emissions + block)
        lanes.store(values, at + block, row)
        if not chain.memory:
            greatest = lanes.greatest(row)
            here = block + lanes.lowest_bit(lanes.at_least(row, greatest) | 1 << LANES - 1)
            leader, peak = (here, greatest) if greatest > peak else (leader, peak)
    for block in range(0, width, LANES):
        row = lanes.load(values, at + block)
        kept = lanes.at_least(row, -1e300)
        if not chain.memory:
            kept &= lanes.at_least(row + lanes.load(chain.margins, min(leader, chain.labels) * width + block), peak)
        while kept:
            label = block + lanes.lowest_bit(kept)
            states[2 * top], states[2 * top + 1], values[top] = min(label, chain.labels), group, values[at + label]
            kept, top = kept & (kept - 1), top + 1
    return top


@helper
def _trace(chain: Chain, first: int, end: int, states: Array, values: Array, path: Array, low: int, high: int) -> bool:
    following, wanted = chain.labels, -1
    for token in range(end - 1, first - 1, -1):
        chosen, best = -1, -math.inf
        for state in range(low, high):
            row = _row(chain, token + 1 - first, states[2 * state + 1], states[2 * state])
            score = values[state] + chain.transitions[row + following]
            if score > best and wanted in (-1, states[2 * state]):
                chosen, best = state, score
        if chosen < 0:
            for lost in range(first, end):
                path[lost] = -1
            break
        low, high = path[token], low
        path[token] = following = states[2 * chosen]
        wanted = states[2 * chosen + 1] if chain.memory else -1
    return True


@Kernel
def best_paths(chain: Chain, scores: Array, bounds: Array, states: Array, values: Array, path: Array) -> bool:
    for sentence in range(len(bounds) - 1):
        if not best_path(chain, scores, bounds[sentence], bounds[sentence + 1], states, values, path):
            return False
    return True


class Trellis(NamedTuple):
    """Every state that has a finite emission, with one boundary token before each sentence."""

    first: Array  # [place + 1] where its candidate labels begin; a place is a token or a boundary
    label: Array  # [candidate]
    score: Array  # [candidate]
    states: Array  # [place + 1] where its states begin: one for each candidate and, at second order, earlier one


@helper
def _combined(exact: bool, terms: Array, count: int) -> float:
    peak = -math.inf
    for term in range(count):
        peak = max(peak, terms[term])
    if not exact or peak == -math.inf:
        return peak
    total = 0.0
    for term in range(count):
        if terms[term] >= peak - 37:  # less than this is lost to rounding
            total += math.exp(terms[term] - peak)
    return peak + math.log(total)


@Kernel
def forward(chain: Chain, trellis: Trellis, places: Array, exact: bool, terms: Array, out: Array) -> None:
    """out[state] = log Σ over the paths that reach it or, unless `exact`, the best one. Its emission is included."""
    first, label = trellis.first, trellis.label
    for sentence in range(len(places) - 1):
        begin = places[sentence]
        out[trellis.states[begin]] = 0.0
        for place in range(begin + 1, places[sentence + 1]):
            count, before = first[place + 1] - first[place], first[place] - first[place - 1]
            older = (trellis.states[place] - trellis.states[place - 1]) // max(before, 1)
            for group in range(before if chain.memory else 1):
                low, high = (group, group + 1) if chain.memory else (0, before)
                for candidate in range(count):
                    size = 0
                    for b in range(low, high):
                        for a in range(older):
                            earlier = label[first[place - 2] + a] if place > begin + 1 else chain.labels
                            row = _row(chain, place - begin - 1, earlier, label[first[place - 1] + b])
                            previous = out[trellis.states[place - 1] + a * before + b]
                            terms[size] = previous + chain.transitions[row + label[first[place] + candidate]]
                            size += 1
                    reached = _combined(exact, terms, size) + trellis.score[first[place] + candidate]
                    out[trellis.states[place] + group * count + candidate] = reached


@Kernel
def backward(chain: Chain, trellis: Trellis, places: Array, exact: bool, terms: Array, out: Array) -> None:
    """out[state] = log Σ over the ways to end from it or, unless `exact`, the score of the best way."""
    first, label = trellis.first, trellis.label
    for sentence in range(len(places) - 1):
        begin, last = places[sentence], places[sentence + 1] - 1
        for place in range(last, begin - 1, -1):
            count = first[place + 1] - first[place]
            for state in range(trellis.states[place + 1] - trellis.states[place]):
                a, b = state // count, state % count
                earlier = label[first[place - 1] + a] if place > begin else chain.labels
                row = _row(chain, place - begin, earlier, label[first[place] + b])
                if place == last:
                    out[trellis.states[place] + state] = chain.transitions[row + chain.labels]
                    continue
                size = first[place + 2] - first[place + 1]
                onward = trellis.states[place + 1] + chain.memory * b * size
                for c in range(size):
                    candidate = first[place + 1] + c
                    terms[c] = chain.transitions[row + label[candidate]] + trellis.score[candidate] + out[onward + c]
                out[trellis.states[place] + state] = _combined(exact, terms, size)
