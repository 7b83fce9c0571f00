import re
from collections import Counter
from itertools import product

import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tag import brill

import grammarc
from benchmarks import corpora
from benchmarks.rules import as_template
from tests.helpers import diagnostics, model_for, needs_data
from tests.learnt import DATA, learnt, write_corpus

TEXT = "the/DT book/NN\na/DT book/NN\nto/TO book/VB\nto/TO run/VB\nthe/DT run/NN\nthe/DT run/NN\nold/JJ big/JJ cat/NN"
SMALL = [[tuple(token.split("/")) for token in line.split()] for line in TEXT.splitlines()]


@pytest.fixture
def small(files):
    write_corpus(SMALL)


def tags(source, text):
    return " ".join(model_for(source).tagger("tag").tag(text))


@pytest.mark.parametrize(
    ("rest", "text", "expected"),
    [
        ("", "to book the zebra", "TO NN DT JJ"),
        ("'BOOK'i -> X; /.*o.*/ -> Y", "book old owl yak", "X JJ Y JJ"),
        ("* -> Z", "book yak", "NN Z"),
        ("'the book' -> T", "the book a book", "T T DT NN"),
        ("constraints tag:; remove NN if tag[-1] = TO", "to book to cat", "TO VB TO NN"),
    ],
)
def test_a_learnt_lexicon(small, rest, text, expected):
    assert tags(f"lexicon tag:; {DATA}; {rest}", text) == expected


def test_a_later_lexicon_leaves_unknown_words_alone(small):
    assert tags(f"lexicon tag:; * -> X; lexicon tag:; {DATA}", "the yak") == "DT X"


def test_learning_goes_on_from_written_rules_and_stops_when_told(small):
    start = f"lexicon tag:; {DATA}; brill tag:; {DATA}; tag[-1]; "
    assert learnt(model_for(start)) == ["NN -> VB if tag[-1] = TO  # score 2"]
    assert learnt(model_for(start + "%min-score 3")) == learnt(model_for(start + "%rules 0")) == []
    by_hand = "NN -> X if word[-1] = 'to'"
    assert learnt(model_for(start + by_hand)) == [by_hand, "X -> VB if tag[-1] = TO  # score 2"]


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("brill tag:; tag[-1] & word", "bad-rule", "lacks its arrow"),
        (f"lexicon tag:; * -> A; brill tag:; {DATA}; U00:%x[0,0]", "bad-rule", "CRF++"),
        (f"lexicon tag:; * -> A; brill tag:; {DATA}; tag[-1] = A or first", "bad-rule", "as a value"),
        (f"lexicon tag:; * -> A; brill tag:; {DATA}; tag[-50..50] & word[-50..50]", "too-large", "contexts"),
        (f"lexicon tag:; * -> A; brill tag:; {DATA}; lemma[1]", "unknown-column", "lemma"),
        ("lexicon tag:; %train 'train.txt' word _", "unknown-column", "to learn from"),
    ],
)
def test_faults_are_located(small, source, code, words):
    (found,) = diagnostics(source)
    assert (found.code, found.line) == (code, source.count("; ") + 1)
    assert words in found.message + found.hint


def test_any_tag_may_follow_training(small):
    assert diagnostics(f"lexicon tag:; * -> A; brill tag:; {DATA}; chunk c:; X: {{<VB>}}") == []


def test_a_label_with_a_space_is_refused(files):
    files({"train.txt": "a\tX Y\n"})
    with pytest.raises(grammarc.CompileError, match="not one word"):
        model_for(f"lexicon tag:; {DATA}")


def at(words, labels, token, factor):
    """The values of a factor, or {True} for a condition that holds."""
    if factor == "first":
        return {True} if token == 0 else set()
    name, low, high, wanted = re.fullmatch(r"(.*)\[(-?\d)\.\.(-?\d)\](?: = (.))?", factor).groups()
    cells = {"word": words, "tag": labels, "suffix(word, 1)": [word[-1] for word in words]}[name]
    found = {cells[n] for n in range(token + int(low), token + int(high) + 1) if 0 <= n < len(cells)}
    return {True for value in found if value == wanted} if wanted else found


