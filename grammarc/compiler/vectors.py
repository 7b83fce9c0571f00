"""The `vectors` section: its templates, and what `%train` teaches it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grammarc.analysis.vectors import Term
from grammarc.compiler.conditions import ConditionTable
from grammarc.compiler.context import Compiled, Context, json_array
from grammarc.compiler.corpus import sentences
from grammarc.corpus.source import Source
from grammarc.runtime.pipeline import Pipeline
from grammarc.runtime.tables import Tables
from grammarc.runtime.vectors import Vectorizer


def tables(terms: list[Term], context: Context) -> Compiled:
    section, conditions = context.section, ConditionTable(context)
    topics = section.directive("topics")
    settings = {
        "weights": section.keyword("weights"),
        "norm": section.keyword("norm"),
        "cutoff": int(section.number("cutoff")),
        "method": section.keyword("topics") or "lsa",
        "topics": int(topics.node.argument.figure) if topics else 0,
    }
    laid_out = [([(r.value, r.low) for r in term.reads], conditions.add(term.condition), term.chunks) for term in terms]
    facts, arrays = conditions.with_tables(
        {"templates": laid_out, "settings": settings, "reads": sorted(section.reads)}, {}
    )
    if not section.data:
        return facts, arrays
    pipeline = Pipeline([*context.earlier, Tables("vectors", context.name, facts | {"unbroken": []}, arrays)])
    space = Vectorizer(pipeline, context.name).fit(_documents(context)).space
    learnt = {"terms": json_array(space.terms), "idf": space.idf, "topics": space.topics.ravel()}
    return facts, arrays | learnt


def _documents(context: Context) -> Iterator[Any]:
    section = context.section
    whole = section.keyword("documents") == "files"
    files = [(data, path) for data in section.data for path in data.paths]
    for number, (data, path) in enumerate(files):
        context.progress(number, len(files))
        if data.format in ("text", "lines") or (data.format == "tokens" and not section.directive("format")):
            with Path(path).open("rb") as stream:
                text = "".join(Source(stream, path, data.encoding, None, None, None).chunks(translate=True))
            yield from [text] if whole else filter(str.strip, text.split("\n"))
        else:
            found = sentences(context, data._replace(paths=[path]))
            yield from [found] if whole else found
