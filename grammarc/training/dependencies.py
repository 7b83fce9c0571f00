"""Training the dependency parser: an averaged perceptron with a margin."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import arcs, limits
from grammarc.core.errors import LimitError
from grammarc.runtime.arrays import ranges
from grammarc.runtime.dependencies import state_for
from grammarc.runtime.features import Integers, numbered
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.dependencies import MOVES, Layout, State
from grammarc.training import dependencies_kernels as kernels
from grammarc.training.dependencies_kernels import ATTRIBUTES, CLOCK, RECORD, Gold, Store

_SENTENCES = 500  # in one call of the kernel
_MARGIN = 1  # by how many updates the right answer must lead
_KEPT = 100_000  # attributes: a model with no more than this is not pruned


class Learnt(NamedTuple):
    keys: Integers  # [attribute]
    sizes: Integers  # [attribute] its features
    target: Integers  # [feature]
    weights: NDArray[np.float32]


def gold_of(bounds: Integers, heads: list[int], labels: Integers) -> Gold:
    """`heads` count from 1 in each sentence, and form trees."""
    numbers: list[int] = []
    order = np.empty(len(heads), np.int64)
    for first, end in pairwise(bounds.tolist()):
        numbers += [first + head - 1 if head else end for head in heads[first:end]]
        order[first:end] = np.argsort(arcs.projective_order(heads[first:end]))
    flags, costs = np.empty(len(heads), np.uint8), np.empty(MOVES, np.int64)
    return Gold(bounds, np.array(numbers, np.int64), labels, order, flags, costs)


def train(
    layout: Layout, values: Integers, gold: Gold, rounds: int, cutoff: int, progress: Callable[[float, float], None]
) -> Learnt:
    state, count = state_for(layout, len(gold.heads)), len(gold.bounds) - 1
    types = (np.int64, np.uint32, np.uint16, np.int32, np.int64)
    store = Store._make([np.zeros(3, np.int64), *(np.zeros(0, each) for each in types), np.empty_like(state.keys)])
    jit.expect(100.0 * rounds * len(gold.heads) * len(state.keys))
    shuffler = np.random.RandomState(0)  # its numbers are the same in every version of numpy
    for round in range(rounds):
        order, done = shuffler.permutation(count), 0
        while done < count:
            store, some = _with_room(store, state), order[done : done + _SENTENCES]
            done += kernels.learn(layout, values, gold, some, store, state, _MARGIN * len(state.keys), round > 0)
            progress(round * count + done, rounds * count)
    return _averaged(store, cutoff)


def _with_room(store: Store, state: State) -> Store:
    while not all(room := kernels.has_room(store, state)):
        if 2 * sum(array.nbytes for array in store) > limits.TRAINING_BYTES:
            raise LimitError(f"training needs more than {limits.TRAINING_BYTES >> 30} GiB; use fewer templates")
        if not room[0]:
            records = _doubled(store.records)
            store = store._replace(records=records, table=numbered(_keys(store), len(records) // RECORD - 1)[2])
        else:
            store = store._replace(**{name: _doubled(getattr(store, name)) for name in ("target", "value", "timed")})
    return store


def _doubled(array: NDArray[Any]) -> NDArray[Any]:
    return np.pad(array, (0, len(array) or RECORD << 12))


def _keys(store: Store) -> Integers:
    keys = np.empty(store.used[ATTRIBUTES] + 1, np.int64)
    keys[store.table[1::2]] = store.table[::2]
    return keys[1:]


def _averaged(store: Store, cutoff: int) -> Learnt:
    keys = _keys(store)
    starts, sizes, updates = store.records.reshape(-1, RECORD)[: len(keys)].T.astype(np.int64)
    if len(keys) > _KEPT:
        keys, starts, sizes = (each[updates >= cutoff] for each in (keys, starts, sizes))
    features = ranges(starts, sizes)
    weights = store.value[features] - store.timed[features] / (store.used[CLOCK] + 1)
    return Learnt(keys, sizes, store.target[features], weights.astype(np.float32))
