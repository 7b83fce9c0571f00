"""A greedy dependency parser: the arc-hybrid system, with a swap for crossing arcs.

Tokens wait in a buffer, with the root after them. Each move shifts the buffer's first token (b0) onto a stack, gives
the stack's top (s0) its head, or swaps s0 back behind b0. Only a last token may take the root as its head, so any
sequence of legal moves ends in one tree.
"""

from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.features import Weights, expect_keys, expect_lists, look_up, mixed, score
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import LANES

# The moves. LEFT and ROOT make b0 the head of s0, and RIGHT makes s1 its head. A score for each comes first in a row,
# and then a block of scores for the labels of each move that makes an arc.
LEFT, RIGHT, ROOT, SHIFT, SWAP = range(5)
MOVES = 5
# A position is a place on the stack or in the buffer, or else a step from an earlier position to a dependent.
STACK, BUFFER, FIRST_STEP = range(3)
STEPS = 4  # the outermost dependent on the left and on the right, and then the next one on each side
# What the parser knows of a token, beside the values of its columns. As in core/arcs.py.
DEPREL, LEFTS, RIGHTS, RELATIONS, DISTANCE = range(5)
KNOWN = 5
_SWAPS = 10  # for each token, which keeps time linear
NONE = -1


class Layout(NamedTuple):
    """A section's templates."""

    positions: Array  # [2 · position] STACK or BUFFER and a depth, or FIRST_STEP + step and an earlier position
    factors: Array  # [2 · factor] a position, and what is read there: something known, or KNOWN + a value
    first: Array  # [template + 1] where its members begin
    members: Array  # factors
    blocks: Array  # [move + 1] where its labels begin in a row
    values: int  # for each token


class State(NamedTuple):
    """Tokens have their numbers in the batch, and the root has the one after its sentence's last."""

    sizes: Array  # of the stack and of the buffer, the swaps that are left, and the root
    stack: Array
    buffer: Array  # b0 last
    heads: Array  # [token]
    known: Array  # [KNOWN · token]
    dependents: Array  # [STEPS · token]
    tokens: Array  # [position]
    readings: Array  # [factor]
    keys: Array  # [template]
    scores: Array


@helper
def begin(state: State, first: int, end: int) -> None:
    state.sizes[0], state.sizes[1], state.sizes[2], state.sizes[3] = 0, end - first + 1, _SWAPS * (end - first), end
    for token in range(first, end + 1):
        state.buffer[end - token] = token
        for at in range(KNOWN):
            state.known[KNOWN * token + at] = 0
        for at in range(STEPS):
            state.dependents[STEPS * token + at] = NONE


@helper
def is_done(state: State) -> bool:
    done: bool = state.sizes[0] + state.sizes[1] == 1
    return done


@helper
def token_at(state: State, where: int, depth: int) -> int:
    if depth >= state.sizes[where]:
        return NONE
    at = state.sizes[where] - 1 - depth
    token: int = state.stack[at] if where == STACK else state.buffer[at]
    return token


@helper
def is_legal(state: State, move: int) -> bool:
    stacked, words = state.sizes[0], state.sizes[1] - 1
    legal: bool = words > 0
    if move == RIGHT:
        legal = stacked > 1
    elif move == ROOT:
        legal = stacked == 1 and words == 0
    elif move == LEFT:
        legal = legal and stacked > 0
    elif move == SWAP:
        legal = legal and stacked > 0 and state.sizes[2] > 0 and state.stack[stacked - 1] < state.buffer[words]
    return legal


@helper
def head_after(state: State, move: int) -> int:
    """The head that a move gives to s0."""
    return token_at(state, STACK, 1) if move == RIGHT else token_at(state, BUFFER, 0)


@helper
def make(state: State, move: int, label: int) -> None:
    stacked, waiting = state.sizes[0], state.sizes[1]
    if move == SHIFT:
        state.stack[stacked] = state.buffer[waiting - 1]
        state.sizes[0], state.sizes[1] = stacked + 1, waiting - 1
        return
    token = state.stack[stacked - 1]
    if move == SWAP:
        state.buffer[waiting], state.buffer[waiting - 1] = state.buffer[waiting - 1], token
        state.sizes[1], state.sizes[2] = waiting + 1, state.sizes[2] - 1
    else:
        head, side = head_after(state, move), 1 if move == RIGHT else 0
        state.heads[token], state.known[KNOWN * token + DEPREL] = head, label
        state.known[KNOWN * head + LEFTS + side] += 1
        state.known[KNOWN * head + RELATIONS] |= 1 << label % 61
        state.dependents[STEPS * head + 2 + side] = state.dependents[STEPS * head + side]
        state.dependents[STEPS * head + side] = token
    state.sizes[0] = stacked - 1


