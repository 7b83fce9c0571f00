"""What every reader starts from: an input as text, in pieces, with the line on which each piece starts."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, Protocol

from grammarc.core.errors import InputError, LimitError
from grammarc.core.limits import ANNOTATED_CHARACTERS
from grammarc.core.sentence import Sentence
from grammarc.core.text import printable, quote

READ_BYTES = 1 << 17
BOM = "\ufeff"

# One list for each arrival of input, so that whoever waits for an answer gets it before the next read.
Batches = Iterator[list[Sentence]]

_TO_LAST_BLANK_ROW = re.compile(r".*\n[ \t]*\n", re.DOTALL)
_BLANK_ROW = re.compile(r"\n[ \t]+(?=\n)")


class Segmenter(Protocol):
    """Cuts raw text, which starts at `origin` in its input. A blank line always ends a sentence."""

    def sentences(self, text: str, origin: int = 0) -> list[Sentence]: ...

    def record(self, text: str, origin: int = 0) -> Sentence: ...


@dataclass
class Source:
    stream: BinaryIO
    name: str
    encoding: str
    columns: Sequence[str] | None
    segmenter: Segmenter | None
    on_read: Callable[[int], None] | None

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}:{line}: {message}")

    def too_long(self, line: int, limit: int) -> LimitError:
        return LimitError(
            f"{self.name}:{line}: the sentence or record that starts here is longer than the limit, "
            f"{limit:,} characters"
        )

    def tokenizer(self) -> Segmenter:
        if self.segmenter is None:
            raise InputError(f"{self.name} is read as raw text, which needs a tokenizer; name its format or columns")
        return self.segmenter

    def chunks(self, *, translate: bool) -> Iterator[str]:
        """The text as it arrives, without a BOM, never cut inside a CRLF. `translate` makes each line end LF."""
        decoder = io.IncrementalNewlineDecoder(decoder_for(self.encoding), translate)
        read = getattr(self.stream, "read1", self.stream.read)
        line, mark, more = 1, BOM, True
        advice = f"this is not {self.encoding} text; save it as UTF-8, or name its encoding"
        while more:
            try:
                data = read(READ_BYTES)
                more = bool(data)
                text = decoder.decode(data, final=not more)
            except UnicodeError as error:
                before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
                raise self.error(line + line_ends(before.decode(self.encoding, "replace")), advice) from None
            except OSError as error:
                raise InputError(f"cannot read {self.name}: {error.strerror}") from error
            if "\0" in text:
                raise self.error(line + line_ends(text[: text.index("\0")]), f"a NUL character: {advice}")
            if self.on_read:
                self.on_read(len(data))
            if text:
                yield text.removeprefix(mark)
                line, mark = line + line_ends(text), ""

    def pieces(
        self, complete: Callable[[str], int], limit: int = ANNOTATED_CHARACTERS, *, translate: bool = True
    ) -> Iterator[tuple[int, str]]:
        """The text, cut only where `complete` says that what comes before can be read alone."""
        line, rest = 1, ""
        for chunk in self.chunks(translate=translate):
            start = max(0, rest.rfind("\n"))  # all before that has been searched already
            rest += chunk
            if len(rest) > limit and not complete(rest[start : limit + 1]):
                raise self.too_long(line, limit)
            if end := complete(rest[start:]):
                piece, rest = rest[: start + end], rest[start + end :]
                yield line, piece
                line += line_ends(piece)
        if rest:
            yield line, rest

    def by_line(self, sentence_of: Callable[[str], Sentence]) -> Batches:
        """A sentence from each line that is not blank. `sentence_of` raises InputError, and this says where."""
        for first, piece in self.pieces(after_last_line):
            batch = []
            for number, line in enumerate(piece.split("\n"), first):
                if line and not line.isspace():
                    try:
                        batch.append(sentence_of(line))
                    except InputError as error:
                        raise self.error(number, str(error)) from None
            yield batch

    def blocks(self) -> Iterator[list[tuple[int, str]]]:
        """Batches of the runs of rows between blank ones, each with the number of its first line."""
        for line, piece in self.pieces(_after_last_block):
            batch = []
            line -= 1  # for the line end that is put first, so that the first row is like any other
            for block in _BLANK_ROW.sub("\n", f"\n{piece}\n").split("\n\n"):
                if rows := block.strip("\n"):
                    batch.append((line + (block[0] == "\n"), rows))
                line += block.count("\n") + 2
            yield batch


def decoder_for(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise InputError(f"`{encoding}` is no text encoding") from None
    return codecs.getincrementaldecoder(encoding)()


def line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def after_last_line(text: str) -> int:
    return max(text.rfind("\n"), text.rfind("\r")) + 1


def _after_last_block(text: str) -> int:
    found = _TO_LAST_BLANK_ROW.match(text)
    return found.end() if found else 0


def excerpt(text: str) -> str:
    """A user's text, as a message quotes it."""
    return quote(printable(text if len(text) <= 60 else text[:59] + "…"))
