"""Requiring that grammars be written in Chomsky normal form."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from grammarc.analysis.expansion import Expansion
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.program import Program, analyse
from grammarc.analysis.scope import Scope
from grammarc.analysis.section import Section
from grammarc.cfg.grammar import Production, precise
from grammarc.core.diagnostics import Diagnostic, diagnostic
from grammarc.core.files import PathLike

_HINT = "in Chomsky normal form, each alternative is two symbols or one terminal"


def check_cnf(path: PathLike, *, encoding: str = "utf-8", allow: Iterable[str] = ()) -> list[Diagnostic]:
    """As `check`, with an error for each alternative that is not in Chomsky normal form."""
    return with_cnf_required(analyse(os.fspath(path), encoding=encoding, allow=allow)).diagnostics


def with_cnf_required(program: Program) -> Program:
    grammars = [(section, checked) for section, checked in program.sections if section.kind == "grammar"]
    found = [each for section, checked in grammars for each in _faults(section, checked, program.scope)]
    found.sort(key=lambda each: each.place)
    return program._replace(diagnostics=[*program.diagnostics, *dict.fromkeys(found)])


def _faults(section: Section, checked: CheckedGrammar, scope: Scope) -> Iterator[Diagnostic]:
    if section.loaded or (section.data and not section.rules):
        hint = "`grammarc export` writes them out"
        yield diagnostic("not-cnf", "this grammar's rules are not written here", section.place, hint=hint)
        return
    with precise():
        expansion = Expansion(replace(section, diagnostics=[]), scope, checked.grammar.weighted)
        expansion.define_written(())
    rules = [rule for each in expansion.definitions.values() for rule in each.live + each.dead]
    may_be_empty = set(checked.grammar.starts).difference(symbol for rule in rules for symbol in rule.rhs)
    for rule in rules:
        if rule.lhs in expansion.written and (fault := _fault(rule, checked.helpers, may_be_empty)):
            yield diagnostic("not-cnf", f"this alternative of `{rule.lhs}` {fault}", expansion.place(rule), hint=_HINT)


def _fault(rule: Production, helpers: Collection[str], may_be_empty: Collection[str]) -> str:
    symbols = [symbol for symbol in rule.rhs if isinstance(symbol, str)]
    if any(symbol in helpers for symbol in symbols):
        return "has a group, repetition, capture or pattern"
    if not rule.rhs:
        return "" if rule.lhs in may_be_empty else "is empty, as only a start symbol that no rule uses may be"
    if len(rule.rhs) > 2:
        return f"has {len(rule.rhs)} parts"
    if len(rule.rhs) == 2:
        return "" if len(symbols) == 2 else "has a terminal that does not stand alone"
    return "is a lone symbol" if symbols else ""
