"""From keys and labels to numbered attributes and the features that occur with them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.runtime.features import ABSENT, Integers, dense_enough, numbered

_FREQUENT = 20  # rows for rarer attributes would only crowd the cache


class FeatureSet(NamedTuple):
    """As in CRFsuite, a feature is an attribute with a target that it occurs with."""

    templates: int
    attributes: Integers  # [token · templates + template], sorted within a token
    keys: Integers  # [attribute], those with many features first
    template: Integers  # [attribute]
    dense: int
    first: Integers  # [attribute + 2] where its features begin; the last attribute has none, and stands for any cut off
    target: Integers  # [feature]
    observed: NDArray[Any]  # [feature] how often it occurs
    uses: Integers  # [attribute] how often a token adds its row, and how often one of its listed features


def feature_set(keys: Integers, count: int, targets: Integers, width: int, cutoff: int) -> FeatureSet:
    """`targets[token]` is below `width`, or -1 where the token has no features. This overwrites `keys`."""
    attributes, firsts, _ = numbered(keys, len(keys) // 8)
    distinct, template = keys[firsts], firsts % max(count, 1)
    by_token = attributes.reshape(len(targets), count)

    # A pair's key must be odd and well spread, as any key.
    pairs = keys.reshape(by_token.shape)
    pairs += (2 * targets[:, None].astype(np.int64)) * 0x1E3779B97F4A7C15
    numbers, firsts, _ = numbered(keys, len(distinct) * 3 // 2)
    observed = np.bincount(numbers, minlength=len(firsts))
    owner, target = attributes[firsts], targets[firsts // max(count, 1)]
    occurrences = np.bincount(owner, observed * (target >= 0), len(distinct)).astype(np.int64)
    real = (occurrences[owner] >= cutoff) & (target >= 0) & (distinct[owner] != ABSENT)
    owner, target, observed = owner[real], target[real], observed[real]

    sizes = np.bincount(owner, minlength=len(distinct))
    is_dense = dense_enough(sizes, width) & (occurrences >= _FREQUENT)
    order = np.concatenate([np.flatnonzero(is_dense), np.flatnonzero(~is_dense & (sizes > 0))])
    rank = np.full(len(distinct), len(order), np.uint32)
    rank[order] = np.arange(len(order))
    by_token = rank[by_token]
    by_token[targets < 0] = len(order)
    by_token.sort(axis=1)
    features = np.argsort(rank[owner].astype(np.int64) * width + target)
    first = np.cumsum(np.pad(sizes[order], 1)).astype(np.uint32)
    listed = target[features].astype(np.uint32), observed[features].astype(np.float32)
    uses = np.stack([occurrences * is_dense, occurrences * sizes * ~is_dense], axis=1)
    return FeatureSet(
        count, by_token.ravel(), distinct[order], template[order], int(is_dense.sum()), first, *listed, uses[order]
    )


class Problem(NamedTuple):
    labels: int
    width: int
    bounds: Integers  # [sentence + 1]
    gold: Integers  # [token]
    states: FeatureSet  # whose targets are labels
    edges: FeatureSet  # whose targets are previous label · width + label; it has no rows


class Learnt(NamedTuple):
    states: NDArray[np.float32]  # [feature]
    edges: NDArray[np.float32]
    transitions: NDArray[np.float32]  # [previous label, label]
