"""Every feature through the library, the command line and the editor, on tiny input, usual input and ten times that.

The text is French, and the trees are Portuguese. They need all of NLTK's data.
"""

import copy
import os
import random
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import grammarc
from benchmarks import corpora, editor
from benchmarks.harness import GRAMMARC, Growth, Run, benchmark, process, timed
from grammarc.core.text import quote
from grammarc.corpus.formats import READABLE
from grammarc.corpus.reading import read
from grammarc.corpus.writing import write
from grammarc.syntax.formatter import format_text

SIZES = (5, 1_000, 10_000)  # sentences, or lines of source
TREES = (5, 500, 5_000)
_COLUMNS = "word tag head deprel"
_TRAIN = f"%train 'train.conll' {_COLUMNS}"
_LEXICON = f"lexicon tag:\n{_TRAIN}\n"
_SPELLING = "lower(word)[-1..1]\nsuffix(word, 1..3)\nshape(word)"
_LEARNT = {
    "lexicon": _LEXICON,
    "brill": f"{_LEXICON}brill tag:\n{_TRAIN}",
    "hmm": f"hmm tag:\n{_TRAIN}",
    "crf": f"crf tag:\n{_TRAIN}\n{_SPELLING}",
    "classifier": f"classifier tag:\n{_TRAIN}\n{_SPELLING}",
    "dependencies": f"{_LEXICON}dependencies syntax:\n{_TRAIN}",
    "ngram": f"ngram words:\n{_TRAIN}",
}
_WRITTEN = {
    "tokens": "tokens:\nprefix /[cdjlmnst]'|qu'/i\nabbreviation 'M.' | 'etc.'",
    "%let stem": "%let root = stem(word, 'french')",
    "constraints": f"{_LEXICON}constraints tag:\nremove VERB if tag[-1] = DET\nselect PRON if tag[1] = VERB",
    "chunk": f"{_LEXICON}chunk phrases:\nNP: {{<DET>? <ADJ|NUM>* head=<NOUN|PNOUN>+ <ADJ>*}}\nPP: {{<ADP> <NP>}}",
    "list": "list places:\n%fuzzy 1\n'Paris' | 'France' | 'New York'\nchunk found:\nPLACE: {place=@places}",
}


def _french() -> list[list[tuple[str, ...]]]:
    """Those sentences that are trees with one root."""
    found = corpora.universal("fr-universal-train", 1, 4, 6, 7)
    return [rows for rows in found if sum(row[2] == "0" for row in rows) == 1]


def _written(path: Path, text: str) -> Path:
    path.write_text(text, "utf-8")
    return path


def _called(work: Callable[[], Any]) -> Run:
    return Run(timed(work, runs=3, patience=2)[0])


def _fresh(model: grammarc.Model, work: Callable[[grammarc.Model], Any]) -> Run:
    """With a copy that has built its indexes, but remembers no words."""
    copies = [copy.deepcopy(model) for _ in range(3)]
    for each in copies:
        each("a")
    return _called(lambda: work(copies.pop()))


def _tried(source: Path, sentence: str) -> Run:
    with editor.opened(source.as_uri(), source.read_text("utf-8")) as client:
        question = {"uri": source.as_uri(), "sentence": sentence}
        assert "error" not in (answer := client.ask("grammarc/try", question)), answer
        return _called(lambda: client.ask("grammarc/try", question))


def _running(name: str, source: Path, texts: list[str]) -> Growth:
    """Raw text through a model. The editor tries the first sentence."""
    os.environ["GRAMMARC_CACHE"] = str(source.with_name("cache"))  # where the editor finds trained sections
    model, saved = grammarc.compile(source), source.with_suffix(".grmc")
    model.save(saved)
    library = [_fresh(model, lambda own: own(text, threads=1)) for text in texts]
    command = [process(GRAMMARC, "run", saved, _written(source.with_name("in.txt"), text)) for text in texts]
    return Growth(f"Run {name}", library, command, [_tried(source, texts[0].partition("\n")[0])])


def _texts(sentences: list[list[str]], sizes: tuple[int, ...] = SIZES) -> list[str]:
    return ["\n\n".join(map(" ".join, sentences[:size])) for size in sizes]


