"""A grammar with features: the tables of its plain rules, and what leads back from them to the written ones."""

from collections.abc import Iterator
from typing import Any

from grammarc.analysis.agreement.features import Features
from grammarc.analysis.agreement.rules import Head, Source, category_at
from grammarc.analysis.grammar import CheckedGrammar
from grammarc.cfg.grammar import ONE, Grammar, Production, Symbol, by_lhs
from grammarc.cfg.properties import productive
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.compiler.grammar_layout import laid_out, layout, terminals_of
from grammarc.core import bundles
from grammarc.core.agreement import Patterns
from grammarc.core.terminals import Terminal
from grammarc.syntax import printer
from grammarc.syntax.spelling import write_name


def tables(written: CheckedGrammar, features: Features, context: Context) -> Compiled:
    checked, terminals = written.plain(), terminals_of(written)
    facts, arrays = laid_out(checked, context, terminals)
    bare, families = _without_features(written, features)
    loose = layout(bare, terminals)
    arrays |= {f"bare_{name}": array for name, array in loose.arrays.items()}
    arrays["agreement"] = json_array([loose.facts, families])
    arrays["learnt"] = json_array(list(_lines(checked, context)))
    arrays["origins"] = json_array(_origins(checked, features, context))
    if not productive(checked.grammar.productions).issuperset(checked.grammar.starts):
        # The export has a symbol for the derivations that clash, and gets the section's `%allow`.
        context.section.allowed |= {"unproductive-symbol", "inconsistent-grammar"}
    return facts, arrays


def _without_features(written: CheckedGrammar, features: Features) -> tuple[CheckedGrammar, list[Any]]:
    """What runtime/agreement.py parses with. Each node of its trees is labelled with the number of a family."""
    families: dict[tuple[str, tuple[Patterns, ...]], str] = {}
    rules: dict[Production, None] = {}

    def name(symbol: Head | Terminal) -> Symbol:
        return f"{symbol.slashed:d}_{symbol.name}" if isinstance(symbol, Head) else symbol

    def add(lhs: str, shown: str, rhs: tuple[Head | Terminal, ...], family: tuple[Patterns, ...]) -> None:
        number = families.setdefault((f"{lhs}\0{shown}", family), str(len(families)))
        rules[Production(lhs, (number,))] = rules[Production(number, tuple(map(name, rhs)))] = None

    for head, patterns in features.starts.items():
        add("start", "a sentence", (head,), tuple((bundles.EMPTY, pattern) for pattern in patterns))
    for (lhs, rhs), family in features.expansion.families.items():
        owner = next(iter(family.values())).statement.node
        add(str(name(lhs)), f"`{owner.lhs.text}`" if hasattr(owner, "lhs") else "the rule", rhs, tuple(family))
    grammar = Grammar({"start": ONE}, list(rules), False)
    hidden = frozenset(rule.lhs for rule in rules).difference(families.values())
    bare = CheckedGrammar(grammar, hidden, {}, written.conditions, {}, written.unknown)
    return bare, [(key.partition("\0")[2], family) for key, family in families]


def _lines(checked: CheckedGrammar, context: Context) -> Iterator[str]:
    """Source without features that gives the same trees."""
    grammar, section = checked.grammar, context.section
    yield printer.start(grammar.starts, grammar.weighted)
    if numbers := sorted({field.name for field in checked.captures.values() if field.is_number}):
        yield f"%number {' '.join(numbers)}"
    if checked.unknown:
        yield f"%unknown {' | '.join(map(str, checked.unknown))}"
    if parser := section.directive("parser"):
        yield parser.text
    for lhs, rules in by_lhs(grammar.productions).items():
        label = checked.label_of(lhs)
        if label != lhs:
            yield f"%label {write_name(label)} {write_name(lhs)}" if label else f"%hide {write_name(lhs)}"
        sides = [printer.symbols(rule.rhs) for rule in rules]
        if field := checked.captures.get(lhs):
            sides = [f"({field.name}=({side})){{1}}" if field.repeated else f"{field.name}=({side})" for side in sides]
        if grammar.weighted:
            sides = [f"{side} {printer.weight(rule.weight)}" for side, rule in zip(sides, rules)]
        yield "\n".join(printer.rule(lhs, sides))


def _origins(checked: CheckedGrammar, features: Features, context: Context) -> dict[str, Any]:
    """What workbench/origins.py reads. A place is a statement's number, a line, a column and a text."""
    expansion = features.expansion
    numbers = {statement[:2]: number for number, statement in enumerate(context.section.statements)}
    places: dict[int, int] = {}
    rows: list[tuple[int, int, int, str]] = []
    for shape, family in expansion.families.items():
        for source in family.values() if shape.lhs.name in expansion.written else ():
            place = source.statement.place(source.where)
            places[id(source)] = len(rows)
            rows.append((numbers[source.statement[:2]], place.line, place.column, _text(source)))
    symbols: dict[Symbol, int] = {}
    rules = [
        [places[id(source)], *[symbols.setdefault(symbol, len(symbols)) for symbol in (lhs, *rhs)]]
        for lhs, rhs, _ in checked.grammar.productions
        if lhs not in checked.helpers
        for source in features.plain.sources.get((lhs, rhs), ())
    ]
    helpers, parser = sorted(checked.helpers), context.section.keyword("parser")
    return {"places": rows, "symbols": list(symbols), "rules": rules, "helpers": helpers, "parser": parser}


def _text(source: Source) -> str:
    _, statement, where = source
    lhs = category_at(statement, statement.node.lhs.start)
    if lhs and where.start < lhs.start:  # a line of a `%file`
        word = statement.node.rhs.alternatives[0].items[0].terminal
        return f"{write_name(lhs.name.text)}{bundles.shown(lhs.pattern)} -> {word}"
    return f"{statement.source(lhs or statement.node.lhs)} -> {statement.source(where) or 'ε'}"
