"""grammarc transform"""

import sys
from typing import Annotated

import typer

from grammarc.cli.options import Allow, Encoding, SectionName, Source, checked, wrong_call


def transform(
    file: Source,
    cnf: Annotated[bool, typer.Option("--cnf", help="To Chomsky normal form.")] = False,
    no_left_recursion: Annotated[bool, typer.Option("--no-left-recursion", help="Remove left recursion.")] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Show each pass, as comments.")] = False,
    section: SectionName = None,
    encoding: Encoding = "utf-8",
    allow: Allow = None,
) -> None:
    """Print an equivalent grammar."""
    from grammarc.workbench.transform import rewritten

    if cnf == no_left_recursion:
        raise typer.BadParameter("give one of --cnf and --no-left-recursion")
    program = checked(file, encoding, allow)
    with wrong_call():
        sys.stdout.write(rewritten(program, "cnf" if cnf else "no-left-recursion", section, steps=steps))
