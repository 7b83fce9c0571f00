"""One record for everything that the compiler says about source, for terminal and editor alike."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from grammarc.core.errors import GrammarcError
from grammarc.core.text import plural, printable, width

Severity = Literal["error", "warning", "info"]


class Code(NamedTuple):
    severity: Severity
    meaning: str


CODES: dict[str, Code] = {
    "syntax": Code("error", "A statement cannot be read. The rest of the file still is."),
    "encoding": Code("error", "Text outside comments is not in the file's encoding."),
    "missing-file": Code("error", "A file cannot be read."),
    "missing-extra": Code("error", "A library is not installed. The message gives the command."),
    "import-cycle": Code("error", "A file imports itself, directly or through others."),
    "partly-loaded": Code("warning", "A model has more sections of one kind and name than `%load` takes from it."),
    "bad-directive": Code("error", "A directive is unknown, misplaced, repeated or wrongly filled in."),
    "bad-regex": Code("error", "A regular expression cannot be read."),
    "unsupported": Code("error", "Notation that this release does not compile."),
    "too-large": Code("error", "The source is past a stated limit."),
    "empty-section": Code("error", "A file or section has no rules."),
    "undefined-symbol": Code("error", "A symbol has no rule. When allowed, it matches nothing."),
    "empty-repeat": Code("error", "`*` or `+` repeats something that can be empty."),
    "probability-sum": Code("error", "Weights do not sum to 1. Less than 0.01 off is a warning."),
    "inconsistent-grammar": Code("warning", "Weights sum to 1, yet derivations end with probability below 1."),
    "unit-cycle": Code("warning", "A symbol derives itself, so a sentence can have infinitely many trees."),
    "unreachable-symbol": Code("warning", "No derivation from the start symbol uses a symbol."),
    "unproductive-symbol": Code("warning", "A symbol derives no sentence."),
    "duplicate-rule": Code("warning", "A rule is written twice. It counts once, with the weights added."),
    "likely-typo": Code("warning", "Valid notation that is seldom meant, such as a weight between two symbols."),
    "unknown-feature": Code("warning", "A feature or value looks misspelt, or no rule gives a symbol that feature."),
    "lone-variable": Code("warning", "A variable is used only once, so it makes nothing agree."),
    "dead-rule": Code("warning", "A rule can never fire."),
    "bad-rule": Code("error", "A rule uses notation that its section does not take."),
    "undefined-name": Code("error", "A list, function, `%let` name or tested section does not exist."),
    "unknown-column": Code("error", "A rule reads a column that neither the input nor an earlier section gives."),
    "label-leak": Code("error", "A template reads the label that is being predicted."),
    "bad-data": Code("error", "A training file cannot be learnt from."),
    "unparsed-data": Code("error", "A grammar cannot give some of its training data. When allowed, that is left out."),
    "unknown-tag": Code("warning", "A rule names a tag that the file's own tagger never gives there."),
    "not-cnf": Code("error", "An alternative is not in Chomsky normal form, and `--cnf` requires that."),
    "unclear-head": Code("warning", "In a grammar with `head=`, a rule does not say which part is its head."),
    "left-recursion": Code("info", "A symbol can begin with itself. An error under `%parser top-down`."),
}


class Place(NamedTuple):
    """A range of source. Lines and columns count characters from 1, and the end is exclusive."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    source: str = ""  # the text of the first line


class Label(NamedTuple):
    place: Place
    text: str


class Edit(NamedTuple):
    place: Place
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


class Diagnostic(NamedTuple):
    code: str
    severity: Severity
    message: str
    place: Place
    label: str = ""
    related: tuple[Label, ...] = ()
    hint: str = ""
    fixes: tuple[Fix, ...] = ()

    @property
    def path(self) -> str:
        return self.place.path

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def column(self) -> int:
        return self.place.column

    def __str__(self) -> str:
        return "\n".join("".join(text for text, _ in line) for line in layout(self))


def diagnostic(
    code: str,
    message: str,
    place: Place,
    *,
    label: str = "",
    related: Sequence[Label] = (),
    hint: str = "",
    fixes: Sequence[Fix] = (),
    severity: Severity | None = None,
) -> Diagnostic:
    """A diagnostic at its code's usual level, unless another is given."""
    level = severity or CODES[code].severity
    return Diagnostic(code, level, message, place, label, tuple(related), hint, tuple(fixes))


def replacement(place: Place, text: str) -> Fix:
    return Fix(f"write `{text}`", (Edit(place, text),))


class CompileError(GrammarcError):
    """The source has errors. `diagnostics` holds them, and its warnings and notes too."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        errors = [str(found) for found in self.diagnostics if found.severity == "error"]
        return "\n\n".join([plural(len(errors), "error"), *errors])


# A line of output is a list of (text, role). Roles are the severities, "margin", "title" and "".
Line = list[tuple[str, str]]
_EXCERPT = 120


def layout(found: Diagnostic) -> list[Line]:
    """The diagnostic as a reader sees it: title, source lines with carets, hint and fixes."""
    labels = [Label(found.place, found.label), *found.related]
    margin = " " * len(str(max(label.place.line for label in labels)))
    lines = [[(f"{found.severity}[{found.code}]", found.severity), (f": {printable(found.message)}", "title")]]
    paths = list(dict.fromkeys(label.place.path for label in labels))
    for path in paths:
        here = [label for label in labels if label.place.path == path]
        first = here[0].place
        lines.append([(f"{margin}--> ", "margin"), (f"{printable(path)}:{first.line}:{first.column}", "")])
        shown, reached = None, 0
        for label in sorted(here, key=lambda label: label.place):
            if not label.place.source:
                continue
            source, indent, length = _excerpt(label.place)
            if shown is None:
                lines.append([(f"{margin} |", "margin")])
            if shown != (label.place.line, source):
                lines.append([(f"{label.place.line:>{len(margin)}} | ", "margin"), (source, "")])
            elif (
                not label.text
                and label is not labels[0]
                and lines[-1][-1][0][-1] in "^-"
                and (gap := indent - reached) >= 0
            ):
                lines[-1].append((" " * gap + "-" * length, "margin"))
                reached = indent + length
                continue
            shown, reached = (label.place.line, source), indent + length
            mark, role = ("^", found.severity) if label is labels[0] else ("-", "margin")
            underline = f"{' ' * indent}{mark * length} {printable(label.text)}".rstrip()
            lines.append([(f"{margin} | ", "margin"), (underline, role)])
    notes = [("hint", found.hint), *(("fix", fix.title) for fix in found.fixes)]
    lines += [
        [(f"{margin} = ", "margin"), (f"{kind}: ", "title"), (printable(text), "")] for kind, text in notes if text
    ]
    return lines


def _excerpt(place: Place) -> tuple[str, int, int]:
    """The source line, cut down around the place, with the place's indent and length in cells."""
    line, start = place.source, place.column - 1
    end = min(place.end_column - 1 if place.end_line == place.line else len(line), start + _EXCERPT)
    low = max(0, start - _EXCERPT // 3) if end > _EXCERPT else 0
    high = max(end, low + _EXCERPT)
    before, inside, after = (
        printable(part).replace("\t", "    ") for part in (line[low:start], line[start:end], line[end:high])
    )
    before = "…" + before if low else before
    after = after + "…" if high < len(line) else after
    return (before + inside + after).rstrip(), width(before), max(1, width(inside))
