"""A text's lines, and columns in the units that the client counts.

pygls also ends a line at U+2028, U+0085 and a form feed, and splits the whole text for each look-up.
"""

import re
from bisect import bisect_left

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Lines:
    """Lines and columns count from 0. A column counts characters, but not a byte order mark."""

    def __init__(self, text: str, encoding: str) -> None:
        self._codec, self._unit = {"utf-8": ("utf-8", 1), "utf-32": ("utf-32-le", 4)}.get(encoding, ("utf-16-le", 2))
        self._lines = _split(text)

    def __str__(self) -> str:
        return "".join(self._lines)

    @property
    def ending(self) -> str:
        return "\r\n" if self._lines[0].endswith("\r\n") else "\n"

    def replace(self, start: tuple[int, int], end: tuple[int, int], text: str) -> None:
        """Between two of the client's positions."""
        (first, low), (last, high) = sorted([self._index(*start), self._index(*end)])
        # The line before is cut anew too, in case it ends in CR and the text begins with LF.
        before = max(0, first - 1)
        lines = _split("".join(self._lines[before:first]) + self._lines[first][:low] + text + self._lines[last][high:])
        self._lines[before : last + 1] = lines if last == len(self._lines) - 1 else lines[:-1]

    def column(self, line: int, units: int) -> int:
        return max(0, self._index(line, units)[1] - self._mark(line))

    def units(self, line: int, column: int) -> int:
        text = self._lines[line] if line < len(self._lines) else ""
        return column if text.isascii() else self._length(text[: column + self._mark(line)])

    def _mark(self, line: int) -> int:
        return int(line == 0 and self._lines[0].startswith("\ufeff"))

    def _length(self, text: str) -> int:
        # A byte that could not be decoded is a lone surrogate here, and U+FFFD in the editor.
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    def _index(self, line: int, units: int) -> tuple[int, int]:
        """A position past the end of a line or of the text means that end."""
        if line >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        text = self._lines[line].rstrip("\r\n")
        if text.isascii():
            return line, min(units, len(text))
        return line, bisect_left(range(len(text)), units, key=lambda count: self._length(text[:count]))


def _split(text: str) -> list[str]:
    """With their ends. The last has none, and may be empty."""
    lines = _LINE.findall(text)
    return lines if lines and lines[-1][-1] not in "\r\n" else [*lines, ""]
