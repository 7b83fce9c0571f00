"""Arranging binary rules for the chart: empty symbols and unit cycles become acyclic steps."""

import heapq
import math
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import NamedTuple

from grammarc.cfg import graph, linear, mass, properties
from grammarc.cfg.grammar import ZERO, Production, by_lhs
from grammarc.core import limits
from grammarc.core.errors import LimitError

# Scores are whole multiples of 2**-38 nats, so they add exactly in any order, and ties are true ties.
SCORE_UNITS = 2.0**38


class Weight(NamedTuple):
    """What a set of derivations comes to in each semiring."""

    score: float
    probability: Decimal  # 0 in a grammar without weights
    ways: int | None  # None is infinitely many


def _plus(a: Weight, b: Weight) -> Weight:
    return Weight(max(a.score, b.score), a.probability + b.probability, a.ways and b.ways and a.ways + b.ways)


def _times(a: Weight, b: Weight) -> Weight:
    return Weight(a.score + b.score, a.probability * b.probability, a.ways and b.ways and a.ways * b.ways)


def _star(loop: Weight) -> Weight:
    return Weight(0.0, linear.PROBABILITY.star(loop.probability), None)


_CYCLES = linear.Algebra(Weight(-math.inf, ZERO, None), _plus, _times, _star)


def log(probability: Decimal) -> float:
    rough = float(probability)
    return math.log(rough) if 1e-300 < rough < math.inf else float(probability.ln())


def weigh(rules: Sequence[Production], written: Collection[str], weighted: bool) -> list[Weight]:
    """Each node of a written symbol costs one unit: smaller trees win ties, and no cycle is free."""
    bases = {
        value: Weight(float(round(log(value) * SCORE_UNITS)), value if weighted else ZERO, 1)
        for value in {rule.weight for rule in rules}
    }
    shown = {value: base._replace(score=base.score - 1) for value, base in bases.items()}
    return [(shown if lhs in written else bases)[value] for lhs, _, value in rules]


def empties(rules: Sequence[Production], weights: Sequence[Weight], weighted: bool) -> dict[str, Weight]:
    """For each nullable symbol, what all its empty derivations come to."""
    empty = properties.nullable(rules)
    own = [(rule, weight) for rule, weight in zip(rules, weights) if empty.issuperset(rule.rhs)] if empty else []
    probabilities = mass.emptiness(rules, empty) if weighted else {}
    scores, ways = _best_scores(own), _ways([rule for rule, _ in own])
    return {symbol: Weight(scores[symbol], probabilities.get(symbol, ZERO), ways[symbol]) for symbol in scores}


def _best_scores(rules: list[tuple[Production, Weight]]) -> dict[str, float]:
    """Knuth's extension of Dijkstra's algorithm."""
    users: dict[object, list[tuple[Production, Weight]]] = {}
    for entry in rules:
        for symbol in entry[0].rhs:
            users.setdefault(symbol, []).append(entry)
    queue = sorted((-weight.score, rule.lhs) for rule, weight in rules if not rule.rhs)
    best: dict[str, float] = {}
    while queue:
        cost, symbol = heapq.heappop(queue)
        if symbol not in best:
            best[symbol] = -cost
            for rule, weight in users.get(symbol, ()):
                if all(child in best for child in rule.rhs):
                    heapq.heappush(queue, (-weight.score - sum(best[str(child)] for child in rule.rhs), rule.lhs))
    return best


def _ways(rules: list[Production]) -> dict[object, int | None]:
    grouped = by_lhs(rules)
    uses = {lhs: [str(symbol) for symbol in used] for lhs, used in properties.uses(rules).items()}
    ways: dict[object, int | None] = {}
    for group in graph.components(uses):
        if graph.is_cyclic(uses, group) or any(ways[child] is None for child in uses[group[0]]):
            ways |= dict.fromkeys(group)
            continue
        total = ways[group[0]] = sum(math.prod(ways[child] or 0 for child in rule.rhs) for rule in grouped[group[0]])
        if total.bit_length() > limits.EMPTY_TREE_BITS:
            raise LimitError(f"a symbol can be empty in more than 2**{limits.EMPTY_TREE_BITS} ways")
    return ways


class Steps(NamedTuple):
    steps: list[tuple[str, str, Weight]]  # source, target, weight
    order: list[str]  # every step's source comes before its target
    inlets: dict[str, str]  # for a symbol on a cycle, the node that gathers its value before the cycle does


def _wordless(rules: Sequence[Production]) -> set[object]:
    """Symbols that are always empty. They span nothing, and a cycle among them may have no finite sum."""
    users: dict[object, list[str]] = {}
    for lhs, rhs, _ in rules:
        for symbol in rhs:
            users.setdefault(symbol, []).append(lhs)
    return set(users) - graph.reach(users, [symbol for symbol in users if not isinstance(symbol, str)])


def steps(rules: Sequence[Production], weights: Sequence[Weight], empty: dict[str, Weight]) -> Steps:
    """Every way for a symbol to span just what one child spans."""
    feeding: dict[str, dict[str, Weight]] = {}

    wordless = _wordless(rules) if empty else set()

    def add(target: str, source: object, weight: Weight) -> None:
        if isinstance(source, str) and source not in wordless:
            sources = feeding.setdefault(target, {})
            sources[source] = _plus(sources[source], weight) if source in sources else weight

    for (lhs, rhs, _), weight in zip(rules, weights):
        if len(rhs) == 1:
            add(lhs, rhs[0], weight)
        elif empty and rhs:
            for child, sibling in (rhs, rhs[::-1]):
                if isinstance(sibling, str) and sibling in empty:
                    add(lhs, child, _times(weight, empty[sibling]))

    found = Steps([], [], {})
    for group in graph.components(feeding):
        if not graph.is_cyclic(feeding, group):
            found.steps.extend((source, group[0], weight) for source, weight in feeding[group[0]].items())
            found.order.append(group[0])
            continue
        inlets = {symbol: f"\0in{symbol}" for symbol in group}
        inner = {target: {s: w for s, w in feeding[target].items() if s in inlets} for target in group}
        pivots = linear.eliminate(inner, _CYCLES)
        for symbol, star, feeds, fed_by in pivots:
            found.steps.extend((s, inlets[symbol], w) for s, w in feeding[symbol].items() if s not in inlets)
            found.steps.extend((inlets[symbol], inlets[target], weight) for target, weight in feeds.items())
            found.steps.append((inlets[symbol], symbol, star))
            found.steps.extend((source, symbol, weight) for source, weight in fed_by.items())
        found.order.extend([inlets[pivot.node] for pivot in pivots] + [pivot.node for pivot in reversed(pivots)])
        found.inlets.update(inlets)
    return found
