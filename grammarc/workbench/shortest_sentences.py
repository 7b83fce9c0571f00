"""Every sentence of a grammar once, shortest first.

For each length this walks the tree of prefixes as an Earley parser would. Each prediction carries the lengths
that it may take for the sentence to come out right, so no prefix is a dead end and ambiguity costs nothing twice.
A set of lengths is an int with a bit for each.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from grammarc.core import limits
from grammarc.core.errors import LimitError

NOTHING: Hashable = None  # derives just the empty string, and so fills out a rule of fewer than two symbols


class Rules(NamedTuple):
    """Tokens are numbers, and sentences of one length come in their order. Every symbol should be reachable."""

    root: Hashable
    pairs: list[tuple[Hashable, Hashable, Hashable]]  # a symbol and its two children
    tokens: list[tuple[Hashable, int]]


class _Predicted(NamedTuple):
    wanted: dict[int, int]  # for each symbol that may start here, the lengths that it may take
    parents: dict[int, list[tuple[int, int]]]  # for a first child: its parent and its sibling
    tokens: dict[int, list[int]]  # for each that may come next, in order, the symbols that it can be


class _Column(NamedTuple):
    predicted: _Predicted
    closes: dict[int, list[tuple[int, int]]]  # for a second child: its parent, and where that began


def shortest_first(rules: Rules, longest: int | None = None) -> Iterator[tuple[int, ...]]:
    numbers: dict[Hashable, int] = defaultdict(lambda: len(numbers), {NOTHING: 0})
    root = numbers[rules.root]
    pairs = [(numbers[parent], numbers[left], numbers[right]) for parent, left, right in rules.pairs]
    tokens = [(numbers[symbol], token) for symbol, token in rules.tokens]
    done, bound = 0, 8
    while True:
        lengths = _lengths(len(numbers), pairs, tokens, bound)
        if not done and lengths[root] & 1:
            yield ()
        walk = _Walk(pairs, tokens, lengths)
        for length in range(done + 1, bound + 1):
            if lengths[root] >> length & 1 and (longest is None or length <= longest):
                if length > limits.SENTENCE_TOKENS:
                    break
                yield from walk.sentences(root, length)
        # A longer sentence would have a part of between half the bound and all of it.
        if (longest is not None and longest <= bound) or not any(own >> bound // 2 + 1 for own in lengths):
            return
        if bound >= limits.SENTENCE_TOKENS:
            raise LimitError(f"no sentence of more than {limits.SENTENCE_TOKENS:,} tokens is generated")
        done, bound = bound, 2 * bound


def _members(lengths: int) -> Iterator[int]:
    while lengths:
        yield (last := lengths.bit_length() - 1)
        lengths ^= 1 << last


@lru_cache(1 << 14)
def _sums(a: int, b: int) -> int:
    few, many = sorted((a, b), key=int.bit_count)
    found = 0
    for length in _members(few):
        found |= many << length
    return found


@lru_cache(1 << 14)
def _differences(wholes: int, parts: int) -> int:
    found = 0
    for length in _members(parts & (1 << wholes.bit_length()) - 1):
        found |= wholes >> length
    return found


def _lengths(symbols: int, pairs: list[tuple[int, int, int]], tokens: list[tuple[int, int]], bound: int) -> list[int]:
    """Those that each symbol derives, up to the bound."""
    lengths, within = [1] + [0] * (symbols - 1), (2 << bound) - 1
    users: list[list[tuple[int, int, int]]] = [[] for _ in lengths]
    for pair in pairs:
        users[pair[1]].append(pair)
        users[pair[2]].append(pair)
    for symbol, _ in tokens:
        lengths[symbol] = 2
    queue = deque(symbol for symbol, own in enumerate(lengths) if own)
    queued = set(queue)
    while queue:
        queued.remove(symbol := queue.popleft())
        for parent, left, right in users[symbol]:
            if new := _sums(lengths[left], lengths[right]) & within & ~lengths[parent]:
                lengths[parent] |= new
                if parent not in queued:
                    queued.add(parent)
                    queue.append(parent)
    return lengths


class _Walk:
    def __init__(self, pairs: list[tuple[int, int, int]], tokens: list[tuple[int, int]], lengths: list[int]) -> None:
        # Here no symbol is empty. A rule is also taken without each child that could be.
        self._lengths = [1] + [own & ~1 for own in lengths[1:]]
        self._children: dict[int, dict[tuple[int, int], None]] = defaultdict(dict)
        for parent, left, right in pairs:
            for first, second, is_possible in [
                (left, right, self._lengths[right]),
                (left, 0, lengths[right] & 1),
                (right, 0, lengths[left] & 1),
            ]:
                if first and is_possible and self._lengths[first]:
                    self._children[parent][first, second] = None
        self._tokens: dict[int, list[int]] = defaultdict(list)
        for symbol, token in tokens:
            self._tokens[symbol].append(token)
        self._predicted = lru_cache(256)(self._predict)

    def sentences(self, root: int, length: int) -> Iterator[tuple[int, ...]]:
        columns = [_Column(self._predicted(((root, 1 << length),)), {})]
        choices, prefix = [iter(columns[0].predicted.tokens)], list[int]()
        while choices:
            if len(columns) == length:
                yield from ((*prefix, token) for token in choices[-1])
            if (token := next(choices[-1], None)) is None:
                del columns[-1], choices[-1], prefix[-1:]
            else:
                prefix.append(token)
                columns.append(self._after(columns, token))
                choices.append(iter(columns[-1].predicted.tokens))

    def _after(self, columns: list[_Column], token: int) -> _Column:
        here = len(columns)
        wanted: dict[int, int] = defaultdict(int)
        closes: dict[int, list[tuple[int, int]]] = defaultdict(list)
        agenda = [(symbol, here - 1) for symbol in columns[-1].predicted.tokens[token]]
        seen = set()
        while agenda:
            symbol, start = item = agenda.pop()
            predicted = columns[start].predicted
            if item in seen or not predicted.wanted[symbol] >> here - start & 1:
                continue
            seen.add(item)
            agenda += columns[start].closes.get(symbol, ())
            for parent, sibling in predicted.parents.get(symbol, ()):
                if not sibling:
                    agenda.append((parent, start))
                elif fitting := predicted.wanted[parent] >> here - start & self._lengths[sibling]:
                    wanted[sibling] |= fitting
                    closes[sibling].append((parent, start))
        return _Column(self._predicted(tuple(sorted(wanted.items()))), closes)

    def _predict(self, seeds: Iterable[tuple[int, int]]) -> _Predicted:
        wanted, lengths = dict(seeds), self._lengths
        links: dict[tuple[int, int, int], None] = {}
        agenda = dict.fromkeys(wanted)
        while agenda:
            parent, _ = agenda.popitem()
            for first, second in self._children.get(parent, ()):
                if fitting := _differences(wanted[parent], lengths[second]) & lengths[first]:
                    links[first, parent, second] = None
                    if fitting & ~(known := wanted.get(first, 0)):
                        wanted[first], agenda[first] = known | fitting, None
        parents, tokens = defaultdict(list), defaultdict(list)
        for first, parent, second in links:
            parents[first].append((parent, second))
        for symbol, own in wanted.items():
            for token in self._tokens.get(symbol, ()) if own & 2 else ():
                tokens[token].append(symbol)
        return _Predicted(wanted, parents, dict(sorted(tokens.items())))
