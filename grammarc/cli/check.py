"""grammarc check"""

import json
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from grammarc.cli.options import Allow, Encoding, analysed
from grammarc.cli.output import show_diagnostics
from grammarc.core.diagnostics import Diagnostic, Place


class Format(StrEnum):
    text = "text"
    json = "json"
    github = "github"


def check(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Source files.")],
    format: Annotated[Format, typer.Option(help="For people, programs or GitHub Actions.")] = Format.text,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    encoding: Encoding = "utf-8",
    allow: Allow = None,
) -> None:
    """Report every mistake in the files."""
    # Two files may import the same one, whose faults are then shown once.
    found = list(dict.fromkeys(each for path in files for each in analysed(path, encoding, allow).diagnostics))
    if format is Format.json:
        print(json.dumps([_as_json(each) for each in found], indent=2))
    elif format is Format.github:
        sys.stdout.writelines(_as_annotation(each) + "\n" for each in found)
    else:
        show_diagnostics(found, sys.stdout)
    failing = ("error", "warning") if strict else ("error",)
    raise typer.Exit(any(each.severity in failing for each in found))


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
