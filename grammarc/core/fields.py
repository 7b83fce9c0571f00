"""Fields: the named pieces of text that rules capture."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any, NamedTuple

Fields = dict[str, Any]
_START = itemgetter(0)


class Captured(NamedTuple):
    start: int
    end: int
    name: str
    value: Any
    repeated: bool  # written under `*`, `+` or a count


def fields_of(captures: Iterable[Captured]) -> Fields:
    """A field is a list if it is written under a repetition, or captured more than once."""
    captures = list(captures)
    single = {capture.name: capture.value for capture in sorted(captures, key=_START) if not capture.repeated}
    if len(single) == len(captures):
        return single
    grouped: dict[str, list[Captured]] = {}
    for capture in sorted(captures, key=lambda capture: (capture.start, -capture.end)):
        grouped.setdefault(capture.name, []).append(capture)
    return {
        name: [capture.value for capture in group] if len(group) > 1 or group[0].repeated else group[0].value
        for name, group in grouped.items()
    }


def shown(value: object) -> str:
    """A field's value, for people."""
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value)
