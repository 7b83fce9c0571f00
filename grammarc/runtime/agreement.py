"""Saying which words do not agree, when a sentence would parse but for its features."""

from itertools import islice
from typing import NamedTuple

from grammarc.core import bundles
from grammarc.core.agreement import Patterns, TooMany, automaton
from grammarc.core.sentence import Tokens
from grammarc.core.text import listing
from grammarc.core.tree import Tree
from grammarc.runtime import chart, derivations
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables

_MOST_TREES = 50
_MOST_CLASHES = 3
_MOST_WORDS = 6


class _Phrase(NamedTuple):
    words: list[str]
    bundles: frozenset[str] | None  # None above a clash, so that one mistake is told once


class _Clash(NamedTuple):
    owner: str
    rules: tuple[Patterns, ...]
    children: list[_Phrase]


class Disagreement:
    """Parses without features, and takes the tree whose features clash least."""

    def __init__(self, tables: Tables, shared: Shared) -> None:
        self._tables = tables
        with tables.reading():
            facts, self._families = tables.json("agreement")
            arrays = {name.removeprefix("bare_"): own for name, own in tables.arrays.items() if name[:5] == "bare_"}
            self._bare = GrammarTables(
                tables._replace(facts=tables.facts | facts, arrays=tables.arrays | arrays), shared
            )

    def explain(self, edges: Edges, tokens: Tokens) -> list[str]:
        """A few words on each clash, and nothing if more than agreement is wrong."""
        ranked = derivations.ranked(self._bare, edges, chart.best_chart(self._bare, edges))
        trees = (derivations.tree_of(self._bare, each, tokens) for each in islice(ranked, _MOST_TREES))
        with self._tables.reading():
            try:
                clashes = min(map(self._clashes, trees), key=len, default=[])
                return [_told(clash) for clash in clashes[:_MOST_CLASHES]]
            except (TooMany, bundles.TooDeep):  # above a clash, rules combine in ways that the compiler never saw
                return []

    def _clashes(self, root: Tree) -> list[_Clash]:
        clashes = []
        opened: list[tuple[Tree, int, list[_Phrase]]] = [(root, 0, [])]
        words: list[str] = []
        for item in root.walk():
            if isinstance(item, Tree):
                opened.append((item, len(words), []))
            elif item is not None:
                words.append(str(item))
            else:
                tree, start, children = opened.pop()
                owner, family = self._families[int(tree.label)]
                rules = tuple(map(tuple, family))
                results = automaton(rules, tuple(child.bundles for child in children)).results
                if not results:
                    clashes.append(_Clash(str(owner), rules, children))
                opened[-1][2].append(_Phrase(words[start:], results or None))
        return clashes


def _told(clash: _Clash) -> str:
    # Children are let off one by one while the rest still clash. The last ones first, as a reader would.
    sets = [child.bundles for child in clash.children]
    for position in reversed(range(len(sets))):
        trial = [*sets[:position], None, *sets[position + 1 :]]
        sets = sets if automaton(clash.rules, tuple(trial)).results else trial
    guilty = {position: sorted(own) for position, own in enumerate(sets, 1) if own}
    parts, wanted = [], dict[str, None]()
    for position, own in guilty.items():
        faults = {b: {path for rule in clash.rules for path in _conflicts(rule, position, b, guilty)} for b in own}
        kinds = set(map(frozenset, faults.values()))
        readings = dict[str, None]()
        for bundle, paths in faults.items():
            if not any(other and other < paths for other in kinds):  # only the readings that come nearest
                readings[_values(bundle, paths)] = None
                wanted |= dict.fromkeys(_values(rule[position], paths) for rule in clash.rules)
        values = listing([reading for reading in readings if reading] or [bundles.shown(own[0])], "or")
        parts.append(f"{_quoted(clash.children[position - 1].words)} is {values}")
    if len(guilty) == 1 and (needs := [values for values in wanted if values]):
        parts.append(f"but {clash.owner} needs {listing(needs, 'or')} there")
    return ", ".join(parts)


def _conflicts(rule: Patterns, position: int, bundle: str, guilty: dict[int, list[str]]) -> list[bundles.Path]:
    """The features of one child's bundle that the rule, or some bundle of a child that it is tied to, has otherwise."""
    atoms, fixed = bundles.atoms(bundle), bundles.atoms(rule[position])
    found = [path for path, atom in atoms.items() if fixed.get(path, atom) != atom]
    for here, variable in bundles.leaves(rule[position]):
        for other, own in guilty.items() if variable[0] == "?" else ():
            for there, same in bundles.leaves(rule[other]):
                if same == variable and (other, there) != (position, here):
                    found += [
                        path
                        for path, atom in atoms.items()
                        if path[: len(here)] == here
                        and any(bundles.atoms(each).get(there + path[len(here) :], atom) != atom for each in own)
                    ]
    return found


def _values(bundle: str, paths: set[bundles.Path]) -> str:
    return " ".join(_value(path, atom) for path, atom in bundles.atoms(bundle).items() if path in paths)


def _value(path: bundles.Path, atom: str) -> str:
    """One that is a word speaks for itself, and any other needs its feature."""
    if path[-1] == bundles.NAME:
        return f"/{atom}" if path[-2] == bundles.SLASH else atom
    return atom + path[-1] if atom in ("+", "-") else atom if atom[0].isalpha() else f"{path[-1]}={atom}"


def _quoted(words: list[str]) -> str:
    shown = words if len(words) <= _MOST_WORDS else [*words[:3], "…", *words[-2:]]
    return f"`{' '.join(shown)}`" if words else "the gap"
