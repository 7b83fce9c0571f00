"""The plain rules that families of rules with features come to."""

from collections.abc import Container, Iterable, Mapping
from decimal import Decimal

from grammarc.analysis import weights
from grammarc.analysis.agreement.readings import Paths
from grammarc.analysis.agreement.rules import Head, Shape, Source
from grammarc.cfg.grammar import ONE, Grammar, Names, Production, Symbol
from grammarc.core import bundles

_ROUNDS = 5_000


class Plain:
    """A symbol for each head and bundle. Hidden ones stand for several bundles of a child, or for a rule's start."""

    def __init__(self, written: Container[str], paths: Iterable[Paths]) -> None:
        self._written = written
        self._names = Names(())
        self._symbols: dict[tuple[Head, tuple[str, ...]], str] = {}
        self.meanings: dict[str, tuple[Head, str]] = {}  # of each symbol that has one head and bundle
        self.productions: list[Production] = []
        self.sources: dict[tuple[str, tuple[Symbol, ...]], list[Source]] = {}  # the written rules behind each
        for each in paths:
            self._add(each)

    def symbol(self, head: Head, taken: tuple[str, ...]) -> str:
        """The symbol that derives what the head does with any of these bundles."""
        if name := self._symbols.get((head, taken)):
            return name
        if len(taken) > 1:
            name = self._names.fresh(f"{head.name}_any")
            self.productions += [Production(name, (self.symbol(head, (each,)),)) for each in taken]
        else:
            name = self._names.fresh(head.name + (bundles.shown(taken[0]) if head.name in self._written else ""))
            self.meanings[name] = (head, taken[0])
        self._symbols[head, taken] = name
        return name

    def _add(self, paths: Paths) -> None:
        shape, layers = paths.shape, iter(paths.layers)
        sides: dict[int, list[tuple[Symbol, ...]]] = {0: [()]}  # for each state, the ways to come to it
        for symbol in shape.rhs:
            if not isinstance(symbol, Head):
                sides = {state: [(*side, symbol) for side in own] for state, own in sides.items()}
                continue
            starts = {state: self._as_one(shape, own) for state, own in sides.items()}
            sides = {}
            for source, taken, target in next(layers):
                sides.setdefault(target, []).append((*starts[source], self.symbol(symbol, taken)))
        for state, end in enumerate(paths.ends):
            for result, (exact, sources) in end.items():
                lhs, weight = self.symbol(shape.lhs, (result,)), weights.decimal(exact)
                for side in sides[state]:
                    self.productions.append(Production(lhs, side, weight))
                    self.sources[lhs, side] = sources

    def _as_one(self, shape: Shape, sides: list[tuple[Symbol, ...]]) -> tuple[Symbol, ...]:
        if len(sides) == 1:
            return sides[0]
        name = self._names.fresh(f"{shape.lhs.name}_part")
        self.productions += [Production(name, side) for side in sides]
        return (name,)

    def proper(self, grammar: Grammar) -> Grammar:
        """Moves weight between rules so that each symbol's sum to 1, and each whole tree keeps its own.

        What is lost to clashes goes to a start symbol that derives nothing.
        """
        mass = _masses(grammar.productions)
        rules = []
        for lhs, rhs, weight in grammar.productions:
            for symbol in rhs:
                weight *= mass.get(symbol, ONE)
            rules.append(Production(lhs, rhs, min(ONE, weight / mass.get(lhs, ONE))))
        starts = {start: weight * mass.get(start, ONE) for start, weight in grammar.starts.items()}
        if (lost := ONE - sum(starts.values())) > Decimal("1e-12"):
            sink = self._names.fresh("Never")
            starts[sink] = lost
            rules.append(Production(sink, (sink, sink)))
        return Grammar(starts, rules, grammar.weighted)


def _masses(rules: list[Production]) -> Mapping[Symbol, Decimal]:
    """The weight of all of each symbol's derivations. Its errors cancel within a tree, so floats will do."""
    import numpy as np

    numbers = {lhs: number for number, lhs in enumerate(dict.fromkeys(rule.lhs for rule in rules))}
    one = len(numbers)
    rows = [[one, *(numbers[symbol] for symbol in rule.rhs if isinstance(symbol, str))] for rule in rules]
    children = np.array([number for row in rows for number in row], int)
    firsts = np.cumsum([0, *map(len, rows)])[:-1]
    owners, weights = np.array([numbers[rule.lhs] for rule in rules], int), np.array([float(r.weight) for r in rules])
    mass = np.zeros(one)
    for _ in range(_ROUNDS if rules else 0):
        products = weights * np.multiply.reduceat(np.append(mass, 1.0)[children], firsts)
        before, mass = mass, np.bincount(owners, products, one).astype(float)
        if (mass - before <= 1e-15 * mass).all():
            break
    return {lhs: Decimal(value) for lhs, value in zip(numbers, mass.tolist()) if value}
