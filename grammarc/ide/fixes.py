"""Quick fixes: those that diagnostics carry, and those that are worked out only when asked for."""

from collections.abc import Iterator

from grammarc.analysis import allow
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.section import Section
from grammarc.analysis.weights import decimal
from grammarc.cfg import graph, left_recursion, properties
from grammarc.cfg.grammar import ONE, Grammar, Production, Symbol, by_lhs, precise
from grammarc.core.diagnostics import Diagnostic, Edit, Fix, Place
from grammarc.core.errors import LimitError
from grammarc.core.terminals import Terminal
from grammarc.core.text import quote
from grammarc.ide.hints import shares
from grammarc.ide.names import piece_at, section_of, statement_at
from grammarc.ide.workspace import View
from grammarc.syntax import printer
from grammarc.syntax.nodes import Alternative, Range, Rule, Run, Statement
from grammarc.syntax.spelling import write_name
from grammarc.syntax.statements import Block

_MOST_RULES = 300  # of a left-recursive group; `grammarc transform` takes larger ones


def fixes(view: View, lines: range) -> Iterator[tuple[Diagnostic, Fix]]:
    for found in view.program.diagnostics:
        if found.path == view.document.path and found.line < lines.stop and found.place.end_line >= lines.start:
            yield from ((found, fix) for fix in (*found.fixes, *_further(view, found)))


def _further(view: View, found: Diagnostic) -> Iterator[Fix]:
    statement, block = statement_at(view.document, found.line)
    if statement is None:
        return
    piece = piece_at(view, (found.line, found.column))
    if found.code == "undefined-symbol" and piece:
        end = statement.place(Range(len(statement.text), len(statement.text)))
        if statement.text.rstrip()[-1] != "\\":
            rule = f"\n{_indent(statement)}{write_name(piece.text)} -> {quote(piece.text.lower())}"
            yield Fix(f"add a rule for `{piece.text}`", (Edit(end, rule),))
    section, checked = section_of(view.program, block)
    is_recursion = found.code == "left-recursion" and isinstance(statement.node, Rule)
    if is_recursion and section and (edits := _without_left_recursion(section, checked, statement.node.lhs.text)):
        yield Fix("rewrite without left recursion", edits)
    if allow.silences({found.code}.intersection(allow.ALLOWABLE), found) and block.statements:
        yield Fix(f"add `%allow {found.code}`", (_allowance(block, found.code),))


def _allowance(block: Block, code: str) -> Edit:
    first = block.statements[0]
    return Edit(first.place(Range(0, 0)), f"{_indent(first)}%allow {code}\n")


def _indent(statement: Statement) -> str:
    return statement.text[: len(statement.text) - len(statement.text.lstrip())]


def _without_left_recursion(section: Section, checked: CheckedGrammar, symbol: str) -> tuple[Edit, ...]:
    """Rewrites the symbol's group alone, unless empty symbols, groups or unit cycles are part of its recursion."""
    grammar = checked.grammar
    if section.broken or not (group := _plain_group(checked, symbol)):
        return ()
    statements = [each for each in section.rules if each.node.lhs.text in group]
    own: list[Production] = []
    with precise():
        for lhs in dict.fromkeys(each.node.lhs.text for each in statements):
            written = [(s, each) for s in statements if s.node.lhs.text == lhs for each in s.node.rhs.alternatives]
            values = list(map(decimal, shares(section, written))) if grammar.weighted else [ONE] * len(written)
            if len(written) != sum(rule.lhs == lhs for rule in grammar.productions) or not values:
                return ()
            own += (Production(lhs, _as_written(*each), value) for each, value in zip(written, values))
        if all(rule.rhs[0] in group for rule in own):
            return ()
        try:
            # With every name as a start, each of the group keeps its rules, and no new name is one in use.
            rotated = left_recursion.rotate(Grammar(dict.fromkeys(grammar.nonterminals(), ONE), own, grammar.weighted))
        except LimitError:
            return ()
    texts = {
        lhs: list(
            printer.rule(lhs, (printer.alternative(r.rhs, r.weight if grammar.weighted else None) for r in rules))
        )
        for lhs, rules in by_lhs(rotated.productions).items()
    }
    texts[symbol] += [line for lhs, lines in texts.items() if lhs not in group for line in lines]
    return tuple(
        Edit(_code_of(each), f"\n{_indent(each)}".join(texts.pop(each.node.lhs.text, []))) for each in statements
    )


def _plain_group(checked: CheckedGrammar, symbol: str) -> set[str]:
    productions = checked.grammar.productions
    empty = properties.nullable(productions)
    groups = graph.cyclic_components(properties.left_corners(productions, empty))
    group = next((set(each) for each in groups if symbol in each), set())
    rules = [rule for rule in productions if rule.lhs in group]
    hidden = any(
        (at and part in group and empty.issuperset(rule.rhs[:at]))
        or (at == 1 and rule.rhs[0] in group and empty.issuperset(rule.rhs[1:]))
        for rule in rules
        for at, part in enumerate(rule.rhs)
    )
    tangled = group & (empty | checked.helpers) or graph.cyclic_components(properties.units(rules, empty))
    return set() if hidden or tangled or len(rules) > _MOST_RULES else group


def _as_written(statement: Statement, alternative: Alternative) -> tuple[Symbol, ...]:
    """All but names are kept as their source, in the one kind of terminal that prints as its text."""
    found: list[Symbol] = []
    for item in alternative.items:
        is_names = isinstance(item, Run) and all(isinstance(each, str) for each in item.symbols)
        found += item.symbols if isinstance(item, Run) and is_names else [Terminal("anchor", statement.source(item))]
    return tuple(found)


def _code_of(statement: Statement) -> Place:
    return statement.place(Range(statement.node.lhs.start, statement.node.rhs.end))
