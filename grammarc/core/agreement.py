"""Which bundles of children a family of rules takes, and what it makes of them.

A family is the rules that are alike but for their features. It is run over its children from left to right as one
deterministic automaton, so a row of children has one path however many of the rules take it, and no reading
is counted twice. A state holds only the variables that are still needed, so children that do not agree with each
other add to its size, and do not multiply it.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from grammarc.core import bundles, limits

Patterns = tuple[str, ...]  # of a rule: its left side's, and then each nonterminal child's
Step = tuple[int, tuple[str, ...], int]  # from a state, over any of these bundles, to a state of the next layer
_State = tuple[tuple[int, str], ...]  # each rule that still holds, with its bindings
_Option = tuple[dict[bundles.Path, str], str, Sequence[str]]  # a bundle's atoms, the bundle, and any that lead to it


class TooMany(Exception):
    """Past the limit on combinations. The arguments are a rule's number, and bindings that it came to."""


class Automaton(NamedTuple):
    layers: list[list[Step]]  # for each child; only steps that lead to an end
    ends: list[dict[str, list[int]]]  # for each state of the last layer: each result, and the rules that give it
    results: frozenset[str]
    used: frozenset[int]  # rules
    size: int  # about the plain rules that it comes to
    work: int


@lru_cache(1 << 13)
def automaton(rules: tuple[Patterns, ...], children: tuple[frozenset[str] | None, ...]) -> Automaton:
    """A child of None is taken to fit, whatever the rule asks of it."""
    states: list[_State] = [tuple((number, bundles.EMPTY) for number in range(len(rules)))]
    layers: list[list[Step]] = []
    needed = [_needed(rule) for rule in rules]
    size, work, most = 0, 0, min(limits.FEATURE_RULES_EACH * len(rules), limits.FEATURE_RULES)
    for position, child in enumerate(children, 1):
        if child is None:
            continue
        reached: dict[_State, int] = {}
        layers.append([])
        for source, state in enumerate(states):
            moves = [(n, _moves(bound, rules[n][position], needed[n][position], child)) for n, bound in state]
            for target, taken in _together(moves):
                layers[-1].append((source, taken, reached.setdefault(target, len(reached))))
            work += len(state) * len(child)
            if size + len(layers[-1]) > most or work > limits.FEATURE_STEPS:
                raise TooMany(state[0][0], [bound for each in [*states, *reached] for _, bound in each])
        states, size = list(reached), size + len(layers[-1])
    ends: list[dict[str, list[int]]] = [{} for _ in states]
    for end, state in zip(ends, states):
        for number, bound in state:
            end.setdefault(bundles.fill(rules[number][0], bound), []).append(number)
    for later in range(len(layers) - 1, 0, -1):
        alive = {source for source, _, _ in layers[later]}
        layers[later - 1] = [step for step in layers[later - 1] if step[2] in alive]
    results = frozenset(result for end in ends for result in end)
    used = frozenset(number for state in states for number, _ in state)
    return Automaton(layers, ends, results, used, max(sum(map(len, layers)), len(results)), work)


def _needed(rule: Patterns) -> list[frozenset[str]]:
    """For each position, the variables that matter once it is passed."""
    needed = [bundles.variables_of(rule[0])]
    for pattern in rule[:0:-1]:
        needed.append(needed[-1] | bundles.variables_of(pattern))
    return needed[::-1]


def _together(moves: list[tuple[int, dict[str, tuple[str, ...]]]]) -> list[tuple[_State, tuple[str, ...]]]:
    if len(moves) == 1:
        return [(((moves[0][0], bound),), taken) for bound, taken in moves[0][1].items()]
    targets: dict[str, list[tuple[int, str]]] = {}
    for number, own in moves:
        for bound, taken in own.items():
            for bundle in taken:
                targets.setdefault(bundle, []).append((number, bound))
    sources: dict[_State, list[str]] = {}
    for bundle in sorted(targets):
        sources.setdefault(tuple(targets[bundle]), []).append(bundle)
    return [(state, tuple(taken)) for state, taken in sources.items()]


@lru_cache(1 << 16)
def _moves(bound: str, pattern: str, kept: frozenset[str], child: frozenset[str]) -> dict[str, tuple[str, ...]]:
    """The bindings that can follow these, each with the bundles of the child that lead to it."""
    found: dict[str, list[str]] = {}
    for _, bindings, taken in _without_clashes(bound, _matches(pattern, child)):
        if joined := bundles.join(bound, bindings, kept):
            found.setdefault(joined, []).extend(taken)
    return {joined: tuple(sorted(taken)) for joined, taken in found.items()}


@lru_cache(1 << 12)
def _matches(pattern: str, child: frozenset[str]) -> list[_Option]:
    found: dict[str, list[str]] = {}
    for _, bundle, _ in _without_clashes(pattern, _options(child)):
        if bindings := bundles.match(pattern, bundle):
            found.setdefault(bindings, []).append(bundle)
    return [(bundles.atoms(bindings), bindings, taken) for bindings, taken in found.items()]


@lru_cache(1 << 8)
def _options(child: frozenset[str]) -> list[_Option]:
    return [(bundles.atoms(bundle), bundle, ()) for bundle in sorted(child)]


def _without_clashes(bundle: str, options: list[_Option]) -> list[_Option]:
    """Most pairs clash on an atom, which is much quicker to see than to unify."""
    for path, atom in bundles.atoms(bundle).items():
        options = [option for option in options if option[0].get(path, atom) == atom]
    return options
