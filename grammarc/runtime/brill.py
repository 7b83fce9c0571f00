"""The `brill` section."""

import numpy as np

from grammarc.core.text import comparable
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.kernels import brill, jit
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self._conditions = Conditions(tables, shared)
        block = self._conditions.blocks[0]
        old, self._new = tables.strings("old"), tables.strings("new")  # the labels with a list; each rule's label
        self._width, self._lists = block.width, len(old) + 1
        tables.require(block.column == self.name and len(old) < 8 * block.width, "tests")
        lists = {label: number for number, label in enumerate(old)}
        rows = {label: number for number, label in enumerate(dict.fromkeys(self._new))}
        self._rows = bytearray().join(block.row(comparable(label)) for label in rows)
        columns = [
            [lists.get(label, -1) for label in tables.strings("from")],
            self._conditions.entries(tables, tables.facts["entries"]),
            [lists.get(comparable(label), len(old)) for label in self._new],
            [rows[label] for label in self._new],
        ]
        self._rules = np.array(columns, np.int32).T.ravel()

    def apply(self, batch: Batch) -> None:
        work = np.empty(brill.TOKEN * batch.size + self._lists, np.int32)
        jit.expect(batch.size * (20 + len(self._new)))
        program, bits = self._conditions.program, self._conditions.bits(batch)
        end = brill.apply_rules(program, self._rules, self._rows, self._width, self._lists, bits, batch.bounds, work)
        labels, changes = list(batch[self.name]), iter(work[:end].tolist())
        for token, rule in zip(changes, changes):
            labels[token] = self._new[rule]
        batch[self.name] = labels
