"""grammarc diff"""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from grammarc.cli.options import open_model, section_option, source_options, wrong_call
from grammarc.cli.output import show
from grammarc.cli.progress import progress
from grammarc.cli.sentences import CORPUS, corpus_options, sentences_for
from grammarc.core import limits
from grammarc.core.diagnostics import Line
from grammarc.core.text import plural, printable

if TYPE_CHECKING:
    from grammarc.workbench.diff import Aspect, Diff, Difference
    from grammarc.workbench.diff_search import Search

_TIMED_OUT = 3  # an exit status: neither the same nor different


@click.command()
@click.argument("old", type=click.Path())
@click.argument("new", type=click.Path())
@click.argument("corpus", metavar="[CORPUS]...", type=CORPUS, nargs=-1)
@click.option(
    "--by", type=click.Choice(["all", "acceptance", "trees", "probability"]), default="all", help="What counts."
)
@click.option(
    "--max-length",
    metavar="N",
    type=click.IntRange(0, limits.SENTENCE_TOKENS),
    default=limits.DIFF_LENGTH,
    show_default=True,
    help="The most tokens to search up to.",
)
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=click.FloatRange(0),
    default=limits.DIFF_SECONDS,
    show_default=True,
    help="When a search gives up.",
)
@click.option("--format", type=click.Choice(["text", "json"]), default="text", help="Whom the report is for.")
@corpus_options
@section_option
@source_options
def diff(
    old: str,
    new: str,
    corpus: Sequence[str],
    by: "Aspect",
    max_length: int,
    time_limit: float,
    format: str,
    reads: str | None,
    columns: list[str] | None,
    section: str | None,
    encoding: str,
    allow: list[str],
) -> None:
    """List the sentences of CORPUS that two models treat differently, or search for the shortest such sentence.

    OLD and NEW are source files or .grmc files.
    """
    from grammarc.workbench.diff import diff as compare
    from grammarc.workbench.diff_search import shortest_difference

    before, after = open_model(old, encoding, allow), open_model(new, encoding, allow)
    if corpus:
        with progress("comparing"):
            found = compare(
                before, after, sentences_for(before, corpus, reads, columns, encoding), section=section, by=by
            )
        data = found._asdict() | {"differences": [each._asdict() for each in found.differences]}
        lines, status = _corpus_report(found), int(bool(found.differences))
    else:
        with wrong_call(), progress("searching"):
            search = shortest_difference(
                before, after, section=section, by=by, max_length=max_length, time_limit=time_limit
            )
        data = search._asdict() | {"difference": search.difference and search.difference._asdict()}
        lines, status = _search_report(search), _TIMED_OUT if search.timed_out else int(bool(search.difference))
    if format == "json":
        print(json.dumps(data, indent=2))
    else:
        show(lines, sys.stdout)
    sys.exit(status)


def _shown(found: "Difference") -> list[Line]:
    title = found.change if found.change in ("gained", "lost") else f"changed {found.change}"
    where = f" (sentence {found.number}, {found.section})" if found.number else ""
    return [
        [(title, "warning"), (printable(f"{where}: {found.sentence or '(the empty sentence)'}"), "")],
        [("  old: ", "title"), (printable(found.old), "")],
        [("  new: ", "title"), (printable(found.new), "")],
        [],
    ]


def _corpus_report(found: "Diff") -> list[Line]:
    kinds = {
        (each.number, each.change if each.change in ("gained", "lost") else "changed") for each in found.differences
    }
    counts = Counter(kind for _, kind in kinds)
    summary = ", ".join(f"{counts[kind]:,} {kind}" for kind in ("gained", "lost", "changed"))
    lines = [line for each in found.differences for line in _shown(each)]
    lines.append([(f"{plural(found.sentences, 'sentence')}: {summary}", "title")])
    if found.too_long:
        lines.append([(f"Not compared, being too long to parse: {plural(found.too_long, 'sentence')}.", "")])
    return lines + _partly(found.partly_compared)


def _search_report(search: "Search") -> list[Line]:
    reach = f"No sentence of up to {plural(search.length, 'token')} tells them apart."
    if search.same_rules:
        summary = "The rules in use are the same, so no sentence tells them apart."
    elif search.difference:
        summary = "No shorter sentence tells them apart."
    elif search.timed_out:
        summary = f"Time ran out among sentences of {plural(search.length + 1, 'token')}."
        summary += f" {reach}" * (search.length > 0)
    else:
        summary = reach
    lines = [*(_shown(search.difference) if search.difference else []), [(summary, "title")]]
    if search.by_example:
        lines.append([("Regexes, tags and conditions were tried only with example words.", "")])
    return lines + _partly(search.partly_compared)


def _partly(count: int) -> list[Line]:
    text = f"Compared only by count, probability and best tree, having over {limits.DIFF_TREES} trees"
    return [[(f"{text}: {plural(count, 'sentence')}.", "")]] if count else []
