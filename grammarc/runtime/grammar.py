"""The `grammar` section."""

from contextlib import suppress

from grammarc.core.errors import LimitError
from grammarc.core.sentence import Sentence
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
        return derivations.tree_of(self.grammar, derivation, batch.sentences[0]) if derivation else None

    def apply(self, batch: Batch) -> None:
        columns = {name: batch.by_sentence(batch[name]) for name in self.reads | {"word"}}
        for number, sentence in enumerate(batch.sentences):
            alone = Sentence(
                {name: column[number] for name, column in columns.items()}, sentence.source, sentence.bounds
            )
            tree = None
            # One overlong sentence must not end a whole corpus's run.
            with suppress(LimitError):
                tree = self.best(Batch([alone]))
            sentence.trees[self.name] = tree
            if self.fields:
                sentence.captures[self.name] = [c for node in tree.subtrees() for c in node.captures] if tree else []
