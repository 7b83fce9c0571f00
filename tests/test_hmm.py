import math
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import chain, pairwise, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from grammarc.runtime.hmm_weights import Weights
from grammarc.runtime.model import opened
from grammarc.training import hmm_em
from grammarc.workbench import export_hmm
from tests.helpers import codes, diagnostics, fixed, model_for, needs_data

WEATHER = Path(__file__).parents[1] / "examples" / "weather.grm"
TINY = "the/D cat/N naps/V\na/D dog/N runs/V\n"
SETTINGS = ["", "%order 1", "%smoothing laplace", "%order 1; %smoothing lidstone 0.1", "%smoothing held-out"]
STATES, WORDS = "ABC", "xyz"


def trained(files, text, more=""):
    files({"train.tagged": text})
    return model_for(f"hmm tag:; %train 'train.tagged'; {more}")


def exported(model):
    return grammarc.compile_text("\n".join([f"hmm {model.tables[0].name}:", *export_hmm.lines(model.tables[0])]))


def corpus(sentences, labels=4, words=12, seed=0):
    """Each word leans towards some labels, and each label towards the next."""
    chance = random.Random(seed)
    rows = []
    for _ in range(sentences):
        tags = [chance.randrange(labels)]
        for _ in range(chance.randrange(6)):
            tags.append((tags[-1] + chance.choice([1, 1, 2])) % labels)
        rows.append(" ".join(f"w{(tag * words // labels + chance.randrange(5)) % words}/T{tag}" for tag in tags))
    return "\n".join(rows)


def untagged(text):
    return [[token.split("/")[0] for token in line.split()] for line in text.splitlines()]


class Written:
    """An HMM from counts, and its probabilities by enumeration."""

    def __init__(self, counts, ends):
        counts = iter(counts)

        def shares(outcomes):
            own = [next(counts) for _ in outcomes]
            own[0] += not any(own)
            return {outcome: Fraction(count, sum(own)) for outcome, count in zip(outcomes, own)}

        self.ends = ends
        self.moves = {None: shares(STATES)} | {state: shares([*STATES, *[None] * ends]) for state in STATES}
        self.words = {state: shares(WORDS) for state in STATES}

    def source(self):
        found = ["hmm tag:", "%start " + " | ".join(f"{s} [{self.moves[None][s]}]" for s in STATES)]
        if self.ends:
            found.append("%end " + " | ".join(f"{s} [{self.moves[s][None]}]" for s in STATES))
        found += [f"{a} -> {b} [{self.moves[a][b]}]" for a in STATES for b in STATES]
        return "; ".join(found + [f"{a} -> '{w}' [{self.words[a][w]}]" for a in STATES for w in WORDS])

    def steps(self, path):
        return list(pairwise([None, *path, *[None] * self.ends]))

    def paths(self, words):
        joint = {
            path: math.prod(self.moves[a][b] for a, b in self.steps(path))
            * math.prod(self.words[state][word] for state, word in zip(path, words))
            for path in product(STATES, repeat=len(words))
        }
        return {path: value for path, value in joint.items() if value}


written = st.builds(Written, st.lists(st.integers(0, 5), min_size=24, max_size=24), st.booleans())
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4)


def test_the_weather(both_engines):
    tagger = grammarc.compile(WEATHER).tagger()
    assert tagger.tag("walk shop clean") == ["Sun", "Rain", "Rain"]
    assert math.exp(tagger.logprob("walk shop clean")) == pytest.approx(0.033612, abs=1e-12)
    assert tagger.tag_many(["walk swim", "", "walk"]) == [["_", "_"], [], ["Sun"]]
    assert tagger.logprob("walk swim") == -math.inf
    assert grammarc.check(WEATHER) == []


