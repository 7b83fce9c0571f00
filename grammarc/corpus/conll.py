"""CoNLL columns: a row for each token, and a blank row after each sentence. No row is a comment."""

from collections.abc import Iterable, Iterator, Sequence

from grammarc.core.errors import InputError
from grammarc.core.sentence import BLANK, Sentence
from grammarc.core.text import plural
from grammarc.corpus.layout import Layout, Unwritable, column, spaced, tabbed
from grammarc.corpus.source import Batches, Source, excerpt

DEFAULT_COLUMNS = ("word", "tag")
_DOCUMENT = "-DOCSTART-"


def check_names(names: Sequence[str]) -> None:
    if "word" not in names:
        raise InputError("one of the columns must be `word`")
    for name in names:
        if not name:
            raise InputError("a column has no name; `_` skips one")
        if name != BLANK and names.count(name) > 1:
            raise InputError(f"two columns are named `{name}`")


def read_conll(source: Source) -> Batches:
    names = source.columns or DEFAULT_COLUMNS
    check_names(names)
    width = len(names)
    wanted = [(name, slice(index, None, width + 1)) for index, name in enumerate(names) if name != BLANK]
    for blocks in source.blocks():
        batch = []
        for line, block in blocks:
            tidy = _tidy_cells(block, width)
            for cells in [tidy] if tidy else _untidy_cells(source, line, block, names):
                batch.append(Sentence({name: cells[part] for name, part in wanted}))
        yield batch


def _tidy_cells(block: str, width: int) -> list[str] | None:
    """All cells in one split, with a NUL between rows, if single tabs or single spaces part `width` of them a row."""
    gap = "\t" if "\t" in block else " "
    if _DOCUMENT in block or (gap == "\t" and " " in block):
        return None
    cells = block.replace("\n", f"{gap}\0{gap}").split(gap)
    breaks = block.count("\n")
    if len(cells) == breaks * (width + 1) + width and cells[width :: width + 1].count("\0") == breaks and all(cells):
        return cells
    return None


def _untidy_cells(source: Source, first: int, block: str, names: Sequence[str]) -> list[list[str]]:
    """The same row by row, for each sentence of the block: the start of a document also ends a sentence."""
    sentences: list[list[str]] = [[]]
    rows = block.split("\n")
    # Where tabs part one row they part all, so that a title or comment among them is not taken for a token.
    by_tabs = any(len(cells_of(row, "\t")) == len(names) for row in rows if "\t" in row)
    for line, row in enumerate(rows, first):
        cells = cells_of(row, "\t") if by_tabs else cells_of(row.replace("\t", " "), " ")
        if cells[0].partition(" ")[0] == _DOCUMENT:
            sentences.append([])
        elif len(cells) == len(names):
            sentences[-1] += [*cells, "\0"]
        else:
            raise source.error(
                line,
                f"the row {excerpt(row)} has {plural(len(cells), 'column')}, not {len(names)} ({', '.join(names)})"
                + (
                    "; name every column, as with --columns, and write `_` for one to skip"
                    if len(cells) > len(names)
                    else ""
                ),
            )
    return [cells for cells in sentences if cells]


def cells_of(row: str, gap: str) -> list[str]:
    """The cells without their padding. Other white space, such as a no-break space, may be a word."""
    return [cell for part in row.split(gap) if (cell := part.strip(" "))]


def write_conll(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    names = layout.columns
    for sentence in filter(len, sentences):
        names = names or ["word", *(name for name in sentence.columns if name != "word")]
        columns = [[BLANK] * len(sentence) if name == BLANK else column(sentence, name) for name in names]
        text = "\n".join(tabbed(columns))
        if len(names) == 1:
            spaced(columns[0])  # with no tab in the row, spaces would part it
        if _DOCUMENT in text and any(cell.partition(" ")[0] == _DOCUMENT for cell in columns[0]):
            raise Unwritable(f"a row that starts with {_DOCUMENT} is no token")
        yield text + "\n\n"
