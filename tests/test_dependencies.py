"""The trained parser, dependencies from grammars, and what is made of either."""

import io
import json
import pickle
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.parse import DependencyEvaluator, DependencyGraph

import grammarc
from benchmarks.dependencies import EWT
from grammarc.analysis.program import analyse
from grammarc.compiler.model import build
from grammarc.core.sentence import Sentence
from grammarc.corpus.reading import read
from grammarc.corpus.writing import write
from grammarc.runtime.dependencies import layout_of, state_for
from grammarc.runtime.kernels import dependencies as moves
from grammarc.runtime.kernels import jit
from grammarc.runtime.model import opened
from grammarc.training import dependencies as learner
from grammarc.training import dependencies_kernels as oracle
from grammarc.workbench.examples import outcomes
from tests.helpers import codes, diagnostics, lines, model_for, tagged

EXAMPLES = Path(__file__).parents[1] / "examples"
BANK = EXAMPLES / "dependencies.conllu"
HEADER = f"dependencies d:; %train '{BANK.as_posix()}'"
GRAMMAR = """S -> nsubj=NP head=VP punct='.'?; VP -> head=V obj=NP?; NP -> det='the'? amod=A* head=N
A -> 'big' | 'old'; N -> 'dogs' | 'cats'; V -> 'chase' | 'sleep'"""


@pytest.fixture(scope="module")
def model():
    return model_for(HEADER)


def sentence(text):
    """`word/head/deprel` for each token."""
    rows = [token.rsplit("/", 2) for token in text.split()]
    return Sentence(dict(zip(("word", "head", "deprel"), map(list, zip(*rows)))))


def shown(parsed):
    return " ".join(map("/".join, zip(parsed["word"], parsed["head"], parsed["deprel"])))


def written(sentences, format="conllu"):
    write(sentences, stream := io.BytesIO(), format)
    return stream.getvalue().decode()


def is_tree(heads):
    def reaches_root(token):
        for _ in heads:
            token = token and heads[token - 1]
        return token == 0

    return list(heads).count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def trees(size):
    return filter(is_tree, product(range(size + 1), repeat=size))


def crosses(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in spans for c, d in spans)


def started(model, heads):
    state = state_for(layout_of(model.tables[0]), len(heads))
    gold = learner.gold_of(np.array([0, len(heads)]), list(heads), np.zeros(len(heads), int))
    gold.open[:] = 1
    moves.begin(state, 0, len(heads))
    return gold, state


def after(gold, state, move):
    gold, state = gold._replace(open=gold.open.copy()), moves.State(*map(np.copy, state))
    if move != moves.SWAP:
        oracle.lost(gold, state, move, True)
    moves.make(state, move, 0)
    return gold, state


def costs(gold, state):
    if not state.sizes[moves.STACK]:
        return {moves.SHIFT: 0}
    oracle.set_costs(gold, state)
    return {move: int(cost) for move, cost in enumerate(gold.costs) if moves.is_legal(state, move)}


def test_every_path_of_the_oracle_builds_the_tree_even_if_arcs_cross(model):
    for heads in [each for size in range(1, 6) for each in trees(size)]:
        waiting = [started(model, heads)]
        while waiting:
            gold, state = waiting.pop()
            if moves.is_done(state):
                assert state.heads[:-1].tolist() == gold.heads.tolist()
            else:
                free = [move for move, cost in costs(gold, state).items() if not cost]
                assert free
                waiting += [after(gold, state, move) for move in free]


def test_after_mistakes_the_oracle_agrees_with_exhaustive_search(model):
    def fewest_errors(gold, state):
        if moves.is_done(state):
            return int((state.heads[:-1] != gold.heads).sum())
        own = {move: cost for move, cost in costs(gold, state).items() if move != moves.SWAP}
        errors = {move: fewest_errors(*after(gold, state, move)) for move in own}
        # The oracle does not see that there can be only one root, which may cost one more arc.
        assert errors[min(own, key=own.get)] <= min(errors.values()) + (not gold.open[gold.heads.argmax()])
        return min(errors.values())

    for heads in trees(4):
        assert crosses(heads) or fewest_errors(*started(model, heads)) == 0


