"""Mangled corpora, side files and model headers give a GrammarcError or an answer, and nothing else."""

import io
import re
import struct
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarc
from grammarc.core import modelfile
from grammarc.corpus.formats import FORMATS, READABLE
from grammarc.corpus.reading import read
from grammarc.corpus.writing import write
from tests.helpers import codes, model_for

MODEL = model_for("lexicon tag:; * -> N; chunk c:; X: {v='a' .}; grammar g:; S -> q=. .+")
PIECES = st.sampled_from(
    [
        *rb'( ) [ ] {} " / , # _ -> 0 -1 1-2 1e999 null "\ud800" -NONE- -DOCSTART- ?x ='.split(),
        *(text.encode() for text in ["", " ", "\t", "\n", "\n\n", "\r", "\0", "\ufeff", "\u2028", "²", "9" * 5000]),
        b"\xff",
    ]
)


@st.composite
def mangled(draw, data):
    parts = re.findall(rb'"\w*"|\w+|.', data, re.DOTALL)
    for _ in range(draw(st.integers(1, 3))):
        parts[draw(st.integers(0, len(parts) - 1))] = draw(PIECES | st.sampled_from(parts) | st.binary(max_size=3))
    return b"".join(parts)


@cache
def sample(format):
    stream = io.BytesIO()
    write(MODEL("a (b).\n\nCats nap"), stream, format, columns=["word", "tag"])
    return stream.getvalue()


@pytest.mark.parametrize("format", READABLE)
@given(data=st.data())
def test_a_corpus_through_every_writer(format, data):
    with suppress(grammarc.GrammarcError):
        sentences = list(read(io.BytesIO(data.draw(mangled(sample(format)))), format, segmenter=MODEL.tokenizer))
        for target in FORMATS:
            with suppress(grammarc.InputError):
                write(sentences, io.BytesIO(), target)


@pytest.mark.parametrize(
    ("name", "content", "source"),
    [
        ("a.txt", b"Big Apple -> NYC\nOslo\n", "list l:; %file 'a.txt'"),
        ("a.csv", b'"a, b",c\nOslo\n', "list l:; %file 'a.csv'"),
        ("a.tsv", b"Hund\tN\tNUM=sg, A=[B=c]\t0.5\nHunde\tN\tNUM=pl\t0.5\n", "S -> N[NUM=sg]; %file 'a.tsv'"),
    ],
    ids=["list", "csv", "forms"],
)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_side_files(name, content, source, data, files):
    files({name: data.draw(mangled(content))})
    with suppress(grammarc.CompileError):
        model_for(source)


@pytest.mark.parametrize("header", [b"[" * 100_000, b"9" * 5000, b"\xff", b"[]", b'{"sections": [0]}'], ids=len)
def test_a_header_that_is_wrong_behind_a_right_checksum(header, files):
    Path("a.grmc").write_bytes(modelfile.MAGIC + struct.pack("<IIQQ", 1, crc32(header), len(header), 0) + header)
    with pytest.raises(grammarc.ModelFileError, match="damaged"):
        grammarc.load("a.grmc")
    assert codes("crf tag:; %load 'a.grmc'") == ["missing-file"]


@pytest.mark.parametrize("path", ["a" * 300, "a" * 300 + "/*", "a\0/*", "/", "."], ids=lambda path: ascii(path[-3:]))
@pytest.mark.parametrize("source", ["ngram n:; %train", "crf t:; %load", "list l:; %file", "%import"])
def test_paths_that_name_no_file(source, path, files):
    assert "missing-file" in codes(f"{source} '{path}'")
