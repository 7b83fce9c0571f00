"""The `dependencies` section. Its templates read values at positions of the parser, such as `tag[s0]`."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from grammarc.analysis import templates, training
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core import arcs
from grammarc.core.conditions import Read, Value
from grammarc.core.diagnostics import Label, diagnostic
from grammarc.core.text import listing
from grammarc.syntax.labelling_nodes import Combination, Comparison, Condition, Reading
from grammarc.syntax.nodes import Statement

_POSITION = re.compile(rf"[sb][0-9](?:\.(?:{'|'.join(arcs.STEPS)})){{0,4}}")
_POSITIONS = "the stack is s0, s1…, the buffer b0, b1…, and their dependents s0.left, s0.right, s0.left2 and s0.right2"

# After Zhang and Nivre (2011). `w` is the word in lower case, `t` its tag, and `x` its last letters.
_DEFAULTS = """
w:s0, t:s0, w:s0 t:s0, x:s0, w:s1, t:s1, w:s1 t:s1, w:b0, t:b0, w:b0 t:b0, x:b0, w:b1, w:b1 t:b1, w:b2 t:b2
w:s0 t:s0 t:b0, t:s0 w:b0 t:b0, w:s0 w:b0, t:s0 t:b0, w:s1 t:s1 t:s0, t:s1 w:s0 t:s0, w:s1 w:s0, t:s1 t:s0
t:s1 t:s0 t:b0, t:s1 t:s0 w:b0, t:s1 w:s0 t:b0, w:s1 t:s0 t:b0, t:s2 t:s1 t:s0, t:s0 t:b0 t:b1, t:s0 t:b0 w:b1
t:s0 w:b0 t:b1, t:b0 t:b1 t:b2, t:s0 t:b0 t:b1 t:b2, t:s1 t:s0 t:b0 t:b1, t:s2 t:s1 t:s0 t:b0, t:b1 t:b2 t:b3
t:s0 t:b0 distance:b0, w:s0 distance:b0, w:b0 distance:b0, t:s1 t:s0 distance:s1, w:s0 distance:s1, w:s1 distance:s1
t:s0 t:s0.left t:b0, t:s0 t:s0.right t:b0, t:s0 t:b0 t:b0.left, t:s1 t:s0 t:s0.left, t:s1 t:s0 t:s0.right
t:s1 t:s1.left t:s0, t:s1 t:s1.right t:s0, t:s1 t:s0 w:s0.left, w:s1 w:s0.left, t:s0 w:s0.left t:b0, w:s0 w:s0.left
t:s0 t:b0 w:b0.left, t:s1 t:s0 w:s0.left2, t:s1 w:s1.left t:s0, t:s1 w:s1.right t:s0, w:s0.right t:s0
t:s0 deprel:s0.left deprel:s0.left2, t:s0 deprel:s0.right deprel:s0.right2, t:b0 deprel:b0.left deprel:b0.left2
t:s1 deprel:s1.right deprel:s1.right2, t:s1 t:s0 deprel:s0.left, t:s1 deprel:s1.right t:s0 deprel:s0.left
t:s0 deprel:s0.left t:b0 deprel:b0.left, t:s1 deprel:s1.left t:s0 deprel:s0.left, w:s1 deprel:s0.left
t:s0 relations:s0, w:s0 relations:s0, t:b0 relations:b0, t:s1 relations:s1, t:s0 t:b0 relations:b0
t:s1 t:s0 relations:s0, t:s0 relations:s0 t:b0, t:s1 relations:s1 t:s0, t:s0 lefts:s0 rights:s0, t:b0 lefts:b0
t:s1 rights:s1, before:s0 t:s0 t:b0, t:s0 after:s0 t:b0, t:s0 before:b0 t:b0, t:s1 after:s1 t:s0, t:s1 before:s0 t:s0
t:s2 w:s1 t:s0, w:s2 t:s0, shape:s1 shape:s0, shape:s0 shape:b0
"""


class Factor(NamedTuple):
    position: str
    what: templates.Factor | str  # or one of `arcs.KNOWN`


Template = tuple[Factor, ...]


class Dependencies(NamedTuple):
    templates: list[Template]  # as written
    tags: str | None  # the column that the default templates read, if they are used
    iterations: int
    cutoff: int


@cache
def defaults(tags: str) -> list[Template]:
    lower = Value("word", (("lower",),))
    reads: dict[str, templates.Factor | str] = {name: name for name in arcs.KNOWN}
    reads |= {name: Read(Value(tags), at, at) for name, at in (("before", -1), ("t", 0), ("after", 1))}
    reads |= {"w": Read(lower, 0, 0), "x": Read(Value("word", (*lower.calls, ("suffix", 3))), 0, 0)}
    reads["shape"] = Read(Value("word", (("shape",),)), 0, 0)
    written = (re.findall(r"(\w+):(\S+)", each) for each in re.split("[,\n]", _DEFAULTS.strip()))
    return [tuple(Factor(position, reads[name]) for name, position in each) for each in written]


def check(section: Section, scope: Scope) -> Dependencies:
    found: dict[frozenset[Factor], Template] = {}
    for statement in section.rules:
        found |= {frozenset(template): template for template in _templates(section, scope, statement)}
        if len(found) > templates.MOST:
            message = f"a section may have {templates.MOST:,} templates"
            section.report(diagnostic("too-large", message, statement.place()))
            break
    tags, chosen = section.keyword("defaults"), section.directive("defaults")
    if not (tags or section.rules):
        tags = "upos" if "upos" in scope.labels and "tag" not in scope.labels else "tag"
    if chosen and tags in (*arcs.COLUMNS, "deps"):
        section.report(diagnostic("label-leak", f"`{tags}` is what this section predicts", chosen.place()))
    elif tags:
        scope.read(section, tags, chosen, chosen and chosen.node.argument)
    _check_section(section, scope)
    scope.labels |= dict.fromkeys(arcs.COLUMNS)
    return Dependencies(list(found.values()), tags, int(section.number("iterations")), int(section.number("cutoff")))


def _check_section(section: Section, scope: Scope) -> None:
    if not (section.directive("train") or section.broken) and section.rules:
        hint = "add one, as in %train 'train.conllu'"
        section.report(diagnostic("bad-directive", "a `dependencies` section needs `%train`", section.place, hint=hint))
    for data in section.data:
        if not set(arcs.COLUMNS) <= set(training.columns_of(data)) and (data.columns or data.format != "jsonl"):
            message = "this data has no `head` and `deprel` columns to learn from"
            hint = "use a .conllu file, or name the file's columns, as in %train 'train.txt' word tag head deprel"
            section.report(diagnostic("unknown-column", message, data.place, hint=hint))
    if (first := next(each for each in scope.sections if each.kind == section.kind)) is not section:
        related = [Label(first.place, "this one sets `head` and `deprel` already")]
        section.report(diagnostic("bad-rule", "a file has one `dependencies` section", section.place, related=related))


def _templates(section: Section, scope: Scope, statement: Statement) -> list[Template]:
    if statement.node.line:
        section.refuse(statement, None, "a CRF++ line names no position of the parser", "write tag[s0] & word[b0]")
        return []
    choices = [_factors(section, scope, statement, node) for node in statement.node.factors]
    if prod(map(len, choices)) > templates.MOST:
        message = f"this gives more than {templates.MOST:,} templates"
        section.report(diagnostic("too-large", message, statement.place()))
        return []
    return list(product(*choices))


def _factors(section: Section, scope: Scope, statement: Statement, node: Condition) -> list[Factor]:
    """The alternatives that one factor's ranges give."""
    readings = list(_readings(node))
    for reading in readings:
        name, position = reading.column.text, reading.position
        if position is None:
            hint = f"for example: {name}[s0]; {_POSITIONS}"
            section.refuse(statement, reading, "this value needs a position of the parser", hint)
        elif not _POSITION.fullmatch(position.text):
            message = f"there is no position `{position.text}`"
            section.report(diagnostic("undefined-name", message, statement.place(position), hint=_POSITIONS))
        elif name in arcs.KNOWN and name not in scope.lets:
            if reading is not node or reading.calls or reading.offsets != range(1):
                section.refuse(statement, reading, f"`{name}` takes no function, offset or comparison")
            elif name == arcs.DEPREL and "." not in position.text:
                hint = f"its dependents have one, as in `deprel[{position.text}.left]`"
                section.refuse(statement, reading, "a token on the stack or in the buffer has no relation yet", hint)
            else:
                return [Factor(position.text, name)]
        else:
            continue
        return []
    positions = {reading.position.text for reading in readings if reading.position}
    if len(positions) != 1:
        section.refuse(statement, node, "a condition speaks of one position", "join conditions on several with `&`")
        return []
    earlier, section.reads = section.reads, set()
    (options,) = templates.factors(section, scope, statement._replace(node=statement.node._replace(factors=[node])))
    if leaked := section.reads & {*arcs.COLUMNS, "deps"}:
        message = f"`{min(leaked)}` holds what this section predicts"
        hint = f"of its own arcs the parser knows {listing(arcs.KNOWN)}, as in `deprel[s0.left]`"
        section.report(diagnostic("label-leak", message, statement.place(node), hint=hint))
    section.reads |= earlier
    if any(isinstance(option, Read) and option.value.most_pieces for option in options):
        section.refuse(statement, node, "the parser reads one piece at a time", "pick one with `piece`")
    return [Factor(min(positions), each) for option in options for each in templates.spread(option)]


def _readings(node: Condition) -> Iterator[Reading]:
    if isinstance(node, Combination):
        for part in node.parts:
            yield from _readings(part)
    elif isinstance(node, Reading | Comparison):
        yield node if isinstance(node, Reading) else node.value
