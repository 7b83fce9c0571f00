"""What a section can refer to: lists, `%let` names, and the columns that come before it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grammarc.analysis.section import Section
from grammarc.analysis.sources import Sources
from grammarc.core.diagnostics import Label, diagnostic, replacement
from grammarc.core.terminals import Terminal
from grammarc.core.text import listing, near_matches
from grammarc.syntax.nodes import Choice, Ranged, Run, Statement


class Definition(NamedTuple):
    """A `%let`."""

    statement: Statement
    meaning: Any  # a list of values, a condition, or the Choice of a pattern

    @property
    def is_column(self) -> bool:
        """Whether it names one value of the token itself, which output can show."""
        return isinstance(self.meaning, list) and len(self.meaning) == 1 and self.meaning[0][1] == range(1)


@dataclass
class Scope:
    sources: Sources
    sections: list[Section]
    inputs: set[str]  # declared with `%input`
    trained_on: set[str] = field(default_factory=set)  # columns that some `%train` brings
    lets: dict[str, Definition] = field(default_factory=dict)
    let_statements: dict[str, Statement] = field(default_factory=dict)  # as written, even where one renames another
    # Each column that a section has set so far, and the labels that it can hold; None if they may be any.
    labels: dict[str, set[str] | None] = field(default_factory=dict)
    checked: dict[tuple[str, str], Any] = field(default_factory=dict)  # by kind and name

    def names(self, kind: str) -> list[str]:
        return [section.name for section in self.sections if section.kind == kind]

    def patterns(self) -> list[tuple[str, Definition]]:
        """The `%let` names that stand for patterns, in written order."""
        return [(name, found) for name, found in self.lets.items() if isinstance(found.meaning, Choice)]

    def read(self, section: Section, column: str, statement: Statement | None, where: Ranged | None = None) -> None:
        """Notes that the section reads a column, and checks that it will be there."""
        section.reads.add(column)
        if column in self.labels or column in self.inputs or column == "word":
            return
        later = next((other for other in self.sections if other.writes(column)), None)
        if (column == "tag" or column in self.trained_on) and (later is None or later.revises):
            return
        place = statement.place(where) if statement else section.place
        if later and not later.revises:
            related = [Label(later.place, "it is set only here")]
            hint = f"move this section below that one or, if the input brings the column, add `%input {column}`"
            message = f"the column `{column}` is not there yet"
            section.report(diagnostic("unknown-column", message, place, related=related, hint=hint))
            return
        known = sorted({"word", "tag", *self.labels, *self.inputs, *self.trained_on, *self.lets})
        hint = f"if the input brings it, add `%input {column}`; here there are {listing(known)}"
        if section.kind == "grammar" and column.isupper():
            hint = f"for a feature, the [ must touch a symbol's name; for a column, {hint}"
        fixes = [replacement(place, meant) for meant in near_matches(column, known, 1) if statement]
        section.report(diagnostic("unknown-column", f"there is no column `{column}`", place, hint=hint, fixes=fixes))

    def give(self, column: str, labels: Iterable[str]) -> None:
        """Notes that a section adds labels to a column, which earlier ones or the input may have filled."""
        known = self.labels.get(column)
        self.labels[column] = None if known is None else known.union(labels)

    def check_list(self, section: Section, statement: Statement, run: Run) -> None:
        section.lists.add(run.terminal.text)
        if run.terminal.text not in (known := self.names("list")):
            place = statement.place(run)
            fixes = [replacement(place, f"@{meant}") for meant in near_matches(run.terminal.text, known, 1)]
            hint = "" if fixes else f"start one with `list {run.terminal.text}:`"
            message = f"there is no list `{run.terminal.text}`"
            section.report(diagnostic("undefined-name", message, place, hint=hint, fixes=fixes))

    def check_label(
        self, section: Section, column: str, statement: Statement, run: Run, also: Collection[str] = ()
    ) -> None:
        """Warns of a literal or pattern that matches no label that the column can hold."""
        if (given := self.labels.get(column)) is None or run.terminal.kind not in ("word", "regex", "tag"):
            return
        known = sorted(given.union(also))
        for part in _alternatives(run.terminal):
            if any(map(part.matches, known)):
                continue
            place, source = statement.place(run), statement.source(run)
            meant = near_matches(part.text, known, 1) if source.count(part.text) == 1 else []
            fixes = [replacement(place, source.replace(part.text, other)) for other in meant]
            hint = "" if fixes else f"it can be {listing(known, 'or', 12)}"
            message = f"nothing before this gives `{column}` the value `{part.text}`"
            section.report(diagnostic("unknown-tag", message, place, hint=hint, fixes=fixes))


def _alternatives(terminal: Terminal) -> list[Terminal]:
    """`<VBD|IN>` as `<VBD>` and `<IN>`, so that a typo in one is found."""
    if terminal.kind == "word" or any(mark in terminal.text for mark in "([\\"):
        return [terminal]
    return [terminal._replace(text=text.strip()) for text in terminal.text.split("|") if text.strip()]
