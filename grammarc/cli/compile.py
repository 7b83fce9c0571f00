"""grammarc compile"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from grammarc.cli.options import Allow, Encoding, Source, checked
from grammarc.core.modelfile import is_model


def compile(
    file: Source,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where to write. Default: FILE with the suffix .grmc.")
    ] = None,
    encoding: Encoding = "utf-8",
    allow: Allow = None,
) -> None:
    """Check a file and write its model."""
    from grammarc.compiler.model import build

    if output and output.is_file() and output.stat().st_size and not is_model(output):
        raise typer.BadParameter(f"{output} exists and is not a model, so it is not overwritten")
    model = build(checked(file, encoding, allow))
    output = output or Path(file).with_suffix(".grmc")
    model.save(output)
    print(f"wrote {output}", file=sys.stderr)
