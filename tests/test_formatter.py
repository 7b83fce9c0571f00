import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks import grammars
from grammarc.syntax.formatter import format_text
from grammarc.syntax.nodes import Broken
from grammarc.syntax.statements import read
from tests.helpers import lines, needs_data

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  S->NP  VP; Det->'a'|'b'|", "S   -> NP VP; Det -> 'a' | 'b' |"),
        ("; ; Long -> a; ; ; S -> a  ; ", "Long -> a; ; S -> a"),
        ("猫猫 → a; S → b", "猫猫 → a; S    → b"),
        ("S -> a; # why; |b \\; c", "S -> a;    # why;    | b \\;      c"),
        ("S -> a b#one; T -> a   # two  'x'|", "S -> a b  #one; T -> a    # two  'x'|"),
        ("S->'a  |#->'|/a  |#/|<A|B>|`a  b`|‘a  b’", "S -> 'a  |#->' | /a  |#/ | <A|B> | `a  b` | ‘a  b’"),
        ("S/NP->A/B|C/D  [tag = A|B]", "S/NP -> A/B | C/D [tag = A|B]"),
        ("S->a;   T  ->  (b  ; Uvw->c", "S   -> a;   T  ->  (b  ; Uvw -> c"),
        ("grammar  g :; # on S; % start  S; S->a", "grammar g:;     # on S;     %start S;     S -> a"),
        ("list a:; 'x'; %let b=word; %let cd = tag", "list a:;     'x'; %let b  = word; %let cd = tag"),
        ("chunk c:; NP:{<A>}; }<B>{; TRIP : {<C>}", "chunk c:;     NP:   {<A>};           }<B>{;     TRIP: {<C>}"),
        ("test t:; 'a'->\\; a/X  b/X", "test t:;     'a' -> \\;         a/X b/X"),
        ("test t:; 'a'->a|b/X   #/#", "test t:;     'a' -> a|b/X #/#"),
        ("crf c:; U1:%x[0,0]|%x[1,0]; word  &  tag", "crf c:;     U1:%x[0,0]|%x[1,0];     word & tag"),
        (f"{'A' * 41}->a; B->b; CC->c", f"{'A' * 41} -> a; B  -> b; CC -> c"),
    ],
)
def test_layout(before, after):
    assert format_text(lines(before)) == lines(after) + "\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_keeps_line_ends_and_the_byte_order_mark(end):
    assert format_text(f"\ufeffS->a{end}|b # \u2028x") == f"\ufeffS -> a{end}   | b  # \u2028x{end}"


def meaning(text):
    """What the reader makes of the text, from its printed form, with runs of names cut up and offsets dropped."""

    def shown(statement):
        if isinstance(statement.node, Broken):
            return statement.text
        printed = re.sub(r", (start|end)=\d+", "", repr(statement.node))
        return re.sub(r"Run\(symbols=\(((?:'\w+',? ?)+)\), condition=None\)", lambda m: m[1].rstrip(","), printed)

    blocks = read(text.removeprefix("\ufeff"), "")
    return [(block.kind, block.name, [shown(each) for each in block.statements]) for block in blocks]


def assert_sound(text):
    formatted = format_text(text)
    assert "".join(formatted.split()) == "".join(text.split())
    assert meaning(formatted) == meaning(text)
    assert format_text(formatted) == formatted
    return formatted


SYMBOLS = ["A", "Bb", "S/NP", "-L-", "N^<S>", "猫", "`a  #`", "'a  b'", '"it\'s |"', "‘it’s  #’", "’a  #b’", "/a  #|/"]
SYMBOLS += ["<A| B>", "<#>", "@x", "[tag = A|B]", "( A|B )", "A ?", "f =A", "|", "|", "\n|", "\\\n", "# c\n|", "ε"]
SHAPES = {
    "": ["A -> _ _ _", "Bbb → _ [0.5] | _", "% start _", "%let x = _ _", "S[N=?n] -> A[N=?n, +q] _"],
    "grammar g :": ["A -> _ _", "%import 'a  b'"],
    "chunk c:": ["NP : { _ _ }", "} _ {", "list:", "_ }{ _"],
    "lexicon tag:": ["_ | _ -> A | B"],
    "brill tag:": ["A -> B if word = _", "tag[-1] & word"],
    "crf c:": ["U0:%x[0,0] _", "B", "word = _"],
    "test t:": ["'a' -> _ _", "'a' -> #/# n't/RB (# #) _", "accept 'a'", "'a' -> { f: 'a  b' }"],
}
SPACES = st.sampled_from(["", " ", " ", " ", "   ", "\t", "\xa0"])
NOISE = st.sampled_from([*"'\"`/\\#|[]()<>:%\n\r\x0c\x85\u200b\ufeff\u2028\udce9‘’", "->", "\n\n", "\n# c\n", " \n"])


