"""Cuts raw text into sentences and words, which keep their offsets."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

from grammarc.core.memory import collector_paused
from grammarc.core.sentence import Sentence
from grammarc.core.text import comparable, fold
from grammarc.runtime.tokenizer_default import FIRM_STOPS, default_cuts, shape_of
from grammarc.runtime.tokenizer_rules import RuleSet, Token, TokenRule

__all__ = ["TokenRule", "Tokenizer"]

_CHUNK = re.compile(r"[^\s\u200b\ufeff]+")
BLANK_LINE = re.compile(r"[\n\r\u2029](?:(?<=\u2029)|(?>(?:(?<=\r)\n)?)(?>(?:[^\S\n\r]|[\u200b\ufeff])*)[\n\r])")
STOPS = ".!?…‼⁇⁈⁉‽" + FIRM_STOPS
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_CACHED_CHUNKS = 100_000
_LONGEST_CACHED = 64
_MOST_TOKENS_CACHED = 6  # more is usually a clause in a script without spaces, which does not recur

_Bounds = list[tuple[int, int]]


class Tokenizer:
    """The default segmentation as changed by rules, of which the later beats the earlier."""

    __slots__ = ("_cache", "_rule_set", "_rules", "unbroken")

    def __init__(self, rules: Sequence[TokenRule] = (), unbroken: Iterable[str] = ()) -> None:
        """No sentence ends within an `unbroken` text: a word, a stop and the next word, case-folded and spaced."""
        self.unbroken = frozenset(unbroken)
        self._rules = tuple(TokenRule(*rule[:4], tuple(rule[4])) for rule in rules)
        self._rule_set = RuleSet(self._rules) if rules else None
        # Threads share this without a lock: each use is one dict operation, and an entry depends only on its key.
        self._cache: dict[str, tuple[Token, ...]] = {}

    @property
    def rules(self) -> tuple[TokenRule, ...]:
        return self._rules

    def __reduce__(self) -> tuple[type["Tokenizer"], tuple[tuple[TokenRule, ...], frozenset[str]]]:
        return Tokenizer, (self._rules, self.unbroken)

    @collector_paused()
    def sentences(self, text: str, origin: int = 0) -> list[Sentence]:
        """`origin` is where the text starts in the whole input."""
        sentences = []
        start = 0
        for end in [*map(re.Match.end, BLANK_LINE.finditer(text)), len(text)]:
            words, bounds, stops = self._scan(text, start, end)
            first = 0
            for last in sentence_ends(words, bounds, stops):
                if self.unbroken and fold(comparable(" ".join(words[last - 2 : last + 1]))) in self.unbroken:
                    continue
                sentences.append(Sentence({"word": words[first:last]}, text, bounds[first:last], origin))
                first = last
            start = end
        return sentences

    def record(self, text: str, origin: int = 0) -> Sentence:
        """All the words of the text as one sentence."""
        words, bounds, _ = self._scan(text, 0, len(text))
        return Sentence({"word": words}, text, bounds, origin)

    def cut(self, text: str) -> list[str]:
        return self._scan(text, 0, len(text))[0]

    def _scan(self, text: str, start: int, end: int) -> tuple[list[str], _Bounds, list[int]]:
        """The words of a stretch of text, their bounds, and the indices of those that may end a sentence."""
        words: list[str] = []
        bounds: _Bounds = []
        stops: list[int] = []
        cached = self._cache.get
        for match in _CHUNK.finditer(text, start, end):
            chunk = match[0]
            tokens = cached(chunk)
            if tokens is None:
                tokens = self._cut_chunk(chunk)
            if not tokens:
                words.append(chunk)
                bounds.append(match.span())
                continue
            offset = match.start()
            for word, left, right in tokens:
                if word[0] in STOPS and is_stop(word):
                    stops.append(len(words))
                words.append(word)
                bounds.append((offset + left, offset + right))
        return words, bounds, stops

    def _cut_chunk(self, chunk: str) -> tuple[Token, ...]:
        """The tokens of a chunk, or none in the usual case that it is one word as it stands."""
        is_plain = chunk.isascii() and chunk.isalnum() and not (self._rule_set and self._rule_set.may_cut(chunk))
        tokens = () if is_plain else self._tokens(chunk)
        if len(chunk) <= _LONGEST_CACHED and len(tokens) <= _MOST_TOKENS_CACHED:
            if len(self._cache) >= _CACHED_CHUNKS:
                self._cache.clear()
            self._cache[chunk] = tokens
        return tokens

    def _tokens(self, chunk: str) -> tuple[Token, ...]:
        shape, places = shape_of(chunk)
        cuts = default_cuts(shape, places)
        if self._rule_set:
            tokens = tuple(self._rule_set.apply(chunk, places, cuts))
        else:
            tokens = tuple([(chunk[start:end], start, end) for start, end in pairwise(cuts)])
        return () if len(tokens) == 1 and tokens[0][0] == chunk and chunk[0] not in STOPS else tokens


def is_stop(word: str) -> bool:
    return not word.strip(STOPS + _DIRECTION_MARKS)


def _closes(word: str, touches: bool, alone: bool) -> bool:
    """Whether a token after a stop is a closing bracket or quote. Most quotes also open, so spacing decides."""
    if word[0] in "\"'":
        return touches and not word.strip("\"'")
    category = unicodedata.category(word[0])
    return category == "Pe" or (category == "Pf" and (touches or alone)) or (category == "Pi" and touches and alone)


def sentence_ends(words: list[str], bounds: _Bounds, stops: list[int]) -> list[int]:
    """The index after each sentence of a paragraph."""
    ends: list[int] = []
    count, end = len(words), 0
    for stop in stops:
        if stop < end:
            continue
        end, closed = stop + 1, False
        while end < count and not words[end].isalnum():
            touches = bounds[end - 1][1] == bounds[end][0]
            alone = end + 1 == count or bounds[end][1] < bounds[end + 1][0]
            if _closes(words[end], touches, alone):
                closed = True
            elif not is_stop(words[end]):
                break
            end += 1
        if end == count:
            break
        mark, following = words[stop], words[end][0]
        if following in ",;:，、；،":
            continue
        if mark[0] not in FIRM_STOPS:
            if following.islower() and (closed or mark.startswith(("..", "…"))):
                continue  # "Stop!" she said
            if bounds[end - 1][1] == bounds[end][0] and (following.islower() or following.isdigit()):
                continue
            first = ends[-1] if ends else 0
            if stop == first or (
                stop == first + 1 and mark == "." and words[first].isdigit() and len(words[first]) < 3
            ):
                continue  # an opening ellipsis, or the number of an item in a list
        ends.append(end)
    return [*ends, count] if count else []
