"""The tools for authors speak of a grammar with features as it is written."""

import os

import pytest
from pygments.token import Error, String

import grammarc
from grammarc.ide import navigation
from grammarc.ide.workspace import Workspace
from grammarc.syntax.formatter import format_text
from grammarc.syntax.lexer import GrmLexer
from grammarc.workbench.coverage import coverage
from grammarc.workbench.diff_search import shortest_difference
from grammarc.workbench.origins import Origins
from tests.helpers import lines, model_for
from tests.ide.test_features import answer, applied, offers, renamed, said
from tests.test_agreement import GERMAN, NUMBER

RULES = "S -> NP[CASE=nom, AGR=?a] V[AGR=?a]\nNP[CASE=nom, AGR=[NUM=sg, PER=3]] -> 'a'\nV[+AUX, AGR=[NUM=pl]] -> 'b'\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("S -> NP[‸", "AGR CASE AUX"),
        ("S -> V[‸]", "AGR AUX CASE"),
        ("S -> NP[AGR=[‸", "NUM PER"),
        ("S -> NP[AGR=[NUM=‸", "pl sg"),
        ("NP[AGR=[NUM=sg], CASE=n‸", "nom"),
        ("S -> NP[AGR=?agr] V[AGR=?‸", "agr"),
        ("S -> NP[CASE=nom] ‸", "S NP V"),
    ],
)
def test_the_editor_completes_features_and_values(typed, offered):
    assert answer(RULES + typed, offers) == offered


def test_rename_reaches_slashes_and_trees_and_leaves_features():
    source = (
        "S -> ‸NP[NP=NP] S/NP\nS/?x -> V[+A]/NP NP/?x\nNP/NP ->\nNP[NP=NP] -> 'a'\n"
        "test main:\n  'a' -> (S (NP[NP=NP] a) (V[+A]/NP ))"
    )
    wanted = source.replace("‸", "").replace("NP=NP", "\0").replace("NP", "New").replace("\0", "NP=NP")
    assert answer(source, renamed) == wanted


def test_rename_reaches_a_file_of_forms(tmp_path):
    (tmp_path / "forms.tsv").write_text("N\tN\tNUM=sg\n")
    workspace, path = Workspace(), os.path.realpath(tmp_path / "main.grm")
    workspace.edit(path, "S -> N[NUM=sg]\n%file 'forms.tsv'")
    edits = navigation.rename(workspace.views(path), (1, 6), "Noun")
    assert applied("N\tN\tNUM=sg\n", [edit for edit in edits if edit.place.path != path]) == "N\tNoun\tNUM=sg\n"


def test_the_example_on_hover_agrees():
    source = "‸S -> A[F=?x] B[F=?x]\nA[F=u] -> 'a'\nB[F=v] -> 'b'\nB[F=u] -> 'c' 'c'"
    assert answer(source, said).endswith("a c c")


def test_each_node_leads_back_to_its_written_rule(tmp_path):
    grammarc.compile(GERMAN).save(tmp_path / "german.grmc")
    (parse,) = Origins(grammarc.load(tmp_path / "german.grmc")).parses("der kleine Hund schläft")
    assert [use.node for use in parse.uses] == list(parse.tree.subtrees())
    written = [
        (GERMAN.parent / use.origin.path).read_text("utf-8").split("\n")[use.origin.line - 1] for use in parse.uses
    ]
    assert [line.split()[0].partition("[")[0] for line in written] == [
        "S",
        "NP",
        "der",
        "kleine",
        "Hund",
        "VP",
        "schläft",
    ]
    assert parse.uses[0].origin.text == "S -> NP[CASE=nom, AGR=?a] VP[AGR=?a]"


def test_explain_and_trace_show_written_rules_and_clashes():
    model = model_for(NUMBER)
    assert "S -> Det[NUM=?n] N[NUM=?n]" in str(grammarc.explain(model, "the dogs"))
    assert "`a` is sg, `dogs` is pl" in str(grammarc.explain(model, "a dogs"))
    for parser in ("chart", "top-down", "shift-reduce"):
        assert "1 tree" in str(grammarc.trace(model, "the dogs", parser=parser))


def test_generate_gives_only_sentences_that_agree():
    assert sorted(map(" ".join, grammarc.generate(model_for(NUMBER)))) == ["a dog", "many dogs", "the dog", "the dogs"]


