import json
import pickle
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammarc.core.errors import InputError
from grammarc.runtime import tokenizer
from grammarc.runtime.tokenizer import Tokenizer, TokenRule


def word(action, text, any_case=False):
    return TokenRule(action, "word", text, any_case, ())


def regex(action, text, any_case=False):
    return TokenRule(action, "regex", text, any_case, ())


def split(text, pieces, any_case=False):
    return TokenRule("split", "word", text, any_case, tuple(pieces.split()))


def shown(text, *rules):
    return " | ".join(" ".join(sentence["word"]) for sentence in Tokenizer(rules).sentences(text))


ACTIONS = st.sampled_from(["abbreviation", "keep", "prefix", "suffix", "infix"])
LETTERS = "abAßé1.-'’\u0301"
PIECES = [*LETTERS, *' \n\r!,")(@/…。你\u200d\u200b\ufeff\xa0\u2029🇫👩', "\u1100\u1161", "www.", "\n\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=30)
LITERALS = st.text(LETTERS, min_size=1, max_size=3)
REGEXES = st.sampled_from([r"a*", r"(a|b)\1", r"(?i)ab?", r"(?<=a)\W", r"\b", r".", r".+", r"\w+?\.", r"^a|b$", ""])
CUTTING = st.builds(word, ACTIONS, LITERALS, st.booleans()) | st.builds(regex, ACTIONS, REGEXES, st.booleans())
SPLITS = st.builds(split, LITERALS, st.lists(LITERALS, min_size=1, max_size=2).map(" ".join), st.booleans())
RULES = st.lists(CUTTING | SPLITS, max_size=6)


def rows(sentences):
    return [(sentence["word"], sentence.offsets) for sentence in sentences]


@given(TEXTS, st.lists(CUTTING, max_size=6))
def test_offsets_slice_the_text(text, rules):
    record = Tokenizer(rules).record(text)
    assert [text[start:end] for start, end in record.offsets] == record["word"]
    assert all(record["word"])


@given(TEXTS, RULES)
def test_every_character_but_space_is_covered_once_in_order(text, rules):
    spans = dict.fromkeys(Tokenizer(rules).record(text).offsets)
    covered = [index for start, end in spans for index in range(start, end)]
    assert covered == [match.start() for match in re.finditer(r"[^\s\u200b\ufeff]", text)]


@given(TEXTS, RULES)
def test_sentences_record_and_cut_agree(text, rules):
    cutter = Tokenizer(rules)
    sentences, record = cutter.sentences(text, 7), cutter.record(text, 7)
    assert all(map(len, sentences))
    assert [token for sentence in sentences for token in sentence["word"]] == record["word"] == cutter.cut(text)
    assert [span for sentence in sentences for span in sentence.offsets] == record.offsets


@given(TEXTS, TEXTS, st.sampled_from(["\n\n", "\r\n\r\n", "\n \t\n", "\r\r", "\u2029"]), RULES)
def test_paragraphs_are_independent(first, second, blank, rules):
    cutter = Tokenizer(rules)
    apart = cutter.sentences(first) + cutter.sentences(second, len(first + blank))
    assert rows(cutter.sentences(first + blank + second)) == rows(apart)


@given(st.text("aeéÉñ한.-' ", max_size=12), RULES)
def test_decomposed_text_is_cut_alike(text, rules):
    cutter = Tokenizer(rules)
    words = cutter.cut(unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", w) for w in words] == [
        unicodedata.normalize("NFC", w) for w in cutter.cut(text)
    ]


WHOLE = """
    3.14 1,000 1/2 1½ 12:30 .5 all-purpose don't l’eau U.S. e.g. Ph.D. т.е. J. AT&T ... … -- ?! example.com
    https://example.com/a_(b)?c=1#d first.last+x@example.co.uk cafe\u0301 soft\xadhyphen
    नमस्ते می\u200cخواهم コーヒー ภาษาไทย 👩\u200d👩\u200d👧 👍🏽 🇫🇷
"""


@pytest.mark.parametrize("text", WHOLE.split())
def test_stays_whole(text):
    assert Tokenizer().cut(f"({text}),") == ["(", text, ")", ","]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two! three? Four… Five", "One . | Two ! | three ? | Four … | Five"),
        ('He said "Go." "Why?" she asked. (Fine.) Yes', 'He said " Go . " | " Why ? " she asked . | ( Fine . ) | Yes'),
        ("« Oui ! » Non. „Ja.“ Nein", "« Oui ! » | Non . | „ Ja . “ | Nein"),
        ("Well... maybe", "Well ... maybe"),
        ("the end.Next one", "the end . | Next one"),
        ("J.R.Smith of the U.S. Army", "J. R. Smith of the U.S. Army"),
        ("See www.example.com/a. Then", "See www.example.com/a . | Then"),
        ("1. Mix it. 2. Bake", "1 . Mix it . | 2 . Bake"),
        ("你好。「好！」是", "你 好 。 | 「 好 ！ 」 | 是"),
        ("كيف؟ نعم", "كيف ؟ | نعم"),
        ("यह है। वह", "यह है । | वह"),
        ("🇫🇷🇩🇪 $5 a—b", "🇫🇷 🇩🇪 $ 5 a — b"),
        ("\ufeffa\r\nb\xa0c\u200bd\r\n\r\ne", "a b c d | e"),
        (" \n\n ", ""),
    ],
)
def test_default(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("text", "rules", "expected"),
    [
        ("(Dr. No) DR. X", [word("abbreviation", "Dr.")], "( Dr. No ) DR . | X"),
        ("TBSP. Salt", [word("abbreviation", "tbsp.", True)], "TBSP. Salt"),
        ("Casino. No. 5", [regex("abbreviation", r"no\.", True)], "Casino . | No. 5"),
        ("C++, ABC++ Yahoo! Inc", [word("keep", "C++"), word("keep", "Yahoo!")], "C++ , ABC ++ Yahoo! Inc"),
        ("北京大学", [word("keep", "北京")], "北京 大 学"),
        ("shouldn’t’ve", [word("suffix", "'ve"), regex("suffix", "n't")], "should n’t ’ve"),
        ("U.S.'s 's", [word("suffix", "'s")], "U.S. 's 's"),
        ("cats, 5kg", [regex("suffix", "s$"), regex("suffix", r"(?<=\d)[a-z]+")], "cat s , 5 kg"),
        ("«L'eau qu'il", [word("prefix", "l'", True), regex("prefix", "qu'")], "« L' eau qu' il"),
        ("a-b---c", [word("infix", "-")], "a - b --- c"),
        ("cafe\u0301s", [word("prefix", "café")], "cafe\u0301 s"),
        ("cafe\u0301s", [word("prefix", "cafe")], "cafe\u0301s"),
        ("Straßen", [word("prefix", "STRASSE", True)], "Straße n"),
        ("ab", [regex(action, "x*") for action in ("keep", "prefix", "suffix", "infix")], "ab"),
        ("del-x model", [word("infix", "-"), split("del", "de el")], "de el - x model"),
        ("e-mail the-mail", [word("infix", "-"), word("keep", "e-mail")], "e-mail the - mail"),
        ("e-mail", [word("keep", "e-mail"), word("infix", "-")], "e - mail"),
        ("don't", [word("suffix", "n't"), word("suffix", "'t")], "don 't"),
        ("don't", [word("suffix", "'t"), word("suffix", "n't")], "do n't"),
        ("à del", [split("à", "a a"), split("del", "de el"), word("keep", "à"), word("keep", "del")], "à del"),
        ("del", [split("del", "de el"), split("del", "d el")], "d el"),
        ("etc. And", [word("abbreviation", "etc."), regex("suffix", r"(?<=etc)\.")], "etc . | And"),
    ],
)
def test_rules(text, rules, expected):
    assert shown(text, *rules) == expected


