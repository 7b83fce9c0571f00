"""The `dependencies` section."""

import numpy as np

from grammarc.core import arcs
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.features import Scorer
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.dependencies import FIRST_STEP, KNOWN, MOVES, STEPS, Layout, State, parse
from grammarc.runtime.kernels.lanes import LANES
from grammarc.runtime.lattice import width_for
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.writes = list(arcs.COLUMNS)
        self.layout, self.labels = layout_of(tables), [""] * MOVES + tables.strings("labels")
        self.scorer = Scorer(tables, "states", Conditions(tables, shared), state_for(self.layout, 0).scores)

    def apply(self, batch: Batch) -> None:
        state, labels = state_for(self.layout, batch.size), np.empty(batch.size, np.int64)
        jit.expect(100 * batch.size * len(state.keys))
        values, found = self.scorer.extractor.keys(batch), np.empty(len(state.keys) + 1, np.int64)
        parse(self.layout, *self.scorer.index, np.zeros(LANES), values, batch.bounds, found, state, labels)
        batch[arcs.HEAD] = list(map(str, state.heads[: batch.size].tolist()))
        batch[arcs.DEPREL] = list(map(self.labels.__getitem__, labels.tolist()))


def layout_of(tables: Tables) -> Layout:
    values, width = len(tables.facts["states"]), MOVES + len(tables.strings("labels"))
    positions, factors, members = (tables.array(name, np.uint32) for name in ("positions", "factors", "members"))
    where, argument = positions.reshape(-1, 2).T
    is_step = where >= FIRST_STEP
    tables.require((where < FIRST_STEP + STEPS).all() and (argument[is_step] < is_step.nonzero()[0]).all(), "positions")
    tables.require((factors.reshape(-1, 2) < [len(where), KNOWN + values]).all(), "factors")
    tables.require((members < len(factors) // 2).all(), "members")
    first = tables.offsets("first", max(1, len(tables.arrays["first"]) - 1), len(members))
    blocks = tables.offsets("blocks", 3, width)
    tables.require(blocks[0] == MOVES and blocks[-1] == width and np.diff(blocks).all(), "blocks")
    return Layout._make([*(each.astype(np.int64) for each in (positions, factors, first, members, blocks)), values])


def state_for(layout: Layout, tokens: int) -> State:
    room = tokens + 1
    sizes = [4, room, room, room, KNOWN * room, STEPS * room]
    sizes += [len(layout.positions) // 2, len(layout.factors) // 2, len(layout.first) - 1]
    return State._make([*(np.zeros(size, np.int64) for size in sizes), np.zeros(width_for(int(layout.blocks[-1])))])
