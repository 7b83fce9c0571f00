"""Lark's callbacks: tokens and rules of grm.lark to nodes."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lark import Token, Transformer

from grammarc.core import limits
from grammarc.core.terminals import Terminal
from grammarc.core.text import nfc
from grammarc.syntax.nodes import Alternative, Broken, Capture, Choice, Item, Name, Repeat, Rule, Run, Weight
from grammarc.syntax.spelling import EMPTY, read_literal, read_name

_QUANTIFIERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class Unreadable(Exception):
    """Carries a Broken node out through lark."""


def refuse(code: str, message: str, start: int, end: int, hint: str = "", fix: str | None = None) -> Unreadable:
    return Unreadable(Broken(code, message, start, end, hint, fix))


def span(token: Any) -> tuple[int, int]:
    return token.start_pos, token.end_pos


def _name(run: Run) -> Name:
    if not run.symbols:
        raise refuse("syntax", "ε is the empty string, not a name", run.start, run.end, "the name is `ε`")
    return Name(str(run.symbols[0]), run.start, run.end)


def _pattern(terminal: Terminal, token: Token) -> Run:
    start, end = span(token)
    try:
        terminal.regex()
    except re.error as error:
        at = min(start + 1 + terminal.written_position(error.pos or 0), end - 1)
        raise refuse("bad-regex", f"this regex cannot be read: {error.msg}", at, at + 1) from None
    except (RecursionError, OverflowError, ValueError):
        raise refuse("bad-regex", "this regex is nested too deeply or repeats too often", start, end) from None
    return Run((terminal,), start, end)


def _depth(part: Any) -> int:
    while isinstance(part, Repeat | Capture):
        part = part.item
    return part.depth if isinstance(part, Choice) else 0


class Builder(Transformer[Token, Any]):
    def __init__(self, reread: Callable[[str, str, int], Any]) -> None:
        """`reread` reads a piece of a statement, at an offset, from another start rule."""
        super().__init__()
        self.reread = reread

    def LIST(self, token: Token) -> Run:
        return Run((Terminal("list", nfc(token[1:])),), *span(token))

    def ANCHOR(self, token: Token) -> Run:
        return Run((Terminal("anchor", token.value),), *span(token))

    def CONDITION(self, token: Token) -> Run:
        start, end = span(token)
        condition = self.reread("condition_rule", token[1:-1], start + 1)
        if isinstance(condition, Broken):
            raise Unreadable(condition)
        return Run((Terminal("condition", token[1:-1].strip()),), start, end, condition)

    def NAME(self, token: Token) -> Run:
        return Run(() if token.value == EMPTY else (read_name(token.value),), *span(token))

    def NAMES(self, token: Any) -> Run:
        return Run(tuple(token.split()), token.start_pos, token.start_pos + len(token.rstrip()))

    def WORD(self, token: Token) -> Run:
        text = read_literal(token.removesuffix("i"))
        return Run((Terminal("word", text, token[-1] == "i"),) if text else (), *span(token))

    def REGEX(self, token: Token) -> Run:
        return _pattern(Terminal("regex", nfc(token.removesuffix("i")[1:-1]), token[-1] == "i"), token)

    def TAG(self, token: Token) -> Run:
        return _pattern(Terminal("tag", nfc(token[1:-1])), token)

    def ANY(self, token: Token) -> Run:
        return Run((Terminal("any"),), *span(token))

    def WEIGHT(self, token: Token) -> Weight:
        number = token[1:-1].replace(" ", "")
        exponent = number.lower().partition("e")[2] or "0"
        if len(number) > limits.WEIGHT_DIGITS or abs(int(exponent)) > limits.WEIGHT_DIGITS:
            raise refuse(
                "too-large",
                f"a weight may have {limits.WEIGHT_DIGITS:,} digits at most, and no larger exponent",
                *span(token),
            )
        try:
            value = Fraction(number)
        except ZeroDivisionError:
            raise refuse("syntax", "this weight divides by zero", *span(token)) from None
        if number[0] == "-" and value:
            raise refuse("syntax", "a weight cannot be negative", *span(token), "write probabilities, not logs")
        return Weight(value, *span(token))

    def repeat(self, parts: list[Any]) -> Repeat:
        item, mark = parts
        lazy = len(mark) > 1 and mark[-1] == "?"
        if mark[0] in _QUANTIFIERS:
            return Repeat(item, *_QUANTIFIERS[mark[0]], item.start, mark.end_pos, lazy)
        counts = [count.strip() for count in mark.strip("{}?").split(",")]
        if any(len(count) > 9 or int(count or 0) > limits.REPEAT for count in counts):
            raise refuse("too-large", f"a count may be {limits.REPEAT:,} at most", *span(mark), "use `*` or `+`")
        least, most = int(counts[0] or 0), int(counts[-1]) if counts[-1] else None
        if most is not None and most < least:
            raise refuse("syntax", f"at least {least} and at most {most} is impossible", *span(mark))
        return Repeat(item, least, most, item.start, mark.end_pos, lazy)

    def capture(self, parts: list[Any]) -> Capture:
        field, item = parts
        return Capture(nfc(field[:-1].strip()), item, field.start_pos, item.end)

    def choice(self, parts: list[Any]) -> list[Any]:
        return parts

    def group(self, parts: list[Any]) -> Choice:
        opening, inner, closing = parts
        depth = 1 + max(map(_depth, inner), default=0)
        if depth > limits.GROUP_NESTING:
            raise refuse("too-large", f"groups may nest {limits.GROUP_NESTING:,} deep at most", *span(opening))
        return Choice(choice_of(inner, opening.end_pos).alternatives, opening.start_pos, closing.end_pos, depth)

    def grammar_rule(self, parts: list[Any]) -> Rule:
        lhs, arrow, rhs = parts
        return Rule(_name(lhs), choice_of(rhs, arrow.end_pos))

    hmm_rule = grammar_rule

    def no_argument(self, parts: list[Any]) -> None:
        return None

    def keyword_argument(self, parts: list[Run]) -> Name:
        return _name(parts[0])

    def keywords_argument(self, parts: list[Run]) -> list[Name]:
        return [_name(part) for part in parts]

    def file_argument(self, parts: list[Run]) -> Run:
        return parts[0]

    def symbols_argument(self, parts: list[Any]) -> Choice:
        return choice_of(parts[0], 0)


def choice_of(parts: list[Any], start: int) -> Choice:
    """Cuts the parts up at each bar. An empty alternative lies just after what comes before it."""
    alternatives = []
    items: list[Item] = []
    weight, end = None, start
    for part in parts:
        if isinstance(part, Token):
            alternatives.append(Alternative(items, weight, start, end))
            items, weight = [], None
            start = end = span(part)[1]
            continue
        if not items and weight is None:
            start = part.start
        end = part.end
        if not isinstance(part, Weight):
            items.append(part)
        elif weight is None:
            weight = part
        else:
            raise refuse("syntax", "an alternative has only one weight", part.start, end, "is a `|` missing?")
    alternatives.append(Alternative(items, weight, start, end))
    return Choice(alternatives, alternatives[0].start, end)
