"""The formats that are only looked at: a `table` for a terminal, `svg` and `html`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from zlib import crc32

from grammarc.core.errors import LimitError
from grammarc.core.limits import SVG_SENTENCES
from grammarc.core.sentence import Sentence, Span
from grammarc.core.text import printable, width
from grammarc.core.tree import Tree
from grammarc.corpus.layout import Layout, column
from grammarc.corpus.raw import one_line
from grammarc.corpus.spreadsheet import shown
from grammarc.corpus.trees import nest, spans_of, tagged_tree

_SIZE = re.compile(r'width="(\d+)" height="(\d+)"')
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")  # these would turn the rest of a row around
_PAGE = """<!DOCTYPE html>
<html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>grammarc</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; margin: 2em auto; max-width: 60em }
section { border-top: 1px solid #ddd; padding: .5em 1em; overflow-x: auto }
p { line-height: 2.4; margin: .3em 0 }
mark { background: hsl(var(--hue) 80% 88%); border: 1px solid hsl(var(--hue) 50% 65%); border-radius: .3em;
  padding: .1em .3em; color: inherit }
mark:has(mark) { padding: .3em }
mark::after { content: attr(data-label); font-size: .7em; font-weight: bold; margin-left: .5em }
dl { display: grid; grid-template-columns: max-content auto; gap: 0 1em; margin: .3em 0 }
dt, small { color: #666 }
dd { margin: 0 }
</style>
"""


def write_table(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    for sentence in sentences:
        names = layout.columns or list(sentence.columns)
        parts = [aligned([names, *zip(*(column(sentence, name) for name in names))])]
        # A column shows only the outermost spans.
        if spans := [(span.label, span.text) for spans in sentence.chunks.values() for span in spans]:
            parts.append(aligned(spans))
        parts += [tree.draw() if tree else f"{printable(name)}: no parse" for name, tree in sentence.trees.items()]
        if sentence.fields:
            parts.append(aligned([(f"{name}:", shown(value)) for name, value in sentence.fields.items()]))
        yield _REORDERING.sub("\ufffd", "\n\n".join(parts)) + "\n\n"


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> str:
    """`right` has the numbers of the columns to align on that side."""
    safe = [[_REORDERING.sub("\ufffd", printable(re.sub(r"[\t\r\n]", " ", cell))) for cell in row] for row in rows]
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
        # XML has no way to write these two.
        picture = re.sub("[\ufffe\uffff]", "\ufffd", tagged_tree(sentence, layout.section).to_svg())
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
        layers, trees = sentence.chunks, sentence.trees
        if layout.section in trees:
            layers, trees = {}, {layout.section: trees[layout.section]}
        elif layout.section:
            layers, trees = {layout.section: spans_of(sentence, layout.section)}, {}
        texts = [_highlighted(sentence, spans) for spans in layers.values() if spans] or [_safe(one_line(sentence))]
        parts = [f'<p dir="auto">{text}</p>' for text in texts]
        for name, tree in trees.items():
            parts.append(f"<div>{tree.to_svg()}</div>" if tree else f"<p><small>{_safe(name)}: no parse</small></p>")
        if fields := [f"<dt>{_safe(name)}<dd>{_safe(shown(value))}" for name, value in sentence.fields.items()]:
            parts.append(f"<dl>{''.join(fields)}</dl>")
        yield f"<section>{''.join(parts)}</section>\n"
    yield "</html>\n"


def _highlighted(sentence: Sentence, spans: list[Span]) -> str:
    text, offsets = sentence.text, sentence.offsets
    bounds = [(start - offsets[0][0], end - offsets[0][0]) for start, end in offsets]
    parts: list[str] = []
    token = done = 0
    for item in list(nest(sentence["word"], spans).walk())[1:-1]:
        if item is None:
            parts.append("</mark>")
            continue
        # The space before a span stays outside it. Tokens may share their text, which is then shown once.
        reach = max(done, bounds[token][0 if isinstance(item, Tree) else 1])
        parts.append(_safe(text[done:reach]))
        done = reach
        if isinstance(item, Tree):
            parts.append(f'<mark data-label="{_safe(item.label)}" style="--hue:{crc32(item.label.encode()) % 360}">')
        else:
            token += 1
    return "".join(parts)


def _safe(text: str) -> str:
    return escape(printable(re.sub(r"[\r\n]", " ", text)))
