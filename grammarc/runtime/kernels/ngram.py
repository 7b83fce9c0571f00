"""N-gram models, one for each label, that share a trie.

A symbol's log probability is a sum. It starts from the uniform distribution. Each known context adds the log of the
share that it leaves to the next shorter one, and each known n-gram adds the log of what it gains over that.
"""

from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.classifier import ODD
from grammarc.runtime.kernels.features import slot_of
from grammarc.runtime.kernels.jit import Array, Kernel, helper

BOUNDARY, UNKNOWN = 0, 1  # symbols; the boundary ends a sentence, and stands before the next


class Trie(NamedTuple):
    """A node below `order` is the context of that many boundaries. The others are n-grams."""

    order: int
    symbols: int
    labels: int
    table: Array  # from the key of `node · symbols + symbol` to the longer n-gram, less `order`
    first: Array  # [2 · node] where its entries as an n-gram begin, and where those as a context do
    label: Array
    weight: Array


@helper
def _add(trie: Trie, group: int, out: Array, at: int) -> None:
    for entry in range(trie.first[group], trie.first[group + 1]):
        out[at + trie.label[entry]] += trie.weight[entry]


@helper
def _step(trie: Trie, contexts: Array, symbol: int, moves: bool, out: Array, at: int) -> None:
    """`contexts[length]` is the node of the last so many symbols, or -1."""
    for length in range(trie.order - 1, -1, -1):
        context, node = contexts[length], -1
        if context >= 0:
            _add(trie, 2 * context + 1, out, at)
            key = lanes.wrapped((2 * (context * trie.symbols + symbol) + 1) * ODD)
            number = trie.table[slot_of(trie.table, key) + 1]
            if number:
                node = trie.order + number - 1
                _add(trie, 2 * node, out, at)
        if moves:
            contexts[length + 1] = length + 1 if symbol == BOUNDARY else node


@Kernel
def add_scores(trie: Trie, contexts: Array, symbols: Array, bounds: Array, moves: bool, out: Array) -> None:
    """Adds each run of symbols to its row of `out`. Unless the context `moves`, each follows the same one."""
    for run in range(len(bounds) - 1):
        for position in range(bounds[run], bounds[run + 1]):
            _step(trie, contexts, symbols[position], moves, out, run * trie.labels)
