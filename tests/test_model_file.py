import math
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from grammarc import ModelFileError
from grammarc.core import modelfile
from grammarc.runtime.model import opened
from grammarc.runtime.storage import from_bytes, to_bytes

FORMATS = Path(__file__).with_name("formats")
SOURCE = FORMATS / "1.grm"
TEXT = "Dr. Kim to book a flight to NYC today."


@pytest.fixture(scope="module")
def saved():
    return to_bytes(grammarc.compile(SOURCE)._tables)


def test_there_is_a_saved_file_of_each_format():
    assert sorted(int(path.stem) for path in FORMATS.glob("*.grmc")) == list(range(1, modelfile.VERSION + 1))


def test_format_1_opens_whole():
    model = grammarc.load(FORMATS / "1.grmc")
    parser = pickle.loads(pickle.dumps(model)).parser("trips")
    tree = parser.parse("FLY 2 to New York")
    assert (str(tree), tree.fields) == ("(S FLY 2 (To to New York))", {"seats": "2", "city": "New York"})
    assert (tree.logprob, parser.logprob("fly")) == pytest.approx((math.log(1 / 4), math.log(1 / 6)))
    assert parser.count("fly") == math.inf
    assert model.parser("nouns").count([("a", "DT"), ("dog", "NN")]) == 1
    (sentence,) = model(TEXT)
    assert sentence["tag"] == ["NN", "NN", "TO", "VB", "DT", "NN", "TO", "NNP", "NN", "NN"]
    assert sentence["ending"][:2] == ["r.", "im"]
    assert [(span.label, span.text) for span in sentence.spans()] == [("NP", "a flight"), ("TO", "to NYC")]
    assert sentence.fields == {"place": "New York"}
    assert model.rules("trips")[0] == ("1.grm", 4, "    S -> 'fly'i (seats=/\\d+/)? To")


def test_the_same_source_gives_the_same_bytes_anywhere(tmp_path, saved):
    for seed in "12":
        (folder := tmp_path / seed).mkdir()
        (folder / SOURCE.name).write_bytes(SOURCE.read_bytes())
        command = [sys.executable, "-m", "grammarc", "compile", folder / SOURCE.name]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True)
        assert (folder / "1.grmc").read_bytes() == saved


def test_loading_imports_no_compiler():
    script = (
        f"import sys, grammarc; grammarc.load({str(FORMATS / '1.grmc')!r}).parser('trips').parse('fly');"
        "print([m for m in ('lark', 'pygls', 'numba', 'grammarc.analysis') if m in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_a_cut_or_a_changed_byte_is_refused_anywhere(saved):
    for at in [*range(64), *range(64, len(saved), 7)]:
        for damaged in (saved[:at], saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :]):
            with pytest.raises(ModelFileError):
                from_bytes(damaged)


def test_errors_name_the_file_and_the_cause(files, saved):
    files({"short": saved[:-1], "newer": saved[:8] + b"\x63" + saved[9:], "text": "S -> 'a'"})
    for name, cause in [("short", "cut short"), ("newer", "upgrade"), ("text", "not a grammarc"), ("none", "no such")]:
        with pytest.raises(ModelFileError, match=f"{name}: .*{cause}"):
            grammarc.load(name)


@settings(max_examples=max(800, settings().max_examples))
@given(st.data())
def test_wrong_tables_under_a_right_checksum_never_crash(saved, data):
    header, payload = modelfile.unpack(saved)
    arrays = {name: array.copy() for name, array in safetensors.numpy.load(payload).items()}
    if data.draw(st.booleans()):
        array = arrays[data.draw(st.sampled_from(sorted(name for name in arrays if len(arrays[name]))))]
        values = (
            [math.nan, math.inf, -math.inf, 1e300, 1]
            if array.dtype.kind == "f"
            else [0, 1, 2, 7, 99, *[-1, -3] * (array.dtype.kind == "i")]
        )
        array[data.draw(st.integers(0, len(array) - 1))] = data.draw(st.sampled_from(values))
    else:
        facts = data.draw(st.sampled_from(header["sections"]))["facts"]
        facts[data.draw(st.sampled_from(sorted(facts)))] = data.draw(st.sampled_from([None, 0, 99, "", [], [""], [[]]]))
    try:
        with np.errstate(all="ignore"):
            model = opened(from_bytes(modelfile.pack(header, safetensors.numpy.save(arrays))))
            assert model(TEXT)
            parser = model.parser("trips")
            for sentence in ("fly", "fly 2 to New York", "fly to"):
                assert parser.count(sentence) >= 0
                parser.logprob(sentence)
                assert isinstance(parser.parse(sentence), grammarc.Tree)
    except grammarc.GrammarcError:
        pass


def test_a_failed_save_leaves_the_old_model(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "m.grmc").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(grammarc.GrammarcError, match="No space"):
        grammarc.compile(SOURCE).save(path)
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("m.grmc", b"old")]
