"""grammarc run"""

import gc
import heapq
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grammarc.cli.options import open_model, source_options, split_names, wrong_call
from grammarc.cli.output import give_up_if_unread
from grammarc.cli.progress import progress
from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.modelfile import is_model
from grammarc.core.sentence import Sentence
from grammarc.core.text import listing, plural
from grammarc.corpus.formats import FORMATS, READABLE

if TYPE_CHECKING:
    from grammarc.runtime.model import Model

STANDARD = "-"


@click.command()
@click.argument("model", type=click.Path())
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--from", "reads", type=click.Choice(READABLE), help="Default: by suffix, or else text.")
@click.option("--to", type=click.Choice(list(FORMATS)), help="Default: by suffix; table on a terminal; or else jsonl.")
@click.option("--columns", metavar="NAMES", callback=split_names, help="The columns of conll, as word,_,chunk.")
@click.option("--output-columns", metavar="NAMES", callback=split_names, help="The columns to write. Default: all.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="Use this column as given. May be repeated.")
@click.option(
    "--least-confident", "doubts", type=click.IntRange(1), metavar="N", help="Only the N that a crf is least sure of."
)
@click.option("--section", metavar="NAME", help="Whose tree or spans penn, svg and html show.")
@click.option("-o", "--output", metavar="FILE", type=click.Path(dir_okay=False), help="Default: standard output.")
@click.option("--input-encoding", metavar="NAME", help="The encoding of INPUT, if it is not --encoding.")
@source_options
def run(
    model: str,
    inputs: Sequence[str],
    reads: str | None,
    to: str | None,
    columns: list[str] | None,
    output_columns: list[str] | None,
    keep: Sequence[str],
    doubts: int | None,
    section: str | None,
    output: str | None,
    input_encoding: str | None,
    encoding: str,
    allow: list[str],
) -> None:
    """Put each INPUT, or standard input, through every section.

    MODEL is a source file or a .grmc.
    """
    from grammarc.corpus.conll import check_names
    from grammarc.corpus.reading import batches, format_of, name_of
    from grammarc.corpus.source import decoder_for
    from grammarc.corpus.writing import write

    inputs, output = inputs or [STANDARD], None if output == STANDARD else output
    if STANDARD in inputs and sys.stdin is None:
        raise click.UsageError("standard input is closed, so name an INPUT")
    input_encoding = input_encoding or encoding
    formats = [format_of(path, reads, columns) for path in inputs]
    with wrong_call():
        decoder_for(input_encoding)
        if "conll" not in formats:
            output_columns = output_columns or columns
        elif columns is not None:
            check_names(columns)
    if output:
        _protect(Path(output), [model, *inputs])
    opened = open_model(model, encoding, allow)
    for name in keep:
        if name not in opened.columns:
            known = listing([f"`{each}`" for each in opened.columns]) or "none"
            raise click.UsageError(f"--keep {name}: the model does not set that column; it sets {known}")
    if doubts and not any(kind in ("crf", "classifier") and name not in keep for kind, name in opened.sections):
        raise click.UsageError("--least-confident needs a `crf` or `classifier` section whose column is not kept")
    on_screen = not output and sys.stdout.isatty()
    typed = STANDARD in inputs and sys.stdin.isatty()
    tally: Counter[str] = Counter()
    gc.disable()  # a run makes no cycles, and the collector would walk each batch many times

    def results() -> Iterator[Sentence]:
        for path, format in zip(inputs, formats):
            given = sys.stdin.buffer if path == STANDARD else path
            for batch in batches(
                given, format, columns=columns, encoding=input_encoding, segmenter=opened.tokenizer, on_read=advance
            ):
                for name in keep:
                    if not all(name in sentence for sentence in batch):
                        raise InputError(f"{name_of(given)} has no `{name}` column to keep")
                done = opened.run(batch, keep, confidence=bool(doubts))
                _count(tally, done, format, opened)
                yield from done
                sys.stdout.buffer.flush()  # the next read may wait for someone who waits for these

    try:
        with progress("running", _size(inputs), wanted=not (on_screen or typed)) as advance:
            to = to or ("table" if on_screen else None)
            target = output or sys.stdout.buffer
            chosen = _least_confident(doubts, results()) if doubts else results()
            write(chosen, target, to, columns=output_columns, fields=opened.fields, section=section)
        sys.stdout.buffer.flush()
    except OSError as error:
        if give_up_if_unread(error):  # whoever reads has all that they want
            return
        raise
    _report(tally)


def _least_confident(count: int, sentences: Iterator[Sentence]) -> list[Sentence]:
    """The least sure first."""
    return heapq.nsmallest(count, filter(len, sentences), key=lambda sentence: sentence.confidence or 0)


def _protect(output: Path, read: Sequence[str]) -> None:
    if output.is_file():
        if is_model(output) or output.suffix == ".grm":
            raise click.UsageError(f"{output} is a model or its source, so it is not overwritten")
        if any(Path(path).exists() and output.samefile(path) for path in read):
            raise click.UsageError(f"{output} is read by this command, so it is not overwritten")


def _size(inputs: Sequence[str]) -> int | None:
    """The bytes to read, where that is known beforehand."""
    sizes = [(os.fstat(sys.stdin.fileno()) if path == STANDARD else Path(path).stat()).st_size for path in inputs]
    return sum(sizes) if all(sizes) else None


def _count(tally: Counter[str], done: list[Sentence], format: str, model: "Model") -> None:
    tally["long"] += sum(len(sentence) > limits.SENTENCE_TOKENS for sentence in done if sentence.trees)
    if format != "lines":
        tally["sentences"] += len(done)
        tally["unparsed"] += sum(not all(sentence.trees.values()) for sentence in done if sentence.trees)
        return
    filled = list(filter(len, done))
    tally["lines"] += len(done)
    tally["blank"] += len(done) - len(filled)
    if model.fields:
        tally["unmatched"] += sum(not sentence.fields for sentence in filled)
    else:
        found = ([*sentence.chunks.values(), *sentence.trees.values()] for sentence in filled)
        tally["unmatched"] += sum(not any(results) for results in found if results)


def _report(tally: Counter[str]) -> None:
    if tally["blank"] or tally["unmatched"]:
        counts = f"{tally['blank']:,} blank, {tally['unmatched']:,} unmatched"
        print(f"{plural(tally['lines'], 'line')}: {counts}", file=sys.stderr)
    if tally["unparsed"]:
        print(f"{plural(tally['sentences'], 'sentence')}: {tally['unparsed']:,} with no parse", file=sys.stderr)
    if tally["long"]:
        print(f"{tally['long']:,} not tried, as longer than {limits.SENTENCE_TOKENS:,} tokens", file=sys.stderr)
