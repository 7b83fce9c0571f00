"""`%import english`, from raw text to tags."""

import copy
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nltk.tag.perceptron import PerceptronTagger
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

import grammarc
from benchmarks.harness import GRAMMARC, SHARED, Row, benchmark, output_of, timed
from grammarc.corpus.reading import read

CORPORA = Path(os.environ.get("CORPORA", SHARED))  # holds ewt/ and gum/
DEV = CORPORA / "ewt" / "dev.conllu"


class Raw(NamedTuple):
    text: str
    tokens: set[tuple[int, int]]
    sentences: set[tuple[int, int]]


def raw_text(path: Path) -> Raw:
    """A treebank's text, with blank lines between paragraphs, and the offsets of its syntactic words."""
    text, tokens, sentences = "", set(), set()
    for number, sentence in enumerate(read(path)):
        comments = "\n".join(note for _, note in sentence.notes)
        own = comments.partition("# text = ")[2].partition("\n")[0]
        text += "\n\n" if "# newpar" in comments or "# newdoc" in comments else " "
        done = 0
        for position, word in enumerate(sentence["word"]):
            start = own.find(word, done)
            if start < 0 or own[done:start].strip():  # not spelt as in the text, so it counts as missed
                tokens.add((-1 - number, position))
            else:
                done = start + len(word)
                tokens.add((len(text) + start, len(text) + done))
        sentences.add((len(text), len(text) + len(own)))
        text += own
    return Raw(text, tokens, sentences)


def f1(found: set[tuple[int, int]], gold: set[tuple[int, int]]) -> float:
    return 200 * len(found & gold) / (len(found) + len(gold))


def accuracy(found: list[list[str]], gold: list[grammarc.Sentence], column: str = "tag") -> float:
    marks = [a == b for labels, sentence in zip(found, gold) for a, b in zip(labels, sentence[column], strict=True)]
    return 100 * sum(marks) / len(marks)


@benchmark
def english_from_raw_text(folder: Path) -> Iterator[Row]:
    if not DEV.is_file():
        yield Row("English from raw text", 0, "NLTK", None, None, "set CORPORA to a folder with ewt/ and gum/")
        return
    # NLTK's own models are a download, so its sentence splitter and tagger learn from the same data as ours.
    train = [sentence for name in ("ewt", "gum") for sentence in read(CORPORA / name / "train.conllu")]
    splitter, cutter = PunktSentenceTokenizer(raw_text(CORPORA / "ewt" / "train.conllu").text), NLTKWordTokenizer()
    peer = PerceptronTagger(load=False)
    random.seed(0)
    peer.train([list(zip(sentence["word"], sentence["tag"])) for sentence in train])
    del train

    model = grammarc.compile_text("%import english")

    def compared(text: str) -> tuple[float, str, float, float]:
        fresh = [copy.deepcopy(model) for _ in range(5)]  # whose caches are empty
        ours, _ = timed(lambda: fresh.pop()(text, threads=1))
        theirs, _ = timed(lambda: [peer.tag(cutter.tokenize(sentence)) for sentence in splitter.tokenize(text)])
        return ours, "NLTK's tokenisers and `PerceptronTagger`", theirs, 10

    gold = list(read(DEV))
    words = [sentence["word"] for sentence in gold]
    scores = [model.tagger().tag_many(words), [[tag for _, tag in peer.tag(each)] for each in words]]
    note = "{:.2f}% on gold tokens; peer: {:.2f}%. Ours gives `upos` too".format(*(accuracy(s, gold) for s in scores))
    yield Row("English from raw text, 25,000 words", *compared(raw_text(DEV).text), note)
    yield Row("English from raw text, 205,000 words", *compared(raw_text(CORPORA / "ewt" / "train.conllu").text))

    (source := folder / "text.grm").write_text("%import english")
    ours, _ = timed(lambda: output_of(GRAMMARC, "run", source, given="Book a flight to Boston."))
    yield Row("`grammarc run` with english on one sentence", ours, "", None, None)
