"""What writers share: the choice of what to write, and the refusal of what would read back differently."""

from collections.abc import Sequence
from typing import NamedTuple

from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence
from grammarc.core.text import listing
from grammarc.corpus.source import excerpt


class Layout(NamedTuple):
    columns: Sequence[str] | None  # None: all
    fields: Sequence[str] | None  # None: all that occur
    section: str | None  # whose tree or spans, where a format shows one; None: the last


class Unwritable(InputError):
    """The format cannot hold this sentence. `write` adds which format and which sentence."""


def column(sentence: Sentence, name: str) -> list[str]:
    if name not in sentence:
        raise Unwritable(f"it has no `{name}` column, only {listing([f'`{each}`' for each in sentence.columns])}")
    return sentence[name]


def spaced(cells: list[str]) -> str:
    """The cells with spaces between, if white space would cut them apart again."""
    line = " ".join(cells)
    if line.split() != cells:
        odd = next(cell for cell in cells if cell.split() != [cell])
        raise Unwritable(f"{excerpt(odd)} is empty or holds white space")
    return line


def tabbed(columns: Sequence[Sequence[str]]) -> list[str]:
    """A row for each token, with tabs between its cells. A cell may have spaces inside."""
    for cells in columns:
        joined = "".join(cells)
        if "" in cells or any(space in joined for space in " \t\r\n"):
            for cell in cells:
                if not cell or cell != cell.strip(" ") or any(space in cell for space in "\t\r\n"):
                    raise Unwritable(f"{excerpt(cell)} is empty, holds a tab or line end, or has a space at its edge")
    return list(map("\t".join, zip(*columns)))
