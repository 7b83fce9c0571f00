import json
import math

import nltk
import pytest
from hypothesis import given, settings

import grammarc
from grammarc.core import limits
from tests import brute_force
from tests.helpers import lines, model_for

TOY = (
    "S -> NP VP; NP -> Det N | Det N PP | 'I'; VP -> V NP | V NP PP; PP -> P NP; "
    "Det -> 'a'; N -> 'man' | 'hat'; V -> 'saw'; P -> 'with'"
)


@settings(max_examples=40)
@given(brute_force.grammars())
def test_chart_against_brute_force(grammar):
    model, words = grammarc.compile_text(brute_force.source(grammar, False)), list("aba")
    expected = brute_force.forest(grammar, words)
    found = {(each["symbol"], each["start"], each["end"]): each for each in grammarc.trace(model, words)["chart"]}
    below, agenda = set(), [("S", 0, 3)]
    while agenda:
        if (item := agenda.pop()) in expected and item not in below:
            below.add(item)
            agenda += [child for _, children in expected[item] for child in children]
    assert {item for item in below if item[1] < item[2]} <= found.keys() <= expected.keys()
    for item, entry in found.items():
        ways = [tuple((c["symbol"].strip("'"), c["start"], c["end"]) for c in way["children"]) for way in entry["ways"]]
        wanted = {children for _, children in expected[item]}
        assert len(ways) == len(set(ways)) == min(10, len(wanted))
        assert set(ways) <= wanted and entry["more"] == (len(wanted) > 10)


@settings(max_examples=60)
@given(brute_force.grammars())
def test_strategies_agree_with_the_chart_or_refuse(grammar):
    model = grammarc.compile_text(brute_force.source(grammar, False))
    for parser in ("top-down", "shift-reduce"):
        for words in brute_force.SENTENCES[::2]:
            try:
                found = grammarc.trace(model, words, parser=parser, every=True)
            except grammarc.InputError as error:
                assert "might never stop" in str(error)
                break
            if not found["stopped_at_limit"]:
                assert sorted(found["trees"]) == sorted(tree.to_penn() for tree in model.parser().parses(words))


@pytest.mark.parametrize("parser", ["top-down", "shift-reduce"])
def test_strategies_hide_helpers_and_take_any_terminal(parser):
    source = "S -> n=(A | /b+/) 'New York' R; R -> . | 'z'i; A -> 'bb'; %hide R; %label Z A"
    model = model_for(f"%parser {parser}; {source}")
    found = grammarc.trace(model, "bb New York Z", every=True)
    assert found["parser"] == parser and found["count"] == 4
    assert sorted(found["trees"]) == sorted(tree.to_penn() for tree in model.parser().parses("bb New York Z"))


@pytest.mark.parametrize("sentence", ["I saw a man", "I saw a man with a hat", "a man with a hat saw I", "I saw"])
def test_greedy_mark_is_where_nltk_gives_up(sentence):
    parser = nltk.ShiftReduceParser(nltk.CFG.fromstring(lines(TOY)))
    found = grammarc.trace(model_for(TOY), sentence, parser="shift-reduce")
    assert bool(found["greedy_gives_up"]) != bool(list(parser.parse(sentence.split())))
    assert bool(found["trees"]) == bool(found["count"])
    greedy = found["steps"][: found["greedy_gives_up"]]
    assert [step["after"] for step in greedy] == list(range(len(greedy)))


def test_chart_has_the_best_probabilities():
    model = model_for("S -> S S [0.3] | 'a' 'a'? [0.7]")
    entry = grammarc.trace(model, "a a")["chart"][-1]
    assert [math.exp(way["logprob"]) for way in entry["ways"]] == pytest.approx([0.35, 0.3 * 0.35**2])
    assert [way["rule"]["text"] for way in entry["ways"]] == ["S -> 'a' 'a'? [0.7]", "S -> S S [0.3]"]


@pytest.mark.parametrize(
    ("source", "parser", "message"),
    [
        ("S -> 'a' B; B -> E B 'x' | 'b'; E ->", "top-down", r"<text>:2: .*left recursion \(B → B\)"),
        ("S -> 'a' E; E ->", "shift-reduce", "<text>:2: .*`E` can be empty"),
        ("S -> A; A -> 'a' 'b'?", "shift-reduce", "<text>:2: .*optional part"),
        ("S -> A | 'a'; A -> S", "shift-reduce", "unit cycle"),
        ("S -> 'a'", "earley", "the parsers are"),
    ],
)
def test_refusals(source, parser, message):
    with pytest.raises(grammarc.InputError, match=message):
        grammarc.trace(model_for(source), "a", parser=parser)


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "TRACE_STEPS", 50)
    model = model_for("S -> S S | 'a'")
    found = grammarc.trace(model, "a " * 9, parser="shift-reduce", every=True)
    assert found["stopped_at_limit"] and len(found["steps"]) == 50 and "limit" in str(found)
    for length in (12, 201):
        with pytest.raises(grammarc.LimitError):
            grammarc.trace(model, "a " * length)


def test_command_line(cli, files):
    files({"g.grm": lines(f"%parser top-down; {TOY}")})
    cli("compile", "g.grm")
    done = cli("parse", "g.grmc", "--trace", "--format", "json", given="I saw I\n\nI saw\n")
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["parser"], first["count"], second["count"], done.returncode) == ("top-down", 1, 0, 1)
    assert cli("parse", "g.grmc", "I", "--parser", "chart").returncode == 2
