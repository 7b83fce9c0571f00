"""The `grammarc` command: its subcommands, and the one place where errors become messages."""

import io
import os
import sys

import click

from grammarc.cli import check, compile, diff, eval, explain, export, fmt, generate, parse, run, test, transform
from grammarc.cli.output import show_diagnostics, show_error
from grammarc.core.diagnostics import CompileError
from grammarc.core.errors import GrammarcError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="grammarc", message="%(prog)s %(version)s")
def app() -> None:
    """Check, compile and run .grm files."""


for command in (
    check.check,
    compile.compile,
    diff.diff,
    eval.eval,
    explain.explain,
    export.export,
    fmt.fmt,
    generate.generate,
    parse.parse,
    run.run,
    test.test,
    transform.transform,
):
    app.add_command(command)


def main() -> None:
    # Starting the linear algebra library's threads takes longer than a small job, and nothing here gains by them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None:
        sys.exit("error: standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="grammarc")
    except CompileError as error:
        show_diagnostics(error.diagnostics, sys.stderr)
    except GrammarcError as error:
        show_error(str(error))
    except MemoryError:
        show_error("this machine has too little memory for the job")
    except OSError as error:
        show_error(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    sys.exit(1)