@settings(max_examples=60)
@given(st.lists(st.tuples(st.text(max_size=3), st.sampled_from(["NN", "DT", "?"])), max_size=40), st.integers(0, 999))
def test_any_weights_give_one_tree(model, pairs, seed):
    (tables,) = model.tables
    weights = np.random.default_rng(seed).normal(size=len(tables.arrays["states_weights"])).astype(np.float32)
    targets = np.random.default_rng(seed).integers(moves.MOVES, size=len(weights), dtype=np.uint8)
    wild = opened([tables._replace(arrays=tables.arrays | {"states_weights": weights, "states_targets": targets})])
    for parsed in wild.dependency_parser().parse_many([pairs, pairs[::-1]]):
        assert is_tree(list(map(int, parsed["head"]))) or not pairs
        assert [label == "root" for label in parsed["deprel"]] == [head == "0" for head in parsed["head"]]


def test_it_learns_its_data_with_the_crossing_arcs(model, tmp_path):
    gold = list(read(BANK, "conllu"))
    assert any(crosses(list(map(int, each["head"]))) for each in gold)
    model.save(tmp_path / "m.grmc")
    parser = pickle.loads(pickle.dumps(grammarc.load(tmp_path / "m.grmc").dependency_parser()))
    found = parser.parse_many(list(zip(each["word"], each["tag"])) for each in gold)
    assert list(map(shown, found)) == list(map(shown, gold))


def test_both_engines_learn_the_same(monkeypatch):
    monkeypatch.setenv("GRAMMARC_CACHE", "")
    results = []
    for seconds in (0, float("inf")):
        monkeypatch.setattr(jit.Budget, "seconds", seconds)
        small = model_for(f"{HEADER}; %iterations 3; tag[s0] & tag[b0]; tag[s1] & relations[s0] & distance[s1]")
        parsed = shown(small.dependency_parser().parse(tagged("a/DT b/NN c/VBD d/DT e/NN ./.")))
        results.append((parsed, small.tables[0].arrays["states_weights"].tolist()))
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("template", "sees"),
    [
        ("word[s0]", False),
        ("word[b0]", True),
        ("word[s0+1]", True),
        ("word[s0-1]", False),
        ("suffix(word, 1..2)[B0]", True),
        ("upper(word[b0])", True),
        ("word[b0] = @left or word[b0] = 'q'", True),
        ("word[b1] = @left", False),
        ("special[b0]", True),
    ],
)
def test_a_template_reads_its_position(files, template, sees):
    rows = ["a/2/x l/0/root", "a/2/y r/0/root"] * 5
    files({"t.conllu": written(map(sentence, rows))})
    source = f"%let special = word = 'l'; list left:; 'l'; dependencies d:; %train 't.conllu'; {template}"
    assert (list(map(shown, model_for(source).run(["a l", "a r"]))) == rows[:2]) == sees


def test_a_treebank_with_only_universal_tags_needs_no_directive(files):
    gold = list(read(BANK, "conllu"))
    for each in gold:
        each.columns["upos"] = each.columns.pop("tag")
    files({"u.conllu": written(gold)})
    found = model_for("dependencies d:; %train 'u.conllu'")
    assert found.inputs == ["upos", "word"] and grammarc.evaluate(found, "u.conllu").las == 1
    assert model_for("hmm upos:; %train 'u.conllu'; dependencies d:; %train 'u.conllu'").inputs == ["word"]
    assert model_for(f"{HEADER}; %defaults lemma; tag[s0]").inputs == ["lemma", "tag", "word"]


def test_later_sections_read_the_columns_of_a_loaded_parser(model, files):
    model.save("m.grmc")
    both = model_for("dependencies d:; %load 'm.grmc'; chunk c:; Object: {[deprel = obj]}")
    words = tagged("Dogs/NNS chase/VBP cats/NNS ./.")
    assert [span.text for span in both.chunker().spans(words)] == ["cats"]
    wrong = {"word": ["a", "b"], "tag": ["DT", "NN"], "head": ["0", "1"], "deprel": ["root", "obj"]}
    assert both.run([wrong], keep=["head", "deprel"])[0]["c"] == ["O", "B-Object"]


@pytest.mark.parametrize("name", ["positions", "factors", "first", "members", "blocks"])
def test_a_damaged_table_is_refused(model, name):
    (tables,) = model.tables
    for damaged in (tables.arrays[name] + 1000, tables.arrays[name][:1]):
        with pytest.raises(grammarc.ModelFileError):
            opened([tables._replace(arrays=tables.arrays | {name: damaged})])


