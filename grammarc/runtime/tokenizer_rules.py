"""The rules of a `tokens` section, and how they change the default cuts of one chunk.

Every match is a claim on the gaps between characters. Claims are granted from the last rule to the first, and a
gap that one has settled stays so.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import accumulate, pairwise, repeat
from operator import call
from typing import NamedTuple

from grammarc.core.errors import InputError
from grammarc.core.regexes import Regex, bounded
from grammarc.core.text import comparable, fold
from grammarc.core.threads import cached_property

# A regex sees a long chunk through a window, so that one like /\w+@/ cannot take quadratic time.
_REACH = 64
_LONGEST_MATCH = 4096
_LONGEST_CLUSTER = 32  # normalising a run of marks is quadratic too
_FEW = 200  # literals

_JOINED, _CUT, _SETTLED_JOINED, _SETTLED_CUT = range(4)  # the states of a gap; the odd ones are cuts
# Whether a match counts only at the start of a token, and only at the end of one.
_ANCHORS = {
    "abbreviation": (True, True),
    "keep": (False, False),
    "prefix": (True, False),
    "suffix": (False, True),
    "infix": (False, False),
    "split": (True, True),
}
_JOINING = ("abbreviation", "keep")

Token = tuple[str, int, int]  # a word, with its start and end in the chunk
_Claim = tuple[int, int, int]  # minus the rule's index, so that a heap gives the last rule first; start; end


class TokenRule(NamedTuple):
    action: str  # abbreviation, keep, prefix, suffix, infix or split
    kind: str  # word or regex
    text: str
    any_case: bool = False
    pieces: tuple[str, ...] = ()  # the words that a split gives


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else fold(text).replace("’", "'")


class _View:
    """A chunk as rules compare it. `outer` maps its offsets to the chunk's, wherever a cut may fall."""

    __slots__ = ("outer", "text")

    def __init__(self, chunk: str, places: Sequence[int], form: Callable[[str], str]) -> None:
        self.outer: range | dict[int, int] = range(len(chunk) + 1)
        if len(places) > len(chunk) and unicodedata.is_normalized("NFC", chunk):
            self.text = form(chunk)
            if len(self.text) == len(chunk):
                return
        clusters = [form(chunk[a:b]) if b - a <= _LONGEST_CLUSTER else chunk[a:b] for a, b in pairwise(places)]
        self.text = "".join(clusters)
        self.outer = dict(zip(accumulate(map(len, clusters), initial=0), places))

    def claims(self, matches: list[_Claim]) -> list[_Claim]:
        outer = self.outer
        return [(rank, outer[a], outer[b]) for rank, a, b in matches if a < b and a in outer and b in outer]


class _Literals:
    """Finds any number of literals in a time that depends only on how many lengths they have."""

    def __init__(self, ranks: dict[str, list[int]]) -> None:
        self.ranks = ranks
        lengths: dict[str, set[int]] = {}
        for text in ranks:
            lengths.setdefault(text[0], set()).add(len(text))
        self.lengths = {first: sorted(found) for first, found in lengths.items()}

    @cached_property
    def _may_hold(self) -> Callable[[str], object]:
        """Most texts hold none of a few literals, which a regex sees sooner."""
        return re.compile("|".join(map(re.escape, self.ranks)) if len(self.ranks) < _FEW else "").search

    def find(self, text: str) -> list[_Claim]:
        found: list[_Claim] = []
        if not (self.ranks and self._may_hold(text)):
            return found
        ranks, lengths, size = self.ranks, self.lengths, len(text)
        for start, first in enumerate(text):
            for length in lengths.get(first, ()):
                end = start + length
                if end > size:
                    break
                if text[start:end] in ranks:
                    found += [(rank, start, end) for rank in ranks[text[start:end]]]
        return found


def _anywhere(pattern: Regex, text: str) -> Iterator[tuple[int, int]]:
    """The spans of `finditer`, a window at a time."""
    position = 0
    while position < len(text):
        limit = position + 2 * _REACH
        match = pattern.search(text, position, limit)
        if limit < len(text):
            if not match or match.start() > position + _REACH:
                position += _REACH
                continue
            position = match.start()
            match = pattern.match(text, position, position + _LONGEST_MATCH)
        elif not match:
            return
        if match:
            yield match.span()
        position = max(match.end(), match.start() + 1) if match else position + 1


