"""The nodes of labelling.lark: conditions, and the rules of every section but `grammar`."""

from typing import Any, NamedTuple

from grammarc.syntax.nodes import Choice, Name, Run


class Call(NamedTuple):
    function: Name
    arguments: list[Run | range]


class Reading(NamedTuple):
    """A value: a column at an offset or a range of them, and the functions applied to it, innermost first."""

    column: Name
    calls: tuple[Call, ...]
    offsets: range
    start: int
    end: int
    position: Name | None = None  # of the dependency parser, from which the offsets count


class Comparison(NamedTuple):
    value: Reading
    targets: list[Run]
    start: int
    end: int


class Edge(NamedTuple):
    offset: int  # where there is no token: -1 for `first`, 1 for `last`
    start: int
    end: int


class Combination(NamedTuple):
    operator: str  # and, or, not
    parts: "list[Condition]"
    depth: int
    start: int
    end: int


Condition = Reading | Comparison | Edge | Combination


class Let(NamedTuple):
    name: Name
    body: Condition | Choice


class Entry(NamedTuple):
    """A rule of a `list`, `tokens`, `lexicon`, `constraints` or `brill` section."""

    verb: Name | None
    left: list[Run]
    right: list[Run]
    condition: Condition | None = None


class Template(NamedTuple):
    factors: list[Condition]  # joined by `&`
    line: Name | None = None  # instead, a line in the notation of CRF++ or Wapiti


class Data(NamedTuple):
    path: Run
    columns: list[Name]


class Method(NamedTuple):
    text: str
    figure: float | None
    start: int
    end: int


class ChunkRule(NamedTuple):
    label: Name | None
    action: str  # chunk, chink, split or merge; "" where the line has only a label
    parts: tuple[Choice, ...]  # before, between and after the braces


class Example(NamedTuple):
    words: list[Name]  # todo, accept, reject, tagged
    sentence: Run
    expected: Name | dict[str, Any] | None
