"""The `classifier` section."""

import math
from typing import NamedTuple

import numpy as np

from grammarc.core.errors import InputError
from grammarc.runtime import crf
from grammarc.runtime.batch import Batch
from grammarc.runtime.features import Integers
from grammarc.runtime.kernels import jit
from grammarc.runtime.kernels.classifier import HIGH, KEY, LOW, NO, NODE, YES, decide
from grammarc.runtime.lattice import Deferred, Floats, Lattice
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables

GREEDY = ("most-frequent", "decision-tree")  # they hold counts; the other models hold weights, as a `crf` does


class Decisions(NamedTuple):
    path: Integers  # [token] its label
    deciding: Integers  # [token] the key whose counts gave that
    keys: Integers  # [token · templates + template]


class Section(crf.Section):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.is_greedy = tables.facts["model"] in GREEDY
        if self.is_greedy:
            count = self.states.extractor.count
            self.joins = tables.array("joins", np.uint8, count)
            self.nodes = nodes = tables.array("nodes", np.int64).reshape(-1, NODE)
            asking = np.flatnonzero(nodes[:, YES])
            children, templates = nodes[asking][:, [YES, NO]], nodes[:, [LOW, HIGH]]
            tables.require(((asking[:, None] < children) & (children < len(nodes))).all(), "nodes")
            tables.require(((templates >= 0) & (templates <= count)).all() and (nodes[:, KEY] & 1).all(), "nodes")
            positive = tables.arrays["states_sizes"].all() and (tables.arrays["states_weights"] > 0).all()
            known = tables.arrays["states_targets"].max(initial=0) < len(self.labels)
            tables.require(count and positive and known and not self.edges, "states")

    def lattice(self, batch: Batch) -> Lattice:
        """After each previous label, the probabilities of the next sum to 1."""
        lattice = super().lattice(batch)
        if self.edges:
            width, labels = lattice.chain.width, len(self.labels)
            steps = lattice.chain.transitions.reshape(batch.size + 1, labels + 1, width)[:-1]
            rows = lattice.scores.reshape(batch.size, 1, width)
            scores = steps + rows
            peaks = np.maximum(scores.max(axis=2, keepdims=True), -1e300)
            shares = np.exp(np.maximum(scores - peaks, -80), dtype=np.float32)
            steps -= np.where(peaks > -1e300, peaks + np.log(shares.sum(axis=2, keepdims=True)), 0)
        return lattice

    def decisions(self, batch: Batch) -> Decisions:
        keys, path = self.states.extractor.keys(batch), np.full(batch.size, -1, np.int64)
        for position, label in batch.pins.get(self.name, {}).items():
            if label not in self.labels:
                raise InputError(f"the pinned label {label!r} is not one of the tagger's")
            path[position] = self.labels.index(label)
        deciding = np.empty_like(path)
        jit.expect(20 * len(keys) + 100 * batch.size * bool(len(self.nodes)))
        decide(*self.states.index, self.nodes.ravel(), self.joins, keys, batch.bounds, len(self.labels), path, deciding)
        return Decisions(path, deciding, keys)

    def apply(self, batch: Batch) -> None:
        if not self.is_greedy:
            super().apply(batch)
            return
        path, deciding, _ = self.decisions(batch)
        pinned = list(batch.pins.get(self.name, ()))

        def scores() -> Floats:
            """Each token's labels by their share of the counts that decided it."""
            counts = self.states.weights(deciding)
            counts[pinned] = 0
            counts[pinned, path[pinned]] = 1
            return np.log(counts, out=np.full_like(counts, -math.inf), where=counts > 0).ravel()

        batch.lattices[self.name] = Deferred(self.labels, self._chain, scores, batch.bounds)
        batch[self.name] = self._names[path].tolist()
