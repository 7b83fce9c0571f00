"""The table of corpus formats."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from grammarc.core.files import PathLike
from grammarc.core.sentence import Sentence
from grammarc.corpus import conll, conllu, display, inline, jsonl, penn, raw, spreadsheet
from grammarc.corpus.layout import Layout
from grammarc.corpus.source import Batches, Source

Reader = Callable[[Source], Batches]
# A writer gives each sentence's text before it asks for the next sentence.
Writer = Callable[[Iterable[Sentence], Layout], Iterator[str]]


class Format(NamedTuple):
    read: Reader | None
    write: Writer
    suffixes: tuple[str, ...] = ()


FORMATS = {
    "text": Format(raw.read_text, raw.write_text),
    "lines": Format(raw.read_lines, raw.write_lines),
    "tokens": Format(inline.read_tokens, inline.write_tokens, (".tok", ".tokens")),
    "tagged": Format(inline.read_tagged, inline.write_tagged, (".tagged",)),
    "conll": Format(conll.read, conll.write, (".conll", ".iob", ".bio")),
    "conllu": Format(conllu.read, conllu.write, (".conllu",)),
    "penn": Format(penn.read, penn.write, (".mrg", ".ptb", ".penn")),
    "jsonl": Format(jsonl.read, jsonl.write, (".jsonl", ".ndjson")),
    "table": Format(None, display.write_table),
    "svg": Format(None, display.write_svg, (".svg",)),
    "html": Format(None, display.write_html, (".html", ".htm")),
    "csv": Format(None, spreadsheet.write, (".csv",)),
}
READERS = {name: format.read for name, format in FORMATS.items() if format.read}


def by_suffix(path: PathLike) -> str | None:
    suffix = PurePath(path).suffix.lower()
    return next((name for name, format in FORMATS.items() if suffix in format.suffixes), None)
