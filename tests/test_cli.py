import json
import subprocess
import sys
from pathlib import Path

import pytest

SUMS = "S -> S '+' S [0.4] | 'n' [0.5] | '(' S ')'"


def test_check_formats_and_statuses(cli, files):
    files({"ok.grm": SUMS, "warn.grm": "S -> 'a' | 'a'", "a,b.grm": "S -> `50%`"})
    assert [cli("check", *call).returncode for call in (["ok.grm", "warn.grm"], ["--strict", "warn.grm"])] == [0, 1]
    assert cli("check", "a,b.grm", "--allow", "undefined-symbol").returncode == 0
    (found,) = json.loads(cli("check", "warn.grm", "--format", "json").stdout)
    assert [found[key] for key in ("code", "severity", "path", "line", "column")] == [
        *("duplicate-rule", "warning", "warn.grm", 1, 12)
    ]
    assert found["fixes"][0]["edits"][0]["text"] == ""
    done = cli("check", "a,b.grm", "--format", "github")
    assert done.stdout.startswith("::error file=a%2Cb.grm,line=1,col=6,title=undefined-symbol::`50%25` has no rule%0A")
    assert done.returncode == 1


def test_compile_then_parse(cli, files):
    files({"g.grm": SUMS})
    assert cli("compile", "g.grm").returncode == 0
    assert cli("parse", "g.grmc", "( n )", "--logprob").stdout == "-2.995732\t(S -LRB- (S n) -RRB-)\n"
    assert cli("parse", "g.grmc", "n + n + n + n", "--count").stdout == "5\n"
    assert len(cli("parse", "g.grmc", "n + n + n + n", "--best", "3").stdout.splitlines()) == 3


def test_each_line_of_input_has_its_line_of_output(cli, files):
    files({"g.grm": SUMS})
    given = b"\xef\xbb\xbfn\r\n\r\nn +\r\n\xe9\r\nn + n"
    done = cli("parse", "g.grm", given=given)
    assert (done.stdout, done.returncode) == ("(S n)\n\n\n\n(S (S n) + (S n))\n", 1)
    assert "line 3: no parse" in done.stderr and "line 4: this sentence is not UTF-8" in done.stderr
    assert cli("parse", "g.grm", "--count", given=given).stdout == "1\n\n0\n\n1\n"


def test_tagged_input(cli, files):
    files({"g.grm": "NP -> <CD> <NNS>"})
    assert cli("parse", "g.grm", "1/2/CD cups/NNS").stdout == "(NP 1/2 cups)\n"
    assert "word/TAG" in cli("parse", "g.grm", "two cups").stderr


@pytest.mark.parametrize(
    ("call", "status", "said"),
    [
        ("compile bad.grm", 1, "`A` has no rule"),
        ("compile none.grm", 1, "no such file"),
        ("compile loop.grm -o bad.grm", 2, "not overwritten"),
        ("compile loop.grm -o bad.grm/x", 1, "cannot write"),
        ("check fake.grmc", 2, "reads source"),
        ("check loop.grm --encoding nonsense", 2, "no text encoding"),
        ("check loop.grm --allow syntax", 2, "cannot be allowed"),
        ("parse fake.grmc a", 1, "not a grammarc model"),
        ("parse loop.grm a --all", 1, "infinitely many"),
        ("parse loop.grm a --all --count", 2, "only one of"),
        ("parse loop.grm a --section other", 2, "no grammar `other`"),
        ("transform loop.grm", 2, "give one of"),
    ],
)
def test_faults(cli, files, call, status, said):
    files({"bad.grm": "S -> A", "loop.grm": "S -> S | 'a'", "fake.grmc": "text"})
    done = cli(*call.split())
    assert (done.returncode, done.stdout) == (status, "")
    assert said in done.stderr
    assert Path("bad.grm").read_text() == "S -> A" and not Path("bad.grmc").exists()


def test_a_closed_pipe_ends_quietly(files):
    files({"g.grm": "S -> 'a' S S | 'a' | ε"})
    command = [sys.executable, "-m", "grammarc", "parse", "g.grm", "a " * 20, "--all"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_names_and_arguments_are_utf8_under_an_ascii_locale(cli, files, monkeypatch):
    files({"größe.grm": "%import 'wörter.grm'\nS -> N 'wächst'", "wörter.grm": "N -> 'Bär'"})
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert cli("compile", "größe.grm").stderr == "wrote größe.grmc\n"
    assert cli("parse", "größe.grmc", "Bär wächst").stdout == "(S (N Bär) wächst)\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ex", "plain,explain plain,export"),
        ("check --format g", "plain,github"),
        ("check --allow undefined-s", "plain,undefined-symbol"),
        ("parse --tr", "plain,--trace"),
        ("parse pe", "file,pe"),
        ("test key.grm --against pe", "file,pe"),
        ("test key.grm --against a.grm pe", "file,pe"),
    ],
)
def test_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_GRAMMARC_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"grammarc {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().stdout.split() == offered.split()
