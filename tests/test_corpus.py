import csv
import io
import json
import re
from html.parser import HTMLParser
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks.harness import NLTK_DATA, SHARED
from grammarc.core.errors import InputError, LimitError
from grammarc.core.fields import Captured
from grammarc.core.sentence import Sentence, Span
from grammarc.core.tree import Tree
from grammarc.corpus import display, raw
from grammarc.corpus.formats import FORMATS
from grammarc.corpus.reading import format_of, read
from grammarc.corpus.writing import write
from tests.helpers import needs_data


class Segmenter:
    """Words and full stops. A sentence ends at a blank line, or at a full stop before a capital."""

    def record(self, text, origin=0):
        found = list(re.finditer(r"\.|[^\s.]+", text))
        return Sentence(
            {"word": [word[0] for word in found]}, text, [at for word in found for at in word.span()], origin
        )

    def sentences(self, text, origin=0):
        cuts = [0, *(cut.end() for cut in re.finditer(r"\.(?=\s*[A-Z])|\n\s*\n", text)), len(text)]
        return list(filter(len, (self.record(text[a:b], origin + a) for a, b in pairwise(cuts))))


class Trickle(io.BytesIO):
    def __init__(self, data, step):
        super().__init__(data)
        self.step = step

    def read1(self, size):
        return super().read1(self.step)


def sentences(data, format, step=1 << 16, **options):
    stream = Trickle(data if isinstance(data, bytes) else data.encode(), step)
    return list(read(stream, format, segmenter=Segmenter(), **options))


def written(found, format, **options):
    write(found, stream := io.BytesIO(), format, **options)
    return stream.getvalue().decode()


def columns(found):
    return [sentence.columns for sentence in found]


def row(number, word, tag="_"):
    return f"{number}\t{word}\t_\t_\t{tag}\t_\t_\t_\t_\t_\n"


