"""The parser against brute force on generated grammars."""

import math
from itertools import islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammarc import NoParse
from tests import brute_force
from tests.brute_force import SENTENCES, grammars, source
from tests.helpers import parser_for

pytestmark = pytest.mark.usefixtures("both_engines")


@given(grammars(), st.booleans())
def test_count_and_accepts(grammar, weighted):
    parser = parser_for(source(grammar, weighted))
    for words in SENTENCES:
        expected = brute_force.count(grammar, words)
        assert (parser.count(words), parser.accepts(words)) == (expected, expected > 0)


@given(grammars())
def test_total_probability(grammar):
    parser = parser_for(source(grammar, True))
    for words in SENTENCES:
        assert math.exp(parser.logprob(words)) == pytest.approx(brute_force.total(grammar, words), rel=1e-9, abs=0)


@given(grammars(), st.booleans())
def test_trees_come_best_first_and_none_is_skipped(grammar, weighted):
    parser = parser_for(source(grammar, weighted))
    for words, best in zip(SENTENCES, parser.parse_many(SENTENCES)):
        found = list(islice(parser.parses(words), 12))
        assert len(set(found)) == len(found) == min(12, brute_force.count(grammar, words))
        assert best == next(iter(found), None)
        merits = [brute_force.probability(grammar, tree) for tree in found]
        if weighted:
            assert [math.exp(tree.logprob) for tree in found] == pytest.approx(merits, rel=1e-9)
        else:
            merits = [1 / len(list(tree.subtrees())) for tree in found]
        assert all(tree.leaves() == words for tree in found)
        assert all(a >= b * (1 - 1e-9) for a, b in pairwise(merits))
        for text, p, size in brute_force.trees(grammar, words, 7):
            if len(found) < 12 or (p if weighted else 1 / size) > merits[-1] * (1 + 1e-9):
                assert text in map(str, found)


@given(grammars())
def test_a_failure_points_past_the_longest_prefix_of_a_sentence(grammar):
    # A symbol's twin derives the prefixes of what the symbol derives.
    twins = dict(zip("SABC", "WXYZ"))
    alive = set("ab")
    for _ in grammar:
        alive |= {lhs for lhs, rules in grammar.items() if any(map(alive.issuperset, rules))}
    prefixes = {lhs.replace("S", "T"): {} for lhs in grammar} | {twins[lhs]: {} for lhs in grammar}
    for lhs, rules in grammar.items():
        for rhs in filter(alive.issuperset, rules):
            renamed = tuple(symbol.replace("S", "T") for symbol in rhs)
            prefixes[lhs.replace("S", "T")][renamed] = prefixes[twins[lhs]][()] = (1, 1)
            prefixes[twins[lhs]] |= {(*renamed[:at], twins.get(s, s)): (1, 1) for at, s in enumerate(rhs)}
    prefixes["S"] = {("W",): (1, 1)}
    viable = {tuple(words) for words in SENTENCES[:15] if ("S", 0, len(words)) in brute_force.forest(prefixes, words)}
    parser = parser_for(source(grammar, False))
    for words in SENTENCES[:7]:
        if not parser.accepts(words):
            with pytest.raises(NoParse) as failure:
                parser.parse(words)
            at = max((n for n in range(len(words) + 1) if tuple(words[:n]) in viable), default=0)
            expected = {f"'{word}'" for word in "ab" if (*words[:at], word) in viable}
            expected |= {"the end of the sentence"} if brute_force.count(grammar, words[:at]) else set()
            assert (failure.value.position, set(failure.value.expected)) == (at, expected)


patterns = st.recursive(
    st.sampled_from("ab"),
    lambda inner: (
        st.tuples(st.just(" "), inner, inner)
        | st.tuples(st.just("|"), inner, inner).filter(lambda node: node[1] != node[2])
        | st.tuples(st.sampled_from(["?", "*", "+", "{2}", "{1,3}", "{,2}", "{2,}"]), inner)
    ),
    max_leaves=4,
)
COUNTS = {"?": (0, 1), "*": (0, 9), "+": (1, 9), "{2}": (2, 2), "{1,3}": (1, 3), "{,2}": (0, 2), "{2,}": (2, 9)}


def written(pattern):
    if isinstance(pattern, str):
        return f"'{pattern}'"
    return f"({pattern[0].join(map(written, pattern[1:]))}){pattern[0] if len(pattern) == 2 else ''}"


def matches(pattern, words, start):
    """(end, probability) of each derivation, straight from the definitions in the manual."""
    if isinstance(pattern, str):
        return [(start + 1, 1)] * (words[start : start + 1] == [pattern])
    if pattern[0] == "|":
        return [(end, p / 2) for side in pattern[1:] for end, p in matches(side, words, start)]
    if pattern[0] == " ":
        return [
            (end, p * q) for at, p in matches(pattern[1], words, start) for end, q in matches(pattern[2], words, at)
        ]
    (least, most), found, partial = COUNTS[pattern[0]], [], [(start, 1)]
    for copies in range(most + 1):
        if least <= copies < most:
            partial = [(end, p / 2) for end, p in partial]
        found += partial * (copies >= least)
        partial = [(end, p * q) for at, p in partial for end, q in matches(pattern[1], words, at)]
    return found


def repeats_empty(pattern):
    if isinstance(pattern, str):
        return False
    unbounded = pattern[0] in ("*", "+", "{2,}")
    return any(map(repeats_empty, pattern[1:])) or (unbounded and bool(matches(pattern[1], [], 0)))


@given(patterns.filter(lambda pattern: not repeats_empty(pattern)))
def test_groups_and_repetitions(pattern):
    parser = parser_for(f"S -> {written(pattern)} [1]")
    for words in SENTENCES:
        ways = [p for end, p in matches(pattern, words, 0) if end == len(words)]
        assert parser.count(words) == len(ways)
        assert math.exp(parser.logprob(words)) == pytest.approx(sum(ways))
        assert [str(tree) for tree in islice(parser.parses(words), 3)] == [f"(S {' '.join(words)})"] * min(3, len(ways))
