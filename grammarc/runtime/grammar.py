"""The `grammar` section."""

from typing import TYPE_CHECKING

from grammarc.core.errors import LimitError, NoParse
from grammarc.core.threads import cached_property
from grammarc.core.tree import Tree
from grammarc.runtime import chart, derivations, failure
from grammarc.runtime.batch import Batch
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels.chart import Cells, Edges
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables

if TYPE_CHECKING:
    from grammarc.runtime.agreement import Disagreement


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.grammar = GrammarTables(tables, shared)
        self.writes = []
        self._source = (tables, shared)
        self.fields = list(dict.fromkeys(field.name for field in self.grammar.captures.values()))

    def edges(self, batch: Batch) -> Edges:
        """Of a batch of one sentence."""
        chart.check_length(batch.size)
        return self.grammar.terminals.edges(batch)

    def best(self, batch: Batch) -> Tree | None:
        edges = self.edges(batch)
        derivation = derivations.best(self.grammar, edges, chart.best_chart(self.grammar, edges))
        return derivations.tree_of(self.grammar, derivation, batch.tokens()[0]) if derivation else None

    def no_parse(self, edges: Edges, cells: Cells, batch: Batch) -> NoParse:
        clashes = self._disagreement.explain(edges, batch.tokens()[0]) if "agreement" in self._source[0].arrays else []
        return failure.no_parse(self.grammar, edges, cells, batch, clashes)

    @cached_property
    def _disagreement(self) -> "Disagreement":
        from grammarc.runtime.agreement import Disagreement

        return Disagreement(*self._source)

    def apply(self, batch: Batch) -> None:
        trees = batch.trees[self.name] = []
        for alone in batch.one_by_one(self.reads | {"word"}):
            try:
                trees.append(self.best(alone))
            except LimitError:  # one overlong sentence must not end a whole corpus's run
                trees.append(None)
        if self.fields:
            subtrees = (tree.subtrees() if tree else () for tree in trees)
            batch.captures[self.name] = [[each for node in nodes for each in node.captures] for nodes in subtrees]
