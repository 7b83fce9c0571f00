"""The chart: for every node and span, the sum over its derivations in one of four semirings.

A *row* holds one node's values from one start position, for every end. Rows are filled from the last
start to the first. Once the value of X over (i, k) is final, each rule `A -> X Y` does

    row(A, i)[j] ⊕= weight ⊗ X(i, k) ⊗ row(Y, k)[j]      for all j at once, as vector operations.

Y's row is already complete, so a rule whose Y has none at k is never tried there. The compiler has turned
empty symbols and unit cycles into acyclic *steps*, `A(i, k) ⊕= weight ⊗ X(i, k)`, and has numbered the nodes
so that every step goes upwards. Only rows that hold something are stored, and only as far as they do.
"""

import math
from typing import NamedTuple

from grammarc.runtime.kernels import lanes
from grammarc.runtime.kernels.jit import Array, Kernel, helper
from grammarc.runtime.kernels.lanes import LANES

BEST = 0  # max and +, on scores
SUM = 1  # + and ×. In a count, NaN means infinitely many.
LOG_SUM = 2  # SUM on logarithms, for what floats cannot hold
MOD_SUM = 3  # SUM modulo a number below 2**26, for exact large counts

EMPTY = 0  # the node that derives only the empty string, and has no rows
_END_BITS = 12


class Links(NamedTuple):
    """The grammar by left child. A *source* is a node that is some rule's left or only child."""

    nodes: int
    sources: int  # nodes below this number are the sources
    terminal_first: Array  # [terminal + 1] where the terminal's links begin
    first: Array  # [3 · source + 1] where the source's steps to sources, other steps, and joins begin
    target: Array  # [link] the node that it adds to
    right: Array  # [link] a join's right child


class Edges(NamedTuple):
    """Where terminals match the sentence."""

    first: Array  # [position + 1] where the edges that start there begin
    end: Array  # [edge]
    terminal: Array  # [edge]


class Cells(NamedTuple):
    length: int
    rows: Array  # [start · nodes + node] where the row lies in `pool`, and where it ends; 0 for none
    pool: Array  # rows, each from the block that holds the end `start + 1`


class Work(NamedTuple):
    """Room for the rows of one start position, and what is remembered between positions."""

    scratch: Array  # [slot · width + end]
    slot: Array  # [node] its slot in scratch; 0 for none
    owner: Array  # [slot] its node
    limit: Array  # [slot] the end of its last block that holds something
    live: Array  # [source / 32] a bit for each source that has a slot
    ready: Array  # lists of the joins whose right child has a row at some position, each after its length
    ready_at: Array  # [position · sources + source] where its list is in `ready`; 0 if not yet made
    used: Array  # slots, pool and ready: how much of each is taken


@helper
def zero_of(semiring: int) -> float:
    return -math.inf if semiring in (BEST, LOG_SUM) else 0.0


@helper
def value(cells: Cells, nodes: int, node: int, start: int, end: int, zero: float) -> float:
    row = cells.rows[start * nodes + node]
    found: float = cells.pool[row_origin(row, start) + end] if end < row_end(row) else zero
    return found


@helper
def row_end(row: int) -> int:
    return row & ((1 << _END_BITS) - 1)


@helper
def row_origin(row: int, start: int) -> int:
    """Where in the pool the row would hold the end 0."""
    return (row >> _END_BITS) - block_of(start + 1)


@helper
def block_of(end: int) -> int:
    return end & -LANES


@helper
def _reduced(number: float, modulus: float) -> float:
    """Congruent to the number and no larger than the modulus. Far faster than `%`."""
    return number - int(number * (1 / modulus)) * modulus


@helper
def times(semiring: int, modulus: float, a: float, b: float) -> float:
    if semiring in (BEST, LOG_SUM):
        return a + b
    return a * b if semiring == SUM else _reduced(a * b, modulus)


@helper
def plus(semiring: int, modulus: float, a: float, b: float) -> float:
    if semiring == BEST:
        return a if a > b else b
    if semiring == LOG_SUM:
        return b if a == -math.inf else max(a, b) + math.log1p(math.exp(-abs(a - b)))
    return a + b if semiring == SUM else _reduced(a + b, modulus)


@helper
def _add_row(
    semiring: int,
    modulus: float,
    target: Array,
    at: int,
    source: Array,
    origin: int,
    ends: range,
    factor: float,
) -> None:
    if semiring == BEST:
        for block in ends:
            term = lanes.load(source, origin + block) + factor
            lanes.store(target, at + block, lanes.maximum(term, lanes.load(target, at + block)))
    elif semiring == SUM:
        for block in ends:
            term = lanes.times_unless_zero(lanes.load(source, origin + block), factor)
            lanes.store(target, at + block, term + lanes.load(target, at + block))
    else:
        for block in ends:
            for end in range(block, block + LANES):
                if source[origin + end] != zero_of(semiring):
                    term = times(semiring, modulus, factor, source[origin + end])
                    target[at + end] = plus(semiring, modulus, target[at + end], term)


