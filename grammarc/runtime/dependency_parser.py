"""The dependency parser of a model, as callers see it."""

from collections.abc import Iterable
from typing import Any

from grammarc.core.sentence import Sentence, SentenceLike
from grammarc.runtime.pipeline import Job, Pipeline


class DependencyParser:
    """Sets `head` and `deprel`, with the sections that it needs and no others. Threads may share it."""

    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self.name = name
        self._job = Job(pipeline, [stage for stage in pipeline.stages if stage.name == name])
        self._columns = list(dict.fromkeys(column for stage in pipeline.stages for column in stage.writes))

    def parse(self, sentence: SentenceLike) -> Sentence:
        return self._job.sentences(self._job.one(sentence), self._columns)[0]

    def parse_many(self, sentences: Iterable[SentenceLike], *, threads: int | None = None) -> list[Sentence]:
        return self._job.many(sentences, lambda batch: self._job.sentences(batch, self._columns), threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return DependencyParser, (self._job.pipeline, self.name)

    def __repr__(self) -> str:
        return f"<DependencyParser {self.name}>"
