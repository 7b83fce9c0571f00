"""The tokens that a search for a difference tries: one of each kind that the two grammars can tell apart."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice, product
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from grammarc.core import limits
from grammarc.core.conditions import tests_in
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, fold
from grammarc.runtime.parser import Parser
from grammarc.workbench.generate_rules import Spelt

_CHARACTERS = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + "é"
_STRANGERS = ["x", "xyzzy", "Xyzzy", "XYZZY", "7"]
_EXAMPLES = 200  # of one regex


class Token(NamedTuple):
    cells: dict[str, str]  # by column
    terminals: list[list[Terminal]]  # for each grammar, those that may match it


def tokens(grammars: Sequence[Spelt], parsers: Sequence[Parser]) -> list[Token]:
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

    def __init__(self, spelt: Spelt, parser: Parser) -> None:
        self._spelt, self._parser = spelt, parser
        places: dict[Terminal, list[Hashable]] = defaultdict(list)
        for rule in spelt.grammar.productions:
            for symbol in rule.rhs:
                if isinstance(symbol, Terminal):
                    places[symbol].append((rule.lhs, rule.weight) if len(rule.rhs) == 1 else symbol)
        # Words that only stand alone, under the same symbols with the same weights, can stand in for each other.
        self.roles = {terminal: frozenset(own) for terminal, own in places.items()}
        self._tests = {each: list(tests_in(condition)) for each, condition in spelt.checked.conditions.items()}
        self._patterns = [terminal for terminal in places if terminal.kind != "word"]
        self._look_around = {each for each, own in self._tests.items() if any(t.low or t.high for t in own)}
        self.columns = sorted(parser._section.reads | {t.value.column for own in self._tests.values() for t in own})

    def targets(self) -> Iterator[tuple[str, Terminal]]:
        """What each column is compared with."""
        for rule in self._spelt.checked.grammar.productions if self._spelt.checked.unknown else ():
            yield from (("word", each) for each in rule.rhs if isinstance(each, Terminal) and each.kind == "word")
        yield from (("word", terminal) for terminal in self.roles if terminal.kind == "word")
        for test in (test for own in self._tests.values() for test in own):
            for target in test.targets:
                for each in self._spelt.lists.get(target.text, ()) if target.kind == "list" else [target]:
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
    if terminal.kind == "word":
        found = terminal.text.split()
    else:
        pattern = terminal.regex()
        found = list(filter(pattern.fullmatch, _texts(_parser.parse(pattern.pattern, pattern.flags))))
    if terminal.any_case:
        found += [form for text in found for form in (text.upper(), text.capitalize(), text.capitalize().swapcase())]
    return [text for text in found if text.split() == [text]]


def _texts(parsed: Any) -> list[str]:
    """Likely matches of a parsed regex: a plain one, and that with each part varied in turn."""
    parts = [list(_variants(parsed, *each)) or [""] for each in parsed]
    plain = [own[0] for own in parts]
    varied = ("".join([*plain[:at], text, *plain[at + 1 :]]) for at, own in enumerate(parts) for text in own[1:])
    return list(dict.fromkeys(["".join(plain), *islice(varied, _EXAMPLES)]))


def _variants(parsed: Any, operation: Any, argument: Any) -> Iterable[str]:
    match str(operation):
        case "LITERAL":
            return [chr(argument)]
        case "IN" | "ANY" | "NOT_LITERAL":
            one: re.Pattern[str] = _compiler.compile(_parser.SubPattern(parsed.state, [(operation, argument)]))
            named = [(c,) if isinstance(c, int) else c for _, c in argument] if str(operation) == "IN" else []
            ends = [chr(code) for codes in named for code in codes if type(code) is int]
            return filter(one.fullmatch, dict.fromkeys([*ends, *_CHARACTERS]))
        case "BRANCH":
            return [text for branch in argument[1] for text in _texts(branch)]
        case "SUBPATTERN":
            return _texts(argument[-1])
        case "ATOMIC_GROUP":
            return _texts(argument)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inner = argument
            first, *others = _texts(inner)
            counts = [n for n in (least, least + 1, least + 2, most, least + 12) if n <= most]
            texts = [(first, n) for n in counts] + [(text, max(least, 1)) for text in others]
            return [text * n for text, n in texts if len(text) * n <= limits.REPEAT]
    return []
