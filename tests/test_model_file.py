import math
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import grammarc
from grammarc import ModelFileError
from grammarc.core import modelfile
from grammarc.core.kinds import KINDS
from grammarc.runtime.storage import from_bytes, to_bytes

FORMATS = Path(__file__).with_name("formats")
SOURCE = FORMATS / "1.grm"
TEXT = "Dr. Kim to book a flight to NYC today."


@pytest.fixture(scope="module")
def saved():
    return to_bytes(grammarc.compile(SOURCE)._tables)


@pytest.fixture(scope="module")
def model():
    return grammarc.load(FORMATS / "1.grmc")


def test_there_is_a_saved_file_of_each_format():
    assert sorted(int(path.stem) for path in FORMATS.glob("*.grmc")) == list(range(1, modelfile.VERSION + 1))


def test_the_newest_format_has_every_kind():
    model = grammarc.load(FORMATS / f"{modelfile.VERSION}.grmc")
    assert {kind for kind, _ in model.sections} == {*KINDS, "let"} - {"test"}


def test_rules(model):
    parser = pickle.loads(pickle.dumps(model)).parser("trips")
    tree = parser.parse("FLY 2 to New York")
    assert (str(tree), tree.fields) == ("(S FLY 2 (To to New York))", {"seats": "2", "city": "New York"})
    assert (tree.logprob, parser.logprob("fly")) == pytest.approx((math.log(1 / 4), math.log(1 / 6)))
    assert parser.count("fly") == math.inf
    assert model.parser("nouns").count([("a", "DT"), ("dog", "NN")]) == 1
    (sentence,) = model(TEXT)
    assert sentence["tag"] == ["NN", "NN", "TO", "VB", "DT", "NN", "TO", "NNP", "NN", "NN"]
    assert sentence["ending"][:2] == ["r.", "im"]
    assert [(span.label, span.text) for span in sentence.spans("phrases")] == [("NP", "a flight"), ("TO", "to NYC")]
    assert sentence.fields["place"] == "New York"
    assert model.rules("trips")[0] == ("1.grm", 4, "    S -> 'fly'i (seats=/\\d+/)? To")


def test_grammars(model):
    assert str(model.parser("agreeing").parse("dogs bark")) == "(S (N[NUM=pl] dogs) (V[NUM=pl] bark))"
    with pytest.raises(grammarc.NoParse, match="`dog` is sg, `bark` is pl"):
        model.parser("agreeing").parse("dog bark")
    assert str(model.parser("headed").parse("2 dogs chase cats")) == "(S (NP 2 dogs) chase (NP cats))"
    assert str(model.parser("induced").parse("a yak naps")) == "(S (NP (D a) (N yak)) (VP (V naps)))"


def test_word_functions_and_fuzzy_lists(model):
    (sentence,) = model("Arbeitszimmer Zimmers Cafés Bostn 2")
    assert (sentence["cut"][0], sentence["bits"][:2]) == ("Arbeit|Zimmer", ["[UNK]", "Zimmer|##s"])
    assert (sentence["root"][2], sentence["start"][0]) == ("cafe", "Arb")
    assert (sentence.fields["town"], sentence.fields["nights"]) == ("Boston", 2)


@pytest.mark.parametrize("name", ["learnt", "bigram", "trigram", "perceptron", "frequent", "bayes", "tree", "maxent"])
def test_trained_taggers(model, name):
    assert model.tagger(name).tag_many(["the runs end", "a dog runs"]) == [["D", "N", "V"]] * 2


def test_hidden_markov_models(model):
    assert model.tagger("weather").tag("walk shop clean") == ["Sun", "Rain", "Rain"]
    assert model.tagger("weather").logprob("walk shop clean") == pytest.approx(math.log(0.033612))
    assert model.tagger("welch").tag("walk clean") == ["Sun", "Rain"]


def test_spans_and_dependencies(model):
    (sentence,) = model("the cat naps")
    (span,) = sentence.spans("spans")
    assert (span.label, span.text, span.confidence > 0.9) == ("NP", "the cat", True)
    assert (sentence["head"], sentence["deprel"]) == (["2", "3", "0"], ["det", "nsubj", "root"])


def test_language_models(model):
    assert [word for word, _ in model.language_model("orders").predict("a cup of", 2)] == ["tea", "milk"]
    # `a` comes 3 times, twice before `cup`; there are 6 words, the end and the unknown one.
    assert model.language_model("counted").probability("cup", "a") == pytest.approx((2 + 1) / (3 + 8), rel=1e-5)
    assert model.language_model("language").identify_many(["KISSAT", "teapot"]) == ["finnish", "drinks"]


