"""grammarc eval"""

import json
import sys
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import click

from grammarc.cli.options import open_model, section_option, source_options, split_names, wrong_call
from grammarc.cli.output import show
from grammarc.cli.progress import progress
from grammarc.core.diagnostics import Line
from grammarc.core.text import plural, printable
from grammarc.corpus.formats import READABLE

if TYPE_CHECKING:
    from grammarc.corpus.scores import Score
    from grammarc.workbench.evaluate import Evaluation

_MISTAKES = 10


@click.command()
@click.argument("model", type=click.Path())
@click.argument("gold", type=click.Path(exists=True, dir_okay=False, allow_dash=True), nargs=-1, required=True)
@section_option
@click.option("--from", "reads", type=click.Choice(READABLE), help="Default: by suffix, or else conll.")
@click.option("--columns", metavar="NAMES", callback=split_names, help="The columns of conll, as word,tag,chunk.")
@click.option("--max-length", metavar="N", type=click.IntRange(1), help="Skip sentences of more tokens.")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="Whom the report is for.")
@click.option("--input-encoding", metavar="NAME", help="The encoding of GOLD, if it is not --encoding.")
@source_options
def eval(
    model: str,
    gold: Sequence[str],
    section: str | None,
    reads: str | None,
    columns: list[str] | None,
    max_length: int | None,
    format: str,
    input_encoding: str | None,
    encoding: str,
    allow: list[str],
) -> None:
    """Score a column, a grammar or dependencies against the right answers in GOLD.

    MODEL is a source file or a .grmc.
    """
    from grammarc.corpus.conll import check_names
    from grammarc.corpus.source import decoder_for
    from grammarc.workbench.evaluate import evaluate, gold_sentences, scored

    if "-" in gold and sys.stdin is None:
        raise click.UsageError("standard input is closed, so name a file")
    input_encoding = input_encoding or encoding
    with wrong_call():
        decoder_for(input_encoding)
        if columns is not None:
            check_names(columns)
    opened = open_model(model, encoding, allow)
    with wrong_call():
        section = scored(opened, section)
    files = [sys.stdin.buffer if path == "-" else path for path in gold]
    sentences = (
        each for file in files for each in gold_sentences(opened, section, file, reads, columns, input_encoding)
    )
    with progress("scoring", wanted="-" not in gold):
        found = evaluate(opened, sentences, section, max_length=max_length)
    if format == "json":
        print(json.dumps(found.to_json(), indent=2))
    else:
        show(_report(found), sys.stdout)


def _report(found: "Evaluation") -> list[Line]:
    title = f"{found.section}: {plural(found.sentences, 'sentence')}, {plural(found.tokens, 'token')}"
    if found.perplexity is not None:
        return [[(printable(title), "title")], [(f"perplexity  {found.perplexity:.2f}", "")]]
    summary = []
    if found.uas is not None and found.las is not None:
        summary += [["UAS", _percent(found.uas), "right head"], ["LAS", _percent(found.las), "right head and label"]]
    elif found.unit != "labels":
        precision, recall, f1 = _ratios(found.total)
        summary.append([f"{found.unit[:-1]} F1", f1, f"precision {precision}, recall {recall}"])
    if found.accuracy is not None:
        summary.append(["accuracy", _percent(found.accuracy), ""])
    if found.unknown_accuracy is not None:
        summary.append(["on unknown words", _percent(found.unknown_accuracy), plural(found.unknown or 0, "token")])
    summary.append(["whole sentences", _percent(found.exact / found.sentences), ""])
    if found.unparsed:
        summary.append(["no parse", _percent(found.unparsed / found.sentences), plural(found.unparsed, "sentence")])
    labels = [[label, *_ratios(score), f"{score.gold:,}", f"{score.found:,}"] for label, score in found.labels.items()]
    mistakes = [
        [f"{each.times:,}", each.gold or "(none)", each.found or "(none)", each.example]
        for each in found.mistakes[:_MISTAKES]
    ]
    return [
        [(printable(title), "title")],
        *([(line, "")] for line in _aligned(summary, [1])),
        *_table(["label", "precision", "recall", "F1", "gold", "found"], labels, range(1, 6)),
        *_table(["errors", "gold", "found", "example"], mistakes, [0]),
    ]


def _percent(ratio: float) -> str:
    return f"{100 * ratio:.2f}%"


def _ratios(score: "Score") -> list[str]:
    return [_percent(ratio) for ratio in (score.precision, score.recall, score.f1)]


def _table(heading: list[str], rows: list[list[str]], right: Collection[int]) -> list[Line]:
    first, *others = _aligned([heading, *rows], right)
    return [[], [(first, "title")], *([(line, "")] for line in others)] if rows else []


def _aligned(rows: list[list[str]], right: Collection[int]) -> list[str]:
    from grammarc.corpus.display import aligned

    return aligned(rows, right).split("\n")
