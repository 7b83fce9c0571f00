"""The `classifier` section."""

from typing import NamedTuple

from grammarc.analysis import crf
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.templates import Template
from grammarc.analysis.training import smoothing
from grammarc.core import extras
from grammarc.core.conditions import Read
from grammarc.core.diagnostics import diagnostic

_ONLY_FOR = {
    "l1": "maxent",
    "l2": "maxent",
    "iterations": "maxent",
    "smoothing": "naive-bayes",
    "depth": "decision-tree",
}


class Classifier(NamedTuple):
    templates: list[Template]
    model: str
    l1: float
    l2: float
    cutoff: int
    iterations: int | None
    depth: int | None
    added: float  # to each count of naive Bayes
    fields: crf.Fields


def check(section: Section, scope: Scope) -> Classifier:
    found, model = crf.trained_templates(section, scope), section.keyword("model") or ""
    for name, owner in _ONLY_FOR.items():
        if (statement := section.directive(name)) and model != owner:
            message = f"`%{name}` has an effect only with `%model {owner}`"
            section.report(diagnostic("bad-directive", message, statement.place()))
    if model == "decision-tree" and (fault := extras.lacking("sklearn")) and (statement := section.directive("model")):
        section.report(diagnostic("missing-extra", fault, statement.place()))
    for template in filter(has_pieces, found) if model == "most-frequent" else ():
        message = "`most-frequent` needs one value from each template, and this gives several"
        section.report(diagnostic("bad-rule", message, template.place, hint="use another `%model`"))
    l1, l2, cutoff, iterations, depth = map(section.number, ("l1", "l2", "cutoff", "iterations", "depth"))
    sizes = int(cutoff), int(iterations) or None, int(depth) or None
    return Classifier(found, model, l1, l2, *sizes, smoothing(section)[1] or 0.5, crf.fields(section, scope))


def has_pieces(template: Template) -> bool:
    return any(call[0] == "piece" for each in template.factors if isinstance(each, Read) for call in each.value.calls)
