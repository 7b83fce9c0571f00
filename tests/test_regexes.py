import re

from hypothesis import given
from hypothesis import strategies as st

from grammarc.core.regexes import whole_matcher

PARTS = st.sampled_from(["a", "b", "A", ".", "[ab]", r"\w", "[^a]", "", r"\b", "^", "$", "(?=a)", "(?<!b)", "é"])
SHAPES = ["{}{}", "({}|{})", "({})*{}", "({})+?{}", "{}({})?", "({}){{2,3}}{}", "(?i:{}){}", "(?-i:{})(?a:{})"]
REGEXES = st.recursive(
    PARTS,
    lambda inner: st.builds(str.format, st.sampled_from([*SHAPES, "(?>{}){}", r"{}\w*+{}"]), inner, inner),
    max_leaves=5,
)


@given(REGEXES, st.sampled_from([0, re.IGNORECASE]), st.lists(st.text("abAé-", max_size=4), min_size=20, max_size=20))
def test_a_long_word_matches_as_in_re(regex, flags, endings):
    pattern = re.compile(f"(?:x+){regex}", flags)
    for word in ("x" * 13 + ending for ending in endings):
        assert (whole_matcher(pattern)(word) is None) == (pattern.fullmatch(word) is None)


def test_back_references_and_vast_counts_still_match():
    for regex in (r"(a+)-*\1", "(a{1,60000}){1,60000}"):
        matches = whole_matcher(re.compile(regex))
        assert matches("a" * 14) and not matches("a" * 13 + "b")
