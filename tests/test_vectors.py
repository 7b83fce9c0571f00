import pickle
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import base, decomposition, linear_model, metrics, model_selection, pipeline
from sklearn.feature_extraction.text import TfidfVectorizer

import grammarc
from grammarc.runtime.kernels import jit
from tests.helpers import codes, diagnostics, model_for

_model = cache(model_for)
WORDS = ["cat", "dog", "Cat", "runs", "sleeps", "market", "falls", "rises", "bank", "the"]
TEXTS = [" ".join(np.random.default_rng(seed).choice(WORDS, 1 + seed % 9)) for seed in range(30)]


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ("%cutoff 1", {}),
        ("%cutoff 2; lower(word) & lower(word[1])", {"min_df": 2, "ngram_range": (1, 2)}),
        ("%weights count", {"use_idf": False, "norm": None}),
        ("%weights binary; %norm l1", {"use_idf": False, "binary": True, "norm": "l1"}),
    ],
)
def test_weights_and_similarity_are_scikit_learns(lines, options):
    ours, peer = model_for(f"vectors v:; lower(word); {lines}").vectorizer(), TfidfVectorizer(**options)
    assert np.allclose(ours.fit_transform(TEXTS[:20]).toarray(), peer.fit_transform(TEXTS[:20]).toarray())
    assert list(ours.get_feature_names_out()) == list(peer.get_feature_names_out())
    expected = peer.transform([*TEXTS, "", "new"])
    assert np.allclose(ours.transform([*TEXTS, "", "new"]).toarray(), expected.toarray())
    assert np.allclose(ours.similarity(TEXTS, TEXTS), metrics.pairwise.cosine_similarity(expected[:30]))


@pytest.mark.parametrize("method", ["lsa", "lda"])
def test_topics_survive_the_model_file(files, method):
    files({"d.txt": "\n".join(TEXTS)})
    model_for(f"vectors v:; %train 'd.txt'; %topics {method} 3; lower(word)").save("m.grmc")
    weights = TfidfVectorizer(**({} if method == "lsa" else {"use_idf": False, "norm": None})).fit_transform(TEXTS)
    kind = decomposition.TruncatedSVD if method == "lsa" else decomposition.LatentDirichletAllocation
    expected = kind(3, random_state=0).fit(weights).transform(weights)
    assert np.allclose(grammarc.load("m.grmc").vectorizer().transform(TEXTS), expected)


def test_chunks_pieces_files_and_sets(files):
    files({"a.txt": "the big cat\nsat", "b.txt": "dog"})
    source = "chunk c:; NP: {'the' . .}; vectors v:; %train '*.txt'; %documents files; c = NP & word != 'the'"
    ours = model_for(f"{source}; ngrams(word, 2) & word = /dog|sat/").vectorizer()
    assert list(ours.get_feature_names_out()) == ["at", "big cat", "do", "og", "sa"]
    assert ours.transform([]).shape == (0, 5)
    assert [ours.similarity(["dog"], ["dog sat"], name)[0, 0] for name in ("jaccard", "dice")] == [1 / 2, 2 / 3]


def test_cross_validation_leaks_nothing(files):
    files({"d.txt": "secret"})
    ours, labels = model_for("vectors v:; %train 'd.txt'; lower(word)").vectorizer(), ["dog" in t for t in TEXTS]
    with pytest.raises(grammarc.InputError, match="no documents"):
        base.clone(ours).transform(TEXTS)
    steps = [pipeline.make_pipeline(each, linear_model.LogisticRegression()) for each in (ours, TfidfVectorizer())]
    assert np.allclose(*(model_selection.cross_val_predict(s, TEXTS, labels, method="predict_proba") for s in steps))
    assert "secret" not in pickle.loads(pickle.dumps(steps[0].fit(TEXTS, labels)))[:1].get_feature_names_out()


def test_misuse():
    assert codes("vectors v:; word = 'a'; %topics lsa") == ["bad-rule", "bad-directive"]


PIECES = [
    *"ab A1.!?\"')…。,é\u200b\u2029\r\n\t\0\x1c\xa0\ud800ÿ",
    " ",
    " ",
    ". ",
    "\n\n",
    "e\u0301",
    "U.S.",
    "cannot",
    "ab",
]


@pytest.mark.parametrize("tokens", ["", "tokens:; abbreviation 'ab.'; 'cannot' -> 'can' 'NOPE'; "])
@pytest.mark.parametrize(
    "template", ["word", "word & word != 'a'", "word[-2] & ngrams(word, 2)", "lower(word) & word[1] != 'b'"]
)
@settings(max_examples=60)
@given(texts=st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=4))
def test_texts_give_the_terms_of_their_sentences(tokens, template, texts):
    model, texts = _model(f"{tokens}vectors v:; {template}"), ["", *texts, "x y z"]
    quick, plain = model.vectorizer(), model.vectorizer()
    expected = plain.fit_transform([model(text) for text in texts])
    for seconds in (1000, 0):
        with patch.object(jit.Budget, "seconds", seconds):
            assert np.array_equal(quick.fit_transform(texts).toarray(), expected.toarray())
        assert quick.space.terms == plain.space.terms == sorted(plain.space.terms)


def test_documents_counted_in_groups_give_the_same(monkeypatch):
    ours = model_for("vectors v:; lower(word); word & word[1]").vectorizer()
    expected = ours.fit_transform(TEXTS).toarray()
    monkeypatch.setattr("grammarc.runtime.vectors_terms._GROUP", 30)
    monkeypatch.setattr("grammarc.runtime.vectors_terms._FEW", 0)
    assert np.allclose(ours.fit_transform(TEXTS).toarray(), expected)


def test_mistakes_do_not_pass_in_silence():
    ours = model_for("vectors v:; word").vectorizer().fit(TEXTS)
    table = type("Table", (list,), {"ndim": 2, "columns": ["text"]})(["text"])
    for documents in ("cat", {"name": "cat"}, table):
        with pytest.raises(grammarc.InputError, match="a list of documents"):
            ours.transform(documents)
    with pytest.raises(grammarc.InputError, match="%topics"):
        ours.top_terms()


def test_messages_say_what_to_do():
    assert "1 to 1,000,000" in diagnostics("vectors v:; word; %cutoff 0.5", "bad-directive")[0].message
    assert "cannot be tested" in diagnostics("vectors v:; word; test v:; 'a' -> a", "undefined-name")[0].message
    for source, section in (("", None), ("chunk c:; X: {'a'}; ", "v")):
        with pytest.raises(grammarc.InputError, match="vectorizer"):
            grammarc.explain(model_for(f"{source}vectors v:; word"), "a", section=section)


def test_the_example():
    folder = Path(__file__).parents[1] / "examples"
    model, notes = grammarc.compile(folder / "vectors.grm"), (folder / "vectors-notes.txt").read_text().splitlines()
    assert model.vectorizer("terms").similarity(["Cats sleeping", "a falling rate"], notes).argmax(1).tolist() == [1, 5]
    assert {terms[0] for terms in model.vectorizer("topics").top_terms(1)} == {"cat", "rate"}
