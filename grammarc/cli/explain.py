"""grammarc explain"""

import click

from grammarc.cli.options import open_model, source_options, wrong_call
from grammarc.cli.parse import show_report, words_of


@click.command()
@click.argument("model", type=click.Path())
@click.argument("sentence")
@click.option("--raw", is_flag=True, help="Tokenise SENTENCE as `run` does, even without a `tokens` section.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--section", metavar="NAME", help="Only the sections of this name, and those that they need.")
@source_options
def explain(
    model: str, sentence: str, raw: bool, form: str, section: str | None, encoding: str, allow: list[str]
) -> None:
    """Show which entries, rules and features decide SENTENCE, with their files and lines.

    MODEL is a source file or a .grmc. Where it needs tags and has no tagger, write SENTENCE as word/TAG.
    """
    from grammarc.workbench import explain as explaining

    opened = open_model(model, encoding, allow)
    with wrong_call():
        inputs = explaining.job_for(opened, section).plan(())[1]
    words = words_of(inputs, sentence)
    if raw and isinstance(words, str):
        words = opened.tokenizer.record(words)
    show_report(explaining.explain(opened, words, section=section), form)
