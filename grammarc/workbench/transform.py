"""An equivalent grammar, as .grm text that loads again."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal

from grammarc.analysis.program import Program, analyse
from grammarc.cfg import cnf, graph, left_recursion, properties
from grammarc.cfg.grammar import Grammar, by_lhs, precise
from grammarc.core.errors import InputError
from grammarc.core.files import PathLike
from grammarc.core.kinds import pick
from grammarc.core.memory import collector_paused
from grammarc.syntax import printer
from grammarc.workbench.parts import Part, grammar_of, of_program, source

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
    program = for_transform(program, form)
    program.require_no_errors()
    grammars = {written.name: (written, checked) for written, checked in program.sections if written.kind == "grammar"}
    written, checked = grammars[pick("grammar", grammars, section)]
    parts = _parts(program)
    own = next(part for part in parts if part[:2] == ("grammar", written.name))
    if written.data or written.loaded:
        checked = grammar_of(own._replace(lines=[line for line in own.lines if not line.startswith("%parser")]), parts)
    grammar: Grammar = checked.plain().grammar
    lines = _step("The grammar, with groups and repetitions spelt out", grammar, None) if steps else []
    with precise():
        for number, (title, rewrite) in enumerate(_PASSES[form], 1):
            before, grammar = grammar, rewrite(grammar)
            if steps:
                lines += _step(f"Step {number}: {title}", grammar, before)
    unknown = [f"%unknown {' | '.join(map(str, checked.unknown))}"] * bool(checked.unknown)
    body = [*_allowances(grammar), *unknown, *_rules(grammar)]
    own = own._replace(lines=body, needs=own.needs._replace(allowed=()))
    lines += source([*(part for part in parts if part.kind not in ("grammar", "vectors")), own])
    return "\n".join(lines) + "\n"


def _parts(program: Program) -> list[Part]:
    if not any(section.data or section.loaded for section, _ in program.sections):
        return of_program(program)
    from grammarc.compiler.model import build
    from grammarc.workbench.model_parts import of_model

    return of_model(build(program), program.path)


def _step(title: str, grammar: Grammar, before: Grammar | None) -> list[str]:
    same = before is not None and list(_rules(before)) == list(_rules(grammar))
    return [f"## {title}", *(f"#    {line}" for line in (["(no change)"] if same else _rules(grammar))), ""]


def _rules(grammar: Grammar) -> Iterator[str]:
    yield printer.start(grammar.starts, grammar.weighted and len(grammar.starts) > 1)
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
