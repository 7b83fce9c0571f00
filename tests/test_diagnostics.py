import re

import pytest
from hypothesis import given

import grammarc
from tests import brute_force
from tests.brute_force import grammars, source
from tests.helpers import codes, diagnostics, fixed, lines

SHOWN = {
    "undefined": "S -> Np 'nap' | 'see' Det Np; NP -> 'cats'; Det -> 'the'",
    "sum": "S -> 'a' [0.33] | 'b' [0.33] | 'c' [0.33]",
    "rounded sum": "S -> 'a' [0.5]; S -> 'b' [0.499]",
    "negative remainder": "S -> 'a' [.7] | 'b' [.6] | 'c'",
    "inconsistent": "S -> S S [0.6] | 'a' [0.4]",
    "inconsistent below": "S -> A [.5] | 'b'; A -> A A A [0.5] | 'a'",
    "hidden left recursion": "S -> E A 'x' | 'x'; A -> S? 'y'; E -> 'e' | ε",
    "top-down": "%parser top-down; S -> S 'and' 'x' | 'x'",
    "unit cycle": "S -> A [.5] | 'x' [.5]; A -> S [.5] | 'y' [.5]",
    "unreachable": "N -> 'cats'; S -> N 'nap'",
    "unproductive": "S -> 'a' | B; B -> 'b' B",
    "duplicate": "S -> '猫' | 'b'; \tS -> 'c' | '猫'",
    "dead": "S -> 'a' [1] | 'b'",
    "empty repeat": "S -> (A | 'b')*; A -> 'a'?",
    "features": "S -> N[NUM=?n] V[NUM=?m] | N[NUM=pll]; N[NUM=pl] -> 'dogs'; V[NUM=pl] -> 'bark'",
    "typos": "S -> A B C D E F G; A -> 'a; B ::= 'b'; C -> ('c'; D -> [0,5]; E -> 'e' ,; F -> /a(/; G -> 'g' -> 'h'",
    "more typos": "| 'a'; S 'a'; , -> ','; S -> 'a' [.5] 'b' [.5]; S -> * 'a'; S -> 'a'{3,2}; S -> 'a' [-1]; S ->)",
    "directives": "%strat S; %start S; %start S; %parser topdown; %normalize 1; %allow unreachable-symbols; S -> 'a'",
    "headers": "gramar a:; S -> 'a';   grammar b:; grammar:; S -> 'a'; grammar c:; poem d:; roses are red",
    "long line": "S -> " + "'word' | " * 1 + " ".join(["'word'"] * 40) + " Missing " + " ".join(["'word'"] * 40),
}


@pytest.mark.parametrize("name", SHOWN)
def test_what_the_author_reads(name, snapshot):
    assert "\n\n".join([lines(SHOWN[name]), *map(str, diagnostics(SHOWN[name]))]) == snapshot


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("S -> 'a' [1/3] | 'b' [1/3] | 'c' [1/3]", []),
        ("S -> 'a' [0.999999]", []),
        ("S -> 'a' [0.9999989]", ["warning"]),
        ("S -> 'a' [0.9901]", ["warning"]),
        ("S -> 'a' [0.99]", ["error"]),
        ("S -> 'a' [1.01]", ["error"]),
        ("S -> 'a' [1.0000001] | 'b'", ["error"]),
        ("S -> ('a' [.5] | 'b' [.4])", ["error"]),
        ("%normalize; S -> 'a' [0]", ["error"]),
        ("S -> S S [0.5] | 'a' [0.5]", []),
    ],
)
def test_levels_of_weight_faults(rules, expected):
    assert [found.severity for found in diagnostics(rules) if found.code != "left-recursion"] == expected


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        (SHOWN["undefined"], "undefined-symbol"),
        (SHOWN["sum"], "probability-sum"),
        (SHOWN["rounded sum"], "probability-sum"),
        (SHOWN["unreachable"], "unreachable-symbol"),
        ("%start N  # first; N -> 'cats'; S -> N 'nap'", "unreachable-symbol"),
        (SHOWN["duplicate"], "duplicate-rule"),
        ("S -> 'a'; S -> 'a'", "duplicate-rule"),
        ("S -> 'a'; S -> 'a' | 'b'", "duplicate-rule"),
        ("S -> ('a' | 'a') 'b'", "duplicate-rule"),
        ("S ::= 'a'", "syntax"),
        ("S -> 'a' [0,5] | 'b'", "syntax"),
        ("Grammar g:; S -> 'a'", "syntax"),
        ("%strat S; S -> 'a'", "bad-directive"),
    ],
)
def test_a_fix_leaves_nothing_to_report(rules, code):
    (found,) = diagnostics(rules, code)
    assert codes(fixed(rules, found.fixes[0])) == []


