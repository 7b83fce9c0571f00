"""The corpora that everything but grammars is measured and tested on."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import nltk

from benchmarks.harness import NLTK_DATA

CORPORA = NLTK_DATA / "corpora"
UNIVERSAL = CORPORA / "universal_treebanks_v20"
Tagged = list[list[tuple[str, str]]]


def conll(name: str, encoding: str = "utf-8") -> list[list[tuple[str, ...]]]:
    blocks = (CORPORA / name).read_text(encoding).strip().split("\n\n")
    return [[tuple(line.split()) for line in block.splitlines()] for block in blocks]


def tagged_treebank(files: range) -> Tagged:
    texts = ((CORPORA / "treebank" / "combined" / f"wsj_{number:04}.mrg").read_text() for number in files)
    trees = (tree for text in texts for tree in nltk.Tree.fromstring(f"(FILE {text})"))
    return [[(word, tag) for word, tag in tree.pos() if tag != "-NONE-"] for tree in trees]


def names(file: str) -> Tagged:
    """Words with their named entities, from CoNLL-2002."""
    sentences = conll(f"conll2002/{file}", "latin-1")
    found = ([(row[0], row[-1]) for row in rows if row[0] != "-DOCSTART-"] for rows in sentences)
    return list(filter(None, found))


def brown() -> Tagged:
    lines = (line for path in sorted((CORPORA / "brown").glob("c[a-r]??")) for line in path.read_text().splitlines())
    return [[nltk.str2tuple(token) for token in line.split()] for line in lines if line.strip()]


def universal(file: str, *columns: int) -> list[list[tuple[str, ...]]]:
    """Some columns of a file of the Universal Dependency Treebanks 2.0."""
    blocks = next(UNIVERSAL.glob(f"*/*/{file}.conll")).read_text("utf-8").strip().split("\n\n")
    rows = ([row.replace(" ", "_").split("\t") for row in block.split("\n")] for block in blocks)
    return [[tuple(row[column] for column in columns) for row in own] for own in rows]


def floresta() -> list[nltk.Tree]:
    """The well-formed trees of the Portuguese treebank under ROOT, with no functions in their labels."""
    text = re.sub(r"(?m)^#.*\n", "", (CORPORA / "floresta" / "Floresta_7.4.ptb").read_text("latin-1"))
    text = re.sub(r"\([^\s()]*\+(?=[^\s)])", "(", re.sub(r"\(([^\s()]+)\)", r"(pu \1)", text))
    trees = []
    for block in re.split(r"\n\s*\n", re.sub(r"(?<=\()[^\s()]+", lambda label: re.sub(r"\W", "_", label[0]), text)):
        with suppress(ValueError):
            tree = nltk.Tree("ROOT", [nltk.Tree.fromstring(block)])
            if all(len(node) == 1 or (node and str not in map(type, node)) for node in tree.subtrees()):
                trees.append(tree)
                for phrase in tree.subtrees(lambda node: node.height() > 2):
                    phrase.set_label(phrase.label().upper().replace("_", "X"))  # some are also the names of tags
    return trees


def write(path: Path, sentences: Iterable[Iterable[Sequence[str]]]) -> Path:
    """As CoNLL columns."""
    path.write_text("\n\n".join("\n".join(map("\t".join, rows)) for rows in sentences) + "\n", "utf-8")
    return path


def write_trees(path: Path, trees: Iterable[nltk.Tree]) -> Path:
    path.write_text("".join(tree.pformat(margin=10**6) + "\n" for tree in trees), "utf-8")
    return path


def words_of(sentences: list[list[tuple[str, ...]]]) -> list[list[str]]:
    return [[row[0] for row in sentence] for sentence in sentences]
