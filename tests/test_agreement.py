import math
from itertools import product
from pathlib import Path

import nltk
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import grammarc
from benchmarks import agreement
from grammarc.core import limits
from grammarc.workbench.export import export
from tests.helpers import codes, diagnostics, fixed, model_for, needs_data, parser_for, transformed

GERMAN = Path(__file__).parents[1] / "examples" / "german.grm"
NUMBER = (
    "S -> Det[NUM=?n] N[NUM=?n]; Det[NUM=sg] -> 'a'; Det[NUM=pl] -> 'many'; Det -> 'the'; "
    "N[NUM=sg] -> 'dog'; N[NUM=pl] -> 'dogs'"
)


def peer_for(text):
    return nltk.FeatureChartParser(nltk.grammar.FeatureGrammar.fromstring(text))


def trees(parser, words):
    return sorted(map(str, parser.parses(words)))


@needs_data
@pytest.mark.parametrize("path", agreement.BOOK, ids=lambda path: path.name)
def test_the_book_grammars_give_nltks_trees(path):
    peer, parser = peer_for(path.read_text("utf-8")), grammarc.compile(path).parser()
    counts = []
    for words in agreement.sentences(peer.grammar(), 80):
        wanted = sorted(agreement.nltk_trees(peer, words))
        assert trees(parser, words) == wanted
        counts.append(parser.count(words))
        assert counts[-1] == len(wanted)
    assert all(counts[::2])
    assert not all(counts[1::2])
    assert {found.code for found in grammarc.check(path)} <= {"lone-variable"}


def bundle(features):
    return f"[{', '.join(f'{name}={value}' for name, value in features.items())}]" if features else ""


ATOMS = st.sampled_from(["u", "v", "?x", "?y"])
INNER = st.dictionaries(st.sampled_from("PQ"), ATOMS, min_size=1).map(bundle)
FEATURES = st.fixed_dictionaries({}, optional={"F": ATOMS, "G": ATOMS, "H": INNER | st.just("?h")}).map(bundle)
SLASHES = st.sampled_from([""] * 8 + ["/A", "/B", "/?s"])
CATEGORIES = st.tuples(st.sampled_from("SAB"), FEATURES, SLASHES).map("".join)
WORDS = st.sampled_from(["'a'", "'b'"])
SIDES = st.lists(CATEGORIES | CATEGORIES | WORDS, max_size=3).map(" ".join)


@given(
    st.lists(st.tuples(CATEGORIES, SIDES), min_size=1, max_size=4),
    st.lists(st.tuples(FEATURES, WORDS), min_size=6, max_size=6),
    st.booleans(),
)
def test_random_grammars_give_nltks_trees(rules, words, has_start):
    forms = [(name + features, word) for name, (features, word) in zip("SSAABB", words)]
    text = "%start S\n" * has_start + "\n".join(f"{lhs} -> {rhs}" for lhs, rhs in [*rules, *forms, ("S[F=u]", "A B")])
    model = grammarc.compile_text(text)
    assume(not any(found.code == "unit-cycle" for found in grammarc.check_text(text)))
    parser, peer = model.parser(), peer_for(text)
    for sentence in (list(each) for length in (1, 2, 3) for each in product("ab", repeat=length)):
        if (count := parser.count(sentence)) < 200:
            wanted = sorted(agreement.nltk_trees(peer, sentence))
            assert (count, trees(parser, sentence)) == (len(wanted), wanted)


def test_an_unspecified_feature_is_one_reading():
    parser = parser_for(NUMBER)
    assert trees(parser, "the dogs") == ["(S (Det the) (N[NUM=pl] dogs))"]
    assert not parser.accepts("a dogs")


def test_two_rules_that_give_one_tree_are_one_reading_with_both_weights():
    parser = parser_for(
        "%start S; S -> N[NUM=?_] [0.5] | N[NUM=pl] [0.3] | 'x'; N[NUM=pl] -> 'dogs'; N[NUM=sg] -> 'dog'"
    )
    assert parser.count("dogs") == 1
    assert math.exp(parser.parse("dogs").logprob) == pytest.approx(0.8 * 0.5)
    assert math.exp(parser.logprob("dog")) == pytest.approx(0.5 * 0.5)


def test_features_that_share_a_bundle_stay_shared():
    text = (
        "S -> A[F=[P=u], G=[P=?p]] B[P=?p]\nA[F=?x, G=?x] -> C[F=?x]\nC[F=[Q=v]] -> 'c'\nB[P=u] -> 'u'\nB[P=v] -> 'v'"
    )
    parser = grammarc.compile_text(text).parser()
    assert [parser.count(each) for each in ("c u", "c v")] == [1, 0]
    assert [len(list(peer_for(text).parse(each.split()))) for each in ("c u", "c v")] == [1, 0]
    assert parser.parse("c u").children[0].label == "A[F=(1)[Q=v],G->(1)]"


