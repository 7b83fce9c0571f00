r"""Matching an author's regex in time that the length of a word cannot blow up.

`re` backtracks, so `/(\d+,?)+/` needs minutes to reject thirty digits and a letter. Where that may happen, the same
search runs here, but tries each part of the regex at each place only once. `re` still says what every part matches.
"""

import math
import re
import string
import sys
import threading
import warnings
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from grammarc.core import limits
from grammarc.core.threads import at_fork, cached_property

_LENGTHS = (990, 300, 98, 60, 30, 16, 10, 6, 4, 2)  # of the texts that may be left to `re`
_TRIES = 1_000_000  # that `re` may be left to make
_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
_BACK_REFERENCE = re.compile(r"\\[1-9]|\(\?P=|\(\?\(")
_SPAN = re.compile(".*", re.DOTALL)
_ACCEPT = 0
_FORK, _BEGIN_ROUND, _END_ROUND = range(3)  # the steps that match nothing
# Two threads that set and restore the process's warning filters at once would leave all warnings off.
_filters = threading.Lock()
at_fork(before=_filters.acquire, after_in_parent=_filters.release, after_in_child=_filters.release)


@contextmanager
def quietly() -> Iterator[None]:
    """Without the warnings that `re` gives of syntax that a later Python may read differently."""
    with _filters, warnings.catch_warnings(action="ignore"):
        yield


@lru_cache(maxsize=1024)
def bounded(pattern: re.Pattern[str]) -> "Regex":
    """One that finds the same spans. docs/patterns.md lists the regexes that may still take long."""
    with quietly():
        parsed = _parser.parse(pattern.pattern, pattern.flags)
    is_linear = _ways(parsed, _TRIES) <= 100 * _TRIES
    if is_linear or _BACK_REFERENCE.search(pattern.pattern.replace("\\\\", "")):
        return pattern
    return _Bounded(pattern, parsed, next((n for n in _LENGTHS if _ways(parsed, n) <= _TRIES), -1))


def _ways(items: Any, length: int) -> float:
    """At most how many ways `re` has to try on a text of that length."""
    ways = 1.0
    for operation, argument in items:
        if operation is _parser.SUBPATTERN:
            ways *= _ways(argument[3], length)
        elif operation is _parser.BRANCH:
            ways *= sum(_ways(each, length) for each in argument[1])
        elif operation in _REPEATS:
            least, most, body = argument
            rounds = 1 if _is_delimited(body) else min(most, least + length + 1)
            ways *= (min(most - least, length) + 1) * math.exp(min(50, rounds * math.log(_ways(body, length))))
    return ways


def _is_delimited(body: Any) -> bool:
    r"""Whether a text parts into rounds in only one way, as in `(-\w+)*`: each has a mark that its rest cannot."""
    while len(body) == 1 and body[0][0] is _parser.SUBPATTERN:
        body = body[0][1][3]
    if len(body) != 2:
        return False
    (kind, mark), (repeat, rest) = body if body[1][0] in _REPEATS else (body[1], body[0])
    if kind is not _parser.LITERAL or chr(mark) not in string.punctuation or repeat not in _REPEATS:
        return False
    is_one = len(rest[2]) == 1 and rest[2][0][0] in (_parser.LITERAL, _parser.NOT_LITERAL, _parser.IN)
    return is_one and not _compiler.compile(rest[2]).match(chr(mark))


