import json
import sys
from itertools import groupby, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer, SnowballStemmer
from rapidfuzz.distance import OSA
from tokenizers import Tokenizer

import grammarc
from grammarc.core.conditions import FUNCTIONS
from grammarc.runtime.list_fuzzy import Fuzzy
from tests.helpers import codes, diagnostics, model_for

LIST = "list v:; 'un' | '##do' | '##d' | 'Arbeit' | 'Zimmer'"
ENGLISH = "Running ponies relational hopefulness caresses"


@pytest.mark.parametrize(
    ("value", "words", "expected"),
    [
        ("squeeze(unaccent(fold(word)))", "Maße Cafééé 1000", "masse cafee 1000"),
        ("stem(word)", ENGLISH, " ".join(map(SnowballStemmer("english").stem, ENGLISH.split()))),
        ("stem(word, 'porter')", ENGLISH, " ".join(map(PorterStemmer("ORIGINAL_ALGORITHM").stem, ENGLISH.split()))),
        ("stem(word, 'de')", "Häuser", SnowballStemmer("german").stem("Häuser")),
        ("lemma(word)", "mice was", "mouse be"),
        ("upper(ngrams(word, 2))", "cat a", "CA|AT A"),
        ("subwords(word, @v)", "undod unx", "un|##do|##d [UNK]"),
        ("parts(word, @v, /s/)", "Arbeitszimmer Arbeits", "Arbeit|Zimmer Arbeits"),
    ],
)
def test_columns_from_a_model_file(tmp_path, value, words, expected):
    model_for(f"%let x = {value}; {LIST}").save(tmp_path / "m.grmc")
    assert grammarc.load(tmp_path / "m.grmc").tagger("x").tag(words) == expected.split()


def test_a_piece_is_one_feature_anywhere_and_its_list_is_in_the_cache_key(files):
    files({"t.txt": "undo A\n\nArbeit B\n\n" * 5})
    source = "crf c:; %train 't.txt' word c; "
    assert model_for(source + "ngrams(word, 2)").tagger().tag_many(["xxxdo", "itxxx"]) == [["A"], ["B"]]
    source = f"%let x = subwords(word, @v); {source}x; list v:; "
    keys = [model_for(source + entries).tables[1].arrays["states_keys"] for entries in ("'un' | '##do'", "'undo'")]
    assert list(map(len, keys)) == [3, 2]


@given(st.lists(st.text("ab", min_size=3, max_size=13), unique=True), st.text("ab", max_size=13), st.integers(1, 3))
def test_loose_matches_are_those_of_a_full_scan(keys, word, most):
    near = [(OSA.distance(word, key), rank, key) for rank, key in enumerate(keys)]
    near = [each for each in near if each[0] <= min(most, (len(each[2]) - 1) // 4) * (len(word) > 3)]
    expected = [(1, edits, key) for edits, _, key in sorted(near)[:1]]
    assert list(Fuzzy(dict.fromkeys(keys), most).openings([word])) == expected


def test_subwords_are_those_of_tokenizers(files):
    entries = ["[UNK]", "a", "ab", "abc", "c", "##a", "##bc", "##b", "##ca"]
    own = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    own |= {"max_input_chars_per_word": 100, "vocab": {entry: number for number, entry in enumerate(entries)}}
    files({"vocab.txt": "\n".join(entries), "peer.json": json.dumps({"version": "1.0", "model": own})})
    peer, words = Tokenizer.from_file("peer.json").compile(), list(map("".join, product("abc", repeat=5)))
    expected = ["|".join(entries[number] for number in peer.encode(word).ids) for word in words]
    assert model_for("%let x = subwords(word, @v); list v:; %file 'vocab.txt'").tagger("x").tag(words) == expected


def test_exact_matches_win():
    source = "list a:; %fuzzy 1; %any-case; 'Austen' | 'Rome' | 'New York'; list b:; 'Austin'; chunk c:; X: {x=(@a|@b)}"
    assert model_for(source)("Austin home new yrok austn")[0].fields == {"x": ["Austin", "New York", "Austen"]}


def test_misuse(monkeypatch):
    assert codes("%let a = stem(word, 'germn'); %let b = parts(word, @no)") == ["undefined-name"] * 2
    assert codes("%let a = ngrams(word, 0); %let b = match(word, @v)") == ["bad-rule"] * 2
    grammarc.core.words.lemma_languages.cache_clear()
    monkeypatch.setitem(sys.modules, "simplemma", None)
    assert diagnostics("%let a = lemma(word)", "missing-extra")[0].message.endswith('[lemma]"')


def test_a_column_works_out_each_word_once(monkeypatch):
    tagger, asked = model_for("%let x = stem(word)").tagger("x"), []
    tagger.tag(["ready"])
    monkeypatch.setattr("grammarc.core.words._stemmer", lambda *_: lambda text: asked.append(text) or text)
    tagger.tag_many([["cats", "cats"]] * 10_000, threads=1)
    assert asked == ["cats"]


@given(st.text("aAbB1-é\u00c9ǅßⅷⒶ中 ", max_size=40) | st.text(st.characters(categories=["L"]), max_size=3))
def test_shape_follows_its_definition(word):
    marks = ("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    assert FUNCTIONS["shape"].apply(word) == "".join(mark for mark, _ in groupby(marks))
