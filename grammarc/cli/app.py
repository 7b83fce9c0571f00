"""The `grammarc` command: its subcommands, and the one place where errors become messages."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from grammarc.cli.options import version_option
from grammarc.cli.output import give_up_if_unread, show_diagnostics, show_error
from grammarc.cli.utf8 import restart_if_ascii
from grammarc.core.diagnostics import CompileError
from grammarc.core.errors import GrammarcError

_COMMANDS = "check compile diff eval explain export fmt generate parse run test transform"


class _Commands(click.Group):
    """Each command is in the file of its name, which is imported only when it is called."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"grammarc.cli.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS.split() else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@version_option
def app() -> None:
    """Check, compile and run .grm files."""


def main() -> None:
    restart_if_ascii()
    # Starting the linear algebra library's threads takes longer than a small job, and nothing here gains by them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None:
        sys.exit("error: standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    gc.freeze()
    gc.set_threshold(50_000)  # at its usual pace the collector takes a tenth of a small job
    try:
        app(prog_name="grammarc")
    except CompileError as error:
        show_diagnostics(error.diagnostics, sys.stderr)
    except GrammarcError as error:
        show_error(str(error))
    except MemoryError:
        show_error("this machine has too little memory for the job")
    except OSError as error:
        if not give_up_if_unread(error):
            show_error(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    sys.exit(1)
