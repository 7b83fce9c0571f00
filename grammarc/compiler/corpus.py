"""A section's training data, with the columns that the data lacks computed by the sections before it."""

from collections.abc import Collection
from itertools import accumulate, chain
from typing import NamedTuple

from grammarc.analysis.section import Data
from grammarc.analysis.training import columns_of
from grammarc.compiler.context import Context
from grammarc.core import arcs
from grammarc.core.diagnostics import CompileError, diagnostic
from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence
from grammarc.core.text import listing
from grammarc.corpus.reading import read
from grammarc.runtime.batch import Batch
from grammarc.runtime.pipeline import Job, Pipeline
from grammarc.runtime.tables import Tables


class Examples(NamedTuple):
    batch: Batch  # what the section reads; its own column, if that is read, as earlier sections give it
    labels: list[str]  # the right one for each token


def sentences(context: Context, data: Data) -> list[Sentence]:
    """One `%train`'s sentences as the files have them, trees included."""
    found: list[Sentence] = []
    segmenter = context.shared.tokenizer if data.format in ("text", "lines") else None
    try:
        for path in data.paths:
            each = read(path, data.format, columns=data.columns or None, encoding=data.encoding, segmenter=segmenter)
            found += filter(len, each)
        if not found:
            raise InputError("there are no sentences in this file")
        for sentence in found if data.columns and data.format != "conll" else ():
            if data.format in ("tagged", "penn") and len(data.columns) == 2:  # the second column, under any name
                sentence.columns[data.columns[1]] = sentence.columns.pop("tag")
            sentence.columns = {name: sentence.columns[name] for name in columns_of(data)}
    except (InputError, KeyError) as error:
        message = f"this data has no column {error}" if isinstance(error, KeyError) else str(error)
        raise CompileError([diagnostic("bad-data", message, data.place)]) from None
    return found


def prepared(context: Context, data: Data, found: list[Sentence]) -> Batch:
    """The sentences with every column that the section reads. Its own is never taken from the data."""
    names = [name for name in found[0].columns if name != context.name]
    if any(sentence.columns.keys() != found[0].columns.keys() for sentence in found):
        raise CompileError([diagnostic("bad-data", "the sentences of this data differ in their columns", data.place)])
    batch = Batch.of_sentences(found)
    batch.columns.pop(context.name, None)
    # A lexicon keeps earlier tags when it runs, but learns nothing from them.
    reads = context.section.reads - {context.name} if context.section.kind == "lexicon" else context.section.reads
    if not reads.issubset(names):
        job = Job(Pipeline(context.earlier), [], reads)
        if lacking := job.plan(names)[1]:
            message = f"neither this data nor an earlier section gives {listing([f'`{name}`' for name in lacking])}"
            raise CompileError([diagnostic("unknown-column", message, data.place)])
        job.run(batch)
    return batch


def examples(context: Context, chosen: list[Data] | None = None) -> Examples:
    """All the labelled data of the section, or of the `chosen` directives, as one batch."""
    batches = []
    labels: list[str] = []
    for data in context.section.data if chosen is None else chosen:
        found = sentences(context, data)
        batches.append(prepared(context, data, found))
        if context.name not in found[0]:
            raise CompileError([diagnostic("bad-data", f"this data has no column `{context.name}`", data.place)])
        labels += chain.from_iterable(sentence[context.name] for sentence in found)
    return Examples(joined(context, batches), labels)


def joined(context: Context, batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    names = [name for name in context.section.reads | {"word"} if all(name in batch for batch in batches)]
    columns = {name: [cell for batch in batches for cell in batch[name]] for name in names}
    lengths = (end - start for batch in batches for start, end in zip(batch.bounds, batch.bounds[1:]))
    return Batch(columns, accumulate(lengths, initial=0))


def suppliers(context: Context, given: Collection[str]) -> list[Tables]:
    """The earlier sections that may compute what the data lacks."""
    needed, found = context.section.reads - (set(given) - {context.name}), []
    for tables in reversed(context.earlier):
        gives_arcs = tables.kind in ("dependencies", "grammar")  # a grammar does by `head=`
        sets = arcs.COLUMNS if gives_arcs else (tables.name, f"{tables.name}.fields")
        if tables.kind not in ("list", "tokens") and needed.intersection(sets):
            needed |= set(tables.facts["reads"])
            found.append(tables)
    return found
