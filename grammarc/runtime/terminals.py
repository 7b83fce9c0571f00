"""Finding where a section's terminals match a sentence."""

import warnings
from functools import cached_property
from re import Pattern

import numpy as np

from grammarc.core.errors import InputError
from grammarc.core.sentence import Sentence
from grammarc.core.terminals import Terminal
from grammarc.core.text import fold, nfc
from grammarc.runtime.kernels.chart import Edges
from grammarc.runtime.tables import Tables


class TerminalIndex:
    """Plain words are numbered first, and all other terminals after them."""

    def __init__(self, tables: Tables) -> None:
        self._words = tables.strings("words")
        self._others = [Terminal(kind, text, any_case) for kind, text, any_case in tables.facts["terminals"]]
        self._exact = dict(zip(self._words, range(len(self._words))))
        self._folded: dict[str, list[int]] = {}
        self._patterns: list[tuple[int, str, Pattern[str] | None]] = []
        phrases = [(number, word, False) for word, number in self._exact.items() if " " in word]
        for number, terminal in enumerate(self._others, len(self._words)):
            if terminal.kind == "word":
                self._folded.setdefault(fold(terminal.text), []).append(number)
                phrases.append((number, terminal.text, True))
            else:
                with warnings.catch_warnings(action="ignore"):
                    regex = None if terminal.kind == "any" else terminal.regex()
                self._patterns.append((number, "tag" if terminal.kind == "tag" else "word", regex))
        self.reads_tags = any(column == "tag" for _, column, _ in self._patterns)
        # By their first word in any case: literals that are runs of words.
        self._runs: dict[str, list[tuple[int, list[str], bool]]] = {}
        for number, text, any_case in phrases:
            if (run := (fold(text) if any_case else text).split()) not in ([], [fold(text)]):
                self._runs.setdefault(fold(run[0]), []).append((number, run, any_case))

    def __len__(self) -> int:
        return len(self._words) + len(self._others)

    def __getitem__(self, number: int) -> Terminal:
        plain = len(self._words)
        return Terminal("word", self._words[number]) if number < plain else self._others[number - plain]

    @cached_property
    def vocabulary(self) -> dict[str, None]:
        literals = self._words + [terminal.text for terminal in self._others if terminal.kind == "word"]
        return dict.fromkeys(word for literal in literals for word in literal.split())

    def edges(self, sentence: Sentence) -> Edges:
        if self.reads_tags and "tag" not in sentence.columns and len(sentence):
            raise InputError("this grammar matches tags, so give it (word, tag) pairs or a `tag` column")
        words = [self._spelling(word) if word not in self._exact else word for word in sentence["word"]]
        folded = [fold(word) for word in words] if self._folded or self._runs else []
        first, terminals = [0], []
        ends: list[int] = []
        for start, word in enumerate(words):
            if word in self._exact:
                terminals.append(self._exact[word])
            if self._folded:
                terminals += self._folded.get(folded[start], ())
            for number, column, regex in self._patterns:
                if regex is None or regex.fullmatch(nfc(sentence[column][start])):
                    terminals.append(number)
            ends += [start + 1] * (len(terminals) - len(ends))
            for number, run, any_case in self._runs.get(folded[start], ()) if self._runs else ():
                if (folded if any_case else words)[start : start + len(run)] == run:
                    terminals.append(number)
                    ends.append(start + len(run))
            first.append(len(terminals))
        return Edges(np.array(first, np.uint32), np.array(ends, np.uint32), np.array(terminals, np.uint32))

    def _spelling(self, word: str) -> str:
        """A curly apostrophe stands for a straight one, unless the grammar has the word with it."""
        word = nfc(word)
        return word if word in self._exact else word.replace("’", "'")
