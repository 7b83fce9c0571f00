import math
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from nltk import lm

import grammarc
from benchmarks import ngram as bench
from grammarc.runtime.model import opened
from grammarc.workbench.evaluate import evaluate
from grammarc.workbench.explain import explain
from tests.helpers import diagnostics, model_for

METHODS = ["kneser-ney", "kneser-ney 0.75", "interpolated", "laplace", "lidstone 0.1", "held-out"]
LANGUAGES = {"l/en.txt": "the\nthis\nwith\nwhich\nshould", "l/fi.txt": "kissa istuu matolla\r\nhyvää päivää"}
IDENTIFY = "ngram l:; %train 'l/*.txt'; %by-file; %over characters; %any-case"


def corpus(seed, size=40):
    draw, words = random.Random(seed), [f"w{n}" for n in range(30)]
    return [draw.choices(words, [1 / n for n in range(1, 31)], k=draw.randint(1, 9)) for _ in range(size)]


def text(sentences):
    return "\n".join(map(" ".join, sentences))


def trained(files, sentences, *directives):
    files({"t.txt": text(sentences)})
    return model_for("; ".join(["ngram m:", "%train 't.txt'", *directives]))


def grams(words, order):
    padded = ["<s>"] * (order - 1) + words + ["</s>"]
    return [tuple(padded[at : at + order]) for at in range(len(words) + 1)]


