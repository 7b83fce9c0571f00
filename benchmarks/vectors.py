"""Document vectors."""

from collections.abc import Iterator
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

import grammarc
from benchmarks import corpora
from benchmarks.harness import Row, benchmark, timed


@benchmark
def tf_idf(folder: Path) -> Iterator[Row]:
    texts = [" ".join(words) for words in corpora.words_of(corpora.conll("conll2000/train.txt"))]
    for size, pairs in ((1, ""), (2, "lower(word) & lower(word[1])")):
        for some in (texts[:10], texts):
            fresh = [grammarc.compile_text(f"vectors v:\nlower(word)\n{pairs}").vectorizer() for _ in range(3)]
            ours, found = timed(lambda: fresh.pop().fit_transform(some), 3)
            theirs, expected = timed(lambda: TfidfVectorizer(ngram_range=(1, size)).fit_transform(some), 3)
            note = f"{found.shape[1]:,} terms; peer, with its own tokens: {expected.shape[1]:,}"
            yield Row(f"TF-IDF to {size}-grams, {len(some):,} documents", ours, "scikit-learn", theirs, 2, note)
