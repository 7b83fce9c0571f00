import io
import json
from collections import Counter

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarc
from grammarc.core import iob
from grammarc.corpus.reading import read
from grammarc.corpus.scores import Tally, add_trees
from tests.helpers import model_for, tagged

LABELS = ["O", *(f"{mark}-{kind}" for mark in "BIES" for kind in "XY")]
PUNCTUATION = [",", ".", "``"]


def conlleval(gold, found):
    """Counts as that script does: in one pass, noting where chunks start and end on both sides."""

    def ends(before, now):
        return before != "O" and (before[0] in "ES" or now[0] in "BSO" or before[2:] != now[2:])

    def starts(before, now):
        return now != "O" and (now[0] in "BS" or before[0] in "ESO" or before[2:] != now[2:])

    right, agreeing = 0, False
    pairs = [list(zip(["O", *labels], [*labels, "O"])) for labels in (gold, found)]
    for a, b in zip(*pairs):
        if agreeing and (ends(*a) or ends(*b)):
            right, agreeing = right + (ends(*a) and ends(*b)), False
        agreeing |= starts(*a) and starts(*b) and a[1][2:] == b[1][2:]
    return right, sum(starts(*b) for b in pairs[1]), sum(starts(*a) for a in pairs[0])


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from([*LABELS, *[None] * 9])), max_size=12))
def test_spans_are_counted_as_conlleval_does(rows):
    gold, found = [a for a, _ in rows], [b or a for a, b in rows]
    tally = Tally()
    tally.add(iob.spans(gold), iob.spans(found), gold)
    assert tally.total() == conlleval(gold, found)


def penn(text):
    (sentence,) = read(io.BytesIO(text.encode()), "penn")
    return sentence


@st.composite
def trees(draw, tags):
    nodes = [nltk.Tree(tag, ["w"]) for tag in tags]
    for _ in range(draw(st.integers(0, 6))):
        start = draw(st.integers(0, len(nodes) - 1))
        end = draw(st.integers(start + 1, len(nodes)))
        nodes[start:end] = [nltk.Tree(draw(st.sampled_from(["NP", "NP-SBJ", "NP=1", "PRT", "ADVP"])), nodes[start:end])]
    return nltk.Tree("TOP", nodes)


def evalb(tree):
    leaves = [leaf for leaf in tree.treepositions("leaves") if tree[leaf[:-1]].label() not in PUNCTUATION]
    nodes = [node for node in tree.treepositions()[1:] if tree[node] != "w" and tree[node].height() > 2]
    spans = [[n for n, leaf in enumerate(leaves) if leaf[: len(node)] == node] for node in nodes]
    return Counter((tree[node].label()[0] == "N", span[0], span[-1]) for node, span in zip(nodes, spans) if span)


@given(st.data(), st.lists(st.sampled_from(["NN", "NN", *PUNCTUATION]), min_size=1, max_size=5))
def test_brackets_are_counted_as_evalb_does(data, tags):
    gold, found, tally = data.draw(trees(tags)), data.draw(trees(tags)), Tally()
    add_trees(tally, penn(str(gold)).tree(), penn(str(found)).tree(), tags)
    assert tally.total() == ((evalb(gold) & evalb(found)).total(), evalb(found).total(), evalb(gold).total())


GOLD = "( (S (NP-SBJ-1 (PRP he)) (VP (VBD gave) (PRT (RP up)) (NP (-NONE- *))) (. .)) )"


@pytest.mark.parametrize(
    ("grammar", "expected"),
    [
        ("S -> NP VP <.>; NP -> <PRP>; VP -> <VBD> ADVP; ADVP -> <RP>", (4, 4, 4)),
        ("ROOT -> S; S -> NP VP; NP -> PRP; PRP -> <PRP>; VP -> <VBD> <RP> <.>", (3, 3, 4)),
        ("S -> X R '.'; X -> NP V; NP -> N; N -> 'he'; V -> 'gave'; R -> 'up'", (2, 3, 4)),
        ("S -> 'no'", (0, 0, 4)),
    ],
)
def test_grammars_over_tags_or_words(grammar, expected):
    found = grammarc.evaluate(model_for(grammar), [penn(GOLD)])
    assert (found.unit, found.total, found.unparsed) == ("brackets", expected, int(not expected[1]))
    assert found.exact == (expected == (4, 4, 4))