def oracle(method, order, sentences):
    """NLTK's unigrams give unknown words nothing, and it counts `<s>` as an outcome. All else is its own."""
    known = {"</s>", *(word for words in sentences for word in words)}
    size = len(known) + 1

    class Vocabulary(lm.Vocabulary):
        def __len__(self):
            return size

    vocabulary = {"vocabulary": Vocabulary([*known, "<s>"])}
    peer = {
        "laplace": lm.Laplace(order, **vocabulary),
        "lidstone 0.1": lm.Lidstone(0.1, order, **vocabulary),
        "interpolated": lm.WittenBellInterpolated(order, **vocabulary),
        "kneser-ney 0.75": lm.KneserNeyInterpolated(order, 0.75, **vocabulary),
    }[method]
    peer.fit([gram[at:] for gram in grams(words, order) for at in range(order)] for words in sentences)
    if method == "interpolated":
        counts = peer.counts.unigrams
        peer.estimator.unigram_score = lambda word: (counts[word] + len(known) / size) / (counts.N() + len(known))
    elif method == "kneser-ney 0.75":
        plain, pairs = peer.estimator.unigram_score, sum(map(len, peer.counts[2].values()))
        peer.estimator.unigram_score = lambda word: (
            max(plain(word) - 0.75 / pairs, 0) + 0.75 * len(known) / pairs / size
        )
    return peer


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("method", METHODS[1:5])
def test_agrees_with_nltk(files, method, order):
    model = trained(files, corpus(1), f"%order {order}", f"%smoothing {method}").language_model()
    peer, test = oracle(method, order, corpus(1)), [*corpus(2, 15), ["w0", "new", "w1"], []]
    for words in test:
        expected = [peer.score(gram[-1], gram[:-1]) for gram in grams(words, order)]
        found = [model.probability(word, words[:at]) for at, word in enumerate([*words, "</s>"])]
        assert found == pytest.approx(expected, rel=1e-5)
        assert model.logprob(words) == pytest.approx(sum(map(math.log, expected)), rel=1e-5)
    every = [gram for words in test for gram in grams(words, order)]
    assert model.perplexity(test) == pytest.approx(peer.perplexity(every), rel=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("more", ["%order 1", "%cutoff 3", "%over characters; %order 5"])
def test_distributions_sum_to_one(files, both_engines, method, more):
    model = trained(files, corpus(3), more, f"%smoothing {method}").language_model()
    for context in ["", "w0", "w0 w1 ", "never seen", "w2 w0 w0 w5"]:
        shares = model.distribution(context)
        assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
        assert shares.pop("<unk>") == pytest.approx(model.probability("?", context))
        assert model.predict(context, 3) == sorted(shares.items(), key=lambda pair: -pair[1])[:3]


def test_the_default_discounts_are_chen_and_goodmans(files):
    counts = [1] * 8 + [2] * 4 + [3] * 2 + [4] + [9]
    words = [f"w{n}" for n, count in enumerate(counts) for _ in range(count)]
    model = trained(files, [words], "%order 1").language_model()
    ratio = 9 / (9 + 2 * 4)  # the end occurs once
    one, two, more = 1 - 2 * ratio * 4 / 9, 2 - 3 * ratio * 2 / 4, 3 - 4 * ratio / 2
    floor = (9 * one + 4 * two + 4 * more) / 18
    assert model.probability("w8") == pytest.approx((2 - two + floor) / 36)
    assert model.probability("w15") == pytest.approx((9 - more + floor) / 36)


def test_held_out_smoothing_adds_little_to_predictable_text(files):
    sentences = [["a", "b", "c"]] * 30
    assert trained(files, sentences, "%smoothing held-out").language_model().probability("b", "a") > 0.999


@pytest.mark.parametrize("method", METHODS[:5])
def test_each_label_has_the_model_of_its_own_file(files, method):
    whole = [[f"w{n}" for n in range(30)]]  # so that the vocabularies are the same
    files({"l/a.txt": text(corpus(4) + whole), "l/b.txt": text(corpus(5, 300) + whole)})
    both = model_for(f"ngram m:; %train 'l/*.txt'; %by-file; %smoothing {method}").language_model()
    for label in "ab":
        alone = model_for(f"ngram m:; %train 'l/{label}.txt'; %smoothing {method}").language_model()
        assert both.logprob_many(corpus(6), label) == pytest.approx(alone.logprob_many(corpus(6)))


def test_a_word_list_and_a_text_identify_languages(files, both_engines):
    files(LANGUAGES | {"gold.txt": "this en\nwish en\n\nkissalla fi\n\nthe fi"})
    model_for(IDENTIFY).save("m.grmc")
    model = model_for("ngram l:; %load 'm.grmc'")
    own = pickle.loads(pickle.dumps(model.language_model()))
    assert own.identify_many(["THIS with the", "päivällä", " "]) == ["en", "fi", "_"]
    assert own.rank("wish")[0][0] == "en" and sum(dict(own.rank("a")).values()) == pytest.approx(1)
    assert model("Which, this?")[0]["l"] == ["en"] * 4
    assert grammarc.evaluate(model, "gold.txt", columns=["word", "l"]).exact == 2


def test_renaming_a_file_renames_its_label(files):
    files(LANGUAGES)
    model_for(IDENTIFY)
    Path("l/fi.txt").rename("l/finnish.txt")
    assert model_for(IDENTIFY).language_model().labels == ["en", "finnish"]


@pytest.mark.skipif(not bench.UDHR.is_dir(), reason="needs NLTK's udhr2 corpus: set NLTK_DATA")
def test_udhr(tmp_path):
    train, test = bench.udhr()
    model = grammarc.compile(bench.source(tmp_path, train, "%by-file", "%over characters", "%any-case"))
    found = model.language_model().identify_many(paragraph for paragraph, _ in test)
    assert len(train) == 20 and np.mean([a == b for a, (_, b) in zip(found, test)]) >= 0.99


@pytest.mark.parametrize("over", ["words", "characters"])
def test_the_column_holds_log_probabilities(files, over):
    model = trained(files, corpus(1), f"%over {over}")
    own, (first, empty, last) = model.language_model(), model.tagger().tag_many([["w0", "x"], [], ["w0", "x"]])
    end = math.log(own.probability("</s>", "w0 x")) if over == "words" else 0
    assert first == last and not empty
    assert sum(map(float, first)) + end == pytest.approx(own.logprob("w0 x"), abs=2e-3)
    assert grammarc.evaluate(model, "t.txt").perplexity == pytest.approx(own.perplexity(corpus(1)))


def test_test_sections(files, cli):
    tests = ["'a' -> probability 0.16", "'a' -> perplexity 2.5", "'' -> next '</s>'"]
    tests += ["todo 'a' -> probability 0.20", "todo 'a' -> perplexity 3.0", "todo 'a' -> next 'a'", "todo 'a' -> en"]
    source = ["ngram m:", "%train 't.txt'", "%order 1", "%smoothing laplace", "test m:", *tests]
    files({"t.txt": "a", "m.grm": "\n".join(source)})
    assert cli("test", "m.grm").returncode == 0


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("word[-1]", "only directives"),
        ("%order 0", "from 1 to 12"),
        ("%over letters", "words or characters"),
        ("%smoothing lidstone", "takes a number"),
        ("%smoothing kneser-ney 2", "takes a number from"),
        ("%smoothing laplace 2", "only `lidstone` or `kneser-ney`"),
        ("%by-file", "at least two files"),
        ("%train 't.txt' word m", "names of files"),
        ("test m:; accept 'a'", "cannot be tested"),
    ],
)
def test_misuse_is_located(files, rest, message):
    files({"t.txt": "a b"})
    (found,) = diagnostics(f"ngram m:; %train 't.txt'; {rest}")
    assert message in found.message and found.line == 3 + rest.count(";")


