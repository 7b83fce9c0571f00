"""Word functions."""

import copy
import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import simplemma
from nltk.stem import PorterStemmer, SnowballStemmer
from tokenizers import Tokenizer

import grammarc
from benchmarks import corpora
from benchmarks.harness import Row, benchmark, timed


def _beside(work: str, source: str, peer: str, theirs: Callable[[list[list[str]]], list[list[str]]]) -> Iterator[Row]:
    """The column `x` beside a peer's, on one sentence and on many."""
    sentences, model = corpora.words_of(corpora.conll("conll2000/test.txt")), grammarc.compile_text(source)
    for some in (sentences[:1], sentences):
        fresh = [copy.deepcopy(model).tagger("x") for _ in range(3)]  # which remember no words
        ours, found = timed(lambda: fresh.pop().tag_many(some, threads=1), 3)
        seconds, expected = timed(lambda: theirs(some), 3)
        same = [a == b for pair in zip(found, expected) for a, b in zip(*pair)]
        yield Row(f"{work}, {len(same):,} words", ours, peer, seconds, 1, f"{sum(same) / len(same):.2%} the same")


@benchmark
def stemming(folder: Path) -> Iterator[Row]:
    for language, peer in (("english", SnowballStemmer("english")), ("porter", PorterStemmer("ORIGINAL_ALGORITHM"))):
        source = f"%let x = stem(word, '{language}')"
        yield from _beside(f"Stems, {language}", source, "NLTK", lambda some: [list(map(peer.stem, s)) for s in some])


@benchmark
def lemmas(folder: Path) -> Iterator[Row]:
    def theirs(some: list[list[str]]) -> list[list[str]]:
        lemmatize = simplemma.Lemmatizer().lemmatize  # with its cache, which starts empty as ours does
        return [[lemmatize(word, "en") for word in words] for words in some]

    yield from _beside("Lemmas", "%let x = lemma(word)", "simplemma", theirs)


@benchmark
def subwords(folder: Path) -> Iterator[Row]:
    words = Counter(chain.from_iterable(corpora.words_of(corpora.conll("conll2000/train.txt"))))
    common, letters = [word for word, _ in words.most_common(8000) if word.isalnum()], sorted(set("".join(words)))
    ends = [f"##{end}" for end in [*letters, *(word[-3:] for word in common)]]
    entries = list(dict.fromkeys(["[UNK]", *letters, *common, *ends]))
    (folder / "vocab.txt").write_text("\n".join(entries), encoding="utf-8")
    own = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    own |= {"max_input_chars_per_word": 100, "vocab": {entry: number for number, entry in enumerate(entries)}}
    layout = {"version": "1.0", "model": own, "pre_tokenizer": {"type": "WhitespaceSplit"}}
    (folder / "peer.json").write_text(json.dumps(layout), encoding="utf-8")
    peer = Tokenizer.from_file(str(folder / "peer.json")).compile()

    def theirs(some: list[list[str]]) -> list[list[str]]:
        spelt = (" ".join([entries[number] for number in peer.encode(" ".join(words)).ids]) for words in some)
        return [text.replace(" ##", "|##").split(" ") for text in spelt]

    source = f"%let x = subwords(word, @v)\nlist v:\n%file '{(folder / 'vocab.txt').as_posix()}'"
    yield from _beside("Subwords", source, "tokenizers", theirs)
