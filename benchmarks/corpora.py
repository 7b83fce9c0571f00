"""The tagged corpora that chunking and tagging are measured and tested on."""

import nltk

from benchmarks.harness import NLTK_DATA

CORPORA = NLTK_DATA / "corpora"
Tagged = list[list[tuple[str, str]]]


def conll(name: str, encoding: str = "utf-8") -> list[list[tuple[str, ...]]]:
    blocks = (CORPORA / name).read_text(encoding).strip().split("\n\n")
    return [[tuple(line.split()) for line in block.splitlines()] for block in blocks]


def tagged_treebank(files: range) -> Tagged:
    texts = ((CORPORA / "treebank" / "combined" / f"wsj_{number:04}.mrg").read_text() for number in files)
    trees = (tree for text in texts for tree in nltk.Tree.fromstring(f"(FILE {text})"))
    return [[(word, tag) for word, tag in tree.pos() if tag != "-NONE-"] for tree in trees]


def words_of(sentences: list[list[tuple[str, ...]]]) -> list[list[str]]:
    return [[row[0] for row in sentence] for sentence in sentences]
