"""The table of corpus formats. Every command lists them as it starts, so their code is imported only when used."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from grammarc.core.files import PathLike
from grammarc.core.sentence import Sentence

if TYPE_CHECKING:
    from grammarc.corpus.layout import Layout
    from grammarc.corpus.source import Batches, Source

Reader = Callable[["Source"], "Batches"]
# A writer gives each sentence's text before it asks for the next sentence.
Writer = Callable[[Iterable[Sentence], "Layout"], Iterator[str]]


class Format(NamedTuple):
    module: str  # has `write_<name>`, and `read_<name>` if the format is readable
    suffixes: tuple[str, ...] = ()
    readable: bool = True


FORMATS = {
    "text": Format("raw"),
    "lines": Format("raw"),
    "tokens": Format("inline", (".tok", ".tokens")),
    "tagged": Format("inline", (".tagged",)),
    "conll": Format("conll", (".conll", ".iob", ".bio")),
    "conllu": Format("conllu", (".conllu",)),
    "penn": Format("penn", (".mrg", ".ptb", ".penn")),
    "jsonl": Format("jsonl", (".jsonl", ".ndjson")),
    "table": Format("display", readable=False),
    "svg": Format("display", (".svg",), readable=False),
    "html": Format("display", (".html", ".htm"), readable=False),
    "triples": Format("conllu", readable=False),
    "csv": Format("spreadsheet", (".csv",), readable=False),
}
READABLE = [name for name, format in FORMATS.items() if format.readable]


def reader(name: str) -> Reader:
    found: Reader = getattr(import_module(f"grammarc.corpus.{FORMATS[name].module}"), f"read_{name}")
    return found


def writer(name: str) -> Writer:
    found: Writer = getattr(import_module(f"grammarc.corpus.{FORMATS[name].module}"), f"write_{name}")
    return found


def by_suffix(path: PathLike) -> str | None:
    suffix = PurePath(path).suffix.lower()
    return next((name for name, format in FORMATS.items() if suffix in format.suffixes), None)
