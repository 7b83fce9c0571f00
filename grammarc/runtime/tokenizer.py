"""Cuts raw text into sentences and words, which keep their offsets."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from grammarc.core.memory import collector_paused
from grammarc.core.sentence import Sentence
from grammarc.core.text import comparable, fold
from grammarc.runtime.tokenizer_default import FIRM_STOPS, default_cuts, shape_of
from grammarc.runtime.tokenizer_rules import RuleSet, Token, TokenRule

__all__ = ["TokenRule", "Tokenizer"]

_SPACED_CHUNK = re.compile(r"[\s\u200b\ufeff]*[^\s\u200b\ufeff]*")  # the last match has no chunk
BLANK_LINE = re.compile(r"[\n\r\u2029](?:(?<=\u2029)|(?>(?:(?<=\r)\n)?)(?>(?:[^\S\n\r]|[\u200b\ufeff])*)[\n\r])")
STOPS = ".!?…‼⁇⁈⁉‽" + FIRM_STOPS
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_CACHED_CHUNKS = 100_000
_LONGEST_CACHED = 64
_MOST_TOKENS_CACHED = 6  # more is usually a clause in a script without spaces, which does not recur

# A chunk's words, the steps from each edge of a word to the next, and which of the words are stops.
_Cut = tuple[tuple[str, ...], tuple[int, ...], tuple[int, ...]]
_NOTHING: _Cut = (), (), ()


class Tokenizer:
    """The default segmentation as changed by rules, of which the later beats the earlier."""

    __slots__ = ("_cache", "_rules", "unbroken")

    def __init__(self, rules: Sequence[TokenRule] = (), unbroken: Iterable[str] = ()) -> None:
        """No sentence ends within an `unbroken` text: a word, a stop and the next word, case-folded and spaced."""
        self.unbroken = frozenset(unbroken)
        self._rules = tuple(TokenRule(*rule[:4], tuple(rule[4])) for rule in rules)
        self._cache = _Cuts(RuleSet(self._rules) if rules else None)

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
            words, edges, stops = self._scan(text, start, end)
            first = 0
            for last in sentence_ends(words, edges, stops):
                if self.unbroken and fold(comparable(" ".join(words[last - 2 : last + 1]))) in self.unbroken:
                    continue
                sentences.append(Sentence({"word": words[first:last]}, text, edges[2 * first : 2 * last], origin))
                first = last
            start = end
        return sentences

    def record(self, text: str, origin: int = 0) -> Sentence:
        """All the words of the text as one sentence."""
        words, edges, _ = self._scan(text, 0, len(text))
        return Sentence({"word": words}, text, edges, origin)

    def cut(self, text: str) -> list[str]:
        return self._scan(text, 0, len(text))[0]

    def _scan(self, text: str, start: int, end: int) -> tuple[list[str], Sequence[int], list[int]]:
        """The words of a stretch of text, each one's start and end, and the indices of those that are stops."""
        words: list[str] = []
        steps, stops = [start], []
        for own, own_steps, own_stops in map(self._cache.__getitem__, _SPACED_CHUNK.findall(text, start, end)):
            if own_stops:
                stops += [len(words) + stop for stop in own_stops]
            words += own
            steps += own_steps
        return words, array("q", list(accumulate(steps)))[1:], stops


class _Cuts(dict[str, _Cut]):
    """Cuts a chunk with the white space before it. A chunk that it has seen runs no Python code.

    Threads share it without a lock: each use is one dict operation, and an entry depends only on its key.
    """

    def __init__(self, rule_set: RuleSet | None) -> None:
        self._rule_set = rule_set

    def __missing__(self, spaced: str) -> _Cut:
        chunk = spaced.replace("\u200b", " ").replace("\ufeff", " ").lstrip()
        gap, cut = len(spaced) - len(chunk), _NOTHING
        if chunk.isalnum() and chunk.isascii() and not (self._rule_set and self._rule_set.may_cut(chunk)):
            cut = (chunk,), (gap, len(chunk)), ()
        elif chunk:
            steps: list[int] = []
            words, stops, done = [], [], -gap
            for number, (word, start, end) in enumerate(self._tokens(chunk)):
                words.append(word)
                steps += start - done, end - start
                done = end
                if word[0] in STOPS and is_stop(word):
                    stops.append(number)
            cut = tuple(words), tuple(steps), tuple(stops)
        if len(spaced) <= _LONGEST_CACHED and len(cut[0]) <= _MOST_TOKENS_CACHED:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[spaced] = cut
        return cut

    def _tokens(self, chunk: str) -> list[Token]:
        shape, places = shape_of(chunk)
        cuts = default_cuts(shape, places)
        if self._rule_set:
            return self._rule_set.apply(chunk, places, cuts)
        return [(chunk[start:end], start, end) for start, end in pairwise(cuts)]


def is_stop(word: str) -> bool:
    return not word.strip(STOPS + _DIRECTION_MARKS)


def _closes(word: str, touches: bool, alone: bool) -> bool:
    """Whether a token after a stop is a closing bracket or quote. Most quotes also open, so spacing decides."""
    if word[0] in "\"'":
        return touches and not word.strip("\"'")
    category = unicodedata.category(word[0])
    return category == "Pe" or (category == "Pf" and (touches or alone)) or (category == "Pi" and touches and alone)


def sentence_ends(words: list[str], edges: Sequence[int], stops: Iterable[int]) -> list[int]:
    """The index after each sentence of a paragraph."""
    ends: list[int] = []
    size, end = len(words), 0
    for stop in stops:
        if stop < end:
            continue
        end, closed = stop + 1, False
        while end < size and not words[end].isalnum():
            touches = edges[2 * end - 1] == edges[2 * end]
            alone = end + 1 == size or edges[2 * end + 1] < edges[2 * end + 2]
            if _closes(words[end], touches, alone):
                closed = True
            elif not is_stop(words[end]):
                break
            end += 1
        if end == size:
            break
        mark, following = words[stop], words[end][0]
        if following in ",;:，、；،":
            continue
        if mark[0] not in FIRM_STOPS:
            if following.islower() and (closed or mark.startswith(("..", "…"))):
                continue  # "Stop!" she said
            if edges[2 * end - 1] == edges[2 * end] and (following.islower() or following.isdigit()):
                continue
            first = ends[-1] if ends else 0
            if stop == first or (
                stop == first + 1 and mark == "." and words[first].isdigit() and len(words[first]) < 3
            ):
                continue  # an opening ellipsis, or the number of an item in a list
        ends.append(end)
    return [*ends, size] if size else []
