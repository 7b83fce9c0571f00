"""The `vectors` section. In a template the values spell a term, and the conditions say where there is one."""

from itertools import product
from math import prod
from typing import NamedTuple

from grammarc.analysis import templates
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.core import extras, limits
from grammarc.core.conditions import WORD, Condition, Logic, Read
from grammarc.core.diagnostics import diagnostic
from grammarc.syntax.labelling_nodes import Comparison, Template
from grammarc.syntax.nodes import Statement


class Term(NamedTuple):
    reads: tuple[Read, ...]
    condition: Condition
    chunks: tuple[str, ...]  # a chunk section and its labels, if each such chunk is one term


def check(section: Section, scope: Scope) -> list[Term]:
    terms = [term for statement in section.rules for term in _terms(section, scope, statement)]
    if section.data and not (section.rules or section.broken):
        hint = "add some, such as `stem(word)`"
        section.report(diagnostic("empty-section", "this `vectors` has no templates", section.place, hint=hint))
    topics = section.directive("topics")
    count = topics.node.argument.figure or 0.0 if topics else 1.0
    if topics and not (count.is_integer() and 1 <= count <= limits.TOPICS):
        message = f"`%topics` takes a method and a whole number from 1 to {limits.TOPICS:,}"
        section.report(diagnostic("bad-directive", message, topics.place(), hint="for example: %topics lsa 100"))
    if section.data and (fault := extras.lacking("sklearn" if topics else "scipy")):
        section.report(diagnostic("missing-extra", fault, topics.place() if topics else section.place))
    return list(dict.fromkeys(terms))


def _terms(section: Section, scope: Scope, statement: Statement) -> list[Term]:
    if statement.node.line:
        section.refuse(statement, None, "`vectors` takes no CRF++ lines")
        return []
    chunks: tuple[str, ...] = ()
    rest = []
    for node in statement.node.factors:
        if found := () if chunks else _chunks(scope, node):
            chunks = found
            section.reads.add(found[0])
        else:
            rest.append(node)
    values, conditions = [], []
    for options in templates.factors(section, scope, statement._replace(node=Template(rest))):
        if all(isinstance(each, Read) for each in options):
            values.append([one for each in options for one in templates.spread(each) if isinstance(one, Read)])
        else:
            conditions += [each for each in options if not isinstance(each, Read)]
    if not (values or chunks):
        section.refuse(statement, None, "this template has no value to spell a term", "add one, as in `word & …`")
    elif prod(map(len, values)) > templates.MOST:
        section.report(diagnostic("too-large", f"this gives more than {templates.MOST:,} templates", statement.place()))
    else:
        return [
            Term(reads, Logic("and", tuple(conditions)), chunks) for reads in product(*values or [[Read(WORD, 0, 0)]])
        ]
    return []


def _chunks(scope: Scope, node: object) -> tuple[str, ...]:
    """The section and labels of a factor such as `phrases = NP`."""
    if not isinstance(node, Comparison) or node.value.calls or node.value.offsets != range(1):
        return ()
    name, labels = node.value.column.text, [run.terminal.text for run in node.targets]
    known = scope.labels.get(name) or () if name in scope.names("chunk") else ()
    return (name, *labels) if all(f"B-{label}" in known for label in labels) else ()
