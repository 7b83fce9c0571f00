import math
import os
import pickle
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from grammarc.core import iob, limits
from grammarc.runtime import hashes
from grammarc.runtime.model import opened
from grammarc.training import crf
from tests.helpers import codes, diagnostics, lines, model_for


def conll(sentences):
    return "\n\n".join("\n".join(map(" ".join, rows)) for rows in sentences)


def corpus(seed=0, size=60, labels="ABC"):
    """Words that hint at their label, and labels that hint at the next."""
    chance, sentences = random.Random(seed), []
    for _ in range(size):
        rows, label = [], 0
        for _ in range(chance.randint(1, 6)):
            label = (label + chance.choice([0, 1, 1, 2])) % len(labels)
            rows.append((chance.choice(["x", "Yy", f"w{label}", f"Z{chance.randrange(30)}"]), labels[label]))
        sentences.append(rows)
    return sentences


@pytest.fixture
def trained(files):
    def train(body, sentences=None, columns="word y"):
        files({"t.txt": conll(sentences or corpus())})
        return model_for(f"crf y:; %train 't.txt' {columns}; {body}")

    return train


@pytest.mark.parametrize("labels", ["AB", "ABCDEFGHI"])
def test_the_gradient_matches_finite_differences(trained, monkeypatch, labels):
    problems, train = [], crf.train
    monkeypatch.setattr(crf, "train", lambda problem, *rest: problems.append(problem) or train(problem, *rest))
    trained("%iterations 1; word[-1..0]; y[-1] & word; y[-1] & shape(word)", corpus(labels=labels, size=40))
    with ThreadPoolExecutor(1) as pool:
        objective = crf.Objective(problems[0], 0.3, pool)
        x = np.random.default_rng(0).normal(size=len(objective.observed)).astype(np.float32)
        gradient = objective(x)[1]
        for index in range(len(x)):
            step = np.zeros_like(x)
            step[index] = 0.02
            assert (objective(x + step)[0] - objective(x - step)[0]) / 0.04 == pytest.approx(gradient[index], abs=5e-3)


@pytest.mark.parametrize(("l1", "l2"), [(0, 1), (0, 0.05), (0.5, 0.1)])
def test_loss_and_marginals_match_crfsuite(trained, l1, l2):
    def items(words):
        before = ["", *words]
        return [[f"w={word}", f"p={before[at]}", f"s={word[-1]} {before[at]}"] for at, word in enumerate(words)]

    model = trained(f"%l1 {l1}; %l2 {l2}; word[-1..0]; suffix(word, 1) & word[-1]")
    trainer = pycrfsuite.Trainer(params={"c1": l1, "c2": l2, "feature.possible_transitions": True}, verbose=False)
    for rows in corpus():
        trainer.append(items([word for word, _ in rows]), [label for _, label in rows])
    trainer.train("peer")
    assert model._tables[0].facts["loss"] == pytest.approx(trainer.logparser.last_iteration["loss"], rel=1e-4)
    peer = pycrfsuite.Tagger()
    peer.open("peer")
    for rows in corpus(seed=1, size=20):
        words = [word for word, _ in rows]
        peer.set(items(words))
        expected = [{label: peer.marginal(label, at) for label in "ABC"} for at in range(len(words))]
        assert model.tagger().marginals(words) == [pytest.approx(row, abs=0.01) for row in expected]


TRIPS = [
    [("to", "O"), ("New", "B-LOC"), ("York", "I-LOC")],
    [("Kim", "B-PER"), ("in", "O"), ("Oslo", "B-LOC")],
    [("Kim", "B-PER"), ("Lee", "I-PER"), ("left", "O")],
]


@pytest.mark.parametrize("body", ["word", "word; y[-1] & word", "%algorithm perceptron; word; y[-1] & word[-1]"])
def test_answers_equal_enumeration_of_the_legal_sequences(trained, both_engines, body):
    model = trained(body, TRIPS * 3)
    tagger, words = model.tagger(), ["York", "Lee", "Oslo"]
    assert tagger.tag(["York"]) != ["I-LOC"]
    assert tagger.tag_many([[word for word, _ in rows] for rows in TRIPS]) == [[y for _, y in rows] for rows in TRIPS]
    labels = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
    legal = {path for path in product(labels, repeat=3) if list(path) == iob.labels(3, iob.spans(path))}
    paths = {tuple(path): math.exp(logprob) for path, logprob in tagger.nbest(words, 1000)}
    assert (set(paths), sum(paths.values())) == (legal, pytest.approx(1))
    assert paths[tuple(tagger.tag(words))] == max(paths.values())
    for at, row in enumerate(tagger.marginals(words)):
        assert row == pytest.approx({y: sum(p for path, p in paths.items() if path[at] == y) for y in labels})
    pinned = tagger.tag(words, pinned={1: "I-LOC"})
    assert paths[tuple(pinned)] == max(p for path, p in paths.items() if path[1] == "I-LOC")
    for sentence in model.run([words, words]):
        assert sentence.confidence == pytest.approx(max(paths.values())) and sentence.spans()
        for span in sentence.spans():
            whole = (span.label, span.start, span.end)
            assert span.confidence == pytest.approx(sum(p for path, p in paths.items() if whole in iob.spans(path)))
    for wrong in ({0: "I-LOC"}, {0: "X"}, {3: "O"}, {1.0: "O"}):
        with pytest.raises(grammarc.InputError, match="pinned"):
            tagger.tag(words, pinned=wrong)


