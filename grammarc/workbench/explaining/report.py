"""Plain data that prints as text, and the pieces of which that text is made."""

import math
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal
from typing import Any

from grammarc.core import markup
from grammarc.core.text import printable, width

Data = dict[str, Any]
_WIDEST = 64


class Report(dict[str, Any]):
    """A dict of JSON's types, which prints as the command line shows it."""

    def __init__(self, data: Data, lines: Callable[[Data], Iterable[str]]) -> None:
        super().__init__(data)
        self._lines = lines

    def __repr__(self) -> str:
        return "\n".join(printable(line).rstrip() for line in self._lines(self))

    def _repr_html_(self) -> str:
        return markup.preformatted(repr(self))


def finite(score: float) -> float | None:
    """JSON has no infinity. Rounding hides the order in which a sum was made."""
    return round(float(score), 9) + 0.0 if math.isfinite(score) else None


def probability(logprob: float | None) -> str:
    if logprob is None:
        return "0"
    return f"{math.exp(logprob):.4g}" if -700 < logprob < 700 else f"{Decimal(logprob).exp(Context(traps=[])):.4g}"


def place(rule: Data | None) -> str:
    return f"{rule['path']}:{rule['line']}{' (learnt)' * rule['learnt']}" if rule else ""


def cited(rule: Data | None) -> list[str]:
    """A rule's text and place, as two cells."""
    return [shortened(rule["text"]) if rule else "", place(rule)]


def shortened(text: str, most: int = _WIDEST) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 2]} … {text[1 - most // 2 :]}"


def phrase(words: Sequence[str], start: int, end: int) -> str:
    return shortened(" ".join(words[start:end]), 48) or "ε"


def table(rows: Iterable[Sequence[str]], indent: int = 2) -> list[str]:
    """Aligned columns, without those that are empty. A row may be short."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [0] * max(map(len, cells), default=0)
    for row in cells:
        widths[: len(row)] = map(max, widths, map(width, row))
    return [
        " " * indent + "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths) if room).rstrip()
        for row in cells
    ]
