"""Word functions."""

from collections.abc import Iterator
from pathlib import Path

from nltk.stem import PorterStemmer, SnowballStemmer

import grammarc
from benchmarks import corpora
from benchmarks.harness import Row, benchmark, timed


@benchmark
def stemming(folder: Path) -> Iterator[Row]:
    sentences = corpora.words_of(corpora.conll("conll2000/test.txt"))
    for language, peer in (("english", SnowballStemmer("english")), ("porter", PorterStemmer("ORIGINAL_ALGORITHM"))):
        tagger = grammarc.compile_text(f"%let x = stem(word, '{language}')").tagger("x")
        for some in (sentences[:1], sentences):
            ours, found = timed(lambda: tagger.tag_many(some, threads=1), 3)
            theirs, expected = timed(lambda: [list(map(peer.stem, words)) for words in some], 2)
            same = [a == b for pair in zip(found, expected) for a, b in zip(*pair)]
            note = f"{sum(same) / len(same):.2%} the same"
            yield Row(f"Stems, {language}, {len(same):,} words", ours, "NLTK", theirs, 1, note)
