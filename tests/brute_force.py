"""Random small grammars, and their right answers by methods that share nothing with the compiler.

A grammar is {lhs: {rhs: probability}}. Upper-case letters are nonterminals, and "S" starts.
"""

import math
from functools import cache
from itertools import combinations_with_replacement, product

from hypothesis import assume
from hypothesis import strategies as st

SENTENCES = [list(words) for length in range(4) for words in product("ab", repeat=length)] + [list("abab")]


@st.composite
def grammars(draw):
    names = "SABC"[: draw(st.integers(1, 4))]
    sides = st.lists(st.sampled_from(names + "ab"), max_size=4).map(tuple)
    short = st.lists(st.sampled_from(names + "ab"), max_size=1).map(tuple)
    counts = {lhs: draw(st.dictionaries(sides | short, st.integers(1, 9), min_size=1, max_size=4)) for lhs in names}
    return {lhs: {rhs: (n, sum(rules.values())) for rhs, n in rules.items()} for lhs, rules in counts.items()}


def source(grammar, weighted):
    def alternative(rhs, weight):
        symbols = " ".join(symbol if symbol.isupper() else f"'{symbol}'" for symbol in rhs)
        return f"{symbols} [{weight[0]}/{weight[1]}]" if weighted else symbols

    return "\n".join(
        f"{lhs} -> {' | '.join(alternative(*rule) for rule in rules.items())}" for lhs, rules in grammar.items()
    )


def forest(grammar, words):
    """For each derivable (symbol, start, end), its (probability, children), by trying every way to cut."""
    ways = {}
    for start, end in combinations_with_replacement(range(len(words) + 1), 2):
        for lhs, rules in grammar.items():
            ways[lhs, start, end] = own = []
            for rhs, (count, total) in rules.items():
                if not rhs:
                    own += [(count / total, ())] * (start == end)
                    continue
                for cuts in combinations_with_replacement(range(start, end + 1), len(rhs) - 1):
                    children = tuple(zip(rhs, (start, *cuts), (*cuts, end)))
                    if all(symbol.isupper() or words[i:j] == [symbol] for symbol, i, j in children):
                        own.append((count / total, children))
    alive = {(word, i, i + 1) for i, word in enumerate(words)}
    while new := {item for item, own in ways.items() if any(alive.issuperset(c) for _, c in own)} - alive:
        alive |= new
    return {item: [way for way in own if alive.issuperset(way[1])] for item, own in ways.items() if item in alive}


def count(grammar, words):
    items = forest(grammar, words)
    known = {}

    def of(item):
        if item not in known and item in items:
            known[item] = math.inf  # met again while it is being counted: a cycle
            known[item] = sum(math.prod(map(of, children)) for _, children in items[item])
        return known.get(item, 1)

    return of(("S", 0, len(words))) if ("S", 0, len(words)) in items else 0


def total(grammar, words):
    items = forest(grammar, words)
    value = dict.fromkeys(items, 0.0)
    for length in range(len(words) + 1):
        level = [item for item in items if item[2] - item[1] == length]
        for _ in range(3000):
            before = [value[item] for item in level]
            for item in level:
                value[item] = sum(p * math.prod(value.get(c, 1) for c in children) for p, children in items[item])
            if before == [value[item] for item in level]:
                break
        else:
            assume(False)  # a double root, which iteration does not reach; test_transforms has one by hand
    return value.get(("S", 0, len(words)), 0.0)


def trees(grammar, words, nodes):
    """(brackets, probability, size) of every tree that has at most so many nodes."""
    items = forest(grammar, words)

    @cache
    def of(item, room):
        if item[0].islower():
            return [(item[0], 1.0, 0)]
        found = []
        for p, children in items.get(item, ()) if room else ():
            partial = [((), p, 1)]
            for child in children:
                partial = [
                    ((*texts, text), q * r, size + more)
                    for texts, q, size in partial
                    for text, r, more in of(child, room - size)
                ]
            found += [(f"({item[0]} {' '.join(texts)})", q, size) for texts, q, size in partial]
        return found

    return of(("S", 0, len(words)), nodes)


def probability(grammar, tree):
    """Of a grammarc tree. Fails if it uses a rule that the grammar lacks."""
    rules = (
        grammar[node.label][tuple(getattr(child, "label", child) for child in node.children)]
        for node in tree.subtrees()
    )
    return math.prod(count / total for count, total in rules)


def reachable(grammar, first, related):
    """The symbols that one or more steps of a relation on right sides lead to."""
    empty = {lhs for lhs in grammar if (lhs, 0, 0) in forest(grammar, [])}
    found, agenda = set(), [first]
    for lhs in agenda:
        for rhs in grammar[lhs]:
            for at, symbol in enumerate(rhs):
                if symbol.isupper() and symbol not in found and empty.issuperset(related(rhs, at)):
                    found.add(symbol)
                    agenda.append(symbol)
    return found
