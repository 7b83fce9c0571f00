"""`test` sections, and the examples that ship."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from grammarc.analysis.program import analyse
from grammarc.compiler.model import build
from grammarc.workbench.examples import outcomes
from tests.helpers import lines

EXAMPLES = Path(__file__).parents[1] / "examples"
SOURCE = """S -> S S [0.25] | x=/\\d/ [0.5] | '(' [0.25]
lexicon tag:; '#' -> '#'; * -> N
chunk c:; %number n; A: {n=/\\d.*/}; B: {<A> (w=/[a-z]/)*}"""


def statuses(source):
    program = analyse("<text>", lines(source))
    return [outcome.status for outcome in outcomes(program, build(program))]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.grm")), ids=lambda path: path.name)
def test_each_example_passes_its_own_tests(path):
    program = analyse(str(path))
    assert [str(found) for found in program.diagnostics if found.severity != "info"] == []
    found = list(outcomes(program, build(program)))
    assert found and [outcome for outcome in found if not outcome.ok] == []


@pytest.mark.parametrize(
    ("section", "right", "wrong"),
    [
        ("main", "accept '1 2'", "accept 'x'"),
        ("main", "reject 'x'", "reject '1'"),
        ("main", "'1 2 3' -> 2 parses", "'1 2 3' -> 1 parse"),
        ("main", "'x' -> 0 parses", "'1' -> infinitely many parses"),
        ("main", "'1 (' -> (S(S 1) \\;  (S -LRB-))  # why", "'1 2' -> (S 1 2)"),
        ("main", "'1 2' -> probability 0.06", "'1 2' -> probability 0.060"),
        ("main", "'1 2 3' -> total 1/64", "'1 2 3' -> total 7.8e-3"),
        ("main", "'1 2' -> {x: ['1', '2']}", "'1 2' -> {x: '1'}"),
        ("tag", "'# a/b' -> #/# a/b/N", "'a' -> a/V"),
        ("c", "'1 #' -> [B [A 1]] '#'", "'1 #' -> [B [A 1]] #"),
        ("c", "'1 a !' -> [B [A 1] a] !", "'1 a' -> [A 1] a"),
        ("c", "'1/3 a' -> {'n': 0.3333, w: ['a']}", "'1 a' -> {n: 1}"),
        ("c", "'a' -> {}", "'2' -> {n: '2'}"),
        ("c", "reject tagged 'a/X'", "accept 'a'"),
        ("tokens", "'Hi, you. Go!' -> Hi , you . || Go !", "'a,' -> a,"),
    ],
)
def test_each_form_can_pass_and_fail(section, right, wrong):
    source = f"{SOURCE}; test {section}:; {right}; {wrong}; todo {right}; todo {wrong}"
    assert statuses(source) == ["passed", "failed", "done", "todo"]


def test_the_command_shows_expected_beside_actual(cli, files, snapshot):
    files(
        {
            "g.grm": lines(f"{SOURCE}; test c:; '1 a' -> [B [A 1]] a; 'a' -> a; test main:; accept '1 x'"),
            "no.grm": "S -> 'a'",
        }
    )
    done = cli("test", "g.grm")
    assert (done.stdout, done.returncode) == (snapshot, 1)
    found = json.loads(cli("test", "g.grm", "--format", "json").stdout)
    assert [(each["line"], each["status"]) for each in found] == [(10, "failed"), (11, "passed"), (13, "failed")]
    assert cli("test", "no.grm").returncode == 1


def test_every_recipe_line_gives_its_row(cli):
    text = (EXAMPLES / "recipes.txt").read_text("utf-8")
    rows = cli("run", EXAMPLES / "recipes.grm", "--from", "lines", "--to", "csv", given=text * 50).stdout.splitlines()
    assert len(rows) == 1 + 50 * text.count("\n")
    assert rows[:2] == [
        "text,quantity,unit,ingredient,comment",
        '"1½ cups all-purpose flour, sifted",1.5,cup,all-purpose flour,sifted',
    ]


def test_the_embedding_program_prints_the_bookings(cli, tmp_path):
    assert cli("compile", EXAMPLES / "flights.grm", "-o", tmp_path / "flights.grmc").returncode == 0
    command = [sys.executable, "-X", "utf8", EXAMPLES / "embed.py", tmp_path / "flights.grmc"]
    printed = subprocess.check_output(command, input=(EXAMPLES / "flights.txt").read_bytes()).splitlines()
    assert [json.loads(line) for line in printed[1::2]] == [
        {"seats": 2, "origin": "Boston", "destination": "New York", "date": "Friday"},
        {"seats": 1, "cabin": "business", "destination": "São Paulo", "origin": "St. Louis", "date": "3 May"},
        {"origin": "Los Angeles", "destination": "Tokyo", "date": "tomorrow"},
        {"seats": 4, "destination": "Tbilisi", "cabin": "economy"},
    ]
