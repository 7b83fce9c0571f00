import math
import random
import sys
from itertools import product

import nltk
import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

import grammarc
from benchmarks.corpora import CORPORA
from grammarc.runtime.model import opened
from tests.helpers import diagnostics, model_for, needs_data

MODELS = ["most-frequent", "naive-bayes", "decision-tree", "maxent"]
NAMES = [[("to", "O"), ("New", "B-city"), ("York", "I-city")], [("Kim", "B-who"), ("left", "O"), ("Oslo", "B-city")]]


def corpus(seed, size, words="abcdef"):
    """Each label leans on its word and on the label before it."""
    draw, sentences = random.Random(seed), []
    for _ in range(size):
        rows, label = [], 0
        for word in draw.choices(words, k=draw.randint(1, 6)):
            label = draw.choice([draw.randrange(3), draw.randrange(3), ord(word[0]) % 3, (label + 1) % 3])
            rows.append((word, "XYZ"[label]))
        sentences.append(rows)
    return sentences


def trained(files, sentences, rest):
    files({"t.txt": "\n\n".join("\n".join(map(" ".join, rows)) for rows in sentences)})
    return model_for(f"classifier y:; %train 't.txt' word y; {rest}")


def words_of(rows):
    return [word for word, _ in rows]


def window(words):
    return [{"word": word, "before": before} for word, before in zip(words, ["<", *words])]


def flat(sentences):
    return [each for rows in sentences for each in window(words_of(rows))], [y for rows in sentences for _, y in rows]


def marginals(model, words):
    return np.array([list(each.values()) for each in model.tagger().marginals(words)])


@pytest.mark.parametrize("seed", range(4))
def test_most_frequent_is_nltks_bigram_tagger(files, both_engines, seed):
    train, test = corpus(seed, 12), list(map(words_of, corpus(9, 40, "abcdefg")))
    default = nltk.DefaultTagger(nltk.FreqDist(y for rows in train for _, y in rows).max())
    peer = nltk.BigramTagger(train, backoff=nltk.UnigramTagger(train, backoff=default))
    tagger = trained(files, train, "%model most-frequent; y[-1] & word; word").tagger()
    assert tagger.tag_many(test) == [[y for _, y in peer.tag(words)] for words in test]


def test_rare_values_back_off_and_pins_lead_on(files):
    train = [[("a", "X"), ("b", "Y")]] * 3 + [[("c", "Z"), ("b", "Z")]] * 2 + [[("d", "X"), ("d", "Y")]]
    tagger = trained(files, train, "%model most-frequent; %cutoff 2; y[-1] & word; word").tagger()
    assert tagger.tag("a b") == ["X", "Y"] and tagger.tag("a b", pinned={0: "Z"}) == ["Z", "Z"]
    assert tagger.marginals("b") == [pytest.approx({"X": 0, "Y": 0.6, "Z": 0.4})]


@needs_data
def test_the_unigram_chunker_gives_the_published_baseline():
    folder = CORPORA / "conll2000"
    model = model_for(f"classifier chunk:; %model most-frequent; %train '{folder}/train.txt' word tag chunk; tag")
    total = grammarc.evaluate(model, folder / "test.txt", columns=["word", "tag", "chunk"]).total
    assert [round(100 * each, 2) for each in (total.precision, total.recall, total.f1)] == [72.58, 82.14, 77.07]


def test_naive_bayes_is_nltks(files, both_engines):
    train, words = corpus(1, 15), list("abzfca")
    peer = nltk.NaiveBayesClassifier.train(list(zip(*flat(train))))
    expected = [[peer.prob_classify(each).prob(y) for y in "XYZ"] for each in window(words)]
    found = marginals(trained(files, train, "%model naive-bayes; word[-1..0]"), words)
    assert found == pytest.approx(np.array(expected), abs=1e-5)


def test_naive_bayes_over_pieces_is_multinomial(files):
    train, words = corpus(1, 30, ["ab", "bcd", "cdefa", "f"]), ["fab", "dz", "c"]
    vectorizer, (items, labels) = DictVectorizer(), flat(train)
    prior = [(labels.count(y) + 1) / (len(labels) + 3) for y in "XYZ"]
    matrix = vectorizer.fit_transform([dict.fromkeys(each["word"], 1) for each in items])
    peer = MultinomialNB(class_prior=prior).fit(matrix, labels)
    expected = peer.predict_proba(vectorizer.transform([dict.fromkeys(word, 1) for word in words]))
    model = trained(files, train, "%model naive-bayes; %smoothing laplace; ngrams(word, 1)")
    assert marginals(model, words) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("depth", [3, None])