@helper
def describe(layout: Layout, values: Array, state: State) -> None:
    """Sets each template's key."""
    for position in range(len(state.tokens)):
        where, argument = layout.positions[2 * position], layout.positions[2 * position + 1]
        if where < FIRST_STEP:
            state.tokens[position] = token_at(state, where, argument)
        elif state.tokens[argument] == NONE:
            state.tokens[position] = NONE
        else:
            state.tokens[position] = state.dependents[STEPS * state.tokens[argument] + where - FIRST_STEP]
    top = token_at(state, STACK, 0)
    for factor in range(len(state.readings)):
        token, what = state.tokens[layout.factors[2 * factor]], layout.factors[2 * factor + 1]
        if token == NONE or token == state.sizes[3]:
            state.readings[factor] = -100 if token == NONE else -101
        elif what >= KNOWN:
            state.readings[factor] = values[token * layout.values + what - KNOWN]
        elif what != DISTANCE:
            state.readings[factor] = state.known[KNOWN * token + what]
        else:
            far = 0 if top == NONE else abs(token - top)
            state.readings[factor] = (min(far, 5) + (far >= 10)) * (1 if token > top else -1)
    for template in range(len(state.keys)):
        key = mixed(template + 1, 0)
        for member in range(layout.first[template], layout.first[template + 1]):
            key = mixed(key, state.readings[layout.members[member]])
        state.keys[template] = key | 1


@Kernel
def set_keys(layout: Layout, values: Array, state: State) -> None:
    """For callers that make the moves themselves."""
    describe(layout, values, state)


@helper
def best_move(state: State) -> int:
    best = NONE
    for move in range(MOVES):
        if is_legal(state, move) and (best == NONE or state.scores[move] > state.scores[best]):
            best = move
    return best


@helper
def best_label(layout: Layout, state: State, move: int) -> int:
    """Its place in a row of scores."""
    if move >= SHIFT:
        return NONE
    best: int = layout.blocks[move]
    for label in range(best + 1, layout.blocks[move + 1]):
        if state.scores[label] > state.scores[best]:
            best = label
    return best


@helper
def _score_moves(table: Array, weights: Weights, base: Array, found: Array, state: State) -> int:
    """Of a whole row it adds only the first block. Returns how many attributes have rows; they lead `found`."""
    keys, count = state.keys, 0
    expect_keys(table, keys, 0, len(keys))
    look_up(table, weights, keys, 0, len(keys), LANES - 1)
    expect_lists(weights, keys, 0, len(keys))
    for attribute in keys:
        found[count] = attribute
        count += (attribute >= 0) & (attribute < weights.dense)
    with_rows = count
    for attribute in keys:
        found[count] = attribute
        count += attribute >= weights.dense
    for at in range(len(state.scores)):
        state.scores[at] = 0
    score(weights, found, 0, count, base, state.scores, 0)
    return with_rows


@helper
def _score_labels(weights: Weights, found: Array, with_rows: int, low: int, high: int, scores: Array) -> None:
    for block in range(max(LANES, low - low % LANES), high, LANES):
        total = lanes.load(scores, block)
        for at in range(with_rows):
            total += lanes.load(weights.rows, found[at] * weights.width + block)
        lanes.store(scores, block, total)


@Kernel
def parse(
    layout: Layout, table: Array, weights: Weights, base: Array, values: Array, bounds: Array, found: Array,
    state: State, labels: Array,
) -> None:  # fmt: skip
    """Gives each token a label and its head's number in the sentence, counted from 1. The root is 0."""
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        begin(state, first, end)
        while not is_done(state):
            if state.sizes[0] == 0:
                make(state, SHIFT, NONE)
                continue
            describe(layout, values, state)
            with_rows = _score_moves(table, weights, base, found, state)
            move = best_move(state)
            if move < SHIFT:
                _score_labels(weights, found, with_rows, layout.blocks[move], layout.blocks[move + 1], state.scores)
            make(state, move, best_label(layout, state, move))
        for token in range(first, end):
            state.heads[token] = 0 if state.heads[token] == end else state.heads[token] - first + 1
            labels[token] = state.known[KNOWN * token + DEPREL]
