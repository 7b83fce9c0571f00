"""Chomsky normal form, as a pipeline of passes that each keep the language and every sentence's probability.

Long rules are split before empty rules are removed, so the grammar grows at most quadratically.
"""

from collections.abc import Callable

from grammarc.cfg.empty_rules import remove_empty_rules
from grammarc.cfg.grammar import ONE, Grammar, Names, Production, Symbol, stem
from grammarc.cfg.properties import nullable
from grammarc.cfg.unit_rules import remove_unit_rules
from grammarc.cfg.useless import remove_useless

Pass = tuple[str, Callable[[Grammar], Grammar]]


def isolate_start(grammar: Grammar) -> Grammar:
    """Leaves one start symbol that no rule uses, and that is new if it can be empty."""
    first, *others = grammar.starts
    used = any(first in rule.rhs for rule in grammar.productions)
    if not (others or used or first in nullable(grammar.productions)):
        return grammar
    start = Names(grammar.nonterminals()).fresh("Start" if others else f"{first}0")
    rules = [Production(start, (symbol,), weight) for symbol, weight in grammar.starts.items()]
    return Grammar({start: ONE}, rules + grammar.productions, grammar.weighted)


def isolate_terminals(grammar: Grammar) -> Grammar:
    names = Names(grammar.nonterminals())
    proxies: dict[Symbol, str] = {}

    def proxy(symbol: Symbol) -> str:
        if isinstance(symbol, str):
            return symbol
        if symbol not in proxies:
            proxies[symbol] = names.fresh(stem(symbol))
        return proxies[symbol]

    rules = [
        Production(rule.lhs, tuple(map(proxy, rule.rhs)), rule.weight) if len(rule.rhs) > 1 else rule
        for rule in grammar.productions
    ]
    return grammar._replace(productions=rules + [Production(name, (symbol,)) for symbol, name in proxies.items()])


def split_long_rules(grammar: Grammar, chosen: Callable[[Production], bool] = lambda _: True) -> Grammar:
    """`A -> B C D` becomes `A -> B C_D` and `C_D -> C D`. Rules that end alike share helpers."""
    names = Names(grammar.nonterminals())
    helpers: dict[tuple[Symbol, Symbol], str] = {}
    rules = []
    for rule in grammar.productions:
        if len(rule.rhs) > 2 and chosen(rule):
            rest = rule.rhs[-1]
            for position in range(len(rule.rhs) - 2, 0, -1):
                pair = (rule.rhs[position], rest)
                if pair not in helpers:
                    more = "_etc" if position + 3 < len(rule.rhs) else ""
                    helpers[pair] = names.fresh("_".join(map(stem, rule.rhs[position : position + 3])) + more)
                rest = helpers[pair]
            rule = Production(rule.lhs, (rule.rhs[0], rest), rule.weight)
        rules.append(rule)
    return grammar._replace(productions=rules + [Production(name, pair) for pair, name in helpers.items()])


PASSES: list[Pass] = [
    ("Isolate the start symbol", isolate_start),
    ("Give terminals rules of their own", isolate_terminals),
    ("Split long rules", split_long_rules),
    ("Remove empty rules", remove_empty_rules),
    ("Remove unit rules", remove_unit_rules),
    ("Remove useless symbols", remove_useless),
]
