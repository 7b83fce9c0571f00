"""The `brill` section: rules that revise a column, in order, and templates for learning more."""

import re
from itertools import product
from math import prod
from typing import NamedTuple

from grammarc.analysis import templates, training
from grammarc.analysis.conditions import Reader, is_impossible
from grammarc.analysis.lexicon import labels
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core import limits
from grammarc.core.conditions import ALWAYS, WORD, Condition, Logic, Read, Test, Value, conjuncts, tests_in
from grammarc.core.diagnostics import diagnostic
from grammarc.core.terminals import Terminal
from grammarc.syntax import labelling_nodes as nodes
from grammarc.syntax.nodes import Statement
from grammarc.syntax.statements import without_comment

_ARROW = "if this is a rule, it lacks its arrow, as in `NN -> VB if tag[-1] = TO`"


class BrillRule(NamedTuple):
    old: Condition  # on the token's own label
    new: str
    condition: Condition


class Fixed(NamedTuple):
    """A condition in a template, which each rule learnt from it repeats."""

    condition: Condition
    source: str


Template = tuple[Read | Fixed, ...]


class Brill(NamedTuple):
    rules: list[BrillRule]
    written: list[str]
    templates: list[Template]


def check(section: Section, scope: Scope) -> Brill:
    column = section.name
    scope.read(section, column, None)
    training.require_labels(section)
    if section.data and column not in scope.labels:
        message, hint = (
            f"nothing before this gives `{column}` for the rules to correct",
            f"add `lexicon {column}:` above",
        )
        section.report(diagnostic("unknown-column", message, section.place, hint=hint))
    written = [statement for statement in section.rules if not isinstance(statement.node, nodes.Template)]
    rules = [_rule(section, scope, statement) for statement in written]
    scope.give(column, ())
    if section.broken or section.directive("train"):
        scope.labels[column] = None
    found = _templates(section, scope)
    if section.directive("train") and not found:
        section.reads.add("word")
        found = _usual(Value(column))
    return Brill(rules, [statement.text.strip() for statement in written], found)


def _rule(section: Section, scope: Scope, statement: Statement) -> BrillRule:
    own = Value(section.name)
    _, left, right, written = statement.node
    reader = Reader(scope, section, statement)
    old = ALWAYS if left[0].terminal.kind == "any" else reader.comparison(own, left)
    new = labels(section, statement, right)[0]
    if len(right) > 1:
        section.refuse(statement, right[1], "a rule gives one tag")
    condition = reader.condition(written)
    itself = {Terminal("word", new), Terminal("regex", re.escape(new)), Terminal("tag", re.escape(new))}
    needed = [part for part in conjuncts(Logic("and", (old, condition))) if isinstance(part, Test)]
    if any(test.targets and test == Test(own, test.targets) and itself.issuperset(test.targets) for test in needed):
        section.dead(statement, right[0], f"this rule changes `{new}` to itself")
    elif is_impossible(Logic("and", (old, condition))):
        section.dead(statement, written, "this condition can never hold")
    if condition == ALWAYS and isinstance(old, Test) and (given := scope.labels.get(section.name)):
        gone = [target for target in old.targets if target.kind != "list"]
        scope.labels[section.name] = {label for label in given if not any(each.matches(label) for each in gone)}
    scope.give(section.name, [new])
    return BrillRule(old, new, condition)


def _templates(section: Section, scope: Scope) -> list[Template]:
    found: dict[frozenset[Read | Fixed], Template] = {}
    size, implied = 0, Read(Value(section.name), 0, 0)
    for statement in section.rules:
        if not isinstance(statement.node, nodes.Template):
            continue
        if not section.directive("train"):
            if not any(each.text.lstrip().startswith("%") for each in section.broken):  # which may be the `%train`
                section.refuse(statement, None, "this is a template, but the section has no `%train`", _ARROW)
        elif statement.node.line:
            hint = "write it as in `tag[-1] & word`"
            section.refuse(statement, None, "only a `crf` takes templates in the notation of CRF++", hint)
        else:
            choices = _choices(section, scope, statement)
            size += prod(sum(f.high - f.low + 1 if isinstance(f, Read) else 1 for f in each) for each in choices)
            if size > limits.BRILL_CONTEXTS:
                message = f"the templates give each token more than {limits.BRILL_CONTEXTS:,} contexts"
                section.report(diagnostic("too-large", message, statement.place()))
                break
            for chosen in product(*choices):
                template = tuple(factor for factor in dict.fromkeys(chosen) if factor != implied)
                found.setdefault(frozenset(template), template)
    return list(found.values())


def _choices(section: Section, scope: Scope, statement: Statement) -> list[list[Read | Fixed]]:
    choices: list[list[Read | Fixed]] = []
    for node, options in zip(statement.node.factors, templates.factors(section, scope, statement)):
        if any(isinstance(each, Read) and each.value.most_pieces for each in options):
            hint = "take one with `piece(…, 1)`, or compare the value with something"
            section.refuse(statement, node, "a Brill rule cannot be learnt from a value of several pieces", hint)
        choices.append([each if isinstance(each, Read) else Fixed(each, _source(statement, node)) for each in options])
        mixed = (test for each in options if isinstance(each, Logic) for test in tests_in(each))
        if any(test.value.column == section.name for test in mixed):
            message = f"a template can read `{section.name}` as a value or compare it with `=`, and no more"
            section.refuse(statement, node, message, f"join the parts with `&`, as in `{section.name}[-1] = DT & word`")
    return choices


def _source(statement: Statement, node: nodes.Condition) -> str:
    """A factor on one line, safe to join with `and`."""
    # A node's range leaves out the brackets at its ends, so the factor is all that lies between two `&`.
    factors, text = statement.node.factors, statement.text
    number = factors.index(node)
    start = text.rindex("&", factors[number - 1].end, node.start) + 1 if number else 0
    end = text.index("&", node.end) if number + 1 < len(factors) else len(text)
    line = " ".join(without_comment(part).strip().removesuffix("\\").strip() for part in text[start:end].split("\n"))
    return f"({line.strip()})" if isinstance(node, nodes.Combination) and node.operator == "or" else line.strip()


def _usual(own: Value) -> list[Template]:
    """Brill's contextual templates, and guessers that go by spelling. Ties go to the earlier."""

    def tag(low: int, high: int | None = None) -> Read:
        return Read(own, low, low if high is None else high)

    def word(low: int, high: int | None = None) -> Read:
        return tag(low, high)._replace(value=WORD)

    def spelling(*call: str | int) -> Read:
        return Read(Value("word", (call,)), 0, 0)

    shape, suffixes = spelling("shape"), [spelling("suffix", length) for length in (1, 2, 3, 4)]
    near = [(-1,), (1,), (-2,), (2,), (-2, -1), (1, 2)]
    return [
        *((tag(*at),) for at in [*near, (-3, -1), (1, 3)]),
        *((tag(one), tag(other)) for one, other in [(-1, 1), (-2, -1), (1, 2)]),
        *((shape, suffix) for suffix in suffixes),
        *((suffix,) for suffix in suffixes),
        *((spelling("prefix", length),) for length in (1, 2, 3)),
        *((each, tag(at)) for each in (shape, *suffixes[:2]) for at in (-1, 1)),
        (shape,),
        *((word(*at),) for at in [(0,), *near]),
        *((word(0), read(at)) for read in (tag, word) for at in (-1, 1, -2, 2)),
        *((word(at), tag(at)) for at in (-1, 1)),
    ]
