"""Values and conditions: the one way in which every section talks about tokens."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, NamedTuple

from grammarc.core.terminals import Terminal


class Function(NamedTuple):
    apply: Callable[..., str]
    parameters: tuple[Literal["count", "regex", "word"], ...]  # after the value
    example: str
    help: str


def _shape(text: str) -> str:
    marks = ("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in text)
    return re.sub(r"(.)\1+", r"\1", "".join(marks))


FUNCTIONS: dict[str, Function] = {
    "lower": Function(str.lower, (), "lower(word)", "In lower case."),
    "upper": Function(str.upper, (), "upper(word)", "In upper case."),
    "prefix": Function(lambda n, text: text[:n], ("count",), "prefix(word, 2)", "The first characters, or all."),
    "suffix": Function(
        lambda n, text: text[-n:] if n else "", ("count",), "suffix(word, 3)", "The last characters, or all."
    ),
    "shape": Function(
        _shape, (), "shape(word)", "Each run of capitals as `X`, other letters `x`, digits `d`: `F-16s` is `X-dx`."
    ),
    "length": Function(lambda text: str(len(text)), (), "length(word)", "The number of characters."),
    "match": Function(
        lambda pattern, text: found[0] if (found := re.search(pattern, text)) else "",
        ("regex",),
        r"match(word, /\d+/)",
        "The first match of the regex, or nothing.",
    ),
    "replace": Function(
        lambda pattern, new, text: re.sub(pattern, lambda _: new, text),
        ("regex", "word"),
        r"replace(word, /\d/, '0')",
        "With each match of the regex, or of a literal, replaced.",
    ),
}


class Value(NamedTuple):
    """A column and the calls applied to it, innermost first. Each call is a name and its arguments."""

    column: str
    calls: tuple[tuple[Any, ...], ...] = ()

    @classmethod
    def from_json(cls, data: Any) -> "Value":
        column, calls = data
        value = cls(str(column), tuple(map(tuple, calls)))
        value.function()("A trial run, which finds wrong arguments at once.")
        return value

    def function(self) -> Callable[[str], str]:
        steps = [partial(FUNCTIONS[name].apply, *arguments) for name, *arguments in self.calls]
        if len(steps) < 2:
            return steps[0] if steps else str

        def composed(text: str) -> str:
            for step in steps:
                text = step(text)
            return text

        return composed


WORD, TAG = Value("word"), Value("tag")


class Test(NamedTuple):
    """At some offset from `low` to `high`, the value matches a target. Without targets: there is a token."""

    value: Value
    targets: tuple[Terminal, ...]
    low: int = 0
    high: int = 0


class Logic(NamedTuple):
    operator: str  # and, or, not
    parts: "tuple[Condition, ...]"


Condition = Test | Logic
ALWAYS = Logic("and", ())


class Read(NamedTuple):
    """A factor of a template: a value at some offset from `low` to `high`."""

    value: Value
    low: int
    high: int


def tests_in(condition: Condition) -> Iterator[Test]:
    stack = [condition]
    while stack:
        part = stack.pop()
        if isinstance(part, Test):
            yield part
        else:
            stack += reversed(part.parts)


def conjuncts(condition: Condition) -> list[Condition]:
    """The conditions that must all hold."""
    if isinstance(condition, Logic) and condition.operator == "and":
        return [inner for part in condition.parts for inner in conjuncts(part)]
    return [condition]
