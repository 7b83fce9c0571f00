"""A context-free grammar as plain data."""

import decimal
import re
import unicodedata
from collections.abc import Iterable
from contextlib import AbstractContextManager
from decimal import Decimal
from typing import NamedTuple

from grammarc.core.terminals import Terminal

Symbol = str | Terminal  # a str is a nonterminal
ZERO, ONE = Decimal(0), Decimal(1)


class Production(NamedTuple):
    lhs: str
    rhs: tuple[Symbol, ...]
    weight: Decimal = ONE


class Grammar(NamedTuple):
    """No two productions are the same. If `weighted`, each symbol's weights are positive and sum to 1."""

    starts: dict[str, Decimal]
    productions: list[Production]
    weighted: bool

    def nonterminals(self) -> set[str]:
        used = {symbol for rule in self.productions for symbol in rule.rhs if isinstance(symbol, str)}
        return used.union(self.starts, (rule.lhs for rule in self.productions))


def precise() -> AbstractContextManager[decimal.Context]:
    """Arithmetic for weights. Floats would underflow in long products, and lose `1 - p` for p near 1."""
    return decimal.localcontext(decimal.Context(prec=60, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX))


def by_lhs(productions: Iterable[Production]) -> dict[str, list[Production]]:
    grouped: dict[str, list[Production]] = {}
    for rule in productions:
        grouped.setdefault(rule.lhs, []).append(rule)
    return grouped


def merged(productions: Iterable[Production]) -> list[Production]:
    """Equal productions as one, with their weights added."""
    seen: dict[tuple[str, tuple[Symbol, ...]], Production] = {}
    for rule in productions:
        key = rule[:2]
        seen[key] = Production(*key, seen[key].weight + rule.weight) if key in seen else rule
    return list(seen.values())


class Names:
    """Gives helper symbols readable names that collide with nothing."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._tries: dict[str, int] = {}

    def fresh(self, wish: str) -> str:
        name = wish
        while name in self._taken:
            self._tries[wish] = self._tries.get(wish, 1) + 1
            name = f"{wish}_{self._tries[wish]}"
        self._taken.add(name)
        return name


def stem(symbol: Symbol) -> str:
    """A short piece of a helper's name that recalls the symbol."""
    if isinstance(symbol, str):
        return symbol[:40]
    text = symbol.text if symbol.kind != "regex" else ""
    parts = re.findall(r"\w+", text) or re.findall(r"\w+", unicodedata.name(text[:1] or "\0", "").lower())
    return f"T_{'_'.join(parts)[:20] or symbol.kind}"