def _ending_at(pattern: Regex, text: str, end: int) -> Iterator[int]:
    """The starts of the matches that end at `end`."""
    start = max(0, end - _REACH)
    while start < end and (match := pattern.search(text, start, end)):
        start = match.start()
        if match.end() == end or pattern.fullmatch(text, start, end):
            yield start
        start += 1


class RuleSet:
    def __init__(self, rules: Sequence[TokenRule]) -> None:
        self.rules = rules
        self.floating: list[tuple[int, Regex]] = []
        self.opening: list[tuple[int, Regex]] = []
        self.closing: list[tuple[int, Regex]] = []
        exact: dict[str, list[int]] = {}
        any_case: dict[str, list[int]] = {}
        for index, rule in enumerate(rules):
            if rule.action not in _ANCHORS or (rule.action == "split") != bool(rule.pieces):
                raise InputError(f"not a rule of a `tokens` section: {rule!r}")
            if rule.kind == "regex":
                try:
                    pattern = bounded(re.compile(comparable(rule.text), re.IGNORECASE if rule.any_case else 0))
                except re.error as error:
                    raise InputError(f"/{rule.text}/ is not a regex: {error}") from None
                at_start, at_end = _ANCHORS[rule.action]
                (self.closing if at_end else self.opening if at_start else self.floating).append((-index, pattern))
            elif rule.text:
                table, form = (any_case, _folded) if rule.any_case else (exact, comparable)
                table.setdefault(form(rule.text), []).append(-index)
        self.exact = _Literals(exact)
        self.any_case = _Literals(any_case)
        # What could cut a run of letters and digits. The other rules only join.
        cutting = [rule for rule in rules if rule.action not in _JOINING and rule.kind == "word"]
        self._split = {_folded(rule.text) for rule in cutting if rule.action == "split"}
        affixes = [_folded(rule.text) for rule in cutting if rule.action != "split"]
        self._affixes = _Literals({text: [0] for text in affixes if text.isalnum()})
        patterns = self.floating + self.opening + self.closing
        self._cutters = [pattern.search for rank, pattern in patterns if rules[-rank].action not in _JOINING]

    def may_cut(self, word: str) -> bool:
        """A quick test for a chunk of ASCII letters and digits. False only if `apply` would leave it whole."""
        folded = word.lower()
        if len(word) > _REACH or folded in self._split or self._affixes.find(folded):
            return True
        return any(map(call, self._cutters, repeat(word)))

    def apply(self, chunk: str, places: Sequence[int], cuts: list[int]) -> list[Token]:
        """The tokens of a chunk, given the places where it can be cut and those where the default cuts it."""
        view = _View(chunk, places, comparable)
        text = view.text
        matches = self.exact.find(text)
        for rank, pattern in self.floating:
            if len(text) > _REACH or pattern.search(text):
                matches += [(rank, start, end) for start, end in _anywhere(pattern, text)]
        inner = view.outer if isinstance(view.outer, range) else {b: a for a, b in view.outer.items()}
        for cut in cuts:
            matches += self._anchored(text, inner[cut])
        claims = view.claims(matches) if matches else []
        if self.any_case.ranks and (not chunk.isascii() or self.any_case.find(chunk.lower())):
            folded = _View(chunk, places, _folded)
            claims += folded.claims(self.any_case.find(folded.text))
        if not claims:
            return [(chunk[start:end], start, end) for start, end in pairwise(cuts)]

        gaps = _Gaps(chunk, places, cuts)
        waiting: dict[int, list[_Claim]] = {}  # by the gap that would have to be cut first
        heapify(claims)
        while claims:
            rank, start, end = claim = heappop(claims)
            rule = self.rules[-rank]
            at_start, at_end = _ANCHORS[rule.action]
            if at_start and not gaps.states[start] & _CUT:
                waiting.setdefault(start, []).append(claim)
            elif at_end and not gaps.states[end] & _CUT:
                waiting.setdefault(end, []).append(claim)
            else:
                for cut in gaps.grant(rule, start, end):
                    for freed in waiting.pop(cut, []) + view.claims(self._anchored(text, inner[cut])):
                        heappush(claims, freed)
        return gaps.tokens()

    def _anchored(self, text: str, cut: int) -> list[_Claim]:
        """The matches of the regexes that count only next to a cut."""
        found = []
        for rank, pattern in self.opening:
            if match := pattern.match(text, cut, cut + _REACH):
                found.append((rank, cut, match.end()))
        for rank, pattern in self.closing if cut else ():
            if cut > _REACH or pattern.search(text, 0, cut):
                found += [(rank, start, cut) for start in _ending_at(pattern, text, cut)]
        return found