class _Bounded:
    """It has those methods of a pattern that grammarc calls. Their matches have a span, but no groups."""

    def __init__(self, pattern: re.Pattern[str], parsed: Any, longest: int) -> None:
        """`re` gets the texts of up to `longest` characters."""
        self._pattern, self._parsed, self._longest = pattern, parsed, longest

    def fullmatch(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if self._is_quick(start, end := min(end, len(text))):
            return self._pattern.fullmatch(text, start, end)
        return self._first(text, [start], end, end)

    def match(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if self._is_quick(start, end := min(end, len(text))):
            return self._pattern.match(text, start, end)
        return self._first(text, [start], start, end)

    def search(self, text: str, start: int = 0, end: int = sys.maxsize) -> re.Match[str] | None:
        if len(text) <= self._longest or self._is_quick(start, end := min(end, len(text))):
            return self._pattern.search(text, start, end)
        return self._first(text, range(start, end + 1), start, end)

    def sub(self, new: Callable[[re.Match[str]], str], text: str) -> str:
        if self._is_quick(0, len(text)):
            return self._pattern.sub(new, text)
        parts: list[str] = []
        done = earliest_end = 0
        while found := self._first(text, range(done, len(text) + 1), earliest_end, len(text)):
            parts += text[done : found.start()], new(found)
            done, earliest_end = found.end(), found.end() + (not found[0])  # no empty match comes twice
        return "".join(parts) + text[done:]

    def _is_quick(self, start: int, end: int) -> bool:
        return end - start <= self._longest or not self._steps

    @cached_property
    def _steps(self) -> "_Steps":
        """None at all if counts would make too many."""
        steps = _Steps([(_FORK, [])])
        try:
            steps.add(_FORK, [steps.sequence(self._parsed, (), _ACCEPT)])
        except (OverflowError, RecursionError):
            steps.clear()
        return steps

    def _first(self, text: str, starts: Sequence[int], earliest_end: int, end: int) -> re.Match[str] | None:
        """A state is a step, a place, and how many of the rounds of repetitions around it have matched nothing yet."""
        steps, size = self._steps, end - starts[0] + 1 if starts else 0
        tried: dict[tuple[int, int], bytearray] = defaultdict(lambda: bytearray(size))  # by place, from the end
        for start in starts:
            waiting = array("i", [len(steps) - 1, start, 0])
            while waiting:
                empty, at, step = waiting.pop(), waiting.pop(), waiting.pop()
                while step != _ACCEPT:
                    part, following = steps[here := step]
                    step = following[0]
                    if not isinstance(part, int):
                        if not (found := part.match(text, at, end)):
                            break
                        at, empty = found.end(), empty * (found.end() == at)
                    elif part == _BEGIN_ROUND:
                        empty += 1
                    elif part == _END_ROUND and empty:  # as in `re`, an empty round is the last
                        step, empty = following[1], empty - 1
                    elif part == _FORK:
                        if (places := tried[here, empty])[end - at]:
                            break
                        places[end - at] = 1
                        for other in following[:0:-1]:
                            waiting.extend((other, at, empty))
                else:
                    if at >= earliest_end:
                        return _SPAN.match(text, start, at)
        return None


Regex = re.Pattern[str] | _Bounded


class _Steps(list[tuple[re.Pattern[str] | int, list[int]]]):
    """Each has what it must match, and the steps that may follow, the preferred one first. The last is the start."""

    def add(self, part: re.Pattern[str] | int, following: list[int]) -> int:
        if len(self) > limits.PATTERN_STATES:
            raise OverflowError
        self.append((part, following))
        return len(self) - 1

    def sequence(self, items: Any, flags: tuple[Any, ...], then: int) -> int:
        """The step at which the items start. `flags` has what each enclosing group turns on and off."""
        for item in reversed(items):
            operation, argument = item
            if operation is _parser.SUBPATTERN:
                then = self.sequence(argument[3], (*flags, argument[1:3]), then)
            elif operation is _parser.BRANCH:
                then = self.add(_FORK, [self.sequence(each, flags, then) for each in argument[1]])
            elif operation in _REPEATS:
                then = self._repeat(argument, 1 if operation is _parser.MAX_REPEAT else -1, flags, then)
            else:  # a character, an anchor, a look-around or something atomic, which matches in one way at most
                part = _parser.SubPattern(items.state, [item])
                for on, off in reversed(flags):
                    part = _parser.SubPattern(items.state, [(_parser.SUBPATTERN, (None, on, off, part))])
                then = self.add(_compiler.compile(part), [then])
        return then

    def _repeat(self, argument: Any, order: int, flags: tuple[Any, ...], past: int) -> int:
        """`order` is 1 to prefer another round, and -1 to prefer going on."""
        least, most, body = argument
        then, is_endless = past, most == _parser.MAXREPEAT
        for _ in range(1 if is_endless else most - least):
            choice = self.add(_FORK, [])
            ending = self.add(_END_ROUND, [choice if is_endless else then, past])
            self[choice][1].extend([self.add(_BEGIN_ROUND, [self.sequence(body, flags, ending)]), past][::order])
            then = choice
        for _ in range(least):  # a step for each, so that even an empty body counts towards the limit
            then = self.add(_FORK, [self.sequence(body, flags, then)])
        return then
