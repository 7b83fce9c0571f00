"""grammarc export"""

import sys
from typing import Literal

import click

from grammarc.cli.options import open_model, section_option, source_options, wrong_call
from grammarc.core.text import printable


@click.command()
@click.argument("model", type=click.Path())
@click.option("--to", type=click.Choice(["grm", "nltk"]), default="grm", show_default=True, help="The notation.")
@section_option
@source_options
def export(model: str, to: Literal["grm", "nltk"], section: str | None, encoding: str, allow: list[str]) -> None:
    """Print sections as text, learnt ones too."""
    from grammarc.workbench.export import selected, written
    from grammarc.workbench.model_parts import of_model

    parts = of_model(open_model(model, encoding, allow), model)
    with wrong_call():
        parts = selected(parts, to, section)
    text = written(parts, to)
    for part in parts:
        if part.fault and to == "grm":
            click.echo(printable(f"warning: {part.fault}; the text loads it from the compiled model"), err=True)
    sys.stdout.write("\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text)
