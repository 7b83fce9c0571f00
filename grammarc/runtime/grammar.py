"""The `grammar` section."""

from grammarc.core.errors import LimitError
from grammarc.core.tree import Tree
from grammarc.runtime import chart, derivations
from grammarc.runtime.batch import Batch
from grammarc.runtime.grammar_tables import GrammarTables
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self.grammar = GrammarTables(tables, shared)
        self.writes = []
        self.fields = list(dict.fromkeys(field.name for field in self.grammar.captures.values()))

    def edges(self, batch: Batch) -> Edges:
        """Of a batch of one sentence."""
        chart.check_length(batch.size)
        return self.grammar.terminals.edges(batch)

    def best(self, batch: Batch) -> Tree | None:
        edges = self.edges(batch)
        derivation = derivations.best(self.grammar, edges, chart.best_chart(self.grammar, edges))
        return derivations.tree_of(self.grammar, derivation, batch.tokens()[0]) if derivation else None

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
