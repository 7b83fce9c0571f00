"""Sentences, spans and trees as a notebook or a terminal shows them."""

from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from grammarc import Sentence, Tree, explain
from grammarc.core import markup
from tests.helpers import model_for

NESTED = "chunk c:; NP: {who='[red]' .}; VP: {. <NP>}"


def parsed(html):
    return ElementTree.fromstring(f"<div>{html.replace('<br>', '<br/>')}</div>")


def marks(html):
    """The text of each highlight, with the labels that close it."""
    return ["".join(mark.itertext()) for mark in parsed(html).iter("mark")]


def test_sentences_and_spans_draw_themselves():
    _, sentence = model_for(NESTED)("Hi. A &  [red] 日本.")
    assert marks(sentence._repr_html_()) == ["&  [red] 日NPVP", "[red] 日NP"]
    span = sentence.spans()[1]._repr_html_()
    assert marks(span) == ["[red] 日NP"]
    assert "".join(parsed(span).itertext()) == "A &  [red] 日NP本.who [red]"


def test_a_sentence_without_spans_shows_its_labels_as_text():
    page = parsed(Sentence({"word": ["<b>", "$x$"], "tag": ["<i>", "\u202e"]})._repr_html_())
    assert list(page.itertext()) == ["<b>", "<i>", " ", "$", "x", "$", "\ufffd"]
    assert "".join(parsed(Sentence({"word": []})._repr_html_()).itertext()) == ""


@given(st.text("a<&$ א", max_size=8), st.lists(st.tuples(st.integers(0, 7), st.integers(1, 8)), max_size=5))
def test_highlights_are_well_formed_and_show_the_text_once(text, spans):
    spans = sorted(((a, b) for a, b in spans if a < b <= len(text)), key=lambda span: (span[0], -span[1]))
    page = parsed(markup.highlighted(text, [("L", *span) for span in spans]))
    shown = "".join(page.itertext())
    assert (shown.replace("L", ""), shown.count("L")) == (text, len(spans))


def test_right_to_left_words_keep_their_places():
    def places(*words):
        picture = ElementTree.fromstring(Tree("S", list(words)).to_svg())
        return [int(each.get("x")) for each in picture.iter() if each.text in words]

    assert places("one", "two") == places("אחד", "שני")[::-1] == sorted(places("one", "two"))
    assert Tree("S", ["אחד", "שני"]).draw().endswith("אחד\u200e  שני\u200e")
    assert parsed(Sentence({"word": ["Oslo", "مدينة", "جميلة"]}).to_html())[0].get("dir") == "rtl"


def test_a_picture_has_paper_of_its_own_only_outside_a_page():
    sentence = Sentence({"word": ["dogs", "nap"], "head": ["2", "0"], "deprel": ["nsubj", "root"]})
    alone, within = ElementTree.fromstring(sentence.diagram()._repr_svg_()), parsed(sentence.to_html())
    assert (alone.find("{*}rect").get("fill"), alone.get("color")) == ("white", "#1a1a1a")
    assert (within.find(".//{*}rect"), within.find(".//{*}svg").get("color")) == (None, None)


def test_an_explanation_keeps_its_text_in_a_notebook():
    report = explain(model_for("S -> '<b>' '$x$'"), "<b> $x$")
    assert "".join(parsed(report._repr_html_()).itertext()) == str(report)
