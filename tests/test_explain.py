import json
import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from grammarc.workbench.explain import LABELLERS
from grammarc.workbench.origins import Origins
from tests.helpers import model_for, tagged

ATTACHMENT = "S -> NP VP; NP -> 'I' | 'men' | 'hats' | NP PP; VP -> V NP;     | VP PP; PP -> 'with' NP; V -> 'saw'"
CORPUS = "the/D cat/N naps/V\na/D dog/N runs/V\nthe/D runs/N end/V\ndogs/N run/V\n"


def sections(model, sentence):
    report = grammarc.explain(model, sentence)
    assert json.loads(json.dumps(report, allow_nan=False)) == report
    assert str(report)
    return report["sections"]


def test_origins_point_at_the_written_alternative(files):
    texts = {
        "words.grm": "grammar g:\n  N -> 'a'\n\t| 'b' Rest  # note\n  Rest ->\n  %hide Rest\n",
        "main.grm": "%import 'words.grm'\n%let X = 'x' | 'y'\ngrammar g:\n    S -> X | (N | 'c')+ n=N?\n",
    }
    files(texts)
    grammarc.compile("main.grm").save("main.grmc")
    origins = Origins(grammarc.load("main.grmc"))
    assert len(origins.alternatives) == 5
    for path, line, column, text, _ in origins.alternatives:
        assert texts[path].split("\n")[line - 1][column - 1 :].startswith(text.partition("-> ")[2].strip("ε"))
    tree, uses = next(origins.parses("c b"))
    assert [use.origin.text for use in uses] == ["S -> (N | 'c')+ n=N?", "N -> 'b' Rest", "Rest -> ε"]
    assert [use.node for use in uses] == [*tree.subtrees(), None]
    assert uses[0].children == [("'c'", 0, 1), ("N", 1, 2)]


def test_ambiguity_is_traced_to_its_rules():
    (found,) = sections(model_for(ATTACHMENT), "I saw men with hats")
    (point,) = found["differences"]
    assert (found["count"], point["symbol"], point["start"], point["end"]) == (2, "VP", 1, 5)
    ways = {way["rule"]["text"]: (way["rule"]["line"], found["trees"][way["trees"][0]]) for way in point["ways"]}
    assert ways["VP -> V NP"][0] == 3 and "(NP (NP men)" in ways["VP -> V NP"][1]["tree"]
    assert ways["VP -> VP PP"][0] == 4 and "(VP (VP" in ways["VP -> VP PP"][1]["tree"]


@pytest.mark.parametrize(
    ("source", "count", "points"),
    [
        ("%start A | B; A -> 'a'; B -> 'a'", 2, ["%start"]),
        ("S -> A? A?; A -> 'a'", 2, []),
        ("S -> S | 'a'", "inf", ["S"]),
    ],
)
def test_unusual_ambiguity(source, count, points):
    (found,) = sections(model_for(source), "a")
    assert (found["count"], [point["symbol"] for point in found["differences"]]) == (count, points)


def test_largest_pieces():
    (found,) = sections(model_for(ATTACHMENT), "I saw men oops with hats saw")
    pieces = [(each["start"], each["end"], [s["symbol"] for s in each["symbols"]]) for each in found["pieces"]]
    assert pieces == [(0, 3, ["S"]), (3, 4, []), (4, 6, ["PP"]), (6, 7, ["V"])]
    assert "oops" in found["error"]


def test_lexicon_and_constraints():
    source = (
        "lexicon tag:; /.*s/ -> N | V | X; 'New York' -> P; 'is' -> V; [word[-1] = 'is'] -> A; "
        "constraints tag:; remove X if first; select V if tag[-1] = P; remove X if word = 'none'"
    )
    lexicon, constraints = sections(model_for(source), "cats is big New York runs away")
    assert [token["rule"] and token["rule"]["line"] for token in lexicon["tokens"]] == [2, 4, 5, 3, 3, 2, None]
    changes = [(each["token"], each["new"], each["rule"]["line"]) for each in constraints["changes"]]
    assert changes == [(0, ["N", "V"], 7), (5, ["V"], 8)]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(*[st.sampled_from("ABC")] * 3, st.sampled_from([-1, 1])), min_size=1, max_size=6),
    st.text("ABC", min_size=1, max_size=6),
)
def test_every_brill_change_is_told(rules, labels):
    body = "; ".join(f"{old} -> {new} if tag[{at}] = {near}" for old, new, near, at in rules)
    (found,) = sections(model_for(f"brill tag:; {body}"), tagged(" ".join(labels)))
    expected, labels = [], list(labels)
    for line, (old, new, near, at) in enumerate(rules, 2):
        before = dict(enumerate(labels))
        for token in before:
            if before[token] == old != new and before.get(token + at) == near:
                expected.append((line, token, [old], [new]))
                labels[token] = new
    assert [(c["rule"]["line"], c["token"], c["old"], c["new"]) for c in found["changes"]] == expected
    assert found["labels"] == labels


