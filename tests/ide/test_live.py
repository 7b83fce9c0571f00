"""What runs a model for the editor, and that nothing else does."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from grammarc.analysis.program import analyse
from grammarc.compiler.model import build
from grammarc.core import limits
from grammarc.ide.workspace import Workspace
from grammarc.workbench.trial import trial
from grammarc_lsp import live

EXAMPLES = Path(__file__).parents[2] / "examples"


async def _tested(text, meanwhile=lambda workspace, tests: None):
    """The live diagnostics of a file, and its results."""
    workspace, path, done = Workspace(), os.path.realpath("main.grm"), asyncio.Event()
    tests = live.Live(workspace, done.set)
    workspace.edit(path, text)
    tests.changed()
    try:
        while not tests._worker._running and not done.is_set():
            await asyncio.sleep(0)
        meanwhile(workspace, tests)
        await asyncio.wait_for(done.wait(), 60)
    finally:
        tests.stop()
    return list(tests.diagnostics(workspace.program(path))), tests.results(workspace.program(path))


@pytest.mark.asyncio
async def test_endless_tests_are_stopped(files, monkeypatch):
    monkeypatch.setattr(limits, "LIVE_SECONDS", 1)
    (found,), _ = await _tested(f"S -> /(c+)+\\1d/\ntest main:\n  accept '{'c' * 60}'\n")
    assert (found.code, found.line) == ("tests-not-run", 2)
    assert "stopped after 1 seconds" in found.message


@pytest.mark.asyncio
async def test_an_edit_to_another_file_stops_no_tests(files, monkeypatch):
    def edit(workspace, tests):
        workspace.edit(os.path.realpath("other.grm"), "S -> 'b'")
        tests.changed()

    monkeypatch.setattr(live, "_GRACE", 0)
    found, (result,) = await _tested("S -> 'a'\ntest main:\n  accept 'a'\n", edit)
    assert (found, result.summary) == ([], "passed · 1 parse")


def test_only_files_that_are_named_matter(files):
    workspace = Workspace()
    workspace.edit(os.path.realpath("main.grm"), "%import 'words.cfg'\nS -> 'notes.txt'\n")
    matter = [workspace.may_depend_on([os.path.realpath(name)]) for name in ("words.cfg", "new.grm", "notes.txt")]
    assert matter == [True, True, False]


def _places(text, sentence):
    program = analyse("main.grm", text)
    answer = trial(program, build(program), sentence)
    nodes = [node for grammar in answer["grammars"] for node in grammar["trees"][0]["nodes"]]
    places = [each["location"] for each in answer["spans"] + nodes]
    return [place.source[place.column - 1 : place.end_column - 1] for place in places]


def test_a_chunk_points_to_the_rule_that_made_it(files):
    text = "chunk c:\n  NP: {<DT> <NN>}\n  NP: {<PRP>}\n"
    assert _places(text, "she/PRP saw/VBD a/DT bear/NN") == ["NP: {<PRP>}", "NP: {<DT> <NN>}"]


def test_a_node_points_to_its_alternative(files):
    text = "grammar g:\n  %hide H\n  S -> 'x' | H\n    | <NN> | <VB>\n  H -> A A\n  A -> 'a' | 'a' | 'b'+\n"
    assert _places(text, "go/VB") == ["<VB>"]
    assert _places(text, "a/X b/X") == ["H", "'a'", "'b'+"]


def test_the_server_itself_never_imports_numba():
    script = """
import sys, grammarc_lsp.features
from grammarc.ide.workspace import Workspace
for path in sys.argv[1:]:
    assert Workspace().views(path)[0].program.sections
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, *EXAMPLES.glob("*.grm")], check=True, timeout=120)
