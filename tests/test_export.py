import math
import shutil
from collections import Counter
from itertools import product
from pathlib import Path

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from grammarc.syntax.spelling import write_name
from tests.helpers import lines, model_for
from tests.learnt import DATA, write_corpus

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.grm"))


def exported(source, to="grm", **options):
    return grammarc.export(model_for(source), to, **options)


def answers(model, sentences):
    return [(s.columns, s.fields, {name: str(tree) for name, tree in s.trees.items()}) for s in model.run(sentences)]


WORDS = st.sampled_from(
    ["a", "A", "if", "don't", "it’s", "'\"", "x\\", "\\“", "#", "1\\/2", "New York", "e\u0301", "ε", "->"]
)
LABELS = st.sampled_from(["NN", "if", "PRP$", "''", "``", "#", "*", "-LRB-", "ε", "first", "|", "A/B", "not", "i"])
TEMPLATES = [
    "",
    "word[-1..1] & lower(tag)[1]",
    "short[-1] & loud",
    "(first or last) and word != '&' & \\  # why\n match(word, '/') & replace(word, /[a-z]/i, \"'\")",
    "first or word = @few & prefix(word, 1..2)",
]


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.tuples(WORDS, LABELS), min_size=1, max_size=5), min_size=2, max_size=8),
    st.lists(st.lists(WORDS | st.sampled_from(["New", "York", "zz"]), min_size=1), min_size=1),
    st.sampled_from(["", "'A'i -> X", "/z+/ -> Z; 'York' -> Y", "@few -> F; * -> G"]),
    st.sampled_from(TEMPLATES),
)
def test_learnt_taggers_compile_to_the_same_behaviour(files, corpus, unseen, entries, template):
    write_corpus(corpus)
    names = "%let short = suffix(word, 1); %let capital = shape(word) = 'X'; %let loud = capital; list few:; 'a' | '#'"
    rules = f"brill tag:; {DATA}; %min-score 1; * -> Q if first and last; {template}"
    model = model_for(f"{names}; lexicon tag:; {DATA}; {entries}; constraints tag:; remove NN if last; {rules}")
    text = grammarc.export(model, section="tag")
    assert "%train" not in text
    again, sentences = grammarc.compile_text(text).tagger(), [[word for word, _ in each] for each in corpus] + unseen
    assert again.tag_many(sentences) == model.tagger().tag_many(sentences)


@pytest.mark.parametrize("path", [path for path in EXAMPLES if "%train" not in path.read_text("utf-8")], ids=str)
def test_examples_export_to_a_fixed_point(path, files):
    text = grammarc.export(path)
    assert grammarc.export(grammarc.compile_text(text)) == text


PROJECT = {
    "src/main.grm": """%import 'base.grm'; %input lemma; %let spare = upper(lemma); %let PLACE = @city
        \rlist unused:; 'x'; lexicon other:; * -> O; grammar g:; %any-case; Ask -> <VB> S [0.9] | 'Dr.' [0.1]""",
    "src/base.grm": """list city:; 'Rome'i; %file 'cities.csv'; tokens:; abbreviation 'Dr.'; lexicon tag:; 'go' -> VB
        \rgrammar g:; %start S; %any-case; %allow unreachable-symbol; S -> 'to' where=PLACE; Spare -> 'y'""",
    "src/cities.csv": "St. John's,YYT\nBig Apple,New York\n",
}


def test_the_text_of_a_saved_model_rests_on_no_file(files):
    files({name: lines(text) for name, text in PROJECT.items()})
    model = grammarc.compile("src/main.grm")
    model.save("m.grmc")
    shutil.rmtree("src")
    texts = ["go TO St. John's", "go to Big Apple", "go to ROME", "to Rome", "Dr."]
    part = grammarc.export("m.grmc", section="g")
    assert not any(word in part for word in ("unused", "other", "spare", "lemma"))
    assert grammarc.check_text(part) == []
    found = grammarc.compile_text(part).run(texts)
    assert [each.fields.get("where") for each in found] == ["YYT", "New York", "ROME", None, None]
    assert [each.trees["g"] is None for each in found] == [False, False, False, True, False]
    given = [{"word": text.split(), "lemma": text.split()} for text in texts]
    assert answers(grammarc.compile_text(grammarc.export("m.grmc")), given) == answers(model, given)