@settings(max_examples=60)
@given(written, sentences)
def test_written_models_match_enumeration(hmm, words):
    tagger, paths = model_for(hmm.source()).tagger(), hmm.paths(words)
    total = sum(paths.values())
    assert math.exp(tagger.logprob(words)) == pytest.approx(total)
    assert {tuple(path): math.exp(value) for path, value in tagger.nbest(words, 99)} == pytest.approx(
        {path: value / total for path, value in paths.items()}
    )
    if paths:
        assert paths[tuple(tagger.tag(words))] == max(paths.values())
        for position, row in enumerate(tagger.marginals(words)):
            assert row == pytest.approx({s: sum(v for p, v in paths.items() if p[position] == s) / total for s in row})


def test_any_case_other_words_and_counts():
    model = model_for("hmm t:; %normalize; A -> A | B | 'Go'i [3] | .; B -> B | 'it’s' [4] | 'no' [0] | . [1]")
    for tagger in (model.tagger(), exported(model).tagger()):
        found = [math.exp(tagger.logprob([word])) for word in ("GO", "it's", "it’s", "other", "no")]
        assert found == pytest.approx([3 / 8, 2 / 5, 2 / 5, 1 / 8 + 1 / 10, 0])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("A -> A [0.5] | 'x'", ["probability-sum"]),
        ("A -> A | 'x' [0.5] | 'y' [0.4]", ["probability-sum"]),
        ("%start A [0.5]; A -> A | 'x'", ["probability-sum"]),
        ("%end A [0.5]; A -> A [1] | 'x'", ["probability-sum"]),
        ("%end A; A -> 'x'", []),
        ("A -> 'x'", ["probability-sum"]),
        ("A -> A", ["probability-sum"]),
        ("A -> B | 'x'", ["undefined-symbol"]),
        ("%start B; A -> A | 'x'", ["undefined-symbol"]),
        ("%end B; A -> A | 'x'", ["undefined-symbol"]),
        ("%start A; A -> A | 'x'; B -> A | 'x'", ["unreachable-symbol"]),
        ("%end A; A -> B | 'x'; B -> B | 'x'", ["unproductive-symbol"]),
        ("A -> A | 'x' | 'x'", ["duplicate-rule"]),
        ("A -> A | A | 'x'", ["duplicate-rule"]),
        ("A -> A | 'x'i | 'X'", ["bad-rule"]),
        ("A -> 'x' A", ["bad-rule"]),
        ("A -> A | /x/", ["bad-rule"]),
        ("A -> A | 'x' |", ["bad-rule"]),
        ("A -> B | 'x'; B -> A | 'x", ["syntax"]),
        ("%start A A; A -> A | 'x'", ["bad-directive"]),
        ("%start A", ["empty-section"]),
        ("%train 'a.tagged'; %order 2; %smoothing laplace", ["bad-directive"]),
        ("%train 'a.tagged'; %smoothing lidstone", ["bad-directive"]),
        ("%train 'a.tagged'; %smoothing lidstone 0", ["bad-directive"]),
        ("%train 'a.tagged'; %smoothing laplace 2", ["bad-directive"]),
        ("%train 'a.tagged'; %iterations 2", ["bad-directive"]),
        ("%train 'a.tagged'; %start A", ["bad-directive"]),
        ("%train 'a.tagged'; A -> A | 'x'", ["bad-rule"]),
        ("%train 'a.tok'", ["unknown-column"]),
        ("%train 'a.tok'; %train 'a.tagged'; %order 2", ["bad-directive"]),
        ("A -> A | 'x'; brill tag:; B -> A", ["unknown-tag"]),
    ],
)
def test_diagnostics(files, source, expected):
    files({"a.tagged": TINY, "a.tok": "x"})
    assert codes(f"hmm tag:; {source}") == expected


@pytest.mark.parametrize("rule", ["Rain -> Rian | 'x'", "Rain -> Rain | 'x' [0.2] | 'y' [0.3]"])
def test_fixes_mend(rule):
    (found,) = diagnostics(f"hmm t:; {rule}")
    assert codes(fixed(f"hmm t:; {rule}", found.fixes[0])) == []


