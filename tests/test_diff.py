import json
import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from benchmarks import grammars as real
from tests import brute_force
from tests.helpers import model_for, needs_data

SENTENCES = [list(words) for length in range(4) for words in product("ab", repeat=length)]


@st.composite
def pairs(draw):
    """A grammar, and the same with one symbol's rules drawn anew."""
    old, other = draw(brute_force.grammars()), draw(brute_force.grammars())
    symbol = draw(st.sampled_from(sorted(other)))
    return old, other | old | {symbol: other[symbol]}


def search(old, new, **options):
    return grammarc.shortest_difference(model_for(old), model_for(new), **options)


def found_and_right(pair, by, differs):
    models = [grammarc.compile_text(brute_force.source(each, by == "probability")) for each in pair]
    found = grammarc.shortest_difference(*models, by=by, max_length=3)
    right = next((len(words) for words in SENTENCES if differs(words)), None)
    return found, found.difference and len(found.difference.sentence.split()), right


@given(pairs())
def test_the_shortest_by_acceptance(pair):
    def differs(words):
        return len({brute_force.count(each, words) > 0 for each in pair}) > 1

    _, length, right = found_and_right(pair, "acceptance", differs)
    assert length == right


@settings(max_examples=80)
@given(pairs())
def test_the_shortest_by_trees(pair):
    def differs(words):
        counts = {brute_force.count(each, words) for each in pair}
        return len(counts) > 1 or len({frozenset(t[0] for t in brute_force.trees(g, words, 7)) for g in pair}) > 1

    found, length, right = found_and_right(pair, "trees", differs)
    if not found.partly_compared and right is not None:  # the oracle sees only small trees
        assert length <= right
    if found.difference:
        assert found.difference.old != found.difference.new


@settings(max_examples=50)
@given(pairs())
def test_the_shortest_by_probability(pair):
    def differs(words):
        return not math.isclose(*(brute_force.total(each, words) for each in pair), rel_tol=1e-8)

    _, length, right = found_and_right(pair, "probability", differs)
    assert length == right


@pytest.mark.parametrize(
    ("old", "new", "change", "sentence"),
    [
        ("S -> 'a'+", "S -> 'a'{1,8}", "lost", "a a a a a a a a a"),
        ("S -> S 'a' | 'a'", "S -> 'a' S | 'a'", "trees", "a a"),
        ("S -> A; A -> 'a'", "%label B A; S -> A; A -> 'a'", "trees", "a"),
        ("S -> 'a' [.5] | 'b' 'b'", "S -> 'a' [.5] | 'b' 'b' [.25] | 'c' 'c' 'c'", "probability", "b b"),
        ("S -> A [.2] | B; A -> 'a'; B -> 'a'", "S -> A [.3] | B; A -> 'a'; B -> 'a'", "probability", "a"),
        ("S -> 'a'", "S -> 'a'?", "gained", ""),
        ("S -> x='a'", "S -> y='a'", "fields", "a"),
        ("S -> 'hi'", "S -> 'hi'i", "gained", "HI"),
        (r"S -> 'n' /\d+/", r"S -> 'n' /\d\d?/", "lost", "n 000"),
        ("S -> <DT> <NN>", "S -> <DT> <NNS?>", "gained", "x/DT x/NNS"),
        ("S -> @c; list c:; 'Oslo'", "S -> @c; list c:; 'Oslo' | 'New York'", "gained", "New York"),
        ("S -> 'a' 'a' | .", "%unknown .; S -> 'a' 'a' | .", "lost", "a"),
        ("%let w = word = 'a'; S -> [w]", "%let w = word = 'a' | 'b'; S -> [w]", "gained", "b"),
        ("grammar one:; S -> 'a'; T -> 'b'", "grammar two:; %start S | T; S -> 'a'; T -> 'b'", "gained", "b"),
    ],
)
def test_each_kind_of_difference_is_found(old, new, change, sentence):
    found = search(old, new).difference
    assert (found.change, found.sentence) == (change, sentence)


def test_a_search_says_how_far_it_got():
    old, new = "S -> 'a'+", "S -> 'a'{1,8}"
    assert search(old, new, max_length=8)[:4] == (None, 8, False, False)
    assert search(old, new, time_limit=0)[:3] == (None, 0, True)
    assert search("S -> 'a' | 'b' S", "S -> 'b' S; S -> 'a'; U -> 'c'").same_rules
    assert search("S -> /a/", "S -> /[a]/").by_example
    assert search("S -> S S | 'a'", "%label S T; S -> T T | 'a'; T -> T T | 'a'", max_length=9).partly_compared == 1


def test_words_that_behave_alike_are_tried_once():
    words = " | ".join(f"'w{number}'" for number in range(500))
    assert search(f"S -> W*; W -> {words}", f"S -> W{{0,9}}; W -> {words}").length == 9


def test_a_corpus_shows_labels_and_spans():
    base = "lexicon tag:; 'a' -> D; * -> N; chunk x:; "
    old, new = model_for(base + "X: {<N>}"), model_for(base.replace("'a'", "'a' | 'the'") + "X: {<N>+}")
    found = grammarc.diff(old, new, ["a cat", "the cat", "a b c"])
    assert [(each.number, each.section, each.old, each.new) for each in found.differences] == [
        (2, "tag", "the/N", "the/D"),
        (2, "x", "[X the] [X cat]", "the [X cat]"),
        (3, "x", "a [X b] [X c]", "a [X b c]"),
    ]


def test_exit_statuses(cli, files):
    files({"a.grm": "S -> 'a' | 'b'", "b.grm": "S -> 'a' | 'c'", "c.txt": "a\nb\n\nc\nd", "same.txt": "a"})
    done = cli("diff", "a.grm", "b.grm", "c.txt", "--format", "json")
    changes = [(each["sentence"], each["change"]) for each in json.loads(done.stdout)["differences"]]
    assert (done.returncode, changes) == (1, [("b", "lost"), ("c", "gained")])
    assert cli("diff", "a.grm", "b.grm", "same.txt").returncode == 0
    assert cli("diff", "a.grm", "b.grm", "--time-limit", "0").returncode == 3


@needs_data
def test_one_rule_added_to_atis():
    text = real.ATIS.read_text(encoding="latin-1")
    old = grammarc.compile_text(text)
    start = old.parser().parse(next(grammarc.generate(old))).label
    new = grammarc.compile_text(f"{text}\n{start} -> {start} 'and' 'and' 'and' 'and' {start}")
    found = grammarc.shortest_difference(old, new).difference
    assert len(found.sentence.split()) == 6
