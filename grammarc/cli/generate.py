"""grammarc generate"""

import sys
from itertools import islice

import click

from grammarc.cli.options import open_model, section_option, source_options, wrong_call
from grammarc.cli.output import show_error
from grammarc.core import limits
from grammarc.core.kinds import pick
from grammarc.core.text import plural, printable


@click.command()
@click.argument("model", type=click.Path())
@click.option(
    "-n", "count", metavar="N", type=click.IntRange(1, sys.maxsize), default=20, help="How many. Default: 20."
)
@click.option("--seed", metavar="S", type=click.IntRange(0), help="Sample by weight. A seed always gives the same.")
@click.option(
    "--max-length",
    metavar="N",
    type=click.IntRange(0, limits.SENTENCE_TOKENS),
    help=f"The most tokens in a sentence. Default when sampling: {limits.SAMPLE_TOKENS}.",
)
@section_option
@source_options
def generate(
    model: str,
    count: int,
    seed: int | None,
    max_length: int | None,
    section: str | None,
    encoding: str,
    allow: list[str],
) -> None:
    """Print a grammar's sentences, shortest first or sampled.

    MODEL is a source file or a .grmc.
    """
    from grammarc.workbench.generate import generate as sentences_of
    from grammarc.workbench.token_grammar import grammar_names

    opened = open_model(model, encoding, allow)
    with wrong_call():
        section = pick("grammar", grammar_names(opened), section)
    is_empty = True
    for words in islice(sentences_of(opened, section=section, seed=seed, max_length=max_length), count):
        print(printable(" ".join(words)))
        is_empty = False
    if is_empty:
        within = "" if max_length is None else f" of at most {plural(max_length, 'token')}"
        show_error(f"the grammar has no sentence{within}")
        sys.exit(1)
