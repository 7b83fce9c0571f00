"""The real grammars and sentences that parsing is measured and tested on."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import nltk

import grammarc
from benchmarks.harness import NLTK_DATA
from grammarc.core.text import quote
from grammarc.syntax.spelling import write_name

LARGE = NLTK_DATA / "grammars" / "large_grammars"
ATIS, COMMANDTALK = LARGE / "atis.cfg", LARGE / "commandtalk.cfg"
TRAIN, TEST = range(1, 180), range(180, 200)


def nltk_grammar(path: Path) -> nltk.CFG:
    return nltk.CFG.fromstring(path.read_text("latin-1"))


def atis_sentences() -> list[tuple[int, list[str]]]:
    """Each with its published number of trees."""
    lines = (LARGE / "atis_sentences.txt").read_text("latin-1").splitlines()
    return [(int(line.split()[0]), line.split()[2:]) for line in lines if line[:1].isdigit()]


def sampled(grammar: nltk.CFG, count: int) -> list[list[str]]:
    """Sentences of 4 to 20 words, by uniform choice among rules."""
    chance, found = random.Random(0), []
    while len(found) < count:
        words, pending = [], [grammar.start()]
        while pending and len(words) + len(pending) <= 20:
            if isinstance(pending[-1], str):
                words.append(pending.pop())
            elif rules := grammar.productions(pending[-1]):
                pending[-1:] = reversed(chance.choice(rules).rhs())
            else:
                break
        if not pending and len(words) >= 4:
            found.append(words)
    return found


def nltk_count(parser: nltk.ChartParser, words: list[str]) -> int:
    try:
        return sum(1 for _ in parser.parse(words))
    except ValueError:  # a word that the grammar does not cover
        return 0


def paths(files: range) -> list[Path]:
    return [NLTK_DATA / "corpora" / "treebank" / "combined" / f"wsj_{number:04}.mrg" for number in files]


def induced(over: str, markovised: bool, files: Sequence[Path] = ()) -> grammarc.Model:
    """Our own grammar of the files, or else of the sample's training part.

    Over tags, it is the one that `rule_counts` gives.
    """
    lines = [f"%train {quote(str(path))}" for path in files or paths(TRAIN)] + [f"%over {over}"]
    return grammarc.compile_text("\n".join(lines + ["%horizontal 2", "%vertical 2"] * markovised))


def treebank(files: range, words: bool = False) -> list[nltk.Tree]:
    return trees_of(paths(files), words)


def trees_of(files: list[Path], words: bool = False) -> list[nltk.Tree]:
    """Trees under ROOT, without function tags and empty nodes. Unless `words`, each word is replaced by its tag."""

    def stripped(tree: nltk.Tree) -> nltk.Tree | None:
        if isinstance(tree[0], str):
            return None if tree.label() == "-NONE-" else nltk.Tree(tree.label(), [tree[0] if words else tree.label()])
        children = [child for child in map(stripped, tree) if child]
        return nltk.Tree(re.split("[-=|]", tree.label())[0] or "ROOT", children) if children else None

    texts = (path.read_text("utf-8") for path in files)
    return [stripped(tree) for text in texts for tree in nltk.Tree.fromstring(f"(FILE {text})")]


def rule_counts(trees: list[nltk.Tree]) -> Counter[nltk.Production]:
    """The rules above the tags, in which a tag is a terminal."""
    return Counter(
        nltk.Production(
            nltk.Nonterminal(node.label()),
            [child[0] if isinstance(child[0], str) else nltk.Nonterminal(child.label()) for child in node],
        )
        for tree in trees
        for node in tree.subtrees(lambda node: not isinstance(node[0], str))
    )


def as_grm(counts: Counter[nltk.Production]) -> str:
    def written(symbol: nltk.Nonterminal | str) -> str:
        return quote(symbol) if isinstance(symbol, str) else write_name(symbol.symbol())

    rules = (f"{written(r.lhs())} -> {' '.join(map(written, r.rhs()))} [{n}]\n" for r, n in counts.items())
    return "%normalize\n" + "".join(rules)
