import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarc
from grammarc.analysis.program import analyse
from grammarc.core.text import nfc, quote
from grammarc.syntax.spelling import write_name
from grammarc.workbench.transform import rewritten
from tests import brute_force
from tests.brute_force import SENTENCES, grammars, source
from tests.helpers import codes, parser_for, transformed

FORMS = ["cnf", "no-left-recursion"]


def grammar_of(text):
    return analyse("<text>", text).sections[0][1].grammar


def assert_in_form(text, form):
    found = set(codes(text))
    if form == "no-left-recursion":
        assert found <= {"inconsistent-grammar", "unit-cycle"}
        return
    assert found <= {"inconsistent-grammar", "left-recursion"}
    grammar = grammar_of(text)
    (start,) = grammar.starts
    for lhs, rhs, _ in grammar.productions:
        kinds = [isinstance(symbol, str) for symbol in rhs]
        assert kinds in ([True, True], [False]) or (lhs == start and not rhs)
        assert start not in rhs


@pytest.mark.parametrize("form", FORMS)
@given(grammars())
def test_each_sentence_keeps_its_probability(form, grammar):
    text = transformed(source(grammar, True), form)
    assert_in_form(text, form)
    parser = parser_for(text)
    for words in SENTENCES:
        assert math.exp(parser.logprob(words)) == pytest.approx(brute_force.total(grammar, words), rel=1e-9, abs=0)


@pytest.mark.parametrize("form", FORMS)
@given(grammars())
def test_the_language_is_kept(form, grammar):
    text = transformed(source(grammar, False), form)
    assert_in_form(text, form)
    parser = parser_for(text)
    assert not parser.weighted
    assert [parser.accepts(words) for words in SENTENCES] == [brute_force.count(grammar, w) > 0 for w in SENTENCES]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("rules", "probabilities"),
    [
        ("S -> A [0.4] | 'x' [0.6]; A -> 'y' [0.25] | 'z' [0.75]", {"x": 0.6, "y": 0.1, "z": 0.3}),
        ("S -> A [.5] | 'x' [.5]; A -> S [.5] | 'y' [.5]", {"x": 2 / 3, "y": 1 / 3}),
        ("S -> 'a' [.5] | B [.5]; B -> B [1]", {"a": 0.5}),
        ("S -> A 'x'; A -> A A [.5] | [.5]", {"x": 1}),
        ("S -> A 'x'; A -> A A [.6] | [.4]", {"x": 2 / 3}),
        ("S -> A 'x'; A -> 'a' [1e-30] | ε", {"a x": 1e-30, "x": 1}),
        ("S -> S [0.999999999999] | 'a'", {"a": 1}),
        ("%start S [.75] | Q; S -> 'a'; Q -> Q 'b' | 'a'", {"a": 0.875, "a b": 0.0625}),
        ("S -> 'a' [.5] | Missing", {"a": 0.5}),
    ],
)
def test_probabilities_by_hand(form, rules, probabilities):
    for parser in (parser_for(transformed(rules, form)), parser_for(rules, allow=["undefined-symbol"])):
        found = {sentence: math.exp(parser.logprob(sentence)) for sentence in probabilities}
        assert found == pytest.approx(probabilities, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("rules", "accepted", "rejected"),
    [
        ("S -> A 'x'; A -> 'y' |", ["x", "y x"], ["", "y", "y y x"]),
        ("S -> 'if' S 'fi' | 'x'", ["x", "if if x fi fi"], ["if x", "if fi"]),
        ("S -> 'us' 'x' | 'US' 'y'", ["us x", "US y"], ["US x", "us y"]),
        ("S -> 'a' T_a S0 | S 'c' | ε; T_a -> 'b'; S0 -> 'd'", ["", "a b d c"], ["a a d", "b b d"]),
        ("S -> /\\d+/ 'New York'i . | 'o\\'clock' '1\\/2'", ["7 new york !", "o'clock 1\\/2"], ["x new york !"]),
    ],
)
def test_languages_by_hand(rules, accepted, rejected):
    text = transformed(rules, "cnf")
    assert_in_form(text, "cnf")
    assert [s for s in accepted + rejected if parser_for(text).accepts(s)] == accepted


def test_many_optional_symbols_do_not_explode():
    rules = "S -> " + " ".join(f"'w{n}'?" for n in range(40))
    assert len(grammar_of(transformed(rules, "cnf")).productions) < 40 * 40 * 2
    assert len(grammar_of(transformed(rules + " | S 'x'", "no-left-recursion")).productions) < 40 * 10


def test_textbook_left_recursion_gives_the_textbook_answer():
    expected = "%start E\nE -> T E_rest\nE_rest -> '+' T E_rest | ε\nT -> 'n'\n"
    assert transformed("E -> E '+' T | T; T -> 'n'", "no-left-recursion") == expected


@pytest.mark.parametrize("form", FORMS)
def test_steps_are_comments_before_the_same_result(form, snapshot):
    rules = "grammar g:; S -> A S 'x' [0.4] | A [0.6]; A -> 'y' | ε"
    text = transformed(rules, form, steps=True)
    assert text == snapshot
    assert text.endswith(transformed(rules, form))
    assert grammarc.compile_text(text).parser("g").accepts("y x")


texts = st.text(
    st.sampled_from("aε1-><^/$`'\"\\|#%[. ‘’→\u0bcd") | st.characters(exclude_categories=["Cs", "Cc"]), min_size=1
)


@given(texts, texts)
def test_any_name_and_word_survive_printing(name, word):
    name, word = nfc(name), nfc(word)
    text = f"{write_name(name)} -> {quote(word)}"
    for grammar in (grammar_of(text), grammar_of(rewritten(analyse("x", text), "cnf"))):
        assert [(rule.lhs, rule.rhs[0].text) for rule in grammar.productions] == [(name, word)]


def test_a_deep_unit_chain_gives_a_small_cnf():
    chain = "; ".join(f"A{n} -> A{n + 1} | 'w{n}'" for n in range(2500))
    assert len(grammar_of(transformed(f"{chain}; A2500 -> 'end'", "cnf")).productions) == 2501


def test_the_remedy_for_left_recursion_runs_where_that_is_an_error(cli, files):
    files({"g.grm": "%parser top-down\nS -> S 'a' | 'a'"})
    assert "S_rest" in cli("transform", "g.grm", "--no-left-recursion").stdout
