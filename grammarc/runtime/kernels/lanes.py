"""Operations that numba would leave slow: on a block of LANES neighbouring floats, and on bits.

These definitions say what each means. Compiled kernels get lanes_native.py's instructions instead. Blocks add,
subtract and multiply with each other and with numbers.
"""

from typing import Any

import numpy as np

LANES = 8
Block = Any


def load(array: Any, at: int) -> Block:
    return np.array(array[at : at + LANES])


def store(array: Any, at: int, block: Block) -> None:
    """Converts to the array's type. A number fills the block."""
    np.asarray(array)[at : at + LANES] = block


def maximum(a: Block, b: Block) -> Block:
    return np.where(a > b, a, b)


def times_unless_zero(block: Block, factor: float) -> Block:
    """A zero stays zero, even when the factor is infinite or NaN."""
    return np.where(block != 0, block * factor, 0.0)


def at_least(a: Block, b: Block) -> int:
    """Bit n is set if a[n] >= b[n]."""
    return int(np.packbits(a >= b, bitorder="little")[0])


def greatest(block: Block) -> float:
    return float(block.max())


def total(block: Block) -> float:
    return float(block.sum())


def exp(block: Block) -> Block:
    """Of float32 numbers that are at most 0, to about seven digits."""
    return np.exp(block)


def prefetch(array: Any, at: int) -> None:
    """A hint that the element will soon be read. Any index is safe."""


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def unsigned(index: int) -> int:
    """An index that is not negative, which spares numba the test for one that counts from the end."""
    return index


def wrapped(number: int) -> int:
    """As a signed 64-bit integer overflows."""
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)
