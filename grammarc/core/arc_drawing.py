"""Arc diagrams: one layout, drawn as terminal text or as SVG."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from grammarc.core import arcs, drawing, limits
from grammarc.core.text import contained, right_to_left, width

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_STROKES = " │││─┘┐┤─└┌├─┴┬┼"  # by the sides of a cell that lines leave


class Diagram(NamedTuple):
    words: list[str]
    labels: list[str]
    heads: list[int]  # counted from 0; -1 for a root
    levels: list[int]  # how far each token's arc stands from the words

    def text(self) -> str:
        """A line for each word, so that a long sentence is no wider than its arcs are deep."""
        size = 2 * max(self.levels)
        cells = [bytearray(size) for _ in self.words]
        for token, (head, level) in enumerate(zip(self.heads, self.levels)):
            bend = size - 2 * level
            for row in {token, token if head < 0 else head}:
                cells[row][bend] |= _RIGHT
                cells[row][bend + 1 :] = (cell | _LEFT | _RIGHT for cell in cells[row][bend + 1 :])
            for row in range(min(token, head), max(token, head)) if head >= 0 else ():
                cells[row][bend] |= _DOWN
                cells[row + 1][bend] |= _UP
        longest, lines = max(map(width, self.words)), []
        for own, word, label, level in zip(cells, self.words, self.labels, self.levels):
            strokes = [_STROKES[cell] for cell in own]
            strokes[size - 2 * level + 1] = ">"
            lines.append(f"{''.join(strokes)} {drawing.in_place(word)}{' ' * (longest - width(word))}  {label}")
        return "\n".join(lines)

    def svg(self) -> str:
        edges = [0, *accumulate(9 * max(width(a), width(b)) + 24 for a, b in zip(self.words, self.labels))]
        across, floor = edges[-1], 24 * max(self.levels) + 20
        mirrored = right_to_left(" ".join(self.words))
        centres = [across - (a + b) // 2 if mirrored else (a + b) // 2 for a, b in pairwise(edges)]
        lines, tips, texts = [], [], []
        for x, word, label, head, level in zip(centres, *self):
            top, side = floor - 24 * level, 0 if head < 0 else 1 if centres[head] < x else -1
            start = centres[head] + 6 * side if side else x
            lines.append(f"M{start} {floor}V{top}H{x}V{floor}" if side else f"M{x} {top}V{floor}")
            tips.append(f"M{x} {floor}l-4 -8h8z")
            texts.append(f'<text x="{(start + x) // 2}" y="{top - 4}" font-size="11" fill="{drawing.ACCENT}">')
            texts.append(f'{drawing.xml(label)}</text><text x="{x}" y="{floor + 18}">{drawing.xml(word)}</text>')
        strokes = f'<path d="{"".join(lines)}" fill="none" stroke="#888"/><path d="{"".join(tips)}" fill="#888"/>'
        return drawing.framed(across, floor + 30, strokes + "".join(texts))

    def _repr_svg_(self) -> str:
        return self.svg()


def diagram(columns: Mapping[str, Sequence[str]]) -> Diagram | None:
    """None where there are no heads, or too many to draw."""
    found = arcs.heads_of(columns)
    if found is None or len(found) > limits.SENTENCE_TOKENS:
        return None
    heads, levels = [head - 1 for head in found], [0] * len(found)
    gaps, leaving = levels.copy(), levels.copy()  # the highest arc between a token and the next, and from the token
    depths, dependents = [0] * (len(heads) + 1), arcs.dependents_of(found)
    for number in (downwards := [0]):
        downwards += dependents[number]
        depths[number] = depths[found[number - 1]] + 1
    attached = (token for token, head in enumerate(heads) if head >= 0)
    for token in sorted(attached, key=lambda token: (-depths[token + 1], abs(heads[token] - token))):
        low, high = sorted((token, heads[token]))
        levels[token] = max(leaving[token], *gaps[low:high]) + 1
        leaving[heads[token]] = max(leaving[heads[token]], levels[token])
        gaps[low:high] = [levels[token]] * (high - low)
    top = max(levels) + 1
    words, labels = (list(map(contained, columns.get(name) or ["_"] * len(heads))) for name in ("word", arcs.DEPREL))
    return Diagram(words, labels, heads, [level or top for level in levels])
