"""The editors' own engines colour the same sample in editors/tests."""

import json
import re

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Text

import grammarc
from editors import generate
from grammarc.syntax.lexer import TYPES
from tests.highlighting import ROLES, SAMPLE, assert_colours


def test_pygments_colours_the_sample():
    tokens = get_lexer_by_name("grm").get_tokens(SAMPLE)
    assert_colours(["" if kind is Text else kind for kind, text in tokens for _ in text], TYPES.get)
    assert get_lexer_for_filename("a.grm").name == "grm"


def test_the_sample_has_every_role():
    assert set(ROLES) == set(TYPES) == {"", *generate.STYLES}


@pytest.mark.parametrize("name", generate.FILES)
def test_highlighters_are_current(name):
    written = (generate.FOLDER / name).read_text("utf-8")
    assert written == generate.FILES[name](), "run: python -m editors.generate"


def test_snippets_are_good_syntax():
    for snippet in json.loads((generate.FOLDER / "vscode" / "snippets.json").read_text("utf-8")).values():
        text = re.sub(r"\$\{\d:([^}]*)\}", r"\1", "\n".join(snippet["body"]))
        assert not [found for found in grammarc.check_text(text) if found.code in ("syntax", "bad-directive")], text