@benchmark(needs=corpora.UNIVERSAL)
def running(folder: Path) -> Iterator[Growth]:
    sentences = _french()
    corpora.write(folder / "train.conll", sentences[-4_000:])
    texts = _texts(corpora.words_of(sentences))
    for name, text in (_WRITTEN | _LEARNT).items():
        yield _running(f"`{name}`", _written(folder / "model.grm", text), texts)
    novel = (corpora.CORPORA / "gutenberg" / "melville-moby_dick.txt").read_text("latin-1")[22_000:]
    texts = [novel[: 120 * size] for size in SIZES]
    yield _running("`%import english` on Moby Dick", _written(folder / "model.grm", "%import english"), texts)
    trees = corpora.floresta()
    corpora.write_trees(folder / "train.mrg", trees[-4_000:])
    short = [tree.leaves() for tree in trees if len(tree.leaves()) <= 30]
    source = _written(folder / "model.grm", "%train 'train.mrg'\n%horizontal 2")
    yield _running("a treebank `grammar`, on 5, 500 and 5,000 sentences", source, _texts(short, TREES))


def _compiling(name: str, sources: Iterator[Path]) -> Growth:
    both = [(_called(lambda: grammarc.compile(path)), process(GRAMMARC, "compile", path)) for path in sources]
    return Growth(name, *zip(*both))


@benchmark(needs=corpora.UNIVERSAL)
def training(folder: Path) -> Iterator[Growth]:
    sentences, trees = _french(), corpora.floresta()

    def sources(text: str) -> Iterator[Path]:
        for size, count in zip(SIZES, TREES):
            corpora.write(folder / "train.conll", sentences[:size])
            corpora.write_trees(folder / "train.mrg", trees[:count])
            _written(folder / "train.txt", "\n".join(map(" ".join, corpora.words_of(sentences[:size]))))
            yield _written(folder / "model.grm", text)

    others = {
        "vectors": "vectors terms:\n%train 'train.txt'\nlower(word)",
        "grammar": "%train 'train.mrg'\n%horizontal 2",
    }
    for name, text in (_LEARNT | others).items():
        yield _compiling(f"Train `{name}`", sources(text))


def _rule_files(sentences: list[list[tuple[str, ...]]]) -> list[dict[str, str]]:
    words = {word: tag for rows in sentences for word, tag, *_ in rows if word.isalpha() and tag.isalpha()}
    return [_files_of(list(islice(words.items(), size))) for size in SIZES]


def _files_of(words: list[tuple[str, str]]) -> dict[str, str]:
    """A file of each kind, with a line for each word."""
    chance, size = random.Random(0), len(words)
    tags = sorted({tag for _, tag in words})

    def tag() -> str:
        return chance.choice(tags)

    def later(number: int) -> str:
        """Each of them is used, and the last are words."""
        return " ".join(f"N{n}" if n < size else quote(words[n % size][0]) for n in (2 * number + 1, 2 * number + 2))

    lines = {
        "grammar": [
            "grammar main:",
            *(f"N{n} -> {later(n)} | {quote(word)} 'et'?" for n, (word, _) in enumerate(words)),
        ],
        "lexicon": ["lexicon tag:", *(f"{quote(word)} -> {own}" for word, own in words)],
        "list": ["chunk found:", "X: {@names}", "list names:", *(quote(word) for word, _ in words)],
        "brill": [
            "brill tag:",
            *(f"{tag()} -> NEW if word = {quote(word)} and tag[-1] = {tag()}" for word, _ in words),
        ],
        "chunk": ["chunk found:", *(f"{tag()}P: {{<{tag()}>? {quote(word)} <{tag()}>+}}" for word, _ in words[::10])],
        "hmm": ["hmm tag:", *(f"{own} -> {tag()} [1]" for own in tags), *(f"{own} -> {quote(w)}" for w, own in words)],
        "test": ["S -> .+", "test main:", *(f"accept {quote(word)}" for word, _ in words)],
    }
    return {kind: "\n".join(own) + "\n" for kind, own in lines.items()}


def _typed(source: Path) -> Run:
    """The median time from a change in a line to its diagnostics."""
    text, times = source.read_text("utf-8"), []
    with editor.opened(source.as_uri(), text) as client:
        for version in range(1, 12):
            began = time.perf_counter()
            client.change(source.as_uri(), version, text.count("\n") - 1, 0, " ")
            times.append(time.perf_counter() - began)
    return Run(statistics.median(times))


