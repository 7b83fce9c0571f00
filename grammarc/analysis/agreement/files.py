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
from grammarc.syntax.nodes import Alternative, Broken, Choice, Rule, Run, Statement, Weight

_FORM = re.compile(r" *+([^\t]*?\S) *\t\s*")
_NO_RULE = re.compile(r"""(?:\s|"")*\Z|"?#(?!"?\t)""")
_WEIGHT = re.compile(r"\t *(\d{1,30}(?:\.\d{0,30})?(?:[eE]-?\d{1,3})?|\.\d{1,30})\s*\Z")
_QUOTED_CELL = re.compile(r"""(?<![^\t])"((?>(?:[^"\t]|"")*))"(?![^\t])""")  # as spreadsheets write one with a comma
_EXAMPLE = "a line is a word, a symbol and its features, with tabs between: Hund⇥N⇥GND=masc, NUM=sg"


def statements(section: Section, scope: Scope, directive: Statement) -> Iterator[Statement]:
    path = beside(directive, directive.node.argument.terminal.text)
    text = scope.sources.text(path, directive.place(directive.node.argument), section.diagnostics) or ""
    # Deeper than any import, so that the start symbol never comes from here.
    section.depths.setdefault(path, 1 << 30)
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    rows = [(number, line) for number, line in lines if not _NO_RULE.match(line)]
    for number, line in rows:
        try:
            yield Statement(path, number, line, _rule(line))
        except Unreadable as error:
            fault: Broken = error.args[0]
            if number == rows[0][0] and fault.code == "syntax":
                fault = fault._replace(hint="; ".join(filter(None, [fault.hint, "a heading needs a # before it"])))
            yield Statement(path, number, line, fault)


def _rule(line: str) -> Rule:
    if stray := re.search("[\udc80-\udcff]", line):
        hint = "save it as UTF-8, or pass --encoding"
        raise refuse("encoding", "this line is not in the file's encoding", *stray.span(), hint)
    first, tab, rest = line.partition("\t")
    line = first + tab + _QUOTED_CELL.sub(r" \1 ", rest)  # of the same length, so that places stay true
    form = _FORM.match(line)
    if not form or not (name := categories.name_at(line, form.end())):
        raise refuse("syntax", "this line does not give a word and its symbol", 0, len(line), _EXAMPLE)
    number = _WEIGHT.search(line, name.end)
    weight = Weight(Fraction(number[1]), *number.span(1)) if number else None
    category = categories.Reader(line[: number.start()] if number else line, name.end).category(name, loose=True)
    quoted = _QUOTED_CELL.fullmatch(form[1])
    text = quoted[1].replace('""', '"').strip() if quoted else ""
    word = Run((Terminal("word", nfc(text or form[1])),), *form.span(1))
    return Rule(name, Choice([Alternative([word], weight, 0, len(line))], 0, len(line)), (category,))
