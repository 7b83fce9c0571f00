"""The formats that are only looked at: a `table` for a terminal, `svg` and `html`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from grammarc.core.arcs import HEAD
from grammarc.core.drawing import in_place
from grammarc.core.errors import LimitError
from grammarc.core.fields import shown
from grammarc.core.limits import SVG_SENTENCES
from grammarc.core.sentence import Sentence
from grammarc.core.text import contained, width
from grammarc.corpus.layout import Layout, column
from grammarc.corpus.trees import spans_of, tagged_tree

_SIZE = re.compile(r'width="(\d+)" height="(\d+)"')
_PAGE = """<!DOCTYPE html>
<html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>grammarc</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; margin: 2em auto; max-width: 60em }
section { border-top: 1px solid #ddd; padding: .5em 1em; overflow-x: auto }
</style>
"""


def write_table(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    for sentence in sentences:
        names = layout.columns or list(sentence.columns)
        parts = [aligned([names, *zip(*(column(sentence, name) for name in names))])]
        # A column shows only the outermost spans.
        if spans := [(span.label, span.text) for spans in sentence.chunks.values() for span in spans]:
            parts.append(aligned(spans))
        parts += [tree.draw() if tree else f"{contained(name)}: no parse" for name, tree in sentence.trees.items()]
        if diagram := sentence.diagram():
            parts.append(diagram.text())
        if sentence.fields:
            parts.append(aligned([(f"{name}:", shown(value)) for name, value in sentence.fields.items()]))
        yield "\n\n".join(parts) + "\n\n"


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """`right` has the numbers of the columns to align on that side."""
    safe = [[in_place(contained(re.sub(r"[\t\r\n]", " ", cell))) for cell in row] for row in rows]
    sizes = [max(map(width, cells)) for cells in zip(*safe)]
    pads = [(str.rjust if number in right else str.ljust, size) for number, size in enumerate(sizes)]
    lines = ("  ".join(pad(c, size + len(c) - width(c)) for c, (pad, size) in zip(row, pads)) for row in safe)
    return "\n".join(line.rstrip(" ") for line in lines)


def write_svg(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    pictures: list[str] = []
    across = down = 0
    for sentence in filter(len, sentences):
        if len(pictures) == SVG_SENTENCES:
            raise LimitError(f"one SVG picture holds at most {SVG_SENTENCES:,} sentences; html holds any number")
        wants_arcs = layout.section == HEAD or not (layout.section or sentence.trees)
        diagram = sentence.diagram() if wants_arcs else None
        picture = diagram.svg() if diagram else tagged_tree(sentence, layout.section).to_svg()
        wide, high = map(int, _SIZE.findall(picture, 0, picture.index(">"))[0])
        pictures.append(f'<g transform="translate(0 {down})">{picture}</g>\n')
        across, down = max(across, wide), down + high
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}">'
        f'<rect width="100%" height="100%" fill="white"/>\n{"".join(pictures)}</svg>\n'
    )


def write_html(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    yield _PAGE
    for sentence in sentences:
        if layout.section and layout.section not in sentence.trees:
            spans_of(sentence, layout.section)  # refuses a name that the sentence lacks
        yield f"<section>{sentence.to_html(layout.section)}</section>\n"
    yield "</html>\n"
