"""How source is read: notation, files as people save them, imports and `%allow`."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lark.lexer import Lexer

import grammarc
from grammarc.syntax.statements import GRAMMAR, LABELLING, lark_for
from tests.helpers import codes, diagnostics, parser_for


@pytest.mark.parametrize(
    ("rules", "sentence", "tree"),
    [
        ("S->A; A->'a'", "a", "(S (A a))"),
        ("S → ‘don’t’\u00a0“go”i", "don't GO", "(S don't GO)"),
        ("S -> 'go' P; P -> 'now' | ''", "go", "(S go (P ))"),
        ("S -> 'o\\'clock' '1\\/2' '\\\\'", "o'clock 1\\/2 \\", "(S o'clock 1\\/2 \\)"),
        ("S -> பெயர்; பெயர் -> 'a'", "a", "(S (பெயர் a))"),
        ("S -> e\u0301; \u00e9 -> 'a'", "a", "(S (\u00e9 a))"),
        ("list -> 'list' grammar; grammar -> ε", "list", "(list list (grammar ))"),
        ("S/NP -> NP^<S-1> PRP$; NP^<S-1> -> -LRB-; -LRB-->; PRP$ -> 'a'", "a", "(S/NP (NP^<S-1> (-LRB- )) (PRP$ a))"),
        ("S -> `,` `a\\`b`; `,` -> ','; `a\\`b` ->", ",", "(S (, ,) (a`b ))"),
        ("S -> 'a' \\;   'b' \\  # why; # more;   'c'", "a b c", "(S a b c)"),
        ("S -> 'a'  # ends in \\; T -> 'b'", "a", "(S a)"),
        ("S -> 'a'; ; # other ways;    | '#' /#/", "# #", "(S # #)"),
        ("S->/#/ \\;  'a'", "# a", "(S # a)"),
        ("S -> 'a' |", "", "(S )"),
        ("S -> 'a'item; item -> 'b'", "a b", "(S a (item b))"),
        ("S -> A A A* A ?; A -> 'a'", "a a", "(S (A a) (A a))"),
        ("A -> 'b'; % start S; S -> A", "b", "(S (A b))"),
        ("grammar g:  # mine; S -> A; grammar g:; A -> 'a'", "a", "(S (A a))"),
    ],
)
def test_notation(rules, sentence, tree):
    assert str(parser_for(rules).parse(sentence)) == tree


@pytest.mark.parametrize(
    ("rules", "probabilities"),
    [
        ("S -> 'a' [0.5] | 'b' | 'c'", [0.5, 0.25, 0.25]),
        ("S -> 'a' (.5) | 'b' [ 1/3 ]; S -> 'c'", [1 / 2, 1 / 3, 1 / 6]),
        ("S -> A[1e-1] | [0.9] 'b'; A -> 'a' [1.]", [0.1, 0.9, 0]),
        ("S -> 'a' [0.333] | 'b' [0.333] | 'c' [0.333]", [1 / 3] * 3),
        ("%normalize; S -> 'a' [6] | 'b' [3] | 'c'", [0.6, 0.3, 0.1]),
        ("S -> 'a' [.2] | 'b' [.5] | 'a' [.3]", [0.5, 0.5, 0]),
        ("S -> ('a' [.2] | 'b') | 'c'", [0.1, 0.4, 0.5]),
        ("S -> 'a' [1] | 'b' [0] | 'c'", [1, 0, 0]),
    ],
)
def test_weights(rules, probabilities):
    assert [math.exp(parser_for(rules).logprob(word)) for word in "abc"] == pytest.approx(probabilities)


CLEAN = "grammar g:\n    S -> A 'é' \\\n  'b' [0.25]\n      | 'c'\n    A -> 'a'\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("é", "e\u0301"),
        "\n\n" + CLEAN.strip(),
        b"# caf\xe9 in Latin-1\n" + CLEAN.encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(files, saved):
    files({"g.grm": saved})
    assert grammarc.check("g.grm") == []
    assert grammarc.compile("g.grm").parser().logprob("a é b") == math.log(0.25)


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1)])
def test_another_encoding_is_named_as_the_cause(files, encoding, line):
    files({"g.grm": CLEAN.encode(encoding)})
    assert [(found.code, found.line) for found in grammarc.check("g.grm")] == [("encoding", line)]
    assert grammarc.compile("g.grm", encoding=encoding).parser().accepts("a é b")


def test_imports_come_first_once_each_and_the_importer_starts(files):
    files(
        {
            "main.grm": "%import 'lib/np.grm'\n%import 'lib/words.grm'\nS -> NP 'nap'\nN -> 'dogs'",
            "lib/np.grm": "%import 'words.grm'\n%start NP\nNP -> N",
            "lib/words.grm": "N -> 'cats'",
            "only.grm": "%import 'lib/np.grm'",
        }
    )
    assert grammarc.check("main.grm") == []
    model = grammarc.compile("main.grm")
    assert [model.parser().count(s) for s in ("cats nap", "dogs nap", "cats")] == [1, 1, 0]
    assert model.rules()[0] == ("lib/words.grm", 1, "N -> 'cats'")
    assert grammarc.compile("only.grm").parser().parse("cats").label == "NP"


def test_faults_of_imports_are_located(files):
    files({"a.grm": "%import 'b.grm'\n%import 'bb.grm'\n%import nothing\nS -> B", "b.grm": "%import 'a.grm'\nB -> C"})
    assert [(found.code, found.path, found.line) for found in grammarc.check("a.grm")] == [
        ("import-cycle", "b.grm", 1),
        ("undefined-symbol", "b.grm", 2),
        ("missing-file", "a.grm", 2),
        ("missing-file", "a.grm", 3),
    ]


def test_allow_covers_its_section_or_the_file_with_its_imports(files):
    two = "grammar a:; %allow unreachable-symbol; S -> 'a'; X -> 'x'; grammar b:; S -> 'a'; Y -> 'y'"
    assert [found.line for found in diagnostics(two)] == [7]
    assert codes(f"%allow duplicate-rule, unreachable-symbol; {two}") == []
    files({"old.cfg": "S -> 'a' | Later", "new.grm": "%import 'old.cfg'\n%allow undefined-symbol"})
    assert grammarc.compile("new.grm").parser().count("a") == 1


def test_other_errors_cannot_be_allowed():
    assert codes("%allow probability-sum; S -> 'a' [0.999]") == []
    assert codes("%allow probability-sum; S -> 'a' [0.9]") == ["probability-sum"]
    assert codes("%allow left-recursion; %parser top-down; S -> S 'a' | 'a'") == ["left-recursion"]
    assert codes("%allow syntax; S -> 'a'") == ["bad-directive"]
    with pytest.raises(grammarc.InputError, match="did you mean `undefined-symbol`"):
        grammarc.check_text("S -> A", allow=["undefined-symbols"])


def test_several_grammars_are_picked_by_name():
    model = grammarc.compile_text("S -> 'a'\ngrammar other:\nS -> 'b'")
    assert [model.parser(name).accepts("a") for name in ("main", "other")] == [True, False]
    with pytest.raises(grammarc.InputError, match="`main` or `other`"):
        model.parser()


def test_the_lark_grammar_has_no_conflicts():
    class Unused(Lexer):
        def __init__(self, conf):
            pass

        def lex(self, data):
            return iter(())

    for paths in ([GRAMMAR], [GRAMMAR, LABELLING]):
        assert lark_for(paths, lexer=Unused, strict=True).rules


PIECES = [*"SA|()[]{}?*+'\"`/<>\\#%=:.,ε \n", "->", "'a'", "[0.5]", "{2}", "\nS -> ", "%start", "%allow", "grammar g:"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_compiles_or_gets_a_located_error(text):
    text = "S -> " + text
    found = grammarc.check_text(text)
    assert all(1 <= each.line <= text.count("\n") + 1 and each.column >= 1 and str(each) for each in found)
    if all(each.severity != "error" for each in found):
        assert grammarc.compile_text(text).sections


def test_no_regex_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches those wrongly. An atomic group does the same."""
    sources = [path for pattern in ("*.py", "*.lark", "*.grm") for path in GRAMMAR.parents[1].rglob(pattern)]
    assert sources and [path for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text("utf-8"))] == []
