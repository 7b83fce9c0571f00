"""What the compiler of each kind of section is given, and gives back."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from grammarc.core.text import comparable, fold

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

    def keys(self, text: str, any_case: bool) -> list[str]:
        """The ways in which a literal may come as tokens, each joined by spaces."""
        plain = not self._token_rules and text.isascii() and text.replace(" ", "").isalpha()
        cuts = [text.split() or [text]] + ([] if plain else [self.tokenizer.cut(text)])
        keys = (comparable(" ".join(cut)) for cut in cuts if cut)
        return list(dict.fromkeys(map(fold, keys) if any_case else keys))

    def is_one_token(self, text: str) -> bool:
        return all(" " not in key for key in self.keys(text, False))


def json_array(data: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(data, separators=(",", ":")).encode(), np.uint8)
