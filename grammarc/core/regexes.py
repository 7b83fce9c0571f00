r"""Matching a whole word against an author's regex, in time that the length of the word cannot blow up.

`re` backtracks, so `/(\d+,?)+/` needs minutes to reject thirty digits and a letter. A long word is therefore matched
by a search that tries each part of the regex at each place only once. `re` still says what every part matches.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from grammarc.core import limits

Matcher = Callable[[str], object]  # gives None where there is no match

_SHORT = 12  # characters, which leave too few ways to backtrack to matter
_REPEATS = (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
_BACK_REFERENCE = re.compile(r"\\[1-9]|\(\?P=|\(\?\(")
_ACCEPT = 0


def whole_matcher(pattern: re.Pattern[str]) -> Matcher:
    """As `pattern.fullmatch`, for callers that ask only whether the result is None."""
    quick, source = pattern.fullmatch, pattern.pattern
    repeats = sum(map(source.count, "*+{"))
    if not repeats or (repeats == 1 and "(" not in source) or _BACK_REFERENCE.search(source):
        return quick
    return lambda text: quick(text) if len(text) <= _SHORT else _for_long_words(pattern)(text)


@lru_cache(maxsize=1024)
def _for_long_words(pattern: re.Pattern[str]) -> Matcher:
    try:
        return _Automaton(pattern).fullmatch
    except (OverflowError, RecursionError):
        return pattern.fullmatch


class _Automaton:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        with warnings.catch_warnings(action="ignore"):  # of syntax that a later Python may read differently
            parsed = _parser.parse(pattern.pattern, pattern.flags)
        self._state = parsed.state
        # For each step, what it must match, if anything, and the steps that may follow.
        self._steps: list[tuple[re.Pattern[str] | None, list[int]]] = [(None, [])]
        self._start = self._sequence(parsed, (), _ACCEPT)

    def fullmatch(self, text: str) -> bool | None:
        waiting = defaultdict(list, {0: [self._start]})  # steps, by their place in the text
        while waiting:
            at = min(waiting)
            stack, tried = waiting[at], set()
            while stack:
                if (step := stack.pop()) not in tried:
                    tried.add(step)
                    part, following = self._steps[step]
                    if part is None:
                        stack += following
                    elif found := part.match(text, at):
                        waiting[found.end()] += following
            if at == len(text) and _ACCEPT in tried:
                return True
            del waiting[at]
        return None

    def _sequence(self, items: Any, flags: tuple[Any, ...], then: int) -> int:
        """The step at which the items start. `flags` has what each enclosing group turns on and off."""
        for item in reversed(items):
            operation, argument = item
            if operation is _parser.SUBPATTERN:
                then = self._sequence(argument[3], (*flags, argument[1:3]), then)
            elif operation is _parser.BRANCH:
                then = self._step(None, [self._sequence(each, flags, then) for each in argument[1]])
            elif operation in _REPEATS:
                then = self._repeat(argument, flags, then)
            else:  # a character, an anchor, a look-around or something atomic, which matches in one way at most
                part = _parser.SubPattern(self._state, [item])
                for on, off in reversed(flags):
                    part = _parser.SubPattern(self._state, [(_parser.SUBPATTERN, (None, on, off, part))])
                then = self._step(_compiler.compile(part), [then])
        return then

    def _repeat(self, argument: Any, flags: tuple[Any, ...], past: int) -> int:
        least, most, body = argument
        then = past
        if most == _parser.MAXREPEAT:
            then = self._step(None, [past])
            self._steps[then][1].append(self._sequence(body, flags, then))
        else:
            for _ in range(most - least):
                then = self._step(None, [self._sequence(body, flags, then), past])
        for _ in range(least):  # a step for each, so that even an empty body counts towards the limit
            then = self._step(None, [self._sequence(body, flags, then)])
        return then

    def _step(self, part: re.Pattern[str] | None, following: list[int]) -> int:
        if len(self._steps) > limits.PATTERN_STATES:
            raise OverflowError
        self._steps.append((part, following))
        return len(self._steps) - 1
