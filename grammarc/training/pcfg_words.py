"""Classes of unknown words, by shape and suffix, learnt from the rarest words of a treebank."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from grammarc.core.conditions import ALWAYS, Condition, Logic, Test, Value
from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, quote

_SHAPE = Value("word", (("shape",),))
# With a digit, in capitals, capitalised, with a hyphen, in lower case or without case, and all the rest.
_SHAPES = [Terminal("regex", text) for text in (".*d.*", "X[^x]*", "X.*", ".*-.*", "x.*")] + [Terminal("any")]
_LONGEST_SUFFIX = 3
_FEWEST_WORDS = 20  # in a class with a suffix
_MOST_SUFFIXES = 200


class WordClass(NamedTuple):
    terminal: Terminal
    condition: Condition
    tags: dict[str, float]  # as counts


def word_classes(tagged: Mapping[tuple[str, str], int]) -> list[WordClass]:
    """From how often each tag has each word. A word belongs to the first class that it fits."""
    frequency: Counter[str] = Counter()
    for (_, word), count in tagged.items():
        frequency[word] += count
    rarest = min(frequency.values(), default=0)
    rare = [(tag, comparable(word)) for tag, word in tagged if frequency[word] == rarest]
    overall = Counter(tag for tag, _ in rare)
    fewest = max(_FEWEST_WORDS, len(rare) // _MOST_SUFFIXES)

    def word_class(shape: Terminal, suffix: str, members: list[tuple[str, str]]) -> WordClass:
        # One more word, shared out as all rare words are, lets any class have any open tag.
        own = Counter(tag for tag, _ in members)
        tags = {tag: round(own[tag] + max(count / len(rare), 1e-4), 4) for tag, count in overall.items()}
        return WordClass(*_test(shape, suffix), tags)

    shaped: dict[Terminal, list[tuple[str, str]]] = {shape: [] for shape in _SHAPES}
    shape_of, patterns = _SHAPE.function(), [(shape, shape.regex()) for shape in _SHAPES[:-1]]
    for tag, word in rare:
        text = shape_of(word)
        shaped[next((shape for shape, regex in patterns if regex.fullmatch(text)), _SHAPES[-1])].append((tag, word))
    classes = []
    for shape, rest in shaped.items():
        for length in range(_LONGEST_SUFFIX, 0, -1) if shape.kind == "regex" else ():
            groups: dict[str, list[tuple[str, str]]] = {}
            for tag, word in rest:
                groups.setdefault(word.lower()[-length:], []).append((tag, word))
            rest = []
            for suffix, members in sorted(groups.items()):
                if len(members) >= fewest and len(suffix) == length and suffix.isalpha():
                    classes.append(word_class(shape, suffix, members))
                else:
                    rest += members
        if rest or (rare and shape.kind == "any"):
            classes.append(word_class(shape, "", rest))
    return classes


def _test(shape: Terminal, suffix: str) -> tuple[Terminal, Condition]:
    if shape.kind == "any":
        return shape, ALWAYS
    text, test = f"shape(word) = {shape}", Test(_SHAPE, (shape,))
    if not suffix:
        return Terminal("condition", text), test
    ending = Test(Value("word", (("lower",), ("suffix", len(suffix)))), (Terminal("word", suffix),))
    text += f" and suffix(lower(word), {len(suffix)}) = {quote(suffix)}"
    return Terminal("condition", text), Logic("and", (test, ending))
