from collections import Counter
from itertools import islice, product

import pytest
from hypothesis import given

import grammarc
from benchmarks import grammars as real
from tests import brute_force
from tests.helpers import model_for, needs_data

LENIENT = {"allow": ["undefined-symbol"]}


def first(source, count, **options):
    return [" ".join(words) for words in islice(grammarc.generate(model_for(source), **options), count)]


@given(brute_force.grammars())
def test_each_sentence_comes_once_and_shortest_first(grammar):
    model = grammarc.compile_text(brute_force.source(grammar, weighted=False))
    candidates = [list(words) for length in range(5) for words in product("ab", repeat=length)]
    language = [words for words in candidates if ("S", 0, len(words)) in brute_force.forest(grammar, words)]
    found = list(grammarc.generate(model, max_length=4))
    assert sorted(found) == sorted(language)
    assert list(map(len, found)) == sorted(map(len, found))
    assert list(islice(grammarc.generate(model), len(found))) == found
    if language:
        assert all(words in language for words in islice(grammarc.generate(model, seed=1, max_length=4), 5))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("S -> 'very' S | 'good'", ["good", "very good", "very very good"]),
        ("S -> S S | S | 'a' |", ["", "a", "a a"]),
        ("S -> A | 'x'; A -> S | 'y'", ["x", "y"]),
        ("S -> 'a' | 'b'{70}", ["a", " ".join("b" * 70)]),
        ("S -> S", []),
        ("S -> 'New York' | 'a' 'b' 'c' | 'New' 'York' | 'Hi'i", ["Hi", "New York", "a b c"]),
        (r"S -> /\d+/ <NN.*> . [length(word) = '2']", [r"/\d+/ <NN.*> [any] [length(word) = '2']"]),
        ("S -> 'to' @city; list city:; 'Big Apple' -> 'New York'; 'Oslo'", ["to Oslo", "to Big Apple"]),
    ],
)
def test_the_first_sentences(source, expected):
    assert first(source, 3) == expected


def test_a_vast_language_is_lazy():
    assert first("S -> W{40}; W -> 'a' | 'b' | 'c'", 2) == ["a " * 39 + "a", "a " * 39 + "b"]


def test_a_sentence_past_the_limit_is_refused():
    with pytest.raises(grammarc.LimitError):
        first("S -> A{100}; A -> 'a'{100}", 1)


def test_samples_follow_the_weights():
    counts = Counter(first("S -> A [.5] | 'b' [.3] | 'c' [.2]; A -> 'a' [.2] | N; N -> N N", 6000, seed=0))
    assert [counts[word] / 6000 for word in "abc"] == pytest.approx([1 / 6, 3 / 6, 2 / 6], abs=0.02)


def test_a_seed_gives_the_same_everywhere():
    # Random(7).random() gives .324 .151 .651 .072 .536 .366, and each sentence takes two: its start, and its word.
    assert first("S -> 'a' [.1] | 'b' [.2] | 'c' [.7]", 3, seed=7) == ["b", "a", "c"]


@pytest.mark.parametrize(
    "source", ["S -> S S S [0.999999] | 'a'", "S -> S [0.999999999] | 'a'", "S -> 'a' E; E -> E E E [0.999999] |"]
)
def test_sampling_ends_whatever_the_weights(source):
    parser = model_for(source).parser()
    assert all(parser.accepts(each) and len(each.split()) <= 9 for each in first(source, 2, seed=3, max_length=9))


def test_the_command(cli, files):
    files({"g.grm": "S -> 'very' S | 'good' @x\nlist x:\n%file 'x.txt'", "x.txt": "day"})
    grammarc.compile("g.grm").save("g.grmc")
    assert cli("generate", "g.grmc", "-n", "2").stdout == "good day\nvery good day\n"
    for options in ([], ["--seed", "1"]):
        done = cli("generate", "g.grmc", "--max-length", "1", *options)
        assert (done.returncode, done.stdout) == (1, "")


@needs_data
@pytest.mark.parametrize("path", [real.ATIS, real.COMMANDTALK])
def test_real_grammars(path):
    model = grammarc.compile(path, **LENIENT)
    found = [tuple(words) for words in islice(grammarc.generate(model), 2000)]
    assert len(set(found)) == 2000
    assert all(map(model.parser().accepts, map(list, found[::20])))
