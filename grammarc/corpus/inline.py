"""One tokenised sentence a line: plain `tokens`, or `tagged` as word/TAG."""

from collections.abc import Iterable, Iterator

from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence
from grammarc.corpus.layout import Layout, Unwritable, column, spaced
from grammarc.corpus.source import Batches, Source, excerpt


def read_tokens(source: Source) -> Batches:
    return source.by_line(lambda line: Sentence({"word": line.split()}))


def read_tagged(source: Source) -> Batches:
    return source.by_line(from_tagged)


def from_tagged(line: str) -> Sentence:
    """The tag follows the last slash, so a word may hold slashes."""
    parts = [token.rpartition("/") for token in line.split()]
    words, tags = [part[0] for part in parts], [part[2] for part in parts]
    if "" in words or "" in tags:
        odd = next("".join(part) for part in parts if not all(part))
        raise InputError(f"{excerpt(odd)} is not written as word/TAG")
    return Sentence({"word": words, "tag": tags})


def write_tokens(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    return (spaced(sentence["word"]) + "\n" for sentence in sentences)


def write_tagged(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    name = layout.columns[-1] if layout.columns else "tag"
    for sentence in sentences:
        words, tags = sentence["word"], column(sentence, name)
        spaced(words)
        if "/" in spaced(tags):
            raise Unwritable(f"the tag {excerpt(next(tag for tag in tags if '/' in tag))} holds a slash")
        yield " ".join(map("/".join, zip(words, tags))) + "\n"
