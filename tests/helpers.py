import re
from collections import defaultdict

import pytest

import grammarc
from benchmarks.harness import NLTK_DATA
from grammarc.analysis.program import analyse
from grammarc.workbench.transform import rewritten

needs_data = pytest.mark.skipif(not NLTK_DATA.is_dir(), reason="needs NLTK's corpora: set NLTK_DATA")


def lines(source):
    """In tests, `; ` separates lines."""
    return source.replace("; ", "\n")


def model_for(source, **options):
    return grammarc.compile_text(lines(source), **options)


def parser_for(source, **options):
    return model_for(source, **options).parser()


def tagged(text):
    """`a/DT NN`: a token without a slash is its own word and tag."""
    return [tuple(token.rsplit("/", 1)) if "/" in token else (token, token) for token in text.split()]


def diagnostics(source, code=None):
    return [found for found in grammarc.check_text(lines(source)) if code in (None, found.code)]


def codes(source):
    return [found.code for found in diagnostics(source)]


def transformed(source, form, **options):
    return rewritten(analyse("<text>", lines(source), allow=["undefined-symbol"]), form, **options)


def fixed(source, fix):
    text = lines(source)
    starts = defaultdict(int, {n: found.end() for n, found in enumerate(re.finditer("\n", text), 2)})
    for place, new in sorted(fix.edits, reverse=True):
        start, end = starts[place.line] + place.column - 1, starts[place.end_line] + place.end_column - 1
        text = text[:start] + new + text[end:]
    return text