@pytest.mark.parametrize(
    ("source", "code", "where"),
    [
        (f"{HEADER}; tag[s0] & word", "bad-rule", "word"),
        (f"{HEADER}; tag[-1]", "bad-rule", "tag[-1]"),
        (f"{HEADER}; tag[top]", "undefined-name", "[top]"),
        (f"{HEADER}; tag[s0.head]", "undefined-name", "[s0.head]"),
        (f"{HEADER}; head[s0]", "label-leak", "head[s0]"),
        (f"%let x = lower(deprel); {HEADER}; x[s0]", "label-leak", "x[s0]"),
        (f"{HEADER}; %defaults deprel", "label-leak", "%defaults deprel"),
        (f"{HEADER}; %defaults upso", "unknown-column", "upso"),
        (f"{HEADER}; deprel[s0]", "bad-rule", "deprel[s0]"),
        (f"{HEADER}; lower(deprel[s0])", "bad-rule", "lower(deprel[s0])"),
        (f"{HEADER}; tag[s0] = A and tag[b0] = B", "bad-rule", "tag[s0] = A and tag[b0] = B"),
        (f"{HEADER}; lower(word[s0])[b0]", "syntax", "[b0]"),
        (f"{HEADER}; ngrams(word, 2)[s0]", "bad-rule", "ngrams(word, 2)[s0]"),
        (f"{HEADER}; U0:%x[0,0]", "bad-rule", "U0:%x[0,0]"),
        (f"{HEADER} word tag", "unknown-column", f"'{BANK.as_posix()}'"),
        (f"{HEADER}; {HEADER.replace(' d:', ' e:')}", "bad-rule", "dependencies e:"),
        ("dependencies d:; tag[s0]", "bad-directive", "dependencies d:"),
        (f"{HEADER}; test d:; accept 'a'", "bad-rule", "accept 'a'"),
        ("chunk c:; A: {[tag[s0] = NN]}", "bad-rule", "[s0]"),
        ("%let a = tag[s0]", "bad-rule", "[s0]"),
        ("S -> head='a' head='b'", "bad-rule", "head='b'"),
        ("S -> (head='a')+", "bad-rule", "head='a'"),
        ("S -> head='a'+", "unclear-head", "head='a'+"),
        ("S -> head=A | A A; A -> 'a'", "unclear-head", "A A"),
    ],
)
def test_misuse_is_located(source, code, where):
    (found,) = diagnostics(source)
    assert (found.code, found.place.source[found.column - 1 : found.place.end_column - 1]) == (code, where)


@pytest.mark.parametrize(
    ("text", "fault"),
    [("a/0/r b/0/r", "2 tokens with the head 0"), ("a/0/r b/3/x c/2/x", "cycle"), ("a/0/r b/_/x", "neither 0 nor")],
)
def test_data_that_is_no_tree_is_named(files, text, fault):
    files({"t.conllu": written([sentence("a/0/root"), sentence(text)])})
    with pytest.raises(grammarc.CompileError) as raised:
        model_for("dependencies d:; %train 't.conllu'")
    (found,) = raised.value.diagnostics
    assert (found.code, found.line) == ("bad-data", 2) and "sentence 2" in found.message and fault in found.message


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (GRAMMAR, "the/4/det big/4/amod old/4/amod dogs/5/nsubj chase/0/root cats/5/obj ./5/punct"),
        ("S -> head='a' obj=(det='b' head='c') 'd'", "a/0/root b/3/det c/1/obj d/1/dep"),
        ("S -> x='a' head=(y='b' head='c')", "a/3/x b/3/y c/0/root"),
        ("S -> x=A head='c' E; A -> y='a' 'b'; E -> ", "a/2/y b/3/x c/0/root"),
        ("S -> x='a' (head='b' | head='c')", "a/2/x c/0/root"),
    ],
)
def test_captures_give_dependencies(source, expected):
    assert codes(source) == []
    assert shown(model_for(source).dependency_parser().parse(sentence(expected)["word"])) == expected


