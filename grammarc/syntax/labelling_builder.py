"""Lark's callbacks for labelling.lark."""

import re
from typing import Any

from lark import Token

from grammarc.core import limits
from grammarc.core.terminals import Terminal
from grammarc.core.text import nfc
from grammarc.syntax.builder import Builder, choice_of, refuse, span
from grammarc.syntax.labelling_nodes import (
    Call,
    ChunkRule,
    Combination,
    Comparison,
    Condition,
    Data,
    Edge,
    Entry,
    Example,
    Let,
    Method,
    Reading,
    Template,
)
from grammarc.syntax.nodes import Broken, Choice, Name, Run

# In what a test expects, `#` may be a word or a tag.
_COMMENT = re.compile(r"\s#(?![/)\]]).*")


def _is(part: Any, kind: str) -> bool:
    return isinstance(part, Token) and part.type == kind


def _keyword(token: Token) -> Name:
    return Name(token.lower(), *span(token))


def _range(token: Token) -> range:
    numbers = [int(number) for number in re.findall(r"-?\d+", re.sub("[−–]", "-", token))]
    if numbers[0] > numbers[-1]:
        raise refuse("syntax", "a range goes from the lower number to the higher", *span(token))
    if max(map(abs, numbers)) > limits.OFFSET:
        raise refuse("too-large", f"an offset or length may be {limits.OFFSET} at most", *span(token))
    return range(numbers[0], numbers[-1] + 1)


def _position(token: Token) -> tuple[Name, range]:
    text, *shift = re.split("(?=[-+−–])", token[1:-1].replace(" ", ""))
    return Name(text.lower(), *span(token)), _range(token.update(value=shift[0])) if shift else range(1)


def _combination(operator: str, parts: list[Condition], start: int) -> Combination:
    depth = 1 + max(part.depth if isinstance(part, Combination) else 0 for part in parts)
    if depth > limits.NESTING:
        raise refuse("too-large", f"a condition may nest {limits.NESTING} deep at most", start, parts[-1].end)
    return Combination(operator, parts, depth, start, parts[-1].end)