@pytest.mark.parametrize("more", SETTINGS)
def test_unknown_words_and_long_sentences(files, more):
    tagger = trained(files, TINY, more).tagger()
    assert tagger.tag("the yak naps") == ["D", "N", "V"]
    assert -math.inf < tagger.logprob("the cat naps " * 400) < 0
    assert tagger.tag("the cat naps", pinned={1: "V"})[1] == "V"


def test_laplace_by_hand(files):
    # Three first states; three next ones or the end; six words or any other.
    tagger = trained(files, TINY, "%smoothing laplace").tagger()
    expected = 3 / 5 * 2 / 9 * 1 / 6 + 2 * (1 / 5 * 1 / 9) * (1 / 6 + 3 / 6) / 2
    assert math.exp(tagger.logprob("the")) == pytest.approx(expected)


def test_held_out_smoothing_fits_new_text_better_than_laplace(files):
    text, new = corpus(100, words=60), untagged(corpus(30, words=60, seed=1))
    tuned, laplace = (trained(files, text, f"%smoothing {name}").tagger() for name in ("held-out", "laplace"))
    assert sum(map(tuned.logprob, new)) > sum(map(laplace.logprob, new)) + 10


def test_trigrams_see_two_labels_back_and_suffixes_guess(files):
    text = "a/A m/M x/P\nb/B m/M x/Q\n" * 20 + "running/G\njumping/G\nslowly/R\nbadly/R\nOslo/N\nRome/N\n"
    tagger = trained(files, text).tagger()
    assert ["".join(tags) for tags in tagger.tag_many(["a m x", "b m x"])] == ["AMP", "BMQ"]
    assert tagger.tag_many(["eating", "oddly", "Beijing"]) == [["G"], ["R"], ["N"]]


def test_trigram_transitions_sum_to_one(files):
    table = trained(files, corpus(50))._stages[0]._chain
    assert np.exp(table.transitions).reshape(-1, table.width).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("more", SETTINGS)
def test_span_labels_stay_legal(files, more):
    # The second corpus has one slip.
    good = "to/O New/B-LOC York/I-LOC\n"
    for text in (good * 3, good * 600 + "to/O York/I-LOC"):
        tagger = trained(files, text, more).tagger()
        for words in ("York", "to York", "York York new to"):
            found = [["O", *labels] for labels, _ in tagger.nbest(words, 99)]
            assert found and not any(("O", "I-LOC") in pairwise(labels) for labels in found)


def test_hundreds_of_labels(files):
    text = corpus(3000, labels=450, words=2000)
    model = trained(files, text)
    assert len(model._stages[0]._chain.transitions) < 450**3 / 50
    found = model.tagger().tag_many([*untagged(text)[:20], ["new"] * 9])
    right = [token.endswith(f"/{label}") for token, label in zip(text.split(), chain(*found[:20]))]
    assert sum(right) > 0.9 * len(right)
    assert "_" not in found[20]


