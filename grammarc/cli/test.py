"""grammarc test"""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

import click

from grammarc.cli import grades
from grammarc.cli.options import built, checked, source_options
from grammarc.cli.output import show, show_diagnostics, show_error
from grammarc.cli.progress import progress
from grammarc.cli.sentences import CORPUS, corpus_options, sentences_for
from grammarc.core import limits
from grammarc.core.diagnostics import CompileError, Line
from grammarc.core.text import plural, printable, width

if TYPE_CHECKING:
    from grammarc.workbench.coverage import Coverage
    from grammarc.workbench.examples import Outcome

_LISTS = ("--against", "--corpus")


class _Command(click.Command):
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        """The shell turns `--against *.grm` into many arguments, and click takes one for each option."""
        spread: list[str] = []
        taking = ""
        for at, argument in enumerate(args):
            if argument == "--":
                spread += args[at:]
                break
            if argument.startswith("-"):
                taking = name if (name := argument.partition("=")[0]) in _LISTS else ""
            elif taking and args[at - 1] != taking:
                spread.append(taking)
            spread.append(argument)
        return super().parse_args(context, spread)


@click.command(cls=_Command)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="Whom the report is for.")
@click.option(
    "--against",
    metavar="FILE...",
    type=click.Path(readable=False),
    multiple=True,
    help="Run the tests on these files instead.",
)
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=click.FloatRange(0, limits.GRADING_MOST_SECONDS, min_open=True),
    help=f"For each file of --against. Default: {limits.GRADING_SECONDS}.",
)
@click.option("--cnf", is_flag=True, help="Require Chomsky normal form in each file of --against.")
@click.option("--coverage", is_flag=True, help="List the rules that no test uses.")
@click.option("--corpus", metavar="FILE...", type=CORPUS, multiple=True, help="More sentences for --coverage.")
@corpus_options
@source_options
def test(
    files: list[str],
    format: str,
    against: Sequence[str],
    time_limit: float | None,
    cnf: bool,
    coverage: bool,
    corpus: Sequence[str],
    reads: str | None,
    columns: list[str] | None,
    encoding: str,
    allow: list[str],
) -> None:
    """Run the files' test sections, or run them on other people's files."""
    from grammarc.workbench.examples import outcomes

    if (time_limit or cnf) and not against:
        raise click.UsageError("--time-limit and --cnf go with --against")
    if corpus and not coverage:
        raise click.UsageError("--corpus goes with --coverage")
    if against:
        if len(files) > 1 or coverage:
            raise click.UsageError("--against takes the tests of one FILE, and does not go with --coverage")
        sys.exit(_grade(files[0], against, format, time_limit or limits.GRADING_SECONDS, cnf, encoding, allow))
    found: list[Outcome] = []
    covered: list[Coverage] = []
    broken = False
    for path in files:
        try:
            program = checked(path, encoding, allow)
            model = built(program)
        except CompileError as error:
            show_diagnostics(error.diagnostics, sys.stderr)
            broken = True
            continue
        found += outcomes(program, model)
        if coverage:
            from grammarc.workbench.coverage import measured

            with progress("measuring coverage"):
                covered.append(measured(program, model, sentences_for(model, corpus, reads, columns, encoding)))
    is_idle = not (found or corpus)
    if format == "json":
        tests = [_as_json(each) for each in found]
        print(json.dumps({"tests": tests} | _coverage_json(covered) if coverage else tests, indent=2))
    elif not is_idle:
        show(_summary(found) + _coverage_report(covered), sys.stdout)
    elif not broken:
        show_error("there are no tests; add a `test` section named after the section to try")
    sys.exit(int(broken or is_idle or not all(each.ok for each in found)))


def _grade(
    key: str, paths: Sequence[str], format: str, seconds: float, cnf: bool, encoding: str, allow: list[str]
) -> int:
    from grammarc.workbench.grading import grade

    program = checked(key, encoding, allow)
    with progress("grading"):
        found = grade(program, paths, time_limit=seconds, cnf=cnf, encoding=encoding, allow=allow)
    if format == "json":
        print(json.dumps([grades.as_json(each) for each in found], indent=2))
    else:
        show(grades.table(found), sys.stdout)
    return int(any(each.passed < len(each.marks) for each in found))


def _summary(found: "list[Outcome]") -> list[Line]:
    counts = Counter(each.status if each.ok else "failed" for each in found)
    summary = f"{counts['passed']} passed, {counts['failed']} failed" + f", {counts['todo']} to do" * bool(
        counts["todo"]
    )
    return [*(line for each in found if not each.ok for line in _report(each)), [(summary, "title")]] if found else []


def _coverage_json(covered: "list[Coverage]") -> dict[str, object]:
    from grammarc.workbench.coverage import combined

    whole = combined(covered)
    return {"rules": len(whole.used) + len(whole.unused), "unused": [each._asdict() for each in whole.unused]}


def _coverage_report(covered: "list[Coverage]") -> list[Line]:
    if not covered:
        return []
    from grammarc.workbench.coverage import combined

    used, unused = combined(covered)
    lines = [[("unused", "warning"), (printable(f" {each.path}:{each.line}: {each.text}"), "")] for each in unused]
    return [*lines, [(f"{len(used):,} of {plural(len(used) + len(unused), 'rule')} used", "title")]]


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
