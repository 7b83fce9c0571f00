"""Feature templates, in our notation and in that of CRF++ and Wapiti."""

import re
from itertools import product
from math import prod
from typing import NamedTuple

from grammarc.analysis import training
from grammarc.analysis.conditions import Reader
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core import limits
from grammarc.core.conditions import Condition, Logic, Read, Test, Value, tests_in
from grammarc.core.diagnostics import Place, diagnostic
from grammarc.core.terminals import Terminal
from grammarc.syntax import labelling_nodes as nodes
from grammarc.syntax.labelling_nodes import Reading
from grammarc.syntax.nodes import Name, Range, Statement

Factor = Read | Condition
MOST = 2_000
_MACRO = re.compile(
    r"""%([xtm])\[ *([-+]?\d{1,9}) *, *(\d{1,9}) *(?:, *["“]((?:[^"”\\]|\\.)*)["”] *)?\]|%\w?\[?""", re.I
)
# Wapiti's classes. A capital is the complement.
_CLASSES = {"a": "A-Za-z", "d": "0-9", "l": "a-z", "u": "A-Z", "s": r" \t", "w": "A-Za-z0-9", "p": r"!-/:-@\[-`{-~"}


class Template(NamedTuple):
    factors: tuple[Factor, ...]
    previous: bool  # whether it is joined with the previous label
    place: Place
    name: str = ""  # CRF++ lines of one name share their features, as their strings would


def prefer_names(section: Section, scope: Scope) -> None:
    """A line such as `b` or `U1` is CRF++'s, unless the file defines that name."""
    known = {*scope.lets, *scope.labels, *scope.inputs, *(name for data in section.data for name in data.columns)}
    known.discard(section.name)
    for number, statement in enumerate(section.rules):
        line = statement.node.line if isinstance(statement.node, nodes.Template) else None
        if line and (text := line.text.partition("#")[0].rstrip()) in known:
            name = Name(text, line.start, line.start + len(text))
            node = nodes.Template([Reading(name, (), range(1), name.start, name.end)])
            section.rules[number] = statement._replace(node=node)


def factors(section: Section, scope: Scope, statement: Statement) -> list[list[Factor]]:
    """For each factor that `&` joins, the alternatives that its ranges of arguments give."""
    reader, found = Reader(scope, section, statement), []
    for node in statement.node.factors:
        is_value = isinstance(node, Reading) and isinstance(reader.meaning(node.column), list | None)
        options: list[Factor] = []
        if is_value:
            options += (Read(value, at[0], at[-1]) for value, at in reader.values(node))
        else:
            options.append(reader.condition(node))
        found.append(options)
    return found


def check(section: Section, scope: Scope) -> list[Template]:
    """A range of offsets gives one template for each. The own column may be read only as the previous label."""
    templates: dict[tuple[object, ...], Template] = {}
    scope.labels[section.name] = None  # so that a leak is reported as that
    for statement in section.rules:
        found = _foreign(section, scope, statement) if statement.node.line else _native(section, scope, statement)
        for template in found:
            templates.setdefault((frozenset(template.factors), template.previous, template.name), template)
        if len(templates) > MOST:
            section.report(diagnostic("too-large", f"a section may have {MOST:,} templates", statement.place()))
            break
    section.reads.discard(section.name)
    return list(templates.values())


def _native(section: Section, scope: Scope, statement: Statement) -> list[Template]:
    previous, choices = False, []
    for node, options in zip(statement.node.factors, factors(section, scope, statement)):
        if options == [Read(Value(section.name), -1, -1)]:
            previous = True
        elif any(_reads(option, section.name) for option in options):
            _leak(section, statement.place(node), f"`{section.name}` is the label that this section predicts")
            return []
        else:
            choices.append([each for option in options for each in spread(option)])
    if prod(sum(len(_places(each)) for each in options) for options in choices) > MOST:
        section.report(diagnostic("too-large", f"this gives more than {MOST:,} templates", statement.place()))
        return []
    found: list[Template] = []
    for chosen in product(*choices) if choices or section.kind == "classifier" else ():  # a CRF has its transitions
        places = list(product(*map(_places, chosen)))
        name = ascii(sorted(map(ascii, chosen))) if len(places) > 1 else ""
        found += (Template(each, previous, statement.place(), name) for each in places)
    return found


