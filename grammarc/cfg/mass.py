"""The probability that a symbol's derivation ends, and that it ends in the empty string.

Both are the least solution of x[A] = Σ weight · Π x[child], solved one group of mutually recursive symbols
at a time.
"""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from math import prod

from grammarc.cfg import graph, linear
from grammarc.cfg.grammar import ONE, ZERO, Production, by_lhs
from grammarc.cfg.properties import productive, uses

# For each unknown, its terms: a coefficient and the unknowns that it multiplies.
System = dict[str, list[tuple[Decimal, list[str]]]]
_SMALL_SYSTEM = 12
_SETTLED = Decimal("1e-27")
_NEARLY_ONE = Decimal("0.999999999999")


def ending(productions: Sequence[Production], assumed: Iterable[str] = ()) -> dict[str, Decimal]:
    """For each productive symbol, the probability that its derivation is finite. `assumed` ones have 1."""
    mass = dict.fromkeys(assumed, ONE)
    alive = productive(productions, mass)
    rules = by_lhs(
        rule for rule in productions if all(symbol in alive or not isinstance(symbol, str) for symbol in rule.rhs)
    )
    relation = uses(rule for group in rules.values() for rule in group)
    for group in graph.components(relation):
        members = set(group)
        system = {lhs: [_term(rule, members, mass) for rule in rules[lhs]] for lhs in group}
        solution = (len(group) > _SMALL_SYSTEM and _iterate(system)) or _newton(system)
        certain = min(solution.values()) > _NEARLY_ONE and _loses_nothing(system)
        mass |= dict.fromkeys(group, ONE) if certain else solution
    return mass


def emptiness(productions: Sequence[Production], empty: Collection[str]) -> dict[str, Decimal]:
    """For each of the nullable symbols, the probability that it derives the empty string."""
    if not empty:
        return {}
    return ending([rule for rule in productions if all(symbol in empty for symbol in rule.rhs)])


def _term(rule: Production, members: set[str], known: dict[str, Decimal]) -> tuple[Decimal, list[str]]:
    children = [symbol for symbol in rule.rhs if isinstance(symbol, str)]
    coefficient = prod((known[child] for child in children if child not in members), start=rule.weight)
    return coefficient, [child for child in children if child in members]


def _loses_nothing(system: System) -> bool:
    return all(abs(ONE - sum(weight for weight, _ in terms)) < Decimal("1e-50") for terms in system.values())


def _newton(system: System) -> dict[str, Decimal]:
    """Newton's method from 0, which gains at least a bit each round even at a double root."""
    x = dict.fromkeys(system, ZERO)
    is_linear = all(len(unknowns) < 2 for terms in system.values() for _, unknowns in terms)
    for _ in range(200):
        residual = {lhs: -value for lhs, value in x.items()}
        slopes: dict[str, dict[str, Decimal]] = {lhs: {} for lhs in system}
        for lhs, terms in system.items():
            for coefficient, unknowns in terms:
                before = [coefficient]
                for unknown in unknowns:
                    before.append(before[-1] * x[unknown])
                residual[lhs] += before.pop()
                after = ONE
                for unknown in reversed(unknowns):
                    slopes[lhs][unknown] = slopes[lhs].get(unknown, ZERO) + before.pop() * after
                    after *= x[unknown]
        step = linear.solve(linear.eliminate(slopes, linear.PROBABILITY), residual)
        x = {lhs: value + step[lhs] for lhs, value in x.items()}
        if is_linear or all(abs(step[lhs]) <= _SETTLED * value for lhs, value in x.items()):
            break
    return x


def _iterate(system: System) -> dict[str, Decimal] | None:
    """Plain iteration in floats. It settles a treebank's grammar at once, where elimination would fill in.

    None if it is slow to settle, as it is near a double root, or if floats cannot hold the answer.
    """
    import numpy as np

    index = {lhs: number for number, lhs in enumerate(system)}
    terms = [(index[lhs], *term) for lhs, own in system.items() for term in own]
    owners = np.array([owner for owner, _, _ in terms])
    coefficients = np.array([float(coefficient) for _, coefficient, _ in terms])
    # Each term starts with a slot that holds 1, so that none is empty.
    factors = np.array([slot for _, _, unknowns in terms for slot in (len(index), *map(index.get, unknowns))])
    firsts = np.flatnonzero(factors == len(index))
    x = np.append(np.zeros(len(index)), 1.0)
    for _ in range(2_000):
        better = np.bincount(owners, coefficients * np.multiply.reduceat(x[factors], firsts), len(index))
        settled = np.all(better - x[:-1] <= 1e-16 * better)
        x[:-1] = better
        if settled:
            break
    else:
        return None
    loses_digits = x[:-1].max() > 1 - 1e-5 and not _loses_nothing(system)  # in 1 - x
    if x.min() < 1e-250 or (loses_digits and len(system) < 200):
        return None
    return {lhs: Decimal(value) for lhs, value in zip(system, x.tolist())}
