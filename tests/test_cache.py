"""The training cache gives what training would, and keeps within its size."""

import os
from pathlib import Path

import pytest

import grammarc
from grammarc.analysis.program import analyse
from grammarc.compiler import cache
from grammarc.compiler.model import build_cached
from grammarc.core import limits
from grammarc.core.errors import NotTrained
from grammarc.runtime.storage import to_bytes
from tests.helpers import lines, model_for

DATA = {
    "t": "The D\ncats N\n\nDogs N\nnap V\n\ncats N\nnap V\n",
    "raw": "We saw St. Paul there. He left for Oz. Then we ate.\n",
    "pair": "a b\n",
    "names": "cats\n",
}
CRF = "crf y:; %train 't' word y; "
ARCS = "%input deprel; grammar g:; S -> head='a' one='b'; "

# The source, any further files, and an edit that is made wherever it fits.
EDITS = {
    "data": (CRF + "word", {}, "nap V", "nap N"),
    "list file": ("list l:; %file 'names'; " + CRF + "word = @l", {"names": "The"}, "The", "nap"),
    "list of a let": ("%let is = word = @l; list l:; 'Dogs'; " + CRF + "is", {}, "'Dogs'", "'nap'"),
    "list of a supplier": ("list l:; 'nap'; lexicon k:; @l -> K; " + CRF + "k", {}, "'nap'", "'cats'"),
    "import": ("%import 'i'; " + CRF + "k", {"i": "lexicon k:\n 'nap' -> K"}, "'nap'", "'cats'"),
    "tokens": ("tokens:; abbreviation 'Zz.'; ngram n:; %train 'raw'", {}, "Zz.", "Oz."),
    "literal with a stop": ("list l:; 'Zz. Then'; ngram n:; %format text; %train 'raw'", {}, "Zz.", "Oz."),
    "renamed lets": (
        "%let p = first; %let q = last; %let x1 = p; %let x2 = q; " + CRF + "x1 & word; x2",
        {},
        "x1 = p\n%let x2",
        "x2 = p\n%let x1",
    ),
    "decomposed let": ("%let e\u0301 = suffix(word, 1); " + CRF + "e\u0301", {}, "word, 1", "word, 2"),
    "hash in a literal": (CRF + "word = „#“ | 'nap'", {}, "'nap'", "'cats'"),
    "arcs of a grammar": (ARCS + "vectors v:; %train 'pair'; deprel", {}, "one=", "other="),
    "quoted comment": ("lexicon y:; * -> N; brill y:; %train 't' word y; N -> D if first # one; word", {}, "one", "2"),
}


@pytest.fixture(autouse=True)
def _own_cache(files, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAMMARC_CACHE", str(tmp_path / "cache"))
    files(DATA)


def is_cached(source):
    try:
        return bool(build_cached(analyse("<text>", lines(source))))
    except NotTrained:
        return False


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_gives_what_training_afresh_does(name, files, monkeypatch):
    source, more, old, new = EDITS[name]
    texts = DATA | more | {"a.grm": lines(source)}
    files(texts)
    before = grammarc.compile("a.grm").tables
    files({path: text.replace(old, new) for path, text in texts.items()})
    after = to_bytes(grammarc.compile("a.grm").tables)
    monkeypatch.setenv("GRAMMARC_CACHE", "")
    fresh = grammarc.compile("a.grm").tables
    assert after == to_bytes(fresh)
    assert learnt(before) != learnt(fresh), "this edit shows nothing"


def learnt(sections):
    tables = [each for each in sections if each.kind != "let"][-1]
    return tables.facts, {name: a.tobytes() for name, a in tables.arrays.items() if name not in ("written", "needs")}


def test_a_loaded_supplier_is_in_the_key():
    source = "lexicon k:; %load 'k.grmc'; " + CRF + "k"
    model_for("lexicon k:; 'nap' -> K").save("k.grmc")
    model_for(source)
    assert is_cached(source)
    model_for("lexicon k:; 'cats' -> K").save("k.grmc")
    assert not is_cached(source)


@pytest.mark.parametrize("library", ["PyStemmer", "simplemma", "scikit_learn"])
def test_another_version_of_a_library_trains_again(library, files, monkeypatch):
    monkeypatch.setattr(cache, "_software", cache._software.__wrapped__)
    model_for(CRF + "stem(word)")
    assert is_cached(CRF + "stem(word)")
    files({f"site/{library}-99.dist-info/METADATA": f"Name: {library}\nVersion: 99\n"})
    monkeypatch.syspath_prepend("site")
    assert not is_cached(CRF + "stem(word)")


def test_a_treebank_with_only_universal_tags_is_cached(files):
    files({"u.conllu": "1\tcats\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tnap\t_\tVERB\t_\t_\t0\troot\t_\t_\n"})
    model_for("dependencies d:; %train 'u.conllu'")
    assert is_cached("dependencies d:; %train 'u.conllu'")


def test_what_was_used_longest_ago_goes_first(files, monkeypatch):
    sources = [f"lexicon {name}:; %train 't' word {name}" for name in "abc"]
    files({"cache/other.trained": "not ours"})
    for source in sources[:2]:
        model_for(source)
    for path in Path("cache").iterdir():
        os.utime(path, (0, 0))
    monkeypatch.setattr(limits, "CACHE_BYTES", sum(path.stat().st_size for path in Path("cache").iterdir()))
    model_for(sources[0])
    model_for(sources[2])
    assert list(map(is_cached, sources)) == [True, False, True]
    assert Path("cache/other.trained").exists()
