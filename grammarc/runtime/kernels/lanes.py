"""Operations on a block of LANES neighbouring numbers, and on bits.

These definitions say what each means. Compiled kernels get lanes_native.py's vector instructions instead,
because numba leaves such short loops scalar.
"""

from typing import Any

LANES = 8


def max_of_sums(target: Any, at: int, source: Any, start: int, term: float) -> None:
    for lane in range(LANES):
        target[at + lane] = max(target[at + lane], source[start + lane] + term)


def add_products(target: Any, at: int, source: Any, start: int, factor: float) -> None:
    """A zero in the source adds nothing, even when the factor is infinite or NaN."""
    for lane in range(LANES):
        if source[start + lane] != 0:
            target[at + lane] += source[start + lane] * factor


def fill(target: Any, at: int, value: float) -> None:
    for lane in range(LANES):
        target[at + lane] = value


def copy(target: Any, at: int, source: Any, start: int) -> None:
    target[at : at + LANES] = source[start : start + LANES]


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1
