"""The `test` section: examples for another section."""

import re
from typing import Any, Literal, NamedTuple

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core.diagnostics import diagnostic
from grammarc.core.text import listing, near_matches
from grammarc.syntax.nodes import Name, Statement

Subject = Literal["grammar", "chunk", "column", "tokens", "dependencies", "ngram"]
Form = Literal[
    "accept",
    "reject",
    "parses",
    "tree",
    "probability",
    "total",
    "fields",
    "labels",
    "arcs",
    "triples",
    "perplexity",
    "next",
    "label",
]
_NUMBER = r"((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,4})?|\d{1,99}/0*[1-9]\d{0,99})"
_GRAMMAR_FORMS: dict[Form, str] = {
    "parses": r"(\d{1,4000}|infinite(?:ly many)?) parses?",
    "tree": r"(\(.*\))",
    "probability": rf"probability {_NUMBER}",
    "total": rf"total(?: probability)? {_NUMBER}",
}
_NGRAM_FORMS: dict[Form, str] = {
    "probability": rf"probability {_NUMBER}",
    "perplexity": rf"perplexity {_NUMBER}",
    "next": r"""next ['"‘“](.+)['"’”]""",
    "label": r"(\S+)",
}
ARC = re.compile(r"(?<!\S)([^\s(]++)\((\S{1,200}?), ?(\S{1,200}?)\)(?:,? |$)")  # a label, a head and its dependent


class Example(NamedTuple):
    statement: Statement
    subject: Subject
    sentence: str
    tagged: bool
    todo: bool
    form: Form
    expected: Any


def check(section: Section, scope: Scope) -> list[Example]:
    subjects: dict[str, Subject] = {"tokens": "tokens"} | dict.fromkeys(scope.labels, "column")  # type: ignore[assignment]
    subjects |= {name: "column" for name, definition in scope.lets.items() if definition.is_column}
    subjects |= dict.fromkeys(scope.names("chunk"), "chunk")
    subjects |= dict.fromkeys(scope.names("grammar"), "grammar")
    subjects |= dict.fromkeys(scope.names("dependencies"), "dependencies")
    subjects |= dict.fromkeys(scope.names("ngram"), "ngram")
    if section.name not in subjects:
        meant = near_matches(section.name, subjects, 1)
        hint = f"did you mean `{meant[0]}`?" if meant else f"a test is named after {listing(list(subjects), 'or')}"
        message = f"there is no section `{section.name}` to test"
        if section.name in scope.names("vectors"):
            message, hint = "a `vectors` section cannot be tested", "test the `%let` or the chunks that it reads"
        section.report(diagnostic("undefined-name", message, section.place, hint=hint))
        return []
    found = (_example(section, statement, subjects[section.name]) for statement in section.rules)
    return [example for example in found if example]


def _arc_form(text: str) -> Form | None:
    if text == "no triples" or (text.startswith("triples (") and text.endswith(")")):
        return "triples"
    return "arcs" if ARC.match(text) and not ARC.sub("", text) else None


def _example(section: Section, statement: Statement, subject: Subject) -> Example | None:
    words, sentence, expected = statement.node
    said = {word.text for word in words}

    def example(form: Form, value: Any = None) -> Example:
        return Example(statement, subject, sentence.terminal.text, "tagged" in said, "todo" in said, form, value)

    verdicts = said & {"accept", "reject"}
    if len(verdicts) + (expected is not None) != 1:
        section.refuse(statement, None, "a test has one of `accept`, `reject` and `->`")
    elif "tagged" in said and not all(all(token.rpartition("/")) for token in sentence.terminal.text.split()):
        section.refuse(statement, sentence, "each token of a tagged sentence is word/TAG")
    elif subject == "tokens" and not isinstance(expected, Name):
        section.refuse(statement, None, "a test of `tokens` lists them after `->`")
    elif subject in ("dependencies", "grammar") and isinstance(expected, Name) and (own := _arc_form(expected.text)):
        return example(own, expected.text)
    elif subject == "dependencies":
        hint = "write arcs, as in `-> nsubj(ate, bears) root(ROOT, ate)`, or `-> triples (bears, ate, fish)`"
        section.refuse(statement, None, "a dependency parser cannot be tested for this", hint)
    elif subject == "ngram":
        for form, pattern in _NGRAM_FORMS.items():
            if isinstance(expected, Name) and (found := re.fullmatch(pattern, expected.text, re.IGNORECASE | re.ASCII)):
                return example(form, found[1])
        hint = "write `-> probability 0.25`, `-> perplexity 4.5`, `-> next 'word'` or a label"
        section.refuse(statement, None, "an `ngram` section cannot be tested for this", hint)
    elif verdicts:
        return example("accept" if "accept" in verdicts else "reject")
    elif isinstance(expected, dict):
        return example("fields", expected)
    elif subject != "grammar":
        return example("labels", expected.text)
    else:
        for form, pattern in _GRAMMAR_FORMS.items():
            if found := re.fullmatch(pattern, expected.text, re.IGNORECASE | re.ASCII):
                return example(form, found[1])
        hint = "write `2 parses`, a tree in brackets, `probability 0.25`, `total 0.5` or {field: 'text'}"
        section.refuse(statement, expected, "a grammar cannot be tested for this", hint)
    return None
