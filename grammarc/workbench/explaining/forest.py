"""The parser's own chart of one sentence, read in the author's symbols."""

import heapq
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from grammarc.cfg.grammar import Symbol
from grammarc.compiler.links import SCORE_UNITS
from grammarc.core.errors import LimitError
from grammarc.core.sentence import SentenceLike
from grammarc.core.text import plural
from grammarc.runtime import chart
from grammarc.runtime.derivations import Item, options_of
from grammarc.runtime.kernels.chart import row_end, value
from grammarc.workbench.explaining.report import Data, finite
from grammarc.workbench.origins import Origins


class _Partial(NamedTuple):
    waiting: tuple[tuple[Item, bool], ...]  # each with whether it lies within a helper; the next is the last
    rhs: tuple[Symbol, ...]
    children: tuple[tuple[str, int, int], ...]


class Forest:
    def __init__(self, origins: Origins, sentence: SentenceLike) -> None:
        self.origins, self.tables = origins, origins.section.grammar
        self.batch = origins.batch(sentence)
        self.words = self.batch["word"]
        self.edges = origins.section.edges(self.batch)
        self._cells = cells = chart.best_chart(self.tables, self.edges)
        self._options = cache(lambda item: options_of(self.tables, self.edges, cells, item))
        self._is_written = np.array([bool(name) and name not in origins.helpers for name in origins.symbols])

    def outcome(self) -> Data:
        """The number of trees, as a string if JSON cannot hold it, and why there is none."""
        trees = chart.count(self.tables, self.edges)
        error = None if trees else str(self.origins.section.no_parse(self.edges, self._cells, self.batch))
        return {
            "count": trees if trees < 2**53 else "inf" if trees == math.inf else str(Decimal(trees)),
            "error": error,
        }

    def items(self, start: int) -> Iterator[Item]:
        """The written symbols over words that begin at `start`."""
        nodes = len(self._is_written)
        rows = self._cells.rows[start * nodes :][:nodes]
        for node in np.flatnonzero((rows != 0) & self._is_written).tolist():
            ends = range(start + 1, min(row_end(rows.item(node)), len(self.words) + 1))
            yield from ((node, start, end) for end in ends if self._score((node, start, end)) > -math.inf)

    def ways(self, item: Item) -> Iterator[Data]:
        """Each alternative and cut that gives the item, best first, with the best tree's log probability."""
        symbols, serial = self.origins.symbols, count(0, -1)  # of equals, the latest goes on
        firsts = list(self._chosen(_Partial((), (), ()), item, False))
        queue = sorted((loss, next(serial), each) for loss, each in reversed(firsts))
        steps, most = 0, 5000 + 4 * len(symbols) * len(self.words)
        while queue:
            loss, _, partial = heapq.heappop(queue)
            if (steps := steps + 1) > most:  # damaged tables may lead in a circle
                raise LimitError(f"one use of a rule for `{symbols[item[0]]}` has too many parts to show")
            if not partial.waiting:
                steps = 0
                origin = self.origins.origin(symbols[item[0]], partial.rhs)
                yield {
                    "rule": origin and origin._asdict(),
                    "children": spans(partial.children),
                    "logprob": finite((self._score(item) - loss) / SCORE_UNITS) if self.tables.weighted else None,
                }
                continue
            (below, is_inner), rest = partial.waiting[-1], partial.waiting[:-1]
            symbol = symbols[below[0]]
            partial = partial._replace(waiting=rest, rhs=partial.rhs + (symbol,) * (bool(symbol) and not is_inner))
            if self._is_written[below[0]]:
                onward = [(0.0, partial._replace(children=(*partial.children, (symbol, *below[1:]))))]
            else:
                onward = list(self._chosen(partial, below, is_inner or bool(symbol)))
            for more, each in reversed(onward):
                heapq.heappush(queue, (loss + more, next(serial), each))

    def _chosen(self, partial: _Partial, item: Item, is_inner: bool) -> Iterator[tuple[float, _Partial]]:
        for loss, arc, below in self._options(item):
            waiting, rhs, children = partial
            if terminal := self.origins.terminal(arc):
                rhs, children = rhs + (terminal,) * (not is_inner), (*children, (str(terminal), *item[1:]))
            yield loss, _Partial(waiting + tuple((child, is_inner) for child in below), rhs, children)

    def _score(self, item: Item) -> float:
        return float(value(self._cells, len(self._is_written), *item, -math.inf))


def spans(children: Sequence[tuple[str, int, int]]) -> list[Data]:
    return [{"symbol": symbol, "start": start, "end": end} for symbol, start, end in children]


def trees_counted(count: int | str) -> str:
    return (
        plural(count, "tree") if isinstance(count, int) else f"{'infinitely many' if count == 'inf' else count} trees"
    )
