import math
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grammarc
from benchmarks import grammars
from grammarc.analysis.program import analyse
from grammarc.cfg.grammar import precise
from grammarc.compiler.context import Context
from grammarc.compiler.grammar_counts import Evidence
from grammarc.corpus.reading import read
from grammarc.runtime.storage import read_sections
from tests import brute_force
from tests.helpers import codes, lines, model_for, needs_data, parser_for, tagged

BANK = """
( (S (NP-SBJ-1 (DT the) (JJ big) (JJ old) (NN dog)) (VP (VBD barked) (NP (-NONE- *T*-1))) (. .)) )
( (S (NP-SBJ (PRP$ his) (NN cat)) (VP (VBD saw) (NP=2 (DT the) (NN dog))) (. .)) )
(TOP (NP (-LRB- -LRB-) (NP (NP (NNP O'Hara))) (# #) (-RRB- -RRB-)))
"""
FIRST = "(ROOT (S (NP (DT the) (JJ big) (JJ old) (NN dog)) (VP (VBD barked)) (. .)))"
FIRST_TAGGED = tagged("the/DT big/JJ old/JJ dog/NN barked/VBD ./.")


def learnt(model, before=""):
    """The model that the learnt text compiles to, and that text."""
    model.save("model.grmc")
    (tables,) = [each for each in read_sections("model.grmc") if each.kind == "grammar"]
    text = lines(before) + "\n".join(tables.json("learnt"))
    assert [found for found in grammarc.check_text(text) if found.severity != "info"] == []
    return grammarc.compile_text(text), text


def chance(parser, sentence):
    return math.exp(parser.logprob(sentence))


def refusal(source):
    with pytest.raises(grammarc.CompileError) as caught:
        model_for(source)
    return next(found for found in caught.value.diagnostics if found.severity == "error")


def test_labels_and_hidden_symbols_change_only_what_trees_show():
    parser = parser_for("%label NP A B; %hide Rest; S -> A Rest; Rest -> 'saw' B; A -> 'I'; B -> x='it'")
    assert str(tree := parser.parse("I saw it")) == "(S (NP I) saw (NP it))"
    assert tree.fields == {"x": "it"}
    assert not parser.accepts("it saw I")


def test_a_cycle_of_hidden_symbols_has_a_best_tree():
    assert str(parser_for("%hide A B; S -> A; A -> B; B -> A | C; C -> 'a'").parse("a")) == "(S (C a))"


def test_an_unknown_word_goes_to_the_first_class_that_fits(both_engines):
    parser = parser_for("%unknown /.+ing/ | /x/; %unknown .; S -> V | N | 'to' N; V -> /.+ing/; N -> 'king' | .")
    assert [[str(tree) for tree in parser.parses(word)] for word in ("king", "going", "cat", "x")] == [
        ["(S (N king))"],
        ["(S (V going))"],
        ["(S (N cat))"],
        [],
    ]
    with pytest.raises(grammarc.NoParse, match="expected 'king' or an unknown word"):
        parser.parse("to going")


@pytest.mark.parametrize(
    "source",
    [
        "%hide S; S -> 'a'",
        "%hide T; S -> 'a'",
        "%label S; S -> 'a'",
        "%label X A; %hide A; S -> A; A -> 'a'",
        "%unknown 'a'; S -> 'a'",
        "%unknown; S -> 'a'",
        "%train 'a.mrg'; %vertical 2; S -> 'a'",
        "%train 'a.mrg'; %start S",
        "%train 'a.mrg'; %iterations 2",
    ],
)
def test_misused_directives(files, source):
    files({"a.mrg": BANK})
    assert codes(source) == ["bad-directive"]


def test_a_treebank_gives_relative_frequencies(files):
    files({"a.mrg": BANK})
    parser = parser_for("%train '*.mrg'; %over tags")
    assert parser.inputs == ["tag", "word"]
    assert str(tree := parser.parse(FIRST_TAGGED)) == FIRST
    assert math.exp(tree.logprob) == pytest.approx(2 / 3 * 1 / 6 * 1 / 2)