def test_a_column_that_only_training_brought_is_declared(files):
    files({"t.txt": "a x A\na y B\na y B\n"})
    text = exported("lexicon k:; * -> A; brill k:; %train 't.txt' word lemma k; lemma")
    assert grammarc.compile_text(text).tagger().tag({"word": ["a", "a"], "lemma": ["y", "x"]}) == ["B", "A"]


def test_sections_with_nothing_in_them(files):
    write_corpus([[("a", "A")]])
    files({"none.txt": ""})
    text = exported(f"list few:; %file 'none.txt'; lexicon tag:; {DATA}; brill tag:; {DATA}")
    assert "none.txt" not in text and grammarc.compile_text(text).tagger().tag("a") == ["A"]


def test_a_loaded_section_brings_its_own_names(files):
    model_for("%let long = length(word) = '3'; brill tag:; * -> L if long").save("m.grmc")
    start = "lexicon tag:; * -> S; brill tag:; %load 'm.grmc'"
    assert grammarc.compile_text(exported(start)).tagger().tag("a cat") == ["S", "L"]
    with pytest.raises(grammarc.InputError, match="own meaning for `long`"):
        exported(f"%let long = first; {start}; brill tag:; * -> M if long")


def test_weights_without_a_written_form_are_loaded(files, cli):
    write_corpus([[("the", "D"), ("cat", "N")], [("a", "D"), ("dog", "N")]])
    files({"a.grm": f"crf tag:\n{DATA}\nword", "b.grm": f"hmm tag:\n{DATA}\nbrill tag:\nN -> X if last"})
    done = cli("export", "a.grm")
    assert (done.returncode, done.stdout) == (1, "") and "%load" in done.stderr
    grammarc.compile("b.grm").save("b.grmc")
    done = cli("export", "b.grmc", "--to", "grm")
    assert done.returncode == 0 and "warning" in done.stderr
    files({"elsewhere/c.grm": done.stdout})
    assert grammarc.compile("elsewhere/c.grm").tagger().tag("the dog") == ["D", "X"]
    assert cli("export", "b.grmc", "--section", "nope").returncode == 2


def test_a_first_order_hmm(files):
    write_corpus([[("the", "D"), ("cat", "N")], [("a", "D"), ("dog", "N")]])
    text = exported(f"hmm tag:; {DATA}; %order 1; %smoothing laplace")
    assert "%order" not in text and grammarc.compile_text(text).tagger().tag("the yak") == ["D", "N"]


TREES = "(S (NP (PRP$ my) (NN dog)) (VP (VBZ barks)) (. .))\n(S (NP (NN dog)) (VP (VBZ bites) (NP (NN cat))) (. .))"


def test_an_induced_grammar(files):
    files({"t.mrg": TREES, "g.grm": "%train 't.mrg'\n%over tags\n%horizontal 1\n%vertical 2"})
    model, tags = grammarc.compile("g.grm"), ["PRP$", "NN", "VBZ", "NN", "."]
    sentence = list(zip(tags, tags))
    tree = model.parser().parse(sentence)
    assert str(grammarc.compile_text(grammarc.export(model)).parser().parse(sentence)) == str(tree)
    (theirs,) = nltk.ViterbiParser(nltk.PCFG.fromstring(grammarc.export(model, "nltk"))).parse(tags)
    assert theirs.prob() == pytest.approx(math.exp(tree.logprob))
    in_cnf = grammarc.compile_text(grammarc.transform("g.grm", "cnf")).parser()
    assert in_cnf.logprob(sentence) == pytest.approx(model.parser().logprob(sentence))


