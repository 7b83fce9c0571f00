"""The inner loops of CRF and perceptron training."""

import math
from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.chain import Chain, best_path
from grammarc.runtime.kernels.features import Weights, score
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


class Uses(NamedTuple):
    """Every use of a weight by a token, in flat lists, so that the loops over them have no branch to mispredict."""

    first: Array  # [2 · sentence] where its rows begin, and where its entries do
    rows: Array  # pairs: where the token's scores lie in the sentence's, and where the attribute's row does
    entries: Array  # pairs: where one score lies in the sentence's, and the feature


@Kernel
def list_uses(corpus: Corpus, weights: Weights, uses: Uses) -> None:
    rows = entries = 0
    for sentence in range(len(corpus.bounds) - 1):
        first, end = corpus.bounds[sentence], corpus.bounds[sentence + 1]
        # Tokens vary fastest, so that no addition waits for the one before it.
        for column in range(corpus.state_count):
            for token in range(first, end):
                attribute, at = corpus.states[token * corpus.state_count + column], (token - first) * weights.width
                if attribute < weights.dense:
                    uses.rows[rows], uses.rows[rows + 1] = at, attribute * weights.width
                    rows += 2
                    continue
                for entry in range(weights.first[attribute], weights.first[attribute + 1]):
                    uses.entries[entries], uses.entries[entries + 1] = at + weights.target[entry], entry
                    entries += 2
        uses.first[2 * sentence + 2], uses.first[2 * sentence + 3] = rows, entries


@helper
def _carry(uses: Uses, sentence: int, width: int, weights: Weights, scores: Array, to_scores: bool) -> None:
    """Adds each used weight to its token's score or, the other way, each score to the weights that it uses."""
    into, out_of = (0, 1) if to_scores else (1, 0)
    target, source = (scores, weights.rows) if to_scores else (weights.rows, scores)
    for use in range(uses.first[2 * sentence], uses.first[2 * sentence + 2], 2):
        at, origin = uses.rows[use + into], uses.rows[use + out_of]
        block = 0
        while block < width:
            lanes.store(target, at + block, lanes.load(target, at + block) + lanes.load(source, origin + block))
            block += LANES
    target, source = (scores, weights.value) if to_scores else (weights.value, scores)
    for use in range(uses.first[2 * sentence + 1], uses.first[2 * sentence + 3], 2):
        target[uses.entries[use + into]] += source[uses.entries[use + out_of]]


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
        for entry in range(edges.first[corpus.edges[number]], edges.first[corpus.edges[number] + 1]):
            cell = edges.target[entry]
            room.steps[cell] = room.plain[cell] if undo else room.steps[cell] * edges.value[entry]
            room.back[cell % width * width + cell // width] = room.steps[cell]


@helper
def _forward(corpus: Corpus, edges: Weights, room: Room, width: int, first: int, end: int) -> float:
    """alpha[t] ∝ (alpha[t - 1] × steps) · emit[t], from scores in `emit`. Returns the log of the sum of all paths."""
    total, product = 0.0, 1.0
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
    corpus: Corpus,
    uses: Uses,
    begin: int,
    until: int,
    states: Weights,
    edges: Weights,
    base: Array,
    room: Room,
    sums: Weights,
    edge_sums: Array,
) -> float:
    """Adds each feature's expected count in some sentences to the sums, and returns Σ log Z.

    The values of `edges` are the exps of their weights.
    """
    width, total = states.width, 0.0
    for sentence in range(begin, until):
        first, end = corpus.bounds[sentence], corpus.bounds[sentence + 1]
        for at in range(0, (end - first) * width, width):
            for block in range(0, width, LANES):
                lanes.store(room.emit, at + block, lanes.load(base, block))
        _carry(uses, sentence, width, states, room.emit, True)
        total += _forward(corpus, edges, room, width, first, end)
        if total == math.inf:
            break
        _backward(corpus, edges, edge_sums, room, width, first, end)
        _carry(uses, sentence, width, sums, room.alpha, False)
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
def _nudge(
    weights: Weights, late: Weights, attributes: Array, low: int, high: int, target: int, by: int, now: int
) -> None:
    for number in range(low, high):
        attribute = attributes[number]
        if attribute >= weights.dense:
            for entry in range(weights.first[attribute], weights.first[attribute + 1]):
                if weights.target[entry] == target:
                    weights.value[entry] += by
                    late.value[entry] += by * now
        else:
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
        for token in range(first, first + length):
            low, at = token * states, (token - first) * width
            score(learner.states, corpus.states, low, low + states, base, search.scores, at)
        for position in range(length + 1 if stride else 0):
            low, own = (first + position) * edges, search.chain.transitions
            high = low + edges * (position < length)
            score(learner.edges, corpus.edges, low, high, learner.chain.transitions, own, position * stride)
        best_path(search.chain, search.scores, 0, length, search.states, search.values, path)
        for position in range(length):
            token = first + position
            wrong = path[position] != corpus.gold[token]
            if not wrong and (position == 0 or path[position - 1] == corpus.gold[token - 1]):
                continue
            for by in (1, -1):
                label = corpus.gold[token] if by > 0 else path[position]
                if wrong:
                    _nudge(
                        learner.states,
                        learner.late_states,
                        corpus.states,
                        token * states,
                        (token + 1) * states,
                        label,
                        by,
                        now,
                    )
                if position:
                    previous = corpus.gold[token - 1] if by > 0 else path[position - 1]
                    _nudge_transition(learner, previous, label, by, now)
                    cell = previous * width + label
                    _nudge(
                        learner.edges,
                        learner.late_edges,
                        corpus.edges,
                        token * edges,
                        (token + 1) * edges,
                        cell,
                        by,
                        now,
                    )
        now += 1
