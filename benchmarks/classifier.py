"""Classifiers beside NLTK's n-gram taggers and scikit-learn, on CoNLL-2000 chunks with the same features."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import nltk
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

import grammarc
from benchmarks import corpora
from benchmarks.harness import Row, benchmark, timed, timed_fresh

Sentences = list[list[tuple[str, ...]]]
Tag = Callable[[Sentences], list[str]]


def _bigram(train: Sentences) -> Tag:
    pairs = [[(tag, chunk) for _, tag, chunk in rows] for rows in train]
    tagger = nltk.BigramTagger(pairs, backoff=nltk.UnigramTagger(pairs))
    return lambda test: [label for rows in test for _, label in tagger.tag([row[1] for row in rows])]


def _features(sentences: Sentences) -> list[dict[str, str]]:
    found: list[dict[str, str]] = []
    for rows in sentences:
        tags = ["<", *(row[1] for row in rows), ">"]
        found += ({"w": row[0], "-1": a, "0": b, "1": c} for row, a, b, c in zip(rows, tags, tags[1:], tags[2:]))
    return found


def _scikit(learner: Callable[[], Any], train: Sentences) -> Tag:
    vectorizer, labels = DictVectorizer(), [row[2] for rows in train for row in rows]
    fitted = learner().fit(_narrow(vectorizer.fit_transform(_features(train))), labels)
    return lambda test: list(fitted.predict(_narrow(vectorizer.transform(_features(test)))))


def _narrow(matrix: Any) -> Any:
    """scikit-learn's trees take only 32-bit indexes."""
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    return matrix


_PEERS: dict[str, tuple[str, Callable[[Sentences], Tag]]] = {
    "most-frequent": ("NLTK `BigramTagger`", _bigram),
    "naive-bayes": ("scikit-learn `MultinomialNB`", partial(_scikit, partial(MultinomialNB, alpha=0.5))),
    "decision-tree": ("scikit-learn's tree", partial(_scikit, partial(DecisionTreeClassifier, random_state=0))),
    "maxent": ("scikit-learn `LogisticRegression`", partial(_scikit, partial(LogisticRegression, C=0.5, max_iter=999))),
}


def source(folder: Path, train: Sentences, *lines: str) -> Path:
    corpora.write(folder / "train.txt", train)
    (folder / "chunk.grm").write_text("\n".join(["classifier chunk:", "%train 'train.txt' word tag chunk", *lines]))
    return folder / "chunk.grm"


@benchmark
def classifiers(folder: Path) -> Iterator[Row]:
    whole = corpora.conll("conll2000/train.txt"), corpora.conll("conll2000/test.txt")
    for size, (train, test) in (("100 sentences", [part[:100] for part in whole]), ("CoNLL-2000", whole)):
        given, gold = [[row[:2] for row in rows] for rows in test], [row[2] for rows in test for row in rows]
        for name, (peer, learn) in _PEERS.items():
            templates = ["chunk[-1] & tag", "tag"] if name == "most-frequent" else ["word", "tag[-1..1]"]
            path = source(folder, train, f"%model {name}", *templates)
            ours, model = timed(lambda: grammarc.compile(path))
            theirs, tag = timed(lambda: learn(train))
            target = None if name == "decision-tree" else 2  # both grow the tree with the same code
            yield Row(f"`{name}` training, {size}", ours, peer, theirs, target, "ours reads the corpus too")
            ours, found = timed_fresh(model, "tagger", lambda tagger: tagger.tag_many(given, threads=1))
            theirs, expected = timed(lambda: tag(test))
            both = [label for labels in found for label in labels], expected
            right = [100 * sum(a == b for a, b in zip(each, gold)) / len(gold) for each in both]
            yield Row(f"`{name}` tagging, {size}", ours, peer, theirs, 2, "{:.2f}%; peer: {:.2f}%".format(*right))
