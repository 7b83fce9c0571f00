"""CRFs and perceptrons beside CRFsuite, on the same features."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pycrfsuite

import grammarc
from benchmarks import corpora, grammars
from benchmarks.harness import Row, benchmark, timed, timed_fresh
from grammarc.core import iob
from grammarc.core.conditions import FUNCTIONS

Sentences = list[list[tuple[str, ...]]]
# Each factor: its notation, its column, what it does to a cell, and its offset.
Factor = tuple[str, int, Callable[[str], str], int]


def _factors(text: str, column: int, function: Callable[[str], str], *offsets: int) -> list[Factor]:
    return [(f"{text}[{offset}]", column, function, offset) for offset in offsets]


def _words(*offsets: int) -> list[Factor]:
    return _factors("word", 0, str, *offsets)


def _tags(*offsets: int) -> list[Factor]:
    return _factors("tag", 1, str, *offsets)


WINDOW = [
    *([factor] for factor in _words(-2, -1, 0, 1, 2) + _tags(-2, -1, 0, 1, 2)),
    *(_words(at, at + 1) for at in (-1, 0)),
    *(_tags(at, at + 1) for at in (-2, -1, 0, 1)),
    *(_tags(at, at + 1, at + 2) for at in (-2, -1, 0)),
]
SPELLING = [
    *([factor] for factor in _factors("lower(word)", 0, str.lower, -2, -1, 0, 1, 2)),
    *([factor] for factor in _factors("shape(word)", 0, FUNCTIONS["shape"].apply, -1, 0, 1)),
    *(_factors(f"suffix(word, {n})", 0, lambda word, n=n: word[-n:], 0) for n in (1, 2, 3, 4)),
    *(_factors(f"prefix(word, {n})", 0, lambda word, n=n: word[:n], 0) for n in (1, 2, 3)),
]


class Task(NamedTuple):
    name: str
    columns: list[str]  # the last is the label
    templates: list[list[Factor]]
    train: Sentences
    test: Sentences

    def source(self, folder: Path, *directives: str) -> Path:
        corpora.write(folder / "train.txt", self.train)
        lines = [f"crf {self.columns[-1]}:", f"%train 'train.txt' {' '.join(self.columns)}", *directives]
        lines += [" & ".join(factor[0] for factor in template) for template in self.templates]
        (folder / "crf.grm").write_text("\n".join(lines))
        return folder / "crf.grm"

    def items(self, rows: list[tuple[str, ...]]) -> pycrfsuite.ItemSequence:
        def cell(at: int, column: int, function: Callable[[str], str]) -> str:
            return function(rows[at][column]) if 0 <= at < len(rows) else f"_B{at if at < 0 else at - len(rows) + 1:+}"

        return pycrfsuite.ItemSequence(
            [
                [
                    f"{n}={' '.join(cell(at + offset, c, f) for _, c, f, offset in own)}"
                    for n, own in enumerate(self.templates)
                ]
                for at in range(len(rows))
            ]
        )

    def peer(self, algorithm: str, **parameters: float) -> pycrfsuite.Trainer:
        trainer = pycrfsuite.Trainer(algorithm, parameters, verbose=False)
        for rows in self.train:
            trainer.append(self.items(rows), [row[-1] for row in rows])
        return trainer

    def inputs(self) -> list[list]:
        return [[row[:2] if len(row) > 2 else row[0] for row in rows] for rows in self.test]

    def score(self, found: list[list[str]]) -> str:
        gold = [[row[-1] for row in rows] for rows in self.test]
        if not iob.follows_a_scheme({label for labels in gold for label in labels}):
            right = [a == b for ours, theirs in zip(found, gold) for a, b in zip(ours, theirs)]
            return f"{100 * sum(right) / len(right):.2f}%"
        ours, theirs = ({(n, *span) for n, own in enumerate(each) for span in iob.spans(own)} for each in (found, gold))
        return f"F1 {200 * len(ours & theirs) / (len(ours) + len(theirs)):.2f}"


def chunking() -> Task:
    train, test = (corpora.conll(f"conll2000/{name}.txt") for name in ("train", "test"))
    return Task("CoNLL-2000", ["word", "tag", "chunk"], WINDOW, train, test)


def compared(task: Task, folder: Path, algorithm: str, target: float) -> Iterator[Row]:
    is_crf = algorithm == "lbfgs"
    source = task.source(folder, *["%algorithm perceptron"] * (not is_crf))
    trainer = task.peer(algorithm, **({"c2": 1.0} if is_crf else {"max_iterations": 15}))
    theirs, _ = timed(lambda: trainer.train(str(folder / "peer")))
    ours, model = timed(lambda: grammarc.compile(source))
    peer, items, inputs = pycrfsuite.Tagger(), [task.items(rows) for rows in task.test], task.inputs()
    peer.open(str(folder / "peer"))
    peer_tagging, expected = timed(lambda: [peer.tag(each) for each in items])
    tagging, found = timed_fresh(model, "tagger", lambda tagger: tagger.tag_many(inputs, threads=1))
    note = f"{task.score(found)}; peer: {task.score(expected)}"
    if not is_crf:
        yield Row(f"Perceptron training, {task.name}", ours, "CRFsuite `ap`", theirs, target, note)
        return
    losses = f"loss {model._tables[0].facts['loss']:.0f} and {trainer.logparser.last_iteration['loss']:.0f}"
    note = f"{note}; {losses}; {_peak_memory(source)} MB"
    yield Row(f"CRF training, {task.name}, both cores", ours, "CRFsuite L-BFGS", theirs, target, note)
    yield Row(f"CRF tagging, {task.name}", tagging, "CRFsuite, features built beforehand", peer_tagging, 5)
    single, _ = timed_fresh(model, "tagger", lambda tagger: [tagger.tag(each) for each in inputs])
    yield Row(f"CRF tagging one sentence a call, {task.name}", single, "the same", peer_tagging, 2)


def _peak_memory(source: Path) -> int:
    script = "import grammarc, sys; grammarc.compile(sys.argv[1]); print(open('/proc/self/status').read())"
    status = subprocess.run([sys.executable, "-c", script, source], capture_output=True, text=True).stdout.split()
    return int(status[status.index("VmHWM:") + 1]) * 1024 // 10**6 if status else 0


@benchmark
def crf_chunks(folder: Path) -> Iterator[Row]:
    yield from compared(task := chunking(), folder, "lbfgs", 8)
    yield from compared(task, folder, "ap", 3)


@benchmark
def crf_names(folder: Path) -> Iterator[Row]:
    train, test = map(corpora.names, ("esp.train", "esp.testa"))
    yield from compared(Task("Spanish names", ["word", "ner"], SPELLING, train, test), folder, "lbfgs", 8)


@benchmark
def crf_tags(folder: Path) -> Iterator[Row]:
    train, test = map(corpora.tagged_treebank, (grammars.TRAIN, grammars.TEST))
    yield from compared(Task("45 Penn tags", ["word", "tag"], SPELLING, train, test), folder, "lbfgs", 8)


@benchmark
def crf_examples(folder: Path) -> Iterator[Row]:
    tagging = Task("45 Penn tags", ["word", "tag"], [], *map(corpora.tagged_treebank, (grammars.TRAIN, grammars.TEST)))
    for name, task, aim in (("tags", tagging, "96.3%"), ("chunks", chunking(), "F1 94.13")):
        task.source(folder)
        source = shutil.copy(Path(__file__).parents[1] / "examples" / "templates" / f"{name}.grm", folder)
        seconds, model = timed(lambda: grammarc.compile(source), runs=1)
        score = task.score(model.tagger(task.columns[-1]).tag_many(task.inputs()))
        yield Row(f"Training `examples/templates/{name}.grm`", seconds, "", None, None, f"{score}; the aim is {aim}")
