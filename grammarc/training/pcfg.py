"""A grammar's weights from counts, and from expected counts again and again."""

from collections.abc import Callable, Mapping
from decimal import Context, Decimal
from typing import NamedTuple, TypeVar

from grammarc.cfg.grammar import ZERO, Grammar, Production, Symbol, by_lhs, precise

K = TypeVar("K")
Rule = tuple[str, tuple[Symbol, ...]]
_PRINTED = Context(prec=15)  # weights are kept as they are printed, so that the printed grammar is the same one
_SETTLED = 1e-9


class Counts(NamedTuple):
    starts: Mapping[str, float]
    rules: Mapping[Rule, float]


def as_weight(count: float) -> Decimal:
    return _PRINTED.create_decimal(count)


def normalized(grammar: Grammar) -> Grammar:
    """From relative weights, as `%normalize` does it. Rules of weight 0 are dropped."""
    with precise():
        totals = {lhs: sum(rule.weight for rule in rules) for lhs, rules in by_lhs(grammar.productions).items()}
        rules = [Production(lhs, rhs, weight / totals[lhs]) for lhs, rhs, weight in grammar.productions if weight]
        total = sum(grammar.starts.values())
        return Grammar({start: weight / total for start, weight in grammar.starts.items() if weight}, rules, True)


def reestimated(grammar: Grammar, expect: Callable[[Grammar], tuple[float, Counts]], rounds: int) -> Grammar:
    """Expectation maximisation. `expect` gives the log likelihood and the counts under a grammar.

    The result has every rule, even one whose weight has come to 0, and its weights sum to 1 only as printed.
    """
    grammar = _maximized(grammar, Counts({}, {}))
    before = None
    for _ in range(rounds):
        likelihood, counts = expect(normalized(grammar))
        grammar, old = _maximized(grammar, counts), grammar
        if _same(grammar, old) or (before is not None and likelihood - before <= _SETTLED * -likelihood):
            break
        before = likelihood
    return grammar


def _maximized(grammar: Grammar, counts: Counts) -> Grammar:
    rules = []
    for own in by_lhs(grammar.productions).values():
        weights = _shares({rule[:2]: rule.weight for rule in own}, counts.rules)
        rules += [Production(*rule, weight) for rule, weight in weights.items()]
    return Grammar(_shares(grammar.starts, counts.starts), rules, True)


def _shares(weights: Mapping[K, Decimal], counts: Mapping[K, float]) -> dict[K, Decimal]:
    """A symbol that was never used keeps its weights."""
    found = {key: Decimal(counts.get(key, 0)) for key in weights}
    values = found if any(found.values()) else weights
    with precise():
        total = sum(values.values())
    return {key: _PRINTED.divide(value, total) or ZERO for key, value in values.items()}


def _same(one: Grammar, other: Grammar) -> bool:
    a, b = ([*each.starts.values(), *(rule.weight for rule in each.productions)] for each in (one, other))
    return all(abs(x - y) * 10**12 <= x for x, y in zip(a, b))
