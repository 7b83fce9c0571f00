"""Spans written as one label for each token: IOB1, IOB2, BIOES and BILOU."""

from collections.abc import Iterable, Sequence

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