@helper
def _open(work: Work, sources: int, node: int, low: int, limit: int, width: int, zero: float) -> int:
    """Where the node's row lies in scratch, cleared as far as `limit`."""
    slot = work.slot[node]
    if slot == 0:
        slot = work.used[0] = work.used[0] + 1
        work.slot[node], work.owner[slot], work.limit[slot] = slot, node, low
        if node < sources:
            work.live[node >> 5] |= 1 << (node & 31)
    at: int = slot * width
    if work.limit[slot] < limit:
        for block in range(work.limit[slot], limit, LANES):
            lanes.store(work.scratch, at + block, zero)
        work.limit[slot] = limit
    return at


@helper
def _ready_joins(links: Links, cells: Cells, work: Work, source: int, position: int) -> int:
    at: int = work.ready_at[position * links.sources + source]
    if at == 0:
        at = last = work.used[2] + 1
        for link in range(links.first[3 * source + 2], links.first[3 * source + 3]):
            work.ready[last + 1] = link
            last += cells.rows[position * links.nodes + links.right[link]] != 0
        work.ready[at], work.used[2] = last - at, last
        work.ready_at[position * links.sources + source] = at
    return at


@Kernel
def fill_rows(
    links: Links,
    weights: Array,
    semiring: int,
    modulus: float,
    edges: Edges,
    cells: Cells,
    work: Work,
    begin: int,
    stop: int,
) -> int:
    """Fills the rows of the starts below `begin`, down to `stop`. Returns the last start that it finished.

    It stops early if the pool is full; the caller then brings a larger one.
    """
    zero, scratch, sources = zero_of(semiring), work.scratch, links.sources
    width = block_of(cells.length) + LANES
    for start in range(begin - 1, stop - 1, -1):
        low, furthest = block_of(start + 1), 0
        for edge in range(edges.first[start], edges.first[start + 1]):
            end, terminal = edges.end[edge], edges.terminal[edge]
            furthest = max(furthest, end + 1)
            for link in range(links.terminal_first[terminal], links.terminal_first[terminal + 1]):
                at = _open(work, sources, links.target[link], low, block_of(end) + LANES, width, zero) + end
                scratch[at] = plus(semiring, modulus, scratch[at], weights[link])

        for split in range(start + 1, cells.length + 1):
            if split >= furthest:
                break
            for word in range(len(work.live)):
                seen = 0
                # A step may set a higher bit of this same word.
                while work.live[word] != seen:
                    bit = lanes.lowest_bit(work.live[word] ^ seen)
                    seen |= 1 << bit
                    source = word * 32 + bit
                    slot = work.slot[source]
                    if split >= work.limit[slot] or scratch[slot * width + split] == zero:
                        continue
                    left = scratch[slot * width + split]
                    for link in range(links.first[3 * source], links.first[3 * source + 1]):
                        at = _open(work, sources, links.target[link], low, block_of(split) + LANES, width, zero) + split
                        scratch[at] = plus(
                            semiring, modulus, scratch[at], times(semiring, modulus, left, weights[link])
                        )
                    ready = _ready_joins(links, cells, work, source, split)
                    for number in range(ready + 1, ready + 1 + work.ready[ready]):
                        link = work.ready[number]
                        row = cells.rows[split * links.nodes + links.right[link]]
                        limit = row_end(row)
                        furthest = max(furthest, limit)
                        at = _open(work, sources, links.target[link], low, limit, width, zero)
                        factor = times(semiring, modulus, left, weights[link])
                        ends = range(block_of(split + 1), limit, LANES)
                        _add_row(semiring, modulus, scratch, at, cells.pool, row_origin(row, split), ends, factor)

        # Nothing at this start waits for a node that is no source, so steps to those take a whole row at once.
        for slot in range(1, work.used[0] + 1):
            source, limit = work.owner[slot], work.limit[slot]
            if source < sources:
                for link in range(links.first[3 * source + 1], links.first[3 * source + 2]):
                    at = _open(work, sources, links.target[link], low, limit, width, zero)
                    ends = range(low, limit, LANES)
                    _add_row(semiring, modulus, scratch, at, scratch, slot * width, ends, weights[link])

        if not _store(links, cells, work, start, width):
            return start + 1
    return stop


@helper
def _store(links: Links, cells: Cells, work: Work, start: int, width: int) -> bool:
    """Moves the rows from scratch to the pool, if they surely fit, and frees their slots either way."""
    low, taken = block_of(start + 1), work.used[1]
    fits: bool = taken + work.used[0] * (width - low) <= len(cells.pool)
    for slot in range(1, work.used[0] + 1):
        work.slot[work.owner[slot]] = 0
        if fits:
            cells.rows[start * links.nodes + work.owner[slot]] = taken << _END_BITS | work.limit[slot]
            for block in range(low, work.limit[slot], LANES):
                lanes.store(cells.pool, taken, lanes.load(work.scratch, slot * width + block))
                taken += LANES
    for word in range(len(work.live)):
        work.live[word] = 0
    work.used[0], work.used[1] = 0, taken
    return fits