def test_learnt_rules_stand_at_their_train_line(files):
    files({"c.tagged": "to/T run/V\n" * 3 + "a/D run/N\n" * 4, "t.penn": "(S (A a) (B b))"})
    source = (
        "lexicon tag:; %train 'c.tagged'; 'a' -> X; brill tag:; tag[-1]; X -> D if first; %train 'c.tagged'; "
        "grammar g:; %train 't.penn'; %format penn"
    )
    lexicon, brill, _ = sections(model := model_for(source), "a to run")
    rules = [token["rule"] for token in lexicon["tokens"] + brill["changes"]]
    assert [(rule["line"], rule["learnt"], rule["text"]) for rule in rules] == [
        (3, False, "'a' -> X"),
        (2, True, "'to' -> T"),
        (2, True, "'run' -> N | V"),
        (6, False, "X -> D if first"),
        (7, True, "N -> V if tag[-1] = T"),
    ]
    nodes = sections(model, "a b")[-1]["trees"][0]["nodes"]
    assert (nodes[0]["rule"]["line"], nodes[0]["rule"]["text"]) == (9, "S -> A B")
    assert grammarc.trace(model, "a b", parser="top-down")["trees"] == ["(S (A a) (B b))"]


@pytest.mark.usefixtures("both_engines")
def test_chunk_steps_add_up_to_the_chunks():
    source = "chunk c:; %loop 3; NP:; {<D|N|V>+}; }<V>{; <N>}{<D>; PP: {<P> <NP>}; X: {<NP> <PP|X>}; {<P> <X>}"
    model, sentence = model_for(source), tagged("D N V N D N P N P N")
    (found,) = sections(model, sentence)
    spans = []
    for step in found["steps"]:
        spans = [span for span in spans if span not in step["removed"]] + step["made"]
    expected = [(span.label, span.start, span.end) for span in model.chunker().spans(sentence)]
    assert sorted(tuple(span.values()) for span in spans) == sorted(expected)
    assert [step["rule"]["line"] for step in found["steps"]][:5] == [4, 5, 6, 7, 8]
    assert found["steps"][2]["made"] == [{"label": "NP", "start": 3, "end": 4}, {"label": "NP", "start": 4, "end": 6}]


@pytest.mark.usefixtures("both_engines")
def test_crf_features_add_up_to_the_lead(files):
    files({"c.tagged": CORPUS})
    model = model_for(
        "crf tag:; %train 'c.tagged'; tag[-1] & word; word[-1..0]; suffix(word, 1); word = 'the'; ngrams(word, 2)"
    )
    scores = {tuple(labels): logprob for labels, logprob in model.tagger().nbest("the runs naps", 27)}
    (found,) = sections(model, "the runs naps")
    best = tuple(found["labels"])
    for at, token in enumerate(found["tokens"]):
        lead = sum(each["weight"] - each["rival_weight"] for each in token["features"])
        assert lead == pytest.approx(scores[best] - scores[*best[:at], token["rival"], *best[at + 1 :]], abs=1e-5)
    lines = {each["feature"]: each["rule"] and each["rule"]["line"] for each in found["tokens"][1]["features"]}
    assert lines["word[-1] = 'the'"] == 4 and lines["suffix(word, 1) = 's'"] == 5
    assert lines["tag[-1] = D & word = 'runs'"] == 3 and lines["word = 'the' is false"] == 6


