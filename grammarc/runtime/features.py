"""A section's templates and their weights, checked and arranged as the feature kernels take them."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.core import limits
from grammarc.core.conditions import Value
from grammarc.core.threads import cached_property
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.hashes import ValueHashes, hashed, is_piece
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.features import Templates, Weights, find_keys, number_keys, score_keys
from grammarc.runtime.kernels.lanes import LANES
from grammarc.runtime.tables import Tables

Integers = NDArray[Any]
ABSENT = 1  # the key where a word has no further piece, which is no feature
_SMALL_TABLE = 5000  # keys
_SIEVE = 2**20 - 1


class Extractor:
    """Gives the key of each template at each token. Every function runs once for each distinct text."""

    def __init__(self, tables: Tables, name: str, conditions: Conditions) -> None:
        """A template is a seed and factors. A factor is a condition, or a value and an offset."""
        templates = tables.facts[name]
        self.count, self._conditions = len(templates), conditions
        factors = [factor for _, own in templates for factor in own]
        read = [None if isinstance(factor, int) else Value.from_json(factor[0], conditions.lists) for factor in factors]
        columns: dict[str, list[Value]] = {}
        for value in dict.fromkeys(filter(None, read)):
            columns.setdefault(value.column, []).append(value)
        tables.require(columns.keys() <= {"word", *tables.strings("reads")}, name)
        before = dict(zip(columns, accumulate(map(len, columns.values()), initial=0)))
        rows = [
            (before[value.column], len(columns[value.column]), columns[value.column].index(value), int(factor[1]))
            if value
            else (0, 0, int(conditions.entries(tables, [factor])[0]), 0)
            for factor, value in zip(factors, read)
        ]
        tables.require(all(abs(row[3]) <= limits.OFFSET**2 for row in rows), name)
        self._factors = [(value, row[2], row[3]) for value, row in zip(read, rows)]
        self._has_conditions = None in read
        self._columns = [
            (column, hashed if values == [Value(column)] else ValueHashes(values)) for column, values in columns.items()
        ]
        # A template over pieces comes as one for each place, all with one seed.
        places: dict[int, list[int]] = {}
        for number, (seed, own) in enumerate(templates):
            if any(not isinstance(factor, int) and is_piece(factor[0][1]) for factor in own):
                places.setdefault(seed, []).append(number)
        self._places = [numbers for numbers in places.values() if len(numbers) > 1]
        self._templates = Templates(
            np.array([seed | 1 for seed, _ in templates], np.int64),
            np.array([0, *accumulate(len(own) for _, own in templates)], np.int64),
            np.array(rows, np.int64).ravel(),
            conditions.program,
        )

    def keys(self, batch: Batch) -> Integers:
        keys = self.keys_as_read(batch)
        for numbers in self._places:  # a piece counts once, though a short word's last one fills the later places
            found = np.sort(keys.reshape(-1, self.count)[:, numbers])
            found[:, 1:][found[:, 1:] == found[:, :-1]] = ABSENT
            keys.reshape(-1, self.count)[:, numbers] = found
        return keys

    def keys_as_read(self, batch: Batch) -> Integers:
        """Each in its template's place, and with repeated pieces still there."""
        keys = np.empty(batch.size * self.count, np.int64)
        bits = self._conditions.bits(batch) if self._has_conditions else bytearray(1)
        jit.expect(40 * len(keys))
        hashes = b"".join([hashes_of(batch.compared(column)) for column, hashes_of in self._columns])
        find_keys(self._templates, np.frombuffer(hashes, np.int64), bits, batch.bounds, keys)
        return keys

    def readings(self, batch: Batch, template: int) -> list[tuple[Value | None, int, list[Any]]]:
        """A template's factors: each value with its offset and texts, or None with where the condition holds."""
        return [
            (value, offset, batch.values(value))
            if value
            else (None, 0, self._conditions.each(np.array([entry], np.int32), batch)[:, 0].tolist())
            for value, entry, offset in self._factors[slice(*self._templates.first[template : template + 2])]
        ]


