"""Rules of at most two symbols whose derivations match the author's one to one.

Rules of one symbol that begin alike share their first step, and rules that end alike share their last ones.
Unlike CNF this keeps empty and unit rules, so counts and trees are untouched.
"""

from typing import NamedTuple

from grammarc.cfg.grammar import ONE, Grammar, Production, Symbol, by_lhs

# No written name holds a NUL.
ROOT = "\0root"


class Binary(NamedTuple):
    rules: list[Production]
    origins: dict[int, Production]  # for each rule that is used just when one of the author's is, that one


def binarize(grammar: Grammar) -> Binary:
    """A terminal stands only alone on a right side. ROOT leads to the start symbols."""
    out = [Production(ROOT, (start,), weight) for start, weight in grammar.starts.items()]
    origins = dict(enumerate(out))
    shared: dict[tuple[Symbol, ...], str] = {}

    def named(rhs: tuple[Symbol, ...]) -> str:
        if rhs not in shared:
            shared[rhs] = f"\0{len(shared)}"
            out.append(Production(shared[rhs], rhs))
        return shared[rhs]

    def node(symbol: Symbol) -> str:
        return symbol if isinstance(symbol, str) else named((symbol,))

    agenda = [(lhs, rules, 0) for lhs, rules in by_lhs(grammar.productions).items()]
    # The agenda grows as it is read: each entry is a set of rules that agree on their first `seen` symbols.
    for state, rules, seen in agenda:
        branches: dict[Symbol | int, list[Production]] = {}
        for number, rule in enumerate(rules):
            branches.setdefault(rule.rhs[seen] if len(rule.rhs) > seen + 1 else number, []).append(rule)
        for key, branch in branches.items():
            rule = branch[0]
            if isinstance(key, int):
                out.append(Production(state, (node(rule.rhs[seen]),), rule.weight) if seen else rule)
                origins[len(out) - 1] = rule
            elif len(branch) > 1:
                rest = f"\0state{len(agenda)}"
                agenda.append((rest, branch, seen + 1))
                out.append(Production(state, (node(key), rest), ONE))
            else:
                rest = node(rule.rhs[-1])
                for symbol in rule.rhs[-2:seen:-1]:
                    rest = named((node(symbol), rest))
                out.append(Production(state, (node(key), rest), rule.weight))
                origins[len(out) - 1] = rule
    return Binary(out, origins)
