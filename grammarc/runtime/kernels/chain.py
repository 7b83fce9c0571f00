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
    """Viterbi at first order, for one sentence. `scores[token · width + label]` is -inf past the labels.

    `states` and `values` hold the labels that are still in the running and their scores, after one row of
    room. False if they are too small. Without a path, all labels are -1.
    """
    width = chain.width
    if width <= _NARROW:
        return _narrow_path(chain, scores, first, end, values, path)
    low, high = width, width + 1
    states[low], values[low] = chain.labels, 0.0
    for token in range(first, end):
        if high + width > len(values):
            return False
        step = (token - first) * chain.stride
        for block in range(0, width, LANES):
            lanes.store(values, block, -math.inf)
        for state in range(low, high):
            row = step + states[state] * width
            for block in range(0, width, LANES):
                reached = lanes.load(chain.transitions, row + block) + values[state]
                lanes.store(values, block, lanes.maximum(reached, lanes.load(values, block)))
        path[token] = low
        low, high = high, _keep(chain, scores, token * width, states, values, high)
    _trace(chain, first, end, states, values, path, low, high)
    return True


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
def _keep(chain: Chain, scores: Array, emissions: int, states: Array, values: Array, top: int) -> int:
    """Adds a state for each label of the row that is possible, unless another beats it whatever comes next."""
    width, peak, leader = chain.width, -math.inf, 0
    for block in range(0, width, LANES):
        row = lanes.load(values, block) + lanes.load(scores, emissions + block)
        lanes.store(values, block, row)
        greatest = lanes.greatest(row)
        here = block + lanes.lowest_bit(lanes.at_least(row, greatest) | 1 << LANES - 1)
        leader, peak = (here, greatest) if greatest > peak else (leader, peak)
    for block in range(0, width, LANES):
        row = lanes.load(values, block)
        margins = lanes.load(chain.margins, min(leader, chain.labels) * width + block)
        kept = lanes.at_least(row, -1e300) & lanes.at_least(row + margins, peak)
        while kept:
            label = block + lanes.lowest_bit(kept)
            states[top], values[top] = min(label, chain.labels), values[label]
            kept, top = kept & (kept - 1), top + 1
    return top


@helper
def _trace(chain: Chain, first: int, end: int, states: Array, values: Array, path: Array, low: int, high: int) -> None:
    """Until then, `path` holds where the states before each token begin."""
    following = chain.labels
    for token in range(end - 1, first - 1, -1):
        chosen, best, column = -1, -math.inf, (token + 1 - first) * chain.stride + following
        for state in range(low, high if following >= 0 else low):
            score = values[state] + chain.transitions[column + states[state] * chain.width]
            if score > best:
                chosen, best = states[state], score
        low, high = path[token], low
        path[token] = following = chosen


@Kernel
def best_paths(chain: Chain, scores: Array, bounds: Array, states: Array, values: Array, path: Array) -> bool:
    for sentence in range(len(bounds) - 1):
        if not best_path(chain, scores, bounds[sentence], bounds[sentence + 1], states, values, path):
            return False
    return True


class Candidates(NamedTuple):
    """The labels that each token may take, as lists that tokens may share. The last list is the boundary's."""

    list_of: Array  # [token]
    first: Array  # [list + 1] where its entries begin
    label: Array  # [entry] ascending within a list
    score: Array  # [entry]


@helper
def _entries(candidates: Candidates, first: int, token: int) -> tuple[int, int]:
    own = candidates.list_of[token] if token >= first else len(candidates.first) - 2
    return int(candidates.first[own]), int(candidates.first[own + 1])


@Kernel
def best_pair_paths(chain: Chain, candidates: Candidates, bounds: Array, values: Array, path: Array) -> bool:
    """Viterbi at second order, where states are too many for whole rows. False if `values` is too small.

    value(token, b, c) = score(c) + max over a of value(token - 1, a, b) + transition(a, b, c)

    After one row of room, `values` has a table [b, c] for each token, over its candidates and the last token's.
    """
    label, transitions, size = candidates.label, chain.transitions, chain.labels + 1
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        a_low, a_high = b_low, b_high = _entries(candidates, first, first - 1)
        before, top = chain.width, chain.width + 1
        values[before] = 0.0
        for token in range(first, end):
            low, high = _entries(candidates, first, token)
            if top + (b_high - b_low) * (high - low) > len(values):
                return False
            path[token] = top
            by_rows = (high - low) * LANES > 2 * chain.width  # vector operations, though on all labels
            for b in range(b_low, b_high):
                for c in range(high - low):
                    values[top + c] = -math.inf
                for block in range(0, chain.width * by_rows, LANES):
                    lanes.store(values, block, -math.inf)
                for a in range(a_low, a_high):
                    reached = values[before + (a - a_low) * (b_high - b_low) + b - b_low]
                    row = chain.row_of[label[a] * size + label[b]]
                    if not by_rows:
                        for c in range(high - low):
                            values[top + c] = max(values[top + c], reached + transitions[row + label[low + c]])
                    elif reached > -math.inf:
                        for block in range(0, chain.width, LANES):
                            onward = lanes.load(transitions, row + block) + reached
                            lanes.store(values, block, lanes.maximum(onward, lanes.load(values, block)))
                for c in range(low, high):
                    values[top] = values[label[c] if by_rows else top] + candidates.score[c]
                    top += 1
            before, a_low, a_high, b_low, b_high = path[token], b_low, b_high, low, high
        _trace_pairs(chain, candidates, first, end, values, path)
    return True


@helper
def _trace_pairs(chain: Chain, candidates: Candidates, first: int, end: int, values: Array, path: Array) -> None:
    """Until then, `path` holds where each token's table begins."""
    label, following, wanted = candidates.label, chain.labels, -1
    for token in range(end - 1, first - 1, -1):
        (b_low, b_high), (low, high) = _entries(candidates, first, token - 1), _entries(candidates, first, token)
        chosen, earlier, best = -1, -1, -math.inf
        for b in range(b_low, b_high if following >= 0 else b_low):
            for c in range(max(low, wanted), high if wanted < 0 else wanted + 1):
                score = values[path[token] + (b - b_low) * (high - low) + c - low]
                score += chain.transitions[_row(chain, 0, label[b], label[c]) + following]
                if score > best:
                    chosen, earlier, best = label[c], b, score
        path[token], following, wanted = chosen, chosen, earlier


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