def test_coverage_lists_the_written_rule(cli, tmp_path):
    (tmp_path / "g.grm").write_text(lines(f"{NUMBER}; test main:; accept 'a dog'; accept 'the dogs'"))
    shown = cli("test", tmp_path / "g.grm", "--coverage").stdout
    assert "Det[NUM=pl] -> 'many'" in shown
    assert "Det[NUM=sg]" not in shown


def test_the_formatter_and_the_highlighter_leave_features_whole():
    source = "S[-INV]/?x->NP[AGR=[A=?a,B='#']]   VP/?x|V[+AUX]/NP  S/NP\n"
    assert format_text(source) == "S[-INV]/?x -> NP[AGR=[A=?a,B='#']] VP/?x | V[+AUX]/NP S/NP\n"
    assert format_text(GERMAN.read_text("utf-8")) == GERMAN.read_text("utf-8")
    assert not {kind for kind, _ in GrmLexer().get_tokens(source)} & {Error, String.Regex}


@pytest.mark.parametrize(
    "source",
    [
        "%start S/NP\nS/?x -> 'a' ‸NP/?x\nNP/NP ->\ntest main:\n  'a' -> (S/NP a (NP/NP ))",
        "%start S[+A]/‸NP | NP\nS[+A]/NP -> 'a'\nNP -> 'b'",
        "S[+A] -> 'a' S/NP\nS/NP -> NP\nNP -> 'b'\ntest main:\n  'a b' -> (S[+A] a (S/‸NP (NP b)))",
        "S[+A] -> ‸NP\nNP -> 'b'\ntest main:\n  'b' -> (S[F=(1)[Q=v],G->(1)]/S/NP (NP b))",
    ],
)
def test_rename_reaches_every_name_after_a_slash(source):
    assert answer(source, renamed) == source.replace("‸", "").replace("NP", "New")


def test_rename_leaves_a_slash_in_a_plain_name():
    source = "%start S/NP\nS/NP -> ‸NP\nNP -> 'b'\ntest main:\n  'b' -> (S/NP (NP b))"
    assert answer(source, renamed) == "%start S/NP\nS/NP -> New\nNew -> 'b'\ntest main:\n  'b' -> (S/NP (New b))"


def test_coverage_credits_every_rule_that_gives_the_tree(tmp_path):
    (tmp_path / "g.grm").write_text(lines("S -> N | N[NUM=pl] | N[NUM=sg]; N[NUM=pl] -> 'dogs'; N[NUM=sg] -> 'dog'"))
    unused = coverage(tmp_path / "g.grm", ["dogs"]).unused
    assert [each.text for each in unused] == ["S -> N[NUM=sg]", "N[NUM=sg] -> 'dog'"]


@pytest.mark.parametrize(
    ("old", "new", "by", "wanted"),
    [
        ("N[NUM=?n];", "N;", "acceptance", "gained"),
        ("Det -> 'the'", "Det[NUM=sg] -> 'the'", "acceptance", "lost"),
        ("Det -> 'the'", "Det[+DEF] -> 'the'", "all", "trees"),
        ("Det -> 'the'", "Det[+DEF] -> 'the'", "acceptance", None),
        ("?n", "?number", "all", None),
    ],
)
def test_diff_sees_what_a_feature_changes(old, new, by, wanted):
    models = model_for(NUMBER), model_for(NUMBER.replace(old, new))
    found = shortest_difference(*models, by=by).difference
    assert (found and found.change) == wanted
    if wanted in ("gained", "lost"):
        assert [each.parser().accepts(found.sentence) for each in models] == [wanted == "lost", wanted == "gained"]


@pytest.mark.parametrize("parser", ["top-down", "shift-reduce"])
def test_a_search_marks_the_symbols_whose_features_are_open(parser):
    model = model_for(
        "S -> N[NUM=?n] V[NUM=?n] N; N[NUM=sg] -> 'it'; N[NUM=pl] -> 'we'; V[NUM=sg] -> 'is'; V[NUM=pl] -> 'are'"
    )
    steps = grammarc.trace(model, "we are it", parser=parser)["steps"]
    wanted = {"S -> N[?] V[?] N[?]", "N[?] V[?] -> N[NUM=pl] V[NUM=pl]", "N[?] -> N[NUM=sg]"}
    assert wanted <= {step["detail"] for step in steps}
    assert ["N[?]", "V[?]", "N[?]"] in [step["stack"] for step in steps]
