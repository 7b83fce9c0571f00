"""Sparse Gaussian elimination, which turns going round cycles any number of times into a finite sum.

It solves x = b + M·x, where `M[target][source]` is the weight with which a source feeds a target. The
result is a straight-line program, so the chart can run it for every span.
"""

import heapq
import operator
from collections.abc import Callable, Hashable, Mapping
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from grammarc.cfg.grammar import ONE, ZERO
from grammarc.core import limits
from grammarc.core.errors import LimitError

N = TypeVar("N", bound=Hashable)
W = TypeVar("W")


class Algebra(NamedTuple, Generic[W]):
    zero: W
    plus: Callable[[W, W], W]
    times: Callable[[W, W], W]
    star: Callable[[W], W]  # 1 + w + w² + …


def _geometric(weight: Decimal) -> Decimal:
    if weight >= ONE:
        raise LimitError("a cycle of rules has a probability too close to 1 to compute with")
    return ONE / (ONE - weight)


PROBABILITY = Algebra[Decimal](ZERO, operator.add, operator.mul, _geometric)


class Pivot(NamedTuple, Generic[N, W]):
    """One unknown. In order, `b[later] += w·b[node]`; then in reverse, `x[node] = star·b[node] + Σ w·x[later]`."""

    node: N
    star: W
    feeds: dict[N, W]
    fed_by: dict[N, W]


def eliminate(matrix: Mapping[N, Mapping[N, W]], algebra: Algebra[W]) -> list[Pivot[N, W]]:
    """Eliminates the unknown with the fewest connections first, which keeps a sparse system sparse."""
    plus, times = algebra.plus, algebra.times
    rows = {target: dict(sources) for target, sources in matrix.items()}
    columns: dict[N, dict[N, None]] = {node: {} for node in rows}
    for target, sources in rows.items():
        for source in sources:
            columns[source][target] = None
    queue = [(len(rows[node]) * len(columns[node]), order, node) for order, node in enumerate(rows)]
    heapq.heapify(queue)
    pivots, steps = [], 0
    while queue:
        guess, order, node = heapq.heappop(queue)
        if (cost := len(rows[node]) * len(columns[node])) > guess:
            heapq.heappush(queue, (cost, order, node))
            continue
        if (steps := steps + cost) > limits.ELIMINATION_STEPS:
            raise LimitError(f"{len(matrix):,} symbols are too tightly tied in cycles with each other")
        row, column = rows.pop(node), columns.pop(node)
        star = algebra.star(row.pop(node, algebra.zero))
        column.pop(node, None)
        for source in row:
            del columns[source][node]
        feeds = {target: times(rows[target].pop(node), star) for target in column}
        for target, weight in feeds.items():
            sources = rows[target]
            for source, onward in row.items():
                through = times(weight, onward)
                sources[source] = plus(sources[source], through) if source in sources else through
                columns[source][target] = None
        pivots.append(Pivot(node, star, feeds, {source: times(star, weight) for source, weight in row.items()}))
    return pivots


def solve(pivots: list[Pivot[N, Decimal]], constants: Mapping[N, Decimal]) -> dict[N, Decimal]:
    values = {pivot.node: constants.get(pivot.node, ZERO) for pivot in pivots}
    for node, _, feeds, _ in pivots:
        for target, weight in feeds.items():
            values[target] += weight * values[node]
    for node, star, _, fed_by in reversed(pivots):
        values[node] = sum((weight * values[source] for source, weight in fed_by.items()), star * values[node])
    return values
