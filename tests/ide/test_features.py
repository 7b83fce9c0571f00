"""Editor features as plain functions. In a source, `‸` is the cursor."""

import os

import pytest

import grammarc
from grammarc.core.errors import InputError
from grammarc.ide import completion, fixes, hints, hover, navigation, outline
from grammarc.ide.workspace import Workspace

EVERY_LINE = range(10**6)
TAGGED = "list city:\n  'Rome'\nlexicon tag:\n  'a' -> DT\n  'b' -> NN\n"


def applied(text, edits):
    lines = text.split("\n")
    for place, new in sorted(edits, reverse=True):
        start, end = lines[place.line - 1][: place.column - 1], lines[place.end_line - 1][place.end_column - 1 :]
        lines[place.line - 1 : place.end_line] = (start + new + end).split("\n")
    return "\n".join(lines)


def answer(source, feature):
    before = source.partition("‸")[0].split("\n")
    workspace, path = Workspace(), os.path.realpath("main.grm")
    workspace.edit(path, source.replace("‸", ""))
    return feature(workspace.views(path), (len(before), len(before[-1]) + 1))


def check(source, expected):
    """`expected` maps features to their answers."""
    assert {feature: answer(source, feature) for feature in expected} == expected


def offers(views, cursor):
    return " ".join(offer.text for offer in completion.complete(views[0], cursor).offers)


def said(views, cursor):
    return " ".join(line for line in hover.hover(views[0], cursor)[1].split("\n") if line and "```" not in line)


def defined(views, cursor):
    return [(place.line, place.column) for place in navigation.definitions(views, cursor)]


def renamed(views, cursor):
    return applied(views[0].text, navigation.rename(views, cursor, "New"))


def fixed(views, cursor):
    found = fixes.fixes(views[0], range(cursor[0], cursor[0] + 1))
    return {fix.title: applied(views[0].text, fix.edits) for _, fix in found}


def hinted(views, cursor):
    return applied(views[0].text, hints.implied_weights(views[0], EVERY_LINE))


def coloured(views, cursor):
    found = outline.colours(views[0], range(cursor[0], cursor[0] + 1))
    return " ".join(f"{place.source[place.column - 1 : place.end_column - 1]}:{role}" for place, role, _ in found)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("S -> N‸\nNP -> 'a'\nVP -> 'b'\nAN -> 'c'", "NP AN"),
        ("S -> 'N‸\nNP -> 'a'", ""),
        ("S -> 'a' # N‸\nNP -> 'a'", ""),
        ("%norm‸", "normalize"),
        ("%parser ‸", "chart top-down shift-reduce"),
        ("%allow unreach‸", "unreachable-symbol"),
        ("%start ‸\nS -> 'a'", "S"),
        ("gramm‸", "grammar"),
        (TAGGED + "chunk c:\n  NP: {@‸", "city"),
        (TAGGED + "chunk c:\n  NP: {<DT>}\n  VP: {<N‸", "NN NP"),
        (TAGGED + "brill tag:\n  NN -> DT if tag[-1] = ‸", "DT NN"),
        (TAGGED + "brill tag:\n  NN -> ‸", "DT NN"),
        (TAGGED + "crf e:\n  suf‸", "suffix"),
        (TAGGED + "brill tag:\n  NN -> DT if ta‸", "tag"),
        ("%import 'parts/‸", "nouns.grm"),
    ],
)
def test_completion(files, source, expected):
    files({"parts/nouns.grm": ""})
    check(source, {offers: expected})


def test_hover():
    check(
        "S -> A‸ A\nA -> 'x' 'y' A [0.25] | B\nB -> 'z'",
        {said: "A -> 'x' 'y' A [0.25] | B 2 alternatives, whose written weights sum to 0.25. Shortest example: z"},
    )
    check("S‸ -> S 'a'", {said: "S -> S 'a' 1 alternative. It derives no sentence."})
    check("%norm‸alize", {said: "Makes weights relative, so that they can be counts. %normalize"})
    check("%let a = lo‸wer(word)", {said: "In lower case. lower(word)"})
    assert hover.code("```").startswith("````")


def test_names():
    check(
        "%start A\nA -> A‸ B | 'A' `A`\ngrammar other:\n  A -> 'a'\ntest main:\n  'a' -> (A a)",
        {
            defined: [(2, 1)],
            renamed: "%start New\nNew -> New B | 'A' New\ngrammar other:\n  A -> 'a'\ntest main:\n  'a' -> (New a)",
        },
    )
    check("S -> @c‸\nlist c:\n  'x'", {defined: [(2, 6)], renamed: "S -> @New\nlist New:\n  'x'"})
    check("%let w = lower(word)\nS -> [w‸ = 'a'] w", {renamed: "%let New = lower(word)\nS -> [New = 'a'] w"})
    for source in ("S‸ -> New", "S -> 'a‸'"):
        with pytest.raises(InputError):
            answer(source, renamed)


def test_fixes():
    check(
        "S -> Nuon‸\nNoun -> 'a' S | 'b'",
        {
            fixed: {
                "write `Noun`": "S -> Noun\nNoun -> 'a' S | 'b'",
                "add a rule for `Nuon`": "S -> Nuon\nNuon -> 'nuon'\nNoun -> 'a' S | 'b'",
                "add `%allow undefined-symbol`": "%allow undefined-symbol\nS -> Nuon\nNoun -> 'a' S | 'b'",
            }
        },
    )
    check("S -> 'a' [1] | 'b' [3]‸", {fixed: {"rescale the weights to sum to 1": "S -> 'a' [0.25] | 'b' [0.75]"}})
    assert answer("S -> 'a' | 'a'‸", fixed)["remove the duplicate"] == "S -> 'a'"
    assert answer("A -> 'a'\nS‸ -> A", fixed)["add `%start S`"] == "%start S\nA -> 'a'\nS -> A"


@pytest.mark.parametrize(
    "source",
    ["S -> S‸ 'a' S [0.3] | 'b'? 'a' # note", "S -> T‸ 'a' | 'a'\nT -> S 'b'\nT -> 'b' | S_rest\nS_rest -> 'a'"],
)
def test_rewritten_left_recursion_keeps_every_sum(source):
    text = answer(source, fixed)["rewrite without left recursion"]
    assert not [found for found in grammarc.check_text(text) if found.code != "unreachable-symbol"]
    old, new = (grammarc.compile_text(each).parser() for each in (source.replace("‸", ""), text))
    for sentence in ("a", "b a", "a a", "a b a", "a a b a a a", "a a b a b a"):
        assert new.logprob(sentence) == pytest.approx(old.logprob(sentence))


def test_implied_weights():
    check("S -> 'a' [0.5] | 'b' | ('c' | 'd')", {hinted: "S -> 'a' [0.5] | 'b'[0.25] | ('c'[0.5] | 'd'[0.5])[0.25]"})
    check("S -> 'a' | 'b'", {hinted: "S -> 'a' | 'b'"})
    hmm = "hmm h:\n  %end A [0.1]\n  A -> A{}\n  A -> 'x' [0.4] | 'y'{}"
    check(hmm.format("", ""), {hinted: hmm.format("[0.9]", "[0.6]")})


def test_colours():
    check("S -> n=A+ @l [0.5]‸", {coloured: "S:symbol n:field A:symbol @l:list [0.5]:number"})
    check(
        "brill tag:\n  A -> B if lower(word) = /x/‸",
        {coloured: "A:tag B:tag lower:function word:column /x/:regex"},
    )
