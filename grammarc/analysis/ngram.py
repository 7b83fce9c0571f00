"""The `ngram` section."""

from pathlib import Path
from typing import NamedTuple

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.training import smoothing
from grammarc.core import limits
from grammarc.core.diagnostics import diagnostic
from grammarc.core.text import nfc


class Ngram(NamedTuple):
    order: int
    over_characters: bool
    any_case: bool
    cutoff: int
    smoothing: str
    amount: float | None  # what Lidstone adds to each count, or Kneser-Ney takes from it
    labels: list[str]  # none for a single model


def label_of(path: str) -> str:
    return "_".join(nfc(Path(path).stem).split())


def check(section: Section, scope: Scope) -> Ngram:
    section.reads.add("word")
    labels = []
    if (by_file := section.directive("by-file")) and section.data:
        labels = sorted({label_of(path) for data in section.data for path in data.paths})
        if len(labels) < 2:
            message = "`%by-file` needs at least two files of different names"
            hint = "each file's name is a label, as in %train 'texts/*.txt'"
            section.report(diagnostic("bad-directive", message, by_file.place(), hint=hint))
        elif len(labels) > limits.LABELS:
            section.report(diagnostic("too-large", f"there may be {limits.LABELS:,} labels at most", by_file.place()))
    for data in section.data:
        if section.name in data.columns:
            message = "an `ngram` section takes its labels from the names of files, not from a column"
            section.report(diagnostic("bad-directive", message, data.place, hint="add `%by-file`"))
    scope.labels[section.name] = set(labels) or None
    over_characters, any_case = section.keyword("over") == "characters", bool(section.directive("any-case"))
    order, cutoff = int(section.number("order")), int(section.number("cutoff"))
    return Ngram(order, over_characters, any_case, cutoff, *smoothing(section), labels)