@settings(max_examples=20)
@given(st.lists(st.integers(1, 30), min_size=10, max_size=10, unique=True), st.text("ab", min_size=1, max_size=4))
def test_trellis_against_enumeration(numbers, words):
    rows = dict(zip(["%start", "X ->", "Y ->", "X -> ", "Y -> "], zip(numbers[::2], numbers[1::2])))
    sides = [("X", "Y")] * 3 + [("'a'", "'b'")] * 2
    body = "; ".join(f"{left} {a} [{m}] | {b} [{n}]" for (left, (m, n)), (a, b) in zip(rows.items(), sides))
    shares = [[weight / sum(row) for weight in row] for row in rows.values()]

    def probability(path):
        steps = zip([-1, *path], path, words)
        return math.prod(shares[1 + old][new] * shares[3 + new]["ab".index(word)] for old, new, word in steps)

    found = grammarc.trace(model_for(f"hmm h:; %normalize; {body}"), list(words))
    greedy = []
    for at, column in enumerate(found["trellis"]):
        for state, cell in enumerate(column):
            paths = [(*path, state) for path in product((0, 1), repeat=at)]
            assert math.exp(cell["logprob"]) == pytest.approx(max(map(probability, paths)))
            through = [path for path in paths if ["XY"[each] for each in path[-2:-1]] == cell["from"]]
            assert max(map(probability, through)) == pytest.approx(max(map(probability, paths)))
        greedy.append("XY".index(found["greedy"]["labels"][at]))
        assert probability(greedy) >= probability([*greedy[:-1], 1 - greedy[-1]]) * (1 - 1e-9)
    assert found["greedy"]["differs"] == [at for at, label in enumerate(found["labels"]) if label != "XY"[greedy[at]]]
    assert math.exp(found["greedy"]["logprob"]) == pytest.approx(probability(greedy))
    assert [rules["emission"]["line"] for rules in found["rules"]] == [6 + "XY".index(s) for s in found["labels"]]


def test_second_order_trellis_ends_in_the_best_path(files):
    files({"c.tagged": CORPUS})
    model = model_for("hmm tag:; %train 'c.tagged'; %order 2")
    (found,) = sections(model, "the runs bark")
    ((labels, share),) = model.tagger().nbest("the runs bark", 1)
    assert found["logprob"] == pytest.approx(share + model.tagger().logprob("the runs bark"))
    cell = next(cell for cell in found["trellis"][-1] if cell["state"] == labels[-2:])
    assert cell["from"] == labels[:2]
    assert cell["logprob"] + found["ending"] == pytest.approx(found["logprob"])


def test_hmm_where_greedy_is_stuck_or_nothing_fits():
    model = model_for("hmm h:; %start A [0.9] | B; A -> A; B -> B; A -> 'X'i; B -> 'X'i | 'y'")
    assert "differs at word 1 ('x') and word 2 ('y'), and is stuck at word 2" in str(grammarc.trace(model, "x y"))
    assert "No path reaches 'z'" in str(grammarc.trace(model, "x z"))


def test_command_line(cli, files):
    files({"g.grm": "chunk c:\n  NP: {<D> <N>}\ngrammar g:\n  S -> <D> <N>\n"})
    cli("compile", "g.grm")
    source, compiled = (cli("explain", name, "[red]/D \x1b猫/N") for name in ("g.grm", "g.grmc"))
    assert source.stdout == compiled.stdout
    assert "g.grm:2  makes  [NP [red] \ufffd猫]" in source.stdout
    done = cli("explain", "g.grmc", "a/D b/N", "--section", "g", "--format", "json")
    assert [each["name"] for each in json.loads(done.stdout)["sections"]] == ["g"]
    assert cli("explain", "g.grmc", "a/D", "--section", "x").returncode == 2


def test_rules_are_cited_without_their_alignment():
    (found,) = grammarc.explain(model_for("lexicon tag:; 'a  b' | 'c'    ->   X"), "c")["sections"]
    assert found["tokens"][0]["rule"]["text"] == "'a  b' | 'c' -> X"


def test_a_lexicon_that_overrides_lists_only_its_own_words():
    model = model_for("lexicon tag:; * -> N; lexicon tag:; 'b' -> V")
    assert str(grammarc.explain(model, "a b c")).endswith(
        "lexicon tag\n  2  b  V  'b' -> V  <text>:4\n  no entry matches the other words"
    )


def test_a_condition_within_a_template_is_named(files):
    files({"t.tagged": CORPUS})
    model = model_for("crf tag:; %train 't.tagged'; first & word; tag[-1] & last & word")
    tokens = grammarc.explain(model, "the cat naps")["sections"][0]["tokens"]
    features = {each["feature"] for token in tokens for each in token["features"]}
    assert {"first is true & word = 'the'", "tag[-1] = N & last is true & word = 'naps'"} <= features


def test_a_kind_without_an_explainer_still_shows_its_labels(monkeypatch):
    monkeypatch.delitem(LABELLERS, "brill")
    report = grammarc.explain(model_for("lexicon tag:; * -> NN; brill tag:; NN -> VB if last"), "we nap")
    assert report["sections"][-1] == {"kind": "brill", "name": "tag", "labels": ["NN", "VB"]}
    assert "2  nap   VB" in str(report)
