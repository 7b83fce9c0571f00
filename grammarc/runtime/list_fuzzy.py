"""Finding a list's entries among misspelt words, without comparing each word with every entry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from grammarc.core import limits

_LETTERS_AN_EDIT = 4
_REMEMBERED = 100_000


def _edits(word: str, most: int) -> int:
    """How many edits a word can bear. A number that differs is another number."""
    if len(word) > limits.WORD_CHARACTERS or not (word.isalpha() or not any(map(str.isdigit, word))):
        return 0
    return min(most, len(word) // _LETTERS_AN_EDIT)


@cache
def _segments(length: int, edits: int) -> list[tuple[int, int]]:
    """One more than the edits, so that one survives. A letter lies between each two, or a swap could spoil both."""
    cuts = [(length + 1) * number // (edits + 1) for number in range(edits + 2)]
    return [(cuts[number], cuts[number + 1] - 1) for number in range(edits + 1)]


@cache
def _probes(length: int, most: int) -> list[tuple[int, int, int, int]]:
    """For a word of this length: an entry word's length, a segment's number, and where that may lie in the word."""
    return [
        (other, number, start + shift, end + shift)
        for other in range(max(_LETTERS_AN_EDIT, length - most), length + most + 1)
        for edits in [min(most, other // _LETTERS_AN_EDIT)]
        for number, (start, end) in enumerate(_segments(other, edits))
        for shift in range(-edits, edits + 1)
        if abs(shift) + abs(length - other - shift) <= edits and start + shift >= 0 and end + shift <= length
    ]


class Fuzzy:
    """Over one table of keys, each of which is words joined by spaces."""

    def __init__(self, keys: Mapping[str, object], most: int) -> None:
        self._most, self._ranks = most, {key: rank for rank, key in enumerate(keys)}
        phrases = [key.split(" ") for key in keys if " " in key]
        self._openings = {" ".join(words[:end]) + " " for words in phrases for end in range(1, len(words))}
        self._index: dict[tuple[int, int, str], list[str]] = defaultdict(list)
        for word in {word for words in phrases for word in words}.union(key for key in keys if " " not in key):
            if edits := _edits(word, most):
                for number, (start, end) in enumerate(_segments(len(word), edits)):
                    self._index[len(word), number, word[start:end]].append(word)
        self._near = lru_cache(_REMEMBERED)(self._search)
        self.may_open = lru_cache(_REMEMBERED)(self._may_open)

    def _search(self, word: str) -> list[tuple[str, int]]:
        """The word itself, and the entries' words that it may be a slip for, each with its distance."""
        if not _edits(word, self._most):
            return [(word, 0)]
        candidates: list[str] = []
        for length, number, start, end in _probes(len(word), self._most):
            candidates += self._index.get((length, number, word[start:end]), ())
        found = (
            extract(word, candidates, scorer=OSA.distance, score_cutoff=self._most, limit=None) if candidates else []
        )
        near = {other: int(edits) for other, edits, _ in found if edits <= _edits(other, self._most)}
        return list((near | {word: 0}).items())

    def _may_open(self, word: str) -> bool:
        return any(other in self._ranks or other + " " in self._openings for other, _ in self._near(word))

    def openings(self, words: Iterable[str]) -> Iterator[tuple[int, int, str]]:
        """For each number of words from the first that are near a key: that number, the edits and the nearest key."""
        paths: Sequence[tuple[str, int]] = [("", 0)]
        for length, word in enumerate(words, 1):
            paths = [
                (before + other, edits + more)
                for before, edits in paths
                for other, more in self._near(word)
                if edits + more <= self._most
            ]
            keys = [
                (edits, self._ranks[key], key)
                for key, edits in paths
                if key in self._ranks and edits * _LETTERS_AN_EDIT < len(key)
            ]
            if keys:
                edits, _, key = min(keys)
                yield length, edits, key
            if not (paths := [(key + " ", edits) for key, edits in paths if key + " " in self._openings]):
                return
