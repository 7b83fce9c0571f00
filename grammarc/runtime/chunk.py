"""The `chunk` section."""

from itertools import pairwise
from operator import sub

import numpy as np

from grammarc.core import iob, limits
from grammarc.core.errors import LimitError
from grammarc.core.fields import Captured
from grammarc.core.sentence import Sentence, Span
from grammarc.core.text import comparable
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.kernels import chunk, jit
from grammarc.runtime.kernels.chunk import Cascade, Room, Text, find_chunks
from grammarc.runtime.stage import Field, Shared, Stage
from grammarc.runtime.tables import Tables


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self._labels = tables.strings("labels")  # by stage
        self._fields = [Field(facts, shared) for facts in tables.facts["fields"]]
        self._runs = [shared.phrases(source) for source in tables.facts["runs"]]
        self._conditions = conditions = Conditions(tables, shared)
        self.fields = list(dict.fromkeys(field.name for field in self._fields))
        self.writes += [f"{self.name}.fields"] * bool(self._fields)

        steps, rules = tables.array("steps", np.int32), tables.array("rules", np.int32)
        operation, argument, then, otherwise, slot = steps.reshape(-1, chunk.STEP).T
        action, main, second, slots = rules.reshape(-1, chunk.RULE).T
        self._slots = int(slots.max(initial=0))
        conditions.entries(tables, argument[operation == chunk.TOKEN])
        for numbers, below in [
            (operation, len(chunk.OPERATIONS)),
            (argument[operation == chunk.RUN], len(self._runs)),
            (argument[operation == chunk.MARK], 2 * len(self._fields) + 2),
            (np.concatenate([then, otherwise, main, second]), len(operation)),
            (action, len(chunk.ACTIONS)),
            (np.concatenate([slot, slots]), min(self._slots, len(operation)) + 1),
        ]:
            tables.require(((numbers >= 0) & (numbers < below)).all(), "steps")
        rows = [
            b"".join(b.row(comparable(label)) if b.column == "tag" else bytes(b.width) for b in conditions.blocks)
            for label in self._labels
        ]
        self._cascade = Cascade(
            conditions.program,
            steps,
            rules,
            tables.offsets("stage_first", len(self._labels), len(action)),
            np.array(conditions.widths, np.int64),
            np.frombuffer(bytearray().join(row.ljust(sum(conditions.widths), b"\0") for row in rows), np.uint8),
            tables.number("loop", 101),
        )

    def apply(self, batch: Batch) -> None:
        room = self._search(batch)
        counts = room.counts.tolist()
        stages, starts, ends, parents = room.spans[: counts[-2] * chunk.SPAN].reshape(-1, chunk.SPAN).T.tolist()
        owners: list[Sentence] = []
        for sentence, end in zip(batch.sentences, counts[::2]):
            owners += [sentence] * (end - len(owners))
        spans = list(map(Span, owners, map(self._labels.__getitem__, stages), starts, ends))
        for sentence, (start, end) in zip(batch.sentences, pairwise([0, *counts[::2]])):
            sentence.chunks[self.name] = spans[start:end]
        batch.promise(self.name, lambda: self._span_labels(batch))
        if self._fields:
            captures = room.captures[: counts[-1] * chunk.CAPTURE].reshape(-1, chunk.CAPTURE).tolist()
            done = pairwise(zip([0, *counts[::2]], [0, *counts[1::2]]))
            for sentence, ((span, first), (span_end, end)) in zip(batch.sentences, done):
                self._capture(sentence, captures[first:end], parents[span:span_end])
            batch.promise(self.writes[1], lambda: self._field_labels(batch))

    def _search(self, batch: Batch) -> Room:
        runs = np.zeros(len(self._runs) * batch.size, np.int64)
        for number, phrases in enumerate(self._runs):
            for start, end, _ in phrases.matches(batch):
                runs[number * batch.size + start] |= 1 << end - start if end - start <= limits.ENTRY_TOKENS else 0
        longest = max(map(sub, batch.bounds[1:], batch.bounds))
        jit.expect(10 * batch.size * len(self._cascade.steps) * self._cascade.loop)
        spare = 16 * batch.size + 256
        while True:
            if (longest + 2) * self._slots + 16 * spare > limits.MATCH_BYTES:
                raise LimitError(f"chunking {longest:,} tokens would take more than {limits.MATCH_BYTES >> 30} GiB")
            path, drafts, spans, captures = np.empty((4, spare), np.int32)
            items = np.empty((longest + 1) * chunk.ITEM, np.int32)
            memo, counts = np.empty((longest + 2) * self._slots + 1, np.uint8), np.empty(2 * len(batch.sentences), int)
            room = Room(items, memo, path, drafts, spans, captures, counts)
            if find_chunks(self._cascade, Text(batch.bounds, self._conditions.bits(batch), runs), room):
                return room
            spare *= 4

    def _capture(self, sentence: Sentence, rows: list[list[int]], parents: list[int]) -> None:
        spans, found = sentence.chunks[self.name], []
        held: dict[int, list[Captured]] = {}
        for field, start, end, span, _ in rows:
            if start < end and span >= 0:
                found.append(capture := self._fields[field].capture(sentence, start, end))
                while span >= 0:
                    spans[span].captures = held.setdefault(span, [])
                    held[span].append(capture)
                    span = parents[span]
        sentence.captures[self.name] = found

    def _span_labels(self, batch: Batch) -> list[str]:
        column = []
        for sentence in batch.sentences:
            column += iob.labels(len(sentence), [(s.label, s.start, s.end) for s in sentence.chunks[self.name]])
        return column

    def _field_labels(self, batch: Batch) -> list[str]:
        column = []
        for sentence in batch.sentences:
            captures = sorted(sentence.captures[self.name], key=lambda capture: (capture.start, -capture.end))
            column += iob.labels(len(sentence), [(each.name, each.start, each.end) for each in captures])
        return column
