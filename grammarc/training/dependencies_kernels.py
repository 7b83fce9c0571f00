"""A perceptron for the dependency parser, with the static-dynamic oracle of de Lhoneux, Stymne and Nivre (2017).

The oracle says how many right arcs each move would lose, even after mistakes, so the parser learns to go on from them.
"""

from typing import NamedTuple

from grammarc.runtime.kernels.dependencies import (
    BUFFER,
    MOVES,
    NONE,
    SHIFT,
    STACK,
    SWAP,
    Layout,
    State,
    begin,
    best_label,
    describe,
    head_after,
    is_done,
    is_legal,
    make,
    token_at,
)
from grammarc.runtime.kernels.features import mixed, slot_of
from grammarc.runtime.kernels.jit import Array, Kernel, helper

ATTRIBUTES, FEATURES, CLOCK = range(3)
# The numbers of one attribute, which lie together in memory.
START, SIZE, UPDATES = range(3)
RECORD = 3
_NEVER = 1 << 30


class Gold(NamedTuple):
    bounds: Array
    heads: Array  # [token] as State numbers them
    labels: Array  # [token] a place in a row of scores
    order: Array  # [token] its place in an order in which no arcs cross
    open: Array  # [token] whether it can still get its right head
    costs: Array  # [move]


class Store(NamedTuple):
    """Weights that grow. An attribute's list of features moves to the end when its size reaches a power of two."""

    used: Array  # ATTRIBUTES, FEATURES, and the CLOCK that counts decisions
    table: Array
    records: Array  # [RECORD · attribute]
    target: Array  # [feature]
    value: Array
    timed: Array  # the sum of each change times its clock, from which the average follows
    found: Array  # [template] its attribute


@helper
def _must_wait(gold: Gold, state: State) -> bool:
    """Whether b0 has yet to be swapped behind a later token, so that shifting it loses nothing."""
    front = token_at(state, BUFFER, 0)
    for at in range(1, state.sizes[BUFFER] - 1):
        if state.buffer[at] > front and gold.order[state.buffer[at]] < gold.order[front]:
            return True
    return False


@helper
def lost(gold: Gold, state: State, move: int, for_good: bool) -> int:
    """How many right arcs a move other than SWAP puts out of reach."""
    count, top, front = 0, token_at(state, STACK, 0), token_at(state, BUFFER, 0)
    if move == SHIFT and _must_wait(gold, state):
        return 0
    for where in range(1 if move == SHIFT else 2):
        for depth in range(state.sizes[where] - where):
            other = token_at(state, where, depth)
            loser = NONE
            if gold.heads[other] == (front if move == SHIFT else top):
                loser = other
            elif move == SHIFT and depth > 0 and gold.heads[front] == other:
                loser = front
            if loser != NONE and gold.open[loser]:
                count += 1
                gold.open[loser] = 0 if for_good else 1
    return count + (move != SHIFT and gold.open[top] != 0 and gold.heads[top] != head_after(state, move))


@helper
def set_costs(gold: Gold, state: State) -> int:
    """Returns the least. The stack must not be empty."""
    swaps = is_legal(state, SWAP) and gold.order[token_at(state, STACK, 0)] > gold.order[token_at(state, BUFFER, 0)]
    least = _NEVER
    for move in range(MOVES):
        if swaps or move == SWAP or not is_legal(state, move):
            gold.costs[move] = 0 if swaps and move == SWAP else _NEVER
        else:
            gold.costs[move] = lost(gold, state, move, False)
        least = min(least, gold.costs[move])
    return least


@helper
def _score(store: Store, state: State) -> None:
    for at in range(len(state.scores)):
        state.scores[at] = 0
    for template in range(len(state.keys)):
        store.found[template] = store.table[slot_of(store.table, state.keys[template]) + 1] - 1
    for attribute in store.found:
        if attribute >= 0:
            start = store.records[RECORD * attribute + START]
            for feature in range(start, start + store.records[RECORD * attribute + SIZE]):
                state.scores[store.target[feature]] += store.value[feature]


