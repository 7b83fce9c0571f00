"""What the compiler of each kind of section is given, and gives back."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarc.analysis.section import Section
from grammarc.core.text import comparable, fold
from grammarc.runtime.list import table_of
from grammarc.runtime.stage import Shared
from grammarc.runtime.tables import Tables

Progress = Callable[[str, float, float | None], None]  # the section in training, the work done, and all of it
Compiled = tuple[dict[str, Any], dict[str, NDArray[Any]]]  # a section's facts and arrays


class Context:
    """Made anew for each section."""

    def __init__(self, section: Section, earlier: list[Tables], progress: Progress) -> None:
        self.section, self.name = section, section.name
        self.earlier = earlier
        self.shared = Shared(earlier)
        self.unbroken: set[str] = set()  # stops within literals, such as that of `St. Louis`, end no sentence
        self._progress = progress

    def progress(self, done: float, total: float | None) -> None:
        """Learners call this as they go. Without a total, it shows only that they are alive."""
        self._progress(f"{self.section.kind} {self.name}", done, total)

    def keys(self, text: str, any_case: bool) -> list[tuple[int, str]]:
        """The ways in which a literal may come as tokens: each one's table in Phrases, and its key there."""
        words = text.split() or [text]
        plain = not self.shared.has_tokens and text.isascii() and text.replace(" ", "").isalpha()
        forms = [(False, words)]
        if not plain and (cut := self.shared.tokenizer.cut(text)) not in (words, []):
            # `=` and `=` are the word `==` only if our tokeniser made them, not if the caller's did.
            forms.append((len(words) == 1 and not self.shared.has_tokens, cut))
            self.unbroken.update(
                fold(comparable(" ".join(cut[at - 1 : at + 2]))) for at in range(1, len(cut) - 1) if cut[at] in ".!?…"
            )
        keys = [(raw, comparable(" ".join(tokens))) for raw, tokens in forms]
        return [(table_of(any_case, raw), fold(key) if any_case else key) for raw, key in keys]

    def runs(self, text: str, any_case: bool) -> list[tuple[int, str]]:
        """Those of its keys that are not simply the literal as one token."""
        found = self.keys(text, any_case)
        return found if " " in found[0][1] else found[1:]


def json_array(data: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(data, separators=(",", ":")).encode(), np.uint8)
