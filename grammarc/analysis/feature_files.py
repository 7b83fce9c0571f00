"""A grammar's `%file`: word forms and their features, as rules that lie in that file."""

import re
from collections.abc import Iterator
from fractions import Fraction

from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.analysis.sources import beside
from grammarc.core.terminals import Terminal
from grammarc.core.text import nfc
from grammarc.syntax import categories
from grammarc.syntax.builder import Unreadable, refuse
from grammarc.syntax.nodes import Alternative, Choice, Rule, Run, Statement, Weight

_FORM = re.compile(r" *([^\t]*?\S) *\t\s*")
_WEIGHT = re.compile(r"\t *(\d{1,30}(?:\.\d{0,30})?(?:[eE]-?\d{1,3})?|\.\d{1,30})\s*\Z")
_EXAMPLE = "a line is a word, a symbol and its features, with tabs between: Hund⇥N⇥GND=masc, NUM=sg"


def statements(section: Section, scope: Scope, directive: Statement) -> Iterator[Statement]:
    path = beside(directive, directive.node.argument.terminal.text)
    text = scope.sources.text(path, directive.place(directive.node.argument), section.diagnostics) or ""
    # Deeper than any import, so that the start symbol never comes from here.
    section.depths.setdefault(path, 1 << 30)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip() and not re.match(r"#(?!\t)", line):
            try:
                yield Statement(path, number, line, _rule(line))
            except Unreadable as error:
                yield Statement(path, number, line, error.args[0])


def _rule(line: str) -> Rule:
    if stray := re.search("[\udc80-\udcff]", line):
        hint = "save it as UTF-8, or pass --encoding"
        raise refuse("encoding", "this line is not in the file's encoding", *stray.span(), hint)
    form = _FORM.match(line)
    if not form or not (name := categories.name_at(line, form.end())):
        raise refuse("syntax", "this line does not give a word and its symbol", 0, len(line), _EXAMPLE)
    number = _WEIGHT.search(line, name.end)
    weight = Weight(Fraction(number[1]), *number.span(1)) if number else None
    category = categories.Reader(line[: number.start()] if number else line, name.end).category(name, loose=True)
    word = Run((Terminal("word", nfc(form[1])),), *form.span(1))
    return Rule(name, Choice([Alternative([word], weight, 0, len(line))], 0, len(line)), (category,))
