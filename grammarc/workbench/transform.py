"""An equivalent grammar, as .grm text that loads again."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal

from grammarc.analysis.program import Program, analyse
from grammarc.cfg import cnf, graph, left_recursion, properties
from grammarc.cfg.grammar import Grammar, by_lhs, precise
from grammarc.core.errors import InputError
from grammarc.core.files import PathLike
from grammarc.core.kinds import EVERYWHERE, pick
from grammarc.core.memory import collector_paused
from grammarc.syntax import printer
from grammarc.syntax.nodes import Directive

Form = Literal["cnf", "no-left-recursion"]
_PASSES = {"cnf": cnf.PASSES, "no-left-recursion": left_recursion.PASSES}


def transform(
    path: PathLike,
    form: Form,
    *,
    section: str | None = None,
    steps: bool = False,
    encoding: str = "utf-8",
    allow: Iterable[str] = (),
) -> str:
    """The file's grammar in another form. With `steps`, comments before it show each pass."""
    return rewritten(analyse(os.fspath(path), encoding=encoding, allow=allow), form, section, steps=steps)


def for_transform(program: Program, form: Form) -> Program:
    """Left recursion is no fault in a grammar that is about to lose it."""
    kept = [found for found in program.diagnostics if found.code != "left-recursion" or form == "cnf"]
    return program._replace(diagnostics=kept)


@collector_paused()
def rewritten(program: Program, form: Form, section: str | None = None, *, steps: bool = False) -> str:
    if form not in _PASSES:
        raise InputError(f"the forms are 'cnf' and 'no-left-recursion', not {form!r}")
    for_transform(program, form).require_no_errors()
    grammars = {written.name: checked for written, checked in program.sections if written.kind == "grammar"}
    name = pick("grammar", grammars, section)
    grammar: Grammar = grammars[name].grammar
    lines = _step("The grammar, with groups and repetitions spelt out", grammar, None) if steps else []
    with precise():
        for number, (title, rewrite) in enumerate(_PASSES[form], 1):
            before, grammar = grammar, rewrite(grammar)
            if steps:
                lines += _step(f"Step {number}: {title}", grammar, before)
    body = [*_allowances(grammar), *_rules(grammar)]
    lines += (context := list(_context(program)))
    lines += body if name == "main" and not context else [f"grammar {name}:", *(f"    {line}" for line in body)]
    return "\n".join(lines) + "\n"


def _context(program: Program) -> Iterator[str]:
    """The lists, names, tokeniser and taggers that the grammar may rest on, as they were written."""
    for document in program.documents:
        for directive in ("let", "input"):
            yield from (statement.text.strip() for statement in document.directives(directive))
    for section, _ in program.sections:
        if section.kind not in ("grammar", "test"):
            yield "tokens:" if section.kind == "tokens" else f"{section.kind} {section.name}:"
            for statement in section.statements:
                if not (isinstance(statement.node, Directive) and statement.node.name.text in EVERYWHERE):
                    yield statement.text


def _step(title: str, grammar: Grammar, before: Grammar | None) -> list[str]:
    same = before is not None and list(_rules(before)) == list(_rules(grammar))
    return [f"## {title}", *(f"#    {line}" for line in (["(no change)"] if same else _rules(grammar))), ""]


def _rules(grammar: Grammar) -> Iterator[str]:
    weighted = grammar.weighted and len(grammar.starts) > 1
    starts = [printer.alternative([start], value if weighted else None) for start, value in grammar.starts.items()]
    yield f"%start {' | '.join(starts)}"
    for lhs, rules in by_lhs(grammar.productions).items():
        sides = (printer.alternative(rule.rhs, rule.weight if grammar.weighted else None) for rule in rules)
        yield from printer.rule(lhs, sides)


def _allowances(grammar: Grammar) -> Iterator[str]:
    """What the source had already been told of, or had allowed."""
    defined = properties.uses(grammar.productions)
    undefined = grammar.nonterminals().difference(defined)
    if undefined:
        yield "%allow undefined-symbol"
    if not properties.productive(grammar.productions, undefined).issuperset(defined):
        yield "%allow unproductive-symbol inconsistent-grammar  # some derivations never end in a sentence"
    if not graph.reach(defined, grammar.starts).issuperset(defined):
        yield "%allow unreachable-symbol"