def test_a_mistyped_outside_label_loses_no_spans(trained):
    model = trained("word", [*TRIPS * 3, [("so", "0")]])
    assert model.tagger().tag(["York"]) != ["I-LOC"]
    assert model("to New York")[0].fields == {"LOC": "New York"}


def test_formats_that_name_their_columns_and_names_in_any_normal_form(files):
    files({"t.tagged": "a/A b/B"})
    source = "%let \u00e9 = lower(word); crf tag:; %train 't.tagged'; U0:%x[0,0]; e\u0301"
    assert model_for(source).tagger().tag("a b") == ["A", "B"]
    assert model_for("%input tag; lexicon tag:; %train 't.tagged'").tagger().tag([("a", "X"), ("c", "X")]) == ["A", "X"]
    assert codes("brill tag:; %train 't.tagged'") == ["unknown-column"]


def test_huge_weights_stay_finite(trained):
    (tables,) = trained("word", TRIPS)._tables
    arrays = {name: array * 1e6 if array.dtype.kind == "f" else array for name, array in tables.arrays.items()}
    tagger = opened([tables._replace(arrays=arrays)]).tagger()
    assert all(sum(row.values()) == pytest.approx(1) for row in tagger.marginals(["York", "to", "x"] * 50))
    assert all(math.isfinite(logprob) for _, logprob in tagger.nbest(["York", "to"], 5))


@pytest.mark.parametrize(
    ("labels", "allowed", "forbidden"),
    [
        ("B-X I-X O B-Y", ("B-X", "B-X"), ("B-Y", "I-X")),
        ("I-X B-X O I-Y", (None, "I-X"), ("O", "B-X")),
        ("B-X I-X E-X S-X O", ("B-X", "E-X"), ("B-X", None)),
    ],
)
def test_schemes(labels, allowed, forbidden):
    pairs = iob.legal(labels.split(), [labels.split()])
    assert allowed in pairs and forbidden not in pairs
    assert iob.legal(["B-X", "I-X", "O"], [["I-X", "O", "B-X"]]) is iob.legal(["B", "NN"], [["B"]]) is None


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("U00:%x[-1,0]; U01:%x[0,0]/%x[1,0]  # pair; B", "word[-1]; word & word[1]"),
        ("B00; B01:%x[0,0]; U02:%x[0,0]", "y[-1] & word; word"),
        ("*:low=%X[ 0, 0]; b", "lower(word); y[-1] & lower(word)"),
        ('u:cap?=%t[0,0,"^\\u"]; u:end %m[1,0,".?.$"]', "word = /[A-Z].*/; suffix(word[1], 2)"),
    ],
)
def test_crf_plus_plus_and_wapiti_lines(trained, theirs, ours):
    a, b = (trained(body)._tables[0] for body in (theirs, ours))
    assert len(a.arrays["states_weights"]) == len(b.arrays["states_weights"])
    assert a.facts["loss"] == pytest.approx(b.facts["loss"], rel=1e-4)


def test_lines_of_one_name_share_their_features(trained):
    shared, apart = (trained(f"U0:%x[-1,0]; U{n}:%x[1,0]")._tables[0].arrays["states_keys"] for n in (0, 1))
    words = {word for rows in corpus() if len(rows) > 1 for word, _ in rows}
    assert len(shared) == len(words) + 2 < len(apart)


def test_penalty_and_cutoff_thin_the_model(trained):
    plain, sparse, cut = (trained(f"{d}; word[-1..1]")._tables[0].arrays for d in ("", "%l1 1", "%cutoff 5"))
    assert len(sparse["states_weights"]) < len(plain["states_weights"]) / 3
    padded = [["<", *(word for word, _ in rows), ">"] for rows in corpus()]
    seen = Counter(
        (offset, words[at + offset]) for words in padded for at in range(1, len(words) - 1) for offset in (-1, 0, 1)
    )
    assert len(cut["states_keys"]) == sum(count >= 5 for count in seen.values())