def test_children_that_need_not_agree_add_to_the_size():
    forms = "; ".join(f"A[F=v{n}] -> 'w{n}'" for n in range(30))
    assert len(export(model_for(f"S -> A A A A A A; {forms}")).splitlines()) < 60


def test_variables_reach_into_groups_repetitions_and_captures():
    parser = parser_for(f"T -> Det[NUM=?n]? (nouns=N[NUM=?n] | 'and')+; {NUMBER}; %label Noun N; %hide Det")
    tree = parser.parse("many dogs and dogs")
    assert str(tree) == "(T many (Noun[NUM=pl] dogs) and (Noun[NUM=pl] dogs))"
    assert tree.fields == {"nouns": ["dogs", "dogs"]}
    assert [parser.count(each) for each in ("dog dog", "dog dogs", "a and dogs", "the and")] == [1, 0, 0, 1]


def test_a_slash_is_a_name_unless_the_grammar_has_features():
    assert str(parser_for("S -> S/NP; S/NP -> 'a'").parse("a")) == "(S (S/NP a))"
    parser = parser_for("%start S/NP; S/?x -> 'a' VP/?x; VP/NP -> 'b'; VP/S -> 'c'; VP -> 'd'")
    assert [parser.count(f"a {word}") for word in "bcd"] == [1, 0, 0]


def test_brackets_in_words_conditions_and_weights_are_no_features():
    parser = parser_for("S -> N[+A][0.25] | 'x[y]' [word = 'a[b]'] N[+A] (0.75)  # N[oops; N[+A] -> /n[a-z]/")
    assert math.exp(parser.parse("no").logprob) == pytest.approx(0.25)
    assert parser.accepts("x[y] a[b] no")


WEIGHTED = (
    "S -> x=N[NUM=?n] V[NUM=?n] [0.7] | S 'and' S [0.3]; N[NUM=sg] -> 'dog' [0.6]; N[NUM=pl] -> 'dogs' [0.4]; "
    "V[NUM=sg] -> 'barks' [0.5]; V -> 'barked' [0.5]; %label Noun N"
)


def test_a_tree_has_the_product_of_its_written_weights_in_every_form():
    model = model_for(WEIGHTED)
    again = grammarc.compile_text(export(model)).parser()
    sentence = "dog barks and dogs barked"
    for parser in (model.parser(), again, grammarc.compile_text(transformed(WEIGHTED, "cnf")).parser()):
        assert math.exp(parser.logprob(sentence)) == pytest.approx(0.3 * 0.7 * 0.6 * 0.5 * 0.7 * 0.4 * 0.5)
        assert not parser.accepts("dogs barks")
    assert again.parse(sentence) == model.parser().parse(sentence)
    assert again.parse(sentence).fields == model.parser().parse(sentence).fields
    assert [found.message for found in grammarc.check_text(export(model)) if found.severity != "info"] == []


def test_the_sum_check_speaks_of_the_written_symbol():
    (found,) = diagnostics("S -> N; N[NUM=sg] -> 'dog' [1]; N[NUM=pl] -> 'dogs' [1]")
    assert found.message == "the weights of `N` sum to 2, not 1"


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [
        ("S[SEM=<\\x.dog(x)>] -> 'a'", "unsupported", "lambda semantics are out of scope"),
        ("S[F={a, b}] -> 'a'", "unsupported", "sets, tuples and numbered references are out of scope"),
        ("%start S; S[F=[G=?x]] -> 'a' S[F=?x]; S[F=u] -> 'a'", "unsupported", "this rule nests `F` without bound"),
        ("S[" + "F=[" * 3000 + " -> 'a'", "too-large", "features may nest 8 deep"),
        ("S[F=a -> 'a'", "syntax", "this [ is never closed"),
        ("S[F=a G=b] -> 'a'", "syntax", "expected a comma"),
        ("S[F] -> 'a'", "syntax", "`F` needs a value"),
        ("S[F=] -> 'a'", "syntax", "expected a value for `F`"),
        ("S -> A [F=?x] A[F=?x]; A[F=u] -> 'a'", "syntax", "features must touch a symbol's name"),
        ("S -> A [F=?x] A [F=?x]; A[F=u] -> 'a'", "syntax", "features must touch a symbol's name"),
        ("S -> 'a'[+F]", "syntax", "features must touch a symbol's name"),
        ("S [F=u] -> 'a'", "syntax", "features must touch a symbol's name"),
        ("S[F=a, F=b] -> 'a'", "syntax", "`F` is given twice"),
        ("%let x = A[F=b]; S -> 'a'", "syntax", ""),
        ("S -> Nn[F=b]; S -> N; N[F=b] -> 'a'", "undefined-symbol", "`Nn` has no rule"),
        ("S -> A[F=?x]; A[F=u] -> 'a'", "lone-variable", "`?x` is used only once"),
        ("S -> A[F=?x] | A[F=?x] A; A[F=u] -> 'a'", "lone-variable", "`?x` is used only once"),
        ("S -> A[G=u]; A[F=u] -> 'a'", "unknown-feature", "no rule gives `A` the feature `G`"),
        ("S -> A | A[F=v] A; A[F=u] -> 'a'", "dead-rule", "this rule can never unify"),
        ("S -> A | A[F=?x] B[F=?x]; A[F=u] -> 'a'; B[F=v] -> 'b'", "dead-rule", "this rule can never unify"),
        ("%start S[F=v]; S[F=u] -> 'a'", "dead-rule", "nothing is a `S[F=v]`"),
        ("%start S; S[F=u] -> 'a'; S[F=u] -> 'a'; S[F=v] -> 'a'", "duplicate-rule", "written twice"),
        ("S[F=u] -> S[F=u] 'a' | 'a'", "left-recursion", "S → S"),
        ("S -> A[F=u]*; A[F=u] -> 'a' | ε", "empty-repeat", "can be empty"),
    ],
)
def test_each_fault_has_one_diagnostic(source, code, message):
    (found,) = [each for each in diagnostics(source) if each.code != "left-recursion" or code == each.code]
    assert found.code == code
    assert message in found.message


