"""A section's conditions as one branching program, which runtime/conditions.py reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from grammarc.compiler.context import Compiled, Context
from grammarc.core.conditions import Condition, Test, Value
from grammarc.core.terminals import Terminal
from grammarc.runtime.kernels.conditions import FALSE, TRUE


class ConditionTable:
    def __init__(self, context: Context, revised: str | None = None) -> None:
        """The column that the section revises comes first, and lists match its labels, and tags, one at a time."""
        self._context, self._revised = context, revised
        self._tests: dict[str, dict[tuple[Value, tuple[Terminal, ...]], None]] = {revised: {}} if revised else {}
        self._phrases: dict[tuple[Value, Any], None] = {}
        self._code: dict[tuple[Any, int, int, int, int], int] = {}

    def add(self, condition: Condition, yes: int = TRUE, no: int = FALSE) -> int:
        """Where the condition's program starts."""
        if isinstance(condition, Test):
            for test in self._split(condition):
                no = self._code.setdefault((test, condition.low, condition.high, yes, no), len(self._code))
            return no
        if condition.operator == "not":
            return self.add(condition.parts[0], no, yes)
        entry = yes if condition.operator == "and" else no
        for part in reversed(condition.parts):
            entry = self.add(part, entry, no) if condition.operator == "and" else self.add(part, yes, entry)
        return entry

    def reserve(self, column: str, labels: Sequence[str]) -> None:
        """Gives the first bits of a column's rows to these labels."""
        self._tests[column] = dict.fromkeys((Value(column), (Terminal("word", label),)) for label in labels)

    def phrase_source(self, target: Terminal) -> Any:
        """For a target that may match several tokens: its list's name, or its keys. Else None."""
        if target.kind == "list":
            return target.text
        if target.kind != "word" or not self._context.runs(target.text, target.any_case):
            return None
        return tuple(self._context.keys(target.text, target.any_case))

    def _split(self, test: Test) -> list[Any]:
        """Keys of the tests, any of which makes this one hold."""
        value, alone = test.value, []
        keys: list[Any] = []
        for target in test.targets:
            may_run = value.column not in ("tag", self._revised) and (target.kind == "list" or value == Value("word"))
            source = self.phrase_source(target) if may_run and not value.most_pieces else None
            if source is None or (target.kind == "word" and len(target.text.split()) == 1):
                alone.append(target)
                source = source and source[1:]  # its first key is the one token, which needs no search
            if source:
                self._phrases[value, source] = None
                keys.append(("phrases", (value, source)))
        if alone:
            self._tests.setdefault(value.column, {})[value, tuple(alone)] = None
            keys.append(("tests", (value, tuple(alone))))
        return keys or [None]

    def with_tables(self, facts: dict[str, Any], arrays: dict[str, Any]) -> Compiled:
        keys = [("tests", test) for tests in self._tests.values() for test in tests]
        numbers = {key: n for n, key in enumerate([*keys, *(("phrases", each) for each in self._phrases)])}
        code = [(numbers.get(test, -1), *rest) for test, *rest in self._code]
        tests = [(column, [(value.calls, targets) for value, targets in own]) for column, own in self._tests.items()]
        facts |= {"tests": tests, "phrases": list(self._phrases)}
        return facts, arrays | {"conditions": np.array(code, np.int32).ravel()}


def targets_of(condition: Condition, value: Value) -> tuple[Terminal, ...]:
    """The targets, if the condition does nothing but compare that value of the token itself."""
    return condition.targets if isinstance(condition, Test) and condition == Test(value, condition.targets) else ()