def test_rules_label_the_data_and_the_crf_fills_the_same_fields(cli, files):
    rules = "list city:; 'Oslo' | 'Rome'; 'NYC' -> 'New York'; chunk trip:; %number n; T: {n=/\\d/ 'to' place=@city}"
    text = "".join(f"book {n} to {city}\n\n" for n in (1, 2, 3) for city in ("Oslo", "Rome", "NYC")) + "hello there\n"
    tagger = "crf slot:; %train 'labelled.txt' word slot; word[-1..0]; shape(word); trip; word = @city"
    files({"rules.grm": lines(rules), "both.grm": lines(f"{rules}; {tagger}"), "text.txt": text})
    labelled = cli("run", "rules.grm", "text.txt", "--to", "conll", "--output-columns", "word,trip.fields")
    files({"labelled.txt": labelled.stdout})
    for source in ("rules.grm", "both.grm"):
        assert grammarc.compile(source)("book 7 to NYC")[0].fields == {"n": 7, "place": "New York"}
    given = "book 1 to Oslo\nso 4 to Paris then\nbook 2 to Rome\n"
    done = cli("run", "both.grm", "--from", "lines", "--to", "lines", "--least-confident", "1", given=given)
    assert done.stdout == "so 4 to Paris then\n"
    assert cli("run", "rules.grm", "text.txt", "--least-confident", "1").returncode == 2
    assert cli("run", "both.grm", "text.txt", "--keep", "slot", "--least-confident", "1").returncode == 2


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("U1:%x[0,1]", ["label-leak"]),
        ("y; y[1] & word; lower(y[-1]); y[-1] = A", ["label-leak"] * 4),
        ("U1:%x[0,2]; lemma", ["unknown-column"] * 2),
        ("U1:%x[0]; U2:%t[0,0]; U3:%x[@1,0]", ["syntax"] * 3),
        ("", ["empty-section"]),
        ("%algorithm perceptron; %l2 1; word", ["bad-directive"]),
        ("word[-50..50] & word[-50..50]", ["too-large"]),
        ("%train 'none.txt' word y; %train 't.txt' word z; word", ["missing-file", "unknown-column"]),
    ],
)
def test_mistakes(files, body, expected):
    files({"t.txt": "Oslo B-LOC"})
    assert codes(f"crf y:; %train 't.txt' word y; {body}") == expected


@pytest.mark.parametrize(("data", "said"), [("a A\nb\n", "t.txt:2"), ("\n", "no sentences"), (b"\xe9 A", "t.txt:1")])
def test_bad_data_is_located(files, data, said):
    files({"t.txt": data})
    assert diagnostics("crf y:; %train 't.txt' word y; word") == []
    with pytest.raises(grammarc.CompileError, match=said) as error:
        model_for("crf y:; %train 't.txt' word y; word")
    assert [(found.code, found.line) for found in error.value.diagnostics] == [("bad-data", 2)]


@pytest.mark.parametrize("limit", [100_000, 500_000])
def test_too_much_memory_is_refused_with_the_template_at_fault(trained, monkeypatch, limit):
    monkeypatch.setattr(limits, "TRAINING_BYTES", limit)
    with pytest.raises(grammarc.CompileError, match=r"about [\d.]+ GiB") as error:
        trained("word; word[-3..3] & word[-3..3] & word; shape(word)", corpus(size=100, labels="ABCDEFGH"))
    assert error.value.diagnostics[0].line == 4


@pytest.mark.parametrize("algorithm", ["lbfgs", "perceptron"])
def test_hundreds_of_labels(trained, algorithm):
    sentences = [[(f"w{n}", f"L{n}"), (f"w{n + 1}", f"L{n + 1}")] for n in range(450)]
    tagger = trained(f"%algorithm {algorithm}; %iterations 8; word", sentences).tagger()
    assert tagger.tag(["w7", "w8", "w9"]) == ["L7", "L8", "L9"]


def test_threads_pickles_and_odd_words_give_the_serial_labels(trained):
    tagger = trained("word[-1..1]").tagger()
    sentences = [[word for word, _ in rows] for rows in corpus(seed=2, size=900)] + [[], ["a\0b", "\ud800", "", "w1"]]
    serial = [tagger.tag(words) for words in sentences]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(tagger)).tag_many, [sentences] * 8)) == [serial] * 8


@settings(max_examples=max(300, settings().max_examples))
@given(st.data())
def test_wrong_tables_never_crash(trained, data):
    (tables,) = trained("word; y[-1] & word = 'to'", TRIPS)._tables
    arrays, facts = {name: array.copy() for name, array in tables.arrays.items()}, dict(tables.facts)
    if data.draw(st.booleans()):
        array = arrays[data.draw(st.sampled_from(sorted(arrays)))]
        values = [math.nan, math.inf, -math.inf, 1e30] if array.dtype.kind == "f" else [0, 1, 9, 99]
        array[data.draw(st.integers(0, len(array) - 1))] = data.draw(st.sampled_from(values))
    else:
        facts[data.draw(st.sampled_from(sorted(facts)))] = data.draw(st.sampled_from([None, 9, [], ["O"], [[1, [9]]]]))
    with suppress(grammarc.GrammarcError):
        assert len(opened([tables._replace(arrays=arrays, facts=facts)]).run(["to New York"])[0]["y"]) == 3