def test_cycles_that_features_rule_out_are_not_reported():
    assert codes("X[BAR=2] -> X[BAR=1]; X[BAR=1] -> X[BAR=0] X[BAR=0]*; X[BAR=0] -> 'x'; X[BAR=3] -> ε") == []
    assert "unit-cycle" in codes("X[BAR=?b] -> X[BAR=?b]; X[BAR=0] -> 'x'")


@pytest.mark.parametrize("slip", ["N[NMU=sg]", "N[NUM=sgg]", "N[num=sg]"])
def test_a_slip_is_mended(slip):
    source = f"{NUMBER}; {slip} -> 'cat'"
    (found,) = diagnostics(source, "unknown-feature")
    assert fixed(source, found.fixes[0]).endswith("N[NUM=sg] -> 'cat'")


def test_a_duplicate_goes_with_its_features():
    source = "S -> A[F=u] | A[F=u]; A[F=u] -> 'a'"
    assert fixed(source, diagnostics(source)[0].fixes[0]) == "S -> A[F=u]\nA[F=u] -> 'a'"


def test_a_grammar_that_can_never_unify_compiles_and_exports():
    model = model_for("S -> A[F=v]; A[F=u] -> 'a'")
    assert not model.parser().accepts("a")
    assert not grammarc.compile_text(export(model)).parser().accepts("a")


@pytest.mark.parametrize("most", [25, 500])
def test_the_size_limit_names_the_rule_and_its_features(monkeypatch, most):
    monkeypatch.setattr(limits, "FEATURE_RULES", most)
    forms = "; ".join(f"A[F=v{most}_{n}] -> 'w{n}'" for n in range(10))
    (found,) = diagnostics(f"S -> B; B[CASE=?a, NUM=?b, GND=?c] -> A[F=?a] A[F=?b] A[F=?c]; {forms}", "too-large")
    assert found.line == 2
    assert "`CASE` (10 values)" in found.message


@pytest.mark.parametrize(
    ("sentence", "told"),
    [
        ("die Hund schläft", "`die` is fem or pl, `Hund` is masc sg"),
        ("die Kinder schläft", "`die Kinder` is pl, `schläft` is sg"),
        ("ich schläft", "`ich` is PER=1, `schläft` is PER=3"),
        ("den Hund schläft", "`den Hund` is acc, but `S` needs nom there"),
        ("das Hund hilft mich", "`das` is neut, `Hund` is masc; `hilft` is dat, `mich` is acc"),
    ],
)
def test_a_sentence_that_fails_only_on_agreement_says_so(tmp_path, sentence, told):
    grammarc.compile(GERMAN).save(tmp_path / "german.grmc")
    with pytest.raises(grammarc.NoParse) as raised:
        grammarc.load(tmp_path / "german.grmc").parser().parse(sentence)
    assert str(raised.value) == f"no parse: the words do not agree: {told}"


def test_any_other_failure_is_told_as_usual():
    with pytest.raises(grammarc.NoParse, match="stuck at word 1"):
        parser_for(NUMBER).parse("dog a")


