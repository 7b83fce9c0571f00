"""Options that several commands share, and opening the file that they name.

Commands import the library inside their functions, so that each pays only for the layers that it uses.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grammarc.cli.output import show_diagnostics
from grammarc.cli.progress import training
from grammarc.core.errors import InputError
from grammarc.core.modelfile import is_model

if TYPE_CHECKING:
    from grammarc.analysis.program import Program
    from grammarc.runtime.model import Model

F = TypeVar("F", bound=Callable[..., Any])
section_option = click.option("--section", metavar="NAME", help="Which section, where there are several.")
version_option = click.version_option(package_name="grammarc", message="%(prog)s %(version)s")


def _codes(context: click.Context, option: click.Parameter, begun: str) -> list[str]:
    from grammarc.analysis.allow import ALLOWABLE

    return [code for code in ALLOWABLE if code.startswith(begun)]


def source_options(command: F) -> F:
    encoding = click.option("--encoding", default="utf-8", show_default=True, help="The encoding of the files.")
    allow = click.option(
        "--allow", multiple=True, metavar="CODE", shell_complete=_codes, help="Silence a diagnostic. May be repeated."
    )
    return encoding(allow(command))


def split_names(context: click.Context, option: click.Parameter, value: str | None) -> list[str] | None:
    return None if value is None else value.replace(",", " ").split()


@contextmanager
def wrong_call() -> Iterator[None]:
    """An InputError in here is a fault of the command line, not of the user's files."""
    try:
        yield
    except InputError as error:
        raise click.UsageError(str(error)) from None


def analysed(path: str, encoding: str, allow: Sequence[str]) -> "Program":
    from grammarc.analysis.program import analyse

    if is_model(path):
        raise click.UsageError(f"{path} is a compiled model, and this command reads source")
    with wrong_call():
        return analyse(path, encoding=encoding, allow=allow)


def checked(path: str, encoding: str, allow: Sequence[str]) -> "Program":
    return passed(analysed(path, encoding, allow))


def passed(program: "Program") -> "Program":
    """The program, once its warnings are shown. Notes are for `check` to show."""
    program.require_no_errors()
    show_diagnostics([found for found in program.diagnostics if found.severity != "info"], sys.stderr)
    return program


def open_model(path: str, encoding: str, allow: Sequence[str]) -> "Model":
    if is_model(path):
        from grammarc.runtime.model import load

        return load(path)
    return built(checked(path, encoding, allow))


def built(program: "Program") -> "Model":
    from grammarc.compiler.model import build

    with training() as progress:
        return build(program, progress)
