"""Conditions on tokens, as branching programs over bits that say which tests each token passes.

`bits` holds one block for each column that is read, and in each block a row of bytes for each token.
"""

from grammarc.runtime.kernels.jit import Array, Kernel, helper

TRUE, FALSE = -1, -2
# The numbers of one instruction. BEFORE is the summed row width of earlier blocks. A MASK of 0 asks only
# whether there is a token. YES and NO are earlier instructions, or TRUE or FALSE.
BEFORE, WIDTH, BYTE, MASK, LOW, HIGH, YES, NO = range(8)
INSTRUCTION = 8


@helper
def holds(program: Array, entry: int, bits: Array, size: int, token: int, first: int, end: int) -> bool:
    """Whether the condition holds at a token of the sentence that lies from `first` up to `end`."""
    while entry >= 0:
        at = entry * INSTRUCTION
        origin, mask = program[at + BEFORE] * size + program[at + BYTE], program[at + MASK]
        other, last = max(first, token + program[at + LOW]), min(end - 1, token + program[at + HIGH])
        while other <= last and mask and not bits[origin + other * program[at + WIDTH]] & mask:
            other += 1
        entry = program[at + (YES if other <= last else NO)]
    return entry == TRUE


@Kernel
def first_that_holds(program: Array, entries: Array, bits: Array, bounds: Array, found: Array) -> None:
    """Lowers each token's number in `found` to that of the first entry that holds there."""
    size = len(found)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for token in range(first, end):
            for number in range(min(len(entries), found[token])):
                if holds(program, entries[number], bits, size, token, first, end):
                    found[token] = number
                    break


@Kernel
def all_that_hold(program: Array, entries: Array, bits: Array, bounds: Array, found: Array) -> None:
    """Sets `found[token · entries + number]`."""
    size = bounds[len(bounds) - 1]
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for token in range(first, end):
            for number in range(len(entries)):
                found[token * len(entries) + number] = holds(program, entries[number], bits, size, token, first, end)
