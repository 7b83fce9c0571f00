import json
import os
from pathlib import Path

import pytest

import grammarc
from grammarc.workbench import grading
from tests.helpers import lines, transformed

GOOD = "S -> 'a' S | 'a'\n"
KEY = f"grammar key:\n{GOOD}test key:\n'a a' -> 1 parse\nreject '{'a' * 40}!'\nreject 'b'\ntodo accept 'c'\n"
SECRET = "hunter2"
SUBMISSIONS = {
    "good.grm": GOOD,
    "named.grm": f"grammar mine:\n{GOOD}",
    "wrong.grm": "S -> S S | 'a' | 'b'\ntest main:\naccept 'b'",
    "own-tests.grm": f"%allow nonsense\n{GOOD}test other:\n%import 'secret.txt'\n??? reject 'a'",
    "allows.grm": f"%allow undefined-symbol\n{GOOD}S -> X",
    "syntax.grm": "S -> 'a",
    "binary.grm": bytes(range(256)),
    "empty.grm": "",
    "slow.grm": f"{GOOD}S -> /(a+)+\\1b/",
    "import.grm": "%import 'key.grm'",
    "library.grm": f"%import english\n{GOOD}",
    "file.grm": f"{GOOD}list x:\n%file 'secret.txt'",
    "guess.grm": f"{GOOD}list x:\n%file 'secret.tx'",
    "train.grm": f"{GOOD}%train 'secret.*'",
    "load.grm": "%load 'key.grmc'",
    "last.grm": GOOD,
}


@pytest.fixture
def folder(files):
    # Submitted Python files must not stand in for modules.
    files(SUBMISSIONS | {"key.grm": KEY, "secret.txt": f"{SECRET}\t{SECRET}", "numpy.py": "raise SystemExit"})


def test_a_submission_fails_only_itself(folder):
    grammarc.compile("key.grm").save("key.grmc")
    Path("link.grm").symlink_to("key.grm")
    Path("folder.grm").mkdir()
    os.mkfifo("pipe.grm")
    paths = ["link.grm", "folder.grm", "pipe.grm", "missing.grm", "key.grmc", *SUBMISSIONS]
    found = grammarc.grade("key.grm", paths, time_limit=3)
    right = dict.fromkeys(["good.grm", "named.grm", "own-tests.grm", "last.grm"], ["passed"] * 3)
    others = {"wrong.grm": ["passed", "passed", "failed"], "slow.grm": ["passed", "timeout", "timeout"]}
    statuses = {each.path: [mark.status for mark in each.marks] for each in found}
    assert statuses == dict.fromkeys(paths, ["error"] * 3) | right | others
    faults = {each.path: each.fault for each in found}
    assert faults["file.grm"] == faults["guess.grm"]
    assert all("cannot use" in faults[f"{name}.grm"] for name in ["import", "library", "file", "train", "load"])
    assert SECRET not in repr(found)


def test_a_process_that_dies_is_replaced(folder, monkeypatch):
    send = grading._Worker._send

    def fatal(worker, job):
        if job == "wrong.grm":
            worker._process.kill()
        send(worker, job)

    monkeypatch.setattr(grading._Worker, "_send", fatal)
    lost, after = grammarc.grade("key.grm", ["wrong.grm", "good.grm"])
    assert (lost.passed, "ended" in lost.fault, after.passed) == (0, True, 3)


def test_the_command_takes_many_files_and_shows_names_as_text(cli, files):
    names = ["[red]a.grm", "b\x1b[2J\n.grm", *(f"{number}.grm" for number in range(28))]
    files({"key.grm": KEY} | dict.fromkeys(names, GOOD))
    done = cli("test", "key.grm", "--against", *names, "--time-limit", "60")
    assert done.returncode == 0
    assert done.stdout.count("3/3") == 30
    assert "[red]a.grm" in done.stdout
    assert "\x1b" not in done.stdout
    done = cli("test", "--against=1.grm", "2.grm", "--cnf", "--format", "json", "key.grm")
    assert done.returncode == 1
    assert [(each["path"], each["passed"]) for each in json.loads(done.stdout)] == [("1.grm", 0), ("2.grm", 0)]


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        ("S -> A A | 'a' |; A -> A A | <NN>", []),
        ("S -> S S | 'a' | ε", [18]),
        ("S -> A | 'a' A | A A A | A A? | 'a'; A -> 'a'", [6, 10, 18, 26]),
    ],
)
def test_cnf(files, source, columns):
    files({"g.grm": lines(source), "cnf.grm": transformed(source, "cnf")})
    assert [each.column for each in grammarc.check_cnf("g.grm") if each.code == "not-cnf"] == columns
    assert "not-cnf" not in [each.code for each in grammarc.check_cnf("cnf.grm")]


def test_a_folder_is_told_from_its_files(files):
    files({"key.grm": "S -> 'a'\ntest main:\naccept 'a'", "class/a.grm": "S -> 'a'"})
    assert "add /*" in grammarc.grade("key.grm", ["class"])[0].fault
