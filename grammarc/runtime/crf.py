"""The `crf` section."""

import math
from bisect import bisect_left
from itertools import chain, pairwise

import numpy as np

from grammarc.core import iob, limits
from grammarc.core.errors import LimitError
from grammarc.core.fields import Captured
from grammarc.core.sentence import Span
from grammarc.runtime.batch import Batch
from grammarc.runtime.chain import ChainStage
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.features import Scorer
from grammarc.runtime.lattice import Lattice, first_order
from grammarc.runtime.stage import Field, Shared
from grammarc.runtime.tables import Tables


class Section(ChainStage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        size = len(self.labels) + 1
        transitions = tables.array("transitions", np.float32, size * size).reshape(size, size)
        tables.require((transitions < math.inf).all(), "transitions")
        self._chain = first_order(transitions.astype(np.float64))
        conditions = Conditions(tables, shared)
        base = np.where(np.arange(self._chain.width) < len(self.labels), 0.0, -math.inf)
        self.states = Scorer(tables, "states", conditions, base)
        # Templates on the previous label give each token transitions of its own.
        self.edges = Scorer(tables, "edges", conditions, self._chain.transitions) if tables.facts["edges"] else None
        self._fields = {facts[0]: Field(facts, shared) for facts in tables.facts["fields"]}
        self.fields = list(self._fields)

    def lattice(self, batch: Batch) -> Lattice:
        steps = self._chain
        if self.edges:
            if 8 * batch.size * len(steps.transitions) > limits.MATCH_BYTES:
                raise LimitError(f"labelling {batch.size:,} tokens would take more than {limits.MATCH_BYTES >> 30} GiB")
            own = self.edges.scores(batch, spare=1)
            steps = steps._replace(stride=len(steps.transitions), transitions=own, margins=steps.margins + math.inf)
        return Lattice(self.labels, steps, self.states.scores(batch), batch.bounds)

    def apply(self, batch: Batch) -> None:
        if not self.edges or len(batch.bounds) == 2:
            super().apply(batch)
            return
        parts = batch.parts[self.name] = list(batch.one_by_one(self.reads | {"word"}))
        batch[self.name] = [name for part in parts for name in self._names[self.lattice(part).best()].tolist()]

    def finish(self, batch: Batch, confidence: bool) -> None:
        """The spans are those of the column as it is in the end. Their probabilities are this section's."""
        if not (self.fields or confidence):
            return
        labels = batch.by_sentence(batch[self.name])
        if self.name in batch.parts:
            sure = [_Certainty(self.lattice(part), own) for part, own in zip(batch.parts[self.name], labels)]
            sentences = [(each, 0) for each in sure]
        else:
            whole = _Certainty(batch.lattices[self.name], batch[self.name])
            sentences = [(whole, number) for number in range(len(labels))]
        batch.confidences[self.name] = [each.of_sentence(number) for each, number in sentences]
        if not self.fields:
            return
        batch.spans[self.name], batch.captures[self.name] = spans, captures = [], []
        for tokens, own, (each, number) in zip(batch.tokens(), labels, sentences):
            found = []
            for kind, start, end in iob.spans(own):
                held: list[Captured] = [self._fields[kind].capture(tokens, start, end)] if kind in self._fields else []
                found.append(Span(tokens, kind, start, end, held, each.of_span(number, kind, start, end)))
            spans.append(found)
            captures.append(list(chain.from_iterable(span.captures for span in found)))


class _Certainty:
    """The probabilities of parts of one labelling of a lattice's sentences."""

    def __init__(self, lattice: Lattice, labels: list[str]) -> None:
        self._lattice, steps = lattice, lattice.chain
        self._numbers = {name: number for number, name in enumerate(lattice.names)}
        path = np.array([self._numbers.get(label, steps.labels) for label in labels], np.int64)
        self._path = path.tolist()
        self._emitted = lattice.scores[np.arange(len(path)) * steps.width + path].tolist()

    def _step(self, position: int, label: int, following: int) -> float:
        steps = self._lattice.chain
        score: float = steps.transitions.item(position * steps.stride + label * steps.width + following)
        return score

    def _along(self, first: int, start: int, end: int) -> float:
        """The score of the labels after the one at `start`."""
        moves = enumerate(pairwise(self._path[first + start : first + end]), start + 1)
        return sum(self._step(position, *pair) + self._emitted[first + position] for position, pair in moves)

    def _state(self, sentence: int, position: int, label: int) -> int:
        """An impossible label has none, and gets that of another."""
        trellis, place = self._lattice.trellis, self._lattice.places.item(sentence) + 1 + position
        low, high = trellis.first.item(place), trellis.first.item(place + 1)
        if high - low < self._lattice.chain.labels:
            label = bisect_left(trellis.label, label, low, high - 1) - low
        state: int = trellis.states.item(place) + label
        return state

    def of_sentence(self, sentence: int) -> float:
        first, end = self._lattice.bounds[sentence : sentence + 2]
        if first == end:
            return 1.0
        edge, length = self._lattice.chain.labels, end - first
        score = self._step(0, edge, self._path[first]) + self._emitted[first] + self._along(first, 0, length)
        return self._share(sentence, score + self._step(length, self._path[end - 1], edge))

    def of_span(self, sentence: int, kind: str, start: int, end: int) -> float:
        """That the tokens have these labels, and the next does not continue them."""
        lattice = self._lattice
        first, last = lattice.bounds[sentence : sentence + 2]
        if (score := self._emitted[first + start] + self._along(first, start, end)) == -math.inf:
            return 0.0
        label = self._path[first + end - 1]
        score += (
            lattice.alpha.item(self._state(sentence, start, self._path[first + start])) - self._emitted[first + start]
        )
        share = self._share(sentence, score + lattice.beta.item(self._state(sentence, end - 1, label)))
        if first + end < last and (inner := self._numbers.get(f"I-{kind}" if kind else "I")) is not None:
            onward = self._step(end, label, inner) + lattice.scores.item((first + end) * lattice.chain.width + inner)
            share -= self._share(sentence, score + onward + lattice.beta.item(self._state(sentence, end, inner)))
        return max(0.0, share)

    def _share(self, sentence: int, score: float) -> float:
        return math.exp(min(0.0, score - self._lattice.totals[sentence])) if score > -math.inf else 0.0
