"""Reading a corpus in any format, lazily and in constant memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from grammarc.core.errors import InputError
from grammarc.core.files import PathLike
from grammarc.core.sentence import Sentence
from grammarc.core.text import listing
from grammarc.corpus.formats import READABLE, by_suffix, reader
from grammarc.corpus.source import Batches, Segmenter, Source


def read(
    given: PathLike | BinaryIO,
    format: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    encoding: str = "utf-8",
    segmenter: Segmenter | None = None,
) -> Iterator[Sentence]:
    """The sentences of a file or a binary stream. Only `conll` uses `columns`, and only raw text a `segmenter`."""
    return chain.from_iterable(batches(given, format, columns=columns, encoding=encoding, segmenter=segmenter))


def batches(
    given: PathLike | BinaryIO,
    format: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    encoding: str = "utf-8",
    segmenter: Segmenter | None = None,
    on_read: Callable[[int], None] | None = None,
) -> Batches:
    """As `read`, with one list for each arrival of input. `on_read` is told how many bytes arrived."""
    name = name_of(given)
    batches_of = reader(format_of(name, format, columns))
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(Path(given).open("rb")) if isinstance(given, str | os.PathLike) else given
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from error
        yield from filter(None, batches_of(Source(stream, name, encoding, columns, segmenter, on_read)))


def name_of(given: PathLike | BinaryIO) -> str:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else str(getattr(given, "name", "<input>"))


def format_of(path: PathLike, format: str | None = None, columns: Sequence[str] | None = None) -> str:
    """The format in which `read` takes the file."""
    if format is None:
        found = by_suffix(path)
        return found if found in READABLE else "conll" if columns else "text"
    if format not in READABLE:
        raise InputError(f"`{format}` is not a format that can be read; those are {listing(READABLE)}")
    return format
