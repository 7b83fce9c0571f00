"""The shortest sentence that tells two grammars apart.

Derivations that use only rules which both grammars have are the same in both. So a sentence can differ only if
some derivation of it uses another rule, and just those sentences are generated, shortest first, and parsed.
"""

import time
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from grammarc.cfg import graph
from grammarc.cfg.grammar import Production
from grammarc.compiler.binarize import ROOT, binarize
from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence
from grammarc.core.terminals import Terminal
from grammarc.runtime.model import Model
from grammarc.workbench.diff import Aspect, Comparison, Difference, paired
from grammarc.workbench.diff_tokens import Token, tokens
from grammarc.workbench.shortest_sentences import NOTHING, Rules, shortest_first
from grammarc.workbench.token_grammar import TokenGrammar, token_grammar


class Search(NamedTuple):
    difference: Difference | None
    length: int  # no sentence of up to so many tokens differs; -1 if not even the empty one was ruled out
    timed_out: bool = False
    same_rules: bool = False  # then no sentence of any length differs
    by_example: bool = False  # whether patterns were involved, which only some words were tried for
    partly_compared: int = 0  # sentences with too many trees to compare one by one


def shortest_difference(
    old: Model,
    new: Model,
    *,
    section: str | None = None,
    by: Aspect = "all",
    max_length: int = limits.DIFF_LENGTH,
    time_limit: float = limits.DIFF_SECONDS,
) -> Search:
    """Compares one grammar of each model. Columns such as `tag` are given to both, so no tagger runs."""
    deadline = time.monotonic() + time_limit
    if not 0 <= max_length <= limits.SENTENCE_TOKENS:
        raise InputError(f"the most tokens must be from 0 to {limits.SENTENCE_TOKENS:,}")
    names = paired(old, new, section)
    if len(names) != 1:
        raise InputError("say which grammar to compare" if names else "these have no grammar in common; give a corpus")
    parsers = old.parser(names[0][0]), new.parser(names[0][1])
    comparison = Comparison(*parsers, by, ties=False)
    grammars = token_grammar(old, names[0][0]), token_grammar(new, names[0][1])
    keys = [_keys(each, by) for each in grammars]
    meanings = [(each.checked.conditions, each.checked.unknown, each.lists) for each in grammars]
    if set(keys[0].values()) == set(keys[1].values()) and meanings[0] == meanings[1] and not meanings[0][1]:
        return Search(None, max_length, same_rules=True)
    alphabet = tokens(grammars, parsers)
    by_example = any(terminal.kind != "list" for each in grammars for terminal in each.checked.conditions)
    found, length, timed_out = None, max_length, False
    for numbers in shortest_first(_suspects(grammars, keys, alphabet), max_length):
        columns = {name: [alphabet[number].cells[name] for number in numbers] for name in alphabet[0].cells}
        timed_out = time.monotonic() >= deadline
        if timed_out or (found := comparison.difference(Sentence(columns), Sentence(columns))):
            length = len(numbers) - 1
            break
    return Search(found, length, timed_out, False, by_example, comparison.partly)


def _keys(own: TokenGrammar, by: Aspect) -> dict[Production, Hashable]:
    """For each rule, all that its effect depends on."""
    checked, grammar = own.checked, own.grammar
    starts = [Production(ROOT, (start,), weight) for start, weight in grammar.starts.items()]

    def key(rule: Production) -> Hashable:
        shown = checked.label_of(rule.lhs)
        looks = (shown, checked.captures.get(rule.lhs)) if by in ("all", "trees") else None
        weight = (rule.weight, grammar.weighted) if by in ("all", "probability") else None
        return rule.lhs, rule.rhs, looks, weight

    return {rule: key(rule) for rule in starts + grammar.productions}


def _suspects(
    grammars: tuple[TokenGrammar, TokenGrammar], keys: list[dict[Production, Hashable]], alphabet: list[Token]
) -> Rules:
    """A grammar of the derivations, on either side, that use a rule or a match which the other side lacks.

    Its symbols are (side, symbol, whether there must be such a use below).
    """
    rules = Rules(ROOT, [], [])
    for side, own in enumerate(grammars):
        rules.pairs.append((ROOT, (side, ROOT, True), NOTHING))
        shared = set(keys[1 - side].values())
        binary = binarize(own.grammar)
        for number, (lhs, rhs, _) in enumerate(binary.rules):
            left, right, *_ = *((side, symbol, False) for symbol in rhs), NOTHING, NOTHING
            rules.pairs.append(((side, lhs, False), left, right))
            if number in binary.origins and keys[side][binary.origins[number]] not in shared:
                rules.pairs.append(((side, lhs, True), left, right))
            elif rhs:
                rules.pairs.append(((side, lhs, True), (side, rhs[0], True), right))
                rules.pairs.extend(((side, lhs, True), left, (side, second, True)) for second in rhs[1:])
        for number, token in enumerate(alphabet):
            for terminal in token.terminals[side]:
                rules.tokens.append(((side, terminal, False), number))
                if terminal not in token.terminals[1 - side] or len(set(_meanings(grammars, terminal))) > 1:
                    rules.tokens.append(((side, terminal, True), number))
    below: dict[Hashable, list[Hashable]] = {}
    for parent, *children in rules.pairs:
        below.setdefault(parent, []).extend(children)
    reached = graph.reach(below, [ROOT])
    return rules._replace(pairs=[pair for pair in rules.pairs if pair[0] in reached])


def _meanings(grammars: tuple[TokenGrammar, TokenGrammar], terminal: Terminal) -> Iterator[Hashable]:
    return (each.checked.conditions.get(terminal) for each in grammars)
