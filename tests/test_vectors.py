import pickle

import numpy as np
import pytest
from sklearn import base, decomposition, linear_model, metrics, model_selection, pipeline
from sklearn.feature_extraction.text import TfidfVectorizer

import grammarc
from tests.helpers import codes, model_for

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
