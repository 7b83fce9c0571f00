"""One sentence's chart: its memory, its limits, and the totals that it gives."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import limits
from grammarc.core.errors import LimitError
from grammarc.runtime.grammar_tables import GrammarTables, as_float
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.chart import (
    BEST,
    LOG_SUM,
    MOD_SUM,
    SUM,
    Cells,
    Edges,
    Work,
    fill_rows,
    value,
    zero_of,
)
from grammarc.runtime.kernels.lanes import LANES

_FIRST_POOL = 4_000_000  # floats: nearly the most that glibc reuses, rather than ask the system for fresh pages
_TELLING = 8 << 20  # floats in use, from which the whole chart's size is estimated


def best_chart(grammar: GrammarTables, edges: Edges) -> Cells:
    return _fill(grammar, edges, BEST, grammar.link_score)


def accepts(grammar: GrammarTables, edges: Edges) -> bool:
    if len(edges.first) == 1:
        return bool(grammar.arcs.empty_score[grammar.root] > -math.inf)
    return _total(grammar, edges, BEST, grammar.link_score) > -math.inf


def logprob(grammar: GrammarTables, edges: Edges) -> float:
    if not grammar.weighted:
        return _log_count(grammar, edges, rough_count(grammar, edges))
    if len(edges.first) == 1:
        return grammar.empty_logprob
    return inside(grammar, edges).logprob


class Inside(NamedTuple):
    logprob: float
    semiring: int  # SUM, or LOG_SUM where floats would not do
    weights: NDArray[np.float64]  # of the links, in that semiring
    cells: Cells


def inside(grammar: GrammarTables, edges: Edges) -> Inside:
    """The probabilities of a sentence that is not empty."""
    cells = _fill(grammar, edges, SUM, grammar.link_probability)
    # Whatever underflowed on the way is far too small to show in a total this large.
    if 1e-200 < (total := _root(grammar, cells, SUM)) < math.inf:
        return Inside(math.log(total), SUM, grammar.link_probability, cells)
    if not (total or accepts(grammar, edges)):
        return Inside(-math.inf, SUM, grammar.link_probability, cells)
    del cells  # two charts at once might not fit
    cells = _fill(grammar, edges, LOG_SUM, grammar.link_logprob)
    return Inside(_root(grammar, cells, LOG_SUM), LOG_SUM, grammar.link_logprob, cells)


def rough_count(grammar: GrammarTables, edges: Edges) -> float:
    """Exact below 2**53. It is NaN for infinitely many trees, and inf for more than a float holds."""
    if len(edges.first) == 1:
        return as_float(grammar.ways[grammar.empty_ways]) if accepts(grammar, edges) else 0.0
    return _total(grammar, edges, SUM, grammar.link_count)


def _log_count(grammar: GrammarTables, edges: Edges, rough: float) -> float:
    if rough != math.inf:
        return math.inf if math.isnan(rough) else math.log(rough) if rough > 0 else -math.inf
    if len(edges.first) == 1:
        return math.log(grammar.ways[grammar.empty_ways] or 1)
    return _total(grammar, edges, LOG_SUM, grammar.per_link(math.log))


def count(grammar: GrammarTables, edges: Edges) -> int | float:
    rough = rough_count(grammar, edges)
    if math.isnan(rough):
        return math.inf
    if rough < 2**53:
        return int(rough)
    if len(edges.first) == 1:
        return grammar.ways[grammar.empty_ways] or 1
    # Past what floats hold exactly, the count is put together from its remainders.
    size = _log_count(grammar, edges, rough)
    exact, product = 0, 1
    for modulus in _coprimes():
        if math.log(product) > size + 1:
            break
        # The count is finite, so no tree uses a link with infinitely many ways.
        weights = np.nan_to_num(grammar.per_link(modulus.__rmod__))
        remainder = int(_total(grammar, edges, MOD_SUM, weights, modulus))
        exact += product * ((remainder - exact) * pow(product, -1, modulus) % modulus)
        product *= modulus
    return exact


def _coprimes() -> Iterator[int]:
    product = 1
    for candidate in range(2**26 - 1, 2, -2):
        if math.gcd(candidate, product) == 1:
            product *= candidate
            yield candidate


def _total(grammar: GrammarTables, edges: Edges, semiring: int, weights: NDArray[Any], modulus: int = 1) -> float:
    return _root(grammar, _fill(grammar, edges, semiring, weights, modulus), semiring)


def _root(grammar: GrammarTables, cells: Cells, semiring: int) -> float:
    return float(value(cells, grammar.links.nodes, grammar.root, 0, cells.length, zero_of(semiring)))


def check_length(length: int, what: str = "a sentence") -> None:
    if length > limits.SENTENCE_TOKENS:
        raise LimitError(
            f"{what} may have {limits.SENTENCE_TOKENS:,} tokens at most, and this one has {length:,}; "
            "is it several sentences?"
        )


def _fill(grammar: GrammarTables, edges: Edges, semiring: int, weights: NDArray[Any], modulus: int = 1) -> Cells:
    links, length = grammar.links, len(edges.first) - 1
    positions, width = length + 1, (length // LANES + 1) * LANES
    most_ready = positions * (len(links.target) - grammar.lexical_arcs + links.sources) + 2
    fixed = 8 * (links.nodes * (positions + width) + positions * links.sources) + 4 * most_ready
    _check_memory(length, fixed)
    work = Work(
        scratch=_aligned((links.nodes + 1) * width),
        slot=np.zeros(links.nodes, np.uint32),
        owner=np.empty(links.nodes + 1, np.uint32),
        limit=np.empty(links.nodes + 1, np.uint32),
        live=np.zeros(links.sources // 32 + 1, np.int64),
        ready=np.empty(most_ready, np.uint32),
        ready_at=np.zeros(positions * links.sources, np.uint32),
        used=np.zeros(3, np.int64),
    )
    fullest = links.nodes * width * positions
    cells = Cells(length, np.zeros(positions * links.nodes, np.int64), _aligned(min(fullest, _FIRST_POOL)))
    start = length
    while start:
        # A few starts at a time, so that Ctrl-C is heard and an interpreted run can change to a compiled one.
        stop = max(0, start - (1 if jit.interpreting() else 1 + 500_000 // length**2))
        start = fill_rows(links, weights, semiring, float(modulus), edges, cells, work, start, stop)
        if start > stop:
            cells = _grown(cells, int(work.used[1]), length - start, fixed)
    return cells


def _grown(cells: Cells, used: int, done: int, fixed: int) -> Cells:
    """The same cells with a larger pool, unless the part that is done shows that they will not fit."""
    expected = used * cells.length**2 // max(1, done) ** 2 if used > _TELLING else 0
    size = max(2 * len(cells.pool), expected * 9 // 8)
    _check_memory(cells.length, fixed + 8 * max(expected, len(cells.pool)))
    pool = _aligned(min(size, limits.CHART_BYTES // 8))
    pool[:used] = cells.pool[:used]
    return cells._replace(pool=pool)


def _check_memory(length: int, needed: int) -> None:
    if needed > limits.CHART_BYTES:
        raise LimitError(
            f"parsing these {length:,} tokens with this grammar would take about {needed / 2**30:.1f} GiB, "
            f"and the limit is {limits.CHART_BYTES / 2**30:g} GiB; is it several sentences?"
        )


def _aligned(size: int) -> NDArray[np.float64]:
    """Uninitialised floats whose blocks do not straddle cache lines."""
    if size < 4_096:  # finding the address would cost more than it saves
        return np.empty(size)
    raw = np.empty(size + LANES)
    skip = -raw.__array_interface__["data"][0] // 8 % LANES
    return raw[skip : skip + size]
