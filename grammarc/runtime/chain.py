"""What `hmm` and `crf` sections share: labelling by the best path through a lattice."""

import numpy as np

from grammarc.core import limits
from grammarc.core.errors import InputError
from grammarc.core.sentence import BLANK
from grammarc.runtime.batch import Batch
from grammarc.runtime.lattice import Lattice
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


class ChainStage(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.labels = tables.strings("labels")
        tables.require(0 < len(self.labels) <= limits.LABELS, "labels")
        self._names = np.array([*self.labels, BLANK], object)

    def lattice(self, batch: Batch) -> Lattice:
        raise NotImplementedError

    def apply(self, batch: Batch) -> None:
        """A sentence that has no labelling gets `_` throughout."""
        lattice = batch.lattices[self.name] = self.lattice(batch)
        if pinned := batch.pins.get(self.name):
            lattice.pin(pinned)
        path = lattice.best()
        if pinned and path[0] < 0:
            raise InputError("no labelling has these pinned labels")
        batch[self.name] = self._names[path].tolist()
