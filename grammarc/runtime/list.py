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

TABLES = 4


def table_of(any_case: bool, only_raw: bool) -> int:
    """Keys are kept apart by whether they match in any case, and whether only in text that we tokenised."""
    return any_case + 2 * only_raw


class Phrases:
    """Keys are tokens joined by spaces, so one token that holds the spaces matches too. Each has a payload."""

    def __init__(self, read: Callable[[], Sequence[Mapping[str, Any]]]) -> None:
        """`read` gives each table of keys, when first needed."""
        self._read = read

    @cached_property
    def _keys(self) -> Sequence[Mapping[str, Any]]:
        return self._read()

    @cached_property
    def _indexes(self) -> list[tuple[int, Mapping[str, Any], dict[str, frozenset[int]]]]:
        """Each table that has keys, and for each first token the lengths of the phrases that start with it."""
        indexes = []
        for table, keys in enumerate(self._keys):
            index = dict.fromkeys(keys, frozenset([1]))
            for key in keys:
                if " " in key:
                    first, length = key[: key.index(" ")], key.count(" ") + 1
                    if length not in (known := index.get(first, frozenset())):
                        index[first] = known | {length}
            indexes += [(table, keys, index)] * bool(keys)
        return indexes

    def matches(self, batch: Batch, value: Value = WORD) -> Iterator[tuple[int, int, Any]]:
        """Each match's start, end and payload."""
        for table, keys, lengths in self._indexes:
            if table >= 2 and not batch.is_raw:
                return
            words = batch.values(value, table % 2 == 1)
            for start in compress(count(), map(lengths.__contains__, words)):
                limit = batch.bounds[bisect_right(batch.bounds, start)]
                for length in lengths[words[start]]:
                    if start + length <= limit and (key := " ".join(words[start : start + length])) in keys:
                        yield start, start + length, keys[key]

    def get(self, words: Sequence[str]) -> Any:
        """The payload of exactly these words, or None."""
        exact = comparable(" ".join(words))
        for table, keys, _ in self._indexes:
            if (key := fold(exact) if table % 2 else exact) in keys:
                return keys[key]
        return None


def open_list(tables: Tables) -> Phrases:
    """A payload is the entry's canonical form, or "" if it has none."""

    def read() -> list[dict[str, str]]:
        keys: list[dict[str, str]] = tables.json("entries")
        texts = isinstance(keys, list) and all(
            isinstance(k, dict) and set(map(type, k.values())) <= {str} for k in keys
        )
        tables.require(texts and len(keys) == TABLES, "entries")
        return keys

    return Phrases(read)