def test_without_an_outer_bracket_the_roots_start(files):
    files({"a.ptb": "(S (N a) (V b)) (S (V b)) (Q (V b) (N a))"})
    assert str(tree := parser_for("%train 'a.ptb'; %over tags").parse(tagged("V N"))) == "(Q (V V) (N N))"
    assert math.exp(tree.logprob) == pytest.approx(1 / 3)


def test_tags_may_come_from_a_tagger(files):
    files({"a.mrg": BANK})
    parser = parser_for(
        "lexicon tag:;  /b.*d/ -> VBD;  '.' -> `.`;  'the' -> DT;  /.+/ -> NN; grammar g:;  %train 'a.mrg';  %over tags"
    )
    assert str(parser.parse("the cow bellowed .")) == "(ROOT (S (NP (DT the) (NN cow)) (VP (VBD bellowed)) (. .)))"


def test_markovisation_generalises_and_never_shows(files):
    files({"a.mrg": BANK})
    longer = tagged("DT JJ JJ JJ JJ NN VBD .")
    assert not parser_for("%train 'a.mrg'; %over tags").accepts(longer)
    parser = parser_for("%train 'a.mrg'; %over tags; %horizontal 1; %vertical 3")
    assert parser.count(longer) == 1
    assert [str(tree) for tree in parser.parses(FIRST_TAGGED)] == [FIRST]
    with pytest.raises(grammarc.NoParse, match=r"expected <JJ>$"):
        parser.parse(tagged("DT VBD"))


def test_unknown_words_are_told_by_shape_and_suffix(files):
    stems = [a + b for a in "bcdfg" for b in "aeiou"]
    words = {"V": "{}ing", "A": "{}ly", "P": "É{}", "D": "1{}"}
    files({"a.mrg": "".join(f"(S ({tag} {form.format(stem)}))" for tag, form in words.items() for stem in stems)})
    model = model_for("%train 'a.mrg'")
    for parser in (model.parser(), learnt(model)[0].parser()):
        assert [parser.parse([word]).children[0].label for word in ("zzzing", "zzzly", "Łódź", "7up")] == list(words)
        assert parser.accepts(["†"])
        assert parser.count(["baing"]) == 1


@pytest.mark.parametrize("options", ["", "%horizontal 0; %vertical 2", "%over tags; %horizontal 2; %vertical 3"])
def test_an_induced_grammar_reads_back(files, options):
    files({"a.mrg": BANK + r"((S (`` ``) (A|B> 1\/2) (ε '') (NP^S #) (X \)  (Y a\'b)))".replace("\\)", "\\\\)")})
    model = model_for(f"%train 'a.mrg'; {options}")
    one, other = model.parser(), learnt(model)[0].parser()
    sentences = [list(zip(each["word"], each["tag"])) for each in read("a.mrg", "penn")]
    for sentence in [*sentences, tagged("his/PRP$ Zed/NN ran/VBD ./.")]:
        assert one.parse(sentence) == other.parse(sentence)
        assert one.logprob(sentence) == other.logprob(sentence)


def test_data_that_no_grammar_can_be_induced_from(files):
    files({"a.txt": "a b", "a.mrg": "(S a b)"})
    assert codes("%train 'a.txt'") == ["bad-data"]
    assert "'a' has none" in refusal("%train 'a.mrg'; %over tags").message


def test_trees_weigh_groups_and_repetitions(files):
    files({"a.mrg": "(S (N a) (N a) (N b) x) ((S-TOP y)) (ROOT (S (N a) x))"})
    model = model_for("%train 'a.mrg'; S -> (n=N)* end=('x' | 'y' | 'z'); N -> 'a' | 'b' | M; M -> 'm'")
    again, text = learnt(model)
    assert "M [0]" in text
    for parser in (model.parser(), again.parser()):
        assert chance(parser, "b y") == pytest.approx(4 / 7 * 1 / 4 * 3 / 7 * 1 / 3)
        assert str(tree := parser.parse("b y")) == "(S (N b) y)"
        assert tree.fields == {"n": ["b"], "end": "y"}
        assert not parser.accepts("z")


