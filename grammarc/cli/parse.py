"""grammarc parse"""

import io
import math
import shutil
import sys
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from grammarc.cli.options import open_model, section_option, source_options, wrong_call
from grammarc.cli.output import show_error
from grammarc.core.errors import GrammarcError, InputError, LimitError
from grammarc.core.sentence import SentenceLike

if TYPE_CHECKING:
    from grammarc.core.tree import Tree
    from grammarc.runtime.model import Model
    from grammarc.runtime.parser import Parser


@click.command()
@click.argument("model", type=click.Path())
@click.argument("sentence", required=False)
@click.option("--count", is_flag=True, help="Print the number of trees.")
@click.option("--best", type=click.IntRange(1), metavar="K", help="Print the K best trees.")
@click.option("--all", "every", is_flag=True, help="Print every tree, best first.")
@click.option("--logprob", is_flag=True, help="In a pipe, put its log probability and a tab before each tree.")
@click.option("--trace", is_flag=True, help="Show the chart or the parser's steps, or the trellis of an hmm.")
@click.option(
    "--parser",
    "strategy",
    type=click.Choice(["chart", "top-down", "shift-reduce"]),
    help="Trace this, not the %parser.",
)
@click.option("--format", "form", type=click.Choice(["text", "json"]), help="Of a trace.")
@section_option
@source_options
def parse(
    model: str,
    sentence: str | None,
    count: bool,
    best: int | None,
    every: bool,
    logprob: bool,
    trace: bool,
    strategy: str | None,
    form: str | None,
    section: str | None,
    encoding: str,
    allow: list[str],
) -> None:
    """Parse SENTENCE, or each line of standard input.

    MODEL is a source file or a .grmc. Trees are drawn on a terminal, and are brackets in a pipe.
    """
    if count + every + (best is not None) > 1:
        raise click.UsageError("give only one of --count, --best and --all")
    if trace and (count or best or logprob):
        raise click.UsageError("--trace goes with --all, but not with --count, --best or --logprob")
    if not trace and (strategy or form):
        raise click.UsageError("--parser and --format are for --trace")
    opened = open_model(model, encoding, allow)
    if trace:
        lines = filter(str.strip, _lines(encoding)) if sentence is None else [sentence]
        sys.exit(int(not _trace(opened, lines, section, strategy, every, form)))
    with wrong_call():
        parser = opened.parser(section)
    piped, failed = sentence is None, False
    for number, line in enumerate(_lines(encoding) if sentence is None else [sentence], 1):
        shown = 0
        try:
            if piped and not line.strip() and not parser.accepts(""):
                print()
                continue
            words = words_of(parser.inputs, line)
            if count:
                # Decimal, because str() refuses an int of very many digits.
                print("inf" if (trees := parser.count(words)) == math.inf else Decimal(trees))
                shown = 1
                if not trees:
                    parser.parse(words)
            else:
                for tree in _trees(parser, words, math.inf if every else best or 1):
                    _show(tree, parser.weighted, logprob)
                    shown += 1
        except GrammarcError as error:
            failed = True
            show_error(f"line {number}: {error}" if piped else str(error))
        # Each line of input has one line of output, or one paragraph where it may have several trees.
        if piped and (every or best or not shown):
            print()
        sys.stdout.flush()
    sys.exit(int(failed))


def _trace(
    model: "Model", lines: Iterable[str], section: str | None, strategy: str | None, every: bool, form: str | None
) -> bool:
    """Whether each sentence has an analysis, and its trace is whole."""
    from grammarc.workbench.explain import job_for
    from grammarc.workbench.trace import trace, traceable

    with wrong_call():
        inputs = job_for(model, traceable(model, section)[1]).plan(())[1]
    passed = True
    for number, line in enumerate(lines):
        report = trace(model, words_of(inputs, line), section=section, parser=strategy, every=every)
        if number and form != "json":
            print()
        show_report(report, form)
        passed &= not (report.get("error") or report.get("stopped_at_limit") or report.get("logprob", 0) is None)
    return passed


def show_report(report: dict[str, Any], form: str | None) -> None:
    import json

    print(json.dumps(report, ensure_ascii=False) if form == "json" else report, flush=True)


def _lines(encoding: str) -> Iterator[str]:
    if not isinstance(sys.stdin, io.TextIOWrapper):
        raise click.UsageError("standard input is closed, so give a SENTENCE")
    try:
        sys.stdin.reconfigure(encoding=encoding, errors="surrogateescape", newline=None)
        yield from (line.removeprefix("\ufeff") for line in sys.stdin)
    except (LookupError, UnicodeError):
        raise InputError(f"standard input cannot be read as {encoding}") from None


def words_of(inputs: list[str], line: str) -> SentenceLike:
    if any("\udc80" <= character <= "\udcff" for character in line):
        raise InputError("this sentence is not UTF-8 text; name its encoding with --encoding")
    if "tag" not in inputs:
        return line
    from grammarc.corpus.inline import from_tagged

    return from_tagged(line)


def _trees(parser: "Parser", words: SentenceLike, most: float) -> "Iterable[Tree]":
    first = parser.parse(words)
    if most == math.inf and not parser.is_finite(words):
        raise LimitError("a unit cycle gives this sentence infinitely many trees; ask for some with --best K")
    return [first] if most == 1 else islice(parser.parses(words), None if most > sys.maxsize else int(most))


def _show(tree: "Tree", weighted: bool, with_logprob: bool) -> None:
    if not sys.stdout.isatty():
        print(f"{tree.logprob:.6f}\t{tree.to_penn()}" if with_logprob else tree.to_penn())
    else:
        print(tree.draw(shutil.get_terminal_size().columns))
        print(f"probability {Decimal(tree.logprob).exp():.4g}, ln {tree.logprob:.4f}\n" if weighted else "")
