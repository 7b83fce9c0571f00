"""Reading a BEST chart from the top: an item's derivations, the best tree, and how far a failed parse got."""

import math
from typing import NamedTuple

from grammarc.runtime.kernels.chart import EMPTY, Cells, Edges, row_end, value
from grammarc.runtime.kernels.jit import Array, Kernel, helper


class Arcs(NamedTuple):
    """The grammar by parent: `node -> left right`, where either child may be EMPTY.

    The arcs of terminals come first, grouped by terminal. Both their children are EMPTY.
    """

    nodes: int
    terminal_first: Array  # [terminal + 1] where the terminal's arcs begin
    first: Array  # [node + 1] where the node's other arcs begin
    node: Array  # [arc]
    left: Array  # [arc]
    right: Array  # [arc]
    score: Array  # [arc]
    empty_score: Array  # [node] of its best empty derivation


class Choices(NamedTuple):
    """Ways to derive one item. When they outnumber the room, the last place keeps the best of the rest."""

    arc: Array
    split: Array
    score: Array


@helper
def _score(arcs: Arcs, cells: Cells, node: int, start: int, end: int) -> float:
    if start == end:
        empty: float = arcs.empty_score[node]
        return empty
    return value(cells, arcs.nodes, node, start, end, -math.inf)


@helper
def _offer(out: Choices, count: int, arc: int, split: int, score: float) -> int:
    at = min(count, len(out.arc) - 1)
    if at == count or score > out.score[at]:
        out.arc[at], out.split[at], out.score[at] = arc, split, score
    return count + 1


@helper
def _choices(arcs: Arcs, edges: Edges, cells: Cells, node: int, start: int, end: int, out: Choices) -> int:
    """The order of this search is the order in which ties are broken."""
    count = 0
    for edge in range(edges.first[start], edges.first[min(start + 1, end)]):
        if edges.end[edge] == end:
            terminal = edges.terminal[edge]
            for arc in range(arcs.terminal_first[terminal], arcs.terminal_first[terminal + 1]):
                if arcs.node[arc] == node:
                    count = _offer(out, count, arc, end, arcs.score[arc])
    for arc in range(arcs.first[node], arcs.first[node + 1]):
        left, right = arcs.left[arc], arcs.right[arc]
        longest = min(end, max(start, row_end(cells.rows[start * arcs.nodes + left]) - 1))
        for split in range(longest, (end if right == EMPTY else start) - 1, -1):
            score = _score(arcs, cells, left, start, split)
            if score > -math.inf:
                score += arcs.score[arc] + _score(arcs, cells, right, split, end)
                if score > -math.inf:
                    count = _offer(out, count, arc, split, score)
    return count


@Kernel
def list_choices(arcs: Arcs, edges: Edges, cells: Cells, node: int, start: int, end: int, out: Choices) -> int:
    return _choices(arcs, edges, cells, node, start, end, out)


@Kernel
def best_derivation(arcs: Arcs, edges: Edges, cells: Cells, root: int, best: Choices, out: Array) -> tuple[int, bool]:
    """Writes (arc, start, end) for each step, parents first. Returns how many numbers, and if there is another tree.

    Items still to do wait at the far end of `out`. The count is 0 if there is no parse, and -1 if `out` is full.
    """
    written, waiting, is_ambiguous = 0, len(out) - 3, False
    out[waiting], out[waiting + 1], out[waiting + 2] = root, 0, cells.length
    while waiting < len(out):
        node, start, end = out[waiting], out[waiting + 1], out[waiting + 2]
        if written + 6 > waiting:
            return -1, False
        ways = _choices(arcs, edges, cells, node, start, end, best)
        if ways == 0:
            return 0, False
        is_ambiguous |= ways > 1
        arc, split = best.arc[0], best.split[0]
        out[written], out[written + 1], out[written + 2] = arc, start, end
        written += 3
        waiting += 3
        if arcs.right[arc] != EMPTY:
            waiting -= 3
            out[waiting], out[waiting + 1], out[waiting + 2] = arcs.right[arc], split, end
        if arcs.left[arc] != EMPTY:
            waiting -= 3
            out[waiting], out[waiting + 1], out[waiting + 2] = arcs.left[arc], start, split
    return written, is_ambiguous


@Kernel
def viable_prefix(arcs: Arcs, cells: Cells, root: int, wanted: Array, stack: Array) -> int:
    """The length of the longest prefix that some sentence begins with.

    Marks `wanted[position · nodes + node]` for each node that could start at a position, as Earley's
    predictor would.
    """
    nodes, furthest = arcs.nodes, 0
    wanted[root] = 1
    for start in range(cells.length + 1):
        size = 0
        for node in range(nodes):
            if wanted[start * nodes + node]:
                stack[size] = node
                size += 1
        while size:
            size -= 1
            node = stack[size]
            for end in range(
                max(start, furthest) + 1, min(cells.length + 1, row_end(cells.rows[start * nodes + node]))
            ):
                if _score(arcs, cells, node, start, end) > -math.inf:
                    furthest = end
            for arc in range(arcs.first[node], arcs.first[node + 1]):
                left, right = arcs.left[arc], arcs.right[arc]
                for child in (left, right if arcs.empty_score[left] > -math.inf else left):
                    if not wanted[start * nodes + child]:
                        wanted[start * nodes + child] = 1
                        stack[size] = child
                        size += 1
                for end in range(start + 1, min(cells.length + 1, row_end(cells.rows[start * nodes + left]))):
                    if _score(arcs, cells, left, start, end) > -math.inf:
                        wanted[end * nodes + right] = 1
    return furthest
