"""The words that a tagger was trained on, kept as checksums, so that scores can set unknown words apart."""

from collections.abc import Collection
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from grammarc.runtime.batch import Batch


def seen_words(batch: Batch) -> NDArray[np.uint32]:
    """What a trained tagger stores as its `seen` array."""
    return np.unique(_checksums(set(batch.compared("word"))))


def were_seen(seen: NDArray[np.uint32], batch: Batch) -> NDArray[np.bool_]:
    """For each token, whether its word is among them."""
    return np.isin(_checksums(batch.compared("word")), seen)


def _checksums(words: Collection[str]) -> NDArray[np.uint32]:
    return np.fromiter((crc32(word.encode("utf-8", "surrogatepass")) for word in words), np.uint32, len(words))
