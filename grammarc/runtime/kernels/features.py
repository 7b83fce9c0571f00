"""Feature templates without feature strings.

An *attribute* is a template with the values that it reads at a token, and is known by a 64-bit hash of those,
its *key*. A *feature* is an attribute with a label, and has a weight.
"""

from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.conditions import holds
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import LANES, unsigned

# The numbers of one factor. It reads `hashes[BEFORE · size + token · COUNT + INDEX]` at the token plus OFFSET,
# unless COUNT is 0: then INDEX is a condition.
_BEFORE, _COUNT, _INDEX, _OFFSET = range(4)
FACTOR = 4
_ODD = -0x61C8864680B583EB  # 2**64 over the golden ratio


class Templates(NamedTuple):
    seeds: Array  # [template]
    first: Array  # [template + 1] where its factors begin
    factors: Array  # [FACTOR · factor]
    program: Array  # the conditions


class Weights(NamedTuple):
    """Attributes below `dense` have a whole row, and the others a list of (target, value)."""

    dense: int
    width: int
    rows: Array  # [attribute · width + label]
    first: Array  # [attribute + 1] where its list begins
    target: Array
    value: Array


@helper
def mixed(key: int, value: int) -> int:
    key = lanes.wrapped((key ^ value) * _ODD)
    return key ^ (key >> 32 & 0xFFFFFFFF)


@Kernel
def hash_pieces(text: Array, hashes: Array) -> bool:
    """Hashes each piece of the text that a NUL ends. False if they are not as many as `hashes`."""
    piece, running = 0, _ODD
    for byte in text:
        if piece == len(hashes):
            return False
        hashes[piece] = running
        running = lanes.wrapped((running ^ byte) * 0x100000001B3) if byte else _ODD
        piece += byte == 0
    return piece == len(hashes)


@Kernel
def find_keys(templates: Templates, hashes: Array, bits: Array, bounds: Array, keys: Array) -> None:
    """Fills `keys[token · templates + template]`, none of them 0."""
    size, count = bounds[len(bounds) - 1], len(templates.seeds)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for template in range(count):
            for token in range(first, end):
                keys[token * count + template] = templates.seeds[template]
            for factor in range(templates.first[template], templates.first[template + 1]):
                row = FACTOR * factor
                step, offset = templates.factors[row + _COUNT], templates.factors[row + _OFFSET]
                index = templates.factors[row + _INDEX]
                origin = templates.factors[row + _BEFORE] * size + index
                for token in range(first, end):
                    other, at = token + offset, unsigned(token * count + template)
                    if step == 0:
                        value = 1 + holds(templates.program, index, bits, size, token, first, end)
                    elif first <= other < end:
                        value = hashes[unsigned(origin + other * step)]
                    else:  # as in CRF++, each place past the edge is a value of its own
                        value = other - first if other < first else other - end + 1
                    keys[at] = mixed(keys[at], value) | 1


@helper
def slot_of(table: Array, key: int) -> int:
    """Where a key is or belongs in a table of (key, number) pairs, whose size is a power of two."""
    mask = len(table) - 2
    slot = key >> 20 & mask
    while table[unsigned(slot)] != key and table[unsigned(slot)] != 0:
        slot = (slot + 2) & mask
    return slot


# Scoring spends nearly all its time waiting for memory. So these three steps each ask for what the next will read.


@helper
def expect_keys(table: Array, keys: Array, low: int, high: int) -> None:
    for at in range(low, high):
        lanes.prefetch(table, keys[unsigned(at)] >> 20 & len(table) - 2)


@helper
def look_up(table: Array, weights: Weights, keys: Array, low: int, high: int, reach: int) -> None:
    """Replaces each key by its attribute, or -1. Of a whole row, the labels up to `reach` will be read."""
    for at in range(low, high):
        attribute = table[unsigned(slot_of(table, keys[unsigned(at)]) + 1)] - 1
        keys[unsigned(at)] = attribute
        row = attribute * weights.width * (attribute < weights.dense)
        lanes.prefetch(weights.first, attribute * (attribute >= weights.dense))
        lanes.prefetch(weights.rows, row)
        lanes.prefetch(weights.rows, row + reach)


@helper
def expect_lists(weights: Weights, attributes: Array, low: int, high: int) -> None:
    for at in range(low, high):
        attribute = attributes[unsigned(at)]
        entry = weights.first[unsigned(attribute * (attribute >= weights.dense))]
        lanes.prefetch(weights.target, entry)
        lanes.prefetch(weights.value, entry)


@Kernel
def number_keys(keys: Array, table: Array, numbers: Array, firsts: Array) -> int:
    """Numbers distinct keys from 0, and notes where each comes first. Returns how many, or -1 if `firsts` is full."""
    count = 0
    for at in range(len(keys)):
        slot = slot_of(table, keys[at])
        if table[slot] == 0:
            if count == len(firsts):
                return -1
            table[slot], table[slot + 1], firsts[count] = keys[at], count + 1, at
            count += 1
        numbers[at] = table[slot + 1] - 1
    return count


@helper
def score(weights: Weights, attributes: Array, low: int, high: int, base: Array, scores: Array, at: int) -> None:
    """Sets a row of scores to `base` plus the weights of `attributes[low:high]`. Those with rows come first."""
    middle = low
    for number in range(low, high):
        middle += attributes[unsigned(number)] < weights.dense
    for block in range(0, len(base), LANES):
        total = lanes.load(base, block)
        for number in range(low, middle):
            total += lanes.load(weights.rows, attributes[unsigned(number)] * weights.width + block)
        lanes.store(scores, at + block, total)
    for number in range(middle, high):
        attribute = attributes[unsigned(number)]
        entry, end = weights.first[unsigned(attribute)], weights.first[unsigned(attribute + 1)]
        while entry < end:
            scores[unsigned(at + weights.target[entry])] += weights.value[entry]
            entry += 1


@Kernel
def score_keys(
    table: Array, weights: Weights, keys: Array, count: int, base: Array, found: Array, scores: Array
) -> None:
    """Each token's scores are `base` plus the weights of its `count` keys. `found` has room for one more key."""
    for token in range(-3, len(scores) // len(base)):
        expect_keys(table, keys, (token + 3) * count, min((token + 4) * count, len(keys)))
        look_up(table, weights, keys, max(token + 2, 0) * count, min((token + 3) * count, len(keys)), 2 * LANES)
        expect_lists(weights, keys, max(token + 1, 0) * count, min((token + 2) * count, len(keys)))
        if token < 0:
            continue
        # Rows go to the front and lists to the back, with no branch to mispredict.
        low, front, back = token * count, 0, count
        for at in range(low, min(low + count, len(keys))):
            attribute = keys[unsigned(at)]
            found[unsigned(front)] = found[unsigned(back)] = attribute
            front += (attribute >= 0) & (attribute < weights.dense)
            back -= attribute >= weights.dense
        for at in range(count - back):
            found[front + at] = found[back + 1 + at]
        score(weights, found, 0, front + count - back, base, scores, token * len(base))
