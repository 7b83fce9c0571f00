"""A column that `%let` derives."""

from grammarc.core.conditions import Value
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Memo
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self._value = Value.from_json(tables.facts["value"], shared.lists)
        self._results = Memo(self._value.function())  # a lemma is too dear to find again in each batch

    def apply(self, batch: Batch) -> None:
        if self._value.column in batch:  # a name that no rule uses asks nothing of the input
            batch[self.name] = list(self._results.of_each(batch.compared(self._value.column)))
