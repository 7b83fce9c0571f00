"""A grammar in the notation of NLTK's `CFG.fromstring` and `PCFG.fromstring`."""

import re
from collections.abc import Iterator
from decimal import Decimal

from grammarc.cfg.grammar import Grammar, Names, Production, Symbol, by_lhs, merged, precise, stem
from grammarc.core.errors import InputError
from grammarc.core.terminals import Terminal
from grammarc.core.text import printable

_NAME = re.compile(r"[\w/][\w/^<>-]*")
_LACKING = {"regex": "regexes", "tag": "tags", "any": "wildcards", "list": "lists", "condition": "conditions"}


def lines(grammar: Grammar, over_tags: bool) -> Iterator[str]:
    """A grammar that is `over_tags` becomes one whose words are the tags."""
    originals = sorted(grammar.nonterminals())
    names = Names(filter(_NAME.fullmatch, originals))
    renamed = {name: names.fresh(_readable(name)) for name in originals if not _NAME.fullmatch(name)}

    def spelt(symbol: Symbol) -> list[str]:
        return [renamed.get(symbol, symbol)] if isinstance(symbol, str) else _words(symbol, over_tags)

    start, productions = next(iter(grammar.starts)), grammar.productions
    if len(grammar.starts) > 1:
        start = names.fresh("Start")
        productions = [*(Production(start, (name,), value) for name, value in grammar.starts.items()), *productions]
    with precise():
        rules = merged(
            Production(spelt(rule.lhs)[0], tuple(each for symbol in rule.rhs for each in spelt(symbol)), rule.weight)
            for rule in productions
        )
    yield from (f"# {new} stands for {printable(old)}" for old, new in renamed.items())
    yield from ["# The terminals are tags."] * over_tags
    yield f"%start {spelt(start)[0]}"
    for lhs, own in by_lhs(rules).items():
        for rule in own:
            yield " ".join([lhs, "->", *map(str, rule.rhs), *[_probability(rule.weight)] * grammar.weighted])


def _readable(name: str) -> str:
    return (
        re.sub(r"[^\w/^<>-]", "_", name).strip("-^<>") if re.search(r"[^\W_]", name) else stem(Terminal("word", name))
    )


def _words(terminal: Terminal, over_tags: bool) -> list[str]:
    shown, text = printable(str(terminal)), terminal.text
    if over_tags and terminal.kind == "tag":
        text = re.sub(r"\\(.)", r"\1", text)
    elif terminal.kind != "word" or terminal.any_case:
        lacking = _LACKING.get(terminal.kind, "literals in any case")
        raise InputError(f"NLTK's grammars have no {lacking}, so `{shown}` cannot be written for it")
    words = text.split() or [text]
    if any("'" in word and '"' in word for word in words):
        raise InputError(f"NLTK cannot read a word with both kinds of quote, so `{shown}` cannot be written for it")
    return [f'"{word}"' if "'" in word else f"'{word}'" for word in words]


def _probability(value: Decimal) -> str:
    """The shortest digits that give the nearest float. NLTK reads no exponent."""
    return f"[{Decimal(repr(min(float(value), 1.0))):f}]"
