"""JSON Lines: one object for each sentence, with everything that is known about it."""

import json
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from grammarc.core.errors import InputError
from grammarc.core.fields import Captured, Fields
from grammarc.core.sentence import Sentence, Span, as_sentence
from grammarc.core.tree import Tree
from grammarc.corpus.layout import Layout, Unwritable
from grammarc.corpus.penn import Brackets
from grammarc.corpus.source import Batches, Source
from grammarc.corpus.trees import TREEBANK

T = TypeVar("T")
Json = dict[str, Any]
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False).encode
_KINDS = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


def write_jsonl(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    for sentence in sentences:
        offsets = sentence.offsets
        record: Json = {
            "text": sentence.text,
            "columns": sentence.columns,
            "offsets": offsets,
            "spans": {name: [_span_json(span, offsets) for span in spans] for name, spans in sentence.chunks.items()},
            "trees": {name: tree and _tree_json(tree) for name, tree in sentence.trees.items()},
            "fields": sentence.fields,
        }
        if sentence.confidence is not None:
            record["confidence"] = sentence.confidence
        try:
            line = _encode(record)
        except ValueError:
            raise Unwritable("it has a number that JSON cannot hold") from None
        yield line + "\n"


def _span_json(span: Span, offsets: list[tuple[int, int]]) -> Json:
    found = {
        "label": span.label,
        "start": span.start,
        "end": span.end,
        "start_char": offsets[span.start][0],
        "end_char": offsets[span.end - 1][1],
        "text": span.text,
        "fields": span.fields if span.captures else {},
    }
    if span.confidence is not None:
        found["confidence"] = span.confidence
    return found


def _tree_json(tree: Tree) -> Json:
    found: Json = {"brackets": tree.to_penn(), "logprob": tree.logprob}
    if found["brackets"] != str(tree):
        found["names"] = [item.label if isinstance(item, Tree) else item for item in tree.walk() if item is not None]
    return found


def read_jsonl(source: Source) -> Batches:
    return source.by_line(lambda line: _sentence(_decoded(line), source))


def _decoded(line: str) -> Json:
    try:
        record = json.loads(line)
        if "\\ud" in line or "\\uD" in line:
            json.dumps(record, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise InputError(f"this line is not one JSON object: {error.msg.lower()} (column {error.colno})") from None
    except UnicodeError:
        raise InputError("this line escapes half of a surrogate pair, which is no character") from None
    except (ValueError, RecursionError):
        raise InputError("this line's JSON is nested too deeply, or has too long a number") from None
    return _expect(record, dict, "each line")


def _expect(value: Any, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise InputError(f"{what} must be {_KINDS[kind]}")
    return value


def _sentence(record: Json, source: Source) -> Sentence:
    if "columns" not in record:
        return source.tokenizer().record(_expect(record.get("text"), str, "without `columns`, `text`"))
    sentence = as_sentence(_expect(record["columns"], dict, "`columns`"))
    if "" in sentence["word"]:
        raise InputError("a word is empty")
    if "offsets" in record:
        _place(sentence, _expect(record.get("text"), str, "`text`"), _expect(record["offsets"], list, "`offsets`"))
    for name, spans in _expect(record.get("spans", {}), dict, "`spans`").items():
        found = [_span(sentence, _expect(span, dict, "a span")) for span in _expect(spans, list, f"`{name}`")]
        sentence.chunks[name] = sorted(found, key=lambda span: (span.start, -span.end))
    for name, tree in _expect(record.get("trees", {}), dict, "`trees`").items():
        sentence.trees[name] = None if tree is None else _tree(_expect(tree, dict, "a tree"))
    sentence.fields, sentence.confidence = _fields(record), _number(record, "confidence")
    return sentence


def _place(sentence: Sentence, text: str, offsets: list[Any]) -> None:
    pairs = all(type(pair) is list and [type(end) for end in pair] == [int, int] for pair in offsets)
    if pairs and len(offsets) == len(sentence):
        origin = offsets[0][0] if offsets else 0
        bounds = [(start - origin, end - origin) for start, end in offsets]
        if all(0 <= start <= end <= len(text) for start, end in bounds):
            sentence.source, sentence.edges, sentence.origin = text, list(chain.from_iterable(bounds)), origin
            return
    raise InputError("`offsets` must give each word's start and end, and fit `text`")


def _span(sentence: Sentence, record: Json) -> Span:
    start, end = (_expect(record.get(key), int, f"a span's `{key}`") for key in ("start", "end"))
    if not 0 <= start < end <= len(sentence):
        raise InputError(f"the span {start}:{end} does not lie in its sentence")
    captures = [Captured(start, end, name, value, False) for name, value in _fields(record).items()]
    label = _expect(record.get("label"), str, "a span's `label`")
    return Span(sentence.tokens, label, start, end, captures, _number(record, "confidence"))


def _fields(record: Json) -> Fields:
    given = _expect(record.get("fields", {}), dict, "`fields`")
    fields = {name: value for name, value in given.items() if value is not None}
    for name, value in fields.items():
        if not all(type(item) is str or _is_number(item) for item in (value if type(value) is list else [value])):
            raise InputError(f"the field `{name}` must be a string, a number or a list of them")
    return fields


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _number(record: Json, key: str) -> float | None:
    value: float | None = record.get(key)
    if value is not None and not _is_number(value):
        raise InputError(f"`{key}` must be a number")
    return value


def _tree(record: Json) -> Tree:
    brackets = Brackets(lambda tag, word: word, lambda line, message: InputError(f"in `brackets`, {message}"))
    found = brackets.feed(1, _expect(record.get("brackets"), str, "a tree's `brackets`"))
    tree = found[0].trees[TREEBANK] if len(found) == 1 else None
    if tree is None or brackets.open_since:
        raise InputError("`brackets` must hold one whole tree")
    tree.logprob = _number(record, "logprob") or 0.0
    if "names" in record:
        _rename(tree, _expect(record["names"], list, "a tree's `names`"))
    return tree


def _rename(tree: Tree, names: list[Any]) -> None:
    """Give back the labels and words, in the order of the brackets, that brackets cannot spell."""
    stack: list[tuple[list[Any], int]] = [([tree], 0)]
    waiting = names[::-1]
    while stack and waiting:
        siblings, index = stack.pop()
        name, item = _expect(waiting.pop(), str, "each of `names`"), siblings[index]
        if isinstance(item, Tree):
            item.label = name
            stack += [(item.children, child) for child in reversed(range(len(item.children)))]
        else:
            siblings[index] = name
    if stack or waiting:
        raise InputError("`names` must have one entry for each label and word of `brackets`")
