"""grammarc test"""

import json
import sys
from collections import Counter
from itertools import takewhile
from typing import TYPE_CHECKING

import click

from grammarc.cli.options import built, checked, source_options
from grammarc.cli.output import show, show_diagnostics, show_error
from grammarc.core.diagnostics import CompileError, Line
from grammarc.core.text import printable, width

if TYPE_CHECKING:
    from grammarc.workbench.examples import Outcome


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="Whom the report is for.")
@source_options
def test(files: list[str], format: str, encoding: str, allow: list[str]) -> None:
    """Run the files' test sections."""
    from grammarc.workbench.examples import outcomes

    found: list[Outcome] = []
    broken = False
    for path in files:
        try:
            program = checked(path, encoding, allow)
            found += outcomes(program, built(program))
        except CompileError as error:
            show_diagnostics(error.diagnostics, sys.stderr)
            broken = True
    if format == "json":
        print(json.dumps([_as_json(each) for each in found], indent=2))
    elif found:
        counts = Counter(each.status if each.ok else "failed" for each in found)
        summary = f"{counts['passed']} passed, {counts['failed']} failed" + f", {counts['todo']} to do" * bool(
            counts["todo"]
        )
        show([*(line for each in found if not each.ok for line in _report(each)), [(summary, "title")]], sys.stdout)
    elif not broken:
        show_error("there are no tests; add a `test` section named after the section to try")
    sys.exit(int(broken or not found or not all(each.ok for each in found)))


def _as_json(outcome: "Outcome") -> dict[str, object]:
    return {"path": outcome.place.path, "line": outcome.place.line} | {
        name: value for name, value in outcome._asdict().items() if name != "place"
    }


def _report(outcome: "Outcome") -> list[Line]:
    where = f" {printable(outcome.place.path)}:{outcome.place.line}: {printable(outcome.sentence)}"
    if outcome.status == "done":
        return [[("failed", "error"), (where, "")], [("  this passes now, so remove its `todo`", "")], []]
    expected, actual = printable(outcome.expected), printable(outcome.actual.replace("\n", "; "))
    same = "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(expected, actual)))
    pointer: list[Line] = [[(" " * (12 + width(same)) + "^", "error")]] if " " in same else []
    rows: list[Line] = [[("  expected: ", "title"), (expected, "")], [("  actual:   ", "title"), (actual, "")]]
    return [[("failed", "error"), (where, "")], *rows, *pointer, []]
