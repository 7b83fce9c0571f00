"""Classifiers that decide each token by one entry of a table, from left to right."""

from typing import Any

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.features import Weights, slot_of
from grammarc.runtime.kernels.jit import Array, Kernel, helper

# A node asks whether one of the templates from LOW to before HIGH has the KEY. A leaf has no YES, and its KEY finds
# its counts.
KEY, LOW, HIGH, YES, NO = range(5)
NODE = 5
ODD = 0x2545F4914F6CDD1D  # not that of `feature_set`, or a label and the one before it would cancel out


def spread(numbers: Any) -> Any:
    """An array of numbers as keys: distinct, odd and well spread."""
    return (2 * numbers + 1) * ODD


def joined(keys: Any, previous: Any) -> Any:
    """Arrays of keys, each joined with the label before its token."""
    return keys + spread(previous) + ODD


@helper
def _entry(table: Array, key: int) -> int:
    entry: int = table[slot_of(table, key) + 1] - 1
    return entry


@helper
def _leaf(nodes: Array, keys: Array, row: int) -> int:
    at = 0
    while nodes[at + YES]:
        answer = NO
        for template in range(nodes[at + LOW], nodes[at + HIGH]):
            if keys[row + template] == nodes[at + KEY]:
                answer = YES
        at = NODE * nodes[at + answer]
    key: int = nodes[at + KEY]
    return key


@Kernel
def decide(
    table: Array,
    counts: Weights,
    nodes: Array,
    joins: Array,
    keys: Array,
    bounds: Array,
    start: int,
    path: Array,
    deciding: Array,
) -> None:
    """Gives each token the key that decides it: its leaf's or, without nodes, the first of its own that is known.

    Where `path` is negative, it gets that key's first label, or `start` if there is none. Keys that `joins` marks are
    joined with the previous label, in place.
    """
    for sentence in range(len(bounds) - 1):
        previous = start
        for token in range(bounds[sentence], bounds[sentence + 1]):
            row, entry = token * len(joins), -1
            for template in range(len(joins)):
                if joins[template]:
                    keys[row + template] = lanes.wrapped(keys[row + template] + (2 * previous + 2) * ODD)
                if entry < 0 and len(nodes) == 0:
                    deciding[token] = keys[row + template]
                    entry = _entry(table, deciding[token])
            if len(nodes):
                deciding[token] = _leaf(nodes, keys, row)
                entry = _entry(table, deciding[token])
            if path[token] < 0:
                path[token] = counts.target[counts.first[entry]] if entry >= 0 else start
            previous = path[token]
