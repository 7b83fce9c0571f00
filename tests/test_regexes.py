import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarc
from grammarc.core import regexes
from grammarc.core.regexes import bounded

PARTS = st.sampled_from(["a", "b", "A", ".", "[ab]", r"\w", "[^a]", "", r"\b", "^", "$", "(?=a)", "(?<!b)", "é"])
SHAPES = ["{}{}", "({}|{})", "({})*{}", "({})+?{}", "{}({})?", "({}){{2,3}}{}", "(?i:{}){}", "(?-i:{})(?a:{})"]
SHAPES += ["(?>{}){}", r"{}\w*+{}", "({}|{})*", "({}{})*?", "({}|{}){{0,2}}"]
REGEXES = st.recursive(PARTS, lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner), max_leaves=6)


@given(REGEXES, st.sampled_from([0, re.IGNORECASE]), st.lists(st.text("abAé-", max_size=6), min_size=20, max_size=20))
def test_spans_are_those_of_re(regex, flags, words):
    pattern = re.compile(regex, flags)
    ours = regexes._Bounded(pattern, re._parser.parse(regex, flags), longest=-1)
    for number, word in enumerate(words):
        window = (min(number % 2, len(word)), max(1, len(word) - number % 3))
        for method in ("match", "fullmatch", "search"):
            found, expected = (getattr(each, method)(word, *window) for each in (ours, pattern))
            assert (found and found.span()) == (expected and expected.span())
        assert ours.sub(lambda _: "#", word) == pattern.sub("#", word)


def test_back_references_and_vast_counts_still_match():
    for regex in (r"(a+)-*\1", "(a{1,60000}){1,60000}"):
        matches = bounded(re.compile(regex)).fullmatch
        assert matches("a" * 14) and not matches("a" * 13 + "b")


def test_no_length_of_word_makes_a_regex_hang():
    nested = [
        r"(\d+,?)+",
        r"((\w*\d*)*,?)+",
        r"(\d+,?)+(\\1)?",
        r"\d?" * 40 + "x",
        r"(1\d+)+",
        r"(1|\d|11)*",
        r"(%?\d+)+",
    ]
    script = f"""import re; from grammarc.core.regexes import bounded
for regex in {nested!r}:
    print(any(bounded(re.compile(regex)).fullmatch("1" * n + "%") for n in range(70)))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["False"] * len(nested)


@pytest.mark.parametrize("regex", [r"[a-z]+(-[a-z]+)*", r"(\w+\.)+\w+", r".*-.*", r".*ing"])
def test_usual_regexes_and_words_stay_with_re(regex):
    assert getattr(bounded(re.compile(regex)), "_longest", 30) >= 30


@pytest.mark.parametrize("verb", ["keep", "prefix", "suffix", "infix", "abbreviation"])
def test_a_nested_repetition_does_not_hang_the_tokeniser(verb):
    cut = grammarc.compile_text(f"tokens:\n{verb} /(\\d+,?)+%/").tokenizer.cut
    assert cut("1" * 60 + "-x") == ["1" * 60 + "-x"]
    assert cut("1" * 60 + "%") == (["1" * 60, "%"] if verb == "infix" else ["1" * 60 + "%"])


def test_nor_does_it_hang_a_function():
    model = grammarc.compile_text("%let a = match(word, /(\\d+,?)+%/)\n%let b = replace(word, /(\\d+,?)+%/, 'N')")
    (sentence,) = model.run([["1" * 60, "x" + "1" * 60 + "%y2%"]])
    assert (sentence["a"], sentence["b"]) == (["", "1" * 60 + "%"], ["1" * 60, "xNyN"])
