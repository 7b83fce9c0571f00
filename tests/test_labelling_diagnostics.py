import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from tests.helpers import codes, diagnostics, fixed, lines

TAGGER = "lexicon tag:; 'the' -> DT; 'ran' -> VBD; * -> NN"
SHOWN = {
    "unknown tag": f"{TAGGER}; brill tag:; NM -> VB if tag[-1] = TO; chunk c:; X: {{<VBD|DTT> <J.*> <X>}}",
    "unknown column": "chunk c:; X: {[wrod = a] [ner = B]}; lexicon ner:; * -> B",
    "dead rules": "lexicon t:; 'a'i -> A; * -> B; 'A' | /x/ -> C; brill t:; A -> A; A -> B if first and t[-1] = A",
    "dead chunks": "chunk c:; X: }<A>{; {<A>{0}}; {<A> ^ <B>}; }^<A>{; {[tag = A and tag = B]}",
    "names": "list city:; 'a'; chunk c:; %number n; X: {@cty NOUN [lowr(tag) = a] [prefix(tag) = a] [word]}; test d:",
    "syntax": "chunk c:; X: {<A>; {<N N(>}; {<A>(?=<B>)}; <A>}<B>{",
    "more syntax": "brill tag:; A => B; A -> , if first; A -> B if word[2..1] = a",
    "tests": "S -> 'a'; test main:; 'a'; accept 'a' -> 1 parse; 'a' -> fine; tagged 'a' -> 1 parse",
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_the_author_reads(name, snapshot):
    assert "\n\n".join([lines(SHOWN[name]), *map(str, diagnostics(SHOWN[name]))]) == snapshot


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("chunk c:; X: {<ANY>}", []),
        (f"{TAGGER}; brill tag:; NN -> VB; VB -> X; chunk c:; A: {{<X>}}; B: {{<A>}}; S -> 'a'", ["syntax"]),
        (f"{TAGGER}; chunk c:; %loop 2; A: {{<B>|<NN>}}; B: {{<A>}}", []),
        (f"{TAGGER}; grammar g:; S -> <VB>", ["unknown-tag"]),
        (f"S -> <NN>; {TAGGER}", []),
        (f"chunk c:; X: {{<NN>}}; {TAGGER}", ["unknown-column"]),
        ("chunk c:; X: {<A>}; lexicon t:; [c = B-Y] | [c.fields = O] -> A", ["unknown-tag", "unknown-column"]),
        (f"%let c = tag = ZZ; {TAGGER}; chunk k:; X: {{[c]}}", ["unknown-tag"]),
        ("chunk c:; X: {[lower(word) = The]}; {/\\d \\d/}", ["dead-rule", "likely-typo"]),
        ("brill tag:; * -> A if tag = A and first; A | A -> A; /A/ -> A; A | B -> A", ["dead-rule"] * 3),
        (f"{TAGGER}; brill tag:; DT -> X; DT -> Y", ["unknown-tag"]),
        ("list l:; 'a'; lexicon t:; 'a' -> A; @l -> B; [word = a] -> C; [word = a | b] -> D", ["dead-rule"] * 2),
        ("brill t:; A -> B", ["unknown-column"]),
        ("constraints tag:; remove A", ["dead-rule"]),
        ("lexicon t:; 'a' -> A; 'a' -> B; 'A' -> C", ["dead-rule"]),
        ("lexicon t:; the -> A", ["bad-rule"]),
        ("list l:; %file 'nowhere.txt'", ["missing-file"]),
        ("list l:; /a/", ["bad-rule"]),
        ("chunk c:; {<A>}", ["bad-rule"]),
        ("chunk c:; %loop 1.5; X: {<A>}; }x=<A>{", ["bad-directive", "bad-rule"]),
        ("chunk c:; X: {<A>}; chunk c:; X: {<A>}", ["bad-rule"]),
        ("lexicon word:; * -> A", ["bad-rule"]),
        ("S -> ^ 'a'+?", ["bad-rule", "bad-rule"]),
        ("%let A = A <X>; %let tag = lower(word); chunk c:; X: {A}", ["undefined-name", "bad-directive"]),
        (f"brill tag:; A -> B if {'not ' * 101}first", ["too-large"]),
        ("brill tag:; A -> B if tag[-101] = A", ["too-large"]),
    ],
)
def test_codes(source, expected):
    assert codes(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        f"{TAGGER}; chunk c:; X: {{<VBD|DTT>}}",
        "chunk c:; X: {[wrod = a]}",
        "chunk c:; X: {[lowr(word) = a]}",
        "list city:; 'Oslo'; chunk c:; X: {@cty}",
        "tokens english:; keep 'a'",
    ],
)
def test_a_fix_leaves_nothing_to_report(source):
    (found,) = diagnostics(source)
    assert codes(fixed(source, found.fixes[0])) == []


HEADS = ["list l:", "tokens:", "lexicon tag:", "constraints tag:", "brill tag:", "chunk c:\nX:", "test c:", "%let n ="]
PIECES = [
    *"{}()[]|*+?^$.,=\n",
    "->",
    "'a'",
    "''",
    "/a/",
    "<A>",
    "@l",
    "A",
    "n",
    "if",
    "not",
    "and",
    "first",
    "word",
    "tag[-1]",
]
PIECES += ["lower(", "suffix(word, 2)", "x=", "keep", "remove", "accept", "{<A>}", "* -> A", "[word = a]", "{x:", "2"]
sections = st.tuples(st.sampled_from(HEADS), st.lists(st.sampled_from(PIECES), max_size=6))


@settings(max_examples=max(600, settings().max_examples))
@given(st.lists(sections, min_size=1, max_size=2))
def test_any_text_runs_or_gets_a_located_error(sections):
    text = "\n".join(
        head + ("\n" if head[-2:] != "X:" and head[0] != "%" else " ") + " ".join(rest) for head, rest in sections
    )
    found = grammarc.check_text(text)
    assert all(1 <= each.line <= text.count("\n") + 1 and str(each) for each in found)
    if all(each.severity != "error" for each in found):
        assert grammarc.compile_text(text).run([[("a", "A")]])[0]["word"] == ["a"]
