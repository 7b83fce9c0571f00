import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from xml.etree import ElementTree

import nltk
import pytest

import grammarc
from grammarc import InputError, LimitError, NoParse, Tree
from grammarc.core import limits
from grammarc.runtime.kernels import jit
from tests.helpers import parser_for


def catalan(n):
    return math.comb(2 * n, n) // (n + 1)


def test_unit_cycle(both_engines):
    parser = parser_for("S -> A [.5] | 'x' [.5]; A -> S [.5] | 'y' [.5]")
    assert math.exp(parser.parse("x").logprob) == pytest.approx(0.5)
    assert math.exp(parser.logprob("x")) == pytest.approx(2 / 3)
    assert parser.count("x") == math.inf


def test_empty_rule_shows_in_the_tree():
    tree = parser_for("S -> A 'x' [1.0]; A -> 'y' [0.5] | [0.5]").parse("x")
    assert (str(tree), tree.logprob, tree.children[0].logprob) == ("(S (A ) x)", math.log(0.5), math.log(0.5))


def test_probabilities_below_the_smallest_float(both_engines):
    parser = parser_for("S -> A [0.5] | B [0.5]; A -> 'a' A [1e-10] | 'a'; B -> 'a' B [2e-10] | 'a'")
    tree = parser.parse(["a"] * 40)
    assert (tree.children[0].label, round(tree.logprob, 3)) == ("B", -871.669)
    assert parser.logprob(["a"] * 40) == pytest.approx(tree.logprob + math.log1p(2**-39), abs=1e-8)
    assert parser_for("S -> 'a' [1e-400] | 'b'").logprob("a") == pytest.approx(-400 * math.log(10))


@pytest.mark.parametrize("length", [20, 32, 65, 300])
def test_counts_are_exact_at_any_size(length):
    parser = parser_for("S -> S S | 'a'")
    assert parser.count(["a"] * length) == catalan(length - 1)
    assert len(set(islice(parser.parses(["a"] * length), 3))) == 3


def test_large_counts_through_empty_symbols(both_engines):
    parser = parser_for("S -> E{700} 'a' | E{700}; E -> F | G | ε; F -> ε; G -> ε")
    assert parser.count("a") == parser.count("") == 3**700
    assert catalan(19) == 1_767_263_190


def test_a_count_larger_than_any_float():
    assert parser_for("S -> A S | A; A -> 'a' | /a/ | .").count(["a"] * 700) == 3**700


def test_a_cycle_that_no_tree_uses_leaves_the_count_finite():
    assert parser_for("S -> S S | 'a' | C 'b'; C -> C | 'a'").count(["a"] * 40) == catalan(39)


def test_a_long_sentence_has_the_closed_form_probability():
    parser = parser_for("S -> S S [0.001] | 'a'")
    each = 299 * math.log(0.001) + 300 * math.log(0.999)
    assert parser.parse(["a"] * 300).logprob == pytest.approx(each)
    assert parser.logprob(["a"] * 300) == pytest.approx(each + math.log(catalan(299)))


def test_an_interpreted_parse_changes_to_a_compiled_one_halfway(monkeypatch):
    monkeypatch.setattr(jit.Budget, "seconds", 0.002)
    assert parser_for("S -> S S | 'a'").count(["a"] * 120) == catalan(119)
    assert not jit.interpreting()


def test_ties_go_to_the_smaller_tree_then_the_earlier_rule_then_the_longer_first_child():
    assert str(parser_for("S -> A | 'a'; A -> 'a'").parse("a")) == "(S a)"
    assert str(parser_for("S -> B | A; A -> 'a'; B -> 'a'").parse("a")) == "(S (B a))"
    assert str(parser_for("S -> S S | 'a'").parse("a a a")) == "(S (S (S a) (S a)) (S a))"


def test_several_start_symbols_share_equally():
    parser = parser_for("%start S | Q; S -> 'a' [1]; Q -> 'a' [.5] | 'b'")
    assert [(str(t), math.exp(t.logprob)) for t in parser.parses("a")] == [("(S a)", 0.5), ("(Q a)", 0.25)]


@pytest.mark.parametrize(
    ("terminal", "accepted", "rejected"),
    [
        ("'book'i", ["Book", "BOOK"], ["books"]),
        ("'straße'i", ["STRASSE"], ["strase"]),
        ("/\\d+/", ["17"], ["17a", "a17"]),
        ("/ab|a/i", ["AB", "a"], ["abc"]),
        ("'New York'", ["New York", ["New York"]], ["New", "new york", "New York York"]),
        ("'new york'i", ["NEW York", ["New York"]], ["York"]),
        ("'caf\u00e9'", ["cafe\u0301"], ["cafe"]),
        ("'cafe\u0301'", ["caf\u00e9"], ["cafe"]),
        ('"don\'t"', ["don't", "don’t"], ["dont"]),
        (".", ["anything"], ["", "two words"]),
        ("<NN.*>", [[("dogs", "NNS")]], [[("NN", "VB")]]),
        ("<PRP$ | #>", [[("my", "PRP$")], [("#", "#")]], [[("I", "PRP")]]),
    ],
)
def test_terminals_match_a_span_once(terminal, accepted, rejected):
    parser = parser_for(f"S -> {terminal}")
    assert [parser.count(s) for s in accepted + rejected] == [1] * len(accepted) + [0] * len(rejected)