def test_a_treebanks_tags_and_root_are_fitted_to_the_grammar(files):
    files({"a.mrg": "((NP-SBJ (DT a) (NN b))) ((NP (NN b))) ((NP (NN c))) ((NP (NNP New) (NNP York)))"})
    parser = parser_for("%train 'a.mrg'; TOP -> NP; NP -> <DT>? <NN> | 'New York'")
    assert chance(parser, tagged("NN")) == pytest.approx(1 / 2)


def test_trees_that_hide_their_derivation_are_shared_out(files):
    files({"a.mrg": "(S a) (S a) (S a a)"})
    parser = parser_for("%train 'a.mrg'; S -> ('a' [0.6] | ε) ('a' [0.5] | ε); %iterations 200")
    assert [chance(parser, "a " * n) for n in range(3)] == pytest.approx([0, 2 / 3, 1 / 3], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("a.mrg", "(S (N a)) (S (N a) (N b c)) (S x)", "no rule gives `N -> 'b' 'c'`"),
        ("a.mrg", "(S (N a)) (N a) (N b)", "its root, `N`, is no start symbol"),
        ("a.txt", "a\na c\nc", "stuck at word 2"),
        ("a.txt", "a\n" + "a " * 2001 + "\nc", "2,000 tokens at most"),
    ],
)
def test_data_that_the_grammar_cannot_give(files, name, data, why):
    files({name: data})
    source = f"%train '{name}'; S -> N | N N; N -> 'a' | 'b'"
    assert chance(parser_for(source, allow=["unparsed-data"]), "a") == pytest.approx(1)
    found = refusal(source)
    assert (found.code, found.line) == ("unparsed-data", 1)
    assert "2 of the 3" in found.message
    assert found.label.startswith("number 2")
    assert why in found.label
    assert "nothing is left" in refusal(f"%allow unparsed-data; %train '{name}'; S -> 'q'").hint


def expected(source):
    program = analyse("<text>", lines(source))
    section, checked = program.sections[0]
    with precise():
        likelihood, counts = Evidence(checked, Context(section, [], lambda *_: None), 1).expect(checked.grammar)
    return likelihood, {(lhs, tuple(getattr(s, "text", s) for s in rhs)): n for (lhs, rhs), n in counts.rules.items()}


def parsed_by(grammar):
    sentences = [words for words in brute_force.SENTENCES if words and brute_force.count(grammar, words)]
    assume(sentences)
    return sentences


@settings(max_examples=60)
@given(brute_force.grammars(), st.data())
def test_expected_counts_are_the_slopes_of_the_likelihood(files, both_engines, grammar, data):
    words = data.draw(st.sampled_from(parsed_by(grammar)))
    files({"a.txt": " ".join(words)})
    likelihood, counts = expected("%train 'a.txt'; " + brute_force.source(grammar, True))
    exact = math.log(brute_force.total(grammar, words))
    assert likelihood == pytest.approx(exact, abs=1e-9)
    for lhs, rules in grammar.items():
        for rhs, (count, total) in rules.items():
            less = grammar | {lhs: rules | {rhs: (count * math.exp(-1e-7), total)}}
            slope = (exact - math.log(brute_force.total(less, words))) / 1e-7
            assert counts.get((lhs, rhs), 0) == pytest.approx(slope, rel=1e-3, abs=1e-5)


def test_counts_hold_where_floats_underflow(files, both_engines):
    files({"a.txt": "a " * 11})
    source = "%train 'a.txt'; S -> S S [0.2] | T [0.2] | 'a' [{}] | ε [0.1] | 'b'; T -> S [0.5] | 'b'"
    (_, usual), (likelihood, tiny) = expected(source.format(0.1)), expected(source.format(1e-40))
    assert likelihood < -1000
    assert tiny == pytest.approx(usual)
    assert usual["S", ("a",)] == pytest.approx(11)


