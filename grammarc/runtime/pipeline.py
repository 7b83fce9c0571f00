"""A model's sections in order, and running just those that an answer needs."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate, chain, groupby
from types import ModuleType
from typing import Any, TypeVar

from grammarc.core.arcs import HEAD
from grammarc.core.errors import InputError
from grammarc.core.fields import fields_of
from grammarc.core.kinds import code_for
from grammarc.core.memory import collector_paused
from grammarc.core.sentence import Sentence, SentenceLike, as_sentence
from grammarc.core.text import listing
from grammarc.runtime.batch import Batch
from grammarc.runtime.parallel import map_on_cores
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables

R = TypeVar("R")
_SPANNING = ("crf", "classifier")  # the trained kinds that give spans and confidences
_BATCH = 200  # sentences: few enough to stay in the processor's cache


class Pipeline:
    def __init__(self, sections: list[Tables]) -> None:
        self.sections = sections
        self.shared = Shared(sections)
        running = [tables for tables in sections if tables.kind not in ("list", "tokens", "vectors")]
        has_parser = any(tables.kind == "dependencies" for tables in running)
        self.stages: list[Stage] = [_code(tables, has_parser).Section(tables, self.shared) for tables in running]
        self.tables_of = dict(zip(self.stages, running))

    def sentence(self, given: SentenceLike) -> Sentence:
        """A new Sentence, to which sections may add."""
        if isinstance(given, str) and self.shared.has_tokens:
            return self.shared.tokenizer.record(given)
        return as_sentence(given)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pipeline, (self.sections,)


def _code(tables: Tables, has_parser: bool) -> ModuleType:
    """A grammar that captures `head=` gives the dependencies, unless a `dependencies` section does."""
    has_heads = tables.kind == "grammar" and any(field[0] == HEAD for _, field in tables.facts["captures"])
    return code_for("runtime", "heads" if has_heads and not has_parser else tables.kind)


class Job:
    """Some of a pipeline's sections, with whichever earlier ones supply the columns that the caller does not."""

    def __init__(
        self, pipeline: Pipeline, goals: Sequence[Stage], columns: Collection[str] = (), kept: Collection[str] = ()
    ) -> None:
        """`columns` must be there afterwards, as given or else as computed. `kept` ones must be given."""
        self._kept = kept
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
        return stages[::-1], sorted(needed.union(self._kept).difference(given))

    def stages(self, batch: Batch) -> list[Stage]:
        """The sections to run on it."""
        given = tuple(batch.columns) if batch.size else ()
        if given not in self._plans:
            stages, missing = self.plan(given)
            if missing and batch.size:
                remedy = "give (word, tag) pairs or tagged input, or add a tagger to the file"
                names = listing([f"`{column}`" for column in missing])
                raise InputError(f"the input lacks the column {names}" + f"; {remedy}" * (missing == ["tag"]))
            self._plans[given] = stages
        if not batch.size:  # a sentence without tokens lacks no column
            batch.columns |= {column: [] for column in self.plan(())[1]}
        return self._plans[given]

    def run(self, batch: Batch) -> Batch:
        for stage in self.stages(batch):
            stage.apply(batch)
        return batch

    def one(self, given: SentenceLike) -> Batch:
        return self.run(self.batch(given))

    def batch(self, given: SentenceLike) -> Batch:
        batch = Batch.of_rows(given, (0, len(given))) if type(given) is list else None
        return batch or Batch.of_sentences([self.pipeline.sentence(given)])

    def sentences(self, batch: Batch, columns: Iterable[str], confidence: bool = False) -> Sequence[Sentence]:
        """Of a batch that has been run."""
        # The doubts of the library's tagger would drown those of the author's own.
        has_own = confidence and any(stage.kind in _SPANNING and not stage.is_library for stage in self.goals)
        for stage in self.goals:
            stage.finish(batch, confidence and not (has_own and stage.is_library))
        sentences = batch.sentences([name for name in columns if name in batch])
        # Rules may only be there to feed a tagger that was trained on their output, so its fields are its alone.
        learnt = {field: stage.name for stage in self.goals if stage.kind in _SPANNING for field in stage.fields}
        for sentence in sentences if batch.captures else ():
            found = [c for name, own in sentence.captures.items() for c in own if learnt.get(c.name, name) == name]
            if len(batch.captures) > 1:
                found = list({(each.start, each.end, each.name): each for each in found}.values())
            sentence.fields = fields_of(found)
        return sentences

    @collector_paused()
    def many(
        self, given: Iterable[SentenceLike], result: Callable[[Batch], Iterable[R]], threads: int | None
    ) -> list[R]:
        def work(group: list[Any]) -> list[R]:
            return [each for batch in self._batches(group) for each in result(self.run(batch))]

        sentences = list(sentences_of(given))
        groups = [sentences[start : start + _BATCH] for start in range(0, len(sentences), _BATCH)]
        return list(chain.from_iterable(map_on_cores(work, groups, threads)))

    def _batches(self, group: list[Any]) -> list[Batch]:
        if set(map(type, group)) == {list}:
            batch = Batch.of_rows(list(chain.from_iterable(group)), accumulate(map(len, group), initial=0))
            if batch:
                return [batch]
        return [Batch.of_sentences(list(alike)) for _, alike in groupby(map(self.pipeline.sentence, group), _shape)]


def _shape(sentence: Sentence) -> tuple[Any, bool]:
    return sentence.columns.keys(), sentence.source is None


def sentences_of(given: Iterable[SentenceLike]) -> Iterable[SentenceLike]:
    if isinstance(given, str | Sentence) or not isinstance(given, Iterable):
        raise InputError("expected a list of sentences, not one sentence")
    return given
