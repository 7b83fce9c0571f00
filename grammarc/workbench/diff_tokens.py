"""The tokens that a search for a difference tries: one of each kind that the two grammars can tell apart."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from grammarc.core import limits
from grammarc.core.conditions import tests_in
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, fold
from grammarc.runtime.parser import Parser
from grammarc.workbench.regex_examples import regex_examples
from grammarc.workbench.token_grammar import TokenGrammar

_STRANGERS = ["x", "xyzzy", "Xyzzy", "XYZZY", "7"]


class Token(NamedTuple):
    cells: dict[str, str]  # by column
    terminals: list[list[Terminal]]  # for each grammar, those that may match it


def tokens(grammars: Sequence[TokenGrammar], parsers: Sequence[Parser]) -> list[Token]:
    readers = [_Reader(*each) for each in zip(grammars, parsers)]
    values: dict[str, list[str]] = {column: [] for column in ["word", *(c for each in readers for c in each.columns)]}
    for reader in readers:
        for column, terminal in reader.targets():
            values[column] += _examples(terminal)
    values = {column: list(dict.fromkeys([*own, *_STRANGERS])) for column, own in values.items()}
    kinds: dict[Hashable, Token] = {}
    for row in islice(product(*values.values()), max(limits.DIFF_TOKENS, len(values["word"]))):
        cells = dict(zip(values, row))
        matched = [reader.matching(cells) for reader in readers]
        roles = [Counter(map(reader.roles.__getitem__, own)) for reader, own in zip(readers, matched)]
        kinds.setdefault(tuple(frozenset(each.items()) for each in roles), Token(cells, matched))
    return list(kinds.values())


class _Reader:
    """Which of a grammar's terminals a token matches."""

    def __init__(self, own: TokenGrammar, parser: Parser) -> None:
        self._grammar, self._parser = own, parser
        places: dict[Terminal, list[Hashable]] = defaultdict(list)
        for rule in own.grammar.productions:
            for symbol in rule.rhs:
                if isinstance(symbol, Terminal):
                    places[symbol].append((rule.lhs, rule.weight) if len(rule.rhs) == 1 else symbol)
        # Words that only stand alone, under the same symbols with the same weights, can stand in for each other.
        self.roles = {terminal: frozenset(own) for terminal, own in places.items()}
        self._tests = {each: list(tests_in(condition)) for each, condition in own.checked.conditions.items()}
        self._patterns = [terminal for terminal in places if terminal.kind != "word"]
        self._look_around = {each for each, own in self._tests.items() if any(t.low or t.high for t in own)}
        self.columns = sorted(parser._section.reads | {t.value.column for own in self._tests.values() for t in own})

    def targets(self) -> Iterator[tuple[str, Terminal]]:
        """What each column is compared with."""
        for rule in self._grammar.checked.grammar.productions if self._grammar.checked.unknown else ():
            yield from (("word", each) for each in rule.rhs if isinstance(each, Terminal) and each.kind == "word")
        yield from (("word", terminal) for terminal in self.roles if terminal.kind == "word")
        for test in (test for own in self._tests.values() for test in own):
            for target in test.targets:
                for each in self._grammar.lists.get(target.text, ()) if target.kind == "list" else [target]:
                    yield test.value.column, each

    def matching(self, cells: dict[str, str]) -> list[Terminal]:
        word = cells["word"]
        forms = [Terminal("word", word), Terminal("word", comparable(word))]
        forms += [Terminal("word", text, True) for text in (fold(word), fold(comparable(word)))]
        found = [each for each in dict.fromkeys(forms) if each in self.roles]
        if self._patterns:
            edges = self._parser._edges({column: [value] for column, value in cells.items()})
            held = self._look_around.union(self._parser._grammar.terminals[number] for number in edges[2].tolist())
            found += [each for each in self._patterns if each in held]
        return found


def _examples(terminal: Terminal) -> list[str]:
    found = terminal.text.split() if terminal.kind == "word" else regex_examples(terminal.regex())
    if terminal.any_case:
        found += [form for text in found for form in (text.upper(), text.capitalize(), text.capitalize().swapcase())]
    return [text for text in found if text.split() == [text]]
