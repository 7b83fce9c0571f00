"""CoNLL columns: a row for each token, and a blank row after each sentence. No row is a comment."""

from collections.abc import Iterable, Iterator, Sequence

from grammarc.core.errors import InputError
from grammarc.core.sentence import BLANK, Sentence
from grammarc.core.text import plural
from grammarc.corpus.layout import Layout, Unwritable, column, tabbed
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


def read(source: Source) -> Batches:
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
    for line, row in enumerate(block.split("\n"), first):
        cells = cells_of(row, len(names))
        if cells[0].partition(" ")[0] == _DOCUMENT:
            sentences.append([])
        elif len(cells) == len(names):
            sentences[-1] += [*cells, "\0"]
        else:
            raise source.error(
                line,
                f"the row {excerpt(row)} has {plural(len(cells), 'column')}, not {len(names)} ({', '.join(names)})"
                + ("; name every column, with `_` for one to skip" if len(cells) > len(names) else ""),
            )
    return [cells for cells in sentences if cells]


def cells_of(row: str, width: int) -> list[str]:
    """Tabs part the cells, which may then hold spaces. If that gives too few, spaces part them too."""
    cells = [cell for part in row.split("\t") if (cell := part.strip(" "))]
    return cells if len(cells) >= width else [word for cell in cells for word in cell.split(" ") if word]


def write(sentences: Iterable[Sentence], layout: Layout) -> Iterator[str]:
    names = layout.columns
    for sentence in filter(len, sentences):
        names = names or ["word", *(name for name in sentence.columns if name != "word")]
        columns = [[BLANK] * len(sentence) if name == BLANK else column(sentence, name) for name in names]
        text = "\n".join(tabbed(columns))
        if _DOCUMENT in text and any(cell.partition(" ")[0] == _DOCUMENT for cell in columns[0]):
            raise Unwritable(f"a row that starts with {_DOCUMENT} is no token")
        yield text + "\n\n"