def test_every_form_of_sentence_gives_the_same_tree():
    parser = parser_for("S -> 'a' 'b'")
    columns = {"word": ["a", "b"]}
    forms = ["a\t b\n", ("a", "b"), iter("ab"), [("a", "X"), ("b", "Y")], columns, grammarc.Sentence(columns)]
    assert {str(parser.parse(form)) for form in forms} == {"(S a b)"}


@pytest.mark.parametrize(
    "wrong", [None, 7, [1], b"a", {"tag": ["a"]}, {"word": "a"}, {"word": ["a"], "tag": []}, "a", grammarc.Sentence({})]
)
def test_what_is_no_tagged_sentence_is_refused(wrong):
    with pytest.raises(InputError):
        parser_for("S -> <X>").parse(wrong)


def test_captures_give_fields():
    parser = parser_for("S -> who=N 'saw' (what=N)+ when='today'? PP*; N -> 'big'? /[A-Z].*/; PP -> 'in' where=N")
    tree = parser.parse("big Kim saw Lee in Oslo")
    assert tree.fields == {"who": "big Kim", "what": ["Lee"], "where": "Oslo"}
    assert str(tree) == "(S (N big Kim) saw (N Lee) (PP in (N Oslo)))"
    assert parser.parse("Kim saw Lee in Oslo in May").fields["where"] == ["Oslo", "May"]


@pytest.mark.parametrize("sentence", ["book 17 seats", "book 2 saets", "book 2", "book 2 seats seats", "", "2"])
def test_a_failure_says_why(sentence, snapshot):
    with pytest.raises(NoParse) as failure:
        parser_for("S -> 'book' N 'seats'; N -> '2' | /[a-z]ne/").parse(sentence)
    assert str(failure.value) == snapshot
    assert pickle.loads(pickle.dumps(failure.value)).expected == failure.value.expected


def test_nothing_recurses_on_depth():
    chain = "; ".join(f"A{n} -> A{n + 1}" for n in range(5000))
    tree = parser_for(f"{chain}; A5000 -> {'(' * 3000}'a'{')' * 3000} | A0").parse("a")
    assert str(tree).count("(") == len(list(tree.subtrees())) == 5001
    assert copy.deepcopy(tree) == pickle.loads(pickle.dumps(tree)) == tree
    assert tree.draw().count("\n") == 10002
    assert tree.to_svg().count("<text") == 5002
    assert tree.to_nltk().label() == "A0"


def test_limits(monkeypatch):
    parser = parser_for("S -> 'a' S | 'a'")
    assert parser.count(["a"] * limits.SENTENCE_TOKENS) == 1
    with pytest.raises(LimitError, match="2,000 tokens at most"):
        parser.parses(["a"] * (limits.SENTENCE_TOKENS + 1))
    monkeypatch.setattr(limits, "CHART_BYTES", 1 << 22)
    with pytest.raises(LimitError, match="GiB"):
        parser.parse(["a"] * limits.SENTENCE_TOKENS)


def test_a_tree_too_large_to_build_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "TREE_NODES", 10_000)
    parser = parser_for("; ".join(f"A{n} -> A{n + 1} A{n + 1}" for n in range(60)) + "; A60 -> ε")
    assert parser.count("") == 1
    for attempt in (parser.parse, lambda words: next(parser.parses(words))):
        with pytest.raises(LimitError, match="nodes"):
            attempt("")


def test_threads_and_pickles_give_the_serial_results():
    parser = parser_for("S -> S S [.3] | 'a' [.4] | 'b' S 'c'")
    sentences = [["b"] * (n % 3) + ["a"] * n + ["c"] * (n % 2) for n in range(60)]
    serial = parser.parse_many(sentences, threads=1)
    assert None in serial and any(serial)
    assert pickle.loads(pickle.dumps(parser)).parse_many(sentences) == serial
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(parser.parse_many, [sentences] * 8)) == [serial] * 8


def test_brackets_agree_with_nltk():
    tree = Tree("S", [Tree("A", []), "x", Tree("B", ["y", "z"])])
    assert str(tree) == tree.to_nltk().pformat()
    assert nltk.Tree.fromstring(Tree("F", ["(", "a b", ")"]).to_penn()).leaves() == ["-LRB-", "a_b", "-RRB-"]


def test_pictures(snapshot):
    tree = Tree("S", [Tree("名詞句", ["猫"]), Tree("VP", [Tree("V", ["<b>"]), "&", Tree("Empty", [])]), "\x1b[m"])
    assert tree.draw() == snapshot
    texts = [element.text for element in ElementTree.fromstring(tree.to_svg()).iter() if element.text]
    assert texts[:7] == ["S", "名詞句", "猫", "VP", "V", "<b>", "&"]
    assert tree.draw(20) == "S\n├ 名詞句 猫\n├ VP\n│ ├ V <b>\n│ ├ &\n│ └ Empty\n└ \ufffd[m"


@pytest.mark.parametrize("sentence", ["a New", "a New Jersey"])
def test_a_failure_reaches_into_a_literal_of_several_words(sentence):
    with pytest.raises(NoParse) as failure:
        parser_for("S -> 'a' 'New\u00a0York'").parse(sentence)
    assert (failure.value.position, failure.value.expected) == (2, ["'York'"])


def test_without_weights_logprob_is_the_log_of_the_count():
    parser = parser_for("S -> A S | A | C; A -> 'a' | /a/ | [word = a]; C -> C | 'c'")
    assert [parser.logprob(s) for s in ("a", "a " * 700, "c", "x")] == pytest.approx(
        [math.log(3), 700 * math.log(3), math.inf, -math.inf]
    )
    assert [parser.is_finite(s) for s in ("a " * 700, "c")] == [True, False]
