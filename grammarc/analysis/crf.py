"""The `crf` section."""

from typing import NamedTuple

from grammarc.analysis import templates, training
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.templates import Template
from grammarc.core.diagnostics import diagnostic

Fields = dict[str, tuple[tuple[str, ...], bool]]  # by span label: the lists with canonical forms, and if it is a number


class Crf(NamedTuple):
    templates: list[Template]
    algorithm: str
    l1: float
    l2: float
    cutoff: int
    iterations: int | None
    fields: Fields


def trained_templates(section: Section, scope: Scope) -> list[Template]:
    found = templates.check(section, scope)
    training.require_labels(section)
    if not (section.directive("train") or section.broken) and section.rules:
        hint = f"add one, as in %train 'train.txt' word {section.name}"
        section.report(diagnostic("bad-directive", f"a `{section.kind}` needs `%train`", section.place, hint=hint))
    if section.data and not (section.rules or section.broken):
        hint = "add some, such as `word[-1..1]` and `suffix(word, 3)`"
        section.report(diagnostic("empty-section", f"this `{section.kind}` has no templates", section.place, hint=hint))
    return found


def check(section: Section, scope: Scope) -> Crf:
    found = trained_templates(section, scope)
    algorithm = section.keyword("algorithm") or ""
    for penalty in filter(None, map(section.directive, ("l1", "l2"))) if algorithm == "perceptron" else ():
        section.report(diagnostic("bad-directive", "a perceptron takes no penalty", penalty.place()))
    l1, l2, cutoff, iterations = map(section.number, ("l1", "l2", "cutoff", "iterations"))
    return Crf(found, algorithm, l1, l2, int(cutoff), int(iterations) or None, fields(section, scope))


def fields(section: Section, scope: Scope) -> Fields:
    """A span fills its field as an earlier chunk section's capture of that name does."""
    cascades = [checked for (kind, _), checked in scope.checked.items() if kind == "chunk"]
    found = {field.name: (field.lists, field.is_number) for each in cascades for field in each.fields.values()}
    for statement in section.directives.get("number", ()):
        found |= {name.text: (found.get(name.text, [()])[0], True) for name in statement.node.argument}
    section.lists.update(name for lists, _ in found.values() for name in lists)
    return found