def test_a_grammar_is_scored_on_arcs_and_a_sentence_without_a_parse_has_none():
    grammar = model_for(GRAMMAR)
    assert list(map(shown, grammar.run(["dogs dogs", "", "dogs sleep"]))) == [
        "dogs/_/_ dogs/_/_",
        "",
        "dogs/2/nsubj sleep/0/root",
    ]
    found = grammarc.evaluate(grammar, map(sentence, ["dogs/2/obj sleep/0/root", "a/0/root b/1/x"]))
    assert (found.uas, found.las, found.unparsed) == (0.5, 0.25, 1)
    with pytest.raises(grammarc.InputError, match="gold sentence 1"):
        grammarc.evaluate(grammar, [sentence("a/5/x")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/2/nsubj v/0/root", []),
        ("a/3/nsubj b/1/flat v/0/root up/3/compound:prt c/3/obj", [("a b", "v up", "c")]),
        ("a/2/nsubj v/0/root b/2/obj w/2/conj c/4/obj d/5/conj", [("a", "v", "b"), ("a", "w", "c"), ("a", "w", "d")]),
        ("a/2/nsubj:pass v/0/root b/2/obl:agent", [("b", "v", "a")]),
        ("a/2/nsubj:pass given/0/root b/2/obj", []),
        ("a/2/conj b/1/conj c/0/root", []),
    ],
)
def test_triples(text, expected):
    assert sentence(text).triples() == expected


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("nsubj(chase, dogs), root(ROOT,chase)", "nsubj(dogs, chase)"),
        ("det(cats, the-4) punct(chase, .)", "det(cats, the-1)"),
        ("triples (dogs,chase, cats)", "no triples"),
    ],
)
def test_each_form_of_test_can_pass_and_fail(right, wrong):
    words = "'the dogs chase the cats .'"
    program = analyse("<text>", lines(f"{GRAMMAR}; test main:; {words} -> {right}; {words} -> {wrong}"))
    assert [each.status for each in outcomes(program, build(program))] == ["passed", "failed"]


def test_diagrams_show_crossing_arcs_and_keep_text_as_text():
    diagram = sentence("<b>/3/x&y \x1b/4/z c/0/root d/3/w").diagram()
    assert diagram.text().split("\n") == [
        "  ┌>── <b>  x&y",
        "  │ ┌> \ufffd    z",
        "─>┼─┼─ c    root",
        "  └>┴─ d    w",
    ]
    texts = [each.text for each in ElementTree.fromstring(diagram.svg()).findall(".//{*}text")]
    assert texts == ["x&y", "<b>", "z", "\ufffd", "root", "c", "w", "d"]
    assert sentence("a/_/_").diagram() is None
    assert all(">root</text>" in written([sentence("a/0/root")], format) for format in ("svg", "html"))


def test_the_commands(cli, model, files):
    model.save("m.grmc")
    assert cli("run", "m.grmc", BANK, "--to", "conllu").stdout == BANK.read_text("utf-8")
    assert written(read(BANK, "conllu"), "triples").startswith("1\tDogs\tchase\tcats\n2\tbaker")
    assert json.loads(cli("eval", "m.grmc", BANK, "--format", "json").stdout)["las"] == 1
    files({"g.grm": lines(GRAMMAR)})
    assert "┌> dogs" in cli("run", "g.grm", "--to", "table", given="dogs sleep").stdout


@pytest.mark.skipif(not EWT.is_dir(), reason="needs the English Web Treebank: set EWT")
def test_scores_agree_with_nltk_on_a_real_treebank(files, monkeypatch):
    monkeypatch.setattr(learner, "_KEPT", 1000)  # so that this small model is pruned
    sentences = list(read(EWT / "dev.conllu", "conllu"))
    for each in sentences:
        each.notes = None
    gold = sentences[::10]
    files({"t.conllu": written(each for n, each in enumerate(sentences) if n % 10)})
    trained = model_for("dependencies d:; %train 't.conllu'; %iterations 2")
    found = grammarc.evaluate(trained, gold)

    def graphs(sentences):  # NLTK skips punctuation, which it knows by the word
        rows = (zip(each["head"], each["deprel"]) for each in sentences)
        return [DependencyGraph([f"w t {a} {b}" for a, b in own], top_relation_label="root") for own in rows]

    assert (found.las, found.uas) == pytest.approx(DependencyEvaluator(graphs(trained.run(gold)), graphs(gold)).eval())
    assert 0.7 < found.las < found.uas
