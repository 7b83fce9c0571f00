"""Removing left recursion, by the left-corner transform on each group of mutually left-recursive symbols.

`A_after_X` derives the rest of an A whose left corner X has been seen. For A, B and X in the group:

    B -> base      gives   A         -> base A_after_B
    B -> X tail    gives   A_after_X -> tail A_after_B
                           A_after_A -> ε

Derivations correspond one to one. With z[X] the summed weight of all left-corner chains from A to X,
scaling `A_after_X` by 1 / z[X] makes each symbol's weights sum to 1 again.
"""

from decimal import Decimal

from grammarc.cfg import graph, linear
from grammarc.cfg.cnf import Pass, isolate_start, split_long_rules
from grammarc.cfg.empty_rules import remove_empty_rules
from grammarc.cfg.grammar import ONE, ZERO, Grammar, Names, Production, Symbol, by_lhs
from grammarc.cfg.properties import left_corners, nullable
from grammarc.cfg.unit_rules import remove_unit_cycles
from grammarc.cfg.useless import remove_unproductive, remove_unreachable
from grammarc.core import limits
from grammarc.core.errors import LimitError
from grammarc.core.terminals import Terminal

Tails = list[tuple[tuple[Symbol, ...], Decimal]]
_FEW = 3


def _groups(grammar: Grammar) -> list[list[str]]:
    return graph.cyclic_components(left_corners(grammar.productions, nullable(grammar.productions)))


def expose(grammar: Grammar) -> Grammar:
    """Removes empty rules, if they hide left recursion or would bring it back."""
    empty = nullable(grammar.productions)
    recursive = {symbol for group in _groups(grammar) for symbol in group}

    def hides(rhs: tuple[Symbol, ...]) -> bool:
        return not rhs or rhs[0] in empty or (rhs[0] in recursive and len(rhs) > 1 and empty.issuperset(rhs[1:]))

    if not any(rule.lhs in recursive and hides(rule.rhs) for rule in grammar.productions):
        return grammar
    grammar = split_long_rules(isolate_start(grammar), lambda rule: sum(s in empty for s in rule.rhs) > 2)
    return remove_empty_rules(grammar)


def rotate(grammar: Grammar) -> Grammar:
    productions = grammar.productions
    rules, names = by_lhs(productions), Names(grammar.nonterminals())
    groups = _groups(grammar)
    group_of: dict[Symbol, int] = {symbol: number for number, group in enumerate(groups) for symbol in group}
    # A symbol that is only ever a left corner within its group needs no rules afterwards.
    needed: set[Symbol] = set(grammar.starts)
    for lhs, rhs, _ in productions:
        inner = lhs in group_of and group_of.get(rhs[0]) == group_of[lhs]
        needed.update(rhs[1:] if inner else rhs)
    size = 0
    for group in groups:
        goals = [symbol for symbol in group if symbol in needed]
        parts = _parts({symbol: rules.pop(symbol) for symbol in group})
        if all(corner for _, corner in parts):
            # The symbol that takes the weight of endless derivations must not be left-recursive itself.
            rules[group[0]] = [Production(group[0], (Terminal("any"), group[0]))]
            continue
        if len(goals) > 1:
            rules |= by_lhs(_share(parts, names))
        size += len(goals) * sum(map(len, parts.values()))
        if size > limits.TRANSFORM_RULES:
            raise LimitError(f"removing left recursion would give more than {limits.TRANSFORM_RULES:,} rules")
        chains: dict[str, dict[str, Decimal]] = {symbol: {} for symbol in group}
        for (lhs, corner), tails in parts.items():
            if corner is not None:
                chains[corner][lhs] = sum((w for _, w in tails), ZERO) if grammar.weighted else ONE / (len(group) + 1)
        pivots = linear.eliminate(chains, linear.PROBABILITY)
        for goal in goals:
            rules[goal] = _rules_for(goal, parts, linear.solve(pivots, {goal: ONE}), names)
    order = dict.fromkeys([*(rule.lhs for rule in productions), *rules])
    return grammar._replace(productions=[rule for lhs in order for rule in rules.get(lhs, ())])


def _parts(group: dict[str, list[Production]]) -> dict[tuple[str, str | None], Tails]:
    """The group's rules by left side and left corner, which is None where it lies outside the group."""
    parts: dict[tuple[str, str | None], Tails] = {}
    for rules in group.values():
        for lhs, rhs, weight in rules:
            corner = rhs[0] if isinstance(rhs[0], str) and rhs[0] in group else None
            parts.setdefault((lhs, corner), []).append((rhs if corner is None else rhs[1:], weight))
    return parts


def _share(parts: dict[tuple[str, str | None], Tails], names: Names) -> list[Production]:
    """Gives each long list of tails a symbol, so that every goal does not copy it."""
    shared = []
    for (lhs, corner), tails in parts.items():
        solid = [tail for tail in tails if tail[0]]
        if len(solid) > _FEW:
            name = names.fresh(f"{lhs}_base" if corner is None else f"{lhs}_tail_{corner}")
            total = sum((weight for _, weight in solid), ZERO)
            shared += [Production(name, rhs, weight / total) for rhs, weight in solid]
            tails[:] = [((name,), total), *(tail for tail in tails if not tail[0])]
    return shared


def _rules_for(
    goal: str, parts: dict[tuple[str, str | None], Tails], z: dict[str, Decimal], names: Names
) -> list[Production]:
    after = {seen: names.fresh(f"{goal}_rest" if seen == goal else f"{goal}_after_{seen}") for seen in z}
    first, rest = [], []
    for (lhs, corner), tails in parts.items():
        for tail, weight in tails:
            if corner is None:
                first.append(Production(goal, (*tail, after[lhs]), weight * z[lhs]))
            else:
                rest.append(Production(after[corner], (*tail, after[lhs]), weight * z[lhs] / z[corner]))
    return [*first, *rest, Production(after[goal], (), ONE / z[goal])]


def _without_cycles(grammar: Grammar) -> Grammar:
    return remove_unit_cycles(grammar) if _groups(grammar) else grammar


def _rotated(grammar: Grammar) -> Grammar:
    return remove_unreachable(rotate(remove_unproductive(grammar))) if _groups(grammar) else grammar


PASSES: list[Pass] = [
    ("Remove empty rules that hide left recursion", expose),
    ("Remove unit cycles", _without_cycles),
    ("Turn left recursion into right recursion", _rotated),
]
