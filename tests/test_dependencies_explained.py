"""What `explain` and `check` say of dependencies."""

import json

import pytest

from grammarc.corpus.reading import read
from grammarc.workbench.explain import explain
from tests.helpers import codes, diagnostics, model_for, tagged
from tests.test_dependencies import BANK, GRAMMAR, HEADER


def test_each_arc_is_explained_by_features_that_beat_its_rival():
    model = model_for(f"{HEADER}; %defaults tag; word[b0+1] = 'of' & tag[s0-1]")
    for gold in read(BANK, "conllu"):
        report = explain(model, list(zip(gold["word"], gold["tag"])))
        (own,) = json.loads(json.dumps(report))["sections"]
        assert (own["head"], own["deprel"]) == (gold["head"], gold["deprel"])
        for word, head, token in zip(gold["word"], gold["head"], own["tokens"]):
            assert token["rival"] is None or head != "0"
            assert sum(each["lead"] for each in token["features"]) > 0 or token["rival"] is None
            said = [each["feature"] for each in token["features"] if each["feature"].startswith("lower(word)[s0] =")]
            assert all(each.startswith(f"lower(word)[s0] = '{word.lower()}'") for each in said)
    text = str(explain(model, tagged("Dogs/NNS chase/VBP cats/NNS ./.")))
    assert "1  Dogs  nsubj of chase-2 rather than waiting" in text and "┌> Dogs" in text and "learnt from" in text
    assert str(explain(model, [])) == "the sentence is empty"


def test_a_grammar_shows_the_arcs_of_its_captures():
    model = model_for(GRAMMAR)
    assert "┌> dogs   nsubj" in str(explain(model, "dogs sleep"))
    assert all("dependencies" not in str(explain(model, text)) for text in ("dogs dogs", ""))


def test_beside_a_trained_parser_head_is_only_a_field():
    assert codes(f"{HEADER}; grammar g:; S -> (head=A)+ | A A; A -> 'a'") == []


@pytest.mark.parametrize("template", ["tag[s0] = tag[b0]", "word[s0-1.left]"])
def test_a_misplaced_position_is_not_taken_for_features(template):
    (found,) = diagnostics(f"{HEADER}; {template}")
    assert "position" in found.message


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("S -> A head='c'; A -> y='a' head='b'", ["unclear-head"]),
        ("S -> x=A head='c'; A -> y='a' 'b'", ["unclear-head"]),
        ("S -> x=A head='c'; A -> y='a' head='b'", []),
        ("S -> A head='c'; A -> 'a' | 'b'", []),
    ],
)
def test_hiding_a_symbol_may_not_change_the_arcs_in_silence(rules, expected):
    source = f"%hide A; {rules}"
    assert codes(source) == expected
    if not expected:
        words = "a b c" if "y=" in rules else "a c"
        assert model_for(source)(words)[0]["head"] == model_for(rules)(words)[0]["head"]
