"""Removing rules such as `A -> B`: A takes over B's other rules, weighted by every chain from A to B."""

from collections.abc import Collection
from decimal import Decimal

from grammarc.cfg import graph, linear
from grammarc.cfg.grammar import ONE, Grammar, Production, Symbol
from grammarc.cfg.useless import remove_unproductive
from grammarc.core import limits
from grammarc.core.errors import LimitError

Sides = dict[tuple[Symbol, ...], Decimal]


def remove_unit_rules(grammar: Grammar) -> Grammar:
    # Once every cycle has a way out, the weights of going round it have a finite sum.
    grammar = remove_unproductive(grammar)
    needed = {symbol for rule in grammar.productions if len(rule.rhs) > 1 for symbol in rule.rhs}
    return _inline(grammar, _unit_graph(grammar), needed.union(grammar.starts))


def remove_unit_cycles(grammar: Grammar) -> Grammar:
    """Removes only the unit rules that lie on a cycle."""
    grammar = remove_unproductive(grammar)
    units = _unit_graph(grammar)
    cyclic: dict[str, dict[str, Decimal]] = {}
    for group in graph.cyclic_components(units):
        members = set(group)
        cyclic |= {lhs: {unit: w for unit, w in units[lhs].items() if unit in members} for lhs in group}
    return _inline(grammar, cyclic, grammar.nonterminals()) if cyclic else grammar


def _unit_graph(grammar: Grammar) -> dict[str, dict[str, Decimal]]:
    units: dict[str, dict[str, Decimal]] = {}
    for lhs, rhs, weight in grammar.productions:
        if len(rhs) == 1 and isinstance(rhs[0], str):
            units.setdefault(lhs, {})[rhs[0]] = weight
    return units


def _inline(grammar: Grammar, units: dict[str, dict[str, Decimal]], needed: Collection[Symbol]) -> Grammar:
    """Removes the given unit rules, and gives rules only to the `needed` symbols."""
    sides: dict[str, Sides] = {}
    for lhs, rhs, weight in grammar.productions:
        own = sides.setdefault(lhs, {})
        if len(rhs) != 1 or rhs[0] not in units.get(lhs, ()):
            own[rhs] = weight
    size = 0

    def take_over(lhs: str, source: str, factor: Decimal) -> None:
        nonlocal size
        own = sides[lhs]
        size -= len(own)
        if grammar.weighted:
            for rhs, weight in sides[source].items():
                own[rhs] = own.get(rhs, 0) + factor * weight
        else:
            own |= sides[source]
        if (size := size + len(own)) > limits.TRANSFORM_RULES:
            raise LimitError(f"removing unit rules would give more than {limits.TRANSFORM_RULES:,} rules")

    for group in graph.components(units):
        # Without weights any that sum to less than 1 will do.
        inner: dict[str, dict[str, Decimal]] = {lhs: {} for lhs in group}
        for lhs in group:
            for unit, weight in units[lhs].items():
                if unit in inner:
                    inner[lhs][unit] = weight if grammar.weighted else ONE / (len(group) + 1)
                else:
                    take_over(lhs, unit, weight)
        pivots = linear.eliminate(inner, linear.PROBABILITY) if graph.is_cyclic(units, group) else []
        for lhs, _, feeds, _ in pivots:
            for target, weight in feeds.items():
                take_over(target, lhs, weight)
        for lhs, star, _, fed_by in reversed(pivots):
            sides[lhs] = {rhs: star * weight for rhs, weight in sides[lhs].items()}
            for source, weight in fed_by.items():
                take_over(lhs, source, weight)
    rules = [Production(lhs, rhs, w) for lhs, own in sides.items() if lhs in needed for rhs, w in own.items()]
    return grammar._replace(productions=rules)
