"""The values that templates read, as 64-bit hashes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, filterfalse
from typing import Any

import numpy as np

from grammarc.core.conditions import FUNCTIONS, Value, step_of
from grammarc.runtime.kernels.features import hash_pieces

_REMEMBERED = 32 << 20  # bytes
_ENTRY = 130  # bytes that Python needs for a text and its row, beside their content


def hashed(texts: list[str]) -> bytes:
    hashes = np.empty(len(texts), np.int64)
    while texts and not hash_pieces(("\0".join(texts) + "\0").encode("utf-8", "surrogatepass"), hashes):
        texts = [text.replace("\0", "\1") for text in texts]  # one held the mark that ends a text
    return hashes.tobytes()


def is_piece(calls: Sequence[Sequence[Any]]) -> bool:
    return bool(calls) and calls[-1][0] == "piece"


class ValueHashes:
    """Gives each text a row with a hash for each of several values. Functions run once for each distinct text."""

    def __init__(self, values: Sequence[Value]) -> None:
        # Values that begin alike, such as the suffixes of a word in lower case, share their first steps.
        self._steps: list[tuple[Callable[[Any], Any], int]] = []
        places: dict[tuple[Any, ...], int] = {(): 0}
        self._wanted = []
        for value in values:
            place = 0
            for name, step in _steps(value):
                if name not in places:
                    self._steps.append((step, place))
                    places[name] = len(self._steps)
                place = places[name]
            self._wanted.append(place)
        self._row = np.dtype(f"V{8 * len(values)}")
        self._rows: dict[str, bytes] = {}
        self._size = 0

    def __call__(self, texts: list[str]) -> bytes:
        if self._size > _REMEMBERED:  # replaced and not cleared, since another thread may be reading it
            self._rows, self._size = {}, 0
        rows = self._rows
        if new := list(dict.fromkeys(filterfalse(rows.__contains__, texts))):
            # A step at a time for all texts, so that most steps run no Python code.
            made = [new]
            for step, source in self._steps:
                made.append(list(map(step, made[source])))
            hashes = hashed(list(chain.from_iterable(zip(*map(made.__getitem__, self._wanted)))))
            rows.update(zip(new, np.frombuffer(hashes, self._row).tolist()))
            self._size += sum(map(len, new)) + _ENTRY * len(new) + len(hashes)
        return b"".join(map(rows.__getitem__, texts))


def _steps(value: Value) -> list[tuple[tuple[Any, ...], Callable[[Any], Any]]]:
    """The functions that make the value one after another, each with a name for what it gives."""
    calls = value.calls
    if is_piece(calls):  # values that pick among the same pieces cut the word only once
        cut = Value(value.column, calls[:-1]).pieces()
        return [(("pieces", calls[:-1]), cut), (calls, partial(FUNCTIONS["piece"].apply, calls[-1][1]))]
    if value.uses_pieces:
        return [(calls, value.function())]
    return [(calls[:count], step_of(call)) for count, call in enumerate(calls, 1)]