@pytest.mark.parametrize(
    ("sentences", "directive"), [([], ""), ([["a"]], "%cutoff 2"), ([["a"]], "%smoothing held-out")]
)
def test_too_little_text(files, sentences, directive):
    with pytest.raises(grammarc.CompileError) as caught:
        trained(files, sentences, directive)
    assert [(each.code, each.line) for each in caught.value.diagnostics] == [("bad-data", 2)]


def test_wrong_calls(files):
    files(LANGUAGES)
    plain, labelled = trained(files, corpus(1)).language_model(), model_for(IDENTIFY).language_model()
    calls = [(plain.identify, "a"), (plain.perplexity, []), (plain.perplexity, "a b"), (plain.logprob, 3)]
    for call, argument in [*calls, (labelled.logprob, "a"), (labelled.probability, "ab")]:
        with pytest.raises(grammarc.InputError):
            call(argument)


@pytest.mark.parametrize("name", ["sizes", "targets", "weights"])
def test_damaged_tables_are_refused(files, name):
    (tables,) = trained(files, corpus(1)).tables
    with pytest.raises(grammarc.ModelFileError):
        opened(
            [tables._replace(arrays=tables.arrays | {name: tables.arrays[name] + (np.inf if name[0] == "w" else 1)})]
        )


def test_a_section_without_text_asks_for_it():
    assert [each.message for each in diagnostics("ngram m:")] == ["ngram `m` has no `%train`"]


@pytest.mark.parametrize("unit", ["w1 w2", " w1", " "])
def test_a_phrase_is_not_taken_for_an_unknown_word(files, unit):
    with pytest.raises(grammarc.InputError, match="one word"):
        trained(files, corpus(1)).language_model().probability(unit)


def test_explanation_gives_each_word_its_probability(files):
    model, words = trained(files, corpus(1)), ["w0", "new", "w1", "</s>"]
    report = explain(model, "w0 new w1")
    (found,) = report["sections"]
    expected = [model.language_model().probability(word, " ".join(words[:at])) for at, word in enumerate(words)]
    assert [math.exp(each["logprob"]) for each in found["parts"]] == pytest.approx(expected)
    assert [(each["text"], each["unknown"]) for each in found["parts"]] == [(w, [w] * (w == "new")) for w in words]
    assert "unknown: 'new'" in str(report)


@pytest.mark.parametrize("source", [IDENTIFY, f"tokens:; {IDENTIFY}", "ngram l:; %train 'l/*.txt'; %by-file"])
def test_explanation_adds_up_to_the_lead_of_a_label(files, source):
    files(LANGUAGES)
    model, sentence = model_for(source), "kissa istuu, Zoo"
    own, report = model.language_model(), explain(model, sentence)
    (found,) = report["sections"]
    assert {each["label"]: each["probability"] for each in found["ranking"]} == pytest.approx(
        dict(own.rank(sentence)), abs=1e-8
    )
    for key, label in [("logprob", "fi"), ("rival_logprob", "en")]:
        assert sum(each[key] for each in found["parts"]) == pytest.approx(own.logprob(sentence, label))
    assert "rather than en" in str(report)


def test_eval_takes_the_answer_from_the_name_of_a_file(files):
    files(LANGUAGES | {"held/fi.txt": "\ufeffkissa istuu\r\nwith this\r\n", "held/sv.txt": "katten"})
    model = model_for(IDENTIFY)
    found = evaluate(model, "held/fi.txt")
    assert (found.sentences, found.exact) == (2, 1)
    with pytest.raises(grammarc.InputError, match="one of the labels"):
        evaluate(model, "held/sv.txt")
