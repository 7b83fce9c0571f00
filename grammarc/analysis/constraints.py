"""The `constraints` section: rules that narrow a lexicon's candidates."""

from typing import NamedTuple

from grammarc.analysis.conditions import Reader, is_impossible
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core.conditions import Condition
from grammarc.core.diagnostics import diagnostic
from grammarc.core.terminals import Terminal


class Constraint(NamedTuple):
    selects: bool
    tags: list[Terminal]
    condition: Condition


def check(section: Section, scope: Scope) -> list[Constraint]:
    scope.read(section, section.name, None)
    if ("lexicon", section.name) not in scope.checked and not section.diagnostics:
        message = f"no `lexicon {section.name}` comes before this, so there are no candidates to narrow"
        section.report(diagnostic("dead-rule", message, section.place))
    rules = []
    for statement in section.rules:
        verb, runs, _, written = statement.node
        for run in runs:
            if run.terminal.kind not in ("word", "regex", "tag"):
                section.refuse(statement, run, "expected a tag or a regex")
            scope.check_label(section, section.name, statement, run)
        condition = Reader(scope, section, statement).condition(written)
        if is_impossible(condition):
            section.dead(statement, written, "this condition can never hold")
        rules.append(Constraint(verb.text == "select", [run.terminal for run in runs], condition))
    scope.give(section.name, ())
    return rules
