"""The `brill` section."""

from collections.abc import Iterator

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
        tables.require(self.name in self.reads, "reads")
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
        labels = list(batch[self.name])
        for token, rule in self._last_changes(batch, len(self._new)):
            labels[token] = self._new[rule]
        batch[self.name] = labels

    def history(self, batch: Batch) -> list[tuple[int, int, str]]:
        """Each rule that would fire, in order, with its token and the new label. The batch stays as it is."""
        found: set[tuple[int, int]] = set()
        rules = len(self._new)
        # The kernel tells only of each token's last rule, so it runs again without the latest of those.
        while changes := list(self._last_changes(batch, rules)):
            found.update((rule, token) for token, rule in changes)
            rules = max(rule for _, rule in changes)
        return [(rule, token, self._new[rule]) for rule, token in sorted(found)]

    def _last_changes(self, batch: Batch, count: int) -> Iterator[tuple[int, int]]:
        """Each token that the first `count` rules change, with the last of them to do so."""
        work = np.empty(brill.TOKEN * batch.size + self._lists, np.int32)
        jit.expect(batch.size * (20 + count))
        program, bits, rules = self._conditions.program, self._conditions.bits(batch), self._rules[: brill.RULE * count]
        end = brill.apply_rules(program, rules, self._rows, self._width, self._lists, bits, batch.bounds, work)
        changes = iter(work[:end].tolist())
        return zip(changes, changes)
