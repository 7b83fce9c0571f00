"""`%import english`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarc
from benchmarks import english
from grammarc.analysis.program import analyse
from grammarc.compiler.model import build
from grammarc.core import library
from grammarc.corpus.reading import read
from grammarc.runtime.kernels import jit
from grammarc.runtime.tokenizer import Tokenizer, TokenRule
from grammarc.workbench.examples import outcomes
from tests.helpers import codes, diagnostics, lines, model_for, transformed

needs_ewt = pytest.mark.skipif(not english.DEV.is_file(), reason="needs ewt/dev.conllu: set CORPORA")
BOOKINGS = "to TO O\nBoston NNP B-city\n\nfrom IN O\nOslo NNP B-city\n"


def with_english(source=""):
    return model_for(f"%import english; {source}")


def test_raw_text_gets_tokens_and_both_kinds_of_tag():
    model = with_english("chunk words:; STOP: {@stopword+}")
    first, second = model("Dr. Lee didn’t buy the well-known book. She has left.")
    assert first["word"] == ["Dr.", "Lee", "did", "n’t", "buy", "the", "well", "-", "known", "book", "."]
    assert [span.text for span in first.spans()] == ["didn’t", "the"]
    assert (second["tag"], second["upos"]) == (["PRP", "VBZ", "VBN", "."], ["PRON", "AUX", "VERB", "PUNCT"])
    assert sum(path.stat().st_size for path in library.FOLDER.iterdir()) <= 4_000_000


@needs_ewt
def test_accuracy_on_ewt():
    model, gold, raw = with_english(), list(read(english.DEV)), english.raw_text(english.DEV)
    words = [sentence["word"] for sentence in gold]
    assert english.accuracy(model.tagger("tag").tag_many(words), gold) >= 93.5
    assert english.accuracy(model.tagger("upos").tag_many(words), gold, "upos") >= 93.5
    found = [sentence.offsets for sentence in model.tokenizer.sentences(raw.text)]
    assert english.f1({bounds for offsets in found for bounds in offsets}, raw.tokens) >= 97
    assert english.f1({(offsets[0][0], offsets[-1][1]) for offsets in found}, raw.sentences) >= 85


@pytest.mark.parametrize("override", ["brill tag:; NN -> VB", "lexicon tag:; 'cat' -> VB"])
def test_upos_follows_overridden_tags(override):
    model = with_english(f"{override}; chunk c:; V: {{[upos = VERB]}}")
    (sentence,) = model("the cat")
    assert (sentence["tag"], sentence["upos"], sentence["c"]) == (["DT", "VB"], ["DET", "VERB"], ["O", "B-V"])
    assert model.sections.count(("lexicon", "upos")) == 1


def test_an_override_may_read_upos_and_upos_may_be_overridden():
    (sentence,) = with_english("brill tag:; * -> VB if upos[-1] = DET")("the cat")
    assert sentence["upos"] == ["DET", "VERB"]
    (sentence,) = with_english("lexicon upos:; 'the' -> X; brill tag:; NN -> VB")("the cat")
    assert sentence["upos"][0] == "X"


def test_checks_know_its_tags_and_its_name():
    assert codes("%import english; chunk c:; A: {<NNS> <PRP$> [upos = NOUN]}") == []
    assert codes("%import english; chunk c:; A: {<NNX> [upos = NOUM]}") == ["unknown-tag"] * 2
    assert "`english`" in diagnostics("%import englsh", "missing-file")[0].hint


def test_it_keeps_out_of_the_way(files):
    files({"b.txt": BOOKINGS})
    crf = "crf ner:; %train 'b.txt' word tag ner; word"
    assert (with_english().tagger().name, with_english().columns, with_english().fields) == ("tag", ["tag", "upos"], [])
    model = with_english(crf)
    assert model.tagger().name == grammarc.evaluate(model, "b.txt", columns=["word", "tag", "ner"]).section == "ner"
    assert model.fields == ["city"]
    ours, alone = (each.run([["Zyx", "blorf"]], confidence=True)[0].confidence for each in (model, model_for(crf)))
    assert ours == alone
    own = with_english("lexicon tag:; * -> W; list stopword:; 'cat'; chunk c:; S: {@stopword}")("the cat Cat")[0]
    assert (own["upos"], own["c"]) == (["X"] * 3, ["B-S", "B-S", "O"])


def test_list_entries_are_cut_by_its_tokeniser():
    model = with_english("""list city:; 'Winston-Salem' | "St. John's"; chunk c:; C: {@city}""")
    assert [span.text for span in model("Winston-Salem or St. John's")[0].spans()] == ["Winston-Salem", "St. John's"]


def test_export_and_transform_give_the_import_back():
    source = "%import english; tokens:; keep 'C++'; list stopword:; 'um'; brill tag:; NN -> VB; grammar g:; S -> <VB>+"
    text = grammarc.export(model_for(source))
    assert sorted(text.split()) == sorted(lines(source).split())
    assert grammarc.export(grammarc.compile_text(text)) == text
    assert grammarc.export(with_english()) == "%import english\n"
    cnf = transformed(source, "cnf")
    assert cnf.startswith("%import english\n") and "upos" not in cnf and "%load" not in cnf
    assert grammarc.compile_text(cnf).parser().accepts("cat")


def test_a_model_is_the_same_wherever_grammarc_is_installed(files):
    files({"a.grm": lines("%import english; tokens:; keep 'C++'; brill tag:; NN -> VB")})
    shutil.copytree(library.FOLDER.parent, "deep/site/grammarc", ignore=shutil.ignore_patterns("*.nb?"))
    script = "import grammarc; assert 'deep' in grammarc.__file__; grammarc.compile('a.grm').save('there.grmc')"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "deep/site"}, check=True)
    model = grammarc.compile("a.grm")
    model.save("here.grmc")
    assert Path("here.grmc").read_bytes() == Path("there.grmc").read_bytes()
    assert {rule.path for rule in model.rules("tag")} == {"<stdlib>/english_training.grm", "a.grm"}


def test_a_small_job_needs_no_numba_and_gives_the_same_scores(monkeypatch):
    text = "Time flies like a zorbish arrow, or so they say."
    compiled = with_english().tagger().marginals(text)
    monkeypatch.setattr(jit.Budget, "seconds", 0.15)
    monkeypatch.setattr(jit.time, "perf_counter", lambda: 0)  # so that only announced work uses the budget up
    interpreted = with_english().tagger().marginals(text)
    assert jit.interpreting() and interpreted == [pytest.approx(each, abs=1e-6) for each in compiled]


def test_every_kind_of_section_in_one_file(files):
    files({"cities.txt": "Oslo\n", "bookings.conll": BOOKINGS})
    source = """%import english
        \rlist city:; 'Boston' | 'Denver' | 'New York'; %file 'cities.txt'
        \rbrill tag:; * -> VB if first and word = 'book'i
        \rchunk phrases:; TRIP: {'from' origin=@city 'to' destination=@city}; NP: {<DT>? <JJ>* <NN.*>+}
        \rgrammar request:; S -> <VB> NP [0.8] | NP [0.2]; NP -> NP PP [0.3] | <DT> <NN> [0.4] | @city [0.3]
        PP -> 'from' NP | 'to' NP
        \rcrf ner:; %train 'bookings.conll' word tag ner; word[-2..2]; tag[-1] & tag; suffix(lower(word), 1..3)
        word = @city
        \rtest phrases:; 'Book a flight from Boston to New York' -> Book [NP a flight] [TRIP from Boston to New York]"""
    program = analyse("<text>", lines(source))
    model = build(program)
    assert [outcome.status for outcome in outcomes(program, model)] == ["passed"]
    assert model("Book a flight from Boston to New York")[0].tree()


LETTERS = st.text("aA1s", min_size=1, max_size=2)
ACTIONS = st.sampled_from(["abbreviation", "keep", "prefix", "suffix", "infix", "split"])


@given(st.lists(st.tuples(ACTIONS, st.sampled_from(["word", "regex"]), LETTERS, st.booleans()), max_size=3), st.data())
def test_the_short_cut_for_plain_words_changes_no_token(rules, data):
    tokenizer = Tokenizer([TokenRule(*rule, ("x", "y") * (rule[0] == "split")) for rule in rules])
    pieces = st.sampled_from(["a", "S", *(rule[2] for rule in rules)])
    word = "".join(data.draw(st.lists(pieces, min_size=1, max_size=3)))
    assert tokenizer.cut(word) == [token for token, _, _ in tokenizer._cache._tokens(word)]


def test_its_tags_can_be_explained(cli, files):
    """This fails if english.grmc is older than the tables that a `crf` now has: run `make english`."""
    files({"a.grm": "%import english"})
    assert "<stdlib>/english_training.grm:" in cli("explain", "a.grm", "the cat").stdout


def test_the_library_is_utf_8_whatever_the_users_encoding(files):
    source, text = "%import english", "“It’s late,” she said — café…"
    files({"wide.grm": source.encode("utf-16"), "narrow.grm": source})
    expected = grammarc.compile_text(source)(text)[0].columns
    assert grammarc.compile("wide.grm", encoding="utf-16")(text)[0].columns == expected
    assert grammarc.compile("narrow.grm", encoding="cp1252")(text)[0].columns == expected
