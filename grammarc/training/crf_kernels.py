"""The inner loops of CRF and perceptron training."""

import math
from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.chain import Chain, best_path
from grammarc.runtime.kernels.features import Weights, add_scores
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import LANES


class Corpus(NamedTuple):
    labels: int
    bounds: Array
    gold: Array
    states: Array  # [token · state_count + template] its attribute
    state_count: int
    edges: Array
    edge_count: int


class Room(NamedTuple):
    """One thread's. All is float32, and rows have the width of the weights'."""

    steps: Array  # [previous · width + label] exp of the transitions
    back: Array  # the same, transposed
    plain: Array  # a copy of `steps` that no edge feature touches
    emit: Array  # [position · width + label] exp of the scores, and later what is asked of that token
    alpha: Array  # [position · width + label], each row summing to 1
    scale: Array  # [position] 1 over that row's sum before
    beta: Array  # one row
    pairs: Array  # [previous · width + label] Σ alpha · emit · beta: times `plain`, the expected transitions


@helper
def _times_matrix(vector: Array, at: int, matrix: Array, labels: int, width: int, block: int) -> lanes.Block:
    # Two sums, so that each addition need not wait for the last.
    even = lanes.load(matrix, block) * vector[at]
    odd = lanes.load(matrix, width + block) * vector[at + 1]
    for row in range(2, labels, 2):
        even += lanes.load(matrix, row * width + block) * vector[at + row]
        odd += lanes.load(matrix, (row + 1) * width + block) * vector[at + row + 1]
    return even + odd