def test_empty_trees_of_no_finite_expected_size(files):
    files({"a.txt": "a"})
    assert chance(parser_for("%train 'a.txt'; S -> 'a' E | 'b'; E -> E E | ε"), "a") == pytest.approx(1)


@settings(max_examples=40)
@given(brute_force.grammars(), st.booleans())
def test_em_never_lowers_the_likelihood(files, grammar, weighted):
    sentences = parsed_by(grammar)[::2]
    files({"a.txt": "\n".join(map(" ".join, sentences))})
    source = brute_force.source(grammar, weighted)
    parsers = [parser_for(f"%train 'a.txt'; %iterations {n}; {source}") for n in range(4)]
    likelihoods = [sum(map(parser.logprob, sentences)) for parser in parsers]
    assert all(after >= before - 1e-9 for before, after in pairwise(likelihoods))


def test_trees_and_sentences_count_together(files):
    files({"a.txt": "a\nb\nb", "a.mrg": "(S a)"})
    assert chance(parser_for("%train 'a.txt'; %train 'a.mrg'; S -> 'a' [0.9] | 'b'"), "a") == pytest.approx(1 / 2)


def test_lists_and_patterns_read_back(files):
    files({"a.txt": "to NYC\nto New York 2\nTo Oslo"})
    before = "%let COUNT = /\\d+/ | 'two'; list city:;  'Oslo' | 'New York';  'NYC' -> 'New York'; grammar g:; "
    model = model_for(before + "%train 'a.txt'; %any-case; %number n; S -> 'to' all=(city=@city n=COUNT?)")
    one, other = (each.parser().parse("TO NYC 3") for each in (model, learnt(model, before)[0]))
    assert (one, one.logprob, one.fields) == (other, other.logprob, other.fields)
    assert (one.fields["city"], one.fields["n"]) == ("New York", 3)


@needs_data
def test_the_induced_treebank_grammar_gives_the_exact_sum(files):
    model = grammars.induced("tags", markovised=False)
    rules = analyse("<text>", learnt(model)[1]).sections[0][1].grammar.productions
    assert sum(isinstance(rule.rhs[0], str) for rule in rules) == 3626
    sentences = [tree.pos() for tree in grammars.treebank(grammars.TEST) if len(tree.leaves()) <= 40]
    assert round(-sum(tree.logprob for tree in model.parser().parse_many(sentences) if tree), 3) == 13487.025


@needs_data
@pytest.mark.parametrize(("over", "least"), [("tags", 75.9), ("words", 73.5)])
def test_markovised_bracket_f1(over, least):
    gold = [tree for tree in grammars.treebank(grammars.TEST, words=True) if len(tree.leaves()) <= 40]
    sentences = [tree.pos() if over == "tags" else tree.leaves() for tree in gold]
    parses = grammars.induced(over, markovised=True).parser().parse_many(sentences)

    def brackets(tree, tags):
        """As evalb counts them: without the root, the tags and punctuation."""
        kept = [n for n, tag in enumerate(tags) if tag not in (",", ":", ".", "``", "''")]
        for number, leaf in enumerate(tree.treepositions("leaves")):
            tree[leaf] = number
        phrases = [node for node in list(tree.subtrees())[1:] if node.height() > 2]
        spans = [(node.label(), [n for n in node.leaves() if n in kept]) for node in phrases]
        return Counter((label.replace("PRT", "ADVP"), span[0], span[-1]) for label, span in spans if span)

    matched = total = 0
    for parse, tree in zip(parses, gold):
        tags = [tag for _, tag in tree.pos()]
        found, right = brackets(parse.to_nltk(), tags) if parse else Counter(), brackets(tree, tags)
        matched, total = matched + (found & right).total(), total + found.total() + right.total()
    assert 200 * matched / total >= least
