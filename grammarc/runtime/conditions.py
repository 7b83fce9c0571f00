"""A section's conditions: which of their tests each token passes, worked out once for each distinct text."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import accumulate, repeat
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from grammarc.core.conditions import Value
from grammarc.core.regexes import bounded
from grammarc.core.terminals import Terminal
from grammarc.core.text import fold
from grammarc.runtime.batch import Batch
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.conditions import FALSE, all_that_hold, first_that_holds
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables

T = TypeVar("T")
_REMEMBERED = 200_000


class Memo(dict[str, T], Generic[T]):
    """A function of a token's text, remembered within a bound. Looking up a known text runs no Python code."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, text: str) -> T:
        if len(self) >= _REMEMBERED:
            self.clear()
        found = self._function(text)
        if len(text) < 100:
            self[text] = found
        return found

    def of_each(self, texts: Iterable[str]) -> Iterable[T]:
        return map(self.__getitem__, texts)


class Matcher:
    """Tests one value against many targets at once. Each target has a number, and `combine` joins those."""

    def __init__(self, value: Value, combine: Callable[[int, int], int], nothing: int) -> None:
        self._function, self._combine, self.nothing = value.function(), combine, nothing
        self._pieces = value.pieces() if value.most_pieces else None
        self.exact: dict[str, int] = {}
        self._folded: dict[str, int] = {}
        self._patterns: list[tuple[Callable[[str], Any], int]] = []

    def add(self, target: Terminal, number: int, shared: Shared) -> None:
        if target.kind == "word":
            table, key = (self._folded, fold(target.text)) if target.any_case else (self.exact, target.text)
            table[key] = self._combine(table.get(key, self.nothing), number)
        elif target.kind == "list":
            phrases = shared.lists[target.text]
            self._patterns.append((lambda text: phrases.nearest([text]), number))
        else:
            self._patterns.append((bounded(target.regex()).fullmatch, number))

    @property
    def is_lookup(self) -> bool:
        return self._function is str and not (self._folded or self._patterns)

    def __call__(self, text: str) -> int:
        if self._pieces:  # any of them may match
            return reduce(self._combine, map(self._number, self._pieces(text)))
        return self._number(self._function(text))

    def _number(self, text: str) -> int:
        found = self.exact.get(text, self.nothing)
        if self._folded:
            found = self._combine(found, self._folded.get(fold(text), self.nothing))
        for matches, number in self._patterns:
            if matches(text) is not None:
                found = self._combine(found, number)
        return found


def looked_up(matcher: Matcher, result: Callable[[int], T]) -> Callable[[Iterable[str]], Iterable[T]]:
    """The result for each of many texts. Where only literals are sought, even a new text runs no Python code."""
    if not matcher.is_lookup:
        return Memo(lambda text: result(matcher(text))).of_each
    table, nothing = {text: result(matcher(text)) for text in matcher.exact}, result(matcher.nothing)
    return lambda texts: map(table.get, texts, repeat(nothing))


class Block:
    """The tests on one column. A token's row has a bit for each."""

    def __init__(self, column: str, tests: list[tuple[Value, list[Terminal]]], shared: Shared) -> None:
        self.column, self.width = column, len(tests) // 8 + 1
        matchers = {value: Matcher(value, int.__or__, 0) for value, _ in tests}
        for bit, (value, targets) in enumerate(tests):
            for target in targets:
                matchers[value].add(target, 1 << bit, shared)
        self._matchers = list(matchers.values())
        self._rows: Callable[[Iterable[str]], Iterable[bytes]] = Memo(self.row).of_each
        if len(matchers) == 1:
            self._rows = looked_up(self._matchers[0], lambda bits: bits.to_bytes(self.width, "little"))

    def row(self, text: str) -> bytes:
        bits = 0
        for matcher in self._matchers:
            bits |= matcher(text)
        return bits.to_bytes(self.width, "little")

    def rows(self, batch: Batch) -> Iterable[bytes]:
        if self.column not in batch:  # tags, in a cascade that names only its own chunks
            return repeat(bytes(self.width), batch.size)
        return self._rows(batch.compared(self.column))


class Conditions:
    """Reads what compiler/conditions.py writes. Tests against phrases look at neighbours, and have a block each."""

    def __init__(self, tables: Tables, shared: Shared) -> None:
        self.blocks: list[Block] = []
        self.lists = shared.lists
        places: list[tuple[int, int]] = []  # of each test: its block and its bit
        for column, tests in tables.facts["tests"]:
            places += [(len(self.blocks), bit) for bit in range(len(tests))]
            read = [
                (Value.from_json([column, calls], self.lists), [Terminal(*each) for each in targets])
                for calls, targets in tests
            ]
            self.blocks.append(Block(column, read, shared))
        self._phrases = [
            (Value.from_json(value, self.lists), shared.phrases(source)) for value, source in tables.facts["phrases"]
        ]
        places += [(len(self.blocks) + number, 0) for number in range(len(self._phrases))]
        columns = {block.column for block in self.blocks} | {value.column for value, _ in self._phrases}
        tables.require(columns <= {"word", "tag", *tables.strings("reads")}, "tests")
        self.widths = [block.width for block in self.blocks] + [1] * len(self._phrases)
        before = [0, *accumulate(self.widths)]
        addresses = [(before[block], self.widths[block], bit >> 3, 1 << (bit & 7)) for block, bit in places]
        code = tables.array("conditions", np.int32).reshape(-1, 5)  # test (-1 for none), low, high, yes, no
        jumps, own = code[:, 3:], np.arange(len(code))[:, None]
        tables.require(((jumps >= FALSE) & (jumps < own)).all() and (code[:, 0] >= -1).all(), "conditions")
        self._size = len(code)
        self.program = (
            np.hstack([np.array([*addresses, (0, 0, 0, 0)])[code[:, 0]], code[:, 1:]]).astype(np.int32).ravel()
        )

    @property
    def sees_runs(self) -> bool:
        """Whether a test may match several tokens at once."""
        return any(phrases.has_runs for _, phrases in self._phrases)

    def entries(self, tables: Tables, entries: Any) -> NDArray[np.int32]:
        """Where conditions start in the program, checked."""
        found = np.array(entries, np.int32)
        tables.require(found.ndim == 1 and ((found >= FALSE) & (found < self._size)).all(), "conditions")
        return found

    def bits(self, batch: Batch) -> bytearray:
        bits = bytearray()
        for block in self.blocks:
            bits += b"".join(block.rows(batch))
        for value, phrases in self._phrases:
            covered = bytearray(batch.size)
            for start, end, _ in phrases.matches(batch, value):
                covered[start:end] = b"\1" * (end - start)
            bits += covered
        return bits

    def first(self, entries: NDArray[np.int32], batch: Batch, bits: bytearray, found: Any = None) -> NDArray[np.int32]:
        """For each token, the first of the conditions that holds, if that is lower than it has `found` already."""
        first: NDArray[np.int32] = np.full(batch.size, len(entries), np.int32) if found is None else found
        jit.expect(10 * batch.size * len(entries))
        first_that_holds(self.program, entries, bits, batch.bounds, first)
        return first

    def each(self, entries: NDArray[np.int32], batch: Batch) -> NDArray[np.uint8]:
        """[token, condition] whether it holds there."""
        found = np.empty(batch.size * len(entries), np.uint8)
        jit.expect(10 * len(found))
        all_that_hold(self.program, entries, self.bits(batch), batch.bounds, found)
        return found.reshape(batch.size, len(entries))
