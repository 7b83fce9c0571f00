"""Each diagnostic that the reference lists is one that some source gets, at the level given there."""

import sys

import pytest

import grammarc
from grammarc.core.diagnostics import CODES
from tests.helpers import lines, model_for

SOURCES = {
    "syntax": "S -> (",
    "encoding": "S -> '\udce9'",
    "missing-file": "%import 'gone.grm'",
    "missing-extra": "%let root = lemma(word)",
    "import-cycle": "%import 'main.grm'",
    "partly-loaded": "lexicon tag:; %load 'two.grmc'",
    "bad-directive": "%strat S",
    "bad-regex": "S -> /(/",
    "unsupported": "S[F={a}] -> 'a'",
    "too-large": "S -> 'a'{999999999}",
    "empty-section": "chunk c:",
    "undefined-symbol": "S -> A",
    "empty-repeat": "S -> ('a'?)*",
    "probability-sum": "S -> 'a' [0.5]",
    "inconsistent-grammar": "S -> S S [0.6] | 'a'",
    "unit-cycle": "S -> S | 'a'",
    "unreachable-symbol": "S -> 'a'; B -> 'b'",
    "unproductive-symbol": "S -> 'a' S",
    "duplicate-rule": "S -> 'a' | 'a'",
    "likely-typo": "S -> 'a' [1] 'b'",
    "unknown-feature": "S -> A[G=u]; A[F=u] -> 'a'",
    "lone-variable": "S -> A[F=?x]; A[F=u] -> 'a'",
    "dead-rule": "S -> 'a' [1] | 'b'",
    "bad-rule": "S -> 'a'*?",
    "undefined-name": "S -> @city",
    "unknown-column": "S -> [colour = red]",
    "label-leak": "crf tag:; %train 'a.tagged'; tag[1]",
    "bad-data": "hmm tag:; %train 'empty.tagged'",
    "unparsed-data": "%train 'a.tok'; S -> 'b'",
    "unknown-tag": "lexicon tag:; * -> NN; chunk c:; X: {<VB>}",
    "not-cnf": "S -> 'a' 'b'",
    "unclear-head": "S -> head=A 'c'; A -> B B; B -> 'b'",
    "left-recursion": "S -> S 'a' | 'a'",
}


@pytest.mark.parametrize("code", CODES)
def test_the_code_is_raised(code, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    for name, text in {"main.grm": lines(SOURCES[code]), "a.tagged": "a/A", "empty.tagged": "", "a.tok": "a"}.items():
        (tmp_path / name).write_text(text, "utf-8", "surrogateescape")
    model_for("lexicon tag:; * -> A; lexicon tag:; 'b' -> B").save(tmp_path / "two.grmc")
    found = (grammarc.check_cnf if code == "not-cnf" else grammarc.check)(tmp_path / "main.grm")
    if code in ("bad-data", "unparsed-data"):  # checking reads no corpus
        with pytest.raises(grammarc.CompileError) as raised:
            grammarc.compile(tmp_path / "main.grm")
        found = raised.value.diagnostics
    assert (code, CODES[code].severity) in [(each.code, each.severity) for each in found]