@helper
def _add(store: Store, record: int, target: int, change: int) -> None:
    start, size = store.records[record + START], store.records[record + SIZE]
    at = 0
    while at < size and store.target[start + at] != target:
        at += 1
    if at == size:
        if size & (size - 1) == 0 and size != 1:
            new = store.used[FEATURES]
            for each in range(size):
                store.target[new + each] = store.target[start + each]
                store.value[new + each] = store.value[start + each]
                store.timed[new + each] = store.timed[start + each]
            start = store.records[record + START] = new
            store.used[FEATURES] = new + max(2, 2 * size)
        store.target[start + at], store.records[record + SIZE] = target, size + 1
    store.value[start + at] += change
    store.timed[start + at] += change * store.used[CLOCK]


@helper
def _update(store: Store, state: State, right: int, wrong: int) -> None:
    for key in state.keys:
        slot = slot_of(store.table, key)
        if store.table[slot] == 0:
            store.used[ATTRIBUTES] += 1
            store.table[slot], store.table[slot + 1] = key, store.used[ATTRIBUTES]
        record = RECORD * (store.table[slot + 1] - 1)
        store.records[record + UPDATES] += 1
        for change in (1, -1):
            _add(store, record, right if change > 0 else wrong, change)


@helper
def has_room(store: Store, state: State) -> tuple[bool, bool]:
    """For the attributes and for the features of one more decision."""
    count = len(state.keys)
    return (
        RECORD * (store.used[ATTRIBUTES] + count) <= len(store.records),
        store.used[FEATURES] + 8 * count * len(state.scores) <= len(store.target),
    )


@helper
def _learn_label(layout: Layout, store: Store, state: State, move: int, right: int, margin: int) -> None:
    wrong = NONE
    for label in range(layout.blocks[move], layout.blocks[move + 1]):
        if label != right and (wrong == NONE or state.scores[label] > state.scores[wrong]):
            wrong = label
    if wrong != NONE and state.scores[right] <= state.scores[wrong] + margin:
        _update(store, state, right, wrong)


@Kernel
def learn(
    layout: Layout, values: Array, gold: Gold, sentences: Array, store: Store, state: State, margin: int, explores: bool
) -> int:
    """Returns how many of the sentences it got through before the store was full."""
    for done in range(len(sentences)):
        first, end = gold.bounds[sentences[done]], gold.bounds[sentences[done] + 1]
        begin(state, first, end)
        for token in range(first, end):
            gold.open[token] = 1
        while not is_done(state):
            if state.sizes[STACK] == 0:
                make(state, SHIFT, NONE)
                continue
            attributes_fit, features_fit = has_room(store, state)
            if not (attributes_fit and features_fit):
                return done
            describe(layout, values, state)
            _score(store, state)
            store.used[CLOCK] += 1
            least, right, wrong = set_costs(gold, state), NONE, NONE
            for move in range(MOVES):
                if gold.costs[move] == least:
                    right = move if right == NONE or state.scores[move] > state.scores[right] else right
                elif is_legal(state, move):
                    wrong = move if wrong == NONE or state.scores[move] > state.scores[wrong] else wrong
            move, top = right, token_at(state, STACK, 0)
            if wrong != NONE and state.scores[right] <= state.scores[wrong] + margin:
                _update(store, state, right, wrong)
                # The oracle can go on from any mistake that has nothing to do with a swap.
                strays = explores and right != SWAP and wrong != SWAP and mixed(store.used[CLOCK], 0) % 10 > 0
                move = wrong if strays and state.scores[wrong] > state.scores[right] else right
            label = best_label(layout, state, move)
            is_right = right < SHIFT and gold.heads[top] == head_after(state, right)
            if is_right and layout.blocks[right] <= gold.labels[top] < layout.blocks[right + 1]:
                _learn_label(layout, store, state, right, gold.labels[top], margin)
                label = gold.labels[top] if move == right and not explores else label
            if move != SWAP:
                lost(gold, state, move, True)
            make(state, move, label)
    return len(sentences)
