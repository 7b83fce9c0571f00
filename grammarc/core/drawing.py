"""Pictures of trees: one layout, drawn as terminal text or as SVG."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

from grammarc.core.text import contained, right_to_left, width

# A tree in bracket order: (label,) opens a node, None closes it, and a string is a word.
Outline = Sequence[tuple[str] | str | None]
ACCENT = "#2b79c9"  # legible on a light page and on a dark one
# A picture on its own cannot know the colour behind it.
_ON_PAPER = ' color="#1a1a1a"><rect width="100%" height="100%" rx="6" fill="white"/>'
_GAP = 2
_JOINTS = {"<": "┌", ">": "┐", "": "┬", "<^": "├", ">^": "┤", "^": "┼"}


@dataclass(slots=True)
class _Box:
    text: str
    depth: int
    is_word: bool = False
    children: list["_Box"] = field(default_factory=list)
    size: int = 0  # the cells that the whole subtree takes
    left: int = 0  # where those cells begin
    centre: int = 0

    @property
    def text_start(self) -> int:
        return self.centre - (width(self.text) - 1) // 2


def _layout(outline: Outline) -> list[_Box]:
    """Boxes, parents first, with all words on the bottom row and no two subtrees overlapping."""
    boxes: list[_Box] = []
    path: list[_Box] = []
    for item in outline:
        if item is None:
            path.pop()
            continue
        box = _Box(contained(item if isinstance(item, str) else item[0]), len(path), isinstance(item, str))
        boxes.append(box)
        if path:
            path[-1].children.append(box)
        if not box.is_word:
            path.append(box)
    # First relative to each parent, children first; then absolute, parents first.
    for box in reversed(boxes):
        for child in box.children:
            child.left = box.size + _GAP if box.size else 0
            box.size = child.left + child.size
        ends = [child.left + child.centre for child in box.children[:1] + box.children[-1:]]
        box.centre = sum(ends) // 2
        overhang = max(0, -box.text_start)
        for child in box.children:
            child.left += overhang
        box.centre += overhang
        box.size = max(box.size + overhang, box.text_start + width(box.text), 1)
    bottom = max(box.depth for box in boxes)
    for box in boxes:
        box.centre += box.left
        box.depth = bottom if box.is_word else box.depth
        for child in box.children:
            child.left += box.left
    return boxes


def text(outline: Outline, columns: int | None = None) -> str:
    boxes = _layout(outline)
    if columns and boxes[0].size > columns:
        return _sideways(boxes[0])
    rows: list[list[tuple[int, str]]] = [[] for _ in range(2 * max(box.depth for box in boxes) + 1)]
    for box in boxes:
        rows[2 * box.depth].append((box.text_start, box.text))
        if box.children:
            rows[2 * box.depth + 1].append((box.children[0].centre, _branches(box)))
        for child in box.children:
            for row in rows[2 * box.depth + 2 : 2 * child.depth]:
                row.append((child.centre, "│"))
    lines = []
    for row in rows:
        parts, column = [], 0
        for start, piece in sorted(row):
            parts.append(" " * (start - column) + in_place(piece))
            column = start + width(piece)
        lines.append("".join(parts))
    return "\n".join(lines)


def in_place(cell: str) -> str:
    """Ends a right-to-left word with an invisible mark, so that no terminal swaps it with the next."""
    return cell + "\u200e" if right_to_left(cell) else cell


def _sideways(root: _Box) -> str:
    lines, stack = [], [(root, "", "")]
    while stack:
        box, joint, margin = stack.pop()
        if all(child.is_word for child in box.children):
            lines.append(joint + " ".join(in_place(each.text) for each in [box, *box.children]))
            continue
        lines.append(joint + box.text)
        stack.append((box.children[-1], margin + "└ ", margin + "  "))
        stack += [(child, margin + "├ ", margin + "│ ") for child in box.children[-2::-1]]
    return "\n".join(lines)


def _branches(box: _Box) -> str:
    first, last = box.children[0].centre, box.children[-1].centre
    if first == last:
        return "│"
    cells = ["─"] * (last - first + 1)
    cells[box.centre - first] = "┴"
    for child in box.children:
        side = "<" if child.centre == first else ">" if child.centre == last else ""
        cells[child.centre - first] = _JOINTS[side + ("^" if child.centre == box.centre else "")]
    return "".join(cells)


def svg(outline: Outline) -> str:
    boxes = _layout(outline)
    cell, row = 9, 44
    across, down = (boxes[0].size + 3) * cell, max(box.depth for box in boxes) * row + 32
    mirrored = right_to_left(" ".join(box.text for box in boxes if box.is_word))

    def at(box: _Box, x: str, y: str, down: int) -> str:
        place = (box.centre + 2) * cell
        return f'{x}="{across - place if mirrored else place}" {y}="{box.depth * row + 20 + down}"'

    lines = [
        f"<line {at(box, 'x1', 'y1', 6)} {at(child, 'x2', 'y2', -15)}/>" for box in boxes for child in box.children
    ]
    # Words are upright, since most scripts have no italics.
    styles = {True: 'direction="rtl"' * mirrored, False: f'font-weight="bold" fill="{ACCENT}"'}
    labels = [f"<text {at(box, 'x', 'y', 0)} {styles[box.is_word]}>{xml(box.text)}</text>" for box in boxes]
    return framed(across, down, f'<g stroke="#888">{"".join(lines)}</g>{"".join(labels)}')


def framed(across: int, down: int, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}" '
        'font-family="monospace" font-size="14" text-anchor="middle" direction="ltr" fill="currentColor"'
        f"{_ON_PAPER}{body}</svg>"
    )


def without_paper(svg: str) -> str:
    """For a picture within a page, whose colours it then takes."""
    return svg.replace(_ON_PAPER, ">", 1)


def xml(text: str) -> str:
    """XML has no way to write these two characters."""
    return escape(re.sub("[\ufffe\uffff]", "\ufffd", text))
