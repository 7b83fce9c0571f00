"""Finding where a section's terminals match a sentence."""

import numpy as np

from grammarc.core.terminals import Terminal
from grammarc.core.text import comparable, nfc
from grammarc.core.threads import cached_property
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.list import Phrases
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables


def as_edges(found: list[tuple[int, int, int]], length: int) -> Edges:
    """From each edge's start, end and terminal, in order."""
    starts, ends, terminals = np.array(found, np.uint32).reshape(-1, 3).T.copy()
    return Edges(starts.searchsorted(np.arange(length + 1)).astype(np.uint32), ends, terminals)


class TerminalIndex:
    """Plain words are numbered first, and all other terminals after them."""

    def __init__(self, tables: Tables, shared: Shared) -> None:
        self._words = tables.strings("words")
        self._others = [Terminal(kind, str(text), any_case) for kind, text, any_case in tables.facts["terminals"]]
        tables.require(all(str(each) and type(each.any_case) is bool for each in self._others), "terminals")
        self._exact = dict(zip(self._words, range(len(self._words))))
        self.reads_tags = "tag" in tables.strings("reads")
        valid = range(len(self))
        # Literals in any case or of several tokens, each key with the terminals that it stands for.
        keys = [{key: [valid[n] for n in found] for key, found in each.items()} for each in tables.facts["literals"]]
        self._literals = Phrases(lambda: keys) if any(keys) else None
        self.has_runs = any(" " in key for each in keys for key in each)
        self._lists = [(valid[number], shared.lists[name]) for number, name in tables.facts["list_terminals"]]
        self._conditions = Conditions(tables, shared)
        self._tested = [valid[number] for number, _ in tables.facts["entries"]]
        self._entries = self._conditions.entries(tables, [entry for _, entry in tables.facts["entries"]])
        # Those of `%unknown`, in the order that they are tried.
        self.for_unknown = [valid[number] for number, _ in tables.facts["unknown"]]
        self._unknown_entries = self._conditions.entries(tables, [entry for _, entry in tables.facts["unknown"]])

    def __len__(self) -> int:
        return len(self._words) + len(self._others)

    def __getitem__(self, number: int) -> Terminal:
        plain = len(self._words)
        return Terminal("word", self._words[number]) if number < plain else self._others[number - plain]

    @cached_property
    def vocabulary(self) -> dict[str, None]:
        literals = self._words + [terminal.text for terminal in self._others if terminal.kind == "word"]
        return dict.fromkeys(word for literal in literals for word in literal.split())

    def edges(self, batch: Batch) -> Edges:
        """Of a batch of one sentence."""
        exact = self._exact
        # A curly apostrophe stands for a straight one, unless the grammar has the word with it.
        numbers = [exact[w] if w in exact else exact.get(nfc(w), exact.get(comparable(w))) for w in batch["word"]]
        found = [(start, start + 1, number) for start, number in enumerate(numbers) if number is not None]
        if self._literals or self._lists or self._tested:
            found = sorted({*found, *self._other_edges(batch)})
        if self.for_unknown:
            found = sorted(found + self._unknown_edges(batch, {start for start, end, _ in found if end == start + 1}))
        return as_edges(found, batch.size)

    def _unknown_edges(self, batch: Batch, known: set[int]) -> list[tuple[int, int, int]]:
        if len(known) == batch.size:
            return []
        firsts = self._conditions.first(self._unknown_entries, batch, self._conditions.bits(batch)).tolist()
        return [
            (start, start + 1, self.for_unknown[first])
            for start, first in enumerate(firsts)
            if start not in known and first < len(self.for_unknown)
        ]

    def _other_edges(self, batch: Batch) -> list[tuple[int, int, int]]:
        literals = self._literals.matches(batch) if self._literals else ()
        found = [(start, end, number) for start, end, numbers in literals for number in numbers]
        found += [(start, end, number) for number, phrases in self._lists for start, end, _ in phrases.matches(batch)]
        if self._tested:
            holding = np.argwhere(self._conditions.each(self._entries, batch)).tolist()
            found += [(start, start + 1, self._tested[which]) for start, which in holding]
        return found
