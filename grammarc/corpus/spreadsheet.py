"""`csv`: a row for each sentence or record, with its text and then a column for each field."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from grammarc.core.fields import shown
from grammarc.core.sentence import Sentence
from grammarc.corpus.layout import Layout

# Spreadsheets skip leading white space, and some take the full-width signs too. A signed number is no formula.
_FORMULA = re.compile(r"(?![-+][0-9]*\.?[0-9]+\Z)(?:[\t\r\n]|\s*[-+=@－＋＝＠])")
# Semicolons and tabs too, because spreadsheets in many countries would start a new cell there.
_QUOTED = re.compile(r'[",;\t\r\n]')


def write_csv(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    names = layout.fields
    if names is None:
        sentences = list(sentences)
        names = list(dict.fromkeys(name for sentence in sentences for name in sentence.fields))
    yield ",".join(map(_cell, ["whole text" if "text" in names else "text", *names])) + "\n"
    for sentence in sentences:
        fields = sentence.fields
        cells = [_cell(sentence.text), *[_cell(fields[name]) if name in fields else "" for name in names]]
        yield (",".join(cells) or '""') + "\n"  # most readers skip an empty line


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return str(value)
    text = value if isinstance(value, str) else shown(value)
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text
