"""The same comparisons on other languages and treebanks, which need all of NLTK's data."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora, crf, hmm, parsing, rules
from benchmarks.harness import Row, benchmark

_NEEDS = corpora.UNIVERSAL


def _finnish() -> list[corpora.Tagged]:
    return [corpora.universal(f"fi-universal-ch-{part}", 1, 4) for part in ("train", "test")]


def _swedish() -> list[corpora.Tagged]:
    return [corpora.universal(f"sv-universal-{part}", 1, 4) for part in ("train", "test")]


@benchmark(needs=_NEEDS)
def portuguese_trees(folder: Path) -> Iterator[Row]:
    trees = corpora.floresta()
    train, test = (corpora.write_trees(folder / f"{n}.mrg", own) for n, own in enumerate((trees[300:], trees[:300])))
    yield from parsing.compared(folder, "Portuguese", [train], [test])


@benchmark(needs=_NEEDS)
def other_rules(folder: Path) -> Iterator[Row]:
    brown = corpora.brown()
    yield from rules.compared_chunks("Brown", brown[::20])
    train, test = _swedish()
    yield from rules.compared_brill("Swedish", train, corpora.words_of(test))
    yield from rules.compared_training(folder, "Swedish", train, test, [(r"[0-9].*", "RG"), (".*", "NN")])


@benchmark(needs=_NEEDS)
def other_hmms(folder: Path) -> Iterator[Row]:
    brown = corpora.brown()
    test = brown[::20]
    del brown[::20]
    yield from hmm.compared(folder, f"Brown, {len({tag for rows in brown for _, tag in rows})} tags", brown, test)
    del brown
    yield from hmm.compared(folder, "Finnish", *_finnish())


@benchmark(needs=_NEEDS)
def other_crfs(folder: Path) -> Iterator[Row]:
    dutch = crf.Task("Dutch names", ["word", "ner"], crf.SPELLING, *map(corpora.names, ("ned.train", "ned.testb")))
    yield from crf.compared(dutch, folder, "lbfgs", 8)
    yield from crf.compared(dutch, folder, "ap", 3)
    yield from crf.compared(crf.Task("Swedish tags", ["word", "tag"], crf.SPELLING, *_swedish()), folder, "lbfgs", 8)
