"""Parsing, compiling and loading grammars."""

import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import nltk

import grammarc
from benchmarks import grammars
from benchmarks.grammars import ATIS, COMMANDTALK
from benchmarks.harness import GRAMMARC, Row, benchmark, output_of, timed
from grammarc.analysis.program import analyse
from grammarc.cfg import cnf
from grammarc.cfg.grammar import precise
from grammarc.compiler.model import build
from grammarc.corpus.scores import Tally, add_trees

_ALLOW = ["undefined-symbol"]
_NLTK_SCRIPT = """import sys
sys.modules["scipy"] = sys.modules["sklearn"] = None  # NLTK starts much sooner without them
import nltk
grammar = nltk.PCFG.fromstring(open(sys.argv[1]).read())
print(next(nltk.ViterbiParser(grammar).parse(sys.argv[2].split())))"""


@benchmark
def best_parse(folder: Path) -> Iterator[Row]:
    yield from compared(folder, "treebank", grammars.paths(grammars.TRAIN), grammars.paths(grammars.TEST))


def compared(folder: Path, corpus: str, train: list[Path], test: list[Path]) -> Iterator[Row]:
    gold = [tree for tree in grammars.trees_of(test) if len(tree.leaves()) <= 40]
    sentences, tagged = [tree.leaves() for tree in gold], [tree.pos() for tree in gold]
    for name, target in (("plain", 5), ("markovised", 10)):
        trees = grammars.trees_of(train)
        for tree in trees if name == "markovised" else ():
            tree.chomsky_normal_form(horzMarkov=2, vertMarkov=1)
        counts = grammars.rule_counts(trees)
        parser = grammars.induced("tags", name == "markovised", train).parser()
        ours, found = timed(lambda: parser.parse_many(tagged, threads=1))
        note = _summary([(tree.logprob, tree.to_nltk()) if tree else None for tree in found], gold)
        theirs = None
        if shutil.which("llncky"):
            theirs, parses = _llncky(folder, counts, sentences)
            note += f"; peer: {_summary(parses, gold)}"
        yield Row(f"Best parse, {name} {corpus} PCFG", ours, "llncky", theirs, target, note)
        both, again = timed(lambda: parser.parse_many(tagged, threads=2))
        assert again == found
        yield Row(f"`parse_many` on two cores, {name} {corpus} PCFG", both, "one core", ours, 1.7, "the same")


def _llncky(folder: Path, counts: Counter, sentences: list[list[str]]) -> tuple[float, list]:
    """Its time, less that of starting and reading the grammar, and its parses."""

    def written(symbol: nltk.Nonterminal | str) -> str:
        return f"_{symbol}_" if isinstance(symbol, str) else symbol.symbol()

    rules = (f"{n} {rule.lhs()} --> {' '.join(map(written, rule.rhs()))}\n" for rule, n in counts.items())
    (folder / "rules").write_text("".join(rules))
    text = "".join(" ".join(words) + "\n" for words in sentences)
    start_up, _ = timed(lambda: output_of("llncky", "-", folder / "rules"))
    seconds, output = timed(lambda: output_of("llncky", "-", folder / "rules", given=text))
    rows = [line.split("\t") for line in re.sub(r" _(\S+?)_", r" \1", output).splitlines()]
    return seconds - start_up, [None if p == "-inf" else (float(p), nltk.Tree.fromstring(t)) for p, t in rows]


def _summary(parses: list, gold: list[nltk.Tree]) -> str:
    tally = Tally()
    for parse, tree in zip(parses, gold):
        if parse:
            parse[1].un_chomsky_normal_form()
        add_trees(tally, _ours(tree), parse and _ours(parse[1]), tree.leaves(), over_tags=True)
    parsed = [parse[0] for parse in parses if parse]
    return f"{len(parsed)} of {len(gold)} parse, -ln p {-sum(parsed):.3f}, F1 {100 * tally.total().f1:.2f}"


def _ours(tree: nltk.Tree) -> grammarc.Tree:
    return grammarc.Tree(tree.label(), [child if isinstance(child, str) else _ours(child) for child in tree])


@benchmark
def counting(folder: Path) -> Iterator[Row]:
    for name, path in (("ATIS", ATIS), ("CommandTalk", COMMANDTALK)):
        grammar = grammars.nltk_grammar(path)
        sentences = [s for _, s in grammars.atis_sentences()] if path == ATIS else grammars.sampled(grammar, 100)
        parser, peer = grammarc.compile(path, allow=_ALLOW).parser(), nltk.LeftCornerChartParser(grammar)
        ours, counts = timed(lambda: [parser.count(words) for words in sentences])
        theirs, expected = timed(lambda: [grammars.nltk_count(peer, words) for words in sentences])
        assert counts == expected
        note = f"the same {sum(counts):,} trees of {len(sentences)} sentences"
        yield Row(f"All parses counted, {name}", ours, "NLTK `LeftCornerChartParser`", theirs, 100, note)


@benchmark
def compiling(folder: Path) -> Iterator[Row]:
    def everything() -> None:
        program = analyse(str(ATIS))
        build(program)
        grammar = program.sections[0][1].grammar
        with precise():
            for _, rewrite in cnf.PASSES:
                grammar = rewrite(grammar)

    ours, _ = timed(everything)
    theirs, _ = timed(lambda: grammars.nltk_grammar(ATIS).chomsky_normal_form(flexible=True))
    yield Row("Check, CNF and tables, ATIS", ours, "NLTK load and CNF", theirs, 3)


@benchmark
def loading(folder: Path) -> Iterator[Row]:
    for name, path in (("ATIS", ATIS), ("CommandTalk", COMMANDTALK)):
        grammarc.compile(path, allow=_ALLOW).save(folder / "model.grmc")
        ours, _ = timed(lambda: grammarc.load(folder / "model.grmc").parser())
        theirs, _ = timed(lambda: grammars.nltk_grammar(path))
        yield Row(f"Load a `.grmc`, {name}", ours, "NLTK loading the `.cfg`", theirs, 10)


@benchmark
def whole_process(folder: Path) -> Iterator[Row]:
    toy = grammars.LARGE.parent / "spanish_grammars" / "spanish2.pcfg"
    sentence = "hombres y mujeres mayores"
    theirs, _ = timed(lambda: output_of(sys.executable, "-c", _NLTK_SCRIPT, toy, sentence), runs=10)
    grammarc.compile(toy).save(folder / "toy.grmc")
    for name, path in (("source", toy), ("`.grmc`", folder / "toy.grmc")):
        ours, _ = timed(lambda: output_of(GRAMMARC, "parse", path, sentence), runs=10)
        yield Row(f"`grammarc parse`, toy {name}, whole process", ours, "an NLTK script", theirs, 1)
