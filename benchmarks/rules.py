"""Chunk rules, lists and Brill rules."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import nltk
from nltk.tag import brill

import grammarc
from benchmarks import corpora, grammars
from benchmarks.harness import GRAMMARC, Row, benchmark, output_of, timed, timed_fresh
from grammarc.core.text import quote

EXAMPLES = Path(__file__).parents[1] / "examples"
CASCADE = r"""
NP: {<DT|PRP\$>?<JJ.*|CD>*<NN.*>+}
    {<PRP>}
PP: {<IN|TO><NP>}
VP: {<MD>?<VB.*>+<NP|PP>*}
CLAUSE: {<NP><VP>}
"""
# For unknown words, on both sides.
GUESSES = [
    (r"-?[0-9][0-9.,]*$", "CD"),
    (r"[A-Z].*$", "NNP"),
    (r".*-.*$", "JJ"),
    (r".*ing$", "VBG"),
    (r".*ed$", "VBN"),
    (r".*ly$", "RB"),
    (r".*s$", "NNS"),
    (r".*", "NN"),
]
_NLTK_PIPELINE = """import json, sys, nltk
lexicon, rules = json.load(open(sys.argv[1]))
tagger, chunker = nltk.UnigramTagger(model=lexicon, backoff=nltk.DefaultTagger("NN")), nltk.RegexpParser(rules)
sentences, words = nltk.tokenize.PunktSentenceTokenizer(), nltk.tokenize.NLTKWordTokenizer()
for paragraph in sys.stdin.read().split("\\n\\n"):
    for text in sentences.tokenize(paragraph):
        tree = chunker.parse(tagger.tag(words.tokenize(text)))
        spans = [{"label": t.label(), "text": " ".join(w for w, _ in t.leaves())} for t in tree.subtrees()][1:]
        print(json.dumps({"text": text, "tokens": tree.leaves(), "spans": spans}))"""


@benchmark
def chunking(folder: Path) -> Iterator[Row]:
    yield from compared_chunks(
        "CoNLL-2000", [[row[:2] for row in rows] for rows in corpora.conll("conll2000/test.txt")]
    )


def compared_chunks(name: str, sentences: corpora.Tagged) -> Iterator[Row]:
    model, peer = grammarc.compile_text(f"chunk c:{CASCADE}"), nltk.RegexpParser(CASCADE)
    theirs, expected = timed(lambda: [peer.parse(sentence) for sentence in sentences])
    assert [model.chunker().chunk(sentence).to_nltk() for sentence in sentences] == expected
    del expected
    ours, _ = timed_fresh(model, "chunker", lambda chunker: chunker.spans_many(sentences, threads=1))
    yield Row(f"Chunk cascade, {name}", ours, "NLTK `RegexpParser`", theirs, 10, "the same chunks")
    ours, _ = timed_fresh(model, "chunker", lambda chunker: [chunker.spans(sentence) for sentence in sentences])
    yield Row(f"Chunking one sentence a call, {name}", ours, "NLTK `RegexpParser`", theirs, 2, "the same chunks")


@benchmark
def chunking_scales(folder: Path) -> Iterator[Row]:
    chunker = grammarc.compile_text("chunk c:\nX: {((<A>*)*)+ <B>}").chunker()
    short, long = (timed(lambda: chunker.spans([("a", "A")] * length))[0] for length in (10_000, 100_000))
    yield Row("Nested stars, 100,000 tokens", long, "ten times 10,000 tokens", 10 * short, None, "no match")

    chance, sentences = random.Random(0), corpora.words_of(corpora.conll("conll2000/train.txt"))
    times = []
    for size in (10, 100_000):
        made_up = (" ".join(f"N{chance.randrange(50_000)}" for _ in range(1 + n % 3)) for n in range(size - 2))
        (folder / "names.txt").write_text("\n".join(["New York", "Japan", *made_up]))
        (folder / "names.grm").write_text("list names:\n%file 'names.txt'\nchunk c:\nX: {@names}")
        chunker = grammarc.compile(folder / "names.grm").chunker()
        times.append(timed(lambda: chunker.spans_many(sentences, threads=1))[0])
    yield Row("Matching a list of 100,000 entries", times[1], "a list of ten", times[0], None, "the same matches")


def as_grm(lexicon: dict[str, str], rules: tuple[nltk.tbl.Rule, ...] = ()) -> str:
    def condition(feature: nltk.tbl.Feature, value: str) -> str:
        column = "word" if isinstance(feature, brill.Word) else "tag"
        return f"{column}[{min(feature.positions)}..{max(feature.positions)}] = {quote(value)}"

    lines = ["lexicon tag:", *(f"{quote(word)} -> {quote(tag)}" for word, tag in lexicon.items()), "* -> NN"]
    lines += ["brill tag:"] * bool(rules)
    for rule in rules:
        conditions = " and ".join(condition(*each) for each in rule._conditions)
        lines.append(f"{quote(rule.original_tag)} -> {quote(rule.replacement_tag)} if {conditions}")
    return "\n".join(lines)


@benchmark
def brill_tagging(folder: Path) -> Iterator[Row]:
    sentences = corpora.words_of(corpora.conll("conll2000/test.txt"))
    yield from compared_brill("CoNLL-2000", corpora.tagged_treebank(grammars.TRAIN), sentences)


def compared_brill(name: str, train: corpora.Tagged, sentences: list[list[str]]) -> Iterator[Row]:
    start = nltk.UnigramTagger(train, backoff=nltk.DefaultTagger("NN"))
    peer = nltk.BrillTaggerTrainer(start, brill.fntbl37(), deterministic=True).train(train, max_rules=300)
    model = grammarc.compile_text(as_grm(start._context_to_tag, peer.rules()))
    theirs, expected = timed(lambda: [peer.tag(sentence) for sentence in sentences])
    ours, found = timed_fresh(model, "tagger", lambda tagger: tagger.tag_many(sentences, threads=1))
    assert found == [[tag for _, tag in sentence] for sentence in expected]
    yield Row(f"Brill tagging, {len(peer.rules())} rules, {name}", ours, "NLTK", theirs, 20, "the same tags")
    ours, _ = timed_fresh(model, "tagger", lambda tagger: [tagger.tag(sentence) for sentence in sentences])
    yield Row(f"Brill tagging one sentence a call, {name}", ours, "NLTK", theirs, 2, "the same tags")


def as_template(template: nltk.tbl.Template) -> str:
    return " & ".join(
        f"{'word' if isinstance(each, brill.Word) else 'tag'}[{min(each.positions)}..{max(each.positions)}]"
        for each in template._features
    )


@benchmark
def brill_training(folder: Path) -> Iterator[Row]:
    train, test = map(corpora.tagged_treebank, (grammars.TRAIN, grammars.TEST))
    yield from compared_training(folder, "treebank sample", train, test, GUESSES)


def compared_training(
    folder: Path, name: str, train: corpora.Tagged, test: corpora.Tagged, guesses: list[tuple[str, str]]
) -> Iterator[Row]:
    """Both learn a lexicon and then the rules. Only our time includes reading the corpus."""
    corpora.write(folder / "train.txt", train)
    known, data = {word for sentence in train for word, _ in sentence}, "%train 'train.txt' word tag"

    def peer() -> nltk.BrillTagger:
        start = nltk.UnigramTagger(train, backoff=nltk.RegexpTagger(guesses))
        return nltk.BrillTaggerTrainer(start, brill.fntbl37(), deterministic=True).train(train, max_rules=300)

    def trained(guesses: list[tuple[str, str]], templates: list[nltk.tbl.Template]) -> tuple[float, str]:
        lexicon = ["lexicon tag:", data, *(f"/{pattern}/ -> {tag}" for pattern, tag in guesses)]
        (folder / "brill.grm").write_text("\n".join([*lexicon, "brill tag:", data, *map(as_template, templates)]))
        seconds, model = timed(lambda: grammarc.compile(folder / "brill.grm"))
        return seconds, accuracy(model.tagger().tag_many(corpora.words_of(test)))

    def accuracy(found: list[list[str]]) -> str:
        marks = [(word, tag == own) for gold, tags in zip(test, found) for (word, tag), own in zip(gold, tags)]
        unknown = [right for word, right in marks if word not in known]
        return f"{sum(right for _, right in marks) / len(marks):.2%} ({sum(unknown) / len(unknown):.1%} unknown)"

    theirs, tagger = timed(peer)
    expected = accuracy([[tag for _, tag in tagger.tag(words)] for words in corpora.words_of(test)])
    ours, found = trained(guesses, brill.fntbl37())
    yield Row(f"Brill training, fnTBL's 37 templates, {name}", ours, "NLTK", theirs, 10, f"{found} against {expected}")
    ours, found = trained([], [])
    yield Row(f"Brill training, default templates and no guesses, {name}", ours, "", None, None, found)


@benchmark
def command_line(folder: Path) -> Iterator[Row]:
    lexicon = nltk.UnigramTagger(corpora.tagged_treebank(grammars.TRAIN))._context_to_tag
    (folder / "peer.json").write_text(json.dumps([lexicon, CASCADE]))
    grammarc.compile_text(f"{as_grm(lexicon)}\nchunk c:{CASCADE}").save(folder / "m.grmc")
    sentences = corpora.words_of(corpora.conll("conll2000/train.txt"))
    text = "".join(" ".join(words) + (" " if n % 5 else "\n\n") for n, words in enumerate(sentences, 1))
    ours, _ = timed(lambda: output_of(GRAMMARC, "run", folder / "m.grmc", "--to", "jsonl", given=text))
    theirs, _ = timed(lambda: output_of(sys.executable, "-c", _NLTK_PIPELINE, folder / "peer.json", given=text))
    note = "each cuts the text its own way"
    yield Row("`grammarc run`, 212,000 words to JSON", ours, "the same NLTK pipeline", theirs, 2, note)

    lines = (EXAMPLES / "recipes.txt").read_text("utf-8").splitlines()
    text = "".join(f"{lines[n % len(lines)]}\n" for n in range(100_000))
    command = (GRAMMARC, "run", EXAMPLES / "recipes.grm", "--from", "lines", "--to", "csv")
    ours, rows = timed(lambda: output_of(*command, given=text))
    assert rows.count("\n") == 100_001
    yield Row("`grammarc run`, 100,000 recipe lines to CSV", ours, "", None, None, "100,000 rows")