class LabellingBuilder(Builder):
    def STAR(self, token: Token) -> Run:
        return Run((Terminal("any"),), *span(token))

    def FIGURE(self, token: Token) -> Name:
        return Name(token[: limits.WEIGHT_DIGITS], *span(token))

    def EDGE(self, token: Token) -> Edge:
        return Edge(-1 if token.lower() == "first" else 1, *span(token))

    def targets(self, parts: list[Any]) -> list[Run]:
        for run in parts[::2]:
            if not run.symbols:
                raise refuse("syntax", "this is empty, and no word or tag is", run.start, run.end)
        return parts[::2]

    def value(self, parts: list[Any]) -> Reading:
        name, end = Name(nfc(parts[0].value), *span(parts[0])), parts[-1].end_pos
        shift, position = _range(parts.pop()) if _is(parts[-1], "OFFSET") else range(1), None
        if _is(parts[-1], "POSITION"):
            position, shift = _position(parts.pop())
        if len(parts) == 1:
            return Reading(name, (), shift, name.start, end, position)
        inner: Reading = parts[1]
        if len(inner.calls) >= limits.NESTING:
            raise refuse("too-large", f"functions may nest {limits.NESTING} deep at most", name.start, end)
        call = Call(name, [_range(part) if isinstance(part, Token) else part for part in parts[2:-1]])
        offsets = range(inner.offsets[0] + shift[0], inner.offsets[-1] + shift[-1] + 1)
        if position and inner.position:
            raise refuse("syntax", "this value has a position already", position.start, position.end)
        return Reading(inner.column, (*inner.calls, call), offsets, name.start, end, position or inner.position)

    def comparison(self, parts: list[Any]) -> Condition:
        value, operator, targets = parts
        equal = Comparison(value, targets, value.start, targets[-1].end)
        return equal if operator[0] == "=" else _combination("not", [equal], equal.start)

    def negation(self, parts: list[Any]) -> Combination:
        return _combination("not", parts[1:2], parts[0].start_pos)

    def conjunction(self, parts: list[Any]) -> Condition:
        operands: list[Condition] = [part for part in parts if not isinstance(part, Token)]
        return operands[0] if len(operands) == 1 else _combination("and", operands, operands[0].start)

    def condition(self, parts: list[Condition]) -> Condition:
        return parts[0] if len(parts) == 1 else _combination("or", parts, parts[0].start)

    def condition_rule(self, parts: list[Condition]) -> Condition:
        return parts[0]

    def list_rule(self, parts: list[Any]) -> Entry:
        return Entry(None, parts[0], self.targets(parts[2:]))

    def tokens_rule(self, parts: list[Any]) -> Entry:
        if isinstance(parts[0], Token):
            return Entry(_keyword(parts[0]), parts[1], [])
        return Entry(None, parts[0], [self.targets([piece])[0] for piece in parts[2:]])

    def lexicon_rule(self, parts: list[Any]) -> Entry:
        return Entry(None, parts[0], parts[2], *parts[3:])

    brill_rule = lexicon_rule

    def constraints_rule(self, parts: list[Any]) -> Entry:
        return Entry(_keyword(parts[0]), parts[1], [], *parts[2:])

    def chunk_rule(self, parts: list[Any]) -> ChunkRule:
        label = None
        if _is(parts[0], "LABEL"):
            token = parts.pop(0)
            text = token[:-1].rstrip()
            label = Name(nfc(text), token.start_pos, token.start_pos + len(text))
        if not parts:
            return ChunkRule(label, "", ())
        before, first, between, second, after = parts
        choices = (
            choice_of(before, first.start_pos),
            choice_of(between, first.end_pos),
            choice_of(after, second.end_pos),
        )
        if first == "{":
            return ChunkRule(label, "chunk" if between or not (before or after) else "merge", choices)
        if between and (before or after):
            hint = "a chink is }<VB>{ and a split is <NN>}{<DT>"
            raise refuse("syntax", "a chink takes no context", first.start_pos, second.end_pos, hint)
        return ChunkRule(label, "chink" if between else "split", choices)

    def test_rule(self, parts: list[Any]) -> Example:
        words = [_keyword(part) for part in parts if _is(part, "TEST_WORD")]
        sentence, *rest = parts[len(words) :]
        if rest and isinstance(rest[1], Token):
            text = re.sub(r"\\[^\S\n]*\n", " ", _COMMENT.sub("", rest[1].value))
            return Example(words, sentence, Name(nfc(" ".join(text.split()).replace("'#'", "#")), *span(rest[1])))
        return Example(words, sentence, rest[1] if rest else None)

    def fields(self, parts: list[Any]) -> dict[str, Any]:
        return {nfc(key.strip("'\"‘’“” \t:")): value for key, value in zip(parts[::2], self.data(parts[1::2]))}

    def data(self, parts: list[Any]) -> list[Any]:
        def plain(part: Any) -> Any:
            if isinstance(part, Name):
                return float(part.text)
            return part.terminal.text if isinstance(part, Run) else part

        if any(isinstance(inner, list) for part in parts if isinstance(part, list) for inner in part):
            raise refuse("syntax", "a field is a text, a number or a list of those", 0, 0)
        return [plain(part) for part in parts]

    def number_argument(self, parts: list[Name]) -> Name:
        return parts[0]

    def method_argument(self, parts: list[Any]) -> Method:
        return Method(parts[0].lower(), float(parts[1].text) if parts[1:] else None, *span(parts[0]))

    def data_argument(self, parts: list[Any]) -> Data:
        return Data(parts[0], [Name(nfc(part.value), *span(part)) for part in parts[1:]])

    def template_rule(self, parts: list[Any]) -> Template:
        return Template([], Name(parts[0].value, *span(parts[0]))) if isinstance(parts[0], Token) else Template(parts)

    def let_argument(self, parts: list[Any]) -> Let:
        field, rest = parts
        text = field[:-1].rstrip()
        name = Name(nfc(text), field.start_pos, field.start_pos + len(text))
        body = self.reread("condition_rule", rest, rest.start_pos)
        if isinstance(body, Broken):
            pattern: Choice | Broken = self.reread("symbols_argument", rest, rest.start_pos)
            # Report the reading that got further.
            body = body if isinstance(pattern, Broken) and pattern.start <= body.start else pattern
        if isinstance(body, Broken):
            raise refuse(*body)
        return Let(name, body)
