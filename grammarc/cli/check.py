"""grammarc check"""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from grammarc.cli.options import analysed, source_options
from grammarc.cli.output import show_diagnostics
from grammarc.core.diagnostics import Diagnostic, Place

if TYPE_CHECKING:
    from grammarc.analysis.program import Program


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("--format", type=click.Choice(["text", "json", "github"]), default="text", help="Whom the report is for.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--cnf", is_flag=True, help="Require Chomsky normal form.")
@source_options
def check(files: list[str], format: str, strict: bool, cnf: bool, encoding: str, allow: list[str]) -> None:
    """Report every mistake in the files."""
    programs: Iterable[Program] = (analysed(path, encoding, allow) for path in files)
    if cnf:
        from grammarc.workbench.grading_cnf import with_cnf_required

        programs = map(with_cnf_required, programs)
    # Two files may import the same one, whose faults are then shown once.
    found = list(dict.fromkeys(each for program in programs for each in program.diagnostics))
    if format == "json":
        print(json.dumps([_as_json(each) for each in found], indent=2))
    elif format == "github":
        sys.stdout.writelines(_as_annotation(each) + "\n" for each in found)
    else:
        show_diagnostics(found, sys.stdout)
    failing = ("error", "warning") if strict else ("error",)
    sys.exit(int(any(each.severity in failing for each in found)))


def _range(place: Place) -> dict[str, Any]:
    return {name: value for name, value in place._asdict().items() if name != "source"}


def _as_json(found: Diagnostic) -> dict[str, Any]:
    return {
        "code": found.code,
        "severity": found.severity,
        "message": found.message,
        **_range(found.place),
        "hint": found.hint,
        "related": [{**_range(label.place), "message": label.text} for label in found.related],
        "fixes": [
            {"title": fix.title, "edits": [{**_range(edit.place), "text": edit.text} for edit in fix.edits]}
            for fix in found.fixes
        ],
    }


def _as_annotation(found: Diagnostic) -> str:
    """A GitHub workflow command, escaped so that no text of the user's can start another."""

    def escaped(text: str, special: str = "") -> str:
        return text.translate({ord(character): f"%{ord(character):02X}" for character in "%\r\n" + special})

    level = "notice" if found.severity == "info" else found.severity
    place = f"file={escaped(found.path, ':,')},line={found.line},col={found.column}"
    message = f"{found.message}\nhint: {found.hint}" if found.hint else found.message
    return f"::{level} {place},title={found.code}::{escaped(message)}"
