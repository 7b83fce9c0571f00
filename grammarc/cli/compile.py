"""grammarc compile"""

import sys
from pathlib import Path

import click

from grammarc.cli.options import built, checked, source_options
from grammarc.core.modelfile import is_model


@click.command()
@click.argument("file", type=click.Path())
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Default: FILE with the suffix .grmc.")
@source_options
def compile(file: str, output: Path | None, encoding: str, allow: list[str]) -> None:
    """Check a file and write its model."""

    if output and output.is_file() and output.stat().st_size and not is_model(output):
        raise click.UsageError(f"{output} exists and is not a model, so it is not overwritten")
    model = built(checked(file, encoding, allow))
    output = output or Path(file).with_suffix(".grmc")
    model.save(output)
    print(f"wrote {output}", file=sys.stderr)
