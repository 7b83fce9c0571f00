"""Classifiers of single tokens. Each learner takes `keys[token, template]` and the tokens' labels."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.core import extras, limits
from grammarc.core.errors import LimitError
from grammarc.runtime.features import Integers, numbered
from grammarc.runtime.kernels.classifier import NODE, spread
from grammarc.training import crf
from grammarc.training.crf_data import FeatureSet, Problem, feature_set

Progress = Callable[[float, float | None], None]


class Entries(NamedTuple):
    """Weights or counts, with those of one key together."""

    key: Integers
    label: Integers
    value: NDArray[Any]


def _owners(features: FeatureSet) -> Integers:
    return np.repeat(np.arange(len(features.keys)), np.diff(features.first[:-1]))


def most_frequent(keys: Integers, gold: Integers, cutoff: int) -> Entries:
    """Counts, each key's greatest first. Among equals the label that came first wins, as in NLTK."""
    flat, labels = keys.ravel(), np.repeat(gold, keys.shape[1])
    attributes = numbered(flat, len(flat) // 8)[0]
    pairs, firsts, _ = numbered(spread(attributes * np.int64(limits.LABELS) + labels), len(flat) // 8)
    counts, owner = np.bincount(pairs), attributes[firsts]
    order = np.lexsort((-counts, owner))
    order = order[np.bincount(attributes)[owner[order]] >= min(cutoff, len(gold))]
    return Entries(flat[firsts[order]], labels[firsts[order]], counts[order])


def naive_bayes(features: FeatureSet, gold: Integers, family: Integers, pieces: NDArray[Any], added: float) -> Entries:
    """Templates of one `family` share their values. The last template reads nothing, and so holds the prior.

    Every value starts from the probability of an unseen one, which is folded into the prior. A word has any number of
    `pieces`, so those get whole rows instead, and an unseen piece counts for nothing.
    """
    owner, own = _owners(features), family[features.template]
    sizes, values = np.bincount(gold), np.bincount(own, minlength=len(family))
    totals = np.zeros((len(family), len(sizes)))
    np.add.at(totals, (own[owner], features.target), features.observed)
    unseen = np.log(added / (totals + added * np.maximum(values, 1)[:, None]))
    gain = np.log1p(features.observed.astype(float) / added)

    is_whole = pieces[own] | (own == family[-1])
    whole, in_row = np.flatnonzero(is_whole), is_whole[owner]
    if 40 * len(whole) * len(sizes) > limits.TRAINING_BYTES:
        raise LimitError(f"{len(whole):,} pieces of words are too many for {len(sizes):,} labels; try `%cutoff 2`")
    rows = unseen[own[whole]]
    rows[np.searchsorted(whole, owner[in_row]), features.target[in_row]] += gain[in_row]
    always = [each for each in family[:-1] if values[each] and not pieces[each]]
    rows[own[whole] == family[-1]] = np.log(sizes + added) + unseen[always].sum(axis=0)
    rows -= rows.mean(axis=1, keepdims=True)  # which changes no probability, and saves digits
    return Entries(
        features.keys[np.append(owner[~in_row], np.repeat(whole, len(sizes)))],
        np.append(features.target[~in_row], np.tile(np.arange(len(sizes)), len(whole))),
        np.append(gain[~in_row], rows),
    )


def maxent(
    features: FeatureSet, gold: Integers, width: int, l1: float, l2: float, iterations: int | None, progress: Progress
) -> Entries:
    """A CRF whose sentences have one token each."""
    no_edges = feature_set(np.empty(0, np.int64), 0, gold, width, 1)
    problem = Problem(int(gold.max()) + 1, width, np.arange(len(gold) + 1), gold, features, no_edges)
    learnt, _ = crf.train(problem, l1, l2, iterations, progress)
    return Entries(features.keys[_owners(features)], features.target, learnt.states)


def decision_tree(
    features: FeatureSet, gold: Integers, family: Integers, depth: int | None, progress: Progress
) -> tuple[Entries, Integers]:
    """The counts at the leaves, and the nodes as kernels/classifier.py lays them out."""
    columns, count = features.attributes.astype(np.int32), len(features.keys)
    starts = np.arange(len(gold) + 1, dtype=np.int32) * features.templates
    matrix = extras.imported("scipy.sparse").csr_matrix((np.ones(len(columns), np.float32), columns, starts))
    matrix = matrix[:, :count]  # the column after these stands for all that were cut off
    matrix.sum_duplicates()
    matrix.data[:] = 1
    learner = extras.imported("sklearn.tree").DecisionTreeClassifier(max_depth=depth, random_state=0)
    tree = _patiently(lambda: learner.fit(matrix, gold), progress).tree_

    asks, nodes = tree.children_left >= 0, np.zeros((tree.node_count, NODE), np.int64)
    asked, last = tree.feature[asks], np.zeros(len(family), np.int64)
    np.maximum.at(last, family, np.arange(len(family)))
    low = family[features.template[asked]]
    nodes[:, 0] = spread(np.arange(len(nodes)))
    nodes[asks] = np.stack(
        [features.keys[asked], low, last[low] + 1, tree.children_right[asks], tree.children_left[asks]], axis=1
    )
    leaves = most_frequent(nodes[learner.apply(matrix), :1], gold, 1)
    order = np.lexsort((leaves.label, -leaves.value, leaves.key))  # scikit-learn breaks ties by the label
    return Entries(*(each[order] for each in leaves)), nodes


def _patiently(work: Callable[[], Any], progress: Progress) -> Any:
    """Runs one long call in a thread, so that Ctrl-C is heard."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        progress(0, None)
        thread.join(0.2)
    return future.result()
