"""A column that `%let` derives."""

from grammarc.core.conditions import Value
from grammarc.runtime.batch import Batch
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self._value = Value.from_json(tables.facts["value"])
        self.reads = frozenset([self._value.column])

    def apply(self, batch: Batch) -> None:
        batch[self.name] = batch.values(self._value)
