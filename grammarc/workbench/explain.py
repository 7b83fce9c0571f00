"""Why a model says what it says of one sentence, and the steps by which it gets there."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from grammarc.core import limits
from grammarc.core.errors import InputError, LimitError
from grammarc.core.kinds import pick
from grammarc.core.sentence import SentenceLike
from grammarc.core.text import listing
from grammarc.runtime.batch import Batch
from grammarc.runtime.dependencies import Section as Dependencies
from grammarc.runtime.model import Model
from grammarc.runtime.pipeline import Job
from grammarc.runtime.tables import Tables
from grammarc.workbench.explaining import cky, classifier, crf, dependencies, grammar, ngram, search, taggers, trellis
from grammarc.workbench.explaining.forest import Forest, trees_counted
from grammarc.workbench.explaining.report import Data, Report, table
from grammarc.workbench.origins import Origins

_LABELLERS: dict[str, Callable[[Any, Tables, Batch], Data]] = {
    "lexicon": taggers.of_lexicon,
    "constraints": taggers.of_constraints,
    "brill": taggers.of_brill,
    "chunk": taggers.of_chunk,
    "crf": crf.of_crf,
    "classifier": classifier.of_classifier,
    "hmm": trellis.of_hmm,
    "ngram": ngram.of_ngram,
}
_LINES: dict[str, Callable[[Data, list[str]], Iterable[str]]] = {
    "lexicon": taggers.lexicon_lines,
    "constraints": taggers.change_lines,
    "brill": taggers.change_lines,
    "chunk": taggers.chunk_lines,
    "crf": crf.crf_lines,
    "classifier": classifier.classifier_lines,
    "hmm": trellis.hmm_lines,
    "ngram": ngram.ngram_lines,
    "dependencies": dependencies.dependency_lines,
    "grammar": grammar.grammar_lines,
}


def job_for(model: Model, section: str | None) -> Job:
    """The sections of that name, or all. They bring with them those whose columns they need."""
    stages = [stage for stage in model._pipeline.stages if stage.kind != "let"]
    if any(kind == "vectors" and section in (None, name) for kind, name in model.sections) and not any(
        section in (None, stage.name) for stage in stages
    ):
        raise InputError("`vectors` labels no words, so there is nothing to explain; in Python, call `vectorizer()`")
    if section is not None or not stages:
        section = pick("section", dict.fromkeys(stage.name for stage in stages), section)
    return Job(model._pipeline, [stage for stage in stages if section in (None, stage.name)])


def explain(model: Model, sentence: SentenceLike, *, section: str | None = None) -> Report:
    """What each section decides, and by which entries, rules or features."""
    job = job_for(model, section)
    batch = job.batch(sentence)
    stages = job.stages(batch)
    found, columns = [], [column for stage in stages for column in stage.writes]
    for stage in stages:
        tables = job.pipeline.tables_of[stage]
        with tables.reading():
            if stage.kind == "grammar":
                data = grammar.of_grammar(
                    Origins(model, stage.name), batch.sentences(filter(batch.__contains__, columns))[0]
                )
                if stage.writes:
                    stage.apply(batch)
                    data |= dependencies.arcs_of(batch)
            elif isinstance(stage, Dependencies) and batch.size:
                data = dependencies.of_dependencies(stage, tables, batch)
            elif stage.kind in _LABELLERS and batch.size:
                data = _LABELLERS[stage.kind](stage, tables, batch)
                data = {"labels": list(batch[stage.name])} | data
            else:
                stage.apply(batch)
                continue
        found.append({"kind": stage.kind, "name": stage.name} | data)
    return Report({"words": batch["word"], "sections": found}, _explanation_lines)


def _explanation_lines(data: Data) -> Iterator[str]:
    words = data["words"]
    labels = {each["name"]: each["labels"] for each in data["sections"] if "labels" in each}
    if labels:
        rows = [[str(number), *row] for number, row in enumerate(zip(words, *labels.values()), 1)]
        yield from table([["", "word", *labels], *rows], 0)
    for number, each in enumerate(data["sections"]):
        yield from [""] * bool(number or labels)
        yield f"{each['kind']} {each['name']}"
        yield from _LINES[each["kind"]](each, words)
    if not data["sections"]:
        yield "no section of this model has an explanation" if words else "the sentence is empty"


def traceable(model: Model, section: str | None) -> tuple[str, str]:
    """The kind and name of the section to trace. Without a name, a grammar comes before an `hmm`."""
    kinds = {name: kind for kind, name in model.sections if kind in ("grammar", "hmm")}
    if section is None and "grammar" in kinds.values():
        kinds = {name: kind for name, kind in kinds.items() if kind == "grammar"}
    name = pick("grammar or hmm", kinds, section)
    return kinds[name], name


def trace(
    model: Model, sentence: SentenceLike, *, section: str | None = None, parser: str | None = None, every: bool = False
) -> Report:
    """A grammar's chart or its parser's steps, or the trellis of an `hmm`.

    `parser` overrides the grammar's `%parser`. A backtracking one stops at its first tree, unless asked for `every`.
    """
    kind, name = traceable(model, section)
    if parser not in (None, "chart", *search.STRATEGIES):
        raise InputError(f"the parsers are {listing(['chart', *search.STRATEGIES])}, not {parser!r}")
    if kind == "hmm":
        if parser:
            raise InputError(f"`{name}` is an `hmm`, which has no parser to choose")
        whole = explain(model, sentence, section=name)
        own = [each for each in whole["sections"] if (each["kind"], each["name"]) == (kind, name)]
        if not own:
            raise InputError("an empty sentence has no trellis")
        return Report({"words": whole["words"]} | own[-1], _trace_lines)
    origins = Origins(model, name)
    if (size := origins.batch(sentence).size) > limits.TRACE_TOKENS:
        raise LimitError(f"a trace takes {limits.TRACE_TOKENS} tokens at most, and this sentence has {size:,}")
    forest, parser = Forest(origins, sentence), parser or origins.strategy
    steps = cky.of_chart(forest) if parser == "chart" else search.of_search(search.STRATEGIES[parser](forest), every)
    head = {"words": forest.words, "kind": kind, "name": name, "parser": parser}
    return Report(head | steps | forest.outcome(), _trace_lines)


def _trace_lines(data: Data) -> Iterator[str]:
    if data["kind"] == "hmm":
        yield from [f"hmm {data['name']}", *trellis.hmm_lines(data, data["words"])]
        return
    yield f"grammar {data['name']}, {data['parser']}"
    if data["parser"] == "chart":
        yield from [*cky.chart_lines(data, data["words"]), ""]
    else:
        yield from search.search_lines(data, data["words"])
    outcome = data["error"] or f"The chart has {trees_counted(data['count'])}."
    yield from (f"  {line}" for line in outcome.split("\n"))
