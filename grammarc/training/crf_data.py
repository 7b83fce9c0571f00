"""From keys and labels to numbered attributes and the features that occur with them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarc.runtime.features import Integers, dense_enough, numbered


class FeatureSet(NamedTuple):
    """As in CRFsuite, a feature is an attribute with a target that it occurs with."""

    templates: int
    attributes: Integers  # [token · templates + template], sorted within a token; -1 for one that is cut off
    keys: Integers  # [attribute], those with many features first
    template: Integers  # [attribute]
    dense: int
    first: Integers  # [attribute + 1] where its features begin
    target: Integers  # [feature]
    observed: NDArray[Any]  # [feature] how often it occurs


def feature_set(keys: Integers, count: int, targets: Integers, width: int, cutoff: int) -> FeatureSet:
    """`targets[token]` is below `width`, or -1 where the token has no features. This overwrites `keys`."""
    attributes, firsts, _ = numbered(keys, len(keys) // 8)
    distinct, template = keys[firsts], firsts % max(count, 1)
    by_token = attributes.reshape(len(targets), count)
    kept = np.bincount(by_token[targets >= 0].ravel(), minlength=len(distinct)) >= cutoff

    # A pair's key must be odd and well spread, as any key.
    pairs = keys.reshape(by_token.shape)
    pairs += (2 * targets[:, None].astype(np.int64)) * 0x1E3779B97F4A7C15
    numbers, firsts, _ = numbered(keys, len(distinct) * 3 // 2)
    observed = np.bincount(numbers, minlength=len(firsts))
    owner, target = attributes[firsts], targets[firsts // max(count, 1)]
    real = kept[owner] & (target >= 0)
    owner, target, observed = owner[real], target[real], observed[real]

    sizes = np.bincount(owner, minlength=len(distinct))
    is_dense = dense_enough(sizes, width)
    order = np.concatenate([np.flatnonzero(is_dense), np.flatnonzero(~is_dense & (sizes > 0))])
    rank = np.full(len(distinct), -1, np.int32)
    rank[order] = np.arange(len(order))
    by_token = rank[by_token]
    by_token[targets < 0] = -1
    by_token.sort(axis=1)  # so that the branch between rows and lists is predictable
    features = np.argsort(rank[owner].astype(np.int64) * width + target)
    first = np.append(0, np.cumsum(sizes[order])).astype(np.uint32)
    listed = target[features].astype(np.uint32), observed[features].astype(np.float32)
    return FeatureSet(count, by_token.ravel(), distinct[order], template[order], int(is_dense.sum()), first, *listed)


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
