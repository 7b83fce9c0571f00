"""How often each binary rule is expected to be used in some sentences."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from grammarc.cfg import linear
from grammarc.cfg.grammar import ONE, ZERO, Production, Symbol, precise
from grammarc.runtime import chart
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels.chart import SUM, Edges, row_end, row_origin, zero_of
from grammarc.training.pcfg_outside import Outer, Units, count_uses

# Under `E -> E E [1/2] | ε` an empty tree has no finite expected size, but the rules' shares have a limit.
_CAPPED = linear.PROBABILITY._replace(star=lambda weight: ONE / max(ONE - weight, Decimal("1e-25")))


class Expectation:
    """Sums over the sentences that it is given."""

    def __init__(
        self,
        grammar: GrammarTables,
        rules: Sequence[Production],
        link_rule: NDArray[np.int64],
        node: Mapping[Symbol, int],
        inlet: Mapping[Symbol, int],
        empty: Mapping[Symbol, Decimal],
    ) -> None:
        """`empty` has the probability with which each nullable symbol is empty."""
        self._grammar, self._rules, self._link_rule, self._empty = grammar, rules, link_rule, empty
        # Each unit's child, rule and empty sibling.
        self._units = [
            (node[child], number, str(sibling))
            for number, (_, rhs, _) in enumerate(rules)
            for child, sibling in (((rhs[0], ""),) if len(rhs) == 1 else (rhs, rhs[::-1]) if rhs else ())
            if child in node and (len(rhs) == 1 or sibling in empty)
        ]
        children = np.array([child for child, _, _ in self._units], np.uint32)
        targets = np.array([inlet[rules[number].lhs] for _, number, _ in self._units], np.uint32)
        weights = [rules[number].weight * empty.get(sibling, ONE) for _, number, sibling in self._units]
        is_inlet = np.zeros(grammar.links.sources, np.uint8)
        is_inlet[[number for symbol, number in inlet.items() if number != node[symbol]]] = 1
        self._summed = Units(children, targets, np.array(weights, float), is_inlet)
        self._weights = weights
        self._link_uses, self._unit_uses = np.zeros(len(link_rule)), np.zeros(len(targets))

    def add(self, edges: Edges) -> float:
        """Counts a sentence that is not empty, if it has a parse, and returns its log probability."""
        links = self._grammar.links
        logprob, semiring, weights, inner = chart.inside(self._grammar, edges)
        if logprob == -math.inf:
            return logprob
        last = int(inner.rows.argmax())  # the row that lies furthest in the pool
        row = inner.rows.item(last)
        pool = np.full(row_origin(row, last // links.nodes) + row_end(row), zero_of(semiring))
        seed = math.exp(-logprob) if semiring == SUM else -logprob
        pool[row_origin(inner.rows.item(self._grammar.root), 0) + inner.length] = seed
        wanted = np.zeros(len(inner.rows), np.uint8)
        wanted[self._grammar.root] = 1
        lists = (np.empty(size, np.int64) for size in (links.sources, len(self._units)))
        outer = Outer(inner._replace(pool=pool), wanted, np.empty(links.sources), *lists)
        units = self._summed if semiring == SUM else self._logged
        tallies = self._link_uses, self._unit_uses
        step = 1 + 100_000 // inner.length**2  # so that Ctrl-C is heard
        for start in range(0, inner.length, step):
            stop = min(start + step, inner.length)
            count_uses(links, weights, units, semiring, edges, inner, outer, start, stop, *tallies)
        return logprob

    @cached_property
    def _logged(self) -> Units:
        return self._summed._replace(weight=np.array([weight.ln() for weight in self._weights], float))

    def uses(self) -> list[float]:
        """For each rule."""
        uses = np.zeros(len(self._rules))
        uses[self._link_rule[self._link_rule >= 0]] = self._link_uses[self._link_rule >= 0]
        vanishing: dict[Symbol, Decimal] = {}
        for (_, number, sibling), count in zip(self._units, self._unit_uses.tolist()):
            uses[number] += count
            if sibling:
                vanishing[sibling] = vanishing.get(sibling, ZERO) + Decimal(count)
        with precise():
            for number, within in self._within_empty(vanishing).items():
                uses[number] += float(within)
        found: list[float] = uses.tolist()
        return found

    def _within_empty(self, roots: dict[Symbol, Decimal]) -> dict[int, Decimal]:
        """The uses of rules in empty subtrees, given how many such subtrees each symbol is the root of."""
        empty = self._empty
        shares = {
            number: math.prod((empty[child] for child in rhs), start=weight) / empty[lhs]
            for number, (lhs, rhs, weight) in enumerate(self._rules)
            if lhs in empty and all(child in empty for child in rhs)
        }
        parents: dict[Symbol, dict[Symbol, Decimal]] = {symbol: {} for symbol in empty}
        for number, share in shares.items():
            lhs, rhs, _ = self._rules[number]
            for child in rhs:
                parents[child][lhs] = parents[child].get(lhs, ZERO) + share
        nodes = linear.solve(linear.eliminate(parents, _CAPPED), roots)
        return {number: share * nodes[self._rules[number].lhs] for number, share in shares.items()}
