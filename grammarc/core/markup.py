"""The parts of a sentence as HTML. Styles are inline, because a notebook has no style sheet of ours."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from grammarc.core.drawing import without_paper
from grammarc.core.text import contained, right_to_left

Mark = tuple[str, int, int]  # a label, and the characters that it covers
_FAINT = "opacity:.65"
_LABEL = "font-size:.7em;font-weight:bold;white-space:nowrap;margin-inline-start:.5em;user-select:none"


@dataclass(slots=True)
class _Open:
    label: str
    end: int
    slot: int  # where its opening tag goes, once it is known how many marks it must be tall enough for
    height: int = 0


def highlighted(text: str, marks: Iterable[Mark]) -> str:
    """The marks come outer before inner, and left to right. Those that share text show it once."""
    parts: list[str] = []
    path, done = [_Open("", len(text), 0)], 0
    for label, start, end in [*marks, ("", len(text), len(text) + 1)]:
        while len(path) > 1 and (path[-1].end <= start or path[-1].end < end):
            mark = path.pop()
            path[-1].height = max(path[-1].height, mark.height + 1)
            parts[mark.slot] = _opening(mark)
            parts.append(
                f'{safe(text[done : mark.end])}<span style="{_LABEL}"><bdi>{safe(mark.label)}</bdi></span></mark>'
            )
            done = max(done, mark.end)
        parts += [safe(text[done:start]), ""]
        done = max(done, start)
        path.append(_Open(label, end, len(parts) - 1))
    style = f"line-height:{1.7 + 0.45 * path[0].height:.2f};margin:.3em 0;text-align:start"
    return f'<p dir="{_direction(text)}" style="{style}">{"".join(parts)}</p>'


def _opening(mark: _Open) -> str:
    hue = sum(101 * place * ord(letter) for place, letter in enumerate(mark.label, 1)) % 360  # sets NP, VP and PP apart
    return (
        f'<mark style="background:hsl({hue} 80% 88%);border:1px solid hsl({hue} 50% 65%);color:#1a1a1a;'
        f'border-radius:.3em;padding:{0.1 + 0.2 * mark.height:.1f}em .3em;unicode-bidi:isolate">'
    )


def labelled(words: Sequence[str], columns: Mapping[str, Sequence[str]]) -> str:
    """Each word above its labels, in rows that wrap."""
    cells = (
        f"<span><bdi>{safe(word)}</bdi>"
        + "".join(f'<br><small dir="auto" style="{_FAINT}">{safe(label)}</small>' for label in labels)
        + "</span>"
        for word, *labels in zip(words, *columns.values())
    )
    style = "display:flex;flex-wrap:wrap;gap:.5em .8em;text-align:center;line-height:1.25;margin:.5em 0"
    return f'<div dir="{_direction(" ".join(words))}" style="{style}">{" ".join(cells)}</div>'


def picture(name: str, svg: str | None, text: str) -> str:
    """A grammar's tree, on the side where the text starts."""
    if svg is None:
        return f'<p style="{_FAINT}">{safe(name)}: no parse</p>'
    return f'<div dir="{_direction(text)}" style="overflow-x:auto">{without_paper(svg)}</div>'


def preformatted(text: str) -> str:
    """A notebook wraps plain text, which would tear its columns apart."""
    lines = "\n".join(map(safe, text.split("\n")))
    return f'<pre style="white-space:pre;overflow-x:auto">{lines}</pre>'


def definitions(values: Mapping[str, str]) -> str:
    rows = (
        f'<span style="{_FAINT}">{safe(name)}</span> <span><bdi>{safe(value)}</bdi></span>'
        for name, value in values.items()
    )
    style = "display:grid;grid-template-columns:max-content auto;gap:0 1em;margin:.3em 0"
    return f'<div style="{style}">{" ".join(rows)}</div>' if values else ""


def safe(text: str) -> str:
    """A notebook would typeset what lies between two dollar signs of one piece of text."""
    return escape(contained(re.sub(r"[\r\n]", " ", text))).replace("$", "<span>$</span>")


def _direction(text: str) -> str:
    return "rtl" if right_to_left(text) else "ltr"
