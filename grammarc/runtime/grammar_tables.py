"""A grammar's tables, checked and arranged as the chart kernels take them."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from grammarc.core.threads import cached_property
from grammarc.runtime.kernels.chart import EMPTY, Links
from grammarc.runtime.kernels.forest import Arcs
from grammarc.runtime.stage import Field, Shared
from grammarc.runtime.tables import Tables
from grammarc.runtime.terminals import TerminalIndex


def as_float(ways: int | None) -> float:
    return math.nan if ways is None else float(ways) if ways.bit_length() < 1000 else math.inf


class GrammarTables:
    def __init__(self, tables: Tables, shared: Shared) -> None:
        self.weighted = bool(tables.facts["weighted"])
        self.terminals = TerminalIndex(tables, shared)
        self.labels = tables.strings("labels")  # [node] "" for one that no tree shows
        nodes = len(self.labels)
        self.root = tables.number("root", nodes)
        self.captures = {int(node): Field(facts, shared) for node, facts in tables.facts["captures"]}
        # The distinct numbers of ways in which a link's empty sibling can vanish. None is infinitely many.
        self.ways = [int(ways, 16) if ways else None for ways in tables.strings("ways")]
        tables.require(all(ways is None or ways > 0 for ways in self.ways), "ways")
        self.empty_ways = tables.number("empty_ways", len(self.ways))
        self.empty_logprob = float(tables.facts["empty_logprob"])

        arc_node, target = tables.indexes("arc_node", nodes), tables.indexes("link_target", nodes)
        arcs, links = len(arc_node), len(target)
        terminal_first = tables.offsets("terminal_first", len(self.terminals), min(arcs, links))
        self.arcs = Arcs(
            nodes,
            terminal_first,
            tables.offsets("arc_first", nodes, arcs),
            arc_node,
            tables.indexes("arc_left", nodes, arcs),
            tables.indexes("arc_right", nodes, arcs),
            tables.array("arc_score", np.float64, arcs),
            tables.array("empty_score", np.float64, nodes),
        )
        self.arc_logprob = tables.array("arc_logprob", np.float64, arcs)
        sources = tables.number("sources", nodes + 1)
        first = tables.offsets("link_first", 3 * sources, links)
        self.links = Links(nodes, sources, terminal_first, first, target, tables.indexes("link_right", nodes, links))
        self.link_score = tables.array("link_score", np.float64, links)
        self.link_logprob = tables.array("link_logprob", np.float64, links)
        self._link_ways = tables.indexes("link_ways", len(self.ways), links)
        self.lexical_arcs = int(terminal_first[-1])
        tables.require(first[0] == self.lexical_arcs and sources, "link_first")

    @cached_property
    def link_probability(self) -> NDArray[np.float64]:
        probabilities: NDArray[np.float64] = np.exp(self.link_logprob)
        return probabilities

    @cached_property
    def link_count(self) -> NDArray[np.float64]:
        return self.per_link(as_float)

    def per_link(self, convert: Callable[[int], float]) -> NDArray[np.float64]:
        """Each link's number of ways, converted, with NaN for infinitely many."""
        return np.array([math.nan if ways is None else convert(ways) for ways in self.ways], float)[self._link_ways]

    @cached_property
    def steps(self) -> list[tuple[int, int, float]]:
        """For each arc: its node, its number of children, and its log weight."""
        children = (self.arcs.left != EMPTY).astype(int) + (self.arcs.right != EMPTY)
        return list(zip(self.arcs.node.tolist(), children.tolist(), self.arc_logprob.tolist()))