def test_vectors(model):
    terms, lsa, lda = map(model.vectorizer, ["terms", "lsa", "lda"])
    assert list(terms.get_feature_names_out()) == ["a", "cup", "milk", "pot", "tea"]
    idf = 1 + math.log(4 / 3)
    assert terms.similarity(["a cup"], ["cup"])[0, 0] == pytest.approx(idf / math.hypot(1, idf))
    near, far = lsa.similarity(["a cup"], ["cup of milk", "pot of tea"])[0]
    assert near > far
    drink, cat = lda.transform(["a cup of tea", "kissa juo"]).argmax(axis=1)
    assert drink != cat


@pytest.mark.parametrize(
    ("name", "sentence", "expected"),
    [
        ("tag", "to book", "select VB if ending[-1] = 'to'"),
        ("phrases", "to NYC", "{'to' place=@city}"),
        ("trips", "fly to New York", "To -> 'to' city='New York'"),
        ("agreeing", "dogs bark", "S -> N[NUM=?n] V[NUM=?n]"),
        ("induced", "the cat naps", "S -> NP^S VP^S"),
        ("learnt", "the runs end", "V -> N if word[-1] = 'the'"),
        ("weather", "walk shop", "0.0432"),
        ("trigram", "the cat naps", "← D"),
        ("spans", "the cat naps", "piece(ngrams(word, 3), 1) = 'the'"),
        ("perceptron", "the cat naps", "word = 'the'"),
        ("frequent", "the runs end", "frequent[-1] = D & word = 'runs'"),
        ("bayes", "the runs end", "word[-1] = 'the'"),
        ("tree", "the runs end", "tree[-1] = D"),
        ("maxent", "the runs end", "maxent[-1] = D"),
        ("syntax", "the cat naps", "word[s0] = 'the'"),
        ("language", "kissa", "finnish"),
    ],
)
def test_explain(model, name, sentence, expected):
    assert expected in str(grammarc.explain(model, sentence, section=name))


def test_the_export_compiles_to_the_same_answers(model, files):
    files({"drinks.txt": (FORMATS / "drinks.txt").read_bytes(), "finnish.txt": (FORMATS / "finnish.txt").read_bytes()})
    text = grammarc.export(FORMATS / "1.grmc")
    assert "V -> N if word[-1] = 'the'" in text
    again = grammarc.compile_text(text)
    assert sorted(again.sections) == sorted(model.sections)
    for given in (TEXT, "the runs end", "walk shop clean", "Arbeitszimmer in Bostn"):
        (old,), (new,) = model(given), again(given)
        assert [new[column] for column in model.columns] == [old[column] for column in model.columns]
    for name, given in [("trips", "fly 2"), ("agreeing", "dogs bark"), ("induced", "a yak naps")]:
        assert str(again.parser(name).parse(given)) == str(model.parser(name).parse(given))


def test_the_same_source_gives_the_same_bytes_anywhere(tmp_path, saved):
    for seed in "12":
        folder = shutil.copytree(FORMATS, tmp_path / seed, ignore=shutil.ignore_patterns("*.grmc"))
        command = [sys.executable, "-m", "grammarc", "compile", folder / SOURCE.name]
        fresh = {"PYTHONHASHSEED": seed, "GRAMMARC_CACHE": str(folder / "cache")}
        subprocess.run(command, env=os.environ | fresh, check=True, capture_output=True)
        assert (folder / "1.grmc").read_bytes() == saved


def test_loading_imports_no_compiler():
    script = (
        f"import sys, grammarc; grammarc.load({str(FORMATS / '1.grmc')!r}).parser('trips').parse('fly');"
        "print([m for m in ('lark', 'pygls', 'numba', 'grammarc.analysis') if m in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_a_cut_or_a_changed_byte_is_refused_anywhere(saved):
    for at in [*range(64), *range(64, len(saved), 37)]:
        for damaged in (saved[:at], saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :]):
            with pytest.raises(ModelFileError):
                from_bytes(damaged)


def test_errors_name_the_file_and_the_cause(files, saved):
    files({"short": saved[:-1], "newer": saved[:8] + b"\x63" + saved[9:], "text": "S -> 'a'"})
    for name, cause in [("short", "cut short"), ("newer", "upgrade"), ("text", "not a grammarc"), ("none", "no such")]:
        with pytest.raises(ModelFileError, match=f"{name}: .*{cause}"):
            grammarc.load(name)


def test_a_failed_save_leaves_the_old_model(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "m.grmc").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(grammarc.GrammarcError, match="No space"):
        grammarc.compile(SOURCE).save(path)
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("m.grmc", b"old")]
