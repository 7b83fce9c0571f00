"""The `lexicon` section."""

import numpy as np

from grammarc.core.conditions import WORD
from grammarc.core.sentence import BLANK
from grammarc.core.terminals import Terminal
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions, Matcher, looked_up
from grammarc.runtime.list import Phrases
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


def candidates_column(name: str) -> str:
    """Where a lexicon leaves each token's tags, joined by spaces. No rule can name it."""
    return f"{name} candidates"


class Section(Stage):
    """Entries are numbered by precedence, and a token takes the lowest number that matches it."""

    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self._candidates = [*tables.strings("tags"), BLANK]
        self._tags = [tags.partition(" ")[0] for tags in self._candidates]
        self._unmatched = len(self._tags) - 1
        matcher = Matcher(WORD, min, tables.number("default", len(self._tags)))
        words = tables.strings("words")
        matcher.exact.update(zip(words, tables.indexes("word_entry", self._unmatched, len(words)).tolist()))
        for *target, entry in tables.facts["patterns"]:
            matcher.add(Terminal(*target), range(self._unmatched)[entry], shared)
        self._entries_of = looked_up(matcher, int)
        self._tags_of = looked_up(matcher, self._tags.__getitem__)
        runs = [{key: range(self._unmatched)[entry] for key, entry in each.items()} for each in tables.facts["runs"]]
        self._runs = Phrases(lambda: runs)
        # The entries that look at more than the word.
        self._conditions = Conditions(tables, shared)
        self._entries = self._conditions.entries(tables, tables.facts["entries"])
        self._numbers = np.append(tables.indexes("entry_number", self._unmatched, len(self._entries)), self._unmatched)

    def apply(self, batch: Batch) -> None:
        overrides, hidden = self.name in self.reads, candidates_column(self.name)
        words = batch.compared("word")
        runs = list(self._runs.matches(batch))
        if not (overrides or runs or len(self._entries)):
            batch[self.name] = list(self._tags_of(words))
            batch.promise(hidden, lambda _: [self._candidates[entry] for entry in self._entries_of(words)])
            return
        entries = self.entries(batch, runs)
        tags = batch[self.name] if overrides else [BLANK] * batch.size
        earlier = batch.get(hidden, tags) if overrides else tags
        batch[self.name] = self._chosen(entries, self._tags, tags)
        batch.promise(hidden, lambda _: self._chosen(entries, self._candidates, earlier))

    def _chosen(self, entries: list[int], new: list[str], old: list[str]) -> list[str]:
        if self._unmatched not in entries:
            return list(map(new.__getitem__, entries))
        return [kept if entry == self._unmatched else new[entry] for entry, kept in zip(entries, old)]

    def entries(self, batch: Batch, runs: list[tuple[int, int, int]] | None = None) -> list[int]:
        """The entry that each token takes, or the number of entries. `runs` are the phrases' matches, if known."""
        entries = list(self._entries_of(batch.compared("word")))
        for start, end, entry in self._runs.matches(batch) if runs is None else runs:
            entries[start:end] = [min(entry, other) for other in entries[start:end]]
        if len(self._entries):
            first = self._conditions.first(self._entries, batch, self._conditions.bits(batch))
            entries = np.minimum(self._numbers[first], entries).tolist()
        return entries
