"""The `vectors` section. It learns here and not in `training`, since a scikit-learn pipeline fits a loaded model."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from grammarc.core import extras, limits
from grammarc.core.errors import InputError
from grammarc.core.kinds import KINDS
from grammarc.core.text import listing
from grammarc.core.threads import cached_property
from grammarc.runtime.pipeline import Pipeline
from grammarc.runtime.vectors_terms import Terms

Documents = Iterable[Any]


@dataclass
class Space:
    """All that is learnt."""

    terms: list[str]  # sorted
    idf: Any  # [term]
    topics: Any  # [topic, term]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms))))


class Vectorizer:
    """Documents as rows of numbers. It is a scikit-learn transformer, which imports that library only for topics."""

    def __init__(self, pipeline: Pipeline, name: str, **settings: Any) -> None:
        """Given settings, it starts unfitted."""
        self._pipeline, self.name = pipeline, name
        self._tables = tables = next(each for each in pipeline.sections if each[:2] == ("vectors", name))
        self._space: Space | None = None
        with tables.reading():
            self._settings = {
                key: tables.facts["settings"][key] for key in ("weights", "norm", "cutoff", "method", "topics")
            }
            self.set_params(**self._settings | settings)
            if "terms" in tables.arrays and not settings:
                terms = list(map(str, tables.json("terms")))
                idf = tables.array("idf", np.float64, len(terms))
                topics = tables.array("topics", np.float64).reshape(self._settings["topics"], len(terms))
                tables.require(len(set(terms)) == len(terms), "terms")
                tables.require(np.isfinite(idf).all() and np.isfinite(topics).all(), "topics")
                self._space = Space(terms, idf, topics)

    @cached_property
    def _terms(self) -> Terms:
        with self._tables.reading():
            return Terms(self._tables, self._pipeline)

    @property
    def space(self) -> Space:
        if self._space is None:
            raise InputError(f"vectors `{self.name}` has seen no documents; add `%train`, or call `fit`")
        return self._space

    def fit(self, documents: Documents, y: object = None) -> "Vectorizer":
        """Forgets what `%train` taught this vectoriser. The model does not change."""
        self._learn(documents)
        return self

    def fit_transform(self, documents: Documents, y: object = None) -> Any:
        return self._reduced(self._learn(documents))

    def transform(self, documents: Documents) -> Any:
        """A sparse row of term weights for each document or, with topics, a dense row of those."""
        return self._reduced(self.matrix(documents))

    def matrix(self, documents: Documents) -> Any:
        """The sparse term weights, even where there are topics."""
        return self._weighed(self._terms.counts(documents, self.space.numbers, grow=False), self.space.idf)

    def similarity(self, documents: Documents, others: Documents, measure: str = "cosine") -> Any:
        """[document, other]. Cosine compares vectors; Jaccard and Dice compare sets of terms, seen before or not."""
        _choose("measure", measure, ("cosine", "jaccard", "dice"))
        if measure == "cosine":
            a, b = (
                _normalised(extras.imported("scipy.sparse").csr_matrix(self.transform(x)), 2)
                for x in (documents, others)
            )
            return (a @ b.T).toarray()
        terms: dict[str, int] = {}
        a, b = (self._terms.counts(each, terms, grow=True).sign() for each in (documents, others))
        a.resize(a.shape[0], len(terms))
        both, sizes = (a @ b.T).toarray(), np.add.outer(np.diff(a.indptr), np.diff(b.indptr))
        return 2 * both / np.maximum(sizes, 1) if measure == "dice" else both / np.maximum(sizes - both, 1)

    def top_terms(self, count: int = 10) -> list[list[str]]:
        """The heaviest terms of each topic."""
        terms = self.space.terms
        if not len(self.space.topics):
            raise InputError(f"vectors `{self.name}` has no topics; add a line such as `%topics lsa 100`")
        return [[terms[at] for at in np.argsort(-row, kind="stable")[: max(0, count)]] for row in self.space.topics]

    def _learn(self, documents: Documents) -> Any:
        met: dict[str, int] = {}
        counts = self._terms.counts(documents, met, grow=True)
        cutoff, size = self._settings["cutoff"], self._settings["topics"]
        names, spread = list(met), np.bincount(counts.indices, minlength=len(met))
        if not (kept := sorted(np.flatnonzero(spread >= cutoff).tolist(), key=names.__getitem__)):
            raise InputError(f"no term occurs in {cutoff} or more of these documents")
        terms, order = list(map(names.__getitem__, kept)), np.array(kept)
        if terms != names:
            counts = counts[:, order]
            counts.sort_indices()
        idf = np.log((1 + counts.shape[0]) / (1 + spread[order])) + 1
        weights, topics = self._weighed(counts, idf), np.empty((0, len(terms)))
        if size and not self._is_lda and (size > min(weights.shape) or len(terms) < 2):
            raise InputError(f"{size} topics are too many for {counts.shape[0]:,} documents and {len(terms):,} terms")
        if size:
            with np.errstate(all="ignore"):  # documents may not vary at all
                topics = np.ascontiguousarray(self._estimator().fit(weights).components_)
        self._space = Space(terms, idf, topics)
        return weights

    @property
    def _is_lda(self) -> bool:
        return bool(self._settings["topics"] and self._settings["method"] == "lda")

    def _estimator(self) -> Any:
        library = extras.imported("sklearn.decomposition")
        kind = library.LatentDirichletAllocation if self._is_lda else library.TruncatedSVD
        return kind(self._settings["topics"], random_state=0)

    def _weighed(self, counts: Any, idf: Any) -> Any:
        weights = self._settings["weights"] or ("count" if self._is_lda else "tf-idf")
        norm = self._settings["norm"] or ("l2" if weights == "tf-idf" else "none")
        if weights == "binary":
            counts.data[:] = 1
        elif weights == "tf-idf":
            counts.data *= idf[counts.indices]
        return counts if norm == "none" else _normalised(counts, 1 if norm == "l1" else 2)

    def _reduced(self, weights: Any) -> Any:
        if not len(topics := self.space.topics):
            return weights
        if not (self._is_lda and weights.shape[0]):
            return weights @ topics.T
        lda, psi = self._estimator(), extras.imported("scipy.special").psi
        lda.components_, lda.n_features_in_, lda.doc_topic_prior_ = topics, topics.shape[1], 1 / len(topics)
        lda.exp_dirichlet_component_ = np.exp(psi(topics) - psi(topics.sum(1, keepdims=True)))
        return lda.transform(weights)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        return np.array([f"topic{n}" for n in range(len(self.space.topics))] or self.space.terms, object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self._settings)

    def set_params(self, **settings: Any) -> "Vectorizer":
        """After a change it must be fitted again."""
        for key, value in settings.items():
            _choose("a setting", key, tuple(self._settings))
            if key in ("cutoff", "topics"):
                if not (
                    isinstance(value, Integral) and int(value) >= 0 and (key == "cutoff" or int(value) <= limits.TOPICS)
                ):
                    raise InputError(f"`{key}` cannot be {value!r}")
            elif value is not None:
                _choose(key, value, KINDS["vectors"].directives["topics" if key == "method" else key].choices)
        if self._settings | settings != self._settings:
            self._settings, self._space = self._settings | settings, None
        return self

    def __sklearn_clone__(self) -> "Vectorizer":
        return Vectorizer(self._pipeline, self.name, **self._settings)

    def __sklearn_is_fitted__(self) -> bool:
        return self._space is not None

    def __sklearn_tags__(self) -> Any:
        tags = extras.imported("sklearn.utils")
        inputs = tags.InputTags(two_d_array=False, string=True)
        return tags.Tags(None, tags.TargetTags(False), tags.TransformerTags([]), input_tags=inputs)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_terms"}

    def __repr__(self) -> str:
        return f"<Vectorizer {self.name}>"


def _choose(what: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{what} is one of {listing(choices, 'or')}, not {value!r}")


def _normalised(matrix: Any, power: int) -> Any:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    matrix.data /= (np.bincount(rows, abs(matrix.data) ** power) ** (1 / power))[rows]
    return matrix