def test_a_transform_stands_alone_too(files):
    write_corpus([[("go", "VB")]])
    source = f"list city:; %file 'c.txt'; lexicon tag:; {DATA}; grammar g:; %unknown .; S -> <VB> @city | '!' ."
    files({"g.grm": lines(source), "c.txt": "New York"})
    files({"elsewhere/g.grm": grammarc.transform("g.grm", "cnf")})
    texts = ["go New York", "go York", "! yak", "! !"]
    before, after = (list(map(grammarc.compile(path).parser().count, texts)) for path in ("g.grm", "elsewhere/g.grm"))
    assert before == after


NAMES = [write_name(name) for name in ("S", "PRP$", "PRP_", ",", "-LRB-")]
ITEMS = st.sampled_from([*NAMES, "'a'", '"b\'"', "'a a'", "'a'?", "('a' | \"b'\")+", "x='a'"])
SIDES = st.lists(st.tuples(st.lists(ITEMS, min_size=1, max_size=2), st.sampled_from([1, 3, 1e-7])), max_size=2)


def totals(grammar, longest):
    """The weight of each short sentence of an NLTK grammar, by iterating its equations."""
    found = {}
    for _ in range(40):
        before, found = found, {}
        for rule in grammar.productions():
            ways = {(): getattr(rule, "prob", lambda: 0.1)()}
            for symbol in rule.rhs():
                parts, joined = {(symbol,): 1} if isinstance(symbol, str) else before.get(symbol, {}), Counter()
                for (left, one), (right, other) in product(ways.items(), parts.items()):
                    if len(left + right) <= longest:
                        joined[left + right] += one * other
                ways = joined
            found.setdefault(rule.lhs(), Counter()).update(ways)
    return found[grammar.start()]


@settings(max_examples=50)
@given(st.lists(SIDES, min_size=5, max_size=5), st.booleans(), st.sampled_from(["S", "S | `,`"]))
def test_nltk_reads_the_same_language_and_probabilities(sides, weighted, starts):
    source = [f"%start {starts}", *["%normalize"] * weighted]
    for name, own in zip(NAMES, sides):
        alternatives = [*own, (["'a'"], 6)]  # which makes the iteration converge fast
        source.append(f"{name} -> " + " | ".join(" ".join(rhs) + f" [{w}]" * weighted for rhs, w in alternatives))
    model = grammarc.compile_text("\n".join(source))
    theirs = totals((nltk.PCFG if weighted else nltk.CFG).fromstring(grammarc.export(model, "nltk")), 3)
    parser = model.parser()
    for words in (words for length in range(4) for words in product(["a", "b'"], repeat=length)):
        assert bool(parser.count(list(words))) == (theirs[words] > 0)
        if weighted and theirs[words]:
            assert math.exp(parser.logprob(list(words))) == pytest.approx(theirs[words], rel=1e-6, abs=0)


@pytest.mark.parametrize("rhs", ["/a+/", "<NN>", ".", "'a'i", "[first]", "@few", "'\\'\"'", "'a'; %any-case"])
def test_terminals_that_nltk_lacks(rhs):
    with pytest.raises(grammarc.InputError, match="cannot be written"):
        exported(f"S -> {rhs}; list few:; 'a'", "nltk")


def test_nltk_has_no_model_of_unknown_words(files):
    files({"t.mrg": TREES})
    with pytest.raises(grammarc.InputError, match=r"unknown words.*`%over tags`"):
        exported("%train 't.mrg'", "nltk")


def test_trained_vectors_are_loaded_and_not_trained_again(tmp_path):
    (tmp_path / "notes.txt").write_text("cats nap\ndogs nap\n")
    (tmp_path / "v.grm").write_text("S -> 'a'\nvectors terms:\n  %train 'notes.txt'\n  word\n")
    assert "vectors" not in grammarc.transform(tmp_path / "v.grm", "cnf")
    grammarc.compile(tmp_path / "v.grm").save(tmp_path / "v.grmc")
    (tmp_path / "notes.txt").unlink()
    again = grammarc.compile_text(grammarc.export(tmp_path / "v.grmc", section="terms"))
    assert list(again.vectorizer().get_feature_names_out()) == ["cats", "dogs", "nap"]
