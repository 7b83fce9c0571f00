"""grammarc transform"""

import sys

import click

from grammarc.cli.options import analysed, passed, section_option, source_options, wrong_call


@click.command()
@click.argument("file", type=click.Path())
@click.option("--cnf", is_flag=True, help="To Chomsky normal form.")
@click.option("--no-left-recursion", is_flag=True, help="Remove left recursion.")
@click.option("--steps", is_flag=True, help="Show each pass, as comments.")
@section_option
@source_options
def transform(
    file: str,
    cnf: bool,
    no_left_recursion: bool,
    steps: bool,
    section: str | None,
    encoding: str,
    allow: list[str],
) -> None:
    """Print an equivalent grammar."""
    from grammarc.workbench.transform import Form, for_transform, rewritten

    if cnf == no_left_recursion:
        raise click.UsageError("give one of --cnf and --no-left-recursion")
    form: Form = "cnf" if cnf else "no-left-recursion"
    program = passed(for_transform(analysed(file, encoding, allow), form))
    with wrong_call():
        sys.stdout.write(rewritten(program, form, section, steps=steps))
