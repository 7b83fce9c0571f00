import math

import nltk
import pytest

import grammarc
from benchmarks import grammars
from benchmarks.harness import NLTK_DATA
from tests.helpers import needs_data

pytestmark = needs_data
CLASSROOM = sorted(path for path in NLTK_DATA.glob("grammars/s*_grammars/*.*cfg") if path.suffix != ".fcfg")


def test_atis_gives_its_published_counts(cli, tmp_path):
    assert cli("compile", grammars.ATIS, "-o", tmp_path / "atis.grmc").returncode == 0
    parser, published = grammarc.load(tmp_path / "atis.grmc").parser(), grammars.atis_sentences()
    assert len(published) == 98
    assert [parser.count(words) for _, words in published] == [count for count, _ in published]


@pytest.mark.parametrize("form", ["cnf", "no-left-recursion"])
def test_atis_keeps_its_language(form):
    text = grammarc.transform(grammars.ATIS, form)
    parser = grammarc.compile_text(text).parser()
    assert all(parser.accepts(words) == (count > 0) for count, words in grammars.atis_sentences())


def test_commandtalk_agrees_with_nltk():
    assert sum(found.code == "undefined-symbol" for found in grammarc.check(grammars.COMMANDTALK)) == 24
    parser = grammarc.compile(grammars.COMMANDTALK, allow=["undefined-symbol"]).parser()
    grammar = grammars.nltk_grammar(grammars.COMMANDTALK)
    peer = nltk.LeftCornerChartParser(grammar)
    for words in grammars.sampled(grammar, 25):
        assert sorted(tree.to_nltk() for tree in parser.parses(words)) == sorted(peer.parse(words))
        assert parser.count(words[1:]) == grammars.nltk_count(peer, words[1:])


def test_the_treebank_pcfg_gives_the_exact_sum():
    counts = grammars.rule_counts(grammars.treebank(grammars.TRAIN))
    sentences = [tree.leaves() for tree in grammars.treebank(grammars.TEST) if len(tree.leaves()) <= 40]
    parser = grammarc.compile_text(grammars.as_grm(counts)).parser()
    trees = [tree for tree in parser.parse_many(sentences) if tree]
    assert (len(counts), len(sentences), len(trees)) == (3626, 230, 229)
    assert round(-sum(tree.logprob for tree in trees), 3) == 13487.025
    long = ["PRP", "VBD"] + ["DT", "JJ", "NN", "IN", "NNS", "CC"] * 49 + ["DT", "JJ", "NN", "."]
    assert -math.inf < parser.parse(long).logprob < parser.logprob(long)


@pytest.mark.parametrize("path", CLASSROOM, ids=lambda path: path.name)
def test_classroom_files_load_unchanged(path):
    grammar = (nltk.PCFG if path.suffix == ".pcfg" else nltk.CFG).fromstring(path.read_text("utf-8"))
    parser = grammarc.compile(path).parser()
    for words in grammars.sampled(grammar, 10):
        assert parser.count(words) == grammars.nltk_count(nltk.ChartParser(grammar), words)
        if path.suffix == ".pcfg":
            best = next(nltk.ViterbiParser(grammar).parse(words))
            assert math.exp(parser.parse(words).logprob) == pytest.approx(best.prob())
