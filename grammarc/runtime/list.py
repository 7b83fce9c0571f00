"""Finding words and phrases among tokens, at a cost that does not grow with their number."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, count
from typing import Any

from grammarc.core.conditions import WORD, Value
from grammarc.core.text import comparable, fold
from grammarc.runtime.batch import Batch
from grammarc.runtime.tables import Tables


class Phrases:
    """Keys are tokens joined by spaces, so one token that holds the spaces matches too. Each has a payload."""

    def __init__(self, read: Callable[[], Sequence[Mapping[str, Any]]]) -> None:
        """`read` gives the keys that match exactly and those that match in any case, when first needed."""
        self._read = read

    @cached_property
    def _keys(self) -> Sequence[Mapping[str, Any]]:
        return self._read()

    @cached_property
    def _lengths(self) -> list[dict[str, set[int]]]:
        """For each first token, how many tokens the phrases that start with it have."""
        indexes = []
        for keys in self._keys:
            index = dict.fromkeys(keys, {1})
            for key in keys:
                if " " in key:
                    first, length = key[: key.index(" ")], key.count(" ") + 1
                    if length not in (known := index.get(first, set())):
                        index[first] = known | {length}
            indexes.append(index)
        return indexes

    def matches(self, batch: Batch, value: Value = WORD) -> Iterator[tuple[int, int, Any]]:
        """Each match's start, end and payload."""
        for any_case, keys, lengths in zip((False, True), self._keys, self._lengths):
            words = batch.values(value, any_case) if keys else []
            for start in compress(count(), map(lengths.__contains__, words)):
                limit = batch.bounds[bisect_right(batch.bounds, start)]
                for length in lengths[words[start]]:
                    if start + length <= limit and (key := " ".join(words[start : start + length])) in keys:
                        yield start, start + length, keys[key]

    def get(self, words: Sequence[str]) -> Any:
        """The payload of exactly these words, or None."""
        exact, folded = self._keys
        key = comparable(" ".join(words))
        return exact[key] if key in exact else folded.get(fold(key))


def open_list(tables: Tables) -> Phrases:
    """A payload is the entry's canonical form, or "" if it has none."""

    def read() -> list[dict[str, str]]:
        keys: list[dict[str, str]] = tables.json("entries")
        texts = isinstance(keys, list) and all(
            isinstance(k, dict) and set(map(type, k.values())) <= {str} for k in keys
        )
        tables.require(texts and len(keys) == 2, "entries")
        return keys

    return Phrases(read)
