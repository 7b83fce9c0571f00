"""The `brill` section: rules that revise a column, in order."""

from typing import NamedTuple

from grammarc.analysis.conditions import Reader, is_impossible
from grammarc.analysis.lexicon import labels
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core.conditions import ALWAYS, Condition, Logic, Test, Value
from grammarc.core.terminals import Terminal


class BrillRule(NamedTuple):
    old: Condition  # on the token's own label
    new: str
    condition: Condition


def check(section: Section, scope: Scope) -> list[BrillRule]:
    column = section.name
    scope.read(section, column, None)
    rules = []
    for statement in section.rules:
        _, left, right, written = statement.node
        reader = Reader(scope, section, statement)
        old = ALWAYS if left[0].terminal.kind == "any" else reader.comparison(Value(column), left)
        new = labels(section, statement, right)[0]
        if len(right) > 1:
            section.refuse(statement, right[1], "a rule gives one tag")
        condition = reader.condition(written)
        if old == Test(Value(column), (Terminal("word", new),)):
            section.dead(statement, right[0], f"this rule changes `{new}` to itself")
        elif is_impossible(Logic("and", (old, condition))):
            section.dead(statement, written, "this condition can never hold")
        rules.append(BrillRule(old, new, condition))
        scope.give(column, [new])
    scope.give(column, ())
    if section.broken:
        scope.labels[column] = None
    return rules
