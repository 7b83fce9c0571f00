"""Values and conditions: the one way in which every section talks about tokens."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Protocol

from grammarc.core import limits, words
from grammarc.core.regexes import Regex, bounded
from grammarc.core.terminals import Terminal
from grammarc.core.text import fold

BETWEEN_PIECES = "|"

_REPEATED = re.compile(r"(.)(?=\1)")


class Function(NamedTuple):
    apply: Callable[..., Any]  # gives a text, or a list of them if it has `pieces`
    parameters: tuple[Literal["count", "size", "regex", "word", "list"], ...]  # after the value. A size is not 0
    example: str
    help: str
    defaults: tuple[Any, ...] = ()  # of the last parameters
    pieces: int = 0  # if it cuts a word into pieces, how many of them a tagger's template reads
    languages: Callable[[], Mapping[str, str]] | None = None  # that its argument may name


class Listed(Protocol):
    @property
    def vocabulary(self) -> words.Vocabulary: ...


class _Marks(dict[int, str]):
    def __missing__(self, code: int) -> str:
        c = chr(code)
        self[code] = "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c
        return self[code]


_MARKS = _Marks()
_without_repeats = lru_cache(4096)(partial(_REPEATED.sub, ""))


def _shape(text: str) -> str:
    if text.isalpha():  # most words
        if text.islower():
            return "x"
        if text[1:].islower() and text[0].isupper():
            return "Xx"
    is_usual = len(text) < 30  # longer ones seldom recur, and would crowd the cache
    return (_without_repeats if is_usual else _without_repeats.__wrapped__)(text.translate(_MARKS))


@lru_cache(1024)
def _regex(pattern: str) -> Regex:
    return bounded(re.compile(pattern))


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
        lambda pattern, text: found[0] if (found := _regex(pattern).search(text)) else "",
        ("regex",),
        r"match(word, /\d+/)",
        "The first match of the regex, or nothing.",
    ),
    "replace": Function(
        lambda pattern, new, text: _regex(pattern).sub(lambda _: new, text),
        ("regex", "word"),
        r"replace(word, /\d/, '0')",
        "With each match of the regex, or of a literal, replaced.",
    ),
    "fold": Function(fold, (), "fold(word)", "Case-folded, so that `Maße` and `MASSE` are equal."),
    "unaccent": Function(words.unaccented, (), "unaccent(word)", "Without diacritics."),
    "squeeze": Function(
        words.squeezed, ("size",), "squeeze(word, 1)", "With no letter more than so often in a row. Default: 2.", (2,)
    ),
    "stem": Function(
        words.stem,
        ("word",),
        "stem(word, 'german')",
        "The Snowball stem, in lower case. Default: `'english'`; `'porter'` is Porter's first algorithm.",
        ("english",),
        languages=words.stem_languages,
    ),
    "lemma": Function(
        words.lemma,
        ("word",),
        "lemma(word, 'german')",
        "The dictionary form. Default: `'english'`.",
        ("english",),
        languages=words.lemma_languages,
    ),
    "ngrams": Function(
        words.ngrams, ("size",), "ngrams(word, 3)", "Pieces: each run of so many characters.", (), limits.NGRAM_FEATURES
    ),
    "subwords": Function(
        words.subwords, ("list",), "subwords(word, @vocab)", "Pieces: those of WordPiece.", (), limits.PIECE_FEATURES
    ),
    "parts": Function(
        words.parts,
        ("list", "regex"),
        "parts(word, @nouns, /e?s|e?n/)",
        "Pieces: the entries that make up a compound, with any linking letters that the regex matches left out.",
        ("(?!)",),
        limits.PIECE_FEATURES,
    ),
    "piece": Function(
        lambda place, pieces: pieces[min(place, len(pieces)) - 1],
        ("size",),
        "piece(parts(word, @nouns), 1)",
        "The piece at that place, or the last if there are fewer.",
    ),
}


class Value(NamedTuple):
    """A column and the calls applied to it, innermost first. Each call is a name and its arguments."""

    column: str
    calls: tuple[tuple[Any, ...], ...] = ()

    @classmethod
    def from_json(cls, data: Any, lists: Mapping[str, Listed] | None = None) -> "Value":
        """Ready to run, with the lists that its calls name."""
        column, calls = data
        value = cls(str(column), tuple(_bound(call, lists or {}) for call in calls))
        value.function()("A trial run, which finds wrong arguments at once.")
        return value

    @property
    def lists(self) -> list[str]:
        calls = [zip(FUNCTIONS[name].parameters, arguments) for name, *arguments in self.calls]
        return [argument for call in calls for kind, argument in call if kind == "list"]

    @property
    def uses_pieces(self) -> bool:
        """Whether any of its calls makes or picks pieces."""
        return any(name == "piece" or FUNCTIONS[name].pieces for name, *_ in self.calls)

    @property
    def most_pieces(self) -> int:
        """How many pieces a tagger's template reads, or 0 if the value is one text."""
        most = 0
        for name, *_ in self.calls:
            most = 0 if name == "piece" else max(most, FUNCTIONS[name].pieces)
        return most

    def pieces(self) -> Callable[[str], list[str]]:
        """A function of a value that has pieces applies to each of them."""
        steps = [(name, FUNCTIONS[name].pieces, partial(FUNCTIONS[name].apply, *rest)) for name, *rest in self.calls]

        def composed(text: str) -> list[str]:
            found = [text]
            for name, cuts, step in steps:
                if name == "piece":
                    found = [step(found)]
                elif cuts:
                    found = step(found[0]) if len(found) == 1 else [piece for each in found for piece in step(each)]
                else:
                    found = list(map(step, found))
            return found

        return composed

    def function(self) -> Callable[[str], str]:
        """Gives the value as a column shows it."""
        if self.uses_pieces:
            pieces = self.pieces()
            return lambda text: BETWEEN_PIECES.join(pieces(text))
        steps = list(map(step_of, self.calls))
        if len(steps) < 2:
            return steps[0] if steps else str

        def composed(text: str) -> str:
            for step in steps:
                text = step(text)
            return text

        return composed


def step_of(call: tuple[Any, ...]) -> Callable[[str], str]:
    name, *arguments = call
    if name in ("prefix", "suffix") and arguments[0]:  # the commonest, without a Python frame
        return itemgetter(slice(arguments[0]) if name == "prefix" else slice(-arguments[0], None))
    return partial(FUNCTIONS[name].apply, *arguments)


def _bound(call: Any, lists: Mapping[str, Listed]) -> tuple[Any, ...]:
    name, *arguments = call
    given = list(zip(FUNCTIONS[name].parameters, arguments, strict=True))
    if any(kind == "size" and not 0 < argument <= limits.OFFSET for kind, argument in given):
        raise ValueError(call)
    return name, *(lists[argument].vocabulary if kind == "list" else argument for kind, argument in given)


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