def test_a_typo_hides_no_other_fault_and_causes_none():
    rules = "S -> A [.5] | B [.5]; A -> C 'a [.5]; A -> 'b' [.5]; B -> Missing; C -> 'c'"
    assert [(found.code, found.line) for found in diagnostics(rules)] == [("syntax", 2), ("undefined-symbol", 4)]


def test_compile_raises_with_every_diagnostic():
    with pytest.raises(grammarc.CompileError, match="`A` has no rule") as error:
        grammarc.compile_text("S -> S A | B")
    assert [found.code for found in error.value.diagnostics] == ["left-recursion"] + ["undefined-symbol"] * 2


@pytest.mark.parametrize("rules", ["S -> 'a'{1001}", "S -> 'a' [1e-99999999]", "S -> 'a' [0." + "1" * 5000 + "]"])
def test_limits(rules):
    assert codes(rules) == ["too-large"]


@pytest.mark.parametrize("size", [3, 40])
@pytest.mark.parametrize(("branching", "shown"), [(0.6, ["0.666667"]), (0.5, []), (0.4, [])])
def test_consistency_of_small_and_large_groups(size, branching, shown):
    rules = "; ".join(f"A{n} -> A{(n + 1) % size} A{(n + 2) % size} [{branching}] | 'a'" for n in range(size))
    assert [re.search(r"0\.\d+", found.message)[0] for found in diagnostics(rules, "inconsistent-grammar")] == shown


@given(grammars())
def test_structural_checks_agree_with_brute_force(grammar):
    found = diagnostics(source(grammar, False))
    names = list(grammar)

    def reported(code):
        return [names[each.line - 1] for each in found if each.code == code]

    assert set(reported("unreachable-symbol")) == set(names[1:]) - brute_force.reachable(grammar, "S", lambda *_: ())
    wordless = {lhs: {tuple(filter(str.isupper, rhs)): (1, 1) for rhs in rules} for lhs, rules in grammar.items()}
    assert reported("unproductive-symbol") == [s for s in names if (s, 0, 0) not in brute_force.forest(wordless, [])]
    for code, others in [
        ("left-recursion", lambda rhs, at: rhs[:at]),
        ("unit-cycle", lambda r, at: r[:at] + r[at + 1 :]),
    ]:
        leads = {lhs: brute_force.reachable(grammar, lhs, others) for lhs in names}
        group = {lhs: "".join(s for s in names if s in leads[lhs] and lhs in leads[s]) for lhs in names}
        assert sorted(group[lhs] for lhs in reported(code)) == sorted(set(group.values()) - {""})


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("S -> 'a' [0.5] 'b' | 'c'", "is a `|` missing"),
        ("S -> A A.; A -> 'a'", "matches any word"),
        ("S -> 'a' 0.5 | 'b' 0.5", "goes in brackets"),
        ("S -> 'a' | ϵ", "the empty string is ε"),
        ("V' -> 'a'", "backticks"),
        ("S -> X{0} 'a'", "`X` has no rule"),
    ],
)
def test_classroom_mistakes_explain_themselves(rules, said):
    assert said in str(diagnostics(rules)[0])


def test_a_stray_heading_hides_nothing():
    assert [found.line for found in diagnostics("S -> A; Terminal rules:; A -> 'a'; T -> X [")] == [2, 4]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("NP: {<DT>? <NN>}", "a chunk rule"),
        ("  }<VBD|IN>+{", "a chunk rule"),
        ("<NN>}{<DT>", "a chunk rule"),
        ("import nltk", "Python"),
        ('g = nltk.PCFG.fromstring("""', "Python"),
        ("NP: <DT>{2} <NN>", "arrow"),
    ],
)
def test_other_things_from_nltk_are_named(source, said):
    (found,) = grammarc.check_text(source)
    assert said in found.message
