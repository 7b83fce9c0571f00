"""The outside pass: the chart of runtime/kernels/chart.py, read backwards.

An item's outer value is the derivative of the sentence's log probability by the item's inner value. Each link
hands it down from its target to its children, in just the opposite order to that in which the chart was filled.
"""

import math
from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.chart import (
    SUM,
    Cells,
    Edges,
    Links,
    block_of,
    plus,
    row_end,
    row_origin,
    times,
    value,
    zero_of,
)
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import LANES


class Units(NamedTuple):
    """The ways in which a rule spans just what one child spans. The chart's steps have merged these."""

    child: Array  # [unit]
    target: Array  # [unit] the node that the rule adds to
    weight: Array  # [unit] in the semiring, with the probability that a sibling is empty
    is_inlet: Array  # [source] whether it gathers for a cycle. Its outer value counts even where it has no inner one.


class Outer(NamedTuple):
    cells: Cells  # laid out as the inner ones are
    wanted: Array  # [start · nodes + node] whether the row may hold anything
    here: Array  # [source] the outer value over the span in hand
    active: Array  # the sources to visit at the start in hand
    units: Array  # those whose child has a row there


@helper
def _probability(semiring: int, a: float, b: float) -> float:
    return a * b if semiring == SUM else math.exp(a + b)


@helper
def _above(links: Links, outer: Outer, node: int, start: int, end: int, zero: float) -> float:
    if node < links.sources:
        found: float = outer.here[node]
        return found
    return value(outer.cells, links.nodes, node, start, end, zero)


@helper
def _join(semiring: int, inner: Array, outer: Array, parent: int, row: int, split: int, factor: float) -> float:
    """Hands the parent's outer row to the right child's, and returns the sum of their products over all ends."""
    right, found = row_origin(row, split), zero_of(semiring)
    if semiring == SUM:
        for block in range(block_of(split + 1), row_end(row), LANES):
            above = lanes.load(outer, parent + block)
            found += lanes.total(above * lanes.load(inner, right + block))
            lanes.store(outer, right + block, above * factor + lanes.load(outer, right + block))
    else:
        for end in range(split + 1, row_end(row)):
            if outer[parent + end] > -math.inf and inner[right + end] > -math.inf:
                found = plus(semiring, 1.0, found, outer[parent + end] + inner[right + end])
                outer[right + end] = plus(semiring, 1.0, outer[right + end], outer[parent + end] + factor)
    return found


@Kernel
def count_uses(
    links: Links,
    weights: Array,
    units: Units,
    semiring: int,
    edges: Edges,
    inner: Cells,
    outer: Outer,
    begin: int,
    stop: int,
    link_uses: Array,
    unit_uses: Array,
) -> None:
    """Adds the expected uses of terminals' links, joins and units at the starts from `begin` up to `stop`."""
    zero, nodes, pool, wanted = zero_of(semiring), links.nodes, outer.cells.pool, outer.wanted
    for start in range(begin, stop):
        size, furthest = 0, 0
        for source in range(links.sources - 1, -1, -1):
            outer.here[source] = zero
            if inner.rows[start * nodes + source] or units.is_inlet[source]:
                furthest = max(furthest, row_end(inner.rows[start * nodes + source]))
                outer.active[size] = source
                size += 1
        possible = 0
        for unit in range(len(units.child)):
            if inner.rows[start * nodes + units.child[unit]]:
                outer.units[possible] = unit
                possible += 1

        for split in range(min(inner.length, furthest - 1), start, -1):
            for number in range(size):
                source = outer.active[number]
                left = value(inner, nodes, source, start, split, zero)
                if left == zero and not units.is_inlet[source]:
                    outer.here[source] = zero
                    continue
                total = value(outer.cells, nodes, source, start, split, zero)
                for link in range(links.first[3 * source], links.first[3 * source + 2]):
                    above = _above(links, outer, links.target[link], start, split, zero)
                    total = plus(semiring, 1.0, total, times(semiring, 1.0, above, weights[link]))
                for link in range(links.first[3 * source + 2], links.first[3 * source + 3]):
                    target, right = start * nodes + links.target[link], split * nodes + links.right[link]
                    if wanted[target] and split < inner.length and inner.rows[right]:
                        factor = times(semiring, 1.0, left, weights[link])
                        parent = row_origin(inner.rows[target], start)
                        rest = _join(semiring, inner.pool, pool, parent, inner.rows[right], split, factor)
                        if rest != zero:
                            wanted[right] = 1
                            total = plus(semiring, 1.0, total, times(semiring, 1.0, rest, weights[link]))
                            link_uses[link] += _probability(semiring, rest, factor)
                outer.here[source] = total
                if left != zero and total != zero:
                    pool[row_origin(inner.rows[start * nodes + source], start) + split] = total
                    wanted[start * nodes + source] = 1

            for number in range(possible):
                unit = outer.units[number]
                left = value(inner, nodes, units.child[unit], start, split, zero)
                above = _above(links, outer, units.target[unit], start, split, zero)
                unit_uses[unit] += _probability(semiring, above, times(semiring, 1.0, left, units.weight[unit]))

        for edge in range(edges.first[start], edges.first[start + 1]):
            terminal = edges.terminal[edge]
            for link in range(links.terminal_first[terminal], links.terminal_first[terminal + 1]):
                above = value(outer.cells, nodes, links.target[link], start, edges.end[edge], zero)
                link_uses[link] += _probability(semiring, above, weights[link])
