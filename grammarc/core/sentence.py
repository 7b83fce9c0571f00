"""A sentence is a table: a row for each token, a named column for each annotation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from grammarc.core.errors import InputError


class Sentence:
    def __init__(self, columns: dict[str, list[str]]) -> None:
        self.columns = columns

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[column]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def slice(self, start: int, end: int) -> str:
        """The text of a run of tokens."""
        return " ".join(self.columns["word"][start:end])

    def __repr__(self) -> str:
        return f"Sentence({self.columns!r})"


SentenceLike = str | Iterable[str] | Iterable[tuple[str, str]] | Mapping[str, Sequence[str]] | Sentence


def as_sentence(given: SentenceLike) -> Sentence:
    """Any of the forms in which callers may give a sentence."""
    if isinstance(given, Sentence):
        return given
    if isinstance(given, str):
        return Sentence({"word": given.split()})
    columns: dict[str, list[Any]]
    if isinstance(given, Mapping):
        if any(isinstance(column, str) or not isinstance(column, Iterable) for column in given.values()):
            raise InputError("each column of a sentence must be a list of strings")
        columns = {name: list(column) for name, column in given.items()}
    else:
        rows: list[Any] = list(given) if isinstance(given, Iterable) else [given]
        if all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
            columns = {"word": [row[0] for row in rows], "tag": [row[1] for row in rows]}
        else:
            columns = {"word": rows}
    if "word" not in columns:
        raise InputError("a sentence needs a `word` column")
    for name, column in columns.items():
        if len(column) != len(columns["word"]):
            raise InputError(f"the `{name}` column has {len(column)} rows, but `word` has {len(columns['word'])}")
        for cell in column:
            if not isinstance(cell, str):
                raise InputError(f"a sentence is made of strings or (word, tag) pairs, not {cell!r}")
    return Sentence(columns)
