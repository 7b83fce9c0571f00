"""The corpus that `diff` and `test --coverage` take."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grammarc.cli.options import split_names, wrong_call
from grammarc.corpus.formats import READABLE, by_suffix

if TYPE_CHECKING:
    from grammarc.core.sentence import Sentence
    from grammarc.runtime.model import Model

F = TypeVar("F", bound=Callable[..., Any])
CORPUS = click.Path(exists=True, dir_okay=False)


def corpus_options(command: F) -> F:
    default = "Default: by suffix; text if there is a tokens section; or else one sentence a line."
    reads = click.option("--from", "reads", type=click.Choice(READABLE), help=f"The corpus's format. {default}")
    columns = click.option("--columns", metavar="NAMES", callback=split_names, help="The columns of conll.")
    return reads(columns(command))


def sentences_for(
    model: "Model", paths: Sequence[str], reads: str | None, columns: list[str] | None, encoding: str
) -> "Iterator[Sentence]":
    from grammarc.corpus.conll import check_names
    from grammarc.corpus.reading import read

    if columns is not None:
        with wrong_call():
            check_names(columns)
    has_tokens = any(kind == "tokens" for kind, _ in model.sections)
    plain = "conll" if columns else "tagged" if "tag" in model.inputs else "text" if has_tokens else "tokens"
    for path in paths:
        named = by_suffix(path)
        format = reads or (named if named in READABLE and named != "text" else plain)
        found = read(path, format, columns=columns, encoding=encoding, segmenter=model.tokenizer)
        yield from filter(len, found)
