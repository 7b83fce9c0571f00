"""Finding words and phrases among tokens, at a cost that does not grow with their number."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress, count
from typing import TYPE_CHECKING, Any

from grammarc.core.conditions import WORD, Value
from grammarc.core.text import comparable, fold
from grammarc.core.threads import cached_property
from grammarc.core.words import Vocabulary
from grammarc.runtime.batch import Batch
from grammarc.runtime.tables import Tables

if TYPE_CHECKING:
    from grammarc.runtime.list_fuzzy import Fuzzy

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

    @cached_property
    def has_runs(self) -> bool:
        return any(" " in key for keys in self._keys for key in keys)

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


class List(Phrases):
    """A `list` section. A payload is the entry's canonical form, or "" if it has none and is matched exactly."""

    def __init__(self, tables: Tables) -> None:
        super().__init__(self._entries)
        self._tables = tables
        self._edits = tables.number("edits", 4) if "edits" in tables.facts else 0
        self.vocabulary = Vocabulary.of(tables.name, lambda: (self._keys[0], self._keys[1]))

    def _entries(self) -> list[dict[str, str]]:
        keys: list[dict[str, str]] = self._tables.json("entries")
        self._tables.require(isinstance(keys, list) and len(keys) == TABLES and all(map(_is_texts, keys)), "entries")
        return keys

    @cached_property
    def _spellings(self) -> dict[str, str]:
        found: dict[str, str] = self._tables.json("spellings")
        self._tables.require(_is_texts(found), "spellings")
        return found

    @cached_property
    def _fuzzy(self) -> "list[tuple[int, Fuzzy]]":
        if not self._edits:
            return []
        from grammarc.runtime.list_fuzzy import Fuzzy

        return [(table, Fuzzy(keys, self._edits)) for table, keys in enumerate(self._keys) if keys]

    def _meant(self, table: int, key: str) -> str:
        return self._keys[table][key] or self._spellings.get(key, key)

    def matches(self, batch: Batch, value: Value = WORD) -> Iterator[tuple[int, int, Any]]:
        exact = super().matches(batch, value)
        return self._with_loose(list(exact), batch, value) if self._edits else exact

    def _with_loose(
        self, exact: list[tuple[int, int, Any]], batch: Batch, value: Value
    ) -> Iterator[tuple[int, int, Any]]:
        yield from exact
        taken = {(start, end) for start, end, _ in exact}
        for table, fuzzy in self._fuzzy:
            if table >= 2 and not batch.is_raw:
                return
            words = batch.values(value, table % 2 == 1)
            for start in compress(count(), map(fuzzy.may_open, words)):
                limit = batch.bounds[bisect_right(batch.bounds, start)]
                for length, _, key in fuzzy.openings(map(words.__getitem__, range(start, limit))):
                    if (start, start + length) not in taken:
                        taken.add((start, start + length))
                        yield start, start + length, self._meant(table, key)

    def nearest(self, words: Sequence[str]) -> tuple[int, str] | None:
        """The fewest edits that make these words an entry, and its payload."""
        if (exact := self.get(words)) is not None:
            return 0, exact
        found = []
        for table, fuzzy in self._fuzzy:
            text = comparable(" ".join(words))
            own = (fold(text) if table % 2 else text).split(" ")
            found += [(edits, table, key) for length, edits, key in fuzzy.openings(own) if length == len(own)]
        return (min(found)[0], self._meant(*min(found)[1:])) if found else None


def _is_texts(table: Any) -> bool:
    return isinstance(table, dict) and set(map(type, table.values())) <= {str}