def test_offsets_of_a_split():
    record = Tokenizer([split("cannot", "can not", True), split("del", "de el")]).record("CanNOT del", 10)
    assert record["word"] == ["Can", "NOT", "de", "el"]
    assert record.offsets == [(10, 13), (13, 16), (17, 20), (17, 20)]


def test_empty_record():
    assert len(Tokenizer().record("")) == 0


def test_long_chunks():
    rules = [word("infix", "-"), regex("keep", r"\w+@\w+"), regex("keep", r"<[a-]+>?"), regex("suffix", "!+")]
    kept = "<" + "a-" * 500 + ">"
    assert Tokenizer(rules).cut("b" * 20_000 + kept + "c-" * 100) == ["b" * 20_000, kept, *"c-" * 100]


def test_many_literals():
    cutter = Tokenizer([word("abbreviation", f"w{number}x.") for number in range(20_000)])
    assert cutter.cut("w19999x. w20000x.") == ["w19999x.", "w20000x", "."]


@pytest.mark.parametrize("rule", [regex("keep", "("), word("glue", "a"), split("a", "")])
def test_bad_rule(rule):
    with pytest.raises(InputError):
        Tokenizer([rule])


def test_survives_json_and_pickle():
    cutter = Tokenizer(json.loads(json.dumps([split("del", "de el"), regex("suffix", "'s")])))
    assert pickle.loads(pickle.dumps(cutter)).cut("del Al's") == ["de", "el", "Al", "'s"]


def test_threads_share_a_bounded_cache(monkeypatch):
    monkeypatch.setattr(tokenizer, "_CACHED_CHUNKS", 8)
    cutter = Tokenizer([word("suffix", "'s")])
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(cutter.cut, [f"w{number % 50}'s," for number in range(500)]))
    assert results == [[f"w{number % 50}", "'s", ","] for number in range(500)]
    assert len(cutter._cache) <= 12
