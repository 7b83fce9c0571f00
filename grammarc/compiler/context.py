"""What the compiler of each kind of section is given, and gives back."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from grammarc.core.text import comparable, fold
from grammarc.runtime.list import table_of

if TYPE_CHECKING:
    from grammarc.runtime.tokenizer import Tokenizer

Compiled = tuple[dict[str, Any], dict[str, NDArray[Any]]]  # a section's facts and arrays


class Context:
    def __init__(self, token_rules: list[Any]) -> None:
        self._token_rules = token_rules
        self.name = ""  # of the section at hand

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from grammarc.runtime.tokenizer import Tokenizer

        return Tokenizer(self._token_rules)

    def keys(self, text: str, any_case: bool) -> list[tuple[int, str]]:
        """The ways in which a literal may come as tokens: each one's table in Phrases, and its key there."""
        words = text.split() or [text]
        plain = not self._token_rules and text.isascii() and text.replace(" ", "").isalpha()
        forms = [(False, words)]
        if not plain and (cut := self.tokenizer.cut(text)) not in (words, []):
            # `=` and `=` are the word `==` only if our tokeniser made them, not if the caller's did.
            forms.append((len(words) == 1 and not self._token_rules, cut))
        keys = [(raw, comparable(" ".join(tokens))) for raw, tokens in forms]
        return [(table_of(any_case, raw), fold(key) if any_case else key) for raw, key in keys]

    def runs(self, text: str, any_case: bool) -> list[tuple[int, str]]:
        """Those of its keys that are not simply the literal as one token."""
        found = self.keys(text, any_case)
        return found if " " in found[0][1] else found[1:]


def json_array(data: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(data, separators=(",", ":")).encode(), np.uint8)
