import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ORDERS = "lexicon tag:\n /\\d+/ -> CD\n * -> NN\nchunk order:\n ITEM: {count=<CD> what=<NN>}\n"
COMMAND = [sys.executable, "-m", "grammarc", "run", "m.grm"]
needs_terminal = pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")


@pytest.fixture(autouse=True)
def _model(files):
    files({"m.grm": ORDERS})


def test_raw_text_to_json(cli):
    text = "Hello there.\r\n\r\nSend 3 péars"
    _, last = map(json.loads, cli("run", "m.grm", given=text).stdout.splitlines())
    (span,) = last["spans"]["order"]
    assert text[span["start_char"] : span["end_char"]] == span["text"] == "3 péars"
    assert last["fields"] == {"count": "3", "what": "péars"}


def test_every_line_has_its_row(cli):
    done = cli("run", "m.grm", "--from", "lines", "--to", "csv", given="3 figs\n \n=nothing")
    assert done.stdout == "text,count,what\n3 figs,3,figs\n,,\n'=nothing,,\n"
    assert (done.stderr, done.returncode) == ("3 lines: 1 blank, 1 unmatched\n", 0)


def test_sentences_with_no_parse_are_counted(cli, files):
    files({"g.grm": "S -> 'a' B\nB -> 'b'"})
    done = cli("run", "g.grm", "--from", "tokens", "--to", "penn", given="a b\nb a\n")
    assert done.stdout == "(S a (B b))\n(NOPARSE b a)\n"
    assert (done.stderr, done.returncode) == ("2 sentences: 1 with no parse\n", 0)


def test_files_columns_and_encodings(cli, files):
    files({"a.txt": "x três CD\nx figs NN\n".encode("latin-1"), "b.mrg": "(S (VB go))"})
    options = ["--columns", "_,word,tag", "--input-encoding", "latin-1", "--output-columns", "word,order"]
    assert cli("run", "m.grm", "a.txt", "b.mrg", *options, "--keep", "tag", "-o", "out.conll").returncode == 0
    assert Path("out.conll").read_text("utf-8") == "três\tB-ITEM\nfigs\tI-ITEM\n\ngo\tO\n\n"


def test_a_kept_column_must_be_in_the_input(cli):
    done = cli("run", "m.grm", "--keep", "tag", given="3 figs")
    assert (done.stderr, done.returncode) == ("error: <stdin> has no `tag` column to keep\n", 1)


def test_a_fault_in_the_data_leaves_the_output_alone(cli, files):
    files({"a.conll": "a A\nb\n", "out.csv": "old"})
    done = cli("run", "m.grm", "a.conll", "-o", "out.csv")
    assert (done.returncode, Path("out.csv").read_text()) == (1, "old") and "a.conll:2: " in done.stderr


@pytest.mark.parametrize(
    "call",
    ["-o m.grm", "a.txt -o ./a.txt", "b.txt", "--from csv", "--columns tag", "--keep tga", "--input-encoding hex"],
)
def test_wrong_calls(cli, files, call):
    files({"a.txt": "a"})
    assert cli("run", "m.grm", *call.split()).returncode == 2
    assert (Path("m.grm").read_text(), Path("a.txt").read_text()) == (ORDERS, "a")


def test_a_closed_pipe_ends_it_quietly(files):
    files({"a.txt": "Send 3 figs\n\n" * 20_000})
    with subprocess.Popen([*COMMAND, "a.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@needs_terminal
def test_typed_lines_are_answered_at_once():
    keyboard, terminal = os.openpty()
    with subprocess.Popen([*COMMAND, "--to", "tagged"], stdin=terminal, stdout=subprocess.PIPE) as process:
        for count in (b"3", b"4"):
            os.write(keyboard, count + b" figs\n")
            assert process.stdout.readline() == count + b"/CD figs/NN\n"
        os.write(keyboard, b"\x04")
        assert process.wait() == 0
    os.close(keyboard)
    os.close(terminal)


@needs_terminal
def test_a_terminal_shows_progress(files):
    files({"a.txt": "3 figs"})
    screen, terminal = os.openpty()
    subprocess.run([*COMMAND, "a.txt", "-o", "out.csv"], stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 1 << 16)
    assert b"100%" in shown
    os.close(screen)
    os.close(terminal)


def test_a_rewritten_token_gets_a_range_in_conllu(cli, files):
    files({"a.grm": "tokens:\n    'del' -> 'de' 'el'"})
    rows = [row.split("\t") for row in cli("run", "a.grm", "--to", "conllu", given="Voy del, mar").stdout.splitlines()]
    assert [(row[0], row[1], row[9]) for row in rows[1:-1]] == [
        ("1", "Voy", "_"),
        ("2-3", "del", "SpaceAfter=No"),
        ("2", "de", "_"),
        ("3", "el", "_"),
        ("4", ",", "_"),
        ("5", "mar", "_"),
    ]


def test_a_sentence_too_long_to_parse_is_counted_as_that(cli, files):
    files({"a.grm": "S -> 'a'+"})
    done = cli("run", "a.grm", "--from", "tokens", given="a " * 2_001 + "\nb\na")
    assert done.stderr == "3 sentences: 2 with no parse\n1 not tried, as longer than 2,000 tokens\n"
