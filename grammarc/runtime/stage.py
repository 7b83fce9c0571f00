"""What every section that runs has in common."""

from typing import TYPE_CHECKING, Any

from grammarc.core.fields import Captured
from grammarc.core.numbers import number
from grammarc.core.sentence import Tokens
from grammarc.core.threads import cached_property
from grammarc.runtime.batch import Batch
from grammarc.runtime.list import TABLES, List, Phrases
from grammarc.runtime.tables import Tables

if TYPE_CHECKING:
    from grammarc.runtime.tokenizer import Tokenizer


class Shared:
    """What a model's sections share: its lists and its tokeniser."""

    def __init__(self, sections: list[Tables]) -> None:
        self.lists = {tables.name: List(tables) for tables in sections if tables.kind == "list"}
        self._tokens = next((tables for tables in sections if tables.kind == "tokens"), None)
        self._unbroken = [text for tables in sections for text in tables.strings("unbroken")]
        self.has_tokens = self._tokens is not None

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from grammarc.runtime.tokenizer import Tokenizer

        if self._tokens is None:
            return Tokenizer((), self._unbroken)
        with self._tokens.reading():
            return Tokenizer(self._tokens.json("rules"), self._unbroken)

    def phrases(self, source: Any) -> Phrases:
        """A list by its name, or literals by their keys."""
        if isinstance(source, str):
            return self.lists[source]
        keys = [{str(key): "" for own, key in source if own == table} for table in range(TABLES)]
        return Phrases(lambda: keys)


class Stage:
    """A section that reads columns, and adds columns, spans or trees to a batch."""

    def __init__(self, tables: Tables, shared: Shared) -> None:
        self.kind, self.name = tables.kind, tables.name
        self.reads = frozenset(tables.strings("reads"))
        self.writes = [self.name]
        self.fields: list[str] = []
        self.is_library = "library" in tables.facts  # whether it comes from the standard library

    def apply(self, batch: Batch) -> None:
        raise NotImplementedError

    def finish(self, batch: Batch, confidence: bool) -> None:
        """Adds what only whole Sentences show, once every section has run."""


class Field:
    """Turns a captured run of tokens into a field's value."""

    def __init__(self, facts: Any, shared: Shared) -> None:
        name, self._repeated, lists, self._is_number = facts
        self.name = str(name)
        self._lists = [shared.lists[each] for each in lists]

    def capture(self, tokens: Tokens, start: int, end: int) -> Captured:
        value: Any = None
        if self._lists and (found := [near for own in self._lists if (near := own.nearest(tokens.words[start:end]))]):
            value = min(found, key=lambda near: (near[0], not near[1]))[1]
        value = value or tokens.slice(start, end)
        if self._is_number and (figure := number(value)) is not None:
            value = figure
        return Captured(start, end, self.name, value, self._repeated)