@st.composite
def sources(draw):
    text = ""
    for header in draw(st.lists(st.sampled_from(list(SHAPES)), min_size=1, max_size=2)):
        text += header + "\n"
        for shape in draw(st.lists(st.sampled_from(SHAPES[header]), min_size=1, max_size=4)):
            for word in shape.split(" "):
                text += draw(SPACES) + (draw(st.sampled_from(SYMBOLS)) if word == "_" else word)
            text += draw(st.sampled_from(["\n", "\n", " # c\n", "\n\n", "  \r\n"]))
    for noise in draw(st.lists(NOISE, max_size=3)):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + noise + text[at:]
    return text


@given(sources())
@example("chunk c:\nNP:\n| {<A>}")
@example("A->/a  #|/   AA")
@example("crf c:\nU0:%x[0,0]   \\\n")
def test_keeps_meaning_and_is_idempotent(text):
    assert_sound(text)


def test_examples_and_the_standard_library():
    for path in [*ROOT.glob("examples/**/*.grm"), *ROOT.glob("grammarc/stdlib/*.grm")]:
        assert_sound(path.read_text("utf-8"))


@needs_data
@pytest.mark.parametrize("path", [grammars.ATIS, grammars.COMMANDTALK], ids=lambda path: path.name)
def test_real_grammars_keep_their_rules(path, tmp_path):
    text = path.read_text("latin-1")
    formatted = format_text(text)
    assert formatted != text and format_text(formatted) == formatted
    (tmp_path / "new.cfg").write_text(formatted, "latin-1")
    old, new = grammars.nltk_grammar(path), grammars.nltk_grammar(tmp_path / "new.cfg")
    assert (new.start(), new.productions()) == (old.start(), old.productions())


def test_command_checks_and_then_writes(files, cli):
    messy = b"\xef\xbb\xbfS->A # caf\xe9\r\nA  ->  '\xe9'\r\n"
    files({"messy.grm": messy, "tidy.grm": "S -> 'a'\n"})
    Path("messy.grm").chmod(0o640)
    untouched = Path("tidy.grm").stat().st_ino

    done = cli("fmt", "messy.grm", "tidy.grm", "--check")
    assert (done.returncode, done.stdout, Path("messy.grm").read_bytes()) == (1, "would format messy.grm\n", messy)
    done = cli("fmt", "messy.grm", "tidy.grm")
    assert (done.returncode, done.stdout) == (0, "formatted messy.grm\n")
    assert Path("messy.grm").read_bytes() == messy.replace(b"S->A #", b"S -> A  #")
    assert Path("messy.grm").stat().st_mode & 0o777 == 0o640 and Path("tidy.grm").stat().st_ino == untouched


def test_command_goes_on_after_a_file_that_it_cannot_format(files, cli):
    wide = "S->'a'\n".encode("utf-16")
    files({"wide.grm": wide, "ok.grm": "S->'a'"})
    done = cli("fmt", "missing.grm", "wide.grm", ".", "ok.grm")
    assert (done.returncode, done.stdout, done.stderr.count("error: ")) == (1, "formatted ok.grm\n", 3)
    assert Path("wide.grm").read_bytes() == wide
    assert cli("fmt", "wide.grm", "--encoding", "utf-16").returncode == 0
    assert Path("wide.grm").read_text("utf-16") == "S -> 'a'\n"
    assert cli("fmt", "ok.grm", "--encoding", "nonsense").returncode == 2


def test_command_filters_standard_input(cli):
    assert cli("fmt", "-", given="S->'a'\r\n").stdout == "S -> 'a'\r\n"
