"""The edits that rewrite one group of left-recursive rules in place."""

from grammarc.analysis.grammar import CheckedGrammar
from grammarc.analysis.section import Section
from grammarc.analysis.weights import decimal
from grammarc.cfg import graph, left_recursion, properties
from grammarc.cfg.grammar import ONE, Grammar, Production, Symbol, by_lhs, precise
from grammarc.core.diagnostics import Edit, Place
from grammarc.core.errors import LimitError
from grammarc.core.terminals import Terminal
from grammarc.ide.hints import shares
from grammarc.ide.names import indent
from grammarc.syntax import printer
from grammarc.syntax.nodes import Alternative, Range, Run, Statement

_MOST_RULES = 300  # of a left-recursive group; `grammarc transform` takes larger ones


def without_left_recursion(section: Section, checked: CheckedGrammar, symbol: str) -> tuple[Edit, ...]:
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
        Edit(_code_of(each), f"\n{indent(each)}".join(texts.pop(each.node.lhs.text, []))) for each in statements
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
