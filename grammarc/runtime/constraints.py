"""The `constraints` section. Conditions see each token's likeliest remaining tag."""

import numpy as np

from grammarc.core.terminals import Terminal
from grammarc.runtime.batch import Batch
from grammarc.runtime.conditions import Conditions, Memo
from grammarc.runtime.lexicon import candidates_column
from grammarc.runtime.stage import Shared, Stage
from grammarc.runtime.tables import Tables


def _narrowing(selects: bool, targets: list[Terminal]) -> Memo[str]:
    def narrowed(candidates: str) -> str:
        kept = [tag for tag in candidates.split(" ") if any(target.matches(tag) for target in targets) == selects]
        return " ".join(kept) or candidates

    narrowed("")  # a wrong regex in a damaged model is found on loading
    return Memo(narrowed)


class Section(Stage):
    def __init__(self, tables: Tables, shared: Shared) -> None:
        super().__init__(tables, shared)
        self._conditions = Conditions(tables, shared)
        tables.require(self._conditions.blocks[0].column == self.name, "tests")
        self._rules = [
            (self._conditions.entries(tables, [entry]), _narrowing(selects, [Terminal(*each) for each in targets]))
            for selects, targets, entry in tables.facts["rules"]
        ]

    def apply(self, batch: Batch, log: list[tuple[int, int, str, str]] | None = None) -> None:
        """`log` gets each rule that narrows something, with its token and the candidates before and after."""
        hidden, tags = candidates_column(self.name), list(batch[self.name])
        # A tag that something has set since the lexicon is no longer in doubt.
        listed = batch.get(hidden, tags)
        candidates = [own if own.startswith(tag + " ") else tag for own, tag in zip(listed, tags)]
        doubtful = np.array([own is not tag for own, tag in zip(candidates, tags)], np.int32)
        bits, block = self._conditions.bits(batch), self._conditions.blocks[0]
        for rule, (entry, narrowed) in enumerate(self._rules):
            holding = self._conditions.first(entry, batch, bits, doubtful.copy()) < doubtful
            for token in np.flatnonzero(holding).tolist():
                if log is not None and narrowed[candidates[token]] != candidates[token]:
                    log.append((rule, token, candidates[token], narrowed[candidates[token]]))
                candidates[token] = narrowed[candidates[token]]
                if (tag := candidates[token].partition(" ")[0]) != tags[token]:
                    tags[token] = tag
                    bits[token * block.width : (token + 1) * block.width] = block.row(tag)
        batch[self.name], batch[hidden] = tags, candidates
