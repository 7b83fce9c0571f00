"""Taggers and chunkers, as callers see them. Both are immutable, so threads may share them."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any

from grammarc.core.errors import InputError
from grammarc.core.fields import Captured
from grammarc.core.sentence import Sentence, SentenceLike, Span
from grammarc.core.tree import Leaf, Tree
from grammarc.runtime.batch import Batch
from grammarc.runtime.pipeline import Job, Pipeline

if TYPE_CHECKING:
    from grammarc.runtime.lattice import Lattice


class Labeller:
    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self.name = name
        self._job = Job(pipeline, [stage for stage in pipeline.stages if name in stage.writes])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._job.pipeline, self.name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Tagger(Labeller):
    """Computes one column, with the sections that it needs and no others."""

    def tag(self, sentence: SentenceLike, pinned: Mapping[int, str] | None = None) -> list[str]:
        """`pinned` fixes the labels at some positions, and an `hmm` or `crf` chooses the others around them."""
        if not pinned:
            return self._job.one(sentence)[self.name]
        labels = self._run(sentence, pinned)[self.name]
        if not all(isinstance(label, str) for label in pinned.values()):
            raise InputError("pinned labels must be strings")
        return [pinned.get(position, label) for position, label in enumerate(labels)]

    def nbest(
        self, sentence: SentenceLike, n: int, pinned: Mapping[int, str] | None = None
    ) -> list[tuple[list[str], float]]:
        """The likeliest labellings, each with its log probability given the words."""
        if not isinstance(n, Integral):
            raise InputError(f"the number of labellings is a whole number, not {n!r}")
        return self._lattice(sentence, pinned).nbest(n)

    def marginals(self, sentence: SentenceLike, pinned: Mapping[int, str] | None = None) -> list[dict[str, float]]:
        return self._lattice(sentence, pinned).marginals()

    def logprob(self, sentence: SentenceLike) -> float:
        """The log probability of the words under an `hmm`, summed over all labellings."""
        if [stage.kind for stage in self._job.goals if stage.kind in ("hmm", "crf", "classifier")][-1:] != ["hmm"]:
            raise InputError(f"only an `hmm` gives a probability to words, and `{self.name}` comes from none")
        return self._lattice(sentence, None).totals[0]

    def _run(self, sentence: SentenceLike, pinned: Mapping[int, str] | None) -> Batch:
        batch = self._job.batch(sentence)
        if not all(type(position) is int and 0 <= position < batch.size for position in pinned or ()):
            raise InputError(f"pinned positions are whole numbers from 0 to {batch.size - 1}")
        batch.pins[self.name] = pinned or {}
        return self._job.run(batch)

    def _lattice(self, sentence: SentenceLike, pinned: Mapping[int, str] | None) -> "Lattice":
        lattice: Lattice | None = self._run(sentence, pinned).lattices.get(self.name)
        if lattice is None:
            raise InputError(f"only an `hmm` or `crf` gives probabilities, and `{self.name}` comes from neither")
        return lattice

    def sentence(self, sentence: SentenceLike) -> Sentence:
        """The sentence with this column added, and with the spans and captures that come with it."""
        return self._job.sentences(self._job.one(sentence), [self.name])[0]

    def tag_many(self, sentences: Iterable[SentenceLike], *, threads: int | None = None) -> list[list[str]]:
        return self._job.many(sentences, lambda batch: batch.by_sentence(batch[self.name]), threads)


class Chunker(Labeller):
    def spans(self, sentence: SentenceLike) -> list[Span]:
        """Outer before inner, and left to right."""
        return self._job.one(sentence).spans[self.name][0]

    def spans_many(self, sentences: Iterable[SentenceLike], *, threads: int | None = None) -> list[list[Span]]:
        return self._job.many(sentences, self._spans, threads)

    def chunk(self, sentence: SentenceLike) -> Tree:
        """The chunks under a root `S`. Leaves are (word, tag) pairs, or words where there are no tags."""
        batch = self._job.one(sentence)
        leaves: list[Leaf] = [*zip(batch["word"], batch["tag"])] if "tag" in batch else [*batch["word"]]
        root = Tree("S", [])
        path, done = [(root, batch.size)], 0
        innermost: dict[int, tuple[Tree, Captured]] = {}  # a span also holds the captures of those within it
        for span in [*self._spans(batch)[0], None]:
            while path and (span is None or path[-1][1] <= span.start):
                tree, end = path.pop()
                tree.children += leaves[done:end]
                done = end
            if span is not None:
                path[-1][0].children += [*leaves[done : span.start], tree := Tree(span.label, [])]
                path.append((tree, span.end))
                done = span.start
                innermost.update((id(capture), (tree, capture)) for capture in span.captures)
        for tree, capture in innermost.values():
            tree.captures += (capture,)
        return root

    def _spans(self, batch: Batch) -> list[list[Span]]:
        return batch.spans[self.name]
