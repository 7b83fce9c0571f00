"""Lexicons, constraints and Brill rules, the conditions that they share, and how sections chain."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.tag.brill import BrillTagger, Pos, Word
from nltk.tbl import Rule

import grammarc
from tests.helpers import model_for, tagged, transformed


def tags(source, sentence):
    return " ".join(model_for(source).tagger().tag(sentence))


def test_a_brill_rule_applies_at_all_its_positions_at_once(both_engines):
    assert tags("brill tag:; A -> B if tag[-1] = A", tagged("A A A A")) == "A B B B"


class Given:
    def tag(self, tokens):
        return list(tokens)


offsets = st.tuples(st.integers(-3, 3), st.integers(0, 2)).map(lambda pair: list(range(pair[0], sum(pair) + 1)))
TAGS = "ABCDEFGHIJ"
features = st.tuples(st.just("tag"), offsets, st.sampled_from("ABCJ")) | st.tuples(
    st.just("word"), offsets, st.sampled_from("xy")
)
rules = st.tuples(st.sampled_from(TAGS), st.sampled_from(TAGS), st.lists(features, min_size=1, max_size=2))
sentences = st.lists(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from("AABC" + TAGS + "Z")), max_size=9))


@given(st.lists(rules, min_size=1, max_size=30), sentences)
def test_random_brill_rules_agree_with_nltk(both_engines, rules, sentences):
    def condition(features):
        return " and ".join(f"{column}[{at[0]}..{at[-1]}] = '{value}'" for column, at, value in features)

    source = "brill tag:; " + "; ".join(f"{old} -> {new} if {condition(features)}" for old, new, features in rules)
    kinds = {"tag": Pos, "word": Word}
    peer = BrillTagger(Given(), [Rule("0", a, b, [(kinds[c](at), v) for c, at, v in fs]) for a, b, fs in rules])
    assert model_for(source).tagger().tag_many(sentences) == [[tag for _, tag in peer.tag(each)] for each in sentences]


def at(words, position):
    return words[position] if 0 <= position < len(words) else None


# Each condition with its meaning in Python.
simple = st.sampled_from(
    [
        ("first", lambda w, i: i == 0),
        ("last", lambda w, i: i == len(w) - 1),
        ("word = a", lambda w, i: w[i] == "a"),
        ("word[1] != 'a' | 'Bb'", lambda w, i: at(w, i + 1) not in ("a", "Bb")),
        ("word[-2..-1] = /B./", lambda w, i: "Bb" in (at(w, i - 1), at(w, i - 2))),
        ("word = 'BB'i", lambda w, i: w[i] == "Bb"),
        ("suffix(lower(word[-1]), 1..2) = bb | c", lambda w, i: at(w, i - 1) in ("Bb", "c")),
        ("length(word)[1] = 2", lambda w, i: at(w, i + 1) == "Bb"),
        ("shape(replace(word, /a/, '7')) = d | Xx", lambda w, i: w[i] != "c"),
        ("word = @l", lambda w, i: w[i] == "c" or ["a", "Bb"] in (w[i : i + 2], w[max(0, i - 1) : i + 1])),
        ("word[1] = 'c a'", lambda w, i: ["c", "a"] in (w[i + 1 : i + 3], w[i : i + 2])),
        ("capital", lambda w, i: w[i] == "Bb"),
    ]
)
conditions = st.recursive(
    simple,
    lambda inner: (
        st.builds(lambda a: (f"not ({a[0]})", lambda w, i: not a[1](w, i)), inner)
        | st.builds(lambda a, b: (f"({a[0]}) and ({b[0]})", lambda w, i: a[1](w, i) and b[1](w, i)), inner, inner)
        | st.builds(lambda a, b: (f"{a[0]} or {b[0]}", lambda w, i: a[1](w, i) or b[1](w, i)), inner, inner)
    ),
    max_leaves=5,
)


@given(conditions, st.lists(st.lists(st.sampled_from(["a", "Bb", "c"]), max_size=5), max_size=4))
def test_a_condition_means_the_same_in_every_section(condition, sentences):
    text, meaning = condition
    model = model_for(
        f"%let initial = prefix(word, 1); %let capital = initial = /[A-Z]/; list l:; 'c' | 'a Bb'; "
        f"lexicon a:; [{text}] -> Y; * -> N; lexicon b:; * -> N; brill b:; N -> Y if {text}; "
        f"lexicon c:; * -> N | Y; constraints c:; remove N if {text}; chunk d:; Y: {{[{text}]}}; "
        f"grammar e:; S -> (yes=[{text}] | [not ({text})])*"
    )
    for words, sentence in zip(sentences, model.run(sentences)):
        holding = [i for i in range(len(words)) if meaning(words, i)]
        for column in "abcd":
            assert [i for i, label in enumerate(sentence[column]) if label.endswith("Y")] == holding, column
        assert sentence.tree().fields.get("yes", []) == [words[i] for i in holding]
        assert sentence["initial"] == [word[0] for word in words]


LEXICON = "lexicon tag:; /.*ing/ -> VBG; /s.*/ -> S; 'the'i | 'a' -> DT; 'to' -> TO; 'book' -> NN | VB; 'sing' -> VB"


@pytest.mark.parametrize(
    ("source", "sentence", "expected"),
    [
        (LEXICON, "The book sing singing so what", "DT NN VB VBG S _"),
        (f"{LEXICON}; * -> NN; 'New York' | ',' -> ','", "what New York , York", "NN , , , NN"),
        (f"{LEXICON}; lexicon tag:; 'a' -> X", "a book", "X NN"),
        ("%input tag; lexicon tag:; 'a' -> X", tagged("a/A b/B"), "X B"),
        (LEXICON, tagged("a/A b/B"), "DT _"),
        (f"{LEXICON}; constraints tag:; select VB if word[-1] = 'to'", "to book a book", "TO VB DT NN"),
        (f"{LEXICON}; constraints tag:; remove NN | VB; remove /N.*/; remove VB", "book", "VB"),
        (f"{LEXICON}; constraints tag:; remove NN if first; remove NN if tag[-1] = VB", "book book book", "VB VB NN"),
        (f"{LEXICON}; brill tag:; NN -> X; constraints tag:; select VB", "book", "X"),
        (f"{LEXICON}; brill tag:; DT | TO -> X; /V.*/ -> X if not last; * -> Y if tag[-1] = X", "a sing b", "X Y Y"),
        (f"{LEXICON}; brill tag:; NN -> X; * -> Y if tag = @l; list l:; 'X'", "a book", "DT Y"),
        ("lexicon tag:; 'caf\u00e9' | \"n't\" -> X", ["cafe\u0301", "n’t"], "X X"),
        ('tokens:; suffix "n\'t"; lexicon tag:; "don\'t" -> X', "don't, do", "X X _ _"),
    ],
)
def test_by_hand(source, sentence, expected):
    assert tags(source, sentence) == expected


CHAIN = f"""{LEXICON}; chunk np:; NP: {{<DT> <NN>}}; lexicon role:; [np = B-NP] -> head; * -> rest
%input lemma; lexicon other:; [lemma = be] -> BE; grammar g:; S -> <TO> what=([np != O]+)"""


def test_a_column_runs_the_sections_that_it_needs_and_takes_those_that_are_given():
    model = model_for(CHAIN)
    assert (model.inputs, model.columns) == (["lemma", "word"], ["tag", "np", "role", "other"])
    assert model.tagger("role").tag("to a book") == ["rest", "head", "rest"]
    assert model.tagger("np").tag(tagged("DT NN")) == ["B-NP", "I-NP"]
    assert model.parser().parse("to a book").fields == {"what": "a book"}
    with pytest.raises(grammarc.InputError, match="`lemma`"):
        model("to a book")
    given = {"word": ["x", "y"], "tag": ["DT", "NN"], "lemma": ["be", "y"]}
    assert [model.run([given], keep)[0]["np"] for keep in ([], ["tag"])] == [["O", "O"], ["B-NP", "I-NP"]]
    assert given["tag"] == ["DT", "NN"]


def test_mixed_and_empty_sentences_in_one_batch():
    tagger = model_for(CHAIN).tagger("np")
    assert tagger.tag_many([[], "a book", tagged("DT NN"), ""]) == [[], ["B-NP", "I-NP"], ["B-NP", "I-NP"], []]
    assert model_for("brill tag:; A -> B").tagger().tag([]) == []
    with pytest.raises(grammarc.InputError, match="list of sentences"):
        tagger.tag_many("a book")


def test_threads_and_pickles_give_the_serial_results():
    model = model_for(CHAIN + "; brill role:; rest -> tail if role[-1] = head")
    sentences = [f"w{n}ing to a book the book"[n % 9 :] for n in range(3000)]
    for labeller, method in ((model.tagger("role"), "tag_many"), (model.chunker(), "spans_many")):
        serial = getattr(pickle.loads(pickle.dumps(labeller)), method)(sentences, threads=1)
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(getattr(labeller, method), [sentences] * 8)) == [serial] * 8
        assert pickle.loads(pickle.dumps(serial)) == serial


def test_lists_and_any_case_in_grammars():
    source = (
        "list l:; %any-case; 'nyc' -> 'New York'; 'a' | 'a a' | 'A'; grammar g:; %any-case; S -> 'To' x=C+; C -> @l"
    )
    parser = model_for(source).parser()
    assert (parser.parse("TO NYC").fields, parser.count("to a a")) == ({"x": "New York"}, 2)
    assert model_for(transformed(source, "cnf")).parser().accepts("tO NYC a")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.txt", "Oslo\nBig  Apple -> New York\n"),
        ("l.txt", "\ufeff\r\n Oslo\t\r\n\r\nBig\u00a0Apple\t→\tNew York"),
        ("l.tsv", "Oslo\t\nBig Apple\tNew York\n"),
        ("L.CSV", 'Oslo,,\n,,\n"Big Apple", New York\n'),
    ],
)
def test_list_files(files, name, content):
    files({f"d/{name}": content, "d/g.grm": f"list l:\n%file '{name}'\nchunk c:\nX: {{(x=@l)+}}"})
    assert grammarc.compile("d/g.grm")("Oslo Big Apple")[0].fields == {"x": ["Oslo", "New York"]}


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("l.txt", b"a\nb\tc", "bad-rule"),
        ("l.txt", b"a\n\xe9", "encoding"),
        ("l.csv", b"a\nb,c,d", "bad-rule"),
        ("l.csv", b'a\n"b";"c"', "bad-rule"),
        ("l.tsv", b"a\nb,c", "bad-rule"),
        ("l.tsv", b'a\n"b', "bad-rule"),
    ],
)
def test_an_ambiguous_list_line_is_located(files, name, content, code):
    files({name: content, "g.grm": f"list l:\n%file '{name}'"})
    assert [(found.code, found.path, found.line) for found in grammarc.check("g.grm")] == [(code, name, 2)]


def test_a_word_is_cut_as_our_tokeniser_cuts_it_only_in_raw_text():
    model = model_for("lexicon tag:; 'Plonk.' -> A; brill tag:; * -> B if word[-1] = 'Plonk.'")
    assert model.tagger().tag("Plonk . x") == ["_", "_", "_"]
    assert model.run([model.tokenizer.record("Plonk. x")])[0]["tag"] == ["A", "B", "B"]
