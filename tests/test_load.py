"""`%load`, and the `%load` that `export` writes."""

from pathlib import Path

import pytest

import grammarc
from tests.helpers import codes, diagnostics, lines, model_for
from tests.learnt import DATA, write_corpus

TWO = "lexicon tag:; * -> A; brill tag:; A -> B if first; brill tag:; B -> C if first"
CRF = f"crf tag:; {DATA}; word; brill tag:; N -> X if last"


@pytest.fixture(autouse=True)
def _corpus(files):
    write_corpus([[("the", "D"), ("cat", "N")], [("a", "D"), ("dog", "N")]])


def loading(*paths):
    return "lexicon tag:; * -> A" + "".join(f"; brill tag:; %load '{path}'" for path in paths)


def test_each_load_takes_the_next_section():
    model_for(TWO).save("m.grmc")
    assert codes(loading("m.grmc", "./m.grmc")) == []
    assert model_for(loading("m.grmc", "./m.grmc")).tagger().tag("x y") == ["C", "A"]


def test_too_few_and_too_many_loads_are_reported():
    model_for(TWO).save("m.grmc")
    model_for(TWO).save("n.grmc")
    assert codes(loading("m.grmc", "n.grmc")) == ["partly-loaded"] * 2
    (found,) = diagnostics(loading("m.grmc", "m.grmc", "m.grmc"))
    assert found.severity == "error" and found.line == 8 and "2 `brill tag` sections" in found.message


@pytest.mark.parametrize(
    "source",
    [
        f"%import english; {CRF}",
        f"hmm tag:; {DATA}; %order 1; hmm tag:; {DATA}; brill tag:; N -> X if last",
        f"crf tag:; {DATA}; first; {CRF}",
    ],
)
@pytest.mark.parametrize("section", [None, "c"])
def test_an_export_loads_the_right_one_of_several(source, section):
    model = model_for(f"{source}; chunk c:; C: {{<X>}}")
    model.save("m.grmc")
    text = grammarc.export("m.grmc", section=section)
    assert "partly-loaded" not in codes(text)
    assert grammarc.compile_text(text)("a the cat dog")[0].columns == model("a the cat dog")[0].columns
    assert text.count("%load") == source.count("%train")


def test_an_export_names_a_renamed_model():
    model_for(CRF).save("tagger.bin")
    assert grammarc.compile_text(grammarc.export("tagger.bin")).tagger().tag("the dog") == ["D", "X"]


def test_an_export_names_no_model_that_differs():
    Path("m.grm").write_text(lines(CRF))

    def refused(model):
        with pytest.raises(grammarc.InputError, match="grammarc compile"):
            grammarc.export(model)

    refused("m.grm")
    grammarc.compile("m.grm").save("m.grmc")
    assert "m.grmc'" in grammarc.export("m.grm")
    refused(grammarc.compile("m.grm"))
    write_corpus([[("the", "N"), ("cat", "D")]])
    refused("m.grm")
    Path("m.grmc").write_text("damaged")
    refused("m.grm")
