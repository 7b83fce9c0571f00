"""Hidden Markov models."""

from collections.abc import Iterator
from pathlib import Path

from nltk.tag.tnt import TnT

import grammarc
from benchmarks import corpora, grammars
from benchmarks.harness import Row, benchmark, timed, timed_fresh


def source(folder: Path, sentences: corpora.Tagged) -> Path:
    corpora.write(folder / "train.txt", sentences)
    (folder / "hmm.grm").write_text("hmm tag:\n%train 'train.txt' word tag")
    return folder / "hmm.grm"


def accuracies(found: list[list[str]], train: corpora.Tagged, test: corpora.Tagged) -> tuple[float, float]:
    """In per cent: of all words, and of unknown ones."""
    known = {word for sentence in train for word, _ in sentence}
    marks = [(word, tag == guess) for pair in zip(test, found) for (word, tag), guess in zip(*pair, strict=True)]
    unknown = [right for word, right in marks if word not in known]
    return 100 * sum(right for _, right in marks) / len(marks), 100 * sum(unknown) / len(unknown)


@benchmark
def hmm_tagging(folder: Path) -> Iterator[Row]:
    yield from compared(folder, "treebank sample", *map(corpora.tagged_treebank, (grammars.TRAIN, grammars.TEST)))


def compared(folder: Path, name: str, train: corpora.Tagged, test: corpora.Tagged) -> Iterator[Row]:
    sentences, peer = corpora.words_of(test), TnT(C=True)  # its more accurate setting
    path = source(folder, train)
    ours, model = timed(lambda: grammarc.compile(path))
    theirs, _ = timed(lambda: peer.train(train))
    yield Row(f"HMM training, {name}", ours, "NLTK `TnT`", theirs, 2, "ours reads the corpus too")
    theirs, tagged = timed(lambda: peer.tagdata(sentences))
    expected = [[tag for _, tag in sentence] for sentence in tagged]
    ours, found = timed_fresh(model, "tagger", lambda tagger: tagger.tag_many(sentences, threads=1))
    summary = "{:.2f}%, {:.1f}% on unknown words".format
    note = f"{summary(*accuracies(found, train, test))}; peer: {summary(*accuracies(expected, train, test))}"
    yield Row(f"HMM tagging, {name}", ours, "NLTK `TnT`", theirs, 10, note)
    ours, again = timed_fresh(model, "tagger", lambda tagger: [tagger.tag(sentence) for sentence in sentences])
    assert again == found
    yield Row(f"HMM tagging one sentence a call, {name}", ours, "NLTK `TnT`", theirs, 2, "as above")