def test_training_gives_the_same_bytes_on_any_number_of_threads(trained, monkeypatch):
    monkeypatch.setenv("GRAMMARC_CACHE", "")
    monkeypatch.setattr(crf, "_SHARD_WORK", 200)
    for threads in (1, 4):
        monkeypatch.setattr(crf, "cores", lambda threads=threads: threads)
        trained("word[-1..1]").save(f"{threads}.grmc")
    assert Path("1.grmc").read_bytes() == Path("4.grmc").read_bytes()


def test_only_what_changed_is_trained_again(files, monkeypatch, tmp_path):
    monkeypatch.setenv("GRAMMARC_CACHE", str(tmp_path / "cache"))
    source = (
        "%let end = suffix(word, 1); list l:; 'x'; list unused:; 'x'; lexicon k:; * -> K; "
        "crf y:; %train 't.txt' word y; end & k; word = @l; crf z:; %train 'u.txt' word z; word"
    )

    def retrained(old="", new="", **data):
        nonlocal source
        source, found = source.replace(old, new), set()
        files({f"{name}.txt": text for name, text in data.items()})
        model_for(source, progress=lambda section, *_: found.add(section))
        return sorted(found)

    assert retrained(t=conll(corpus()), u=conll(corpus())) == ["crf y", "crf z"]
    assert retrained() == retrained("end & k", "end & k  # why") == retrained("unused:; 'x'", "unused:; 'y'") == []
    for change in [("word, 1", "word, 2"), ("l:; 'x'", "l:; 'Yy'"), ("-> K", "-> J"), ("end &", "end[1] &")]:
        assert retrained(*change) == ["crf y"], change
    assert retrained("word z; word", "word z; U#1:%x[0,0]") == retrained("[0,0]", "[1,0]") == ["crf z"]
    assert retrained(u=conll(corpus(seed=1))) == ["crf z"]
    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    monkeypatch.setattr(limits, "CACHE_BYTES", 1)
    assert retrained() == ["crf y", "crf z"]
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_load_takes_a_section_ready_trained(trained):
    model = trained("word", TRIPS)
    model.save("ready.grmc")
    Path("t.txt").unlink()
    source = "crf y:; %load 'ready.grmc'; brill y:; O -> B-PER if first"
    assert model_for(source).tagger().tag("to New York") == ["B-PER", "B-LOC", "I-LOC"]
    assert codes(source.replace("O ->", "B-LOK ->")) == ["unknown-tag"]
    assert codes("crf z:; %load 'ready.grmc'") == codes("crf y:; %load 'none.grmc'") == ["missing-file"]


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_an_interrupted_compile_leaves_the_old_model(files):
    source = "crf y:\n%train 't.txt' word y\n%algorithm perceptron\n%iterations 100000\nword[-2..2]"
    files({"t.txt": conll(corpus(size=3000)), "m.grm": source, "m.grmc": "old"})
    with subprocess.Popen([sys.executable, "-m", "grammarc", "compile", "m.grm"], stderr=subprocess.PIPE) as process:
        time.sleep(2.5)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode and Path("m.grmc").read_text() == "old"


def test_forgetting_words_changes_no_label(trained, monkeypatch):
    model = trained("lower(word)[-1..1]; suffix(word, 1..2); shape(word)")
    sentences = [[word for word, _ in rows] for rows in corpus(seed=3)]
    expected = pickle.loads(pickle.dumps(model)).tagger().tag_many(sentences)
    monkeypatch.setattr(hashes, "_REMEMBERED", 300)
    assert list(map(model.tagger().tag, sentences)) == expected
    ((_, remembered),) = model._stages[0].states.extractor._columns
    assert len(remembered._rows) <= 8


@pytest.mark.parametrize("name", ["b", "U1"])
@pytest.mark.parametrize("kind", ["crf", "classifier"])
def test_a_defined_name_beats_the_crfpp_line_that_is_spelt_alike(files, kind, name):
    files({"t.txt": "the D\n\ncat N\n\n" * 5})
    model = grammarc.compile_text(f"%let {name} = lower(word)\n{kind} tag:\n%train 't.txt' word tag\n{name}  # here")
    assert model.tagger("tag").tag("The Cat") == ["D", "N"]


def test_counts_must_be_whole_numbers(trained):
    tagger = trained("word").tagger()
    for call in (lambda: tagger.nbest("x", 2.5), lambda: tagger.tag_many(["x"], threads="2")):
        with pytest.raises(grammarc.InputError, match="whole number"):
            call()
