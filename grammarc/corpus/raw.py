"""Raw `text`, which is cut into sentences, and raw `lines`, each of which is one record.

Line ends are left as they are, so that offsets slice the input.
"""

import io
import re
from collections.abc import Iterable, Iterator

from grammarc.core.limits import RAW_CHARACTERS
from grammarc.core.sentence import Sentence
from grammarc.corpus.layout import Layout
from grammarc.corpus.source import Batches, Source, after_last_line, line_ends

PARAGRAPH_CHARACTERS = 1 << 15  # past this, sentences are handed on before their paragraph ends
_TO_LAST_BLANK_LINE = re.compile(r".*\n[ \t\r]*\n", re.DOTALL)


def read_text(source: Source) -> Batches:
    tokenizer, typed = source.tokenizer(), source.stream.isatty()
    line, origin, rest = 1, 0, ""
    for chunk in source.chunks(translate=False):
        rest += chunk
        paragraphs = _TO_LAST_BLANK_LINE.match(rest)
        end = after_last_line(rest) if typed else paragraphs.end() if paragraphs else 0
        if len(rest) - end > PARAGRAPH_CHARACTERS:
            batch = tokenizer.sentences(rest, origin)
            _require_short(source, batch, rest, line, origin)
            settled = _settled(batch, rest, origin)
            end = _start(batch[settled]) - origin if batch else len(rest)
            del batch[settled:]
            if len(rest) - end > 3 * RAW_CHARACTERS:  # two sentences, and white space without end
                raise source.too_long(line + line_ends(rest[:end]), RAW_CHARACTERS)
        else:
            batch = tokenizer.sentences(rest[:end], origin)
            _require_short(source, batch, rest, line, origin)
        yield batch
        line, origin, rest = line + line_ends(rest[:end]), origin + end, rest[end:]
    yield tokenizer.sentences(rest, origin)


def _start(sentence: Sentence) -> int:
    return sentence.origin + sentence.edges[0]


def _settled(batch: list[Sentence], text: str, origin: int) -> int:
    """How many of the sentences no later text can change.

    The last is unfinished, and whether the one before it has ended may depend on a word that is cut short. Reading
    resumes after white space if any is near, because a tokenizer's rules see a whole run of other characters.
    """
    latest = max(len(batch) - 2, 0)
    for index in range(latest, -1, -1) if latest else ():
        start = _start(batch[index]) - origin
        if _start(batch[latest]) - origin - start > PARAGRAPH_CHARACTERS // 2:
            break
        if not start or text[start - 1].isspace():
            return index
    return latest


def _require_short(source: Source, batch: list[Sentence], text: str, line: int, origin: int) -> None:
    if len(text) > RAW_CHARACTERS:
        for sentence in batch:
            if len(sentence.text) > RAW_CHARACTERS:
                raise source.too_long(line + line_ends(text[: _start(sentence) - origin]), RAW_CHARACTERS)


def read_lines(source: Source) -> Batches:
    record, origin = source.tokenizer().record, 0
    for _, piece in source.pieces(after_last_line, RAW_CHARACTERS, translate=False):
        batch = []
        for line in io.StringIO(piece, newline=""):
            batch.append(record(line.rstrip("\r\n"), origin))
            origin += len(line)
        yield batch


def one_line(sentence: Sentence) -> str:
    text = sentence.text
    return " ".join(filter(None, map(str.strip, text.splitlines()))) if "\n" in text or "\r" in text else text


def write_text(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    return (one_line(sentence) + "\n\n" for sentence in sentences)


def write_lines(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    return (one_line(sentence) + "\n" for sentence in sentences)
