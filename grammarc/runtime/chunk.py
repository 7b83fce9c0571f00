"""The `chunk` section."""

from collections.abc import Iterator
from itertools import chain, pairwise, repeat
from operator import sub
from typing import Any

import numpy as np

from grammarc.core import iob, limits
from grammarc.core.errors import LimitError
from grammarc.core.fields import Captured
from grammarc.core.sentence import Span, Tokens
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
        # Steps that neither read nor choose must not lead in a circle, which would fill the memory.
        is_free = np.isin(operation, [chunk.MARK, chunk.START, chunk.END, chunk.LOOK])
        onward = np.where(is_free, then, np.arange(len(then)))
        for _ in range(len(then).bit_length()):
            onward = onward[onward]
        tables.require(not is_free[onward].any(), "steps")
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
        room = self._search(batch, self._cascade)
        counts = room.counts.tolist()
        stages, starts, ends, parents = room.spans[: counts[-2] * chunk.SPAN].reshape(-1, chunk.SPAN).T.tolist()
        firsts, sentences = [0, *counts[::2]], batch.tokens()
        owners = chain.from_iterable(map(repeat, sentences, map(sub, counts[::2], firsts)))
        held: list[Any] = [()] * len(stages)
        if self._fields:
            rows = room.captures[: counts[-1] * chunk.CAPTURE].reshape(-1, chunk.CAPTURE).tolist()
            batch.captures[self.name] = [
                self._captures(tokens, rows[start:end], first, parents, held)
                for tokens, first, (start, end) in zip(sentences, firsts, pairwise([0, *counts[1::2]]))
            ]
            batch.promise(self.writes[1], self._field_labels)
        columns = zip(owners, map(self._labels.__getitem__, stages), starts, ends, held, repeat(None))
        spans = list(map(tuple.__new__, repeat(Span), columns))  # a third of the cost of calling Span
        batch.spans[self.name] = [spans[start:end] for start, end in pairwise(firsts)]
        batch.promise(self.name, self._span_labels)

    def history(self, batch: Batch) -> Iterator[tuple[int, list[tuple[str, int, int]]]]:
        """For a batch of one sentence: each rule in turn, with the chunks that there are once it has run."""
        whole, before = self._cascade, None
        for rounds in range(1, whole.loop + 1):
            # The rounds are spelt out, so that the cascade can be cut off after any rule.
            sizes = np.tile(np.diff(whole.stage_first), rounds)
            first, count = np.append(0, np.cumsum(sizes)), len(whole.rules) // chunk.RULE
            rules, rows = np.tile(whole.rules, rounds), np.tile(whole.label_rows, rounds)
            spans: list[tuple[str, int, int]] = []
            for rule in range(count if first[-1] == rounds * count else 0):
                cut = np.minimum(first, (rounds - 1) * count + rule + 1).astype(np.uint32)
                room = self._search(batch, whole._replace(rules=rules, stage_first=cut, label_rows=rows, loop=1))
                found = room.spans[: room.counts[0] * chunk.SPAN].reshape(-1, chunk.SPAN).tolist()
                spans = [(self._labels[stage % len(self._labels)], start, end) for stage, start, end, _ in found]
                yield rule, spans
            if spans == before:
                break
            before = spans

    def _search(self, batch: Batch, cascade: Cascade) -> Room:
        runs = np.zeros(len(self._runs) * batch.size, np.int64)
        for number, phrases in enumerate(self._runs):
            for start, end, _ in phrases.matches(batch):
                runs[number * batch.size + start] |= 1 << end - start if end - start <= limits.ENTRY_TOKENS else 0
        longest = max(map(sub, batch.bounds[1:], batch.bounds))
        jit.expect(10 * batch.size * len(cascade.steps) * cascade.loop)
        spare = 16 * batch.size + 256
        while True:
            if (longest + 2) * self._slots + 16 * spare > limits.MATCH_BYTES:
                raise LimitError(f"chunking {longest:,} tokens would take more than {limits.MATCH_BYTES >> 30} GiB")
            path, drafts, spans, captures = np.empty((4, spare), np.int32)
            items = np.empty((longest + 1) * chunk.ITEM, np.int32)
            memo, counts = np.empty((longest + 2) * self._slots + 1, np.uint8), np.empty(2 * len(batch.bounds) - 2, int)
            room = Room(items, memo, path, drafts, spans, captures, counts)
            if find_chunks(cascade, Text(batch.bounds, self._conditions.bits(batch), runs), room):
                return room
            spare *= 4

    def _captures(
        self, tokens: Tokens, rows: list[list[int]], first: int, parents: list[int], held: list[Any]
    ) -> list[Captured]:
        """Also adds each to what its span, and the spans around that, hold. The sentence's begin at `first`."""
        found = []
        for field, start, end, span, _ in rows:
            if start < end and span >= 0:
                found.append(capture := self._fields[field].capture(tokens, start, end))
                while span >= 0:
                    held[first + span] = own = held[first + span] or []
                    own.append(capture)
                    span = parents[first + span]
        return found

    def _span_labels(self, batch: Batch) -> list[str]:
        found = zip(batch.bounds, batch.spans[self.name])
        return iob.labels(batch.size, [(s.label, at + s.start, at + s.end) for at, spans in found for s in spans])

    def _field_labels(self, batch: Batch) -> list[str]:
        found = zip(batch.bounds, batch.captures[self.name])
        ordered = sorted((at + each.start, -at - each.end, each.name) for at, own in found for each in own)
        return iob.labels(batch.size, [(name, start, -end) for start, end, name in ordered])
