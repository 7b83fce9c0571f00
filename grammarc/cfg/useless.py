"""Removing symbols that take part in no sentence."""

from grammarc.cfg import graph
from grammarc.cfg.grammar import Grammar, Names, Production, merged
from grammarc.cfg.properties import productive, uses


def remove_unproductive(grammar: Grammar) -> Grammar:
    """Drops rules that never end in a sentence. Their weight goes to one explicit symbol, so sums stay 1."""
    alive = productive(grammar.productions)
    symbols = grammar.nonterminals()
    dead = symbols - alive
    if not dead:
        return grammar
    sink = Names(alive | set(grammar.starts)).fresh("Never")
    rules = []
    for rule in grammar.productions:
        if dead.isdisjoint(rule.rhs):
            rules.append(rule)
        elif grammar.weighted and rule.lhs in alive:
            rules.append(Production(rule.lhs, (sink, sink), rule.weight))
    rules += [Production(start, (sink, sink)) for start in grammar.starts if start in dead]
    if any(sink in rule.rhs for rule in rules):
        rules.append(Production(sink, (sink, sink)))
    return grammar._replace(productions=merged(rules))


def remove_unreachable(grammar: Grammar) -> Grammar:
    reached = graph.reach(uses(grammar.productions), grammar.starts)
    return grammar._replace(productions=[rule for rule in grammar.productions if rule.lhs in reached])


def remove_useless(grammar: Grammar) -> Grammar:
    return remove_unreachable(remove_unproductive(grammar))


def useful(grammar: Grammar) -> Grammar:
    """Only rules that take part in some sentence, so that what a failed parse expects can really come."""
    dead = grammar.nonterminals() - productive(grammar.productions)
    starts = {start: weight for start, weight in grammar.starts.items() if start not in dead}
    rules = [rule for rule in grammar.productions if dead.isdisjoint(rule.rhs)] if dead else grammar.productions
    return remove_unreachable(Grammar(starts, rules, grammar.weighted))
