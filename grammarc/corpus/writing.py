"""Writing sentences in any format, as UTF-8."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import BinaryIO

from grammarc.core.errors import InputError
from grammarc.core.files import PathLike, replacing
from grammarc.core.sentence import Sentence
from grammarc.core.text import listing
from grammarc.corpus.formats import FORMATS, by_suffix, writer
from grammarc.corpus.layout import Layout, Unwritable
from grammarc.corpus.reading import name_of
from grammarc.corpus.source import BOM


def write(
    sentences: Iterable[Sentence],
    target: PathLike | BinaryIO,
    format: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    fields: Sequence[str] | None = None,
    section: str | None = None,
) -> None:
    """Write to a binary stream, or replace a file once all is written. The default format is the suffix's, or jsonl.

    `columns` picks those of `conll`, `table`, `tagged` and CoNLL-U's MISC, and `section` the tree or spans of `penn`,
    `svg` and `html`. `csv` holds all the sentences in memory unless it is told its `fields`.
    """
    format = format or by_suffix(name_of(target)) or "jsonl"
    if format not in FORMATS:
        raise InputError(f"`{format}` is not a format; those are {listing(list(FORMATS), most=len(FORMATS))}")
    number = 0

    def counted() -> Iterator[Sentence]:
        nonlocal number
        for sentence in sentences:
            number += 1
            yield sentence

    with replacing(target) if isinstance(target, str | os.PathLike) else nullcontext(target) as stream:
        try:
            for index, text in enumerate(writer(format)(counted(), Layout(columns, fields, section))):
                if "\0" in text:
                    raise Unwritable("it holds a NUL character")
                # Reading drops one mark from the start, which must not be the first word's.
                stream.write((BOM + text if not index and text.startswith(BOM) else text).encode())
        except (Unwritable, UnicodeEncodeError) as error:
            raise InputError(f"cannot write sentence {number:,} as {format}: {error}") from None
