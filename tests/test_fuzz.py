"""Damaged tables and mangled source give a GrammarcError or an answer, and nothing else."""

import copy
import json
import math
import random
import re
import shutil
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import grammarc
from grammarc.core import limits
from grammarc.core.kinds import KINDS
from grammarc.runtime.kernels import chunk, jit
from grammarc.runtime.model import opened
from grammarc.runtime.storage import read_sections, write_sections

FORMATS = Path(__file__).with_name("formats")
SECTIONS = read_sections(FORMATS / "1.grmc")
TEXT = "Dr. Kim to book a flight to NYC. The runs end in Bostn 2 Arbeitszimmers"
SENTENCES = {
    "trips": "fly 2 to New York",
    "agreeing": "dogs bark",
    "headed": "2 dogs chase cats",
    "weather": "walk shop clean",
    "welch": "walk shop clean",
    "tag": "book to book a NYC",
    "phrases": "a flight to NYC",
    "towns": "in Bostn 2",
}
VALUES = [None, True, -1, 0, 1, 2, 99, 2**31, 10**30, 0.5, math.nan, "", "(", "word", [], [""], [0], [[]], {}]
PIECES = re.findall(
    r"\S+|\n *",
    """[ ] ( ) & | -> = != .. . * @ @city ' '' / /(/ % # : , - _ ε é not or word tag head s0 b0+9 s0.left
    0 -1 1 3 0.0 1e-320 1e999 99999999999999999999 [0] [1] [-9..9] [2..1] ngrams(word,0) piece(word,9)""",
)
FILES = sorted(repr(path.name) for path in FORMATS.iterdir())

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


class Strict:
    """An array in which a negative index is out of bounds too."""

    def __init__(self, view):
        self.view = view

    def __array__(self, dtype=None, copy=None):
        return np.array(self.view, dtype, copy=copy)

    def __len__(self):
        return len(self.view)

    def __getitem__(self, at):
        return Strict(self.view[at]) if isinstance(at, slice) else self.view[self.checked(at)]

    def __setitem__(self, at, value):
        self.view[at if isinstance(at, slice) else self.checked(at)] = (
            value.view if isinstance(value, Strict) else value
        )

    def checked(self, at):
        if at < 0:
            raise IndexError("a negative index")
        return at


def interpret(monkeypatch):
    viewed = jit._viewed
    monkeypatch.setattr(limits, "TREE_NODES", 500)  # arcs in a circle run up to it
    monkeypatch.setattr(jit.Budget, "seconds", math.inf)
    monkeypatch.setattr(jit, "_viewed", lambda each: Strict(each.data) if type(each) is np.ndarray else viewed(each))


def calls(model, kind, name):
    words = SENTENCES.get(name, "the runs of Zimmers")
    yield lambda: (model(TEXT), model.inputs, model.fields)
    yield lambda: [(each.spans(), each.fields) for each in model.run([words, ""], confidence=True, threads=1)]
    yield lambda: model.rules(name)
    yield lambda: str(grammarc.explain(model, words, section=name))
    yield lambda: grammarc.export(model, section=name)
    if kind == "grammar":
        yield lambda: [(str(tree), tree.fields) for tree in islice(model.parser(name).parses(words), 3)]
        yield lambda: (model.parser(name).count(words), model.parser(name).logprob(words))
        yield lambda: model.parser(name).parse("dog bark")
        yield lambda: str(grammarc.trace(model, words, section=name))
    elif kind in ("hmm", "crf", "classifier"):
        yield lambda: (model.tagger(name).nbest(words, 3), model.tagger(name).marginals(words))
        yield lambda: model.tagger(name).tag(words, pinned={1: "N"})
    elif kind == "chunk":
        yield lambda: str(model.chunker(name).chunk(words))
    elif kind == "dependencies":
        yield lambda: model.dependency_parser(name).parse(words).diagram().text()
    elif kind == "ngram":
        label = "drinks" if name == "language" else None
        yield lambda: model.language_model(name).perplexity(["a cup of tea", words], label)
        yield lambda: model.language_model(name).predict("a cup of", 2, label)
        yield lambda: model.language_model(name).rank(words)
    elif kind == "vectors":
        yield lambda: model.vectorizer(name).similarity(["a cup of tea"], [words, "a pot"])
        yield lambda: (model.vectorizer(name).get_feature_names_out(), model.vectorizer(name).top_terms())
        yield lambda: model.vectorizer(name).fit_transform(["a cup", "a pot of tea", "milk"])


def exercise(model, kind, name):
    for call in calls(model, kind, name):
        with suppress(grammarc.GrammarcError):
            call()


