"""Each refusal is a message, and comes within a cap on memory and processor time."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import grammarc
from grammarc.core import limits, modelfile

resource = pytest.importorskip("resource")
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts all memory towards RLIMIT_DATA"),
    pytest.mark.usefixtures("files"),
]

MEMORY, SECONDS = 512 << 20, 20
DEEP = 30_000
TAGGER = "lexicon tag:\n    * -> N"


def capped(source, command="compile a.grm", given=""):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    Path("a.grm").write_text(source)
    Path("given").write_text(given)
    call = [sys.executable, "-m", "grammarc", *command.split()]
    return subprocess.run(call, input=given, capture_output=True, text=True, preexec_fn=cap)


def refusal(*arguments):
    done = capped(*arguments)
    said = done.stdout + done.stderr
    assert done.returncode == 1 and "Traceback" not in said and len(said) < 10_000, said[-500:]
    return said


def doubling(first, joint):
    return f"%let a0 = {first}\n" + "".join(f"%let a{n + 1} = a{n} {joint} a{n}\n" for n in range(60))


def envelope(size):
    return modelfile.MAGIC + struct.pack("<IIQQ", 1, 0, 0, size)


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("", "compile large"),
        ("", "fmt large"),
        ("%import 'large'", "check a.grm"),
        ("list a:\n    %file 'large'", "check a.grm"),
        ("S -> N[NUM=sg]\n%file 'large'", "check a.grm"),
    ],
)
def test_large_source_and_side_files(source, command):
    Path("large").touch()
    os.truncate("large", 2 * MEMORY)
    assert "larger than 64 MiB" in refusal(source, command)


@pytest.mark.parametrize("command", ["run large.grmc", "check a.grm"])
@pytest.mark.parametrize(
    ("start", "size", "message"),
    [
        (b"", 2 * MEMORY, "not a grammarc model"),
        (envelope(8 << 30), 100, "cut short"),
        (envelope(limits.MODEL_BYTES + 1), limits.MODEL_BYTES + 33, "larger than 16 GiB"),
    ],
    ids=["other", "cut", "vast"],
)
def test_large_model_files(command, start, size, message):
    Path("large.grmc").write_bytes(start)
    os.truncate("large.grmc", size)  # a hole, which takes no room
    try:
        assert message in refusal("crf tag:\n    %load 'large.grmc'", command)
    finally:
        Path("large.grmc").unlink()


def test_no_model_is_saved_that_would_be_refused(monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 100)
    with pytest.raises(grammarc.LimitError, match="this model is larger"):
        grammarc.compile_text(TAGGER).save("a.grmc")


SOURCES = {
    "groups": ("S -> " + "a=(" * DEEP + "'a'" + ")" * DEEP, "groups may nest 5,000 deep"),
    "chunk groups": ("chunk c:\n    X: {" + "('a' " * DEEP + ")?" * DEEP + "}", "groups may nest 5,000 deep"),
    "conditions": ("S -> [" + "not " * DEEP + "first]", "a condition may nest 100 deep"),
    "functions": ("S -> [" + "lower(" * DEEP + "word" + ")" * DEEP + " = 'a']", "functions may nest 100 deep"),
    "bundles": ("S -> A" + "[F=" * DEEP + "a" + "]" * DEEP, "features may nest 8 deep"),
    "regexes": ("S -> /" + "(" * DEEP + ")" * DEEP + "/", "nested too deeply"),
    "a count": ("S -> 'a'{99999999999}", "a count may be 1,000"),
    "many counts": ("S -> " + " ".join(f"'a{n}'{{1,1000}}" for n in range(1_000)), "may add up to 100,000"),
    "counts of counts": ("chunk c:\n    X: {(('a'{1000}){1000}){1000}}", "more than 50,000 states"),
    "doubled patterns": (doubling("'a' 'b'", "") + "chunk c:\n    X: {a60}", "more than 50,000 states"),
    "doubled conditions": (doubling("first", "or") + "S -> [a60]", "this condition is too large"),
    "states": ("hmm t:\n" + "".join(f"    S{n} -> S{n} | 'a'\n" for n in range(5_000)), "2,000 states at most"),
    "plain rules": (
        "S -> T[A=?a, B=?b, C=?c, D=?d] T[A=?a, B=?b, C=?c, D=?d]\n"
        "T[A=?a, B=?b, C=?c, D=?d] -> W[F=?a] W[F=?b] W[F=?c] W[F=?d]\n"
        + "".join(f"W[F=v{n}] -> 'w{n}'\n" for n in range(100)),
        "100,000 for a rule",
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_nesting_counts_and_tables_in_source(name):
    source, message = SOURCES[name]
    assert message in refusal(source)


def test_the_deepest_groups_compile():
    depth = limits.GROUP_NESTING
    assert grammarc.compile_text("S -> " + "(" * depth + "'a'" + ")" * depth).parser().count("a") == 1


@pytest.mark.parametrize(
    ("format", "piece", "times", "end", "message"),
    [
        ("penn", "(A ", 5_000_000, "a)", "more than 2,000,000 nodes"),
        ("penn", "(A (B b)", 1_500_000, "", "more than 2,000,000 nodes"),
        ("jsonl", "[", 1_000_000, "", "nested too deeply"),
        ("jsonl", "[", 17_000_000, "", "16,000,000 characters"),
        ("tokens", "a ", 9_000_000, "", "16,000,000 characters"),
        ("conll", "word tag\n", 2_000_000, "", "16,000,000 characters"),
        ("text", "words ", 1_000_000, "", "1,000,000 characters"),
        ("lines", "a", 3_000_000, "", "1,000,000 characters"),
    ],
)
def test_nesting_and_sentence_length_in_corpora(format, piece, times, end, message):
    assert message in refusal(TAGGER, f"run a.grm --from {format}", piece * times + end)


def test_a_long_sentence_to_parse():
    assert "2,000 tokens at most" in refusal("S -> S S | 'a'", "parse a.grm", "a " * 400_000)


@pytest.mark.parametrize(
    ("kind", "labels", "message"),
    [("crf", 20_000, "20,000 labels"), ("hmm", 20_000, "20,000 labels"), ("hmm", 1_999, "would pass 1 GiB")],
)
def test_tables_that_training_would_make(kind, labels, message):
    rows = "".join(f"a t{n % labels}\na t{n // labels}\n\n" for n in range(80_000))
    assert message in refusal(
        f"{kind} t:\n    %train 'given' word t\n" + "    word" * (kind == "crf"), "compile a.grm", rows
    )


def test_too_little_memory_within_the_limits_is_a_message():
    Path("large.grmc").write_bytes(envelope(2 * MEMORY))
    os.truncate("large.grmc", 2 * MEMORY + 32)
    assert refusal("", "run large.grmc") == "error: this machine has too little memory for the job\n"


def test_regexes_that_backtrack_are_quick_on_long_words():
    source = "lexicon tag:\n    /(\\d+,?)+/ -> CD\n    /(\\w+-?)+/ -> NN\n    /.*1.*2.*x/ -> X\n    * -> SYM"
    words = ["1,234" * 2_000, "1234" * 2_500 + "y", "1234" * 2_500 + "%"]
    done = capped(source, "run a.grm --from tokens --to tagged", " ".join(words))
    assert [token.rpartition("/")[2] for token in done.stdout.split()] == ["CD", "NN", "SYM"]
