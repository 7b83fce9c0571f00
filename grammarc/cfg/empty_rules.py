"""Removing empty rules.

Afterwards each symbol stands for its old derivations given that they are not empty. With e[A] the
probability that A is empty, a variant of a rule weighs: weight · Π e[dropped] · Π (1 - e[kept]) / (1 - e[lhs]).
"""

from decimal import Decimal
from itertools import product
from math import prod

from grammarc.cfg.grammar import ONE, ZERO, Grammar, Production, merged
from grammarc.cfg.mass import emptiness
from grammarc.cfg.properties import nullable
from grammarc.core.errors import LimitError


def remove_empty_rules(grammar: Grammar) -> Grammar:
    """Only start symbols stay nullable, so no rule may use them. Rules must have few nullable symbols."""
    empty = nullable(grammar.productions)
    if not empty:
        return grammar
    # Without weights any share strictly between 0 and 1 will do.
    mass = emptiness(grammar.productions, empty) if grammar.weighted else dict.fromkeys(empty, ONE / 2)
    certain = {symbol for symbol, value in mass.items() if ONE - value < Decimal("1e-40")}
    mass |= dict.fromkeys(certain, ONE)
    variants = []
    for lhs, rhs, weight in grammar.productions:
        if lhs in certain and not certain.issuperset(rhs):
            raise LimitError(f"`{lhs}` is empty with a probability too close to 1 to compute with")
        ways = [[((s,), ONE - mass[s]), ((), mass[s])] if s in mass else [((s,), ONE)] for s in rhs]
        for way in product(*ways):
            kept = tuple(symbol for symbols, _ in way for symbol in symbols)
            share = prod((factor for _, factor in way), start=weight)
            if share and (kept or lhs in grammar.starts):
                variants.append(Production(lhs, kept, share))
    # The variants of a symbol's rules add up to 1 - e[lhs], and the sum loses no digits.
    totals = {rule.lhs: ZERO for rule in variants}
    for rule in variants:
        totals[rule.lhs] += rule.weight
    rules = merged(Production(lhs, rhs, weight / totals[lhs]) for lhs, rhs, weight in variants)
    return grammar._replace(productions=rules)
