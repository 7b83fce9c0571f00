"""Rules as .grm text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

from grammarc.core.conditions import FUNCTIONS, Read
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, printable, quote, width
from grammarc.syntax.spelling import EMPTY, write_name

Symbols = Sequence[str | Terminal]
_LINE = 100
_WORDS = ("if", "and", "or")


def symbols(rhs: Symbols) -> str:
    return " ".join(write_name(symbol) if isinstance(symbol, str) else str(symbol) for symbol in rhs) or EMPTY


def weight(value: Decimal) -> str:
    """Fifteen digits keep the probability of the longest sentence to 1e-9."""
    digits, mark, exponent = f"{value:.15g}".partition("e")
    return f"[{digits.rstrip('0').rstrip('.') if '.' in digits else digits}{mark}{exponent}]"


def alternative(rhs: Symbols, value: Decimal | None) -> str:
    return symbols(rhs) if value is None else f"{symbols(rhs)} {weight(value)}"


def start(starts: Mapping[str, Decimal], weighted: bool) -> str:
    return "%start " + " | ".join(alternative([name], value if weighted else None) for name, value in starts.items())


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


def is_literal(text: str) -> bool:
    """Whether a literal can stand for the text."""
    return bool(text.strip()) and text == comparable(printable(text))


def label(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z]\w*(?:-\w+)*", text, re.ASCII) and text.lower() not in _WORDS else quote(text)


def read(factor: Read) -> str:
    text = factor.value.column
    for name, *arguments in factor.value.calls:
        text = f"{name}({', '.join([text, *map(_argument, FUNCTIONS[name].parameters, arguments)])})"
    if factor.low < factor.high:
        return f"{text}[{factor.low}..{factor.high}]"
    return f"{text}[{factor.low}]" if factor.low else text


def _argument(kind: str, value: str | int) -> str:
    if kind == "regex":
        return "/" + re.sub(r"(\\.)|/", lambda found: found[1] or r"\/", str(value)) + "/"
    return quote(str(value)) if kind == "word" else f"@{value}" if kind == "list" else str(value)
