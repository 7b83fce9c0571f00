"""What a grammar's symbols can derive, and the relations between them. All in linear time."""

from collections.abc import Collection, Iterable, Sequence

from grammarc.cfg.grammar import Production, Symbol

# symbol -> related nonterminal -> the first production that relates them, and the position in its rhs
Relation = dict[str, dict[str, tuple[Production, int]]]


def productive(productions: Sequence[Production], assumed: Iterable[str] = ()) -> set[str]:
    """The symbols that derive a sentence, given that the `assumed` ones do."""
    found = set(assumed)
    # A production waits on one unproven symbol at a time, and goes on from there.
    waiting: dict[str, list[tuple[str, Iterable[Symbol]]]] = {}
    for rule in productions:
        if rule.lhs in found:
            continue
        agenda: list[tuple[str, Iterable[Symbol]]] = [(rule.lhs, iter(rule.rhs))]
        while agenda:
            lhs, rest = entry = agenda.pop()
            if lhs in found:
                continue
            for symbol in rest:
                if symbol not in found and isinstance(symbol, str):
                    waiting.setdefault(symbol, []).append(entry)
                    break
            else:
                found.add(lhs)
                agenda += waiting.pop(lhs, ())
    return found


def nullable(productions: Sequence[Production]) -> set[str]:
    """The symbols that derive the empty string."""
    if all(rule.rhs for rule in productions):
        return set()
    return productive([rule for rule in productions if all(isinstance(symbol, str) for symbol in rule.rhs)])


def uses(productions: Iterable[Production]) -> dict[str, dict[Symbol, None]]:
    """The symbols on each symbol's right sides, in order."""
    sides: dict[str, list[Symbol]] = {}
    for lhs, rhs, _ in productions:
        sides.setdefault(lhs, []).extend(rhs)
    return {lhs: dict.fromkeys(symbols) for lhs, symbols in sides.items()}


def left_corners(productions: Iterable[Production], empty: Collection[str]) -> Relation:
    """The nonterminals that can stand first in each symbol's rules, once empty ones have vanished."""
    relation: Relation = {}
    for rule in productions:
        for position, symbol in enumerate(rule.rhs):
            if isinstance(symbol, str):
                corners = relation.setdefault(rule.lhs, {})
                if symbol not in corners:
                    corners[symbol] = (rule, position)
            if symbol not in empty:
                break
    return relation


def units(productions: Iterable[Production], empty: Collection[str]) -> Relation:
    """The nonterminals that can stand alone in each symbol's rules, once empty ones have vanished."""
    relation: Relation = {}
    for rule in productions:
        if len(rule.rhs) > 1 and not empty:
            continue
        solid = [position for position, symbol in enumerate(rule.rhs) if symbol not in empty]
        if len(solid) < 2:
            for position in solid or range(len(rule.rhs)):
                if isinstance(symbol := rule.rhs[position], str):
                    relation.setdefault(rule.lhs, {}).setdefault(symbol, (rule, position))
    return relation
