"""Comparing labels, spans and brackets with gold ones. Memory grows with the labels, not with the corpus."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

from grammarc.core.tree import Tree

Item = tuple[str, int, int]  # a label, and the start and end of what it labels
Arc = tuple[int, str]  # a token's head, which is -1 if it has none, and its label

# evalb's standard parameters, with the other usual names of a root.
_UNSCORED_TAGS = frozenset(["-NONE-", ",", ":", "``", "''", "."])
_UNSCORED_LABELS = _UNSCORED_TAGS | {"TOP", "ROOT", "S1", ""}
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].*")
_EXAMPLE_WORDS = 8


class Score(NamedTuple):
    """Counts of items. Its ratios lie from 0 to 1, and are 0 where there is nothing to divide by."""

    right: int
    found: int
    gold: int

    @property
    def precision(self) -> float:
        return self.right / (self.found or 1)

    @property
    def recall(self) -> float:
        return self.right / (self.gold or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.gold or 1)

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1} | self._asdict()


class Mistake(NamedTuple):
    gold: str | None  # None where the gold data has no span or bracket over these words
    found: str | None
    times: int
    example: str  # the words of the first one


class Tally:
    def __init__(self) -> None:
        self.exact = 0  # sentences without a mistake
        self._right: Counter[str] = Counter()
        self._mistakes: Counter[tuple[str | None, str | None]] = Counter()
        self._examples: dict[tuple[str | None, str | None], str] = {}

    def add_labels(self, gold: Sequence[str], found: Sequence[str], words: Sequence[str]) -> None:
        self.exact += gold == found
        for expected, label, word in zip(gold, found, words, strict=True):
            if expected == label:
                self._right[label] += 1
            else:
                self._mistake(expected, label, [word])

    def add_arcs(self, gold: Sequence[Arc], found: Sequence[Arc], words: Sequence[str]) -> None:
        """An arc is right if its head and its label are. So a mistake may have the right label."""
        self.exact += gold == found
        for expected, given, word in zip(gold, found, words, strict=True):
            if expected == given:
                self._right[given[1]] += 1
            else:
                head = words[given[0] - 1] if given[0] > 0 else "ROOT"
                self._mistake(expected[1], None if given[0] < 0 else given[1], [head, "→", word][2 * (given[0] < 0) :])

    def add(self, gold: Iterable[Item], found: Iterable[Item], words: Sequence[str]) -> None:
        """One sentence's spans or brackets. Each matches at most one other."""
        expected, given = Counter(gold), Counter(found)
        self.exact += expected == given
        self._right.update(label for label, _, _ in (expected & given).elements())
        wrong: dict[tuple[int, int], tuple[list[str], list[str]]] = {}
        for side, items in enumerate((expected - given, given - expected)):
            for label, start, end in items.elements():
                wrong.setdefault((start, end), ([], []))[side].append(label)
        for (start, end), (missed, spurious) in wrong.items():
            for pair in zip_longest(missed, spurious):
                self._mistake(*pair, words[start : min(end, start + _EXAMPLE_WORDS + 1)])

    def _mistake(self, gold: str | None, found: str | None, words: Sequence[str]) -> None:
        self._mistakes[gold, found] += 1
        if (gold, found) not in self._examples:
            self._examples[gold, found] = " ".join(words[:_EXAMPLE_WORDS]) + " …" * (len(words) > _EXAMPLE_WORDS)

    def labels(self) -> dict[str, Score]:
        """The commonest in the gold data first."""
        gold, found = self._right.copy(), self._right.copy()
        for pair, times in self._mistakes.items():
            for counts, label in zip((gold, found), pair):
                if label is not None:
                    counts[label] += times
        ordered = sorted(gold.keys() | found.keys(), key=lambda label: (-gold[label], label))
        return {label: Score(self._right[label], found[label], gold[label]) for label in ordered}

    def total(self) -> Score:
        return Score(*map(sum, zip((0, 0, 0), *self.labels().values())))

    def mistakes(self) -> list[Mistake]:
        """The commonest first."""
        return [Mistake(*pair, times, self._examples[pair]) for pair, times in self._mistakes.most_common()]


def add_trees(tally: Tally, gold: Tree, found: Tree | None, tags: Sequence[str], over_tags: bool = False) -> None:
    """As evalb counts brackets, by the gold `tags`. Without a tree, all the gold ones are missed.

    A node over a single word is a part of speech, and no bracket. In a tree of a grammar `over_tags`, where a
    phrase may stand right above a word, that holds only if the node has the word's tag as its label.
    """
    places = list(accumulate((tag not in _UNSCORED_TAGS for tag in tags), initial=0))
    words = [str(word) for word, tag in zip(gold.leaves(), tags, strict=True) if tag not in _UNSCORED_TAGS]
    given = _brackets(found, places, lambda label, word: not over_tags or label == tags[word]) if found else []
    tally.add(_brackets(gold, places, lambda label, word: True), given, words)


def _brackets(tree: Tree, places: list[int], is_tag: Callable[[str, int], bool]) -> list[Item]:
    found: list[Item] = []
    for node, start, end in tree.extents():
        if len(node.children) == 1 and not isinstance(node.children[0], Tree) and is_tag(node.label, start):
            continue
        label = _FUNCTION_TAGS.sub("", node.label)
        if places[start] < places[end] and label not in _UNSCORED_LABELS:
            found.append(("ADVP" if label == "PRT" else label, places[start], places[end]))
    return found