SAMPLES = {
    "tokens": "# 1/2\nné\n",
    "tagged": "#/# 1/2/CD\nné/VB\n",
    "conll": "-DOCSTART- -X- O\n\n# #\n1/2 CD\n\nné VB\n",
    "conllu": f"# a comment\n{row('1-2', '#1/2')}{row(1, '#', '#')}{row(2, '1/2', 'CD')}\n{row(1, 'né', 'VB')}",
    "penn": "( (S\n (# #)\n (NP (-NONE- *))\n (CD 1/2)) )\n(VB né)\n",
    "jsonl": '{"columns": {"word": ["#", "1/2"], "tag": ["#", "CD"]}}\n{"columns": {"word": ["né"], "tag": ["VB"]}}\n',
}
HABITS = {
    "plain": str,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank rows": lambda text: " \n\n" + text.replace("\n\n", "\n \t\n\n\n") + "\t\n ",
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "aligned": lambda text: re.sub("[ \t]", "   ", text),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("format", SAMPLES)
def test_files_as_people_have_them(format, habit):
    for step in (1, 7, 1000):
        found = sentences(HABITS[habit](SAMPLES[format]), format, step)
        assert [sentence["word"] for sentence in found] == [["#", "1/2"], ["né"]]
        assert format == "tokens" or [sentence["tag"] for sentence in found] == [["#", "CD"], ["VB"]]


@pytest.mark.parametrize(
    ("format", "data", "message"),
    [
        ("conll", "\n\n\na A\n\n\nb B\nc\nd D D\n", ":8: the row 'c' has 1 column, not 2"),
        ("conll", "a\tA\nb\t\n", ":2: the row"),
        ("conll", "# exported\na\tA\n", ":1: the row '# exported'"),
        ("conll", "a A O\n", ":1: .*name every column"),
        ("conll", b"a A\r\n\r\n\xe9 B\r\n", ":3: this is not utf-8 text"),
        ("conll", "a A\n".encode("utf-16-le"), ":1: a NUL"),
        ("conllu", row(1, "a") + "2\tb\n", ":2: this row has 2 columns"),
        ("conllu", row(1, "a") + row(1, "b"), ":2: .*a blank line may be missing"),
        ("tagged", "a/A\n\nb/B c\n", ":3: 'c' is not written as word/TAG"),
        ("penn", "(A a)\n(S (A a)\n(B b)\n", ":2: .*never closed"),
        ("penn", "(S\n(A a)))\n", r":2: '\)' stands outside"),
        ("penn", "( (S (A a))\n( (S (B b)))", ":2: .*from line 1"),
        ("jsonl", "\n{", ":2: this line is not one JSON object"),
        ("jsonl", "[" * 100_000, ":1: .*too deeply"),
        ("jsonl", '{"text": "\\ud800"}', ":1: .*surrogate"),
        ("jsonl", '{"columns": {"word": ["a"], "tag": []}}', ":1: the `tag` column has 0 rows"),
        ("jsonl", '{"columns": {"word": ["a"]}, "spans": {"n": [{"start": 0, "end": 2}]}}', ":1: the span 0:2"),
        ("jsonl", '{"columns": {"word": ["a"]}, "trees": {"t": {"brackets": "(S"}}}', ":1: .*one whole tree"),
        ("jsonl", '{"columns": {"word": []}, "fields": {"m": null, "n": NaN}}', ":1: the field `n`"),
        ("lines", b"a\nb\xc3", ":2: this is not utf-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_has_its_line(format, data, message):
    for step in (3, 1 << 20)[len(data) > 1000 :]:
        with pytest.raises(InputError, match=message):
            sentences(data, format, step)


def test_formats_by_suffix_columns_and_encodings(files):
    names = ["a.CONLLU", "a.mrg", "a.txt", "a.csv"]
    assert [format_of(name) for name in names] == ["conllu", "penn", "text", "text"]
    files({"a.txt": "1\tNew York\tX\tB-LOC\n".encode("utf-16")})
    found = read("a.txt", columns=["_", "word", "_", "ner"], encoding="utf-16")
    assert columns(found) == [{"word": ["New York"], "ner": ["B-LOC"]}]
    for options in ({}, {"format": "csv"}, {"columns": ["tag"]}, {"columns": ["word"], "encoding": "hex"}):
        with pytest.raises(InputError):
            list(read("a.txt", **options))
    with pytest.raises(InputError, match=r"cannot read b\.conll"):
        list(read("b.conll"))


CELLS = st.one_of(
    st.sampled_from(["a", "B", "#", "_", "1/2", "(", "a b", "-DOCSTART-", "-NONE-", "\ufeff", "\xa0"]),
    st.text("ab #/()\t\n\r\0\x85\u2028é日", min_size=1, max_size=3),
)
CORPORA = st.lists(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3), max_size=2)


@pytest.mark.parametrize("format", SAMPLES)
@given(CORPORA, st.integers(1, 40))
@example([[("\ufeff", "A"), ("(", "_")]], 1)
def test_what_is_written_reads_back_or_is_refused(format, corpus, step):
    given = [Sentence({"word": [word for word, _ in rows], "tag": [tag for _, tag in rows]}) for rows in corpus]
    try:
        text = written(given, format)
    except InputError as error:
        assert format != "jsonl" and "cannot write sentence" in str(error)
        return
    found = sentences(text, format, step)
    assert [sentence["word"] for sentence in found] == [sentence["word"] for sentence in given]
    for before, after in zip(given, found) if format != "tokens" else ():
        spelt = [tag.replace("(", "-LRB-").replace(")", "-RRB-") for tag in before["tag"]]
        assert after["tag"] == (spelt if format == "penn" else before["tag"])


def analysed():
    sentence = Segmenter().record(" <b>  (2) 日本.", 10)
    outer = Span(sentence.tokens, 'A"<i>', 0, 3, [Captured(1, 2, "n", 2, True)], 0.5)
    inner = Span(sentence.tokens, "B", 1, 2)
    sentence.chunks = {"np": [outer, inner]}
    sentence.trees = {"none": None, "main": Tree("S (", ["<b>", Tree("E", []), Tree("N", ["(2)", "日本"]), "."], -1.5)}
    sentence.fields = {"n": [2], "what": "<script>"}
    return sentence


def test_jsonl_keeps_everything():
    before = analysed()
    text = written([before, Segmenter().record("")], "jsonl")
    after, blank = sentences(text, "jsonl")
    for name in ("text", "columns", "offsets", "chunks", "trees", "fields"):
        assert getattr(after, name) == getattr(before, name)
    assert written([after, blank], "jsonl") == text
    span = json.loads(text.split("\n")[0])["spans"]["np"][0]
    assert [span[key] for key in ("start_char", "end_char", "confidence", "fields")] == [11, 22, 0.5, {"n": [2]}]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 9) | st.sampled_from(["", "a", "(S a)"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("word"), inner),
    max_leaves=4,
)


@given(st.data())
def test_edited_jsonl_is_read_or_refused(data):
    record = part = json.loads(written([analysed()], "jsonl"))
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (part[key] and isinstance(part[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        part = part[key]
    part[key] = data.draw(JSON)
    for format in FORMATS:
        try:
            written(sentences(json.dumps(record), "jsonl"), format)
        except InputError:
            continue


def test_conllu_keeps_its_notes_and_puts_other_columns_in_misc():
    text = f"# a\n# b\n{row('0.1', 'e')}{row('1-2', 'del')}{row(1, 'de')}{row(2, 'e l')}{row('2.1', 'e')}\n"
    assert written(sentences(text, "conllu"), "conllu") == text
    sentence = Segmenter().record("Go.")
    sentence.columns["np"] = ["B-NP", "_"]
    assert sentences(written([sentence], "conllu"), "conllu")[0]["misc"] == ["np=B-NP|SpaceAfter=No", "_"]


def test_penn_brackets_and_empty_elements():
    text = "( (S (NP (NP (-NONE- *)) (-NONE- *)) (-LRB- -LRB-) (X f-LRB-x-RRB-) bare (E )) )\n()( (A a) (B b))"
    first, second = sentences(text, "penn")
    assert first.columns == {"word": ["(", "f(x)", "bare"], "tag": ["-LRB-", "X", "_"]}
    assert str(first.tree()) == "(S (-LRB- () (X f(x)) bare (E ))"
    assert sentences(written([first], "penn"), "penn")[0].tree() == first.tree()
    second.columns["tag"] = ["C", "D"]
    assert written([second], "penn") == "(ROOT (C a) (D b))\n"
    second.trees = {"main": None}
    assert written([second], "penn") == "(NOPARSE (C a) (D b))\n"
    second.trees, second.chunks = {}, {"np": [Span(second.tokens, "NP", 1, 2)]}
    assert written([second], "penn") == "(S (C a) (NP (D b)))\n"


def test_deep_trees():
    text = "(S " * 5000 + "(A a)" + ")" * 5000 + "\n"
    assert written(sentences(written(sentences(text, "penn"), "jsonl"), "jsonl"), "penn") == text


@given(st.lists(st.sampled_from(["a", "Bc", ".", ". A", " ", "\n", "\r\n", "é"]), max_size=60), st.integers(1, 9))
def test_raw_text_is_cut_alike_however_it_arrives(parts, step):
    text = "".join(parts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(raw, "PARAGRAPH_CHARACTERS", 8)
        found = sentences(text, "text", step)
    assert [(s["word"], s.offsets) for s in found] == [(s["word"], s.offsets) for s in Segmenter().sentences(text)]
    records = sentences(text, "lines", step)
    assert [record.text for record in records] == [line.strip() for line in text.splitlines()]
    assert all([text[a:b] for a, b in record.offsets] == record["word"] for record in records)


@pytest.mark.parametrize("sentence", ["One two three. ", "Onetwothree."])
def test_one_enormous_line_streams(sentence):
    stream = io.BytesIO(sentence.encode() * 1_000_000)
    assert next(read(stream, "text", segmenter=Segmenter())).text == sentence.strip()
    assert stream.tell() < 1_000_000


@pytest.mark.parametrize("format", ["text", "lines"])
def test_a_record_past_the_limit_is_refused(format):
    assert len(sentences("a\n\n" + "b" * 1_000_000 + "\n", format)[-1].text) == 1_000_000
    with pytest.raises(LimitError, match=r":3: .*1,000,000 characters"):
        sentences("a\n\n" + "b" * 1_000_001 + "\n", format)


def test_csv_cells_are_never_formulas():
    values = ["=1+1", " @a", "-2+3", "\t+", ["-a", 2], -2, -0.5, "-2.5", 'a,"b"\r\n']
    sentence = Segmenter().record("+x")
    sentence.fields = {f"f{number}": value for number, value in enumerate(values)}
    _, full, blank = csv.reader(io.StringIO(written([sentence, Segmenter().record("")], "csv"), newline=""))
    assert full == ["'+x", "'=1+1", "' @a", "'-2+3", "'\t+", "'-a; 2", "-2", "-0.5", "-2.5", 'a,"b"\r\n']
    assert blank == [""] * 10
    assert written([Segmenter().record("")], "csv") == 'text\n""\n'


def test_a_table_aligns_wide_characters_and_disarms_controls():
    sentence = Sentence({"word": ["日本語", "\x1b[1m"], "tag": ["N", "\u202e"]})
    assert written([sentence], "table") == "word    tag\n日本語  N\n\ufffd[1m    \ufffd\n\n"


def test_pictures_keep_text_as_text(monkeypatch):
    page, tags, text = HTMLParser(), [], []
    page.handle_starttag, page.handle_data = lambda tag, _: tags.append(tag), text.append
    page.feed(written([analysed()], "html"))
    assert tags.count("mark") == 2 and not {"b", "i", "script"} & set(tags)
    assert '<b>  (2)B 日本A"<i>.' in "".join(text)  # each label closes its span
    picture = ElementTree.fromstring(written([analysed()] * 2, "svg", section="np"))
    assert list(picture.itertext()).count("<b>") == 2
    monkeypatch.setattr(display, "SVG_SENTENCES", 1)
    with pytest.raises(LimitError):
        written([analysed()] * 2, "svg")


def test_a_refusal_leaves_the_file_as_it_was(files, tmp_path):
    files({"out.tok": "old"})
    with pytest.raises(InputError, match="sentence 2 as tokens: 'a b'"):
        write([Sentence({"word": ["a"]}), Sentence({"word": ["a b"]})], "out.tok")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(not (SHARED / "ewt").is_dir(), reason="needs the UD English Web Treebank")
def test_a_real_treebank_comes_back_byte_for_byte():
    path = SHARED / "ewt" / "dev.conllu"
    assert written(read(path), "conllu").encode() == path.read_bytes()


@needs_data
def test_real_corpora_read_as_in_nltk(monkeypatch):
    import nltk
    from nltk.corpus import conll2000, treebank

    monkeypatch.setattr(nltk.data, "path", [str(NLTK_DATA)])
    found = read(NLTK_DATA / "corpora/conll2000/test.txt", columns=["word", "tag", "chunk"])
    assert [list(zip(*sentence.columns.values())) for sentence in found] == list(conll2000.iob_sents("test.txt"))
    for name in treebank.fileids()[:20]:
        found = read(NLTK_DATA / "corpora/treebank/combined" / name)
        for sentence, tree in zip(found, treebank.parsed_sents(name), strict=True):
            tagged = [(word, tag) for word, tag in tree.pos() if tag != "-NONE-"]
            assert sentence["tag"] == [tag for _, tag in tagged]
            assert all(ours == word or word.endswith("B-") for ours, (word, _) in zip(sentence["word"], tagged))
            assert len(tagged) < len(tree.leaves()) or "B-" in str(tree) or sentence.tree().to_nltk() == tree