def test_word_forms_load_from_a_file(tmp_path):
    forms = "\ufeff# forms\r\ndog\tN\tNUM=sg\t+COUNT\t3\r\n\r\nhot dogs\tN[NUM=pl]\r\n#\tN\r\n"
    (tmp_path / "forms.tsv").write_bytes(forms.encode())
    (tmp_path / "g.grm").write_text("%file 'forms.tsv'\n%normalize\nS -> N[NUM=sg] | N[NUM=pl] N[NUM=pl]")
    parser = grammarc.compile(tmp_path / "g.grm").parser()
    assert str(parser.parse("dog")) == "(S (N[+COUNT,NUM=sg] dog))"
    assert math.exp(parser.parse("hot dogs #").logprob) == pytest.approx(0.5 * 0.2 * 0.2)
    (tmp_path / "forms.tsv").write_text("dog N\ndogs\tN\tNUM\n")
    found = [(Path(each.path).name, each.line, each.column) for each in grammarc.check(tmp_path / "g.grm")]
    assert found == [("forms.tsv", 1, 1), ("forms.tsv", 2, 8)]


def test_the_example_is_clean_and_exports_to_the_same_trees():
    assert grammarc.check(GERMAN) == []
    model, sentence = grammarc.compile(GERMAN), "wir sehen den kleinen alten Hund mit dem Kind"
    assert trees(grammarc.compile_text(export(model)).parser(), sentence) == trees(model.parser(), sentence) != []


def test_features_after_a_space_get_a_hint():
    (found,) = diagnostics("S -> N [NUM=sg]; N[NUM=sg] -> 'a'")
    assert "must touch a symbol's name" in found.hint


def test_a_slip_after_a_slash_is_mended():
    source = "S -> NP A/NPP; A/NP -> 'a'; NP[+F] -> 'b'"
    (found,) = diagnostics(source, "unknown-feature")
    assert fixed(source, found.fixes[0]).startswith("S -> NP A/NP\n")
    assert codes("S -> NP A/NQ; A/NQ -> 'a'; NP[+F] -> 'b'") == []


@pytest.mark.parametrize(
    ("source", "label"),
    [
        ("S -> N[NUM=n]; N[NUM=sg] -> 'a'; N[NUM=pl] -> 'b'", "nothing is a `N[NUM=n]`; its `NUM` is pl or sg"),
        ("S -> A; A[+F]/S -> 'a'", "nothing is a `A` without a slash"),
    ],
)
def test_a_dead_rule_is_told_what_there_is(source, label):
    assert [found.label for found in diagnostics(source, "dead-rule")] == [label]


def test_numbers_are_compared_by_value():
    assert parser_for("S -> N[P=1]; N[P=01] -> 'a'").accepts("a")


def test_nesting_that_the_search_never_meets_raises_nothing_else():
    assert parser_for("%start S[A=?x, B=[C=?x]]; S[A=?y, B=?y] -> 'a'").accepts("a")
    assert "too-large" in codes("%start S" + "/A" * 12 + "; S[+F] -> 'a'")
    parser = parser_for("%start A; A[F=[G=?x]] -> B A[F=?x]; A[F=u] -> 'a'; B -> C[+Q]; C[-Q] -> 'c'")
    with pytest.raises(grammarc.NoParse):
        parser.parse("c " * 12 + "a")


def test_a_clash_of_slashes_shows_them():
    with pytest.raises(grammarc.NoParse, match="`c` is /C, but `S` needs /B there"):
        parser_for("S[+F] -> A/B; A/B -> 'b'; A/C -> 'c'").parse("c")


def test_word_forms_load_as_a_spreadsheet_saves_them(tmp_path):
    forms = '"# word"\t"symbol"\n"dog"\t"N"\t"NUM=sg, +COUNT"\t""\n""\t""\n""""\tP\n"\tP\t+BARE\n'
    (tmp_path / "forms.tsv").write_text(forms)
    (tmp_path / "g.grm").write_text("%file 'forms.tsv'\nS -> N P")
    assert trees(grammarc.compile(tmp_path / "g.grm").parser(), ["dog", '"']) == [
        '(S (N[+COUNT,NUM=sg] dog) (P "))',
        '(S (N[+COUNT,NUM=sg] dog) (P[+BARE] "))',
    ]
    (tmp_path / "forms.tsv").write_text("word\tsymbol\tfeatures\n" + forms)
    (found,) = grammarc.check(tmp_path / "g.grm")
    assert found.hint == "features look like NUM=sg, +AUX or -AUX; a heading needs a # before it"


def test_an_unreadable_word_form_does_not_upset_the_sum_check(tmp_path):
    (tmp_path / "forms.tsv").write_text("dog\tN\tNUM=sg\t0.5\ndogs\tN\tpl\t0.5\nbark;V\n")
    (tmp_path / "g.grm").write_text("%file 'forms.tsv'\nS -> N V")
    assert [(each.code, each.line) for each in grammarc.check(tmp_path / "g.grm")] == [("syntax", 2), ("syntax", 3)]
