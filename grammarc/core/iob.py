"""Spans written as one label for each token: IOB1, IOB2, BIOES and BILOU."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

OUTSIDE = "O"
_MARKS = {"B": "B", "I": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


def split(label: str) -> tuple[str, str]:
    """The label's mark (B, I, E, S or O) and its type. A label that follows no scheme is outside."""
    if label[1:2] in ("-", "") and label[:1] in _MARKS:
        return _MARKS[label[0]], label[2:]
    return OUTSIDE, ""


def spans(labels: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each span's type, start and end. As in conlleval, an I that continues nothing starts a span."""
    found: list[tuple[str, int, int]] = []
    open_type = None
    for position, label in enumerate(labels):
        mark, kind = split(label)
        if mark in "IE" and kind == open_type:
            found[-1] = (kind, found[-1][1], position + 1)
        elif mark != OUTSIDE:
            found.append((kind, position, position + 1))
        open_type = kind if mark in "BI" else None
    return found


def inventory(kinds: Iterable[str]) -> set[str]:
    return {OUTSIDE, *(f"{mark}-{kind}" for kind in kinds for mark in "BI")}


def labels(length: int, found: Iterable[tuple[str, int, int]]) -> list[str]:
    """IOB2 labels of the outermost spans, which must come outer before inner and left to right."""
    column, covered = [OUTSIDE] * length, 0
    for kind, start, end in found:
        if start >= covered:
            column[start] = "B-" + kind
            if end > start + 1:
                column[start + 1 : end] = ["I-" + kind] * (end - start - 1)
            covered = end
    return column


Pair = tuple[str | None, str | None]


def follows_a_scheme(inventory: Iterable[str]) -> bool:
    """Beside labels such as `B-NP` any other counts as outside, so that one mistyped `O` loses no spans."""
    names = set(inventory)
    if any(label.startswith(("B-", "I-")) for label in names):
        return True
    return names <= {OUTSIDE, *_MARKS} and bool(names & {"B", "I"})


def legal(inventory: Sequence[str], sequences: Iterable[Sequence[str]]) -> set[Pair] | None:
    """The pairs of neighbouring labels that the sequences' scheme allows, where None is the sentence's edge.

    None if they follow no scheme. One slip in a thousand labelled tokens does not count against one.
    """
    if not follows_a_scheme(inventory):
        return None
    seen = Counter(pair for sequence in sequences for pair in pairwise([None, *sequence, None]))
    inside = sum(count for (_, label), count in seen.items() if label not in (None, OUTSIDE))
    parts = {label: split(label or OUTSIDE) for label in [None, *inventory]}
    closes = any(mark in "ES" for mark, _ in parts.values())
    for allows in [_bioes] if closes else [_iob2, _iob1]:
        pairs = {(a, b) for a, first in parts.items() for b, then in parts.items() if allows(*first, *then)}
        if 1000 * sum(count for pair, count in seen.items() if pair not in pairs) <= inside:
            return pairs
    return None


def _iob2(mark: str, kind: str, next_mark: str, next_kind: str) -> bool:
    return next_mark != "I" or (mark != OUTSIDE and kind == next_kind)


def _iob1(mark: str, kind: str, next_mark: str, next_kind: str) -> bool:
    return next_mark != "B" or (mark != OUTSIDE and kind == next_kind)


def _bioes(mark: str, kind: str, next_mark: str, next_kind: str) -> bool:
    return next_mark in "IE" and kind == next_kind if mark in "BI" else next_mark not in "IE"
