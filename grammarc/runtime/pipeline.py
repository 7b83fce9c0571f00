"""A model's sections in order, and running just those that an answer needs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from grammarc.core.errors import InputError
from grammarc.core.kinds import code_for
from grammarc.core.sentence import Sentence, SentenceLike, as_sentence
from grammarc.core.text import listing
from grammarc.runtime.batch import Batch
from grammarc.runtime.parallel import map_on_cores
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables

R = TypeVar("R")
_BATCH_TOKENS = 4_096  # few enough to stay in the processor's cache


class Pipeline:
    def __init__(self, sections: list[Tables]) -> None:
        self.sections = sections
        self.shared = Shared(sections)
        running = [tables for tables in sections if tables.kind not in ("list", "tokens")]
        self.stages: list[Stage] = [code_for("runtime", tables.kind).Section(tables, self.shared) for tables in running]

    def sentence(self, given: SentenceLike) -> Sentence:
        """A new Sentence, to which sections may add."""
        if isinstance(given, str) and self.shared.has_tokens:
            return self.shared.tokenizer.record(given)
        return as_sentence(given)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pipeline, (self.sections,)


class Job:
    """Some of a pipeline's sections, with whichever earlier ones supply the columns that the caller does not."""

    def __init__(self, pipeline: Pipeline, goals: Sequence[Stage], columns: Collection[str] = ()) -> None:
        """`columns` must be there afterwards, as given or else as computed."""
        self.pipeline, self.goals, self._columns = pipeline, goals, columns
        self._plans: dict[tuple[str, ...], list[Stage]] = {}

    def plan(self, given: Collection[str]) -> tuple[list[Stage], list[str]]:
        """The sections to run, and the columns that must be given but are not."""
        asked = {column for stage in self.goals for column in stage.writes}
        stages, needed = [], {"word", *self._columns}
        for stage in reversed(self.pipeline.stages):
            if stage in self.goals or any(c in needed and (c in asked or c not in given) for c in stage.writes):
                stages.append(stage)
                needed = needed.difference(stage.writes) | stage.reads
        return stages[::-1], sorted(needed.difference(given))

    def run(self, sentences: Sequence[Sentence]) -> Batch:
        given = tuple(sentences[0].columns)
        if given not in self._plans:
            stages, missing = self.plan(given)
            if missing:
                remedy = "give (word, tag) pairs or tagged input, or add a tagger to the file"
                names = listing([f"`{column}`" for column in missing])
                raise InputError(f"the input lacks the column {names}" + f"; {remedy}" * (missing == ["tag"]))
            self._plans[given] = stages
        batch = Batch(sentences)
        for stage in self._plans[given]:
            stage.apply(batch)
        return batch

    def one(self, given: SentenceLike) -> Batch:
        return self.run([self._filled(self.pipeline.sentence(given))])

    def many(self, given: Iterable[SentenceLike], result: Callable[[Batch], list[R]], threads: int | None) -> list[R]:
        groups = list(self._groups(sentences_of(given)))
        return [each for part in map_on_cores(lambda group: result(self.run(group)), groups, threads) for each in part]

    def _groups(self, given: Iterable[SentenceLike]) -> Iterator[list[Sentence]]:
        group: list[Sentence] = []
        tokens = 0
        for sentence in map(self.pipeline.sentence, given):
            columns = sentence.columns
            if not columns["word"]:
                self._filled(sentence)
            if group and (tokens > _BATCH_TOKENS or columns.keys() != group[0].columns.keys()):
                yield group
                group, tokens = [], 0
            group.append(sentence)
            tokens += len(columns["word"]) + 1
        if group:
            yield group

    def _filled(self, sentence: Sentence) -> Sentence:
        """A sentence without tokens lacks no column."""
        if not sentence.columns["word"]:
            sentence.columns.update((column, []) for column in self.plan(sentence.columns)[1])
        return sentence


def sentences_of(given: Iterable[SentenceLike]) -> Iterable[SentenceLike]:
    if isinstance(given, str | Sentence) or not isinstance(given, Iterable):
        raise InputError("expected a list of sentences, not one sentence")
    return given