def _places(factor: Factor) -> list[Factor]:
    """A value with pieces is read at each of their places. Those templates share a name, and so their features."""
    if not (isinstance(factor, Read) and (most := factor.value.most_pieces)):
        return [factor]
    column, calls = factor.value
    return [factor._replace(value=Value(column, (*calls, ("piece", place + 1)))) for place in range(most)]


def spread(factor: Factor) -> list[Factor]:
    if isinstance(factor, Read):
        return [Read(factor.value, at, at) for at in range(factor.low, factor.high + 1)]
    return [factor]


def _reads(factor: Factor, column: str) -> bool:
    tests = tests_in(factor) if isinstance(factor, Test | Logic) else [factor]
    return any(test.value.column == column for test in tests)


def _leak(section: Section, place: Place, message: str) -> None:
    hint = f"a tagger never has it; only the previous label can be used, as in `{section.name}[-1] & word`"
    section.report(diagnostic("label-leak", message, place, hint=hint))


def _foreign(section: Section, scope: Scope, statement: Statement) -> list[Template]:
    line = statement.node.line
    text = re.sub(r"""("(?:[^"\\]|\\.)*")|\s#.*""", lambda found: found[1] or "", line.text).rstrip()
    columns = (section.data[0].columns or training.columns_of(section.data[0])) if section.data else []
    found: list[Factor] = []
    for macro in _MACRO.finditer(text):
        where = Range(line.start + macro.start(), line.start + macro.end())
        if not macro[1] or (macro[1].lower() == "x") != (macro[4] is None) or abs(int(macro[2])) > limits.OFFSET:
            hint = 'the macros are %x[-1,0], %t[0,0,"^\\u"] and %m[0,0,".?.?$"]'
            section.report(diagnostic("syntax", "this macro cannot be read", statement.place(where), hint=hint))
        elif (column := [*columns, "_"][min(int(macro[3]), len(columns))]) == section.name:
            _leak(section, statement.place(where), f"column {macro[3]} is `{column}`, the label to predict")
        elif column == "_":
            message = f"`%train` gives no name to column {macro[3]}"
            if section.data or not section.directive("train"):
                section.report(diagnostic("unknown-column", message, statement.place(where), hint="they count from 0"))
        else:
            scope.read(section, column, statement, where)
            found.append(_factor(macro[1], Value(column), int(macro[2]), macro[4] or ""))
    name, kind = _MACRO.sub("%", text), text[0].lower()
    with_previous = [False] * (kind in "u*") + [True] * (kind in "b*" and (bool(found) or section.kind == "classifier"))
    return [Template(tuple(found), previous, statement.place(), name) for previous in with_previous]


def _factor(letter: str, value: Value, offset: int, pattern: str) -> Factor:
    if letter in "tT":
        return Test(value, (Terminal("regex", f"(?s).*?{_python_regex(pattern)}.*"),), offset, offset)
    calls = [("match", _python_regex(pattern))] * (letter in "mM") + [("lower",)] * letter.isupper()
    return Read(Value(value.column, tuple(calls)), offset, offset)


def _python_regex(pattern: str) -> str:
    """Wapiti has `.`, classes, `^`, `$`, a greedy `?` and a lazy `*`. All else is literal."""
    parts = ["^"] if pattern.startswith("^") else []
    for found in re.finditer(r"(\\.|.)([*?]?)", pattern.removeprefix("^"), re.DOTALL):
        atom, letter = found[1], found[1][1:].lower()
        if letter in _CLASSES:
            atom = f"[{'^' * atom[1].isupper()}{_CLASSES[letter]}]"
        elif atom != "." and not (found[0] == "$" and found.end() == len(found.string)):
            atom = re.escape(atom[-1])
        parts.append(atom + found[2].replace("*", "*?"))
    return "".join(parts)
