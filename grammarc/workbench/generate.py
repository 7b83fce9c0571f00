"""A grammar's sentences: all of them in order, or a sample."""

from collections.abc import Iterator

from grammarc.cfg.grammar import Grammar
from grammarc.compiler.binarize import ROOT, binarize
from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.memory import collector_paused
from grammarc.core.terminals import Terminal
from grammarc.runtime.model import Model
from grammarc.workbench.generate_sample import sampled
from grammarc.workbench.shortest_sentences import NOTHING, Rules, shortest_first
from grammarc.workbench.token_grammar import token_grammar


@collector_paused()
def generate(
    model: Model, *, section: str | None = None, seed: int | None = None, max_length: int | None = None
) -> Iterator[list[str]]:
    """Each sentence once, shortest first. With a seed, an endless sample by weight. Both are lazy.

    A list gives its entries. A regex, tag or condition is shown as it is written, and `.` as `[any]`.
    """
    if max_length is not None and not 0 <= max_length <= limits.SENTENCE_TOKENS:
        raise InputError(f"the most tokens must be from 0 to {limits.SENTENCE_TOKENS:,}")
    grammar = token_grammar(model, section).grammar
    if not grammar.starts:
        return iter(())
    if seed is None:
        return _in_order(grammar, max_length)
    longest = limits.SAMPLE_TOKENS if max_length is None else max_length
    return (list(map(_shown, each)) for each in sampled(grammar, seed, longest))


def _shown(terminal: Terminal) -> str:
    return terminal.text if terminal.kind == "word" else "[any]" if terminal.kind == "any" else str(terminal)


def _in_order(grammar: Grammar, longest: int | None) -> Iterator[list[str]]:
    terminals = (symbol for rule in grammar.productions for symbol in rule.rhs if isinstance(symbol, Terminal))
    words = list(dict.fromkeys(map(_shown, terminals)))
    numbers = {word: number for number, word in enumerate(words)}
    rules = Rules(ROOT, [], [])
    for lhs, rhs, _ in binarize(grammar).rules:
        if rhs and isinstance(rhs[0], Terminal):
            rules.tokens.append((lhs, numbers[_shown(rhs[0])]))
        else:
            left, right, *_ = *rhs, NOTHING, NOTHING
            rules.pairs.append((lhs, left, right))
    return ([words[number] for number in each] for each in shortest_first(rules, longest))