def test_accuracy_unknown_words_and_mistakes(files):
    files({"a.tagged": "the/D cat/N naps/V\na/D dog/N runs/V"})
    gold = [tagged("the/D yak/N naps/V"), tagged("a/D cat/N food/N"), tagged("a/D dog/N naps/N")]
    found = grammarc.evaluate(model_for("hmm tag:; %train 'a.tagged'"), iter(gold))
    assert (found.unit, found.sentences, found.tokens, found.exact) == ("labels", 3, 9, 1)
    assert (found.accuracy, found.unknown, found.unknown_accuracy) == (7 / 9, 2, 1 / 2)
    assert list(found.labels.items()) == [("N", (3, 3, 5)), ("D", (3, 3, 3)), ("V", (1, 3, 1))]
    assert found.mistakes == [("N", "V", 2, "food")]
    assert (found.labels["N"].precision, found.labels["N"].recall, found.labels["N"].f1) == (1, 0.6, 0.75)


CHUNKS = "lexicon tag:; * -> X; chunk np:; NP: {<D>? head=<N>}"
ROWS = "the D B-NP O\ncat N I-NP B-head\nfood N I-NP O\n\nit N B-P B-head\n"


def test_it_hides_the_scored_column_and_uses_the_others(files):
    files({"gold.txt": ROWS})

    def scores(section, columns="word tag np np.fields"):
        return grammarc.evaluate(model_for(CHUNKS), "gold.txt", section, columns=columns.split())

    assert (scores("np").total, scores("np").accuracy) == ((0, 3, 2), 0.5)
    assert scores("np").mistakes == [(None, "NP", 2, "the cat"), ("NP", None, 1, "the cat food"), ("P", "NP", 1, "it")]
    assert scores("np.fields").total == (2, 3, 2)
    assert scores("np", "word _ np _").total == (0, 0, 2)
    assert (scores("tag").accuracy, scores("tag").unknown) == (0, None)


def test_many_sentences_and_a_length_limit():
    gold = (tagged("a/B-X b/O" if n % 2 else "a/O") for n in range(2500))
    model = model_for("lexicon tag:; 'a' -> B-X")
    assert grammarc.evaluate(model, gold)[1:6] == ("spans", 2500, 3750, 1250, (1250, 2500, 1250))
    assert grammarc.evaluate(model, [tagged("a/O"), tagged("a/O a/O")], max_length=1).sentences == 1


@pytest.mark.parametrize(
    ("source", "gold", "message"),
    [
        (CHUNKS, ["a"], "say which section to score: `tag` or `np`"),
        ("lexicon tag:; * -> X", ["a"], "no `tag` column"),
        ("lexicon tag:; * -> X", [], "no sentences"),
        ("brill tag:; A -> B", [tagged("a/A")], "only revises"),
        ("S -> 'a'", ["a"], "needs gold trees"),
    ],
)
def test_faults_are_named(source, gold, message):
    with pytest.raises(grammarc.InputError, match=message):
        grammarc.evaluate(model_for(source), gold)


def test_the_command(files, cli):
    files({"m.grm": CHUNKS.replace("; ", "\n"), "gold.txt": ROWS})
    call = ("eval", "m.grm", "gold.txt", "-", "--columns", "word,tag,_,np.fields")
    done = cli(*call, "--section", "np.fields", "--format", "json", given=ROWS)
    expected = {"precision": 2 / 3, "recall": 1, "f1": 0.8, "right": 4, "found": 6, "gold": 4}
    assert json.loads(done.stdout)["total"] == json.loads(done.stdout)["labels"]["head"] == expected
    assert cli(*call).returncode == 2
    done = cli(*call, "--section", "tag", given="a\x1b[2J B\x1b[2J O O")
    assert "0.00%" in done.stdout and "\x1b" not in done.stdout
    done = cli("eval", "m.grm", "gold.txt", "--section", "tag")
    assert done.returncode == 1 and "gold.txt" in done.stderr
