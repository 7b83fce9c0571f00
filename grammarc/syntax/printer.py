"""Grammars as .grm text."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from grammarc.core.terminals import Terminal
from grammarc.core.text import width
from grammarc.syntax.spelling import EMPTY, write_name

Symbols = Sequence[str | Terminal]
_LINE = 100


def symbols(rhs: Symbols) -> str:
    return " ".join(write_name(symbol) if isinstance(symbol, str) else str(symbol) for symbol in rhs) or EMPTY


def weight(value: Decimal) -> str:
    """Fifteen digits keep the probability of the longest sentence to 1e-9."""
    digits, mark, exponent = f"{value:.15g}".partition("e")
    return f"[{digits.rstrip('0').rstrip('.') if '.' in digits else digits}{mark}{exponent}]"


def alternative(rhs: Symbols, value: Decimal | None) -> str:
    return symbols(rhs) if value is None else f"{symbols(rhs)} {weight(value)}"


def rule(lhs: str, alternatives: Iterable[str]) -> Iterator[str]:
    """The lines of one symbol's rule."""
    line = f"{write_name(lhs)} ->"
    indent, bar = " " * (width(line) - 1), ""
    for text in alternatives:
        if bar and len(line) + len(text) + 3 > _LINE:
            yield line
            line, bar = indent, "|"
        line += f"{bar} {text}"
        bar = " |"
    yield line