def test_the_tree_is_scikit_learns(files, both_engines, depth):
    train, vectorizer = corpus(2, 300), DictVectorizer(sparse=False)
    items, labels = flat(train)
    peer = DecisionTreeClassifier(max_depth=depth, random_state=1).fit(vectorizer.fit_transform(items), labels)
    model = trained(files, train, "%model decision-tree; word[-1..0]" + "; %depth 3" * bool(depth))
    for words in map(words_of, train[:25]):
        matrix = vectorizer.transform(window(words))
        assert marginals(model, words) == pytest.approx(peer.predict_proba(matrix))
        assert model.tagger().tag(words) == list(peer.predict(matrix))


def test_a_memm_is_logistic_regression_at_each_step(files, both_engines):
    """Every value occurs with every label here, so that both have the same features."""

    def items(words, labels):
        return [{"word": w, "y": y, "both": w + y, "any": 1} for w, y in zip(words, ["<", *labels])]

    train, vectorizer, words = corpus(3, 400, "abc"), DictVectorizer(), list("cabb")
    matrix = vectorizer.fit_transform([each for rows in train for each in items(*zip(*rows))])
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8, max_iter=999).fit(matrix, flat(train)[1])
    expected = {}
    for labels in product("XYZ", repeat=len(words)):
        rows = peer.predict_log_proba(vectorizer.transform(items(words, labels)))
        expected[labels] = sum(row["XYZ".index(y)] for row, y in zip(rows, labels))
    tagger = trained(files, train, "word; y[-1]; y[-1] & word").tagger()
    assert {tuple(labels): score for labels, score in tagger.nbest(words, 81)} == pytest.approx(expected, abs=0.02)
    assert tuple(tagger.tag_many([words, [], words])[2]) == max(expected, key=expected.get)


@pytest.mark.parametrize("previous", ["", "; y[-1]"])
@pytest.mark.parametrize("name", MODELS)
def test_spans_fields_explanations_and_load(files, both_engines, name, previous):
    trained(files, NAMES * 9, f"%model {name}; word{previous}").save("m.grmc")
    model = model_for("classifier y:; %load 'm.grmc'")
    (sentence,) = model("Kim left New York")
    assert sentence.fields == {"who": "Kim", "city": "New York"}
    assert all(0.4 < span.confidence <= 1 for span in sentence.spans("y"))
    assert grammarc.evaluate(model, "t.txt", columns=["word", "y"]).total.f1 == 1
    assert "word = 'Kim'" in str(grammarc.explain(model, "Kim left Paris")) or name == "decision-tree"
    assert "B-who (" in str(grammarc.explain(model, "Kim left Paris"))
    assert model.tagger().tag([]) == [] and model.run([[], ["Kim"]])[1]["y"] == ["B-who"]


def test_an_explanations_weights_give_the_odds(files):
    report = grammarc.explain(trained(files, corpus(1, 30), "word; y[-1]; y[-1] & word"), "a")
    (token,) = report["sections"][0]["tokens"]
    lead = sum(each["weight"] - each["rival_weight"] for each in token["features"])
    assert lead == pytest.approx(math.log(token["probability"] / token["rival_probability"]), abs=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_one_token_and_a_high_cutoff(files, name):
    assert trained(files, [[("a", "X")]], f"%model {name}; %cutoff 9; y[-1]; word").tagger().tag("b a") == ["X", "X"]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("%model bayes", "takes most-frequent"),
        ("%depth 3", "only with `%model decision-tree`"),
        ("%l2 1; %model naive-bayes", "only with `%model maxent`"),
        ("%smoothing lidstone; %model naive-bayes", "takes a number"),
        ("ngrams(word, 2); %model most-frequent", "one value"),
        ("y[1]", "the label that this section predicts"),
        ("%model decision-tree", "pip install"),
    ],
)
def test_misuse_is_located(files, monkeypatch, rest, message):
    files({"t.txt": "a X"})
    monkeypatch.setitem(sys.modules, "sklearn", None)
    (found,) = diagnostics(f"classifier y:; %train 't.txt' word y; word; {rest}")
    assert message in found.message and found.line == 4


def test_a_tree_runs_without_scikit_learn(files, monkeypatch):
    trained(files, NAMES, "%model decision-tree; word").save("m.grmc")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert model_for("classifier y:; %load 'm.grmc'").tagger().tag("Kim") == ["B-who"]


@pytest.mark.parametrize(("cell", "value"), [(0, 2), (1, -1), (2, 9), (3, 999), (4, 0)])
def test_a_damaged_tree_is_refused(files, cell, value):
    (tables,) = trained(files, NAMES, "%model decision-tree; word").tables
    nodes = tables.arrays["nodes"].copy()
    nodes[cell] = value
    with pytest.raises(grammarc.ModelFileError):
        opened([tables._replace(arrays=tables.arrays | {"nodes": nodes})])