def numbered(keys: Integers, expected: int) -> tuple[Integers, Integers, Integers]:
    """Each key's number among the distinct ones, where each of those first comes, and their hash table."""
    numbers = np.empty(len(keys), np.int32)
    jit.expect(10 * len(keys))
    while True:
        table, firsts = np.zeros(2 << (2 * expected + 1).bit_length(), np.int64), np.empty(expected, np.int64)
        if (count := number_keys(keys, table, numbers, firsts)) >= 0:
            return numbers, firsts[:count], table
        expected = 4 * expected + 1


def dense_enough(sizes: Integers, width: int) -> NDArray[np.bool_]:
    """Whether adding a whole row is as quick as going through a list of this size."""
    return sizes >= max(2, width // LANES)


def weights_of(first: Integers, target: Integers, value: NDArray[Any], dense: int, width: int) -> Weights:
    """The first `dense` attributes get whole rows too."""
    rows = np.zeros(dense * width, value.dtype)
    rows[cells_of(first, target, dense, width)] = value[: first[dense]]
    return Weights(dense, width, rows, first, target, value)


def cells_of(first: Integers, target: Integers, dense: int, width: int) -> Integers:
    """Where the features of the dense attributes lie in their rows."""
    cells: Integers = np.repeat(np.arange(dense) * width, np.diff(first[: dense + 1])) + target[: first[dense]]
    return cells


class Scorer:
    """Turns keys into a row of scores for each token."""

    def __init__(self, tables: Tables, name: str, conditions: Conditions, base: NDArray[np.float64]) -> None:
        self.extractor, self._base = Extractor(tables, name, conditions), base
        self._keys = tables.array(f"{name}_keys", np.int64)
        sizes, target = tables.arrays[f"{name}_sizes"], tables.arrays[f"{name}_targets"]
        value = tables.array(f"{name}_weights", np.float32)
        tables.require(all(each.dtype.kind == "u" and each.ndim == 1 for each in (sizes, target)), name)
        tables.require(len(sizes) == len(self._keys) and sizes.max(initial=0) <= len(value) < 2**32, name)
        tables.require(sizes.sum() == len(target) == len(value) and target.max(initial=0) < len(base), name)
        tables.require(np.isfinite(value).all() and (self._keys & 1).all(), name)
        self._lists = np.append(0, np.cumsum(sizes)).astype(np.uint32), target.astype(np.uint32), value
        # Attributes with many features come first.
        self._dense = int(np.argmin(np.append(dense_enough(sizes, len(base)), False)))

    @cached_property
    def _weights(self) -> Weights:
        return weights_of(*self._lists, self._dense, len(self._base))

    @cached_property
    def _table(self) -> Integers:
        return numbered(self._keys, len(self._keys))[2]

    @property
    def index(self) -> tuple[Integers, Weights]:
        """For kernels that find their own keys."""
        return self._table, self._weights

    def _table_for(self, keys: Integers) -> Integers:
        """A small job indexes only its own keys, since a large model's whole table would need numba."""
        if not (jit.interpreting() and len(self._keys) > _SMALL_TABLE):
            return self._table
        wanted = np.flatnonzero(np.isin(self._keys & _SIEVE, keys & _SIEVE, kind="table"))  # a few more do no harm
        _, firsts, table = numbered(self._keys[wanted], len(wanted))
        table[1::2] = np.append(0, wanted[firsts] + 1)[table[1::2]]
        return table

    def weights(self, keys: Integers) -> NDArray[np.float64]:
        """[key, target] what each key adds to a token's row of scores."""
        scores, nothing = np.empty((len(keys), len(self._base))), np.zeros(len(self._base))
        jit.expect(2 * scores.size)
        score_keys(self._table_for(keys), self._weights, keys.copy(), 1, nothing, np.empty(2, np.int64), scores.ravel())
        return scores

    def scores(self, batch: Batch, spare: int = 0) -> NDArray[np.float64]:
        """With `spare` rows after the tokens' that hold just the base."""
        scores = np.empty((batch.size + spare) * len(self._base))
        jit.expect(len(scores) * (1 + self.extractor.count))
        keys, count = self.extractor.keys(batch), self.extractor.count
        score_keys(self._table_for(keys), self._weights, keys, count, self._base, np.empty(count + 1, np.int64), scores)
        return scores