@benchmark(needs=corpora.UNIVERSAL)
def checking(folder: Path) -> Iterator[Growth]:
    files = _rule_files(_french())
    for kind in files[0]:
        sources = [_written(folder / f"{size}.grm", each[kind]) for size, each in zip(SIZES, files)]
        library = [_called(lambda: grammarc.check(path)) for path in sources]
        command = [process(GRAMMARC, "check", path) for path in sources]
        yield Growth(f"Check `{kind}`", library, command, list(map(_typed, sources)))
        if kind != "test":
            yield _compiling(f"Compile `{kind}`", iter(sources))


def _tool(name: str, call: Callable[[int], Any], arguments: Callable[[int], list[Any]]) -> Growth:
    """Both functions take the number of a size."""
    sizes = range(len(SIZES))
    return Growth(name, [_called(lambda: call(n)) for n in sizes], [process(GRAMMARC, *arguments(n)) for n in sizes])


@benchmark(needs=corpora.UNIVERSAL)
def tools(folder: Path) -> Iterator[Growth]:
    files = _rule_files(sentences := _french())
    rules, tests = (
        [_written(folder / f"{kind}{size}.grm", each[kind]) for size, each in zip(SIZES, files)]
        for kind in ("grammar", "test")
    )
    models = list(map(grammarc.compile, rules))
    for model, path in zip(models, rules):
        model.save(path.with_suffix(".grmc"))
    saved = [path.with_suffix(".grmc") for path in rules]
    yield _tool("`fmt`", lambda n: format_text(files[n]["grammar"]), lambda n: ["fmt", rules[n]])
    yield _tool("`test --coverage`", lambda n: grammarc.coverage(tests[n]), lambda n: ["test", "--coverage", tests[n]])
    yield _tool(
        "`transform --cnf`", lambda n: grammarc.transform(rules[n], "cnf"), lambda n: ["transform", "--cnf", rules[n]]
    )
    yield _tool(
        "`export`", lambda n: grammarc.export(models[n], "nltk"), lambda n: ["export", saved[n], "--to", "nltk"]
    )
    yield _tool(
        "`generate` 100 sentences",
        lambda n: list(islice(grammarc.generate(models[n]), 100)),
        lambda n: ["generate", saved[n], "-n", "100"],
    )
    first = " ".join(next(grammarc.generate(models[0])))
    yield _tool(
        "`explain` a parse", lambda n: grammarc.explain(models[n], first), lambda n: ["explain", saved[n], first]
    )

    corpora.write(folder / "train.conll", sentences[-4_000:])
    tagger = grammarc.compile(_written(folder / "tagger.grm", _LEARNT["hmm"]))
    tagger.save(model_file := folder / "tagger.grmc")
    gold = [
        corpora.write(folder / f"{size}.conll", [[r[:2] for r in rows] for rows in sentences[:size]]) for size in SIZES
    ]
    yield _tool(
        "`eval` an `hmm`", lambda n: grammarc.evaluate(tagger, gold[n]), lambda n: ["eval", model_file, gold[n]]
    )
    yield _tool(
        "`diff` on a corpus",
        lambda n: grammarc.diff(tagger, tagger, read(gold[n])),
        lambda n: ["diff", model_file, model_file, gold[n]],
    )


@benchmark(needs=corpora.UNIVERSAL)
def formats(folder: Path) -> Iterator[Growth]:
    """Each format is read and written again. The command has a model that does next to nothing."""
    trees = [tree for tree in corpora.floresta() if "/" not in "".join(tree.leaves())]
    model = grammarc.compile_text("%let same = word")
    model.save(saved := folder / "model.grmc")
    parts = [list(read(corpora.write_trees(folder / "trees.mrg", trees[:size]))) for size in TREES]
    for format in READABLE:
        paths = [folder / f"{size}.in" for size in TREES]
        for sentences, path in zip(parts, paths):
            write(sentences, path, format)
        yield _tool(
            f"Read and write `{format}`",
            lambda n: write(read(paths[n], format, segmenter=model.tokenizer), folder / "out", format),
            lambda n: ["run", saved, paths[n], "--from", format, "--to", format],
        )
