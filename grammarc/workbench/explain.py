"""Why a model says what it says of one sentence."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from grammarc.core.errors import InputError
from grammarc.core.kinds import pick
from grammarc.core.sentence import SentenceLike
from grammarc.runtime.batch import Batch
from grammarc.runtime.dependencies import Section as Dependencies
from grammarc.runtime.model import Model
from grammarc.runtime.pipeline import Job
from grammarc.runtime.stage import Stage
from grammarc.runtime.tables import Tables
from grammarc.workbench.explaining import classifier, crf, dependencies, grammar, ngram, taggers, trellis
from grammarc.workbench.explaining.report import Data, Report, table
from grammarc.workbench.origins import Origins


class Explainer(NamedTuple):
    data: Callable[[Any, Tables, Batch], Data]  # applies a section to the batch, and says what it did
    lines: Callable[[Data, list[str]], Iterable[str]]
    deciders: str = ""  # the part of the data that cites written rules, which coverage counts


def _applied(stage: Stage, _: Tables, batch: Batch) -> Data:
    stage.apply(batch)
    return {}


# Of the kinds that label words. One that is not here shows only its labels.
_LABELS_ONLY = Explainer(_applied, lambda data, _: table([data["labels"]]))
LABELLERS = {
    "lexicon": Explainer(taggers.of_lexicon, taggers.lexicon_lines, "tokens"),
    "constraints": Explainer(taggers.of_constraints, taggers.change_lines, "changes"),
    "brill": Explainer(taggers.of_brill, taggers.change_lines, "changes"),
    "chunk": Explainer(taggers.of_chunk, taggers.chunk_lines, "steps"),
    "crf": Explainer(crf.of_crf, crf.crf_lines),
    "classifier": Explainer(classifier.of_classifier, classifier.classifier_lines),
    "hmm": Explainer(trellis.of_hmm, trellis.hmm_lines),
    "ngram": Explainer(ngram.of_ngram, ngram.ngram_lines),
}
_PARSER_LINES = {"dependencies": dependencies.dependency_lines, "grammar": grammar.grammar_lines}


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
            elif stage.kind != "let" and batch.size:
                data = LABELLERS.get(stage.kind, _LABELS_ONLY).data(stage, tables, batch)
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
        lines = _PARSER_LINES.get(each["kind"]) or LABELLERS.get(each["kind"], _LABELS_ONLY).lines
        yield from lines(each, words)
    if not data["sections"]:
        yield "no section of this model has an explanation" if words else "the sentence is empty"
