"""Learning a lexicon: each word's tags by frequency. Ties go to what the data has first."""

from collections import Counter
from typing import NamedTuple


class Learnt(NamedTuple):
    tags: dict[str, list[str]]  # the commonest word first, and each word's commonest tag
    rare: list[str]  # the words that occur once
    unknown: str  # the commonest tag of the rarest words


def learn(words: list[str], labels: list[str]) -> Learnt:
    counts, pairs = Counter(words), Counter(zip(words, labels))
    tags: dict[str, list[str]] = {word: [] for word, _ in counts.most_common()}
    for (word, label), _ in pairs.most_common():
        tags[word].append(label)
    fewest = min(counts.values())
    of_rarest = Counter(label for word, label in zip(words, labels) if counts[word] == fewest)
    return Learnt(tags, [word for word, count in counts.items() if count == 1], of_rarest.most_common(1)[0][0])
