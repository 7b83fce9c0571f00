"""Groups and repetitions with features, against a matcher that tries every way through a rule."""

import math
from collections import Counter, defaultdict
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarc
from grammarc.core import limits
from grammarc.workbench.coverage import coverage
from grammarc.workbench.export import export
from tests.helpers import diagnostics, lines, model_for, parser_for

WORDS = {"p": {"F": "u", "G": "v"}, "q": {"F": "u", "G": "u"}, "r": {"F": "v"}}
FORMS = "A[F=u, G=v] -> 'p'; A[F=u, G=u] -> 'q'; A[F=v] -> 'r'"

# An item is ("A", features), ("group", alternatives), or a mark and the item that it applies to.
LEAVES = st.dictionaries(st.sampled_from("FG"), st.sampled_from(["u", "v", "?x", "?y"]), max_size=1).map(
    lambda features: ("A", features)
)


@st.composite
def restyled(draw, item):
    """The same item with other features, as alternatives drawn apart would seldom be alike."""
    mark, inner = item
    if mark == "group":
        return mark, [[draw(restyled(each)) for each in side] for side in inner]
    return draw(LEAVES) if mark == "A" else (mark, draw(restyled(inner)))


@st.composite
def choices(draw, items):
    sides = draw(st.lists(st.lists(items, min_size=1, max_size=2), min_size=1, max_size=2))
    return "group", [*sides, [draw(restyled(each)) for each in sides[0]]]


SOLID = LEAVES | choices(LEAVES)
ITEMS = SOLID | st.tuples(st.sampled_from(["?", "*", "x="]), SOLID)
RULES = choices(ITEMS | choices(ITEMS))


def spelt(item):
    mark, inner = item
    if mark == "A":
        return "A" + "".join(f"[{name}={value}]" for name, value in inner.items())
    if mark == "group":
        return f"({' | '.join(' '.join(map(spelt, side)) for side in inner)})"
    return f"x={spelt(inner)}" if mark == "x=" else spelt(inner) + mark


def bare(item):
    mark, inner = item
    if mark == "group":
        return frozenset(tuple(map(bare, side)) for side in inner)
    return mark if mark == "A" else (mark, bare(inner))


def ways(items, words, bound):
    """Each way to match the start of the words: its choices without features, what is left, bindings and weight."""
    if not items:
        yield (), words, bound, 1.0
        return
    (mark, inner), *rest = items
    if mark == "A":
        if not words:
            return
        bound = dict(bound)
        for name, wanted in inner.items():
            value = WORDS[words[0]].get(name)
            if value and value != (bound.setdefault(wanted, value) if wanted[0] == "?" else wanted):
                return
        yield from ways(rest, words[1:], bound)
        return
    sides = inner if mark == "group" else {"?": [[inner], []], "*": [[inner, items[0]], []], "x=": [[inner]]}[mark]
    for side in sides:
        for path, left, after, weight in ways([*side, *rest], words, bound):
            yield (tuple(map(bare, side)), *path), left, after, weight / len(sides)


def readings(rule, words):
    found = defaultdict(float)
    for path, left, bound, weight in ways([rule], words, {}):
        if not left:
            found[f"S[H={bound.get('?y', '?a')}]", path] += weight / len(WORDS) ** len(words)
    return found


@given(RULES, st.booleans())
def test_a_reading_is_a_way_through_the_rule_without_its_features(rule, weighted):
    source = f"{'%normalize; ' * weighted}%start S; S[H=?y] -> {spelt(rule)[1:-1]}; {FORMS}"
    parser = parser_for(source)
    for words in (each for length in (1, 2, 3) for each in product(WORDS, repeat=length)):
        wanted, trees = readings(rule, words), list(parser.parses(list(words)))
        if weighted and wanted:
            assert math.exp(parser.logprob(list(words))) == pytest.approx(sum(wanted.values()))
        if weighted and "*" in source:
            assert {tree.label for tree in trees} == {label for label, _ in wanted}
            continue
        assert Counter(tree.label for tree in trees) == Counter(label for label, _ in wanted)
        if weighted:
            assert sorted(math.exp(tree.logprob) for tree in trees) == pytest.approx(sorted(wanted.values()))


@pytest.mark.parametrize(
    "side",
    [
        "(A[F=?x] | A[G=?x]) A[H=?x]",
        "(A[F=?x] | A[G=?x])+",
        "A[F=u]+ | A[G=v]+",
        "x=A[F=u] A | x=A[G=v] A",
        "(A[F=u] A? | A[G=v] A[F=u]?)",
    ],
)
@pytest.mark.parametrize("weights", ["", "%normalize; "])
def test_the_same_tree_comes_once(side, weights):
    model = model_for(f"{weights}S -> {side}; A[F=u, G=v] -> 'p'")
    for parser in (model.parser(), grammarc.compile_text(export(model)).parser()):
        (tree,) = parser.parses("p p")
        assert str(tree) == "(S (A[F=u,G=v] p) (A[F=u,G=v] p))"
        assert tree.fields == ({"x": "p"} if "x=A" in side else {})


def test_weights_that_shift_with_each_repeat_stay_apart():
    parser = parser_for("S -> (A[F=?x] [0.3] | A[G=?x] [0.7])*; A[F=u, G=v] -> 'p'")
    assert [math.exp(tree.logprob) for tree in parser.parses("p p")] == pytest.approx([0.49 / 8, 0.09 / 8])


def test_coverage_credits_both_rules_of_one_reading(tmp_path):
    (tmp_path / "g.grm").write_text(lines(f"S -> A[F=u]+ | A[G=v]+ | A[F=v]+; {FORMS}"))
    unused = coverage(tmp_path / "g.grm", ["p p"]).unused
    assert [each.text for each in unused if each.text[0] == "S"] == ["S -> A[F=v]+"]


def test_too_many_sets_of_outcomes_are_an_error(monkeypatch):
    monkeypatch.setattr(limits, "FEATURE_RULES", 5_000)
    names = "BCDEFGHIJK"
    forms = (f"A[{', '.join(f'{each}={int(each == name)}' for each in names)}] -> '{name}'" for name in names)
    source = f"S -> {' | '.join(f'A[{name}=0]*' for name in names)}; {'; '.join(forms)}"
    (found,) = diagnostics(source, "too-large")
    assert "differ only in their features" in found.message