class _Gaps:
    """What has been decided about each gap between the characters of a chunk."""

    def __init__(self, chunk: str, places: Sequence[int], cuts: list[int]) -> None:
        self.chunk = chunk
        self.places = places if isinstance(places, range) else set(places)
        self.states = bytearray(len(chunk) + 1)
        for cut in cuts:
            self.states[cut] = _CUT
        self.granted: set[tuple[int, int]] = set()
        self.rewritten: dict[int, tuple[str, ...]] = {}  # by start

    def grant(self, rule: TokenRule, start: int, end: int) -> list[int]:
        """Follows the rule on this span, unless a later rule stands in the way. Gives the cuts that are new."""
        states = self.states
        if rule.action == "keep":
            if not self._within_run(start) and not self._within_run(end):
                self._join(start, end)
            return []
        if _SETTLED_JOINED in (states[start], states[end]) or _SETTLED_CUT in states[start + 1 : end]:
            return []
        if rule.action == "abbreviation":
            self._join(start, end)
            return []
        if rule.action == "infix" and not self._is_infix(start, end):
            return []
        cuts = [start, end]
        if rule.action == "split":
            if (start, end) in self.granted or _SETTLED_JOINED in states[start:end]:
                return []
            if spelt := self._spelling(rule.pieces, start, end):
                cuts = spelt
            else:
                self.rewritten[start] = rule.pieces
        new = [cut for cut in cuts if states[cut] == _JOINED]
        self._join(start, end)
        for cut in cuts:
            states[cut] = _SETTLED_CUT
        return new

    def _join(self, start: int, end: int) -> None:
        self.granted.add((start, end))
        for gap in range(start + 1, end):
            if self.states[gap] != _SETTLED_CUT:
                self.states[gap] = _SETTLED_JOINED

    def _within_run(self, gap: int) -> bool:
        """Whether the gap is uncut, and between two letters or two digits."""
        if self.states[gap] & _CUT:
            return False
        pair = self.chunk[gap - 1 : gap + 1]
        return pair.isdigit() or all(unicodedata.category(character)[0] in "LM" for character in pair)

    def _is_infix(self, start: int, end: int) -> bool:
        """Whether the span has text on both sides, and is more than a part of a run such as `---`."""
        chunk = self.chunk
        if start == 0 or end == len(chunk):
            return False
        return not any(chunk[gap - 1] == chunk[gap] and not chunk[gap].isalnum() for gap in (start, end))

    def _spelling(self, pieces: Sequence[str], start: int, end: int) -> list[int]:
        """The cuts that give these pieces in any case, or none if they do not spell the span."""
        cuts = [start]
        for piece in map(_folded, pieces):
            ends = (gap for gap in range(cuts[-1] + 1, end + 1) if gap in self.places)
            cut = next((gap for gap in ends if _folded(self.chunk[cuts[-1] : gap]) == piece), None)
            if cut is None:
                return []
            cuts.append(cut)
        return cuts if cuts[-1] == end else []

    def tokens(self) -> list[Token]:
        cuts = [gap for gap, state in enumerate(self.states) if state & _CUT]
        return [
            (word, start, end)
            for start, end in pairwise(cuts)
            for word in self.rewritten.get(start) or (self.chunk[start:end],)
        ]
