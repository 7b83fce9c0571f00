"""Running the examples of `test` sections."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from grammarc.analysis.program import Program
from grammarc.analysis.test import ARC, Example
from grammarc.core.arcs import heads_of
from grammarc.core.diagnostics import Place
from grammarc.core.errors import GrammarcError, NoParse
from grammarc.core.fields import fields_of
from grammarc.core.sentence import Sentence, SentenceLike, Span
from grammarc.core.text import comparable, quote
from grammarc.corpus.inline import from_tagged
from grammarc.runtime.model import Model

Status = Literal["passed", "failed", "todo", "done"]


class Outcome(NamedTuple):
    """`todo` is a failure that was expected, and `done` a `todo` that now passes."""

    section: str
    place: Place
    sentence: str
    status: Status
    expected: str
    actual: str

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "todo")


def outcomes(program: Program, model: Model) -> Iterator[Outcome]:
    for section, examples in program.sections:
        if section.kind == "test":
            yield from (outcome(model, section.name, example) for example in examples)


def outcome(model: Model, name: str, example: Example) -> Outcome:
    sentence = sentence_of(example)
    try:
        judge = {"grammar": _grammar, "tokens": _tokens, "ngram": _ngram}.get(example.subject, _labels)
        judge = _dependencies if example.form in ("arcs", "triples") else judge
        passed, actual = judge(model, name, example, sentence)
    except GrammarcError as error:
        passed, actual = False, str(error)
    status: Status = ("done" if passed else "todo") if example.todo else "passed" if passed else "failed"
    return Outcome(name, example.statement.place(), example.sentence, status, expectation(example), actual)


def sentence_of(example: Example) -> SentenceLike:
    return from_tagged(example.sentence) if example.tagged else example.sentence


def expectation(example: Example) -> str:
    match example.form:
        case "accept" | "reject":
            return f"{example.form}ed"
        case "fields":
            return shown_fields(example.expected)
        case "parses":
            return f"{example.expected} parse{'' if example.expected == '1' else 's'}"
        case "probability" | "total" | "perplexity":
            return f"{example.form} {example.expected}"
        case "next":
            return f"next {quote(example.expected)}"
    return str(example.expected)


def _grammar(model: Model, name: str, example: Example, sentence: SentenceLike) -> tuple[bool, str]:
    parser, expected = model.parser(name), example.expected
    if example.form == "parses":
        count = parser.count(sentence)
        wanted = Decimal(expected) if expected.isdigit() else math.inf
        return count == wanted, shown_count(count)
    try:
        tree = parser.parse(sentence)
    except NoParse as failure:
        impossible = example.form in ("probability", "total") and not Fraction(expected)
        return example.form == "reject" or impossible, str(failure)
    match example.form:
        case "accept" | "reject":
            return example.form == "accept", f"accepted as {tree}"
        case "fields":
            return _same_fields(tree.fields, expected), shown_fields(tree.fields)
        case "tree":
            return _pieces(expected) in (_pieces(str(tree)), _pieces(tree.to_penn())), str(tree)
    if not parser.weighted:
        return False, "the grammar has no weights"
    value = Decimal(tree.logprob if example.form == "probability" else parser.logprob(sentence)).exp()
    return _figure(example, value)


def _ngram(model: Model, name: str, example: Example, sentence: SentenceLike) -> tuple[bool, str]:
    own = model.language_model(name)
    if example.form == "label":
        label = own.identify(sentence)
        return _same_text(label, example.expected), label
    if own.labels:
        return False, f"a section with labels is tested for one, such as `{own.labels[0]}`"
    if example.form == "next":
        best = own.predict(sentence, 1)[0][0]
        return _same_text(best, example.expected), f"next {quote(best)}"
    is_probability = example.form == "probability"
    return _figure(
        example, Decimal(own.logprob(sentence)).exp() if is_probability else Decimal(own.perplexity([sentence]))
    )


def _figure(example: Example, value: Decimal) -> tuple[bool, str]:
    """To the digits given: within half a unit of the last one."""
    expected = example.expected
    slack = 0 if "/" in expected else Fraction(10) ** int(Decimal(expected).as_tuple().exponent) / 2
    close = abs(Fraction(value) - Fraction(expected)) <= slack + Fraction(value) / 10**9
    return close, f"{example.form} {value:.{max(6, len(expected))}g}"


def _dependencies(model: Model, name: str, example: Example, given: SentenceLike) -> tuple[bool, str]:
    """The arcs that a test lists must be among those found. `the-4` is the fourth token."""
    sentence = model.dependency_parser(name).parse(given)
    if (heads := heads_of(sentence.columns)) is None:
        return False, "no parse"
    if example.form == "triples":
        found = " ".join(f"({', '.join(triple)})" for triple in sentence.triples())
        actual = f"triples {found}" if found else "no triples"
        return _pieces(actual.replace(",", " , ")) == _pieces(example.expected.replace(",", " , ")), actual
    words = ["ROOT", *map(comparable, sentence["word"])]
    names = [(word, f"{word}-{number}") for number, word in enumerate(words)]
    arcs = [(label, head, token) for token, (head, label) in enumerate(zip(heads, sentence["deprel"]), 1)]
    known = {(label, a, b) for label, head, token in arcs for a in names[head] for b in names[token]}
    times = Counter(words)
    shown = [own[times[own[0]] > 1] for own in names]
    actual = " ".join(f"{label}({shown[head]}, {shown[token]})" for label, head, token in arcs)
    return known.issuperset(ARC.findall(comparable(example.expected))), actual


def _tokens(model: Model, name: str, example: Example, sentence: SentenceLike) -> tuple[bool, str]:
    actual = " || ".join(" ".join(each["word"]) for each in model.tokenizer.sentences(example.sentence))
    return _same_text(actual, example.expected), actual


def _labels(model: Model, name: str, example: Example, given: SentenceLike) -> tuple[bool, str]:
    sentence = model.tagger(name).sentence(given)
    spans = sentence.spans(name)
    if example.form == "fields":
        found = fields_of(sentence.captures.get(name, ()))
        return _same_fields(found, example.expected), shown_fields(found)
    if example.form != "labels":
        return bool(spans) == (example.form == "accept"), bracketed(sentence, spans)
    tagged = " ".join(map("/".join, zip(sentence["word"], sentence[name])))
    if example.subject == "column" and all("/" in token for token in example.expected.split()):
        return _same_text(tagged, example.expected), tagged
    actual = bracketed(sentence, spans)
    passed = _pieces(actual) == _pieces(example.expected)
    return passed, actual if spans or example.subject == "chunk" else tagged


def shown_count(count: float) -> str:
    return "infinitely many parses" if count == math.inf else f"{Decimal(count)} parse{'s' * (count != 1)}"


def bracketed(sentence: Sentence, spans: list[Span]) -> str:
    words = list(sentence["word"])
    for span in reversed(spans):
        words[span.start] = f"[{span.label} {words[span.start]}"
        words[span.end - 1] += "]"
    return " ".join(words)


def _pieces(text: str) -> list[str]:
    return re.findall(r"[()\[\]]|[^\s()\[\]]+", comparable(text))


def _same_text(a: str, b: str) -> bool:
    return comparable(a) == comparable(b)


def _same_fields(actual: Any, expected: Any) -> bool:
    if isinstance(actual, dict):
        return actual.keys() == expected.keys() and all(_same_fields(actual[key], expected[key]) for key in actual)
    if isinstance(actual, list):
        return isinstance(expected, list) and len(actual) == len(expected) and all(map(_same_fields, actual, expected))
    if isinstance(actual, str):
        return isinstance(expected, str) and _same_text(actual, expected)
    return isinstance(expected, float) and math.isclose(actual, expected, rel_tol=1e-3 if actual % 1 else 0)


def shown_fields(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {shown_fields(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(shown_fields, value))}]"
    return quote(value) if isinstance(value, str) else f"{value:.12g}"
