"""Random sentences, by the rules' weights.

Only `Random.random` and correctly rounded arithmetic are used, so a seed gives the same on every platform.
"""

from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate
from random import Random

from grammarc.cfg.grammar import ONE, ZERO, Grammar, Production, Symbol, by_lhs, precise
from grammarc.cfg.shortest import shortest
from grammarc.compiler.binarize import ROOT
from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.terminals import Terminal
from grammarc.core.text import plural

_STEPS_PER_TOKEN = 50  # ends a draw that goes round a cycle which adds no token


def sampled(grammar: Grammar, seed: int, longest: int) -> Iterator[list[Terminal]]:
    """Endless. The grammar must have a sentence, and no rule that is part of none."""
    rules = [Production(ROOT, (start,), weight) for start, weight in grammar.starts.items()] + grammar.productions
    sampler = _Sampler(rules, Random(seed), longest)
    if (least := sampler.least[ROOT]) > longest:
        raise InputError(f"the shortest sentence has {plural(least, 'token')}, and the most allowed is {longest:,}")
    while True:
        draws = (sampler.draw(steered=tries == limits.DRAWS) for tries in range(limits.DRAWS + 1))
        yield next(each for each in draws if each is not None)


class _Sampler:
    def __init__(self, rules: list[Production], random: Random, longest: int) -> None:
        self._rules, self._random, self._longest = by_lhs(rules), random, longest
        found = list(shortest(rules))
        self.least = {rule.lhs: length for length, rule in found}
        self._quickest = {rule.lhs: rule for _, rule in found}
        self._bounds: dict[str, list[float]] = {}

    def draw(self, steered: bool) -> list[Terminal] | None:
        """None if it grows too long. A steered one takes only rules that still fit, and so always ends."""
        found: list[Terminal] = []
        stack: list[Symbol] = [ROOT]
        room, steps = self._longest - self.least[ROOT], _STEPS_PER_TOKEN * (self._longest + 10)
        while stack:
            if isinstance(symbol := stack.pop(), Terminal):
                found.append(symbol)
                continue
            rules, steps = self._rules[symbol], steps - 1
            if steered and steps < 0:
                stack += reversed(self._quickest[symbol].rhs) if self.least[symbol] else ()
                continue
            if steered:
                rules = [rule for rule in rules if self._growth(rule) <= room]
                bounds = _bounds(rules, ZERO)
            elif not (bounds := self._bounds.get(symbol, [])):
                bounds = self._bounds[symbol] = _bounds(rules, ONE)
            if (choice := bisect_right(bounds, self._random.random())) == len(rules):
                return None  # the weight that is missing belongs to rules which never end
            rule = rules[choice]
            room -= self._growth(rule)
            if room < 0 or steps < 0:
                return None
            stack += reversed(rule.rhs)
        return found

    def _growth(self, rule: Production) -> int:
        """How much longer the sentence must become for this choice."""
        return sum(self.least[each] if isinstance(each, str) else 1 for each in rule.rhs) - self.least[rule.lhs]


def _bounds(rules: list[Production], least_total: Decimal) -> list[float]:
    with precise():
        sums = list(accumulate(rule.weight for rule in rules))
        return [float(each / max(sums[-1], least_total)) for each in sums]
