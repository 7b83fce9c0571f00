"""CoNLL-U. Comments, ranges and empty nodes are not tokens: they wait in `Sentence.notes` to be written back."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from grammarc.core.sentence import BLANK, Sentence
from grammarc.core.text import plural, printable
from grammarc.corpus.conll import cells_of
from grammarc.corpus.layout import Layout, Unwritable, column, tabbed
from grammarc.corpus.raw import one_line
from grammarc.corpus.source import Batches, Source, excerpt

COLUMNS = ("word", "lemma", "upos", "tag", "feats", "head", "deprel", "deps", "misc")
Notes = list[tuple[int, str]]  # lines that are no tokens, each with the number of tokens before it

_WIDTH = len(COLUMNS) + 1
_PARTS = [(name, slice(index, None, _WIDTH)) for index, name in enumerate(COLUMNS, 1)]
_COMMENTS = re.compile(r"(?:#.*\n)*")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


@lru_cache(maxsize=256)
def _ids(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def read_conllu(source: Source) -> Batches:
    notes: Notes = []  # comments that stand alone go to the next sentence
    for blocks in source.blocks():
        batch = []
        for line, block in blocks:
            cells = _tidy_cells(block, notes) or _untidy_cells(source, line, block, notes)
            if cells:
                sentence = Sentence({name: cells[part] for name, part in _PARTS})
                sentence.notes, notes = notes, []
                batch.append(sentence)
        yield batch


def _tidy_cells(block: str, notes: Notes) -> list[str] | None:
    """All cells in one split, if the block is comments and then only well-formed tokens."""
    comments = _COMMENTS.match(block)
    start = comments.end() if comments else 0
    rows = block[start:]
    # Each row's id keeps the line end before it, so that a short row and a long one cannot cancel out.
    cells = rows.replace("\n", "\t\n").split("\t")
    count = rows.count("\n") + 1
    if len(cells) != count * _WIDTH or "".join(cells[::_WIDTH]).split("\n") != _ids(count) or not all(cells):
        return None
    if " " in rows:
        return None
    if start:
        notes.append((0, block[: start - 1]))
    return cells


def _untidy_cells(source: Source, first: int, block: str, notes: Notes) -> list[str]:
    found: list[str] = []
    for line, row in enumerate(block.split("\n"), first):
        before = len(found) // _WIDTH
        if row.lstrip(" \t").startswith("#"):
            notes.append((before, row.lstrip(" \t")))
            continue
        cells = row.split("\t")
        if " " in row or not all(cells):
            cells = cells_of(row, "\t" if "\t" in row else " ")
        if len(cells) != _WIDTH:
            raise source.error(line, f"this row has {plural(len(cells), 'column')}, and CoNLL-U has {_WIDTH}")
        if cells[0] == str(before + 1):
            found += cells
        elif _RANGE_OR_EMPTY_NODE.fullmatch(cells[0]):
            notes.append((before, "\t".join(cells)))
        else:
            hint = "; a blank line may be missing" if cells[0] == "1" else ""
            raise source.error(line, f"this row's id is {excerpt(cells[0])}, where {before + 1} comes next{hint}")
    return found


def write_conllu(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    for sentence in filter(len, sentences):
        blank = [BLANK] * len(sentence)
        columns = [sentence.columns.get(name, blank) for name in COLUMNS[:-1]]
        notes, spacing = _from_text(sentence)
        rows = tabbed([_ids(len(sentence)), *columns, _misc(sentence, layout, spacing)])
        for before, note in reversed(sentence.notes or notes):
            rows.insert(before, note)
        yield "\n".join(rows) + "\n\n"


def _from_text(sentence: Sentence) -> tuple[Notes, list[str]]:
    """Of raw text: a comment with it, a range for the words of each rewritten token, and each word's `SpaceAfter`."""
    if sentence.source is None:
        return [], []
    starts, ends = sentence.edges[::2], sentence.edges[1::2]
    notes = [(0, f"# text = {one_line(sentence)}")]
    spacing = [*("No" if end == start else BLANK for end, start in zip(ends, starts[1:])), BLANK]
    for _, same in groupby(range(len(starts)), starts.__getitem__) if len(set(starts)) < len(starts) else ():
        first, *others = same
        if others and (form := sentence.source[starts[first] : ends[first]]).split() == [form]:
            misc = "SpaceAfter=No" if spacing[last := others[-1]] != BLANK else BLANK
            notes.append((first, "\t".join([f"{first + 1}-{last + 1}", form, *[BLANK] * (_WIDTH - 3), misc])))
            spacing[last] = BLANK
    return notes, spacing


def write_triples(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    """A line for each triple: its sentence's number, subject, verb and object."""
    for number, sentence in enumerate(sentences, 1):
        if len(sentence) and not ("head" in sentence and "deprel" in sentence):
            raise Unwritable("it has no `head` and `deprel` columns")
        cells = ([" ".join(text.split()) for text in triple] for triple in sentence.triples())
        yield "".join("\t".join([str(number), *map(printable, row)]) + "\n" for row in cells)


def _misc(sentence: Sentence, layout: Layout, spacing: list[str]) -> list[str]:
    """The last column, which also takes the spacing of raw text and the columns that have no place of their own."""
    added = {name: column(sentence, name) for name in layout.columns or sentence.columns if name not in COLUMNS}
    if spacing:
        added["SpaceAfter"] = spacing
    misc = list(sentence.columns.get("misc", [BLANK] * len(sentence)))
    for name, cells in added.items():
        for index, cell in enumerate(cells):
            if "|" in cell:
                raise Unwritable(f"`{name}` goes in the MISC column, where {excerpt(cell)} cannot hold its `|`")
            if cell != BLANK:
                others = [item for item in misc[index].split("|") if item != BLANK and not item.startswith(f"{name}=")]
                misc[index] = "|".join([*others, f"{name}={cell}"])
    return misc
