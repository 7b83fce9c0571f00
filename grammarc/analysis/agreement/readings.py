"""One reading for all the ways through groups and repetitions that differ only in their features.

The helper of `(A[F=?x] | A[G=?x])` can have two bundles over the very same `A`, and `A[F=u]* | A[G=v]*` has two
helpers. No tree shows a helper, so either would give one tree twice. Such helpers are made deterministic by the
subset construction: what stands for a bundle is then all the outcomes of the same children, each with its share.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeVar

from grammarc.analysis.agreement.rules import FeatureExpansion, Head, Shape, Source
from grammarc.analysis.agreement.search import Found
from grammarc.cfg import graph
from grammarc.core import limits
from grammarc.core.agreement import Step
from grammarc.core.diagnostics import CompileError, diagnostic

_ZERO, _ONE = Fraction(0), Fraction(1)
_Key = TypeVar("_Key")
_Shares = frozenset[tuple[_Key, Fraction]]
_Outcome = tuple[Head, str]  # a symbol and its bundle
_Heads = tuple[Head, ...]  # one written symbol, or helpers that are alike but for their features
_Alike = tuple[Shape, ...]  # shapes that differ only in such helpers
_Place = tuple[int, int]  # the number of one of those shapes, and a state of its automaton
_Move = tuple[str, _Place, Fraction]  # over a bundle, or a named set of outcomes of which it takes this share


class End(NamedTuple):
    weight: Fraction  # exact, so that equal shares compare equal
    sources: list[Source]


class Paths(NamedTuple):
    """The rows of children that a shape takes, as in `Automaton`. No row has two paths."""

    shape: Shape
    layers: list[list[Step]]
    ends: list[dict[str, End]]


def paths_of(expansion: FeatureExpansion, found: Found, shape: Shape) -> Paths:
    """With each helper taken for a symbol like any other."""
    automaton, sources = found.automata[shape], list(expansion.families[shape].values())

    def end(numbers: list[int]) -> End:
        own = [sources[number] for number in numbers]
        return End(Fraction(sum(each.weight for each in own)) if expansion.weighted else _ONE, own)

    ends = [{result: end(numbers) for result, numbers in each.items()} for each in automaton.ends]
    return Paths(shape, automaton.layers, ends)


class Readings:
    def __init__(self, expansion: FeatureExpansion, found: Found) -> None:
        """Raises CompileError past a limit."""
        self._expansion, self._found = expansion, found
        self._shapes: dict[Head, list[Shape]] = {}
        for shape in expansion.families if expansion.helpers else ():
            self._shapes.setdefault(shape.lhs, []).append(shape)
        self._forms: dict[Hashable, int] = {}  # by helper; equal for those that are alike but for their features
        self._bundles: dict[_Heads, dict[_Shares[_Outcome], str]] = {}  # the name of each set of outcomes
        self._work = 0
        doubled = self._doubled()
        self._replaced = {shape for alike in doubled for shape in alike}
        self._merged = [paths for heads in self._helpers_below(doubled) for paths in self._merge_helpers(heads)]
        self._merged += map(self._merge_written, doubled)

    def paths(self) -> Iterator[Paths]:
        for shape in self._expansion.families:
            if shape not in self._replaced:
                yield paths_of(self._expansion, self._found, shape)
        yield from self._merged

    def _doubled(self) -> list[_Alike]:
        """The written rules that may give a tree twice."""
        expansion = self._expansion
        numbers: dict[Hashable, int] = {}
        forking: set[Head] = set()  # the helpers that may have several outcomes over the same children

        def forks(alike: _Alike) -> bool:
            return len(alike) > 1 or not forking.isdisjoint(alike[0].children)

        for head, shapes in self._shapes.items():  # a helper comes after those inside it
            if head.name not in expansion.written and head.name not in expansion.scope.lets:
                self._forms[head] = -1  # as a repetition is its own child
                form = (expansion.captures.get(head.name), frozenset(map(self._form, shapes)))
                self._forms[head] = numbers.setdefault(form, len(numbers))
                ends = (end for shape in shapes for end in self._found.automata[shape].ends)
                if any(len(end) > 1 for end in ends) or any(map(forks, self._alike([head]))):
                    forking.add(head)
        written = (head for head in self._shapes if head not in self._forms)
        return [alike for head in written for alike in self._alike([head]) if forks(alike)]

    def _form(self, shape: Shape) -> Hashable:
        return tuple([self._forms.get(symbol, symbol) for symbol in shape.rhs])

    def _alike(self, heads: Iterable[Head]) -> list[_Alike]:
        groups: dict[Hashable, list[Shape]] = {}
        for head in heads:
            for shape in self._shapes[head]:
                groups.setdefault(self._form(shape), []).append(shape)
        return list(map(tuple, groups.values()))

    def _helpers_below(self, doubled: list[_Alike]) -> list[_Heads]:
        """Inner ones first."""

        def helpers(groups: list[_Alike]) -> list[_Heads]:
            return [heads for alike in groups for heads in _children(alike) if heads[0] in self._forms]

        below: dict[_Heads, list[_Heads]] = {}
        waiting = helpers(doubled)
        while waiting:
            if (heads := waiting.pop()) not in below:
                below[heads] = helpers(self._alike(heads))
                waiting += below[heads]
        return [heads for component in graph.components(below) for heads in component]

    def _merge_written(self, alike: _Alike) -> Paths:
        layers, ends = self._run(alike)
        return Paths(_shape(alike), layers, [{bundle: end for (_, bundle), end in each.items()} for each in ends])

    def _merge_helpers(self, heads: _Heads, apart: bool = False) -> list[Paths]:
        """With `apart`, each outcome stays a reading."""
        names = self._bundles[heads] = {}
        groups = self._alike(heads)
        repeats = any(heads in _children(alike) for alike in groups)
        while True:
            known, merged = len(names), []
            for alike in groups:
                layers, ends = self._run(alike)
                merged.append(Paths(_shape(alike), layers, [self._named(heads, end, apart) for end in ends]))
            if not repeats or len(names) == known:
                return merged
            # Shares that shift with each round, as in 0.3ⁿ + 0.7ⁿ, would need a symbol for every n.
            if len({frozenset(dict(outcomes)) for outcomes in names}) < len(names):
                return self._merge_helpers(heads, apart=True)

    def _named(self, heads: _Heads, end: Mapping[_Outcome, End], apart: bool) -> dict[str, End]:
        names, named = self._bundles[heads], {}
        for outcomes in [[each] for each in end] if apart else filter(None, [list(end)]):
            total = self._sum(end[each].weight for each in outcomes)
            shares = frozenset((each, end[each].weight / total) for each in outcomes)
            named[names.setdefault(shares, f"{heads}{len(names)}")] = End(total, [])
        return named

    def _run(self, alike: _Alike) -> tuple[list[list[Step]], list[dict[_Outcome, End]]]:
        """Runs the shapes' automata side by side."""
        own = [paths_of(self._expansion, self._found, shape) for shape in alike]
        states: list[_Shares[_Place]] = [frozenset(((n, 0), _ONE) for n in range(len(own)))]
        layers: list[list[Step]] = []
        for position, heads in enumerate(_children(alike)):
            moves = self._moves(own, position, heads)
            reached: dict[_Shares[_Place], int] = {}
            steps: dict[tuple[int, int], list[str]] = {}
            for source, state in enumerate(states):
                onward: dict[str, dict[_Place, Fraction]] = {}
                for place, weight in sorted(state):
                    self._spend(len(moves[place]), alike)
                    for bundle, target, share in moves[place]:
                        shares = onward.setdefault(bundle, {})
                        shares[target] = self._sum([shares.get(target, _ZERO), weight * share])
                for bundle, shares in sorted(onward.items()):
                    number = reached.setdefault(frozenset(shares.items()), len(reached))
                    steps.setdefault((source, number), []).append(bundle)
            layers.append([(source, tuple(taken), target) for (source, target), taken in steps.items()])
            states = list(reached)
        return layers, [self._outcomes(own, state) for state in states]

    def _moves(self, own: list[Paths], position: int, heads: _Heads) -> dict[_Place, list[_Move]]:
        holders: dict[_Outcome, list[tuple[str, Fraction]]] = defaultdict(list)
        for outcomes, name in self._bundles.get(heads, {}).items():
            for outcome, share in outcomes:
                holders[outcome].append((name, share))
        moves: dict[_Place, list[_Move]] = defaultdict(list)
        for n, paths in enumerate(own):
            child = paths.shape.children[position]
            for source, taken, target in paths.layers[position]:
                for bundle in taken:
                    names = holders[child, bundle] if heads in self._bundles else [(bundle, _ONE)]
                    moves[n, source] += [(name, (n, target), share) for name, share in names]
        return moves

    def _outcomes(self, own: list[Paths], state: _Shares[_Place]) -> dict[_Outcome, End]:
        found: dict[_Outcome, End] = {}
        for (n, at), share in sorted(state):
            for bundle, end in own[n].ends[at].items():
                weight, sources = found.get(outcome := (own[n].shape.lhs, bundle), (_ZERO, []))
                new = [each for each in end.sources if each not in sources]
                found[outcome] = End(self._sum([weight, share * end.weight]), sources + new)
        return found

    def _sum(self, parts: Iterable[Fraction]) -> Fraction:
        return sum(parts, _ZERO) if self._expansion.weighted else _ONE

    def _spend(self, work: int, alike: _Alike) -> None:
        self._work += work
        if self._work > limits.FEATURE_RULES:
            _, statement, where = next(iter(self._expansion.families[alike[0]].values()))
            message = "alternatives that differ only in their features expand to too many plain rules here"
            hint = "give them a symbol of their own, which passes up the features that they bind"
            raise CompileError([diagnostic("too-large", message, statement.place(where), hint=hint)])


def _children(alike: _Alike) -> list[_Heads]:
    return [tuple(sorted(set(heads))) for heads in zip(*(shape.children for shape in alike))]


def _shape(alike: _Alike) -> Shape:
    """The first of helpers that are alike stands for them all."""
    firsts = (heads[0] for heads in _children(alike))
    return Shape(alike[0].lhs, tuple(next(firsts) if isinstance(s, Head) else s for s in alike[0].rhs))
