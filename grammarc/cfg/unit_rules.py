"""Removing rules such as `A -> B`: A takes over B's other rules, weighted by every chain from A to B."""

import heapq
from decimal import Decimal

from grammarc.cfg import graph, linear
from grammarc.cfg.grammar import ONE, ZERO, Grammar, Production, Symbol
from grammarc.cfg.useless import remove_unproductive
from grammarc.core import limits
from grammarc.core.errors import LimitError

Units = dict[str, dict[str, Decimal]]


def remove_unit_rules(grammar: Grammar) -> Grammar:
    # Once every cycle has a way out, the weights of going round it have a finite sum.
    grammar = remove_unproductive(grammar)
    return _inline(grammar, _unit_graph(grammar))


def remove_unit_cycles(grammar: Grammar) -> Grammar:
    """Removes only the unit rules that lie on a cycle."""
    grammar = remove_unproductive(grammar)
    units = _unit_graph(grammar)
    cyclic: Units = {}
    for group in graph.cyclic_components(units):
        members = set(group)
        cyclic |= {lhs: {unit: w for unit, w in units[lhs].items() if unit in members} for lhs in group}
    return _inline(grammar, cyclic) if cyclic else grammar


def _unit_graph(grammar: Grammar) -> Units:
    units: Units = {}
    for lhs, rhs, weight in grammar.productions:
        if len(rhs) == 1 and isinstance(rhs[0], str):
            units.setdefault(lhs, {})[rhs[0]] = weight
    return units


class _Chains:
    """The summed weight of all chains of unit rules from one symbol to each other."""

    def __init__(self, units: Units, weighted: bool) -> None:
        self._units = units
        self._groups = graph.components(units)[::-1]
        self._group_of = {symbol: number for number, group in enumerate(self._groups) for symbol in group}
        self._pivots = {}
        for number, group in enumerate(self._groups):
            if graph.is_cyclic(units, group):
                inner: Units = {symbol: {} for symbol in group}
                for lhs in group:
                    for unit in filter(inner.__contains__, units[lhs]):
                        # Without weights any that sum to less than 1 will do.
                        inner[unit][lhs] = units[lhs][unit] if weighted else ONE / (len(group) + 1)
                self._pivots[number] = linear.eliminate(inner, linear.PROBABILITY)

    def starting_at(self, first: str) -> dict[str, Decimal]:
        found = {first: ONE}
        queue, done = [self._group_of[first]] if first in self._units else [], -1
        while queue:
            if (number := heapq.heappop(queue)) == done:
                continue
            done = number
            if number in self._pivots:
                found |= linear.solve(self._pivots[number], found)
            for lhs in self._groups[number]:
                for unit, weight in self._units[lhs].items():
                    if self._group_of.get(unit) != number:
                        found[unit] = found.get(unit, ZERO) + found[lhs] * weight
                        if unit in self._units:
                            heapq.heappush(queue, self._group_of[unit])
        return found


def _inline(grammar: Grammar, units: Units) -> Grammar:
    """Removes the given unit rules, and gives rules only to the symbols that are then reached."""
    own: dict[str, dict[tuple[Symbol, ...], Decimal]] = {}
    for lhs, rhs, weight in grammar.productions:
        sides = own.setdefault(lhs, {})
        if len(rhs) != 1 or rhs[0] not in units.get(lhs, ()):
            sides[rhs] = weight
    uses = {lhs: {symbol for rhs in sides for symbol in rhs} for lhs, sides in own.items()}
    reached = graph.reach({lhs: used.union(units.get(lhs, ())) for lhs, used in uses.items()}, grammar.starts)
    needed = set(grammar.starts).union(*(uses[lhs] for lhs in reached if lhs in uses))
    chains, rules = _Chains(units, grammar.weighted), []
    for lhs in filter(needed.__contains__, own):
        sides = {}
        for source, factor in chains.starting_at(lhs).items():
            if not grammar.weighted:
                sides |= own[source]
                continue
            for rhs, weight in own[source].items():
                sides[rhs] = sides.get(rhs, ZERO) + factor * weight
        rules += [Production(lhs, rhs, weight) for rhs, weight in sides.items()]
        if len(rules) > limits.TRANSFORM_RULES:
            raise LimitError(f"removing unit rules would give more than {limits.TRANSFORM_RULES:,} rules")
    return grammar._replace(productions=rules)
