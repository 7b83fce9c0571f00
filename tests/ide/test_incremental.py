"""Whatever the edits, the answers are those of a fresh check."""

import gc
import os
import random
import sys

from hypothesis import given
from hypothesis import strategies as st

from grammarc.analysis.program import analyse
from grammarc.ide import completion, fixes, hints, hover, navigation, outline
from grammarc.ide.workspace import Workspace
from grammarc.syntax import plain, statements
from grammarc_lsp.lines import Lines

START = "S -> A B | S 'x'\nA -> 'a' | A B\n  | B\n# note\nB -> 'b' | C?\nlist l:\n  'y'\ngrammar main:\n  C -> @l A\n"
BITS = [
    *("\n", "\n", "\r\n", " ", "", "A", " B", " Z", " |", "| ", " \\", "#", "'", ":", "😀", "\u2028", "(", "*"),
    *("A -> ", "B -> A\n", "C -> \n", " 'a'", " [0.5]", " [0]", "%start B\n", "%normalize\n", "%any-case\n"),
    *("grammar g:\n", "chunk c:\n", "N: {<A>}\n", "ngram n:\n", "nonsense x:\n", "%let p = 'q'+\n", " p"),
    *("test main:\n", "%allow unreachable-symbol\n", "hmm h:\n", "%hide A\n", "'a' -> (S a)\n"),
]  # fmt: skip


def edits(chance, count):
    """Each as the start and end of what it replaces, and the new text."""
    text = START
    for _ in range(count):
        starts = [0, *(at + 1 for at, mark in enumerate(text) if mark == "\n")]
        start = chance.choice(starts) if chance.random() < 0.5 else chance.randint(0, len(text))
        end, new = min(len(text), start + chance.choice([0, 0, 0, 1, 4, 20])), chance.choice(BITS)
        yield start, end, new
        text = text[:start] + new + text[end:]


def test_edits_give_what_a_fresh_check_does(files):
    path = os.path.realpath("main.grm")
    for seed in range(80):
        workspace, text, chance = Workspace(), START, random.Random(seed)
        for start, end, new in edits(chance, 20):
            text = text[:start] + new + text[end:]
            workspace.edit(path, text)
            kept, fresh = workspace.program(path), analyse(path, text)
            assert kept.documents[0].blocks == fresh.documents[0].blocks, text
            assert kept.diagnostics == fresh.diagnostics, text
            assert [each[1] for each in kept.sections] == [each[1] for each in fresh.sections], text
            _ask_everything(workspace.views(path), (chance.randint(1, 12), chance.randint(1, 9)))


def _ask_everything(views, cursor):
    view, lines = views[0], range(99)
    completion.complete(view, cursor), hover.hover(view, cursor), navigation.definitions(views, cursor)
    list(fixes.fixes(view, lines)), hints.implied_weights(view, lines), list(outline.colours(view, lines))
    outline.folds(view.document), outline.links(view.document)


def test_memory_is_flat(files):
    workspace, path, blocks = Workspace(), os.path.realpath("main.grm"), []
    for number in range(5_000):
        workspace.edit(path, f"S -> A | N{number}\nA -> 'a{number}'" + "\n" * (number % 3))
        workspace.programs()
        if number in (500, 4_999):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 500


@given(st.lists(st.sampled_from([" A", " b_1", " i", " 'x'", ' "it\'s"', " |", " ", " '#'", "i", " ''", "*"])))
def test_the_short_cut_builds_what_lark_does(parts):
    source = "  S ->" + "".join(parts)
    assert plain.rule(source) in (None, statements._parse("grammar_rule", source))
    assert plain.rule("S -> A 'x'")


def position(text, offset, encoding):
    lines = text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return len(lines) - 1, len(lines[-1].encode(encoding + "-le" * (encoding != "utf-8"))) * 8 // int(encoding[4:])


@given(st.data(), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_lines_follow_edits(data, encoding):
    texts = st.text("a\r\né😀\u2028\x0c", max_size=8)
    lines = Lines(text := data.draw(texts), encoding)
    for _ in range(4):
        places = st.sampled_from([at for at in range(len(text) + 1) if text[max(at - 1, 0) : at + 1] != "\r\n"] or [0])
        (start, end), new = sorted([data.draw(places), data.draw(places)]), data.draw(texts)
        lines.replace(position(text, start, encoding), position(text, end, encoding), new)
        text = text[:start] + new + text[end:]
        assert str(lines) == text