def best_score(sentences, labels, templates):
    mended, right = Counter(), Counter()
    for sentence, own in zip(sentences, labels):
        words = [word for word, _ in sentence]
        for (token, (_, truth)), template in product(enumerate(sentence), set(map(tuple, templates))):
            for values in product(*(at(words, own, token, factor) for factor in template)):
                context = (template, own[token], values)
                right[context] += truth == own[token]
                mended[context, truth] += truth != own[token]
    return max((count - right[context] for (context, _), count in mended.items()), default=0)


RANGES = st.lists(st.integers(-2, 2), min_size=2, max_size=2).map(lambda ends: f"[{min(ends)}..{max(ends)}]")
FACTORS = st.just("first") | st.builds(
    str.format, st.sampled_from(["tag{}", "tag{}", "word{}", "suffix(word, 1){}", "tag{} = A", "word{} = a"]), RANGES
)
TOKENS = st.tuples(st.sampled_from(["a", "b", "ab", "c"]), st.sampled_from("ABC"))


@settings(max_examples=40)
@given(
    st.lists(st.lists(TOKENS, min_size=1, max_size=7), min_size=3, max_size=8),
    st.lists(st.lists(FACTORS, min_size=1, max_size=3, unique=True), min_size=1, max_size=4),
)
def test_each_rule_has_the_best_net_score(files, both_engines, monkeypatch, sentences, templates):
    monkeypatch.setenv("GRAMMARC_CACHE", "")
    write_corpus(sentences)
    start, words = "lexicon tag:; 'a' -> A; * -> B; brill tag:; B -> C if word = 'c'; ", corpora.words_of(sentences)
    model = model_for(f"{start}{DATA}; %min-score 1; {'; '.join(map(' & '.join, templates))}")
    rules = learnt(model)[1:]
    steps = [model_for(start + "; ".join(rules[:n])).tagger().tag_many(words) for n in range(len(rules) + 1)]
    right = [sum(t == own for s, tags in zip(sentences, step) for (_, t), own in zip(s, tags)) for step in steps]
    for rule, labels, before, after in zip(rules, steps, right, right[1:]):
        assert after - before == int(rule.split()[-1]) == best_score(sentences, labels, templates)
    assert best_score(sentences, steps[-1], templates) < 1
    assert model.tagger().tag_many(words) == steps[-1]


@needs_data
def test_the_first_rules_score_as_nltks_do(files):
    train = corpora.tagged_treebank(range(1, 25))
    write_corpus(train)
    templates = brill.fntbl37()
    peer = nltk.BrillTaggerTrainer(nltk.UnigramTagger(train), templates, deterministic=True).train(train, max_rules=8)
    source = f"lexicon tag:; {DATA}; brill tag:; {DATA}; %rules 8; {'; '.join(map(as_template, templates))}"
    assert [int(rule.split()[-1]) for rule in learnt(model_for(source))] == peer.train_stats("rulescores")


@needs_data
def test_the_usual_templates_guess_unknown_words(files):
    train, held_out = corpora.tagged_treebank(range(1, 60)), corpora.tagged_treebank(range(60, 75))
    write_corpus(train)
    known = {word for sentence in train for word, _ in sentence}

    def accuracy(source):
        found = model_for(source).tagger().tag_many(corpora.words_of(held_out))
        marks = [t == own for s, tags in zip(held_out, found) for (word, t), own in zip(s, tags) if word not in known]
        return sum(marks) / len(marks)

    assert accuracy(f"lexicon tag:; {DATA}") < 0.4
    assert accuracy(f"lexicon tag:; {DATA}; brill tag:; {DATA}") > 0.75