@settings(max_examples=40)
@given(written, st.lists(sentences, min_size=1, max_size=3))
def test_a_round_of_baum_welch_matches_enumeration(tmp_path_factory, hmm, text):
    path = tmp_path_factory.mktemp("text") / "a.tok"
    path.write_text("\n".join(map(" ".join, text)))
    source = f"{hmm.source()}; %train '{path.as_posix()}'; %iterations 1"
    if not all(map(hmm.paths, text)):
        with pytest.raises(grammarc.CompileError, match="bad-data"):
            model_for(source)
        return
    moves, words = ({state: Counter() for state in [None, *STATES]} for _ in range(2))
    for sentence in text:
        paths = hmm.paths(sentence)
        for states, value in paths.items():
            for counts, pairs in ((moves, hmm.steps(states)), (words, zip(states, sentence))):
                for a, b in pairs:
                    counts[a][b] += value / sum(paths.values())
    weights, number = Weights.read(model_for(source).tables[0]), [*STATES, None].index
    emissions = weights.emissions.table(weights.floor)
    for state in [None, *STATES]:
        for other, old in hmm.moves[state].items():
            expected = moves[state][other] / moves[state].total() if moves[state] else old
            assert weights.transitions[number(state), number(other)] == pytest.approx(expected, abs=1e-9)
        for word, old in hmm.words.get(state, {}).items():
            expected = words[state][word] / words[state].total() if words[state] else old
            assert emissions[weights.words.index(word), number(state)] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "start", ["%train 'few.tagged'", "A -> A [0.6] | B | 'w1' [0.2] | 'w7' | .; B -> A | B | 'w1' | 'w7' [0.1] | ."]
)
def test_every_round_raises_the_likelihood(files, monkeypatch, start):
    monkeypatch.setattr(hmm_em, "_CELLS", 400)
    text = untagged(corpus(60, seed=1))
    files({"few.tagged": corpus(3), "plain.tok": "\n".join(map(" ".join, text))})
    taggers = [model_for(f"hmm tag:; {start}; %train 'plain.tok'; %iterations {n}").tagger() for n in range(6)]
    likelihoods = [sum(map(tagger.logprob, text)) for tagger in taggers]
    assert all(a < b for a, b in pairwise(likelihoods))


def test_baum_welch_names_a_word_that_no_state_gives(files):
    files({"a.tok": "x\nx swim"})
    with pytest.raises(grammarc.CompileError, match="no state gives the word 'swim'"):
        model_for("hmm t:; A -> A | 'x'; %train 'a.tok'")


@pytest.mark.parametrize("more", [*SETTINGS[1:], "%train 'plain.tok'"])
def test_an_export_behaves_the_same(files, more):
    files({"plain.tok": "w1 fresh w3\nw2"})
    model = trained(files, corpus(30) + "\nit's/PRP$ ./. \"/`` a\\/'' #/# 1/-LRB-", more)
    ours, again = model.tagger(), exported(model).tagger()
    for words in [*untagged(corpus(10, seed=2)), ["it's", ".", '"', "a\\", "#", "1"], ["new", "w1", "fresh"]]:
        assert again.logprob(words) == pytest.approx(ours.logprob(words), abs=1e-8)
        assert again.tag(words) == ours.tag(words)


def test_second_order_has_no_export(files):
    with pytest.raises(grammarc.InputError, match="%order 1"):
        exported(trained(files, TINY))


def test_saving_pickling_and_threads(files):
    model, text = trained(files, corpus(50)), untagged(corpus(80, words=20, seed=1))
    expected = model.tagger().tag_many(text)
    model.save("m.grmc")
    for tagger in (pickle.loads(pickle.dumps(model.tagger())), model_for("hmm tag:; %load 'm.grmc'").tagger()):
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(tagger.tag, text)) == expected


def test_damaged_tables_are_refused(files):
    (tables,) = trained(files, corpus(20)).tables
    for name in tables.arrays.keys() - {"seen", "written"}:
        for array in (tables.arrays[name][:-1], tables.arrays[name] + 10**6):
            with pytest.raises(grammarc.ModelFileError):
                opened([tables._replace(arrays=tables.arrays | {name: array})])


@needs_data
def test_as_accurate_as_tnt(tmp_path):
    from benchmarks import corpora, grammars, hmm

    train, test = corpora.tagged_treebank(grammars.TRAIN), corpora.tagged_treebank(grammars.TEST)
    model = grammarc.compile(hmm.source(tmp_path, train))
    overall, unknown = hmm.accuracies(model.tagger().tag_many(corpora.words_of(test)), train, test)
    assert overall >= 95.24 and unknown >= 79.9
    found = grammarc.evaluate(model, test)
    assert (100 * found.accuracy, 100 * found.unknown_accuracy) == pytest.approx((overall, unknown))