def slots(value):
    """Every place in nested lists and dictionaries."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], list | dict):
            yield from slots(value[key])


def damage_json(root, chance):
    holder, key = chance.choice(list(slots(root)))
    old, way = holder[key], chance.random()
    if way < 0.15:
        del holder[key]
    elif way < 0.3 and isinstance(old, list | int):
        holder[key] = old + (old[-1:] if isinstance(old, list) else chance.choice([-1, 1]))
    else:
        holder[key] = copy.deepcopy(chance.choice(VALUES))


def damage_array(array, chance):
    if not len(array) or chance.random() < 0.25:
        longer = np.append(array, np.ones(1, array.dtype))
        return chance.choice([array[:-1], array[:0], longer, array.astype(np.int16), array.reshape(1, -1)])
    array, at = array.copy(), chance.randrange(len(array))
    if array.dtype.kind == "f":
        array[at] = chance.choice([math.nan, math.inf, -math.inf, 1e30, -1e30, 0, 1, -1])
    else:
        near = [int(array[at]) - 1, int(array[at]) + 1, int(array.max()) + 1]
        array[at] = wrapped(chance.choice([0, 1, 2, 7, 99, -1, -3, 2**31 - 1, *near]), array.dtype)
    return array


def wrapped(number, dtype):
    return np.array(number % 2**64, np.uint64).astype(dtype)


def damaged(tables, chance):
    facts, arrays = copy.deepcopy(tables.facts), dict(tables.arrays)
    name, way = chance.choice(sorted(arrays)), chance.random()
    if way < 0.03:
        return tables._replace(**chance.choice([{"kind": chance.choice(SECTIONS).kind}, {"name": "word"}]))
    if way < 0.04:
        facts = chance.choice(VALUES)
    elif way < 0.4:
        damage_json(facts, chance)
    elif way < 0.44:
        del arrays[name]
    elif arrays[name].dtype == np.uint8 and arrays[name].tobytes().startswith((b"[", b"{")) and way < 0.9:
        root = [json.loads(arrays[name].tobytes())]
        damage_json(root, chance)
        arrays[name] = np.frombuffer(json.dumps(root).encode()[1:-1], np.uint8)
    else:
        arrays[name] = damage_array(arrays[name], chance)
    return tables._replace(facts=facts, arrays=arrays)


def try_tables(target, seed):
    """The section, damaged, with only those that it needs or that use it."""
    users = {"city": ["tag"], "town": ["towns"], "pieces": ["cut", "bits"], "phrases": ["tag"], "nouns": ["tag"]}
    names = {target.name, "ending", *users.get(target.name, [])}
    kept = [each for each in SECTIONS if each.name in names or each.kind in ("list", "tokens")]
    sections = [damaged(each, random.Random(seed)) if each is target else each for each in kept]
    with suppress(grammarc.ModelFileError):
        exercise(opened(sections), target.kind, target.name)


@pytest.mark.parametrize("target", SECTIONS, ids=lambda each: f"{each.kind}-{each.name}")
def test_damaged_tables(target, monkeypatch):
    interpret(monkeypatch)
    for seed in range(100):
        try_tables(target, seed)


@pytest.mark.parametrize("name", ["learnt", "trigram", "spans", "induced", "orders"])
def test_damaged_tables_under_load(name, files, monkeypatch):
    interpret(monkeypatch)
    target = next(each for each in SECTIONS if each.name == name)
    files({"a.txt": "a X"})
    source = f"list town:\n 'a'\n{target.kind} {name}:\n %load 'a.grmc'\nlexicon z:\n %train 'a.txt' word z"
    for seed in range(40):
        write_sections("a.grmc", [damaged(target, random.Random(seed))])
        with suppress(grammarc.GrammarcError):
            grammarc.compile_text(source)


@pytest.mark.parametrize(
    ("kind", "facts"),
    [("brill", {"reads": ["word"]}), ("vectors", {"templates": [[[[["word", []], 10**30]], 0, []]]})],
)
def test_facts_that_do_not_fit_their_section_are_refused(kind, facts):
    target = next(each for each in SECTIONS if each.kind == kind)
    sections = [each._replace(facts=each.facts | facts) if each is target else each for each in SECTIONS]
    with pytest.raises(grammarc.ModelFileError, match=f"`{next(iter(facts))}`"):
        opened(sections).vectorizer("terms").transform(["a cup"])


def test_chunk_steps_in_a_circle_are_refused():
    (tables,) = grammarc.compile_text("chunk own:\n    X: {'a'}").tables
    steps = tables.arrays["steps"].reshape(-1, chunk.STEP).copy()
    mark = steps[:, 0].tolist().index(chunk.MARK)
    steps[mark, 2] = mark
    with pytest.raises(grammarc.ModelFileError, match="`steps`"):
        opened([tables._replace(arrays=tables.arrays | {"steps": steps.ravel()})])


SOURCES = re.findall(
    r"^((hmm|crf|classifier|dependencies|ngram|vectors|grammar(?= agreeing)) (\w+):\n(?: .*\n)+)",
    (FORMATS / "1.grm").read_text(encoding="utf-8"),
    re.MULTILINE,
)


def try_source(source, seed, path):
    (text, kind, name), chance = source, random.Random(seed)
    tokens = re.findall(r"\s+|'[^']*'|[\w.-]+|.", text)
    at = chance.choice([n for n, token in enumerate(tokens) if n > 3 and not token.isspace()])
    if chance.random() < 0.4:
        own = sorted(KINDS[kind].directives.items())
        for key, directive in chance.sample(own, 2):
            argument = chance.choice(directive.choices or (FILES if key in ("train", "load") else [0, 1, 3, 1000]))
            tokens.append(f"    {directive.example if chance.random() < 0.5 else f'%{key} {argument}'}\n")
    elif chance.random() < 0.2:
        tokens = [chance.choice(FILES) if "'" in token and "." in token else token for token in tokens]
    elif tokens[at][0].isdigit():
        tokens[at] = chance.choice([piece for piece in PIECES if piece[0].isdigit()])
    else:
        tokens[at] = chance.choice(
            ["", chance.choice(tokens), *[tokens[at] * n + chance.choice(PIECES) for n in (0, 1)]]
        )
    path.write_text("list city:\n    'NYC'\nlist town:\n    'Boston'\n" + "".join(tokens), encoding="utf-8")
    grammarc.check(path)
    with suppress(grammarc.CompileError):
        exercise(grammarc.compile(path), kind, name)


@pytest.mark.parametrize("source", SOURCES, ids=lambda each: each[2])
def test_mangled_source(source, tmp_path, monkeypatch):
    monkeypatch.setattr(jit.Budget, "seconds", math.inf)
    shutil.copytree(FORMATS, tmp_path, dirs_exist_ok=True)
    for seed in range(30):
        try_source(source, seed, tmp_path / "mangled.grm")
