"""Brill rules. Tokens are kept in a linked list for each label, so a rule visits only those that it can change."""

from grammarc.runtime.kernels.conditions import holds
from grammarc.runtime.kernels.jit import Array, Kernel, helper

# The numbers of one rule: the list that it visits (-1 for all), its condition, and its new label's list and row.
OLD, CONDITION, NEW, ROW = range(4)
RULE = 4
# The numbers of one token: its successor in its list, its sentence's ends, and the last rule to change it.
_NEXT, _FIRST, _END, _CHANGED = range(4)
TOKEN = 4


@helper
def _list_of(bits: Array, row: int, lists: int) -> int:
    """The label's row starts with one bit for each list but the last, which takes all other labels."""
    for byte in range((lists + 6) >> 3):
        if bits[row + byte]:
            for number in range(8 * byte, min(8 * byte + 8, lists - 1)):
                if bits[row + byte] >> (number & 7) & 1:
                    return number
    return lists - 1


@Kernel
def apply_rules(
    program: Array, rules: Array, rows: Array, width: int, lists: int, bits: Array, bounds: Array, work: Array
) -> int:
    """Leaves (token, rule) pairs at the start of `work` for the tokens that changed, and returns their end.

    The revised column is the first block of `bits`, and `rows` holds each new label's row of it.
    """
    size = bounds[len(bounds) - 1]
    heads = TOKEN * size
    for number in range(lists):
        work[heads + number] = -1
    for sentence in range(len(bounds) - 1):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            head, at = heads + _list_of(bits, token * width, lists), TOKEN * token
            work[at + _NEXT], work[at + _FIRST], work[at + _END] = work[head], bounds[sentence], bounds[sentence + 1]
            work[at + _CHANGED], work[head] = -1, token

    for rule in range(len(rules) // RULE):
        old, condition = rules[RULE * rule + OLD], rules[RULE * rule + CONDITION]
        # A rule applies at all its positions at once: first they are found, and only then changed.
        matched = -1
        for number in range(max(old, 0), old + 1 if old >= 0 else lists):
            link = heads + number
            token = work[link]
            while token >= 0:
                at = TOKEN * token
                following = work[at + _NEXT]
                if holds(program, condition, bits, size, token, work[at + _FIRST], work[at + _END]):
                    work[link], work[at + _NEXT], matched = following, matched, token
                else:
                    link = at + _NEXT
                token = following
        while matched >= 0:
            token, head = matched, heads + rules[RULE * rule + NEW]
            matched = work[TOKEN * token + _NEXT]
            work[TOKEN * token + _NEXT], work[TOKEN * token + _CHANGED], work[head] = work[head], rule, token
            for byte in range(width):
                bits[token * width + byte] = rows[rules[RULE * rule + ROW] * width + byte]

    written = 0
    for token in range(size):
        rule = work[TOKEN * token + _CHANGED]
        if rule >= 0:
            work[written], work[written + 1] = token, rule
            written += 2
    return written