@helper
def _bend(corpus: Corpus, edges: Weights, room: Room, token: int, width: int, undo: bool) -> None:
    """Multiplies the token's edge features into the transitions, or takes them out again."""
    for number in range(token * corpus.edge_count, (token + 1) * corpus.edge_count):
        attribute = corpus.edges[number]
        if attribute >= 0:
            for entry in range(edges.first[attribute], edges.first[attribute + 1]):
                cell = edges.target[entry]
                room.steps[cell] = room.plain[cell] if undo else room.steps[cell] * edges.value[entry]
                room.back[cell % width * width + cell // width] = room.steps[cell]


@helper
def _forward(corpus: Corpus, states: Weights, edges: Weights, base: Array, room: Room, first: int, end: int) -> float:
    """alpha[t] ∝ (alpha[t - 1] × steps) · emit[t]. Returns the log of the sum over all labellings."""
    width, total, product = states.width, 0.0, 1.0
    for token in range(first, end):
        at = (token - first) * width
        for block in range(0, width, LANES):
            lanes.store(room.emit, at + block, lanes.load(base, block))
        add_scores(states, corpus.states, token * corpus.state_count, (token + 1) * corpus.state_count, room.emit, at)
    for token in range(first, end):
        at = (token - first) * width
        peaks = lanes.load(room.emit, at)
        for block in range(LANES, width, LANES):
            peaks = lanes.maximum(peaks, lanes.load(room.emit, at + block))
        peak = lanes.greatest(peaks)
        total += peak
        for block in range(0, width, LANES):
            lanes.store(room.emit, at + block, lanes.exp(lanes.load(room.emit, at + block) - peak))
    for token in range(first, end):
        at = (token - first) * width
        _bend(corpus, edges, room, token, width, False)
        sums = lanes.load(room.emit, at) * 0.0
        for block in range(0, width, LANES):
            row = lanes.load(room.emit, at + block)
            if token > first:
                row = row * _times_matrix(room.alpha, at - width, room.steps, corpus.labels, width, block)
            lanes.store(room.alpha, at + block, row)
            sums += row
        _bend(corpus, edges, room, token, width, True)
        mass = lanes.total(sums)
        if not 0 < mass < math.inf:
            return math.inf
        room.scale[token - first] = 1 / mass
        for block in range(0, width, LANES):
            lanes.store(room.alpha, at + block, lanes.load(room.alpha, at + block) * room.scale[token - first])
        product *= mass
        if not 1e-200 < product < 1e200:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@helper
def _backward(corpus: Corpus, edges: Weights, edge_sums: Array, room: Room, width: int, first: int, end: int) -> None:
    """beta[t - 1] = steps × (emit[t] · beta[t]) · scale[t]. Leaves each token's marginals in `alpha`."""
    for block in range(0, width, LANES):
        lanes.store(room.beta, block, 1.0)
    for token in range(end - 1, first - 1, -1):
        at = (token - first) * width
        for block in range(0, width, LANES):
            beta = lanes.load(room.beta, block)
            lanes.store(room.emit, at + block, lanes.load(room.emit, at + block) * beta * room.scale[token - first])
            lanes.store(room.alpha, at + block, lanes.load(room.alpha, at + block) * beta)
        if token == first:
            break
        _bend(corpus, edges, room, token, width, False)
        for block in range(0, width, LANES):
            lanes.store(room.beta, block, _times_matrix(room.emit, at, room.back, corpus.labels, width, block))
            asked = lanes.load(room.emit, at + block)
            for row in range(corpus.labels):
                cell = row * width + block
                lanes.store(room.pairs, cell, lanes.load(room.pairs, cell) + asked * room.alpha[at - width + row])
        for undoing in (False, True):
            for number in range(token * corpus.edge_count, (token + 1) * corpus.edge_count):
                attribute = corpus.edges[number]
                if attribute < 0:
                    continue
                for entry in range(edges.first[attribute], edges.first[attribute + 1]):
                    cell = edges.target[entry]
                    pair = room.alpha[at - width + cell // width] * room.emit[at + cell % width]
                    if not undoing:
                        edge_sums[entry] += pair * room.steps[cell]
                        continue
                    # A cell counts once, however many features bent it: after this it is plain again.
                    room.pairs[cell] += pair * (room.steps[cell] / room.plain[cell] - 1)
                    room.steps[cell] = room.back[cell % width * width + cell // width] = room.plain[cell]


@Kernel
def expectations(
    corpus: Corpus, low: int, high: int, states: Weights, edges: Weights, base: Array, room: Room, sums: Weights, edge_sums: Array
) -> float:
    """Adds each feature's expected count in some sentences to the sums, and returns Σ log Z.

    The values of `edges` are the exps of their weights.
    """
    width, total = states.width, 0.0
    for sentence in range(low, high):
        first, end = corpus.bounds[sentence], corpus.bounds[sentence + 1]
        total += _forward(corpus, states, edges, base, room, first, end)
        if total == math.inf:
            break
        _backward(corpus, edges, edge_sums, room, width, first, end)
        for token in range(first, end):
            at = (token - first) * width
            for number in range(token * corpus.state_count, (token + 1) * corpus.state_count):
                attribute = corpus.states[number]
                if attribute >= sums.dense:
                    for entry in range(sums.first[attribute], sums.first[attribute + 1]):
                        sums.value[entry] += room.alpha[at + sums.target[entry]]
                elif attribute >= 0:
                    for block in range(0, width, LANES):
                        cell = attribute * width + block
                        lanes.store(sums.rows, cell, lanes.load(sums.rows, cell) + lanes.load(room.alpha, at + block))
    return total


class Perceptron(NamedTuple):
    """Each weight, and the sum of its changes times when they were made, from which its average follows."""

    states: Weights
    edges: Weights
    chain: Chain  # its transitions are the weights
    late_states: Weights
    late_edges: Weights
    late_transitions: Array


class Search(NamedTuple):
    chain: Chain  # with room for each token's transitions, if there are edge features
    scores: Array
    states: Array
    values: Array
    path: Array


@helper
def _nudge(weights: Weights, late: Weights, attributes: Array, low: int, high: int, target: int, by: int, now: int) -> None:
    for number in range(low, high):
        attribute = attributes[number]
        if attribute >= weights.dense:
            for entry in range(weights.first[attribute], weights.first[attribute + 1]):
                if weights.target[entry] == target:
                    weights.value[entry] += by
                    late.value[entry] += by * now
        elif attribute >= 0:
            weights.rows[attribute * weights.width + target] += by
            late.rows[attribute * weights.width + target] += by * now


@helper
def _nudge_transition(learner: Perceptron, previous: int, label: int, by: int, now: int) -> None:
    chain, width = learner.chain, learner.chain.width
    chain.transitions[previous * width + label] += by
    learner.late_transitions[previous * width + label] += by * now
    for other in range(chain.labels):  # margins stay upper bounds
        lead = chain.transitions[previous * width + label] - chain.transitions[other * width + label]
        chain.margins[other * width + previous] = max(chain.margins[other * width + previous], lead)
        chain.margins[previous * width + other] = max(chain.margins[previous * width + other], -lead)


@Kernel
def perceptron_pass(corpus: Corpus, order: Array, now: int, base: Array, learner: Perceptron, search: Search) -> None:
    """For each sentence in turn, moves the weights from its best path towards its right one."""
    width, stride, path = learner.chain.width, search.chain.stride, search.path
    states, edges = corpus.state_count, corpus.edge_count
    for sentence in order:
        first, length = corpus.bounds[sentence], corpus.bounds[sentence + 1] - corpus.bounds[sentence]
        for position in range(length + 1):
            token = first + position
            for block in range(0, stride, LANES):
                lanes.store(search.chain.transitions, position * stride + block, lanes.load(learner.chain.transitions, block))
            if position < length:
                for block in range(0, width, LANES):
                    lanes.store(search.scores, position * width + block, lanes.load(base, block))
                add_scores(learner.states, corpus.states, token * states, (token + 1) * states, search.scores, position * width)
                add_scores(
                    learner.edges, corpus.edges, token * edges, (token + 1) * edges, search.chain.transitions, position * stride
                )
        best_path(search.chain, search.scores, 0, length, search.states, search.values, path)
        for position in range(length):
            token = first + position
            wrong = path[position] != corpus.gold[token]
            if not wrong and (position == 0 or path[position - 1] == corpus.gold[token - 1]):
                continue
            for by in (1, -1):
                label = corpus.gold[token] if by > 0 else path[position]
                if wrong:
                    _nudge(learner.states, learner.late_states, corpus.states, token * states, (token + 1) * states, label, by, now)
                if position:
                    previous = corpus.gold[token - 1] if by > 0 else path[position - 1]
                    _nudge_transition(learner, previous, label, by, now)
                    cell = previous * width + label
                    _nudge(learner.edges, learner.late_edges, corpus.edges, token * edges, (token + 1) * edges, cell, by, now)
        now += 1
