"""N-gram language models beside nltk.lm."""

from collections.abc import Iterator
from pathlib import Path

from nltk.lm import Laplace
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.util import ngrams

import grammarc
from benchmarks import corpora
from benchmarks.harness import Row, benchmark, timed

UDHR = corpora.CORPORA / "udhr2"
LANGUAGES = "eng fra deu spa ita por_PT nld swe dan pol ces fin hun tur rus ukr ell_monotonic arb hin cmn_hans"
_HEADING = 15  # lines of fewer characters, such as "Article 12", are no paragraphs


def udhr() -> tuple[dict[str, list[str]], list[tuple[str, str]]]:
    """Each language's first half to train on, and the paragraphs of the second halves with their languages."""
    train, test = {}, []
    for language in LANGUAGES.split():
        lines = [line.strip() for line in (UDHR / f"{language}.txt").read_text("utf-8").splitlines()]
        paragraphs = [line for line in lines if len(line) >= _HEADING]
        train[language] = paragraphs[: len(paragraphs) // 2]
        test += [(paragraph, language) for paragraph in paragraphs[len(paragraphs) // 2 :]]
    return train, test


def source(folder: Path, texts: dict[str, list[str]], *directives: str) -> Path:
    for name, lines in texts.items():
        (folder / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    (folder / "lm.grm").write_text("\n".join(["ngram lm:", "%train '*.txt'", *directives]))
    return folder / "lm.grm"


def _fitted(sentences: list[list[str]]) -> Laplace:
    peer = Laplace(3)
    peer.fit(*padded_everygram_pipeline(3, sentences))
    return peer


def _trigrams(units: list[str]) -> list[tuple[str, ...]]:
    return list(ngrams(["<s>", "<s>", *units, "</s>"], 3))


@benchmark
def language_models(folder: Path) -> Iterator[Row]:
    """Ours is Kneser-Ney. NLTK's takes far too long to score, so the peer is its quickest model."""
    train, test = (corpora.words_of(corpora.conll(f"conll2000/{name}.txt")) for name in ("train", "test"))
    for size, own, unseen in (("100 sentences", train[:100], test[:20]), ("CoNLL-2000", train, test)):
        path, name = source(folder, {"train": [" ".join(words) for words in own]}), "nltk.lm `Laplace`"
        ours, model = timed(lambda: grammarc.compile(path).language_model())
        theirs, peer = timed(lambda: _fitted(own))
        yield Row(f"Trigram training, {size}", ours, name, theirs, 2, "ours reads the corpus too")
        ours, found = timed(lambda: model.perplexity(unseen))
        theirs, expected = timed(lambda: peer.perplexity(gram for words in unseen for gram in _trigrams(words)))
        yield Row(f"Perplexity, {size}", ours, name, theirs, 2, f"{found:.0f}; peer: {expected:.0f}")
        ours, _ = timed(lambda: model.predict(["of", "the"], 1))
        theirs, _ = timed(lambda: max(peer.vocab, key=lambda word: peer.score(word, ("of", "the"))))
        yield Row(f"The next word, {size}", ours, name, theirs, 2)


@benchmark
def language_identification(folder: Path) -> Iterator[Row]:
    if not UDHR.is_dir():
        return
    (train, test), name = udhr(), "nltk.lm `Laplace`"
    path = source(folder, train, "%by-file", "%over characters", "%any-case")
    ours, model = timed(lambda: grammarc.compile(path).language_model())
    spelt = {language: [list(line.lower()) for line in lines] for language, lines in train.items()}
    theirs, peers = timed(lambda: {language: _fitted(lines) for language, lines in spelt.items()})
    yield Row("Training 20 languages, UDHR", ours, name, theirs, 2, "ours reads the corpus too")

    def identify(text: str) -> str:
        grams = _trigrams(list(text.lower()))
        return min(train, key=lambda language: peers[language].entropy(grams))

    for size, own in (("one paragraph", test[:1]), (f"{len(test)} paragraphs", test)):
        texts, languages = zip(*own)
        ours, found = timed(lambda: model.identify_many(texts))
        theirs, expected = timed(lambda: list(map(identify, texts)))
        right = [100 * sum(map(str.__eq__, each, languages)) / len(own) for each in (found, expected)]
        yield Row(f"Identifying {size}", ours, name, theirs, 2, "{:.2f}%; peer: {:.2f}%".format(*right))
